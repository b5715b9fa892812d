"""A grounding as a few lines for the prompt of a schema selector or a SQL generator."""

import re

from retrieval.records.grounding import Column, Grounding, Schema, ValueMatch

_MOST_VALUES = 10
_LEAST_SHARE_OF_BEST = 0.4
_DESCRIPTION_CHARACTERS = 160
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


def prompt_block(grounding: Grounding, schema: Schema) -> str:
    """Names are quoted as the dialect needs. Nothing from the database can start a line of its own."""
    best = max((value.score for value in grounding.values), default=0.0)
    values = [value for value in grounding.values[:_MOST_VALUES] if value.score >= _LEAST_SHARE_OF_BEST * best]
    keys = dict.fromkeys(key for path in grounding.joins for key in path.keys)
    sections = {
        "Tables": [line for name in grounding.tables for line in _table_lines(name, grounding, schema)],
        "Joins": [schema.join_condition(key) for key in keys],
        "Stored values": [_value_line(value, schema) for value in values],
    }
    lines = [f"Database: {grounding.database} ({schema.dialect})", f"Question: {grounding.question}"]
    lines += [f"Hint: {grounding.hint}"] if grounding.hint else []
    for title, section in sections.items():
        lines += [f"{title}:", *(f"  {line}" for line in section)] if section else []
    lines += [] if any(sections.values()) else ["Nothing in this database matches the question."]
    return "\n".join(_CONTROL.sub(lambda match: ascii(match[0])[1:-1], line) for line in lines)


def _table_lines(name: str, grounding: Grounding, schema: Schema) -> list[str]:
    table = schema.table(name)
    wanted = {column.column for column in grounding.columns if column.table == name}
    wanted |= {column for path in grounding.joins for key in path.keys for owner, column in key.ends if owner == name}
    columns = [column for column in table.columns if column.name in wanted or column.is_primary]
    listed = [" ".join(filter(None, (c.sql, c.type, "PK" * c.is_primary))) for c in columns]
    listed += [f"... {more} more"] if (more := len(table.columns) - len(columns)) else []
    about = "; ".join(filter(None, ("view" * table.is_view, _brief(table.description))))
    described = [
        f"  {column.sql}: {_brief(column.description)}" for column in columns if _says_more(column, schema, name)
    ]
    return [f"{table.sql}({', '.join(listed)})" + (f"  -- {about}" if about else ""), *described]


def _says_more(column: Column, schema: Schema, table: str) -> bool:
    """A key's description only repeats the join."""
    is_key = column.is_primary or any((table, column.name) in key.ends for key in schema.keys)
    return bool(column.description) and not is_key


def _brief(description: str) -> str:
    text = " ".join(description.split())
    return text if len(text) <= _DESCRIPTION_CHARACTERS else f"{text[: _DESCRIPTION_CHARACTERS - 1]}…"


def _value_line(value: ValueMatch, schema: Schema) -> str:
    is_number = not schema.table(value.table).column(value.column).texts
    literal = value.value if is_number else "'" + value.value.replace("'", "''") + "'"
    return f'{schema.sql_name(value.table, value.column)} = {literal}  -- for "{value.matched}", {value.score:.2f}'
