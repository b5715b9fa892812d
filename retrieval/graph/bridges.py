"""Paths between two given entities, wherever in the graph they run."""

from itertools import pairwise

import numpy as np

from retrieval.graph.edges import Arcs, joined, pair_key, where
from retrieval.graph.paths import Costs, Path
from retrieval.graph.relations import Relations
from retrieval.graph.weighing import Weigher
from retrieval.graph.weights import cost

_MAX_HOPS = 8
_CANDIDATES_A_PATH = 10
# A path is as convincing as its weakest hop, so that one counts several times over.
_OFF_SUBJECT_COST = 4
# Two entities that are this far apart on both sides have no link worth reading.
_MAX_FRONTIER = 20_000


def distinct_paths(
    weigher: Weigher, relations: Relations, costs: Costs, ends: tuple[int, int], count: int
) -> list[Path]:
    """The cheapest path, then the runners-up that read best and rest on sentences of their own.

    Paths of up to three hops come first. A longer one can be cheaper, but it drifts from subject to subject.
    """
    candidates = costs.cheapest_within_three_hops(*ends, count * _CANDIDATES_A_PATH) or costs.cheapest(*ends, count * 2)
    if count == 1 or len(candidates) < 2:
        return candidates[:1]
    (cheapest, its_arcs), *others = ((path, relations.strongest_along(path)) for path in candidates)
    chosen, used = [cheapest], set(its_arcs["sentence"].tolist())
    for path, arcs in sorted(others, key=lambda other: _doubt(weigher, other[1])):
        sentences = set(arcs["sentence"].tolist())
        if len(chosen) < count and len(sentences) == len(arcs) and used.isdisjoint(sentences):
            chosen.append(path)
            used |= sentences
    return chosen


def find_bridges(weigher: Weigher, ends: tuple[int, int], count: int) -> list[Arcs]:
    """The relations on the best paths between two entities, searching out from both with no cap on a hub.

    The sub-graph keeps only each hub's most relevant neighbours, which would cut a weak bridge that is the only link.
    """
    reached, frontiers = [{end} for end in ends], [{end} for end in ends]
    found: list[Arcs] = []
    for hop in range(_MAX_HOPS):
        # Both ends first, to see every path of two hops; then the smaller side, until the two have met.
        side = hop if hop < 2 else min((0, 1), key=lambda index: len(frontiers[index]))
        met = not reached[0].isdisjoint(reached[1])
        if hop >= 2 and (met or not 0 < len(frontiers[side]) <= _MAX_FRONTIER):
            break
        found.append(weigher.relations_of(list(frontiers[side])))
        frontiers[side] = set(found[-1]["there"].tolist()) - reached[side]
        reached[side] |= frontiers[side]
    around = Relations([_without_dead_ends(joined(found), ends)])
    return [around.along(path) for path in distinct_paths(weigher, around, around.costs(), ends, count)]


def _doubt(weigher: Weigher, arcs: Arcs) -> float:
    # Two sentences that use a bridge in different senses are unlike each other.
    jumps = sum(1 - weigher.likeness(*sentences) for sentences in pairwise(arcs["sentence"].tolist()))
    off_subject = 1 - (arcs["similarity"] + arcs["weight"]).min() / 2
    return float(cost(arcs["weight"]).sum() + jumps + _OFF_SUBJECT_COST * off_subject)


def _without_dead_ends(arcs: Arcs, ends: tuple[int, int]) -> Arcs:
    pairs = np.unique(pair_key(arcs["here"], arcs["there"]))
    leads_on = np.bincount(np.concatenate([pairs >> 32, pairs & 0xFFFFFFFF, ends, ends])) > 1
    return where(arcs, leads_on[arcs["here"]] & leads_on[arcs["there"]])
