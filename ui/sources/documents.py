"""The table of documents, with the files that are on their way in or failed."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

import pandas as pd
import streamlit as st

from retrieval.records.base import stable_id
from retrieval.records.documents import Document, Failure, named_reason
from retrieval.text.words import fold
from retrieval.workbench import Workbench
from ui.sources.document import remove_button, show_document
from ui.sources.jobs import jobs_of
from ui.text import counted, plain, shortened
from ui.widgets import once_button

_INDEXING, _FAILED, _READY, _NOTED = "Indexing", "Failed", "Ready", "Ready, with a note"
_LOCKED, _UNDECIDED, _GONE = "Needs a password", "Needs an answer", "Gone from its source"
_CHOSEN = "chosen_documents"
_PIXELS_A_LETTER = 8
_ROWS_IN_VIEW = 7
_ROW_PIXELS = 33
_NUMBERS = ("Passages", "Entities", "Relations")


class _Row(NamedTuple):
    key: str
    # None for a file that is on its way in.
    subject: Document | Failure | None
    cells: dict[str, object]


def show_documents(library: Workbench) -> None:
    if gone := [] if library.read_only else library.gone():
        _ask_about_gone(library, gone)
    if not (rows := _rows(library, {document.id for document in gone})):
        remedy = "" if library.read_only else " Drop some files into the box above."
        st.info(f"This library has no documents yet.{remedy}", icon=":material/upload_file:")
        return
    if len(rows) > _ROWS_IN_VIEW and not (rows := _narrowed(rows)):
        st.info("No document matches. Clear the search or the status to see them all.")
        return
    hint = "Tick a row to read it." if library.read_only else "Tick a row to read, edit, replace or remove it."
    chosen = _choose(rows, hint) or [row for row in rows if row.subject][:1]
    documents = [row.subject for row in chosen if isinstance(row.subject, Document)]
    failures = [row.subject for row in chosen if isinstance(row.subject, Failure)]
    if failures:
        _show_failures(library, failures)
    if len(documents) == 1:
        show_document(library, documents[0])
    elif documents:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"**{counted(len(documents), 'document')} selected**", width="content")
            remove_button(library, documents)


def _ask_about_gone(library: Workbench, gone: list[Document]) -> None:
    labels = shortened(", ".join(f"“{document.label}”" for document in gone), 200)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info(plain(f"Kept, though the file or folder that it came from no longer has it: {labels}."))
        what = counted(len(gone), "document")
        remove_button(library, gone, f"Remove {what}")
        once_button(f"Keep {what}", f"keep_{stable_id(*(d.id for d in gone))}", on_click=library.keep, args=gone)


def _rows(library: Workbench, gone: Container[str]) -> list[_Row]:
    """Whatever needs attention comes first, then the newest."""
    jobs = jobs_of(library)
    adding = {file: (_UNDECIDED, upload.name) for file, upload in list(jobs.undecided.items())}
    adding |= {file: (_INDEXING, name) for job in jobs.unfinished() for file, name in job.files.items()}
    rows = [_Row(file, None, {"Status": status, "Title": name}) for file, (status, name) in adding.items()]
    for failure in [] if library.read_only else reversed(library.failures()):
        if failure.file not in adding:
            status = _LOCKED if failure.needs_password else _FAILED
            rows.append(_Row(failure.file, failure, {"Status": status, "Title": failure.name, "Note": failure.reason}))
    return rows + [_Row(d.id, d, _cells(d, d.id in gone)) for d in reversed(library.documents())]


def _cells(document: Document, is_gone: bool) -> dict[str, object]:
    return {
        "Status": _GONE if is_gone else _NOTED if document.warnings else _READY,
        "Title": document.label,
        "Note": " ".join(document.warnings),
        "About": document.subject,
        "Period": document.period,
        "Author": document.author,
        "Date": str(document.created or ""),
        "Domain": document.domain,
        "Tags": ", ".join(document.tags),
        "File": document.file_name,
        "Passages": document.passages,
        "Entities": document.entities,
        "Relations": document.relations,
    }


def _narrowed(rows: list[_Row]) -> list[_Row]:
    counts = Counter(str(row.cells["Status"]) for row in rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        hint = "Find by title, author, tag or file name"
        words = fold(st.text_input(hint, placeholder=hint, label_visibility="collapsed", width=380, live=True)).split()
        status = st.pills(
            "Status", list(counts), format_func=lambda name: f"{name} ({counts[name]:,})", label_visibility="collapsed"
        )

    def matches(row: _Row) -> bool:
        text = fold(" ".join(cell for cell in row.cells.values() if isinstance(cell, str)))
        return all(word in text for word in words)

    return [row for row in rows if status in (None, row.cells["Status"]) and (not words or matches(row))]


def _choose(rows: Sequence[_Row], hint: str) -> list[_Row]:
    columns = ["Status", "Title", "About", "Period", *_NUMBERS, "Note", "Author", "Date", "Domain", "Tags", "File"]
    table = pd.DataFrame([row.cells for row in rows], columns=[c for c in columns if any(r.cells.get(c) for r in rows)])
    status_pixels = _PIXELS_A_LETTER * (3 + max(len(str(row.cells["Status"])) for row in rows))
    # A selection is a list of places, so it is made again, from its rows' keys, whenever the rows change.
    key = f"documents_{stable_id(*(row.key for row in rows))}"
    chosen, earlier_key, default = st.session_state.get(_CHOSEN, ((), "", []))
    if key != earlier_key or key not in st.session_state:
        default = [place for place, row in enumerate(rows) if row.key in chosen]
    event = st.dataframe(
        table,
        hide_index=True,
        placeholder="",
        row_height=_ROW_PIXELS,
        height="content" if len(rows) <= _ROWS_IN_VIEW else _ROW_PIXELS * (_ROWS_IN_VIEW + 1),
        column_config={name: st.column_config.NumberColumn(format="localized", width=76) for name in _NUMBERS}
        | {"Status": st.column_config.TextColumn(width=status_pixels, pinned=True)}
        | {"Note": st.column_config.TextColumn(width=260), "Author": st.column_config.TextColumn(width=170)},
        on_select="rerun",
        selection_mode="multi-row",
        selection_default={"selection": {"rows": default}},
        key=key,
    )
    st.session_state[_CHOSEN] = ({rows[place].key for place in event.selection.rows}, key, default)
    if len(rows) > 1 and not event.selection.rows:
        st.caption(hint)
    return [rows[place] for place in event.selection.rows]


def _show_failures(library: Workbench, failures: list[Failure]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        what = named_reason(failures[0]) if len(failures) == 1 else f"{len(failures):,} files could not be added."
        st.error(plain(what), icon=":material/error:")
        if once_button("Dismiss", stable_id(*(failure.file for failure in failures)), help="Take it out of the table."):
            library.dismiss(*failures)
            for failure in failures:
                jobs_of(library).locked.pop(failure.file, None)
            st.rerun()
