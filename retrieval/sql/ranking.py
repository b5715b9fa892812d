"""The final order of values and columns, once the tables and their joins are known."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

from retrieval.records.grounding import ColumnMatch, JoinPath, ValueMatch
from retrieval.sql.context import Context
from retrieval.sql.database import Database
from retrieval.sql.matches import Match
from retrieval.sql.names import Place
from retrieval.sql.words import Word

MOST_VALUES = 20
MOST_COLUMNS = 20
_LEAST_VALUE = 0.25
_LEAST_COLUMN = 0.1
_CROWDING = 0.96
_MOST_CODES = 4
_LONGEST_CODE = 3


def ranked_values(
    database: Database, words: Sequence[Word], matches: Sequence[Match], context: Context, tables: Collection[str]
) -> list[ValueMatch]:
    """A value is likelier in a column that the question names. One phrase's many matches make room for the others'."""
    scored = []
    for match in (*matches, *_codes(database, words, context, tables)):
        table, column = database.places[match.stored.place]
        fit = 0.85 + 0.1 * (table.name in tables) + 0.05 * context.relevance.get((table.name, column.name), 0.0)
        scored.append((match.score * fit, table.name, column.name, match))
    values: dict[tuple[str, str, str], ValueMatch] = {}
    seen: Counter[str] = Counter()
    for score, table_name, column_name, match in sorted(scored, key=lambda row: -row[0]):
        value = ValueMatch(
            table=table_name,
            column=column_name,
            value=match.stored.value,
            score=round(score * _CROWDING ** seen[match.matched.casefold()], 3),
            matched=match.matched,
            kind=match.kind,
            rows=match.stored.rows,
        )
        values.setdefault((table_name, column_name, value.value), value)
        seen[match.matched.casefold()] += 1
    kept = (value for value in values.values() if value.score >= _LEAST_VALUE)
    return sorted(kept, key=lambda value: -value.score)[:MOST_VALUES]


def ranked_columns(
    database: Database,
    context: Context,
    values: Sequence[ValueMatch],
    tables: Collection[str],
    joins: Sequence[JoinPath],
    heat: Mapping[str, float],
) -> list[ColumnMatch]:
    """A column is needed if it is named, holds a value, joins two tables, measures a link, or names a row."""
    held: dict[Place, float] = {(value.table, value.column): value.score for value in reversed(values)}
    # The column is as sure for a mistyped value, or a part of one, as for a whole one.
    held = {place: score**0.5 if place[0] in tables and score >= 0.5 else score for place, score in held.items()}
    joining = {end for path in joins for key in path.keys for end in key.ends}
    hottest, names = max(heat.values(), default=1.0), database.names
    columns = []
    for table, column in database.places:
        place = (table.name, column.name)
        relevance = context.relevance.get(place, 0.0)
        roles = (
            relevance * (0.7 if place in names.targets else 1.0),
            held.get(place, 0.0),
            0.72 * (place in joining),
            0.55 * (table.name in names.links and table.name in tables and place not in names.keys),
            0.55 * (place in names.labels and table.name in tables),
            0.4 * (column.is_primary and table.name in tables),
        )
        own = 0.85 * max(roles) + 0.15 * relevance
        score = 0.3 + 0.7 * own if table.name in tables else own * (0.4 + 0.3 * heat.get(table.name, 0.0) / hottest)
        if score >= _LEAST_COLUMN and (tables or place in held):
            columns.append((round(score, 3), table, column))
    return [
        ColumnMatch(table=table.name, column=column.name, score=score, type=column.type, description=column.description)
        for score, table, column in sorted(columns, key=lambda row: -row[0])[:MOST_COLUMNS]
    ]


def _codes(database: Database, words: Sequence[Word], context: Context, tables: Collection[str]) -> Iterator[Match]:
    """A named column of a few codes, such as T and F, offers them all: nobody would type them."""
    for place, (table, column) in enumerate(database.places):
        if table.name in tables and 0 < column.texts == column.distinct == len(column.examples) <= _MOST_CODES:
            strengths = context.named.get((table.name, column.name), {})
            at = max(strengths, key=strengths.__getitem__, default=None)
            if at is not None and strengths[at] >= 0.4 and max(map(len, column.examples)) <= _LONGEST_CODE:
                for value in column.examples:
                    score = 0.6 if words[at].folded.startswith(value.casefold()) else 0.45
                    yield Match(database.category(place, value), range(at, at + 1), words[at].text, "code", score)
