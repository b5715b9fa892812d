"""Paths between two given entities, wherever in the graph they run."""

from collections import defaultdict
from itertools import pairwise

from retrieval.graph.paths import Costs, Path, best_paths, cost_graph
from retrieval.graph.subgraph import SubGraph
from retrieval.graph.weighing import WeighedArc, Weigher, pair

_MAX_HOPS = 8
# Two entities that are this far apart on both sides have no link worth reading.
_MAX_FRONTIER = 20_000


def distinct_paths(subgraph: SubGraph, costs: Costs, start: str, end: str, count: int) -> list[Path]:
    """The best few paths. Each after the first rests on sentences that no other has used."""

    def sentences(path: Path) -> list[int]:
        return [subgraph.relations[pair(*ends)][0].arc.vector_key for ends in pairwise(path)]

    def adds_something(path: Path, chosen: list[Path]) -> bool:
        own = sentences(path)
        return len(set(own)) == len(own) and not any(set(own) & set(sentences(other)) for other in chosen)

    return best_paths(costs, start, end, count, adds_something)


def find_bridges(weigher: Weigher, start: str, end: str, count: int) -> list[WeighedArc]:
    """The relations on the best paths between two entities, searching out from both with no cap on a hub.

    The sub-graph keeps only each hub's most relevant neighbours, which would cut a weak bridge that is the only link.
    """
    reached, frontiers = [{start}, {end}], [{start}, {end}]
    arcs: dict[str, WeighedArc] = {}
    for hop in range(_MAX_HOPS):
        # Both ends first, to see every path of two hops; then the smaller side, until the two have met.
        side = hop if hop < 2 else min((0, 1), key=lambda index: len(frontiers[index]))
        met = not reached[0].isdisjoint(reached[1])
        if hop >= 2 and (met or not 0 < len(frontiers[side]) <= _MAX_FRONTIER):
            break
        found, _ = weigher.neighbourhood(frontiers[side], (), ())
        arcs.update((arc.arc.id, arc) for arc in found)
        frontiers[side] = {id_ for arc in found for id_ in (arc.arc.source, arc.arc.target)} - reached[side]
        reached[side] |= frontiers[side]
    around = SubGraph()
    around.add_relations(_without_dead_ends(list(arcs.values()), {start, end}))
    paths = distinct_paths(around, cost_graph(around.relation_weights()), start, end, count)
    return [arc for path in paths for ends in pairwise(path) for arc in around.relations[pair(*ends)]]


def _without_dead_ends(arcs: list[WeighedArc], ends: set[str]) -> list[WeighedArc]:
    neighbours = defaultdict(set)
    for arc, _, _ in arcs:
        neighbours[arc.source].add(arc.target)
        neighbours[arc.target].add(arc.source)
    through = ends | {id_ for id_, others in neighbours.items() if len(others) > 1}
    return [arc for arc in arcs if arc.arc.source in through and arc.arc.target in through]
