"""A table of answers to judge: the server's side of table.js, and the reading that fills it."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Literal, NamedTuple

import streamlit as st

from retrieval.errors import HoplightError
from retrieval.records.base import Progress, Record, stable_id
from retrieval.records.grid import GridCell
from retrieval.records.judging import DEFAULT_JUDGE
from retrieval.records.workload import Workload
from retrieval.workbench import Workbench
from ui.background import Job
from ui.evidence import open_evidence
from ui.judging.identity import current_judge
from ui.judging.widgets import component, refusing
from ui.network.conclusion import Evidence
from ui.text import counted, plain
from ui.widgets import once_button

_KEY, _INBOX, _RECEIVED, _PROBLEM, _FILLING = (f"review_{part}" for part in ("table", "in", "got", "problem", "fill"))
_READS_UNASKED = 30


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
                shown = cell.model_copy(update=dict(cell.closest)) if cell.closest else cell
                open_evidence(library, cell.question, Evidence.of(shown))
            elif action.act == "withdraw":
                library.answers.withdraw(cell.question, cell.document_id, judge=action.judge)
            else:
                library.answers.judge(cell, action.answer, action.judge)
        except HoplightError as error:
            st.session_state[_PROBLEM] = f"Not saved. {error}"
        received.append(action.id)
    return True


def show_table(library: Workbench, name: str, titles: Sequence[str], rows: Sequence[Row], *, is_filling: bool) -> None:
    data = {
        "name": f"{library.name} {name}",
        "judge": current_judge(),
        "nameless": DEFAULT_JUDGE,
        "read_only": library.read_only,
        "filling": is_filling,
        "titles": list(titles),
        "labels": len(rows[0].labels),
        "rows": [{"id": row.id, "cells": [*map(_label, row.labels), *map(_for_browser, row.cells)]} for row in rows],
        "received": st.session_state.get(_RECEIVED, []),
        "problem": st.session_state.get(_PROBLEM, ""),
    }
    component("table")(key=_KEY, data=data, on_batch_change=_take_batch)


def fill(
    library: Workbench, name: str, read_on: Callable[[Progress], None], workload: Workload, total: int, one: str
) -> bool:
    """Starts, shows and stops the reading, and tells whether it is going on. It ends at its next `Progress`.

    A short one starts by itself, unless it would send text to an LLM.
    """

    def start() -> None:
        st.session_state[_FILLING] = name, Job(lambda job: read_on(job.report), is_long=True)

    def stop() -> None:
        if job := st.session_state.get(_FILLING, ("", None))[1]:
            job.stop()
        st.session_state[_FILLING] = name, None

    if st.session_state.get(_FILLING, ("",))[0] != name:
        stop()
        if 0 < workload.reads <= _READS_UNASKED and library.llm is None:
            start()
    if not workload.reads:
        return False
    job: Job[None] | None = st.session_state[_FILLING][1]
    if job and job.outcome.done():
        st.session_state[_FILLING] = name, None
        with refusing():
            job.outcome.result()
            # Its last cells came after this run had looked.
            st.rerun()
        job = None
    done, left = total - workload.reads, f"{counted(workload.reads, one)} to read, which takes {workload.duration}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if job:
            once_button("Stop", "stop_filling", on_click=stop)
        else:
            once_button("Read them", "start_filling", type="primary", on_click=start)
        doing = job.stages[-1] if job and job.done else ""
        st.progress(done / total, plain(f"{done:,} of {total:,} filled. {left}. {doing}"))
    return job is not None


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
