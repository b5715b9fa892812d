"""The grid: questions as columns, documents as rows, and a cited short answer in each cell."""

from collections import Counter
from collections.abc import Sequence

import altair as alt
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from retrieval.overview.facade import MOST_QUESTIONS, grid_table
from retrieval.records.base import Record, stable_id
from retrieval.records.documents import Document
from retrieval.records.filters import Filters
from retrieval.records.grid import GridCell
from retrieval.records.search import SearchOptions
from retrieval.text.spreadsheet import csv_bytes, xlsx_bytes
from retrieval.workbench import Workbench
from ui.asking import show_notices
from ui.documents.reader import read_in_context
from ui.documents.view import DocumentsView, Searched
from ui.filters import chip, filter_chips, filter_widgets, nothing_found
from ui.holdings import holdings
from ui.judging.controls import keep_view
from ui.links import current_parameters
from ui.overview.parts import load_style
from ui.state import bound, read, update
from ui.text import counted, plain, shortened, text_html
from ui.widgets import cut_list

_FIRST_ROWS = 25
_LONGEST_ANSWER = 120


class GridView(Record):
    column: tuple[str, ...] = ()
    # The question whose figures are charted.
    chart: str = ""


def show_grid(library: Workbench, filters: Filters) -> None:
    load_style()
    view, held = read(GridView), holdings(library)
    questions = list(dict.fromkeys(filter(None, (" ".join(text.split()) for text in view.column))))
    _question_form(questions)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="chips"):
        with st.popover("Documents", icon=":material/filter_alt:"):
            filter_widgets(held, filters)
        filter_chips(held, filters)
        for question in questions:
            chip(question, f"column_{stable_id(question)}", {"column": [q for q in questions if q != question]})
    documents = library.overview.documents(filters)
    if not documents:
        nothing_found(held, filters, filters.active, "There are no documents to ask.")
    elif not questions:
        st.write(
            f"Each question is put to {counted(len(documents), 'document')}, one at a time. Ask for a figure, a name "
            "or a date, such as “What was the net income?” or “Who is the author?”."
        )
    else:
        cells = _table(library, filters, questions, documents)
        show_notices(dict.fromkeys(notice for cell in cells for notice in cell.notices))
        st.caption("Click an answer to see it on its page. A cell is empty where no answer was found in the document.")
        _actions(library, questions, cells)
        _chart(view, cells)


def _question_form(questions: Sequence[str]) -> None:
    def add() -> None:
        update(column=[*questions, st.session_state["new_column"].strip()])

    form = st.form("column", border=False, clear_on_submit=True)
    with form, st.container(horizontal=True, vertical_alignment="bottom"):
        hint = "A question to put to each document"
        st.text_input("Question", key="new_column", placeholder=hint, label_visibility="collapsed")
        st.form_submit_button("Add a column", type="primary", on_click=add, disabled=len(questions) >= MOST_QUESTIONS)


def _table(
    library: Workbench, filters: Filters, questions: Sequence[str], documents: Sequence[Document]
) -> list[GridCell]:
    """Drawn empty, then filled cell by cell. The library remembers cells, so a click does not read them again."""
    coming, progress = library.overview.grid(questions, filters), st.empty()
    titles = st.columns(len(questions) + 1)
    for column, title in zip(titles, ("Document", *questions), strict=True):
        column.html(text_html(title, "hl-heading"))
    places: dict[int, DeltaGenerator] = {}
    for row, document in enumerate(cut_list(documents, "grid", _FIRST_ROWS, "row")):
        label, *columns = st.container(key=f"gridrow_{row}").columns(len(titles), vertical_alignment="center")
        day = document.period_end or document.created
        label.html(text_html(document.label) + text_html(str(day or "No date"), "hl-muted"))
        places |= {row * len(questions) + n: column.empty() for n, column in enumerate(columns)}
    cells, total = [], len(questions) * len(documents)
    progress.progress(0.0, "Reading the documents")
    for number, cell in enumerate(coming):
        cells.append(cell)
        progress.progress(len(cells) / total, f"Read {len(cells):,} of {counted(total, 'cell')}")
        if number in places:
            _cell(cell, places[number])
    progress.empty()
    if opened := st.session_state.pop("opened_cell", None):
        _open(library, opened)
    return cells


def _cell(cell: GridCell, place: DeltaGenerator) -> None:
    if cell.short_answer is None or cell.citation is None:
        place.html('<span class="hl-muted" role="img" aria-label="No answer found">—</span>')
        return
    page = f" :gray[p. {cell.citation.page}]" if cell.citation.page else ""
    place.button(
        f"**{plain(shortened(cell.short_answer, _LONGEST_ANSWER))}**{page}",
        f"row_cell_{stable_id(cell.document_id, cell.question)}",
        help=plain(cell.sentence),
        width="stretch",
        on_click=lambda: st.session_state.update(opened_cell=cell),
    )


def _open(library: Workbench, cell: GridCell) -> None:
    searched = Searched(library, DocumentsView(q=cell.question, marks=(cell.sentence,)), Filters(), SearchOptions())
    for passage in library.browse.passages([cell.citation.passage_id] if cell.citation else []).values():
        read_in_context(searched, passage, cell.cell)


def _actions(library: Workbench, questions: Sequence[str], cells: Sequence[GridCell]) -> None:
    header, rows = grid_table(cells)
    cited = library.browse.passages(cell.citation.passage_id for cell in cells if cell.citation)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for name, write in (("xlsx", xlsx_bytes), ("csv", csv_bytes)):
            data = write(header, rows)
            st.download_button(name.upper(), data, f"grid.{name}", icon=":material/download:", on_click="ignore")
        keep_view(library, " · ".join(questions), "ask", current_parameters(), hits=list(cited.values()))


def _chart(view: GridView, cells: Sequence[GridCell]) -> None:
    counts = Counter(cell.question for cell in cells if cell.value is not None)
    if not (charted := [question for question, count in counts.items() if count > 1]):
        return
    question = view.chart if view.chart in charted else charted[0]
    if len(charted) > 1:
        st.selectbox("Chart", charted, **bound("chart", question))
    figures = [cell for cell in cells if cell.question == question and cell.value is not None]
    [(unit, _)] = Counter(cell.unit for cell in figures).most_common(1)
    alike = [cell for cell in figures if cell.unit == unit]
    rows = [{"Document": cell.document, "Figure": cell.value, "Answer": cell.short_answer} for cell in alike]
    chart = alt.Chart(alt.InlineData(values=rows), title=question).mark_bar(color="#1795ab")
    st.altair_chart(
        chart.encode(
            alt.Y("Document:N", sort=None, title=None, axis=alt.Axis(labelLimit=360)),
            alt.X("Figure:Q", title=unit or None),
            tooltip=["Document:N", "Answer:N"],
        )
    )
    if left_out := len(figures) - len(alike):
        st.caption(f"Left out of the chart: {counted(left_out, 'figure')} in another unit.")
