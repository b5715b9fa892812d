"""The part of the graph that a question reaches, grown a hop at a time and weighted as it grows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from retrieval.arrays import Floats, Ints, Mask, opens_run, top
from retrieval.graph.arcs import MENTION, Arcs, Mentions, Pairs, where
from retrieval.graph.weighted import WeightedGraph

HUB_NEIGHBOURS = 50
_PASSAGE_SHARE_OF_NODES = 0.15
# After the last hop, passages are looked up for this many of the entities that it reached.
_LAST_ENTITIES = 100


@dataclass(frozen=True)
class SubGraph:
    # Both in order of number.
    entities: Ints
    passages: Ints
    relations: Pairs
    # Seen from their passages.
    mentions: Mentions


def grow_subgraph(graph: WeightedGraph, restart: Mapping[str, float], paths: Sequence[Arcs]) -> SubGraph:
    """Nodes are admitted by the heat that would reach them first, so a cap drops those that matter least.

    Every neighbour of an expanded entity is admitted, and so are the `paths`.
    """
    growth = _Growth(graph, restart)
    frontier = np.flatnonzero(growth.held)
    for hops_left in range(graph.options.hops, 0, -1):
        frontier = growth.hop(frontier, hops_left)
    growth.add_passages_of(frontier)
    return growth.finish(paths)


class _Growth:
    def __init__(self, graph: WeightedGraph, restart: Mapping[str, float]) -> None:
        adjacency, options = graph.adjacency, graph.options
        self._graph, self._damping, self._first_passage = graph, options.damping, adjacency.entity_count
        self._is_expanded = np.zeros(len(adjacency.ids), bool)
        self._is_expanded[adjacency.numbered(filter(graph.allows, options.expanded))] = True
        self._reach = np.zeros(len(adjacency.ids))
        self._reach[adjacency.numbered(restart)] = list(restart.values())
        self.held = self._is_expanded.copy()
        self.held[adjacency.numbered(restart)] = True
        self._followed: list[Arcs] = []
        self._max_passages = int(options.max_nodes * _PASSAGE_SHARE_OF_NODES)
        self._max_entities = options.max_nodes - min(self._max_passages, adjacency.passage_count)

    def hop(self, frontier: Ints, hops_left: int) -> Ints:
        entities = frontier[frontier < self._first_passage]
        reached, gains = self._spread(*self._graph.neighbourhood(entities.tolist(), frontier.tolist()))
        admitted = [
            self._admit_entities(reached, gains, hops_left),
            self._admit_passages(reached, gains, hops_left + 1),
        ]
        return np.sort(np.concatenate(admitted))

    def add_passages_of(self, frontier: Ints) -> None:
        entities = frontier[frontier < self._first_passage]
        best = np.sort(entities[top(self._reach[entities], _LAST_ENTITIES)])
        self._admit_passages(*self._spread(*self._graph.neighbourhood((), best.tolist())), 1)

    def finish(self, paths: Sequence[Arcs]) -> SubGraph:
        held, passages = self.held, np.flatnonzero(self.held[self._first_passage :]) + self._first_passage
        kept = [where(arcs, held[arcs["there"]]) for arcs in self._followed]
        _, mentions = self._graph.neighbourhood((), passages.tolist())
        mentions = where(mentions, held[mentions["there"]])
        for arcs in paths:
            held[arcs["here"]] = held[arcs["there"]] = True
        return SubGraph(np.flatnonzero(held[: self._first_passage]), passages, Pairs([*kept, *paths]), mentions)

    def _spread(self, arcs: Arcs, mentions: Mentions) -> tuple[Ints, Floats]:
        """Pass each frontier node's reach on to its most relevant neighbours. Gives those, and what each gained."""
        related, parallel = _strongest(arcs)
        chosen = self._most_relevant(related)
        self._followed.append(where(arcs, chosen.repeat(parallel)))
        chosen = np.concatenate([chosen, self._most_relevant(mentions)])
        here, there, weight = (
            np.concatenate([related[field], mentions[field]]) for field in ("here", "there", "weight")
        )
        shares = (self._reach[here] * weight / np.bincount(here, weight)[here])[chosen]
        self.held[there[self._is_expanded[here] & (there < self._first_passage)]] = True
        reached, index = np.unique(there[chosen], return_inverse=True)
        gains = np.bincount(index, shares).astype(float)
        self._reach[reached] += gains * self._damping
        return reached, gains

    def _most_relevant(self, edges: Mentions) -> Mask:
        starts = np.flatnonzero(opens_run(edges["here"]))
        counts = np.diff(starts, append=len(edges))
        is_hub = (counts > HUB_NEIGHBOURS) & ~self._is_expanded[edges["here"][starts]]
        of_hub, scores = is_hub.repeat(counts), edges["weight"].copy()
        to_passage = of_hub & (edges["there"] >= self._first_passage)
        scores[to_passage] *= self._graph.passage_similarities(edges["there"][to_passage])
        chosen: Mask = ~of_hub
        for start, count in zip(starts[is_hub].tolist(), counts[is_hub].tolist(), strict=True):
            chosen[start + top(scores[start : start + count], HUB_NEIGHBOURS)] = True
        return chosen

    def _admit_entities(self, reached: Ints, gains: Floats, rounds_left: int) -> Ints:
        room = self._max_entities - int(np.count_nonzero(self.held[: self._first_passage]))
        return self._admit(reached, gains, reached < self._first_passage, room // rounds_left)

    def _admit_passages(self, reached: Ints, gains: Floats, rounds_left: int) -> Ints:
        room = self._max_passages - int(np.count_nonzero(self.held[self._first_passage :]))
        return self._admit(reached, gains, reached >= self._first_passage, room // rounds_left)

    def _admit(self, reached: Ints, gains: Floats, eligible: Mask, count: int) -> Ints:
        new = eligible & ~self.held[reached]
        admitted = reached[new][top(gains[new], count)]
        self.held[admitted] = True
        return admitted


def _strongest(arcs: Arcs) -> tuple[Mentions, Ints]:
    """One edge for each run of parallel relations, and the length of each run."""
    starts = np.flatnonzero(opens_run(arcs["here"], arcs["there"]))
    edges = np.zeros(len(starts), MENTION)
    edges["here"], edges["there"] = arcs["here"][starts], arcs["there"][starts]
    edges["weight"] = np.maximum.reduceat(arcs["weight"], starts)
    return edges, np.diff(starts, append=len(arcs))
