"""Grading and keeping, where a passage, a fact or a view appears. A click reruns its own row and no search."""

from collections.abc import Mapping, Sequence

import streamlit as st

from retrieval.judging.facade import Judging
from retrieval.judging.findings import item_finding, view_finding
from retrieval.judging.items import as_item, wrong_positions
from retrieval.records.documents import Passage
from retrieval.records.graph import Fact, GraphTrace
from retrieval.records.judging import GRADES, Finding, Item, Judgment, Question, Status
from retrieval.workbench import Workbench
from ui.judging.identity import current_judge
from ui.judging.items import hop_words
from ui.judging.widgets import refusing
from ui.shell import showing_errors
from ui.text import plain

SCALE = " · ".join(f"**{grade}** {name.lower()}" for grade, name in GRADES.items())


@st.fragment
def grade_and_keep(library: Workbench, question: str, item: Passage | Fact, key: str) -> None:
    """One row: grades 0-3, a note, and keeping it as a finding. With no question, only keeping."""
    if library.read_only:
        return
    judging, finding = library.judging, item_finding(question, item, current_judge())
    # With the finding's id in its key, a late click cannot land on what a new search has put in the same place.
    key = f"{key}-{finding.id}"
    with showing_errors(), st.container(horizontal=True, vertical_alignment="center", gap="small"):
        if question.strip():
            _grading(judging, judging.questions.named(question), as_item(item), key)
        _keeping(judging, finding, "Keep", key)


@st.fragment
def keep_view(
    library: Workbench,
    question: str,
    page: str,
    parameters: Mapping[str, str | Sequence[str]],
    trace: GraphTrace | None = None,
    hits: Sequence[Passage] = (),
) -> None:
    """`page` and `parameters` are those of a `Link` back to the view. Its facts, or its `hits`, are kept with it."""
    if library.read_only:
        return
    facts = {fact.id: fact for fact in (*trace.paths, *trace.facts)} if trace else {}
    finding = view_finding(question, page, parameters, [*facts.values(), *hits], current_judge())
    with showing_errors():
        _keeping(library.judging, finding, "Keep this view", f"view-{finding.id}")


@st.fragment
def grade(library: Workbench, question: Question, item: Item, key: str) -> None:
    """The grading part of the row, for a question that is already known."""
    if library.read_only:
        return
    with showing_errors(), st.container(horizontal=True, vertical_alignment="center", gap="small", width="content"):
        _grading(library.judging, question, item, f"{key}-{question.id}-{item.id}")


def _grading(judging: Judging, question: Question, item: Item, key: str) -> None:
    own, grade_key = _own(judging, question, item), f"{key}-grade"

    @refusing()
    def store() -> None:
        # Read again, as the judge's name may have changed in another row.
        own = _own(judging, question, item)
        if (chosen := st.session_state[grade_key]) is None and not (own and (own.note or own.wrong_hops)):
            judging.grades.withdraw(question, item, current_judge())
            return
        note, wrong = (own.note if own else ""), wrong_positions(item, own)
        verdict: int | Status = "skipped" if chosen is None else chosen
        judging.grades.give(question, item, current_judge(), verdict, note=note, wrong_hops=wrong)

    st.session_state[grade_key] = own.grade if own and own.grade in GRADES else None
    st.caption("Grade", width="content", help=f"How well it answers the question: {SCALE}. Click again to withdraw.")
    st.segmented_control("Grade", list(GRADES), key=grade_key, on_change=store, label_visibility="collapsed")
    noted = own is not None and bool(own.note or own.wrong_hops)
    label, icon = ("Noted", ":material/sticky_note_2:") if noted else ("Note", ":material/edit_note:")
    popover = st.popover(label, icon=icon, type="tertiary", key=f"{key}-noting", on_change="rerun")
    if popover.open:
        with popover:
            _noting(judging, question, item, own, key)


def _own(judging: Judging, question: Question, item: Item) -> Judgment | None:
    case = judging.grades.case(question, item)
    return case.of(current_judge()) if case else None


def _noting(judging: Judging, question: Question, item: Item, own: Judgment | None, key: str) -> None:
    @refusing()
    def save() -> None:
        # A note with no grade waits as a skip, so the Judge page offers the item again.
        verdict = "skipped" if own is None else own.status if own.grade is None else own.grade
        note, wrong = st.session_state[f"{key}-note"], st.session_state.get(f"{key}-hops", ())
        judging.grades.give(question, item, current_judge(), verdict, note=note, wrong_hops=wrong)
        st.session_state[f"{key}-noting"] = False

    with st.form(f"{key}-form", border=False, width=360):
        st.text_area("Note on this judgment", own.note if own else "", key=f"{key}-note")
        if item.fact:
            hops = [plain(hop_words(step)) for step in item.fact.steps]
            st.pills(
                "Wrong hops",
                range(len(hops)),
                selection_mode="multi",
                default=wrong_positions(item, own),
                format_func=lambda position: f"{position + 1}: {hops[position]}",
                key=f"{key}-hops",
            )
        st.form_submit_button("Save note", on_click=save, type="primary")


def _keeping(judging: Judging, finding: Finding, label: str, key: str) -> None:
    kept = judging.findings.get(finding.id)
    if kept is None:
        st.button(
            label,
            icon=":material/bookmark_add:",
            type="tertiary",
            key=f"{key}-keep",
            on_click=refusing()(judging.findings.keep),
            args=(finding,),
            help="Add it to Findings, where you can write a report from it.",
        )
        return

    @refusing()
    def save() -> None:
        judging.findings.keep(kept, st.session_state[f"{key}-why"])
        st.session_state[f"{key}-kept"] = False

    popover = st.popover(
        "Kept", icon=":material/bookmark_added:", type="tertiary", key=f"{key}-kept", on_change="rerun"
    )
    if popover.open:
        with popover, st.form(f"{key}-kept-form", border=False, width=360):
            st.text_area("Why it matters", kept.note, key=f"{key}-why")
            with st.container(horizontal=True):
                st.form_submit_button("Save note", on_click=save, type="primary")
                st.form_submit_button("Remove from Findings", on_click=judging.findings.remove, args=(kept.id,))
