"""Hybrid search over the schema: names word by word, BM25 over descriptions, and the meaning of the whole."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from retrieval.index.fusion import fuse, shares_of_best
from retrieval.providers import bm25
from retrieval.sql.asked import Sense
from retrieval.sql.likeness import Likeness, likeness_of
from retrieval.sql.names import ColumnId, Name, Names
from retrieval.sql.words import AskedWord

# By the position of a word: how strongly, from 0 to 1, it points at each table.
type Pointers = dict[int, dict[str, float]]

_WEIGHTS = {"names": 0.6, "keywords": 0.15, "meaning": 0.25}
_ALIAS, _COLUMN, _DESCRIPTION = 0.9, 0.85, 0.5
_LINK = 0.78
_ASKING = 0.5


@dataclass
class Context:
    pointers: Pointers = field(default_factory=lambda: defaultdict(dict))
    relevance: dict[ColumnId, float] = field(default_factory=dict)
    # How well the question's words fit each table's own name, and each column's.
    called: dict[str, dict[int, float]] = field(default_factory=dict)
    named: dict[ColumnId, dict[int, float]] = field(default_factory=dict)

    def point(self, table: str, strengths: dict[int, float], weight: float) -> None:
        for at, strength in strengths.items():
            self.pointers[at][table] = max(weight * strength, self.pointers[at].get(table, 0.0))


def search_schema(names: Names, words: Sequence[AskedWord], sense: Sense | None) -> Context:
    context, fit = Context(), partial(_fit, words=words, likeness=likeness_of(words, names, sense))
    for table, name in names.tables.items():
        strengths = context.called[table] = fit(name)
        context.point(table, strengths, _LINK if table in names.links else 1.0)
        context.point(table, _described(names.table_descriptions[table], words, names), _DESCRIPTION)
        context.point(table, _described(names.table_subjects[table], words, names), _ALIAS)
    for table, alias in names.aliases:
        context.point(table, fit(alias), _ALIAS)
    by_name = {}
    for column in names.columns:
        table = column.place[0]
        strengths = context.named[column.place] = _strongest([fit(name) for name in column.names])
        described = _described(column.described_by, words, names)
        context.point(table, strengths, _COLUMN)
        context.point(table, described, _DESCRIPTION)
        by_name[column.place] = max([0.0, *strengths.values(), *(_DESCRIPTION * one for one in described.values())])
    context.relevance = _fused(names, words, sense, by_name)
    return context


def _fit(name: Name, words: Sequence[AskedWord], likeness: Likeness) -> dict[int, float]:
    """By position. A word counts for more when the question's other words supply the rest of the name."""
    found = [likeness.get(word, {}) for word in name]
    strengths: dict[int, float] = {}
    for positions in found:
        for at, alike in positions.items():
            share = sum(1.0 if at in other else max(other.values(), default=0.0) for other in found) / len(name)
            is_only_asking = words[at].is_asking and (len(name) == 1 or share < 0.9)
            care = words[at].part.weight * (_ASKING if is_only_asking else 1.0)
            strengths[at] = max(alike * (0.35 + 0.65 * share) * care, strengths.get(at, 0.0))
    return strengths


def _described(described_by: frozenset[str], words: Sequence[AskedWord], names: Names) -> dict[int, float]:
    """A word that few descriptions have says the most."""
    rarest = bm25.idf(1, len(names.columns))
    return {
        at: word.part.weight * names.idf.get(word.term, rarest) / rarest
        for at, word in enumerate(words if described_by else ())
        if word.term in described_by and not (word.is_stop or word.is_asking or word.is_number)
    }


def _strongest(alternatives: Sequence[dict[int, float]]) -> dict[int, float]:
    return {at: max(other.get(at, 0.0) for other in alternatives) for strengths in alternatives for at in strengths}


def _fused(
    names: Names, words: Sequence[AskedWord], sense: Sense | None, by_name: dict[ColumnId, float]
) -> dict[ColumnId, float]:
    query = {word.term: names.idf.get(word.term, 0.0) * word.part.weight for word in words if not word.is_stop}
    columns = {str(number): column for number, column in enumerate(names.columns)}
    rankings = {
        "names": {id_: by_name[column.place] for id_, column in columns.items()},
        "keywords": {id_: bm25.inner_product(query, column.weights) for id_, column in columns.items()},
    }
    if sense:
        rankings["meaning"] = dict(zip(columns, (sense.meanings.of_columns @ sense.question).tolist(), strict=True))
    fused = fuse({name: shares_of_best(scores) for name, scores in rankings.items()}, _WEIGHTS)
    return {columns[scored.id].place: scored.score for scored in fused}
