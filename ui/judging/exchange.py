"""What comes in and goes out: question sets, imports and exports."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import streamlit as st

from retrieval.errors import InputError
from retrieval.judging.facade import Judging
from retrieval.records.base import one_line
from retrieval.records.evaluation import EvaluationOptions
from retrieval.records.exchange import LISTED_PROBLEMS, NEED_MARK, ExportFormat, OnConflict, RowsError
from retrieval.records.judging import JudgedQuestion, Ranked
from retrieval.workbench import Workbench
from ui.judging.widgets import choose_set, refusing, set_picker, show_download
from ui.text import counted, plain
from ui.widgets import announce, confirmed_button, once_button

# Label, caption, file name, and the label of the download without its key.
_FORMATS: dict[ExportFormat, tuple[str, str, str, str]] = {
    "csv": ("CSV", "Every judgment: all judges, skips, notes, times and the judged text.", "judgments.csv", ""),
    "qrels": ("TREC qrels", "One combined grade an item.", "qrels.txt", "The qrels alone"),
    "quepid": (
        "Quepid CSV",
        "The columns query, docid and rating, with combined grades.",
        "quepid.csv",
        "The CSV alone",
    ),
    "beir": ("BEIR folder", "Corpus, questions and combined grades, as a ZIP.", "beir.zip", ""),
}
_ON_CONFLICT: dict[OnConflict, str] = {"ask": "Stop and tell me", "keep": "Keep the library's", "replace": "Replace it"}
_KINDS: tuple[Ranked, ...] = ("passages", "facts")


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
    examples = [] if judging.questions.sets() else library.sample_questions()
    with st.form("add_questions"):
        name = st.text_input("Question set", "My questions", help="A new name starts a set; a known one adds to it.")
        typed = st.text_area(
            "Questions, one to a line",
            "\n".join(examples),
            height=220,
            placeholder=f"What is price skimming?{NEED_MARK}A definition, not an example",
            help=f"After “{NEED_MARK}” you can say what a good result must supply. Judges see it under the question.",
        )
        file = st.file_uploader("Or a file: a list, JSONL, or a spreadsheet with the columns question and need")
        submitted = st.form_submit_button("Add questions", key="add_questions_once", type="primary")
    if not submitted:
        return
    with _showing_rows():
        added = judging.add_questions(name, typed, {file.name: file.getvalue()} if file else {})
        announce(f"Added {counted(added.joined, 'question')} to “{name}”.", *added.notices)
        st.rerun()


def show_exchange(library: Workbench) -> None:
    if library.read_only:
        _exporting(library)
        return
    importing, exporting = st.columns(2, gap="large")
    with importing:
        _importing(library)
    with exporting:
        _exporting(library)


def _listing(judging: Judging) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        set_name = set_picker(judging)
        questions = list(judging.questions.all(set_name).values())
        if set_name and not judging.read_only:
            _set_actions(judging, set_name, questions)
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
    key = f"questions-{hash((set_name, *questions))}"
    picked = st.dataframe(table, on_select="rerun", selection_mode="multi-row", hide_index=True, key=key)
    if chosen := [questions[row] for row in picked["selection"]["rows"]]:
        _editing(judging, set_name, chosen)
    else:
        st.caption("Select a question to reword it or say what it needs, or several to delete them.")


def _set_actions(judging: Judging, name: str, questions: list[JudgedQuestion]) -> None:
    def delete() -> str:
        judging.questions.remove(name, [question.id for question in questions])
        choose_set(None)
        return f"Deleted the set “{name}”."

    with st.popover("Rename", icon=":material/edit:"), st.form(f"rename-{name}", border=False), refusing():
        new_name = st.text_input("New name of the set", name)
        if st.form_submit_button("Rename the set"):
            judging.questions.rename_set(name, new_name)
            choose_set(one_line(new_name))
            announce(f"Renamed “{name}” to “{one_line(new_name)}”.")
            st.rerun()
    question = (
        f"Delete the set “{name}” of {counted(len(questions), 'question')}? "
        "Those that are judged, or in another set or a saved run, stay under All questions."
    )
    confirmed_button("Delete the set", f"set-{hash(name)}", question, "Delete", delete, icon=":material/delete:")


def _editing(judging: Judging, set_name: str | None, chosen: list[JudgedQuestion]) -> None:
    ids, these = [question.id for question in chosen], counted(len(chosen), "question")

    def delete() -> str:
        judging.questions.delete(ids)
        return f"Deleted {these}."

    if len(chosen) == 1:
        with st.form(f"need-{chosen[0].id}", border=False), refusing():
            text = st.text_input("Question", chosen[0].text, help="It keeps its judgments, so keep its meaning.")
            need = st.text_area("What a good result must supply", chosen[0].need)
            if st.form_submit_button("Save"):
                judging.questions.reword(chosen[0], text)
                judging.questions.set_need(chosen[0], need)
                announce("Saved the question.")
                st.rerun()
    with st.container(horizontal=True):
        if set_name and once_button(
            f"Take {these} out of this set", f"take-{hash((set_name, *ids))}", help="Judgments stay."
        ):
            judging.questions.remove(set_name, ids)
            announce(f"Took {these} out of “{set_name}”.")
            st.rerun()
        judged = sum(len(case.judgments) for case in judging.grades.ledger().cases if case.question_id in ids)
        named = f"“{chosen[0].text}”" if len(chosen) == 1 else f"these {these}"
        question = f"Delete {named} from every set and saved run, with {counted(judged, 'judgment')}?"
        confirmed_button(
            f"Delete {these}", f"delete-{hash((*ids,))}", question, "Delete", delete, icon=":material/delete:"
        )


@contextmanager
def _showing_rows() -> Iterator[None]:
    with refusing():
        try:
            yield
        except RowsError as error:
            st.error(plain(error.headline), icon=":material/error:")
            st.table({"What is wrong": [plain(problem) for problem in error.problems[:LISTED_PROBLEMS]]})
            if len(error.problems) > LISTED_PROBLEMS:
                label = f"Download all {len(error.problems):,} problems"
                st.download_button(label, "\n".join(error.problems), "problems.txt", on_click="ignore")


def _importing(library: Workbench) -> None:
    st.subheader("Import", anchor=False)
    with st.form("import", border=False):
        files = st.file_uploader(
            "An export of another library, TREC qrels or a run with their questions, a zipped BEIR folder, or a "
            "spreadsheet with the columns query, docid and rating",
            accept_multiple_files=True,
        )
        left, right = st.columns(2)
        name = left.text_input("Name of the set or run", placeholder="As in the file")
        judge = right.text_input(
            "Judge", placeholder="As in the file", help="Whose grades these are. It wins over the file."
        )
        on_conflict = st.radio(
            "Where it differs from a judge's grade here",
            list(_ON_CONFLICT),
            format_func=_ON_CONFLICT.__getitem__,
            horizontal=True,
        )
        skip_unknown = st.checkbox("Skip unknown ids", help="Otherwise one unknown id stops the whole import.")
        submitted = st.form_submit_button("Import", key="import_once", type="primary")
    if not submitted:
        return
    with _showing_rows():
        if not files:
            raise InputError("Choose a file to import.")
        with st.spinner("Checking every row"):
            source = {file.name: file.getvalue() for file in files}
            imported = library.judging.import_(
                source, name=name.strip(), judge=judge.strip(), skip_unknown=skip_unknown, on_conflict=on_conflict
            )
        st.success(plain(imported.summary), icon=":material/check:")
        if imported.notices:
            st.warning("  \n".join(map(plain, imported.notices)), icon=":material/warning:")


def _exporting(library: Workbench) -> None:
    st.subheader("Export", anchor=False)
    judging = library.judging
    set_name = set_picker(judging)
    captions = [caption for _, caption, *_ in _FORMATS.values()]
    format_ = st.radio("Format", list(_FORMATS), format_func=lambda name: _FORMATS[name][0], captions=captions)
    options = EvaluationOptions(question_set=set_name)
    if format_ != "csv":
        ranked = st.radio("Grades of", _KINDS, horizontal=True)
        with_model = st.checkbox("Use model-labelled grades where no person gave one")
        options = EvaluationOptions(question_set=set_name, ranked=ranked, with_model=with_model)
        for notice in judging.export_notices(format_, options):
            st.caption(plain(notice))
    *_, file_name, alone = _FORMATS[format_]
    file_name, is_empty = f"{set_name or library.name}-{file_name}", not judging.grades.ledger().cases
    export = partial(judging.export, format_, options)
    with st.container(horizontal=True, vertical_alignment="center"):
        show_download(export, file_name, alone, disabled=is_empty)
