"""Where PageRank restarts: entities that the question names or matches, and the passages that match it best."""

import math
from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from retrieval.graph.sub_queries import is_asking_word
from retrieval.index.context import SearchContext
from retrieval.index.fusion import Scored, fuse_scores
from retrieval.index.names import NameSpan, longest_spans, name_spans
from retrieval.records.graph import GraphOptions
from retrieval.stores.milvus import ENTITIES, Among
from retrieval.stores.tables.entities import EntityStats
from retrieval.text.words import terms

SEEDS_A_SUB_QUERY = 3
RESTART_PASSAGES = 5
_CANDIDATES = 15
_FIELD_WEIGHTS = {"meaning": 0.55, "name": 0.35, "description": 0.1}
# Below this cosine, a name that shares no word with the sub-query is merely the least unlike it.
_LEAST_SIMILARITY = 0.5
# A matched seed's restart against a named one's, and an everyday phrase's against a name's.
_MATCHED_SHARE = 0.05
_EVERYDAY_SHARE = 0.2
# The passages' share of the restart, where the question names an entity and where it does not.
_PASSAGE_SHARE = 0.4
_PASSAGE_SHARE_UNAIDED = 0.8
# Hybrid scores lie close together. Unsharpened, the fifth passage would outrank everything that the first leads to.
_PASSAGE_SHARPNESS = 12


class Start(NamedTuple):
    id: str
    reason: Literal["named", "matched", "pinned"]
    weight: float


def named_entities(context: SearchContext, question: str, options: GraphOptions) -> list[NameSpan]:
    """The most telling first."""
    stats = context.tables.entities.stats()
    spans = [
        span
        for span in name_spans(context.tables, question)
        if is_allowed(context, span.entity_id, options) and not is_asking_word(span.text)
    ]
    return sorted(longest_spans(spans), key=lambda span: -_named_weight(span, stats[span.entity_id]))


def is_allowed(context: SearchContext, entity_id: str, options: GraphOptions) -> bool:
    if entity_id in options.excluded or not context.has_entity(entity_id):
        return False
    return not options.entity_types or context.tables.entities.stats()[entity_id].type in options.entity_types


def choose_seeds(
    context: SearchContext, named: Sequence[NameSpan], sub_queries: Sequence[str], options: GraphOptions
) -> list[Start]:
    """Named entities, then the sub-queries' matches in turn. Pinned ones come on top of `max_seeds`."""
    stats = context.tables.entities.stats()
    seeds = {s.entity_id: Start(s.entity_id, "named", _named_weight(s, stats[s.entity_id])) for s in named}
    strongest = max((seed.weight for seed in seeds.values()), default=1.0)
    for same_rank in zip_longest(*_matches(context, sub_queries, options)):
        for match in filter(None, same_rank):
            weight = _MATCHED_SHARE * match.score * min(strongest, _rarity(stats[match.id]))
            seeds.setdefault(match.id, Start(match.id, "matched", weight))
    chosen = [seed for seed in list(seeds.values())[: options.max_seeds] if seed.id not in options.pinned]
    pinned = [id_ for id_ in dict.fromkeys(options.pinned) if is_allowed(context, id_, options)]
    return [*chosen, *(Start(id_, "pinned", strongest) for id_ in pinned)]


def restart_shares(seeds: Sequence[Start], passages: Sequence[Scored]) -> dict[str, float]:
    """By entity or passage id, adding up to 1."""
    sure = any(seed.reason != "matched" for seed in seeds)
    passage_share = _PASSAGE_SHARE if sure else _PASSAGE_SHARE_UNAIDED
    best = {scored.id: scored.score**_PASSAGE_SHARPNESS for scored in passages[:RESTART_PASSAGES] if scored.score > 0}
    entities = {seed.id: seed.weight for seed in seeds}
    return _scaled(_scaled(entities, 1 - passage_share) | _scaled(best, passage_share), 1.0)


def _scaled(weights: Mapping[str, float], total: float) -> dict[str, float]:
    held = sum(weights.values())
    return {id_: total * weight / held for id_, weight in weights.items()}


def _rarity(stats: EntityStats) -> float:
    return 1 / math.sqrt(stats.passages)


def _named_weight(span: NameSpan, stats: EntityStats) -> float:
    """A rare everyday phrase, such as "date of birth", says less than a name or a defined term that is as rare."""
    is_term = span.is_name or (stats.defined and not stats.is_name)
    return _rarity(stats) * (1.0 if is_term else _EVERYDAY_SHARE)


def _allowed_entities(context: SearchContext, options: GraphOptions) -> Among:
    stats, allowed = context.tables.entities.stats(), context.entities_in_scope
    if options.entity_types:
        allowed = frozenset(id_ for id_ in (stats if allowed is None else allowed) if is_allowed(context, id_, options))
    if allowed is not None:
        return Among.shortest(allowed.difference(options.excluded), stats)
    return Among([id_ for id_ in options.excluded if id_ in stats], inverted=True)


def _matches(context: SearchContext, sub_queries: Sequence[str], options: GraphOptions) -> list[list[Scored]]:
    """For each sub-query, its best entities by hybrid search."""
    tables, vectors = context.tables, context.stores.vectors
    among = _allowed_entities(context, options)
    embedded, words = context.embed(sub_queries), [tables.passages.idf(terms(text)) for text in sub_queries]
    nearest = vectors.nearest(ENTITIES, embedded, _CANDIDATES, among)
    by_name = vectors.matching(ENTITIES, "name_sparse", words, _CANDIDATES, among)
    by_description = vectors.matching(ENTITIES, "description_sparse", words, _CANDIDATES, among)
    matches = []
    for vector, near, names, descriptions in zip(embedded, nearest, by_name, by_description, strict=True):
        rows = tables.entities.get({*near, *names, *descriptions})
        cosines = tables.vectors.cosines({row.vector_key for row in rows.values()}, vector)
        rankings = {
            "meaning": {id_: cosines[row.vector_key] for id_, row in rows.items()},
            "name": {id_: score for id_, score in names.items() if id_ in rows},
            "description": {
                id_: score
                for id_, score in descriptions.items()
                if id_ in rows and (rows[id_].description_passage_id or "") in context.scope
            },
        }
        fitting = [
            match
            for match in fuse_scores(rankings, _FIELD_WEIGHTS)
            if (len(match.parts) > 1 or rankings["meaning"][match.id] >= _LEAST_SIMILARITY)
            and is_allowed(context, match.id, options)
        ]
        matches.append(fitting[:SEEDS_A_SUB_QUERY])
    return matches
