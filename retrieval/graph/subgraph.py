"""The part of the graph that a question reaches, grown a hop at a time and weighted as it grows."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

import networkx as nx

from retrieval.graph.heat import weighted_graph
from retrieval.graph.weighing import Pair, WeighedArc, Weigher, pair
from retrieval.records.graph import GraphOptions

HUB_NEIGHBOURS = 50
_PASSAGE_SHARE_OF_NODES = 0.15
# Past these, further sentences that say the same of the same two entities add nothing.
_PARALLEL_OF_A_KIND = 3
# After the last hop, passages are looked up for this many of the entities that it reached.
_LAST_ENTITIES = 100


@dataclass
class SubGraph:
    entities: set[str] = field(default_factory=set)
    passages: set[str] = field(default_factory=set)
    # The strongest first.
    relations: dict[Pair, list[WeighedArc]] = field(default_factory=dict)
    # Weights by passage and entity.
    mentions: dict[tuple[str, str], float] = field(default_factory=dict)

    def relation_weights(self) -> list[tuple[str, str, float]]:
        """Two entities are as close as their strongest relation, however often a book repeats itself."""
        return [(*ends, arcs[0].weight) for ends, arcs in self.relations.items()]

    def network(self) -> "nx.Graph[str]":
        mentions = ((*ends, weight) for ends, weight in self.mentions.items())
        return weighted_graph([*self.relation_weights(), *mentions], self.entities | self.passages)

    def add_relations(self, arcs: Iterable[WeighedArc]) -> None:
        by_pair: dict[Pair, dict[str, WeighedArc]] = defaultdict(dict)
        for arc in arcs:
            by_pair[pair(arc.arc.source, arc.arc.target)][arc.arc.id] = arc
        for ends, found in by_pair.items():
            found |= {arc.arc.id: arc for arc in self.relations.get(ends, ())}
            self.relations[ends] = _distinct(found.values())
            self.entities.update(ends)


def grow_subgraph(weigher: Weigher, restart: Mapping[str, float], options: GraphOptions) -> SubGraph:
    """Nodes are admitted by the heat that would reach them first, so a cap drops those that matter least."""
    growth = _Growth(weigher, restart, options)
    frontier = [*restart, *(id_ for id_ in options.expanded if weigher.allows(id_))]
    growth.admit_all(frontier)
    for hops_left in range(options.hops, 0, -1):
        frontier = growth.hop(frontier, hops_left)
    growth.add_passages_of(frontier)
    return growth.finish()


class _Growth:
    def __init__(self, weigher: Weigher, restart: Mapping[str, float], options: GraphOptions) -> None:
        self._weigher, self._options = weigher, options
        self._graph = SubGraph()
        self._reach = defaultdict(float, restart)
        self._arcs: list[WeighedArc] = []
        self._followed: set[Pair] = set()
        self._max_passages = int(options.max_nodes * _PASSAGE_SHARE_OF_NODES)
        self._max_entities = options.max_nodes - min(self._max_passages, weigher.passage_count)

    def admit_all(self, ids: Iterable[str]) -> None:
        for id_ in ids:
            (self._graph.entities if self._weigher.is_entity(id_) else self._graph.passages).add(id_)

    def hop(self, frontier: Collection[str], hops_left: int) -> list[str]:
        entities = [id_ for id_ in frontier if id_ in self._graph.entities]
        passages = [id_ for id_ in frontier if id_ in self._graph.passages]
        arcs, mentions = self._weigher.neighbourhood(entities, entities, passages)
        self._arcs += arcs
        edges = [(arc.arc.source, arc.arc.target, arc.weight) for arc in arcs]
        gains = self._spread(frontier, [*edges, *((*ends, weight) for ends, weight in mentions.items())])
        return [*self._admit_entities(gains, hops_left), *self._admit_passages(gains, hops_left + 1)]

    def add_passages_of(self, frontier: Collection[str]) -> None:
        entities = self._best((id_ for id_ in frontier if id_ in self._graph.entities), self._reach, _LAST_ENTITIES)
        _, mentions = self._weigher.neighbourhood((), entities, ())
        self._admit_passages(self._spread(entities, [(*ends, weight) for ends, weight in mentions.items()]), 1)

    def finish(self) -> SubGraph:
        graph = self._graph
        kept = {ends for ends in self._followed if graph.entities.issuperset(ends)}
        graph.add_relations(arc for arc in self._arcs if pair(arc.arc.source, arc.arc.target) in kept)
        graph.mentions = self._weigher.mentions_between(graph.passages, graph.entities)
        return graph

    def _spread(self, frontier: Collection[str], edges: Iterable[tuple[str, str, float]]) -> dict[str, float]:
        """Pass each frontier node's reach on to its most relevant neighbours."""
        neighbours: dict[str, dict[str, float]] = {id_: {} for id_ in frontier}
        for one, other, weight in edges:
            for here, there in ((one, other), (other, one)):
                if here in neighbours and weight > neighbours[here].get(there, 0.0):
                    neighbours[here][there] = weight
        gains: dict[str, float] = defaultdict(float)
        for here, weights in neighbours.items():
            share = self._reach[here] / (sum(weights.values()) or 1.0)
            for there in self._most_relevant(here, weights):
                gains[there] += share * weights[there]
                self._followed.add(pair(here, there))
        for id_, gain in gains.items():
            self._reach[id_] += gain * self._options.damping
        return gains

    def _most_relevant(self, here: str, weights: Mapping[str, float]) -> Collection[str]:
        if here in self._options.expanded:
            self.admit_all(id_ for id_ in weights if self._weigher.is_entity(id_))
        if len(weights) <= HUB_NEIGHBOURS or here in self._options.expanded:
            return weights
        entities = [id_ for id_ in weights if self._weigher.is_entity(id_)]
        passages = weights.keys() - entities
        if len(passages) > HUB_NEIGHBOURS:
            fit = self._weigher.passage_similarities(passages)
            passages = set(self._best(passages, {id_: weights[id_] * fit[id_] for id_ in passages}, HUB_NEIGHBOURS))
        return [*self._best(entities, weights, HUB_NEIGHBOURS), *sorted(passages)]

    def _admit_entities(self, gains: Mapping[str, float], rounds_left: int) -> list[str]:
        held = self._graph.entities
        new = (id_ for id_ in gains if self._weigher.is_entity(id_) and id_ not in held)
        admitted = self._best(new, gains, (self._max_entities - len(held)) // rounds_left)
        held.update(admitted)
        return admitted

    def _admit_passages(self, gains: Mapping[str, float], rounds_left: int) -> list[str]:
        held = self._graph.passages
        new = (id_ for id_ in gains if not self._weigher.is_entity(id_) and id_ not in held)
        admitted = self._best(new, gains, (self._max_passages - len(held)) // rounds_left)
        held.update(admitted)
        return admitted

    @staticmethod
    def _best(ids: Iterable[str], scores: Mapping[str, float], count: int) -> list[str]:
        return heapq.nlargest(count, ids, key=lambda id_: (scores[id_], id_))


def _distinct(arcs: Iterable[WeighedArc]) -> list[WeighedArc]:
    """Strongest first. Every type and direction survives; a sentence that a book repeats counts once."""
    sentences: dict[tuple[str, str], set[int]] = defaultdict(set)
    kept = []
    for arc in sorted(arcs, key=lambda arc: (-arc.weight, arc.arc.id)):
        seen = sentences[arc.arc.source, arc.arc.type]
        if len(seen) < _PARALLEL_OF_A_KIND and arc.arc.vector_key not in seen:
            seen.add(arc.arc.vector_key)
            kept.append(arc)
    return kept
