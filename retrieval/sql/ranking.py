"""The fewest tables that account for the question's words, then the order of their values and columns."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from retrieval.records.grounding import ColumnMatch, JoinPath, ValueMatch
from retrieval.sql.context import Context, Pointers
from retrieval.sql.database import Database
from retrieval.sql.names import ColumnId
from retrieval.sql.values import SURE_VALUE, Match
from retrieval.sql.words import AskedWord, phrase

_LEAST = 0.4
# A word needs no table of its own if one that is already chosen fits it this nearly as well.
_GOOD_ENOUGH = 0.8
# Unless it names a table, or a value, outright.
_OUTRIGHT = 0.89
_VIEW = 0.75
_LIKELY_VALUE = 0.7
_MOST_TABLES = 8
_REACH = 7
MOST_VALUES = 20
MOST_COLUMNS = 20
_LEAST_VALUE = 0.25
_LEAST_COLUMN = 0.1
_CROWDING = 0.96
_MOST_CODES = 4
_LONGEST_CODE = 3


def pointers_of(database: Database, words: Sequence[AskedWord], context: Context, matches: Sequence[Match]) -> Pointers:
    """Names and values together. A word that is surely part of a value says little about names."""
    inside = {at for match in matches if match.sureness >= SURE_VALUE for at in match.span}
    views = {table.name for table in database.schema.tables if table.is_view}
    pointers: Pointers = defaultdict(dict)
    for at, strengths in context.pointers.items():
        care = 1.0 if at not in inside else 0.45 if words[at].is_marked else 0.8
        care *= 0.5 if _is_operator(at, words, context) else 1.0
        pointers[at] = {table: care * strength for table, strength in strengths.items()}
    for match in matches:
        table = database.places[match.stored.place][0].name
        for at in (at for at in match.span if not words[at].is_stop):
            pointers[at][table] = max(match.sureness, pointers[at].get(table, 0.0))
    return {
        at: {table: strength * (_VIEW if table in views else 1.0) for table, strength in strengths.items()}
        for at, strengths in sorted(pointers.items())
        if any(strengths.values())
    }


def _is_operator(at: int, words: Sequence[AskedWord], context: Context) -> bool:
    """In "average age", the first word is no column's name, even where a column is called Average."""
    if not words[at].is_asking or any(called.get(at, 0.0) >= _LEAST for called in context.called.values()):
        return False
    following = range(at + 1, min(at + _REACH, len(words)))
    operand = next((other for other in following if not (words[other].is_stop or words[other].is_asking)), at)
    return operand != at and max(context.pointers.get(operand, {}).values(), default=0.0) >= 0.5


def rival_tables(database: Database, context: Context, matches: Sequence[Match]) -> list[str]:
    """Where a value is an entry of two lists, such as a skill and a power, nothing may say which is meant."""
    by_span: dict[range, list[Match]] = defaultdict(list)
    for match in matches:
        if match.score >= _LIKELY_VALUE and match.span:
            by_span[match.span].append(match)
    rivals = []
    for span, found in by_span.items():
        places = [database.places[match.stored.place] for match in found if match.score >= found[0].score - 0.05]
        beside = (span.start - 2, span.start - 1, span.stop)
        is_settled = any(context.pointers.get(at, {}).get(t.name, 0.0) >= _OUTRIGHT for t, _ in places for at in beside)
        lists = [t.name for t, c in places if t.name in database.names.lookups and c.distinct >= 0.9 * c.filled]
        rivals += lists if len(set(lists)) == 2 and not is_settled else []
    return rivals


def restart_of(pointers: Pointers, context: Context) -> dict[str, float]:
    """Each word has one vote, which goes mostly to the tables that it fits best.

    Where no word points anywhere, the table of the column nearest in meaning has the only one.
    """
    restart: dict[str, float] = defaultdict(float)
    for strengths in pointers.values():
        best, total = max(strengths.values()), sum(strength**4 for strength in strengths.values())
        for table, strength in strengths.items():
            restart[table] += best**2 * strength**4 / total
    return dict(restart) or {table: 1.0 for (table, _), score in list(context.relevance.items())[:1] if score >= 0.3}


def choose_tables(pointers: Pointers, heat: Mapping[str, float], rivals: Sequence[str]) -> list[str]:
    """The surest words choose first. Heat settles what the others mean."""
    chosen: list[str] = []
    hottest = max(heat.values(), default=1.0)
    for strengths in sorted(pointers.values(), key=lambda strengths: -max(strengths.values())):
        best = max(strengths.values())
        enough = _OUTRIGHT if best >= _OUTRIGHT else _GOOD_ENOUGH * best
        if best >= _LEAST and not any(strengths.get(table, 0.0) >= enough for table in chosen):
            warmed = {table: one * (1 + 0.25 * heat.get(table, 0.0) / hottest) for table, one in strengths.items()}
            chosen.append(max(sorted(t for t in warmed if strengths[t] >= enough), key=warmed.__getitem__))
    chosen = list(dict.fromkeys([*chosen, *rivals]))
    return sorted(chosen[:_MOST_TABLES], key=lambda table: -heat.get(table, 0.0)) or list(heat)[:1]


def words_for(table: str, tables: Sequence[str], pointers: Pointers, words: Sequence[AskedWord]) -> tuple[str, ...]:
    """The phrases that point at this table more than at the others."""
    runs: list[list[int]] = []
    for at, strengths in pointers.items():
        if strengths.get(table, 0.0) >= max(_LEAST, *(strengths.get(other, 0.0) for other in tables)):
            if runs and runs[-1][-1] == at - 1 and words[at - 1].clause == words[at].clause:
                runs[-1].append(at)
            else:
                runs.append([at])
    phrases = (phrase([words[at] for at in run]) for run in runs)
    return tuple({text.casefold(): text for text in phrases}.values())


def ranked_values(
    database: Database, words: Sequence[AskedWord], matches: Sequence[Match], context: Context, tables: Collection[str]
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
    """A column is needed if it is named, holds a value, joins two tables, or names a row."""
    held: dict[ColumnId, float] = {(value.table, value.column): value.score for value in reversed(values)}
    joining = {end for path in joins for key in path.keys for end in key.ends}
    hottest, names = max(heat.values(), default=1.0), database.names
    columns = []
    for table, column in database.places:
        place = (table.name, column.name)
        relevance = context.relevance.get(place, 0.0)
        roles = (
            relevance,
            held.get(place, 0.0),
            0.72 * (place in joining),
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


def _codes(
    database: Database, words: Sequence[AskedWord], context: Context, tables: Collection[str]
) -> Iterator[Match]:
    """A named column of a few codes, such as T and F, offers them all: nobody would type them."""
    for place, (table, column) in enumerate(database.places):
        if table.name in tables and 0 < column.texts == column.distinct == len(column.examples) <= _MOST_CODES:
            strengths = context.named.get((table.name, column.name), {})
            at = max(strengths, key=strengths.__getitem__, default=None)
            if at is not None and strengths[at] >= 0.4 and max(map(len, column.examples)) <= _LONGEST_CODE:
                for value in column.examples:
                    score = 0.6 if words[at].folded.startswith(value.casefold()) else 0.45
                    yield Match(database.category(place, value), range(at, at + 1), words[at].text, "code", score)
