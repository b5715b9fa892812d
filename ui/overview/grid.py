"""The grid: questions and fields as columns, documents as rows, and a cited short answer in each cell."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import get_args

import altair as alt
import streamlit as st

from retrieval.overview.facade import Grid, grid_table
from retrieval.records.base import Progress, Record, stable_id
from retrieval.records.filters import Filters
from retrieval.records.grid import MOST_COLUMNS, Column, ColumnType, GridCell
from retrieval.text.forms import date_of
from retrieval.text.spreadsheet import csv_bytes, xlsx_bytes
from retrieval.workbench import Workbench
from ui.asking import show_notices
from ui.filters import chip, filter_chips, filter_widgets, nothing_found
from ui.holdings import holdings
from ui.judging.controls import keep_view
from ui.judging.table import Row, fill, show_table, take_verdicts
from ui.judging.widgets import refusing
from ui.links import current_parameters, parameter
from ui.state import bound, read, update
from ui.text import counted, plain
from ui.widgets import announce, confirmed_button, once_button

_READ = "grid_read"
_MOST_BARS = 60


class GridView(Record):
    # As `Column.of` reads them.
    column: tuple[str, ...] = ()
    # The saved table that it was opened from.
    table: str = ""
    # The question whose figures are charted.
    chart: str = ""


def show_grid(library: Workbench, filters: Filters) -> None:
    view, held = read(GridView), holdings(library)
    columns = list(dict.fromkeys(filter(None, (" ".join(text.split()) for text in view.column))))
    _question_form(columns)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="chips"):
        with st.popover("Documents", icon=":material/filter_alt:"):
            filter_widgets(held, filters)
        _field_picker(library, filters, columns)
        _saved_tables(library, view, columns, filters)
        filter_chips(held, filters)
        for text in columns:
            others = [other for other in columns if other != text]
            chip(text, f"column_{stable_id(text)}", {"column": others})
    if not (documents := library.overview.documents(filters)):
        nothing_found(held, filters, filters.active, "There are no documents to ask.")
    elif not columns:
        st.write(
            f"Each question is put to {counted(len(documents), 'document')}, one at a time. Ask for a name, a figure, "
            "a date, or a yes or no, such as “Who is the author?” or “May the contract be ended early?”."
        )
    else:
        _review(library, view, columns, filters)


def _question_form(columns: Sequence[str]) -> None:
    def add() -> None:
        if question := st.session_state["new_column"].strip():
            type_ = st.session_state["new_column_type"]
            column = Column.of(question) if type_ == "text" else Column(question, type_)
            update(column=[*(c for c in columns if Column.of(c).question != column.question), column.text])

    form = st.form("column", border=False, clear_on_submit=True)
    with form, st.container(horizontal=True, vertical_alignment="bottom"):
        hint, types = "A question to put to each document", [one for one in get_args(ColumnType) if one != "field"]
        st.text_input("Question", key="new_column", placeholder=hint, label_visibility="collapsed")
        st.selectbox(
            "Type", types, format_func=str.capitalize, key="new_column_type", label_visibility="collapsed", width=130
        )
        st.form_submit_button("Add a column", type="primary", on_click=add, disabled=len(columns) >= MOST_COLUMNS)


def _field_picker(library: Workbench, filters: Filters, columns: Sequence[str]) -> None:
    def add() -> None:
        update(column=[*columns, Column(st.session_state["new_field"], "field").text])
        st.session_state["new_field"] = None

    fields = library.overview.fields(filters)
    if labels := [label for label in fields if Column(label, "field").text not in columns]:
        st.selectbox(
            "Add a field as a column",
            labels,
            None,
            lambda label: f"{label} ({fields[label]:,})",
            "new_field",
            on_change=add,
            placeholder="Add a field as a column",
            disabled=len(columns) >= MOST_COLUMNS,
            label_visibility="collapsed",
            width=230,
        )


def _saved_tables(library: Workbench, view: GridView, columns: Sequence[str], filters: Filters) -> None:
    @refusing()
    def save() -> None:
        name = st.session_state[f"table_name_{view.table}"]
        saved = library.tables.save(name, columns, filters, replace=name.strip() == view.table)
        update(table=saved.name)
        announce(f"Saved the table “{saved.name}”.")

    tables = library.tables.all()
    opened = next((table for table in tables if table.name == view.table), None)
    is_changed = opened and (opened.columns, opened.filters) != (tuple(columns), filters)
    label = plain(opened.name + " (changed)" * bool(is_changed)) if opened else "Saved tables"
    with st.popover(label, icon=":material/table_view:"):
        if columns and not library.read_only:
            with st.form("save_table", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
                st.text_input("Name of this table", view.table, key=f"table_name_{view.table}")
                st.form_submit_button("Save", type="primary", on_click=save)
        elif not tables:
            st.caption("No table is saved yet.")
        for table in tables:
            key, own = stable_id(table.name), {"column": table.columns}
            with st.container(horizontal=True, vertical_alignment="center"):
                whole = own | {parameter(Filters, name): value for name, value in table.filters} | {"table": table.name}
                once_button(plain(table.name), f"open_table_{key}", on_click=update, kwargs=whole)
                tip, reused = "Put them to the documents that are chosen now.", own | {"table": None}
                once_button(
                    "Use its columns", f"reuse_{key}", type="tertiary", help=tip, on_click=update, kwargs=reused
                )
                if not library.read_only:
                    question = f"Delete the table “{table.name}”? Its judged answers stay."
                    delete = partial(library.tables.delete, table.name)
                    confirmed_button("Delete", f"delete_table_{key}", question, "Delete", delete, type="tertiary")


def _review(library: Workbench, view: GridView, columns: Sequence[str], filters: Filters) -> None:
    job = stable_id(repr((library.name, library.settings.llm, columns, filters)))
    # The library keeps no cell that needed a fallback, and none at all when it is read-only.
    if st.session_state.get(_READ, (None,))[0] != (job, library.version):
        st.session_state[_READ] = (job, library.version), {}
    read_here: dict[tuple[str, str], GridCell] = st.session_state[_READ][1]

    def opened() -> Grid:
        grid = library.overview.grid(columns, filters)
        grid.cells = read_here | grid.cells
        return grid

    with st.container():
        grid = opened()
        grid = opened() if take_verdicts(library, grid.cells.values()) else grid

    def read_on(progress: Progress) -> None:
        for cell in library.overview.grid(columns, filters).read(progress):
            read_here[cell.document_id, cell.question] = cell
            progress("", 0, 0)

    with st.container():
        is_filling = fill(library, job, read_on, grid.workload, len(grid.documents) * len(grid.columns), "cell")
    questions, is_dated = [column.question for column in grid.columns], any(map(date_of, grid.documents))
    rows = [
        Row(d.id, [d.label, date_of(d)][: 1 + is_dated], [grid.cells.get((d.id, question)) for question in questions])
        for d in grid.documents
    ]
    show_table(library, "grid", [*["Document", "Date"][: 1 + is_dated], *questions], rows, is_filling=is_filling)
    cells = grid.in_order()
    show_notices(dict.fromkeys(notice for cell in cells for notice in cell.notices))
    _actions(library, questions, cells)
    _chart(view, cells)


def _actions(library: Workbench, questions: Sequence[str], cells: Sequence[GridCell]) -> None:
    cited = library.browse.passages(cell.citation.passage_id for cell in cells if cell.citation)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for name, write in (("xlsx", xlsx_bytes), ("csv", csv_bytes)):
            data = partial(write, *grid_table(cells))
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
    shown = alike if len(alike) <= _MOST_BARS else sorted(alike, key=lambda cell: -(cell.value or 0))[:_MOST_BARS]
    rows = [{"Document": cell.document, "Figure": cell.value, "Answer": cell.short_answer} for cell in shown]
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
    if len(shown) < len(alike):
        st.caption(f"These are the largest {len(shown)} of {len(alike):,}. The table has them all.")
