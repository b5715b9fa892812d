"""Cheapest paths over relations, by Dijkstra. They cross an edge in either direction."""

from collections.abc import Collection, Iterable, Mapping
from itertools import islice

import networkx as nx

from retrieval.graph.weights import cost

Path = list[str]
type Costs = nx.Graph[str]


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


def cheapest_paths(graph: Costs, start: str, end: str, count: int) -> list[Path]:
    """Cheapest first; none if the two are not connected."""
    if start not in graph or end not in graph or not nx.has_path(graph, start, end):
        return []
    return list(islice(nx.shortest_simple_paths(graph, start, end, weight="weight"), count))


def within_three_hops(graph: Costs, start: str, end: str) -> Costs:
    """Only the edges that lie on a path of at most three hops between the two."""
    near: Costs = nx.Graph()
    if start in graph and end in graph:
        last = {end, *graph[end]}
        for first in sorted({start, *graph[start]} - {end}):
            for second in sorted(last.intersection(graph[first]) - {start}):
                hops = [(start, first), (first, second), (second, end)]
                near.add_edges_from((one, other, graph[one][other]) for one, other in hops if one != other)
    return near
