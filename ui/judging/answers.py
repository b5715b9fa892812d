"""Judging short answers, one where it appears or many by keyboard, and how each reader does on them."""

import streamlit as st

from retrieval.records.base import Progress, stable_id
from retrieval.records.filters import Filters
from retrieval.records.graph import ShortAnswer
from retrieval.records.grid import GridCell, ReaderScore
from retrieval.records.judging import judge_key
from retrieval.records.workload import Workload
from retrieval.workbench import Workbench
from ui.asking import show_notices
from ui.judging.identity import current_judge
from ui.judging.table import Row, fill, show_table, take_verdicts
from ui.judging.widgets import refusing, set_picker, showing_progress
from ui.text import counted, plain
from ui.widgets import once_button

_READ, _SCORES = "answers_read", "reader_scores"
_NOT_SAID = "(not said)"


def judge_answer(library: Workbench, question: str, found: ShortAnswer, filters: Filters, key: str) -> None:
    """A row of buttons for under a short answer, or under the lack of one."""
    answers = library.answers
    if library.read_only or (shown := answers.as_cell(question, found, is_filtered=bool(filters.active))) is None:
        return
    key = f"{key}-{stable_id(shown.document_id, question)}"

    @refusing()
    def say(answer: str | None) -> None:
        answers.judge(shown, answer, current_judge())

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if shown.judge:
            st.caption(plain(f"{shown.short_answer or 'Not said'}: {shown.status}."), width="content")
        elif shown.short_answer:
            once_button(
                "Right",
                f"{key}-right",
                icon=":material/check:",
                type="tertiary",
                on_click=say,
                args=(shown.short_answer,),
            )
        label = "Correct it" if shown.short_answer else "Give the answer"
        with st.popover(label, icon=":material/edit:", type="tertiary"), st.form(f"{key}-form", border=False):
            st.text_input("The right answer", key=f"{key}-answer", help="It is then shown wherever this is asked.")
            with st.container(horizontal=True):
                st.form_submit_button("Save", type="primary", on_click=lambda: say(st.session_state[f"{key}-answer"]))
                st.form_submit_button("The documents do not say", on_click=say, args=(None,))
        if judge_key(shown.judge) == judge_key(current_judge()):
            withdraw = refusing()(lambda: answers.withdraw(question, shown.document_id, judge=shown.judge))
            once_button("Withdraw", f"{key}-withdraw", type="tertiary", on_click=withdraw)


def show_answers(library: Workbench) -> None:
    """The library's answer to each of the user's questions."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        set_name = set_picker(library.judging)
        st.caption("Click an answer, then judge it by keyboard. The cells of a grid are judged there, in the same way.")
    texts = list(dict.fromkeys(question.text for question in library.judging.questions.all(set_name).values()))
    # Not by the library's revision, since each correction moves that on.
    basis = library.name, library.settings.llm, library.documents()
    if st.session_state.get(_READ, (None,))[0] != basis:
        st.session_state[_READ] = basis, {}
    read: dict[str, GridCell] = st.session_state[_READ][1]

    def known() -> dict[str, GridCell]:
        return {text: cell for text in texts if (cell := library.answers.judged(text) or read.get(text))}

    with st.container():
        take_verdicts(library, known().values())
    cells = known()
    unread = [text for text in texts if text not in cells]

    def read_on(progress: Progress) -> None:
        for text in unread:
            read[text] = library.answers.answer(text, progress=progress)
            progress("", 0, 0)

    with st.container():
        is_filling = fill(
            library, stable_id(library.name, *texts), read_on, Workload(len(unread)), len(texts), "answer"
        )
    rows = [Row(text, [text], [cells.get(text)]) for text in texts]
    show_table(library, "answers", ["Question", "Answer"], rows, is_filling=is_filling)
    show_notices(dict.fromkeys(notice for cell in cells.values() for notice in cell.notices))


def show_reader_scores(library: Workbench) -> None:
    answers = library.answers
    verdicts, readers = answers.to_score(), answers.readers()
    if lapsed := len(answers.verdicts()) - len(answers.in_force()):
        st.caption(f"Left out: {counted(lapsed, 'verdict')} whose text has changed, or that a later one replaced.")
    if not verdicts:
        st.info("No short answer is judged yet. Confirm or correct some in a grid, or under Answers on the Judge page.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        tip = "A local model is downloaded on first use. An LLM is sent the questions and their passages."
        chosen = st.multiselect("Readers", readers[: 1 if library.read_only else None], readers[:1], help=tip)
        workload = Workload(len(chosen) * len(verdicts))
        started = once_button("Score them", "score_readers", type="primary", disabled=not chosen)
        st.caption(f"Each answers your {counted(len(verdicts), 'judged question')} again: {workload.duration} in all.")
    asked = library.version, verdicts
    if started:
        with refusing(), showing_progress() as progress:
            st.session_state[_SCORES] = asked, answers.evaluate(chosen, go_ahead=True, progress=progress)
    held_for, scores = st.session_state.get(_SCORES, (None, []))
    if held_for == asked:
        _scores(library, scores, len(verdicts))


def _scores(library: Workbench, scores: list[ReaderScore], total: int) -> None:
    rows = [
        {"Reader": score.reader}
        | {
            name.capitalize(): f"{(n := getattr(score, name)):,} ({n / total:.0%})"
            for name in ("right", "wrong", "silent")
        }
        for score in scores
    ]
    st.dataframe(rows, hide_index=True)
    st.caption("Readers get no help from corrections. To give no answer is right where the documents do not say.")
    show_notices(dict.fromkeys(f"{score.reader}: {notice}" for score in scores for notice in score.notices))
    labels = {document.id: document.label for document in library.documents()}
    misses = [
        {
            "Reader": score.reader,
            "Question": verdict.question,
            "Document": labels.get(verdict.document_id, "The whole library"),
            "It answered": answer or "(silent)",
            "Right answer": verdict.answer or _NOT_SAID,
        }
        for score in scores
        for verdict, answer in score.misses
    ]
    if misses:
        st.subheader("Where they were wrong or silent", anchor=False)
        st.dataframe(misses, hide_index=True)
