"""Tables and foreign keys in the network view, with the question's heat, values and join paths."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

from retrieval.records.grounding import ForeignKey, Grounding, JoinPath, Schema, Table, ValueMatch
from ui.database.view import TABLE, DatabaseView, pick
from ui.network.component import show_network
from ui.network.drawing import Drawing
from ui.network.scene import Dot, Line, Route, Scene
from ui.text import counted, shortened

_LEGEND = {
    "picture": "Network of tables",
    "seed": "Table the question points at",
    "entity": "Table",
    "passage": "Stored value",
    "route": "Join path",
    "arrow": "Foreign key",
    "size": "rows",
}
_MOST_TABLES = 80
_LANDMARKS = 20
_MOST_VALUES = 6
_SURE = 0.5


def schema_scene(schema: Schema) -> Scene:
    """Colour and size show the rows."""
    tables = _most_joined(schema)[:_MOST_TABLES]
    dots = [_table_dot(table, table.rows, is_named=False) for table in tables]
    lines = _key_lines(schema, {table.name for table in tables}, ())
    return Scene("overview", dots, lines, (), [dot.id for dot in dots[:_LANDMARKS]], note=_note(len(dots), schema))


def grounding_scene(schema: Schema, grounding: Grounding) -> Scene:
    named = {reason.name for reason in grounding.reasons if not reason.is_bridge}
    tables = sorted(
        _most_joined(schema), key=lambda t: (t.name not in grounding.tables, -grounding.heat.get(t.name, 0))
    )
    dots = [_table_dot(t, grounding.heat.get(t.name), is_named=t.name in named) for t in tables[:_MOST_TABLES]]
    used = [key for path in grounding.joins for key in path.keys]
    lines = _key_lines(schema, {table.name for table in tables[:_MOST_TABLES]}, used)
    values = {_value_dot(number, value): value for number, value in enumerate(likely_values(grounding))}
    holding = [Line(f"of:{dot.id}", dot.id, TABLE + value.table, is_relation=False) for dot, value in values.items()]
    routes = [
        Route(str(number), number, _route_lines(path, holding))
        for number, path in enumerate(grounding.joins, 1)
        if len(set(path.tables)) > 1
    ]
    landmarks = [*(TABLE + name for name in grounding.tables), *(dot.id for dot in values)]
    return Scene("trace", [*values, *dots], [*lines, *holding], routes, landmarks, note=_note(len(dots), schema))


def likely_values(grounding: Grounding) -> list[ValueMatch]:
    return [value for value in grounding.values if value.table in grounding.tables and value.score >= _SURE][
        :_MOST_VALUES
    ]


def show_picture(drawing: Drawing, view: DatabaseView) -> None:
    show_network(drawing, pick, route=view.path, selected=view.table and TABLE + view.table, words=_LEGEND)


def _most_joined(schema: Schema) -> list[Table]:
    joins = Counter(name for key in schema.keys for name in (key.table, key.to_table))
    return sorted(schema.tables, key=lambda table: (-joins[table.name], -table.rows))


def _table_dot(table: Table, value: float | None, *, is_named: bool) -> Dot:
    columns = shortened(", ".join(column.name for column in table.columns), 300)
    tooltip = f"{table.name} ({'view, ' * table.is_view}{counted(table.rows, 'row')})\n{columns}"
    return Dot(TABLE + table.name, table.name, tooltip, "seed" if is_named else "entity", value)


def _value_dot(number: int, value: ValueMatch) -> Dot:
    tooltip = f"{value.table}.{value.column}\n{value.value}"
    return Dot(f"{number}:{TABLE}{value.table}", f"“{shortened(value.value, 40)}”", tooltip, "passage")


def _key_lines(schema: Schema, drawn: Collection[str], used: Sequence[ForeignKey]) -> list[Line]:
    """One line for each pair of tables, named after the keys that the question uses."""
    between: dict[str, list[ForeignKey]] = defaultdict(list)
    for key in schema.keys:
        if key.table != key.to_table and key.table in drawn and key.to_table in drawn:
            between[_line_id(key.table, key.to_table)].append(key)
    lines = []
    for id_, keys in between.items():
        meant = [key for key in keys if key in used] or keys
        tooltip = "\n".join(schema.join_condition(key) for key in keys)
        words = ", ".join(column for key in meant for column in key.columns)
        lines.append(Line(id_, TABLE + meant[0].table, TABLE + meant[0].to_table, tooltip, words, directed=True))
    return lines


def _route_lines(path: JoinPath, holding: Sequence[Line]) -> tuple[str, ...]:
    """Its hops, and the lines to the values that its tables hold."""
    held = [line.id for line in holding if line.target.removeprefix(TABLE) in path.tables]
    return *(_line_id(*hop) for hop in pairwise(path.tables)), *held


def _line_id(one: str, other: str) -> str:
    return repr(sorted((one, other)))


def _note(drawn: int, schema: Schema) -> str:
    return f"{drawn:,} of {len(schema.tables):,} tables drawn" if drawn < len(schema.tables) else ""
