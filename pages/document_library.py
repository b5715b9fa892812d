"""The Document Library page: passages, ranked by any strategy and restricted by the same filters as the graph."""

import streamlit as st

from ui.asking import question_box, questions_to_click, stop_if_empty
from ui.documents.analysis import show_analysis
from ui.documents.controls import heading, strategy_row
from ui.documents.results import show_cited, show_filtered, show_results
from ui.documents.view import read_searched, search_for
from ui.filters import filter_chips, filter_widgets
from ui.holdings import holdings
from ui.overview.changes import show_changes
from ui.shelf import show_documents
from ui.shell import open_page, showing_errors

library = open_page("Document Library", resume=True)
with showing_errors():
    with st.container(key="link_problems"):
        searched = read_searched(library)
    held, is_asked = holdings(library), bool(searched.view.q.strip())
    heading(searched)
    if searched.view.view == "changes":
        with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="chips"):
            filter_chips(held, searched.filters)
        show_changes(library, searched.filters)
        st.stop()
    question_box(searched.view.q, search_for, "Search")
    stop_if_empty(library)
    if not searched.view.ids:
        strategy_row(searched)

    results, aside = st.columns([10, 3], gap="medium")
    with aside, st.container(gap="xsmall", key="filters"):
        st.subheader("Filters", anchor=False)
        filter_widgets(held, searched.filters)
    with results, showing_errors():
        chips = st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="chips")
        with chips:
            filter_chips(held, searched.filters)
        if searched.view.ids:
            show_cited(searched)
        elif is_asked:
            show_results(searched)
        elif searched.filters.active:
            show_filtered(searched)
        else:
            st.subheader("Try a question", anchor=False)
            questions_to_click(library, search_for)
            st.subheader("Or read a document", anchor=False)
            show_documents(held)
    if is_asked and not searched.view.ids:
        with aside, st.container(gap="xsmall", key="analysis"):
            show_analysis(searched, chips)
