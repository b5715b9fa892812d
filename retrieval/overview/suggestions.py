"""Questions to offer a reader who has none. Each is made from a worded relation, then asked to see that it works."""

import math
from collections.abc import Callable, Sequence
from itertools import chain, islice, zip_longest
from typing import NamedTuple

from retrieval.index.scope import Scope
from retrieval.records.base import Progress
from retrieval.records.extraction import CO_OCCURRENCE
from retrieval.records.graph import GraphTrace
from retrieval.records.overview import Theme
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityRow
from retrieval.stores.tables.relations import RelationRow
from retrieval.text.words import terms

_TRIES_A_QUESTION = 3
_LONGEST_NAME = 40


class Suggestion(NamedTuple):
    question: str
    # The entities that the best path has to join.
    ends: frozenset[str]
    has_short_answer: bool = False


def candidates(tables: Tables, scope: Scope, themes: Sequence[Theme], progress: Progress) -> list[Suggestion]:
    """About the key entities of each theme in turn, so that the questions range over the library."""
    by_theme = []
    for number, theme in enumerate(themes):
        progress("Wording questions", number, len(themes))
        by_theme.append(_about(tables, scope, theme, prefer_link=bool(number % 2)))
    return list(filter(None, chain.from_iterable(zip_longest(*by_theme))))


def answered(suggestions: Sequence[Suggestion], search: Callable[[str], GraphTrace], count: int) -> list[str]:
    """Those whose best path is stated, and joins the entities that they were made from. No entity comes twice."""
    questions, used = list[str](), set[str]()
    for suggestion in islice((s for s in suggestions if used.isdisjoint(s.ends)), _TRIES_A_QUESTION * count):
        trace = search(suggestion.question)
        if not trace.paths or (suggestion.has_short_answer and not trace.short_answer):
            continue
        best = trace.paths[0]
        if best.strength == "stated" and {best.steps[0].from_id, best.steps[-1].to_id} == suggestion.ends:
            questions.append(suggestion.question)
            used |= suggestion.ends
            if len(questions) == count:
                break
    return questions


def _about(tables: Tables, scope: Scope, theme: Theme, *, prefer_link: bool) -> list[Suggestion]:
    stats, key = tables.entities.stats(), set(theme.entity_ids)

    def worth(id_: str) -> float:
        own = stats[id_]
        is_specific = not own.is_value and (own.is_name or not own.is_one_word)
        return is_specific * (1 + own.is_term + 2 * (id_ in key)) * math.log(min(own.passages, 6) + 0.1)

    passages = {link.passage_id for link in tables.mentions.of_entities(key) if link.passage_id in scope}
    rows = [
        row
        for row in tables.relations.in_passages(passages)
        if row.type != CO_OCCURRENCE and not key.isdisjoint((row.source, row.target))
    ]
    scores = {row: row.confidence * worth(row.source) * worth(row.target) for row in rows}
    best = sorted(filter(scores.__getitem__, rows), key=lambda row: (-scores[row], row.id))[:8]
    names = tables.entities.get({end for row in best for end in (row.source, row.target)}, scope.passages)
    made = [found for row in best if (found := _worded(row, names[row.source], names[row.target]))]
    return sorted(made, key=lambda suggestion: suggestion.has_short_answer == prefer_link)[:3]


def _worded(row: RelationRow, source: EntityRow, target: EntityRow) -> Suggestion | None:
    # An "and" inside a name would blur where it ends, and "brand" to "brand equity" is no news.
    is_unclear = any(" and " in end.name or len(end.name) > _LONGEST_NAME for end in (source, target))
    one, other = set(terms(source.name)), set(terms(target.name))
    if is_unclear or one <= other or other <= one:
        return None
    ends = frozenset((source.id, target.id))
    if source.type == "person" and target.name[0].isupper() and row.phrase.partition(" ")[0].endswith("ed"):
        return Suggestion(f"Who {row.phrase} {target.name}?", ends, has_short_answer=True)
    return Suggestion(f"What is the link between {source.name} and {target.name}?", ends)
