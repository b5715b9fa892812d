"""Where PageRank restarts: entities that the question names or matches, and the passages that match it best."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Literal, NamedTuple

from retrieval.graph.weighted import WeightedGraph
from retrieval.index.entities import match_entities
from retrieval.index.fusion import Scored
from retrieval.index.names import NameSpan
from retrieval.index.passages import start_hybrid_search
from retrieval.records.search import SearchOptions
from retrieval.stores.tables.entities import EntityStats

SEEDS_A_SUB_QUERY = 3
RESTART_PASSAGES = 5
_CANDIDATES = 15
_MATCHING_PASSAGES = 50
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


class Starts(NamedTuple):
    seeds: Sequence[Start]
    # The hybrid score of the passages that match best, best first.
    passages: Mapping[str, float]
    # PageRank's restart, by entity or passage id.
    restart: Mapping[str, float]

    def ids(self, *reasons: str) -> list[str]:
        return [seed.id for seed in self.seeds if seed.reason in reasons]


def choose_starts(graph: WeightedGraph, texts: Sequence[str], matching: SearchOptions) -> Starts:
    """`texts` are the sub-queries that find entities."""
    search, question, options = graph.search, graph.question, graph.options
    wanted = {span.entity_id for span in question.named}.difference(span.entity_id for span in question.subjects)
    # Milvus looks for the entities, which takes it longer, while the passages are ranked.
    excluded = [*options.excluded, *wanted]
    rank_passages = start_hybrid_search(search, question.query, _MATCHING_PASSAGES, matching)
    matches = match_entities(search, texts, _CANDIDATES, options.entity_types, excluded)
    passages = rank_passages()
    seeds = _seeds(graph, matches)
    return Starts(seeds, {scored.id: scored.score for scored in passages}, restart_shares(seeds, passages))


def _seeds(graph: WeightedGraph, matches: Iterable[list[Scored]]) -> list[Start]:
    """Named entities, the most telling first, then the sub-queries' matches in turn. Pins come on top of the limit."""
    question, stats, options = graph.question, graph.question.stats, graph.options
    named = (Start(s.entity_id, "named", _named_weight(s, stats[s.entity_id])) for s in question.subjects)
    seeds = {seed.id: seed for seed in sorted(named, key=lambda seed: -seed.weight) if graph.allows(seed.id)}
    strongest = max((seed.weight for seed in seeds.values()), default=1.0)
    for same_rank in zip_longest(*(best[:SEEDS_A_SUB_QUERY] for best in matches)):
        for match in filter(None, same_rank):
            weight = _MATCHED_SHARE * match.score * min(strongest, _rarity(stats[match.id]))
            seeds.setdefault(match.id, Start(match.id, "matched", weight))
    chosen = [seed for seed in list(seeds.values())[: options.max_seeds] if seed.id not in options.pinned]
    return [*chosen, *(Start(id_, "pinned", strongest) for id_ in dict.fromkeys(options.pinned) if graph.allows(id_))]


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
