"""Typing, importing and editing question sets."""

import streamlit as st

from retrieval.errors import InputError
from retrieval.judging.exchange.importing import import_source
from retrieval.judging.exchange.sources import source_of
from retrieval.judging.facade import Judging
from retrieval.records.judging import Question
from retrieval.upkeep.sample import SAMPLE_LIBRARY, sample_questions
from retrieval.workbench import Workbench
from ui.judging.exchange import showing_rows
from ui.judging.widgets import announce, refusing, set_picker
from ui.text import counted

_NEED_MARK = " | "


def show_question_sets(library: Workbench) -> None:
    if library.read_only:
        _listing(library.judging)
        return
    listing, adding = st.columns([3, 2], gap="large")
    with adding:
        add_questions(library)
    with listing:
        _listing(library.judging)


def add_questions(library: Workbench) -> None:
    judging = library.judging
    is_first_try = library.name == SAMPLE_LIBRARY and not judging.questions.sets()
    with st.form("add_questions"):
        name = st.text_input("Question set", "My questions", help="A new name starts a set; a known one adds to it.")
        typed = st.text_area(
            "Questions, one to a line",
            "\n".join(question.text for question in sample_questions()) if is_first_try else "",
            height=220,
            placeholder=f"What is price skimming?{_NEED_MARK}A definition, not an example",
            help=f"After “{_NEED_MARK}” you can say what a good result must supply. Judges see it under the question.",
        )
        file = st.file_uploader("Or a file: a list, JSONL, or a spreadsheet with the columns question and need")
        submitted = st.form_submit_button("Add questions", type="primary")
    if not submitted:
        return
    with refusing(), showing_rows():
        asked = [
            line.replace("\t", _NEED_MARK).partition(_NEED_MARK)[::2] for line in typed.split("\n") if line.strip()
        ]
        if not asked and file is None:
            raise InputError("Type a question or choose a file.")
        source = source_of({file.name: file.getvalue()}, of_questions=True) if file else None
        added = import_source(library.resources.catalog, source, name=name).questions if source else 0
        added += len(set(judging.questions.add(name, asked)))
        announce(f"Added {counted(added, 'question')} to “{name}”.")


def _listing(judging: Judging) -> None:
    set_name = set_picker(judging)
    questions = list(judging.questions.all(set_name).values())
    if not questions:
        st.caption("There are no questions yet.")
        return
    ledger = judging.grades.ledger()
    passages, facts = (ledger.qrels(ranked).grades for ranked in ("passages", "facts"))
    table = {
        "Question": [question.text for question in questions],
        "Needed": [question.need for question in questions],
        "Graded": [len(passages.get(id_, ())) + len(facts.get(id_, ())) for id_, _, _ in questions],
    }
    if judging.read_only:
        st.dataframe(table, hide_index=True)
        return
    key = f"questions-{set_name}-{len(questions)}"
    picked = st.dataframe(table, on_select="rerun", selection_mode="multi-row", hide_index=True, key=key)
    if chosen := [questions[row] for row in picked["selection"]["rows"]]:
        _editing(judging, set_name, chosen)
    else:
        st.caption("Select a question to say what it needs, or several to take them out of a set.")


def _editing(judging: Judging, set_name: str | None, chosen: list[Question]) -> None:
    if len(chosen) == 1:
        with st.form(f"need-{chosen[0].id}", border=False):
            need = st.text_area("What a good result must supply", chosen[0].need)
            if st.form_submit_button("Save"):
                judging.questions.set_need(chosen[0], need)
                announce("Saved what is needed.")
    if set_name and st.button(f"Take {counted(len(chosen), 'question')} out of this set", help="Judgments stay."):
        judging.questions.remove(set_name, (question.id for question in chosen))
        announce(f"Took {counted(len(chosen), 'question')} out of “{set_name}”.")
