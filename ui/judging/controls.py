"""Grading and keeping, where a passage, a fact or a view appears. A click reruns its own row and no search."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from retrieval.judging.facade import Judging
from retrieval.records.documents import Passage
from retrieval.records.graph import Fact, GraphTrace
from retrieval.records.judging import GRADES, Finding, Item, JudgedQuestion, Judgment, LinkParameters
from retrieval.records.search import Chain
from retrieval.workbench import Workbench
from ui import links
from ui.dialogs import dialog
from ui.judging.findings import store_note
from ui.judging.identity import current_judge
from ui.judging.widgets import hop_words, refusing
from ui.text import plain
from ui.widgets import once_button

_SCALE = " · ".join(f"**{grade}** {name.lower()}" for grade, name in GRADES.items())


@st.fragment
def grade_and_keep(
    library: Workbench, question: str, item: Passage | Fact | Chain, key: str, parameters: LinkParameters | None = None
) -> None:
    """Grades 0-3, a note, a fact's wrong hops, and keeping it as a finding. With no question, only keeping.

    `parameters` open a fact again on the Knowledge Graph page, or a chain in the Document Library.
    """
    if library.read_only:
        return
    page = "" if not parameters else links.DOCUMENT_LIBRARY if isinstance(item, Chain) else links.KNOWLEDGE_GRAPH
    judging = library.judging
    finding = judging.item_finding(question, item, current_judge(), page, parameters)
    # With the finding's id in its key, a late click cannot land on what a new search has put in the same place.
    key = f"{key}-{finding.id}"
    with refusing():
        asked = judging.questions.named(question) if question.strip() else None
        with show_grading(judging, asked, finding.items[0], key) if asked else st.container():
            _keeping(judging, finding, "Keep", key)


@st.fragment
def keep_view(
    library: Workbench,
    question: str,
    page: str,
    parameters: LinkParameters,
    trace: GraphTrace | None = None,
    hits: Sequence[Passage] = (),
) -> None:
    """`page` and `parameters` are those of a `Link` back to the view. Its facts, or its `hits`, are kept with it."""
    if library.read_only:
        return
    facts = {fact.id: fact for fact in (*trace.paths, *trace.facts)} if trace else {}
    finding = library.judging.view_finding(question, page, parameters, [*facts.values(), *hits], current_judge())
    with refusing():
        _keeping(library.judging, finding, "Keep this view", f"view-{finding.id}")


def show_grading(judging: Judging, question: JudgedQuestion, item: Item, key: str) -> DeltaGenerator:
    """Gives the row of buttons, for the caller to add to."""
    key, own = f"{key}-{question.id}-{item.id}", _own(judging, question, item)

    @refusing()
    def mark(position: int) -> None:
        wrong = set(item.wrong_positions(_own(judging, question, item))) - {position}
        wrong |= {position} if st.session_state[f"{key}-hop-{position}"] else set()
        _amend(judging, question, item, wrong_hops=item.wrong_keys(wrong))

    @dialog("Note on this judgment")
    def write_note() -> None:
        with st.form(f"{key}-form", border=False), refusing():
            note = st.text_area(plain(f"Note by {current_judge()}"), own.note if own else "")
            if st.form_submit_button("Save note", type="primary"):
                _amend(judging, question, item, note=note)
                st.rerun()

    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with row:
        tip = f"How well it answers the question: {_SCALE}. Change the name in the sidebar."
        st.caption(plain(f"Grade as {current_judge()}"), width="content", help=tip)
        pick_grade(
            own.grade if own else None,
            lambda grade: _amend(judging, question, item, grade=grade, status="skipped" if grade is None else "graded"),
            key,
        )
        noted = own is not None and bool(own.note)
        icon = ":material/sticky_note_2:" if noted else ":material/edit_note:"
        if once_button("Noted" if noted else "Note", f"{key}-note", icon=icon, type="tertiary"):
            write_note()
    for position, hop in enumerate(item.hops):
        st.session_state[box := f"{key}-hop-{position}"] = position in item.wrong_positions(own)
        st.checkbox(f"Wrong hop: :gray[{plain(hop_words(hop))}]", key=box, on_change=mark, args=(position,))
    return row


def pick_grade(given: int | None, store: Callable[[int | None], None], key: str, *, named: bool = False) -> None:
    """Withdrawing has a button of its own, so that a double click on a grade leaves it given."""
    st.session_state[f"{key}-grade"] = given if given in GRADES else None
    st.segmented_control(
        "Grade",
        list(GRADES),
        format_func=lambda grade: f"{grade} {GRADES[grade]}" if named else str(grade),
        required=True,
        key=f"{key}-grade",
        on_change=refusing()(lambda: store(st.session_state[f"{key}-grade"])),
        label_visibility="collapsed",
    )
    if given is not None:
        once_button("Withdraw", f"{key}-withdraw", type="tertiary", on_click=refusing()(store), args=(None,))


def _own(judging: Judging, question: JudgedQuestion, item: Item) -> Judgment | None:
    case = judging.grades.case(question, item)
    return case.of(current_judge()) if case else None


def _amend(judging: Judging, question: JudgedQuestion, item: Item, **changes: Any) -> None:
    """Change fields of the judgment of whoever is judging now. With no grade it is a skip, and is offered again."""
    judge = current_judge()
    own = _own(judging, question, item) or Judgment(question.id, item.id, "person", judge, "skipped", None, "")
    own = own._replace(**changes)
    if own.is_blank:
        judging.grades.withdraw(question, item, judge)
    else:
        verdict = own.status if own.grade is None else own.grade
        judging.grades.give(question, item, judge, verdict, note=own.note, wrong_hops=item.wrong_positions(own))


def _keeping(judging: Judging, finding: Finding, label: str, key: str) -> None:
    @dialog("Kept in Findings")
    def edit(kept: Finding) -> None:
        with st.form(f"{key}-kept-form", border=False), refusing():
            note = st.text_area("Why it matters", kept.note)
            with st.container(horizontal=True):
                if st.form_submit_button("Save note", type="primary"):
                    store_note(judging, kept, note, kept.note)
                    st.rerun()
                if st.form_submit_button("Remove from Findings"):
                    judging.findings.remove(kept.id)
                    st.rerun()

    if (kept := judging.findings.get(finding.id)) is None:
        once_button(
            label,
            f"{key}-keep",
            icon=":material/bookmark_add:",
            type="tertiary",
            on_click=refusing()(lambda: judging.findings.keep(finding.model_copy(update={"author": current_judge()}))),
            help="Add it to Findings, where you can write a report from it.",
        )
    elif once_button("Kept", f"{key}-kept", icon=":material/bookmark_added:", type="tertiary"):
        edit(kept)
