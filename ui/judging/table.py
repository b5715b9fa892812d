"""A table of answers to judge: the server's side of table.js, and filling it a few cells at a time."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from time import monotonic
from typing import Literal, NamedTuple

import streamlit as st

from retrieval.errors import HoplightError
from retrieval.records.base import Record, stable_id
from retrieval.records.filters import Filters
from retrieval.records.grid import GridCell
from retrieval.records.judging import DEFAULT_JUDGE
from retrieval.records.search import SearchOptions
from retrieval.records.workload import Workload
from retrieval.workbench import Workbench
from ui.documents.reader import read_in_context
from ui.documents.view import DocumentsView, Searched
from ui.judging.identity import current_judge
from ui.judging.widgets import component
from ui.text import counted

_KEY, _INBOX, _RECEIVED, _PROBLEM, _FILLING = (f"review_{part}" for part in ("table", "in", "got", "problem", "fill"))
_READS_UNASKED = 30
_SLICE_SECONDS = 2


class Row(NamedTuple):
    """A cell is None until it is read."""

    id: str
    labels: Sequence[str | date | None]
    cells: Sequence[GridCell | None]


class CellAction(Record):
    """`answer` is the right one: what was on screen to confirm it, and None where the documents do not say."""

    id: str
    cell: str
    act: Literal["judge", "withdraw", "open"]
    answer: str | None
    judge: str


def take_verdicts(library: Workbench, cells: Iterable[GridCell]) -> bool:
    """Does what the browser has sent, and tells whether there was anything."""
    received: list[str] = st.session_state.setdefault(_RECEIVED, [])
    actions = [action for action in st.session_state.pop(_INBOX, ()) if action.id not in received]
    if not actions:
        return False
    by_id = {_cell_id(cell): cell for cell in cells}
    st.session_state[_PROBLEM] = ""
    for action in actions:
        try:
            if (cell := by_id.get(action.cell)) is None:
                st.session_state[_PROBLEM] = "A verdict was not saved, because its cell is no longer in the table."
            elif action.act == "open":
                _open(library, cell)
            elif action.act == "withdraw":
                library.answers.withdraw(cell.question, cell.document_id, judge=action.judge)
            else:
                library.answers.judge(cell, action.answer, action.judge)
        except HoplightError as error:
            st.session_state[_PROBLEM] = f"Not saved. {error}"
        received.append(action.id)
    return True


def show_table(library: Workbench, name: str, titles: Sequence[str], rows: Sequence[Row]) -> None:
    data = {
        "name": f"{library.name} {name}",
        "judge": current_judge(),
        "nameless": DEFAULT_JUDGE,
        "read_only": library.read_only,
        "titles": list(titles),
        "labels": len(rows[0].labels),
        "rows": [{"id": row.id, "cells": [*map(_label, row.labels), *map(_for_browser, row.cells)]} for row in rows],
        "received": st.session_state.get(_RECEIVED, []),
        "problem": st.session_state.get(_PROBLEM, ""),
    }
    component("table")(key=_KEY, data=data, on_batch_change=_take_batch)


def fill_controls(library: Workbench, job: str, workload: Workload, total: int, one: str) -> bool:
    """Whether to read on. A short job starts by itself, unless it would send text to an LLM."""
    if not workload.reads:
        st.session_state.pop(_FILLING, None)
        return False
    if st.session_state.get(_FILLING, (None,))[0] != job:
        st.session_state[_FILLING] = job, workload.reads <= _READS_UNASKED and library.llm is None
    is_filling: bool = st.session_state[_FILLING][1]
    done, left = total - workload.reads, f"{counted(workload.reads, one)} to read, which takes {workload.duration}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Stop" if is_filling else "Read them",
            "stop_filling" if is_filling else "start_filling",
            type="secondary" if is_filling else "primary",
            on_click=lambda: st.session_state.update({_FILLING: (job, not is_filling)}),
        )
        st.progress(done / total, f"{done:,} of {total:,} filled. {left}.")
    return is_filling


def a_slice_of(cells: Iterator[GridCell]) -> Iterator[GridCell]:
    """Then the page runs again, to show them and to take what was pressed meanwhile."""
    until = monotonic() + _SLICE_SECONDS
    for cell in cells:
        yield cell
        if monotonic() > until:
            break
    st.rerun()


def _open(library: Workbench, cell: GridCell) -> None:
    """The next slice would close the dialog, so the filling stops."""
    st.session_state[_FILLING] = st.session_state.get(_FILLING, (None,))[0], False
    evidence = cell.closest or cell
    view = DocumentsView(q=cell.question, marks=(evidence.sentence,))
    for passage in library.browse.passages([evidence.citation.passage_id] if evidence.citation else []).values():
        read_in_context(Searched(library, view, Filters(), SearchOptions()), passage, cell.cell)


def _take_batch() -> None:
    if batch := st.session_state[_KEY].get("batch"):
        st.session_state[_INBOX] = [CellAction.model_validate(action) for action in batch["answers"]]


def _cell_id(cell: GridCell) -> str:
    return stable_id(cell.document_id, cell.question)


def _label(label: str | date | None) -> dict[str, object]:
    return {"text": label and str(label), "order": str(label) if isinstance(label, date) else None}


def _for_browser(cell: GridCell | None) -> dict[str, object] | None:
    if cell is None:
        return None
    evidence = cell.closest or cell
    citation = evidence.citation
    return {
        "id": _cell_id(cell),
        "text": cell.short_answer,
        "order": cell.day.isoformat() if cell.day else cell.value,
        "unsure": cell.is_unsure,
        "judge": cell.judge,
        "corrected": cell.is_corrected,
        "working": cell.working,
        "sentence": evidence.sentence,
        "source": "" if citation is None else citation.source if cell.document_id else citation.text,
    }
