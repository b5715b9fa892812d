"""Asking: the question box, questions to click, and what a search has to say for itself."""

from collections.abc import Callable, Iterable
from typing import Any

import streamlit as st

from retrieval.errors import HoplightError
from retrieval.records.base import stable_id
from retrieval.records.filters import Filters
from retrieval.records.focus import Focus
from retrieval.records.workload import LongJobError
from retrieval.workbench import Workbench
from ui.background import Job, forget_jobs, job_for, watch
from ui.holdings import holdings
from ui.sources.upload import upload_box
from ui.state import forget_results, showing
from ui.text import plain, shortened, text_html
from ui.widgets import cut_list, once_button

_NO_FILTERS = Filters()
_FIRST_CHOICES = 5
_LONGEST_CHOICE = 60


def question_box(question: str, on_ask: Callable[[str], None], verb: str = "Ask") -> None:
    key = showing("q", question)

    def ask() -> None:
        forget_results()
        forget_jobs()
        on_ask(st.session_state[key].strip())

    with st.form("ask", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "Question",
            # Also as its default, for a box that the browser had not drawn yet when the page ran again.
            question,
            key=key,
            placeholder="Ask a question of your documents",
            label_visibility="collapsed",
            icon=":material/search:",
        )
        st.form_submit_button(verb, type="primary", on_click=ask, width=90)


def questions_to_click(library: Workbench, on_ask: Callable[[str], None], filters: Filters = _NO_FILTERS) -> None:
    """The sample's own, or else questions that are known to have a good answer."""

    def suggest(job: Job[list[str]]) -> list[str]:
        job.html = text_html("Trying questions…", "hl-muted")
        return library.overview.suggested_questions(filters, progress=job.report)

    with st.container(key="examples", gap="xsmall"):
        questions = [] if filters.active else library.sample_questions()
        if not questions:
            # Trying them may need the reader, which may still be downloading.
            job, has_ended = job_for(library, "examples", filters, suggest)
            if not has_ended:
                watch(job, "Trying questions")
                return
            questions = job.outcome.result()
        for question in questions:
            key = f"row_example_{stable_id(question)}"
            st.button(plain(question), key=key, width="stretch", on_click=on_ask, args=(question,))
        if not questions:
            st.caption("The graph has no strong link to suggest here. Type a question of your own.")


def entity_box(
    library: Workbench, filters: Filters, label: str, on_pick: Callable[[str], None], chosen: str = "", **options: Any
) -> None:
    """Picks an entity from a list, or takes the best match for what was typed. `chosen` is the present one's name.

    The box itself stays empty, and shows `chosen` as its placeholder. With a value in it, Streamlit would wipe
    typing that passes through that value ("brand" on the way to "brand loyalty"), and clear it on Escape.
    """
    held = holdings(library)
    key = showing(f"entity_{label}_{held.version[1]}", None)

    def pick() -> None:
        if text := (st.session_state[key] or "").strip():
            matches = [] if text in held.entities else library.browse.entities(text, filters, 1)
            on_pick(matches[0].id if matches else text)

    with st.container(key=f"{'chosen' if chosen else 'unchosen'}_entity_{stable_id(label)}", **options):
        st.selectbox(
            label,
            held.entities,
            index=None,
            format_func=lambda id_: held.entity(id_)[0],
            accept_new_options=True,
            placeholder=f"{label}: {chosen or 'pick one, or type a name'}",
            label_visibility="collapsed",
            key=key,
            on_change=pick,
        )


def stop_if_empty(library: Workbench) -> None:
    if not holdings(library).counts.documents:
        st.info("This library has no documents yet. Add some to search them.", icon=":material/upload_file:")
        upload_box(library)
        st.stop()


def show_notices(notices: Iterable[str]) -> None:
    for notice in notices:
        st.warning(plain(notice), icon=":material/warning:")


def show_failure(error: HoplightError, key: str, go_ahead: Callable[[], None]) -> None:
    """Why there is no answer. One that would only take long says how long, and can be had all the same."""
    if isinstance(error, LongJobError):
        st.info(plain(f"{error.estimate} A filter would make it quicker."), icon=":material/hourglass_top:")
        once_button("Read them all", f"go_ahead_{key}", type="primary", on_click=go_ahead)
    else:
        st.error(plain(str(error)), icon=":material/error:")


def focus_choices(focus: Focus | None, key: str, on_pick: Callable[[str], None]) -> None:
    """Where several documents fit a question equally, a button for each. `on_pick` gets its id."""
    if focus and focus.choices:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"actions_choices_{key}"):
            st.caption(f"{len(focus.choices)} documents fit. Which do you mean?", width="content")
            for id_ in cut_list(list(focus.choices), f"choices_{key}", _FIRST_CHOICES, "document"):
                label = plain(shortened(focus.choices[id_], _LONGEST_CHOICE))
                once_button(label, f"offer_{key}_{id_}", icon=":material/description:", on_click=on_pick, args=(id_,))
