"""Small things that the judging pages share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import ceil

import streamlit as st

from retrieval.errors import HoplightError
from retrieval.judging.facade import Judging
from retrieval.records.base import Progress
from ui.text import plain

_ALL_QUESTIONS = "All questions"
_NEWS = "judging_news"


def section_picker(sections: Sequence[str]) -> str:
    """Only the chosen section runs, where tabs would run them all."""
    chosen = st.segmented_control(
        "Section",
        sections,
        default=sections[0],
        required=True,
        key="section",
        bind="query-params",
        label_visibility="collapsed",
    )
    return chosen or sections[0]


def set_picker(judging: Judging) -> str | None:
    """None is every question, also those graded on the search pages."""
    choices = [_ALL_QUESTIONS, *judging.questions.sets()]
    chosen = st.selectbox("Questions", choices, key="set", bind="query-params", width=230)
    return None if chosen == _ALL_QUESTIONS else chosen


@contextmanager
def showing_progress() -> Iterator[Progress]:
    place = st.empty()

    def show(stage: str, done: int, total: int) -> None:
        place.progress(min(done / max(total, 1), 1.0), plain(f"{stage}: {done:,} of {total:,}"))

    try:
        yield show
    finally:
        place.empty()


@contextmanager
def refusing() -> Iterator[None]:
    """Show why an action was refused, and go on with the page."""
    try:
        yield
    except HoplightError as error:
        st.error(plain(str(error)), icon=":material/error:")


def announce(message: str, notices: Sequence[str] = ()) -> None:
    """Redraw the page, which a change has outdated, with word of the change."""
    st.session_state[_NEWS] = (message, notices)
    st.rerun()


def show_news() -> None:
    message, notices = st.session_state.pop(_NEWS, ("", ()))
    with st.container():
        if message:
            st.success(plain(message), icon=":material/check:")
        for notice in notices:
            st.warning(plain(notice), icon=":material/warning:")


def one_page[T](things: Sequence[T], size: int, key: str) -> Sequence[T]:
    if (pages := ceil(len(things) / size)) <= 1:
        return things
    page = st.number_input(f"Page, of {pages:,}", 1, pages, key=key, width=160)
    return things[(page - 1) * size : page * size]


def delete_button(label: str, warning: str, key: str) -> bool:
    with st.popover(label, icon=":material/delete:", type="tertiary"):
        st.write(plain(warning))
        return st.button("Delete for good", key=key, type="primary")
