"""Cheapest paths over relations, by Dijkstra. They cross an edge in either direction."""

from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import islice

import networkx as nx

from retrieval.graph.weights import cost

Path = list[str]
type Costs = nx.Graph[str]

# How many paths to look through for each one that is wanted.
_CANDIDATES_A_PATH = 6


def cost_graph(edges: Iterable[tuple[str, str, float]]) -> Costs:
    graph: Costs = nx.Graph()
    graph.add_weighted_edges_from((one, other, cost(weight)) for one, other, weight in edges)
    return graph


def paths_to_hottest(graph: Costs, seeds: Collection[str], heat: Mapping[str, float], count: int) -> list[Path]:
    """For each of the hottest entities that is no seed and that relations lead to, the path from its cheapest seed."""
    starts = [seed for seed in seeds if seed in graph]
    if not starts:
        return []
    paths: dict[str, Path] = nx.multi_source_dijkstra_path(graph, starts)
    destinations = sorted(paths.keys() - set(seeds), key=lambda id_: (-heat.get(id_, 0.0), id_))
    return [paths[destination] for destination in destinations[:count]]


def best_paths(
    graph: Costs, start: str, end: str, count: int, adds_something: Callable[[Path, list[Path]], bool]
) -> list[Path]:
    """The cheapest path, and after it the next cheapest that each add something to those before."""
    if start not in graph or end not in graph or not nx.has_path(graph, start, end):
        return []
    chosen: list[Path] = []
    for path in islice(nx.shortest_simple_paths(graph, start, end, weight="weight"), count * _CANDIDATES_A_PATH):
        if not chosen or adds_something(path, chosen):
            chosen.append(path)
        if len(chosen) == count:
            break
    return chosen
