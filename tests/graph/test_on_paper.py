"""Heat, weights and paths on graphs small enough to work out by hand."""

import random
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest

from retrieval.graph import weights
from retrieval.graph.dijkstra import Costs
from retrieval.graph.pagerank import spread_heat
from retrieval.stores.tables.entities import EntityStats

A, B, C, S1, S2, X, Y, ISLAND, ROCK, UNLINKED = range(10, 20)


def heat_of(edges, restart, damping, alone=()):
    nodes = list({*alone, *(node for edge in edges for node in edge[:2])})
    one, other = (np.array([nodes.index(edge[end]) for edge in edges], np.int64) for end in (0, 1))
    shares = np.array([restart.get(node, 0.0) for node in nodes])
    heat = spread_heat(one, other, np.array([weight for *_, weight in edges], float), shares, damping)
    return dict(zip(nodes, heat, strict=True))


def costs(edges):
    one, other, weight = map(np.array, zip(*edges, strict=True))
    return Costs(one, other, 1.01 - weight)


def test_two_nodes_share_heat_by_the_damping():
    # a = (1 - d) + d b and b = d a, so a = 1 / (1 + d).
    assert heat_of([("a", "b", 0.3)], {"a": 1}, 0.5) == pytest.approx({"a": 2 / 3, "b": 1 / 3})


def test_heat_converges_on_a_hub_and_never_reaches_an_island():
    # Each seed s sends half to the hub h and half to its own leaf l. With d = 1/2:
    # l = s / 4, h = s / 2, and 2 s + 2 l + h = 1.
    edges = [("s1", "hub", 1), ("hub", "s2", 1), ("s1", "l1", 1), ("l2", "s2", 1), ("island", "rock", 1)]
    heat = heat_of(edges, {"s1": 0.5, "s2": 0.5}, 0.5, ["alone"])
    expected = {"s1": 1 / 3, "s2": 1 / 3, "hub": 1 / 6, "l1": 1 / 12, "l2": 1 / 12, "island": 0, "rock": 0, "alone": 0}
    assert heat == pytest.approx(expected)


def test_heat_divides_in_proportion_to_weight():
    heat = heat_of([("seed", "near", 0.9), ("seed", "far", 0.1)], {"seed": 1}, 0.85)
    assert heat["near"] == pytest.approx(9 * heat["far"])


def test_two_strong_hops_beat_one_weak_one_but_not_one_fair_one():
    strong = [(A, B, 0.9), (B, C, 0.9)]  # 0.11 + 0.11
    assert costs([*strong, (A, C, 0.7)]).cheapest(A, C, 5) == [[A, B, C], [A, C]]
    assert costs([*strong, (A, C, 0.8)]).cheapest(A, C, 1) == [[A, C]]


def test_each_destination_is_reached_from_its_cheapest_seed():
    graph = costs([(S1, X, 0.2), (S2, X, 0.6), (S1, Y, 0.001), (ISLAND, ROCK, 1)])
    heat = np.bincount([S1, S2, ISLAND, X, Y], [0.4, 0.3, 0.2, 0.07, 0.03])
    assert graph.to_hottest([S1, S2, UNLINKED], heat, 5) == [[S2, X], [S1, Y]]
    assert graph.to_hottest([S1, S2], heat, 1) == [[S2, X]]
    assert graph.to_hottest([UNLINKED], heat, 5) == []
    assert graph.cheapest(S1, ROCK, 3) == graph.cheapest_within_three_hops(S1, ROCK, 3) == []


@pytest.mark.parametrize("seed", range(40))
def test_paths_and_heat_agree_with_listing_every_path_and_with_a_whole_networkx_graph(seed):
    chance = random.Random(seed)
    edges = [(*ends, chance.random()) for ends in combinations(range(8), 2) if chance.random() < 0.4]
    graph = nx.empty_graph(8)
    graph.add_weighted_edges_from(edges)
    every = sorted(
        nx.all_simple_paths(graph, 0, 7),
        key=lambda path: sum(1.01 - graph.edges[hop]["weight"] for hop in pairwise(path)),
    )
    assert costs(edges).cheapest(0, 7, 6) == every[:6]
    assert costs(edges).cheapest_within_three_hops(0, 7, 6) == [path for path in every if len(path) <= 4][:6]
    whole = nx.pagerank(graph, 0.7, {0: 1}, tol=1e-12)
    assert heat_of(edges, {0: 1}, 0.7, range(8)) == pytest.approx(whole, abs=1e-7)


def test_weights():
    def stats(passages, type_="concept", defined=True, one_word=False):
        return EntityStats(passages, type_, defined, one_word)

    assert weights.relation_weight(0.6, 1.0, 1.0) == pytest.approx(0.6)
    assert weights.relation_weight(-0.2, 1.0, 1.0) == 0.001
    assert weights.hop_cost(weights.WORDED_COST, 0.6, 1.0, 3.0) == pytest.approx(1 + 0.4 + 1.5)
    assert weights.mention_weight(True, stats(4)) == 5 * weights.mention_weight(False, stats(4)) == 2.5
    assert weights.specificity(stats(20), 1_000) == 1
    assert weights.specificity(stats(320), 1_000) == pytest.approx(1 / 4)
    assert weights.specificity(stats(320, one_word=True), 1_000) == pytest.approx(1 / 8)
    assert weights.bridge_cost(stats(20), 1_000) == 0
    assert 0 < weights.bridge_cost(stats(5, defined=False), 1_000) < weights.VAGUE_BRIDGE
    assert weights.bridge_cost(stats(320, one_word=True), 1_000) > weights.VAGUE_BRIDGE
    assert weights.bridge_cost(stats(2, "date"), 1_000) == weights.NO_BRIDGE
