"""Fetching edges from FalkorDB, keeping those that the filters allow, and weighing them against the question."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from retrieval.graph import weights
from retrieval.graph.seeds import is_allowed
from retrieval.records.graph import GraphOptions
from retrieval.search.context import SearchContext
from retrieval.search.lookup import cosines
from retrieval.stores.falkor import Arc
from retrieval.stores.tables.mentions import Link

# Two entity ids in sorted order, since heat and paths cross an edge in either direction.
Pair = tuple[str, str]


def pair(one: str, other: str) -> Pair:
    return (one, other) if one < other else (other, one)


class WeighedArc(NamedTuple):
    arc: Arc
    similarity: float
    weight: float


class Weigher:
    def __init__(self, context: SearchContext, question: str, options: GraphOptions, wanted: Collection[str]) -> None:
        """`wanted` are the entities asked for, which lose nothing by being hubs."""
        self._context, self._question, self._options, self._wanted = context, question, options, set(wanted)
        self._stats = context.tables.entities.stats()
        self._placements = context.tables.passages.placements()
        self._restricted = bool(options.excluded or options.entity_types)
        self._sentence_similarities: dict[int, float] = {}
        self._passage_similarities: dict[str, float] = {}
        self._specificities: dict[str, float] = {}
        self.passage_count = len(self._placements)

    def is_entity(self, id_: str) -> bool:
        return id_ in self._stats

    def allows(self, entity_id: str) -> bool:
        return is_allowed(self._context, entity_id, self._options)

    def neighbourhood(
        self, entities: Collection[str], mentioned: Collection[str], passages: Collection[str]
    ) -> tuple[list[WeighedArc], dict[tuple[str, str], float]]:
        """Relations of `entities`, and mentions of `mentioned` or in `passages`."""
        arcs, links = self._context.stores.graph.neighbourhood(entities, mentioned, passages)
        return self.weigh(arcs), self._weigh_mentions(links)

    def mentions_between(self, passages: Collection[str], entities: Collection[str]) -> dict[tuple[str, str], float]:
        links = self._context.tables.mentions.in_passages(passages)
        return self._weigh_mentions(link for link in links if link.entity_id in entities)

    def passage_similarities(self, passage_ids: Collection[str]) -> dict[str, float]:
        known = self._passage_similarities
        if new := [id_ for id_ in passage_ids if id_ not in known]:
            known.update(cosines(self._context, self._question, new))
        return known

    def likeness(self, one: Arc, other: Arc) -> float:
        """The cosine between two relations' sentences."""
        vectors = self._context.tables.vectors.get([one.vector_key, other.vector_key])
        return float(vectors[one.vector_key] @ vectors[other.vector_key])

    def weigh(self, arcs: Iterable[Arc]) -> list[WeighedArc]:
        types, known = self._options.relation_types, self._sentence_similarities
        allowed = [
            arc
            for arc in arcs
            if self._passes(arc.passage_id, arc.source)
            and self._passes(arc.passage_id, arc.target)
            and (not types or arc.type in types)
        ]
        new = {arc.vector_key for arc in allowed}.difference(known)
        known.update(self._context.tables.vectors.cosines(new, self._context.embed([self._question])[0]))
        return [
            WeighedArc(
                arc,
                similarity,
                weights.relation_weight(
                    similarity, arc.confidence, self._specificity(arc.source) * self._specificity(arc.target)
                ),
            )
            for arc in allowed
            if (similarity := known.get(arc.vector_key)) is not None
        ]

    def _weigh_mentions(self, links: Iterable[Link]) -> dict[tuple[str, str], float]:
        return {
            (passage_id, entity_id): weights.mention_weight(about, self._stats[entity_id])
            for passage_id, entity_id, about in links
            if self._passes(passage_id, entity_id)
        }

    def _passes(self, passage_id: str, entity_id: str) -> bool:
        # While a writer is at work, FalkorDB can hold what this search's catalog does not.
        known = passage_id in self._placements and entity_id in self._stats
        return known and passage_id in self._context.scope and (not self._restricted or self.allows(entity_id))

    def _specificity(self, entity_id: str) -> float:
        if entity_id not in self._specificities:
            found = weights.specificity(self._stats[entity_id], self.passage_count)
            self._specificities[entity_id] = 1.0 if entity_id in self._wanted else found
        return self._specificities[entity_id]
