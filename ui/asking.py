"""Asking: the question box, questions to click, and what a search has to say for itself."""

from collections.abc import Callable, Iterable

import streamlit as st

from retrieval.records.base import stable_id
from retrieval.records.filters import Filters
from retrieval.workbench import Workbench
from ui.holdings import holdings
from ui.sources.upload import upload_box
from ui.state import forget_results, showing
from ui.text import plain

_NO_FILTERS = Filters()


def question_box(question: str, on_ask: Callable[[str], None], verb: str = "Ask") -> None:
    key = showing("q", question)

    def ask() -> None:
        forget_results()
        on_ask(st.session_state[key].strip())

    with st.form("ask", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Question",
            key=key,
            placeholder="Ask a question of your documents",
            label_visibility="collapsed",
            icon=":material/search:",
        )
        st.form_submit_button(verb, type="primary", on_click=ask, width=90)


def questions_to_click(library: Workbench, on_ask: Callable[[str], None], filters: Filters = _NO_FILTERS) -> None:
    """The sample's own, or else questions that are known to have a good answer."""
    with st.container(key="examples", gap="xsmall"):
        questions = [] if filters.active else library.sample_questions()
        with st.spinner("Trying questions"):
            questions = questions or library.overview.suggested_questions(filters)
        for question in questions:
            key = f"row_example_{stable_id(question)}"
            st.button(plain(question), key=key, width="stretch", on_click=on_ask, args=(question,))
        if not questions:
            st.caption("The graph has no strong link to suggest here. Type a question of your own.")


def stop_if_empty(library: Workbench) -> None:
    if not holdings(library).counts.documents:
        st.info("This library has no documents yet. Add some to search them.", icon=":material/upload_file:")
        upload_box(library)
        st.stop()


def show_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        if notice.startswith("Auto chose"):
            st.info(plain(notice), icon=":material/alt_route:")
        else:
            st.warning(plain(notice), icon=":material/warning:")
