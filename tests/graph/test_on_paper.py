"""Heat, weights and paths on graphs small enough to work out by hand."""

from itertools import pairwise

import pytest

from retrieval.graph import weights
from retrieval.graph.heat import spread_heat, weighted_graph
from retrieval.graph.paths import cheapest_paths, cost_graph, paths_to_hottest, within_three_hops
from retrieval.stores.tables.entities import EntityStats


def test_two_nodes_share_heat_by_the_damping():
    # a = (1 - d) + d b and b = d a, so a = 1 / (1 + d).
    assert spread_heat(weighted_graph([("a", "b", 0.3)]), {"a": 1}, 0.5) == pytest.approx({"a": 2 / 3, "b": 1 / 3})


def test_heat_converges_on_a_hub_and_never_reaches_an_island():
    # Each seed s sends half to the hub h and half to its own leaf l. With d = 1/2:
    # l = s / 4, h = s / 2, and 2 s + 2 l + h = 1.
    edges = [("s1", "hub", 1), ("hub", "s2", 1), ("s1", "l1", 1), ("l2", "s2", 1), ("island", "rock", 1)]
    heat = spread_heat(weighted_graph(edges, ["alone"]), {"s1": 0.5, "s2": 0.5}, 0.5)
    expected = {"s1": 1 / 3, "s2": 1 / 3, "hub": 1 / 6, "l1": 1 / 12, "l2": 1 / 12, "island": 0, "rock": 0, "alone": 0}
    assert heat == pytest.approx(expected)


def test_heat_divides_in_proportion_to_weight():
    heat = spread_heat(weighted_graph([("seed", "near", 0.9), ("seed", "far", 0.1)]), {"seed": 1}, 0.85)
    assert heat["near"] == pytest.approx(9 * heat["far"])


def test_two_strong_hops_beat_one_weak_one_but_not_one_fair_one():
    strong = [("a", "b", 0.9), ("b", "c", 0.9)]  # 0.11 + 0.11
    assert cheapest_paths(cost_graph([*strong, ("a", "c", 0.7)]), "a", "c", 5) == [["a", "b", "c"], ["a", "c"]]
    assert cheapest_paths(cost_graph([*strong, ("a", "c", 0.8)]), "a", "c", 1) == [["a", "c"]]


def test_each_destination_is_reached_from_its_cheapest_seed():
    graph = cost_graph([("s1", "x", 0.2), ("s2", "x", 0.6), ("s1", "y", 0.001), ("island", "rock", 1)])
    heat = {"s1": 0.4, "s2": 0.3, "island": 0.2, "x": 0.07, "y": 0.03}
    assert paths_to_hottest(graph, ["s1", "s2", "unlinked"], heat, 5) == [["s2", "x"], ["s1", "y"]]
    assert paths_to_hottest(graph, ["s1", "s2"], heat, 1) == [["s2", "x"]]
    assert paths_to_hottest(graph, ["unlinked"], heat, 5) == []
    assert cheapest_paths(graph, "s1", "rock", 3) == []


def test_only_edges_on_short_paths_are_near():
    short, long = ["a", "b", "c", "z"], ["a", "p", "q", "r", "z"]
    graph = cost_graph([(one, other, 0.5) for path in (short, long) for one, other in pairwise(path)])
    assert set(within_three_hops(graph, "a", "z")) == set(short)


def test_weights():
    def stats(passages, type_="concept", defined=True, one_word=False):
        return EntityStats(passages, type_, defined, one_word)

    assert weights.relation_weight(0.6, 1.0, 1.0) == pytest.approx(0.6)
    assert weights.relation_weight(-0.2, 1.0, 1.0) == 0.001
    assert weights.cost(0.6) == pytest.approx(0.41)
    assert weights.mention_weight(True, stats(4)) == 5 * weights.mention_weight(False, stats(4)) == 2.5
    assert weights.specificity(stats(20), 1_000) == 1
    assert weights.specificity(stats(320), 1_000) == pytest.approx(1 / 4)
    assert weights.specificity(stats(320, one_word=True), 1_000) == pytest.approx(1 / 8)
