"""Beside and below the picture: matched values, join paths, sample rows, and the block to copy."""

from collections.abc import Collection, Iterable, Sequence
from html import escape

import streamlit as st

from retrieval.records.grounding import Grounding, Keyword, Schema, Table, ValueKind, ValueMatch
from retrieval.sql.facade import Database
from ui.database.picture import likely_values
from ui.database.view import DatabaseView, ask
from ui.state import update
from ui.text import counted, percent, plain, shortened, text_html
from ui.widgets import copy_button

_VALUES_BESIDE = 4
_HOW: dict[ValueKind, str] = {
    "exact": "matches",
    "spelling": "is spelled like",
    "part": "contains",
    "initials": "may stand for",
    "meaning": "is close in meaning to",
    "code": "is a code of",
}


def tell_grounding(grounding: Grounding, database: Database, view: DatabaseView) -> None:
    schema, likely = database.schema, likely_values(grounding)[:_VALUES_BESIDE]
    st.html(text_html("Stored values", "hl-title") + "".join(map(_value_html, likely)))
    if not likely:
        st.caption("The question names no stored value.")
    if more := len(grounding.values) - len(likely):
        st.caption(f"{counted(more, 'weaker match', 'weaker matches')} under **All values**, below.")
    if grounding.joins:
        st.html(text_html("Join paths", "hl-title"))
    for number, path in enumerate(grounding.joins, 1):
        is_chosen = view.path == str(number)
        st.button(
            f"**{number}**&ensp;{' :gray[–] '.join(map(plain, path.tables))}",
            key=f"row_path_{number}",
            width="stretch",
            on_click=update,
            kwargs={"path": None if is_chosen else number},
        )
        for key in path.keys if is_chosen else ():
            st.html(text_html(schema.join_condition(key), "hl-quote"))
    for name in grounding.tables:
        st.html(text_html(name, "hl-title") + text_html(_why(name, grounding), "hl-muted"))
        st.html(_sample_html(schema.table(name), database, grounding))


def tell_schema(schema: Schema, questions: Sequence[str]) -> None:
    inferred = sum(not key.is_declared for key in schema.keys)
    columns = sum(len(table.columns) for table in schema.tables)
    st.subheader("Try a question", anchor=False)
    st.caption(
        "Hoplight finds the tables, columns, joins and exact stored values that a question means. It runs no SQL of "
        f"yours. Here are {counted(len(schema.tables), 'table')}, {counted(columns, 'column')} and "
        f"{counted(len(schema.keys), 'foreign key')}{f' ({inferred} inferred)' if inferred else ''}. "
        "Click a table to see its rows, or ask:"
    )
    for number, question in enumerate(questions):
        st.button(plain(question), key=f"row_example_{number}", width="stretch", on_click=ask, args=(question,))


def inspect_table(table: Table, database: Database, grounding: Grounding | None) -> None:
    schema = database.schema
    st.button("Back", icon=":material/arrow_back:", type="tertiary", on_click=update, kwargs={"table": None})
    about = [f"{'A view of ' * table.is_view}{counted(table.rows, 'row')}", table.description]
    about += [_why(table.name, grounding)] if grounding else []
    st.html(text_html(table.name, "hl-title") + text_html(" · ".join(filter(None, about)), "hl-muted"))
    st.html(text_html("Sample rows", "hl-heading") + _sample_html(table, database, grounding))
    columns = [(c.name, c.type + " key" * c.is_primary, f"{c.distinct:,}", c.description) for c in table.columns]
    st.html(
        text_html("Columns", "hl-heading") + _table_html(("Name", "Type", "Distinct", ""), columns, style="hl-wide")
    )
    for key in (key for key in schema.keys if table.name in (key.table, key.to_table)):
        st.html(text_html(schema.join_condition(key), "hl-quote"))


def show_details(grounding: Grounding) -> None:
    block, columns, values, words = st.tabs(["For a prompt", "Columns", "All values", "Keywords"])
    with block:
        with st.container(horizontal=True, vertical_alignment="center"):
            copy_button(grounding.block)
            as_json = grounding.model_dump_json(indent=2)
            st.download_button("Download as JSON", as_json, "grounding.json", icon=":material/download:")
        st.code(grounding.block, language=None, wrap_lines=True)
    rows = [(c.table, c.column, f"{c.score:.2f}", c.type, c.description) for c in grounding.columns]
    columns.html(_table_html(("Table", "Column", "Score", "Type", "Description"), rows, style="hl-wide"))
    values.html("".join(map(_value_html, grounding.values)) or text_html("None were found.", "hl-muted"))
    found = [*_keyword_rows("Entity", grounding.entities), *_keyword_rows("Keyword", grounding.keywords)]
    words.html(_table_html(("Kind", "Text", "From", "Confidence"), found, style="hl-wide"))


def _keyword_rows(kind: str, keywords: Iterable[Keyword]) -> list[tuple[str, ...]]:
    return [(kind, keyword.text, keyword.origin, f"{keyword.confidence:.2f}") for keyword in keywords]


def _why(name: str, grounding: Grounding) -> str:
    reason = next((reason for reason in grounding.reasons if reason.name == name), None)
    heat = f"heat {percent(grounding.heat[name])}" if name in grounding.heat else "no heat"
    if reason and reason.is_bridge:
        return f"A bridge between the others · {heat}"
    return f"For {', '.join(f'“{words}”' for words in reason.matched)} · {heat}" if reason and reason.matched else heat


def _value_html(value: ValueMatch) -> str:
    where = f"{value.table}.{value.column} · {_HOW[value.kind]} “{value.matched}” · {counted(value.rows, 'row')}"
    return (
        f'<div class="hl-value" style="--share:{value.score:.0%}"><div><b dir="auto">'
        f"{escape(shortened(value.value, 200))}</b><span>{value.score:.2f}</span></div>"
        f"{text_html(where, 'hl-muted')}</div>"
    )


def _sample_html(table: Table, database: Database, grounding: Grounding | None) -> str:
    """The columns that the question means come first."""
    meant = [column.column for column in grounding.columns if column.table == table.name] if grounding else []
    names = [column.name for column in table.columns]
    order = [names.index(name) for name in dict.fromkeys([*meant, *names])]
    values = likely_values(grounding) if grounding else []
    marked = {value.value for value in values if value.table == table.name}
    rows = [[row[at] or "" for at in order] for row in database.sample_rows(table, values)]
    return _table_html([names[at] for at in order], rows, marked) if rows else text_html("No rows.", "hl-muted")


def _table_html(
    header: Sequence[str], rows: Iterable[Sequence[str]], marked: Collection[str] = (), style: str = "hl-scroll"
) -> str:
    def cell(text: str) -> str:
        shown = f"<mark>{escape(text)}</mark>" if text in marked else escape(text)
        return f'<td dir="auto" title="{escape(text)}">{shown}</td>'

    head = "".join(f"<th>{escape(label)}</th>" for label in header)
    body = "".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    return f'<div class="{style}"><table class="hl-rows"><tr>{head}</tr>{body}</table></div>'
