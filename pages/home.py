"""The Home page: what the library holds, and questions to click."""

import streamlit as st

from ui.asking import question_box, questions_to_click, stop_if_empty
from ui.holdings import holdings
from ui.links import to_graph
from ui.shelf import show_counts, show_documents, show_map
from ui.shell import open_page, showing_errors
from ui.sources.upload import upload_box


def ask(question: str) -> None:
    st.session_state["asked_at_home"] = question


library = open_page("Home")
if question := st.session_state.pop("asked_at_home", ""):
    to_graph(question).open()

with showing_errors():
    held = holdings(library)
    st.title("Ask your documents, and see why", anchor=False)
    st.markdown("Watch relevance flow through the knowledge graph, then read the sentence behind every hop.")
    stop_if_empty(library)
    question_box("", ask)

    questions, contents = st.columns([2, 3], gap="large")
    with questions:
        st.subheader("Try a question", anchor=False)
        questions_to_click(library, ask)
        if not library.read_only:
            st.subheader("Add your own", anchor=False)
            upload_box(library)
    with contents:
        st.subheader("In this library", anchor=False)
        show_counts(held)
        place_for_map = st.container(key="map")
        show_documents(held)
        if library.is_sample:
            st.caption("The sample's handbooks are made up: their publishers, companies and figures are invented.")
        with place_for_map:
            show_map(library)
    # The stores start while the reader thinks of a question.
    library.warm_up()
