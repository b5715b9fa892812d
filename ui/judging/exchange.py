"""Importing and exporting judgments."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from retrieval.errors import InputError
from retrieval.judging.evaluation import EvaluationOptions
from retrieval.judging.exchange.exporting import Format, export, export_notices
from retrieval.judging.exchange.importing import RowsError, import_source
from retrieval.judging.exchange.sources import source_of
from retrieval.records.judging import Ranked
from retrieval.workbench import Workbench
from ui.judging.widgets import announce, refusing, set_picker
from ui.text import plain

# Label, caption and file name.
_FORMATS: dict[Format, tuple[str, str, str]] = {
    "csv": ("CSV", "Every judgment: all judges, skips, notes, times and the judged text.", "judgments.csv"),
    "qrels": ("TREC qrels", "One combined grade an item.", "qrels.txt"),
    "quepid": ("Quepid CSV", "The columns query, docid and rating, with combined grades.", "quepid.csv"),
    "beir": ("BEIR folder", "Corpus, questions and combined grades, as a ZIP.", "beir.zip"),
}
_KINDS: tuple[Ranked, ...] = ("passages", "facts")


def show_exchange(library: Workbench) -> None:
    if library.read_only:
        _exporting(library)
        return
    importing, exporting = st.columns(2, gap="large")
    with importing:
        _importing(library)
    with exporting:
        _exporting(library)


@contextmanager
def showing_rows() -> Iterator[None]:
    try:
        yield
    except RowsError as error:
        st.error(plain(error.headline), icon=":material/error:")
        st.dataframe({"What is wrong": error.problems}, hide_index=True)


def _importing(library: Workbench) -> None:
    st.subheader("Import", anchor=False)
    with st.form("import", border=False):
        files = st.file_uploader(
            "TREC qrels or a run with their questions, a zipped BEIR folder, or a spreadsheet with the columns query, "
            "docid and rating",
            accept_multiple_files=True,
        )
        name = st.text_input(
            "Name", placeholder="That of the file", help="For the question set, the run, and the judge."
        )
        skip_unknown = st.checkbox("Skip unknown ids", help="Otherwise one unknown id stops the whole import.")
        submitted = st.form_submit_button("Import", type="primary")
    if not submitted:
        return
    with refusing(), showing_rows():
        if not files:
            raise InputError("Choose a file to import.")
        with st.spinner("Checking every row"):
            source = source_of({file.name: file.getvalue() for file in files})
            imported = import_source(library.resources.catalog, source, name=name.strip(), skip_unknown=skip_unknown)
        announce(imported.summary, imported.notices)


def _exporting(library: Workbench) -> None:
    st.subheader("Export", anchor=False)
    judging = library.judging
    set_name = set_picker(judging)
    captions = [caption for _, caption, _ in _FORMATS.values()]
    format_ = st.radio("Format", list(_FORMATS), format_func=lambda name: _FORMATS[name][0], captions=captions)
    options = EvaluationOptions(question_set=set_name)
    if format_ != "csv":
        ranked = st.radio("Grades of", _KINDS, horizontal=True)
        with_model = st.checkbox("Use model-labelled grades where no person gave one")
        options = EvaluationOptions(question_set=set_name, ranked=ranked, with_model=with_model)
        for notice in export_notices(judging, format_, options):
            st.caption(plain(notice))
    st.download_button(
        "Download",
        lambda: export(judging, format_, options).data,
        f"{library.name}-{_FORMATS[format_][2]}",
        icon=":material/download:",
        on_click="ignore",
        disabled=not judging.grades.ledger().cases,
    )
