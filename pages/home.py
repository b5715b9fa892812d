"""The Home page: what the library holds, its themes, and questions to click."""

import streamlit as st

from retrieval.records.filters import Filters
from ui.ask.view import chat_of
from ui.asking import question_box, questions_to_click, stop_if_empty
from ui.filters import filter_chips, filter_widgets, nothing_found
from ui.holdings import holdings
from ui.links import to_graph
from ui.overview.parts import load_style
from ui.overview.themes import HomeView, show_cards, show_map, show_theme, within
from ui.shelf import show_documents
from ui.shell import open_page, showing_errors
from ui.sources.upload import upload_box
from ui.state import read, remembered
from ui.text import counted, text_html
from ui.widgets import scroll_to_top


def ask(question: str) -> None:
    st.session_state["asked_at_home"] = question


library = open_page("Home")
with showing_errors():
    load_style()
    with st.container(key="link_problems"):
        view, filters = read(HomeView), read(Filters)
    scroll_to_top(view.theme)
    held, overview = holdings(library), library.overview
    st.title("Ask your documents, and see why", anchor=False)
    stop_if_empty(library)
    question_box("", ask)
    found = remembered(library, "themes", filters, lambda: overview.theme_map(filters), "Finding the themes")
    opened = overview.theme(view.theme, filters) if view.theme else None

    if question := st.session_state.pop("asked_at_home", ""):
        link = to_graph(question, within(filters, opened))
        if overview.is_overview_question(question, within(filters, opened)):
            chat_of(library).ask(question)
            link = to_graph("", within(filters, opened))._replace(page="ask")
        link.open()

    aside, picture = st.columns([5, 11], gap="medium")
    with picture:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="chips"):
            counts = held.counts
            sizes = (counted(counts.documents, "document"), counted(counts.passages, "passage"))
            entities, themes = counted(counts.entities, "entity", "entities"), counted(len(found.themes), "theme")
            st.html(text_html(f"{themes}" if filters.active else " · ".join([*sizes, entities, themes]), "hl-title"))
            filter_chips(held, filters)
            with st.popover("Filters", icon=":material/filter_alt:"):
                filter_widgets(held, filters)
        if view.theme and not opened:
            st.info("That theme is no longer among these. The library or the filters have changed.")
        if found.themes:
            show_map(library, found, opened, filters)
        else:
            nothing_found(held, filters, found.emptied_by, "The documents have no passages to find themes in.")
    with aside, st.container(gap="xsmall"):
        if opened:
            show_theme(library, opened, found, filters)
        else:
            st.subheader("In this library", anchor=False)
            show_documents(held, {id_ for theme in found.themes for id_ in theme.documents} & held.documents.keys())
            if library.is_sample:
                st.caption("These handbooks are made up: their publishers, companies and figures are invented.")
        questions = st.container(gap="xsmall")

    if listed := opened.themes if opened else found.themes:
        st.subheader("Its parts" if opened else "Themes", anchor=False)
        show_cards(listed)
    if not (library.read_only or opened):
        st.subheader("Add your own", anchor=False)
        upload_box(library)
    # Last, since each suggestion is tried first, and that starts the stores.
    if found.themes:
        with questions:
            st.subheader("Try a question", anchor=False)
            questions_to_click(library, ask, within(filters, opened))
