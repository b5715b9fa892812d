"""Paths between two given entities, wherever in the graph they run."""

from collections import defaultdict
from itertools import pairwise

from retrieval.graph.paths import Costs, Path, cheapest_paths, cost_graph, within_three_hops
from retrieval.graph.subgraph import SubGraph
from retrieval.graph.weighing import WeighedArc, Weigher, pair
from retrieval.graph.weights import cost

_MAX_HOPS = 8
_CANDIDATES_A_PATH = 10
# A path is as convincing as its weakest hop, so that one counts several times over.
_OFF_SUBJECT_COST = 4
# Two entities that are this far apart on both sides have no link worth reading.
_MAX_FRONTIER = 20_000


def distinct_paths(weigher: Weigher, subgraph: SubGraph, costs: Costs, ends: tuple[str, str], count: int) -> list[Path]:
    """The cheapest path, then the runners-up that read best and rest on sentences of their own.

    Paths of up to three hops come first. A longer one can be cheaper, but it drifts from subject to subject.
    """

    def arcs(path: Path) -> list[WeighedArc]:
        return [subgraph.relations[pair(*hop)][0] for hop in pairwise(path)]

    def doubt(path: Path) -> float:
        # Two sentences that use a bridge in different senses are unlike each other.
        jumps = sum(1 - weigher.likeness(before.arc, after.arc) for before, after in pairwise(arcs(path)))
        off_subject = 1 - min(arc.similarity + arc.weight for arc in arcs(path)) / 2
        return sum(cost(arc.weight) for arc in arcs(path)) + jumps + _OFF_SUBJECT_COST * off_subject

    nearby = cheapest_paths(within_three_hops(costs, *ends), *ends, count * _CANDIDATES_A_PATH)
    candidates = [path for path in nearby if len(path) <= 4] or cheapest_paths(costs, *ends, count * 2)
    chosen = candidates[:1]
    used = {arc.arc.vector_key for path in chosen for arc in arcs(path)}
    for path in sorted(candidates[1:], key=doubt):
        sentences = {arc.arc.vector_key for arc in arcs(path)}
        if len(chosen) < count and len(sentences) == len(path) - 1 and used.isdisjoint(sentences):
            chosen.append(path)
            used |= sentences
    return chosen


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
    paths = distinct_paths(weigher, around, cost_graph(around.relation_weights()), (start, end), count)
    return [arc for path in paths for ends in pairwise(path) for arc in around.relations[pair(*ends)]]


def _without_dead_ends(arcs: list[WeighedArc], ends: set[str]) -> list[WeighedArc]:
    neighbours = defaultdict(set)
    for arc, _, _ in arcs:
        neighbours[arc.source].add(arc.target)
        neighbours[arc.target].add(arc.source)
    through = ends | {id_ for id_, others in neighbours.items() if len(others) > 1}
    return [arc for arc in arcs if arc.arc.source in through and arc.arc.target in through]
