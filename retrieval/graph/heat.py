"""Heat: personalised PageRank over entities and passages, and where a node's heat came from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import networkx as nx

from retrieval.records.graph import GraphTrace, HeatSource

# NetworkX multiplies this by the number of nodes. At its default, the far side of a sub-graph stays at exactly 0.
_TOLERANCE = 1e-9
_MAX_ITERATIONS = 1_000


def weighted_graph(edges: Iterable[tuple[str, str, float]], nodes: Iterable[str] = ()) -> "nx.Graph[str]":
    """Undirected, since heat crosses an edge in either direction."""
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from(sorted(nodes))
    graph.add_weighted_edges_from(edges)
    return graph


def spread_heat(graph: "nx.Graph[str]", restart: Mapping[str, float], damping: float) -> dict[str, float]:
    """Heat by node, adding up to 1. What it cannot reach stays at 0."""
    shares = dict(restart)
    heat: dict[str, float] = nx.pagerank(
        graph, alpha=damping, personalization=shares, nstart=shares, tol=_TOLERANCE, max_iter=_MAX_ITERATIONS
    )
    return heat


def heat_sources(trace: GraphTrace, node_id: str) -> list[HeatSource]:
    """What gave an entity or a passage its heat, largest first. The shares add up to 1."""
    weights: dict[str, dict[str, float]] = defaultdict(dict)
    relations = ((edge.source, edge.target, edge.weight) for edge in trace.edges)
    for one, other, weight in (*relations, *((m.passage_id, m.entity_id, m.weight) for m in trace.mentions)):
        weights[one][other] = weights[other][one] = max(weight, weights[one].get(other, 0.0))
    names = {node.id: node.name for node in trace.nodes}
    labels = {node.citation.passage_id: node.citation.text for node in trace.passages}
    heat = {node.id: node.heat for node in trace.nodes} | {p.citation.passage_id: p.heat for p in trace.passages}
    if not heat.get(node_id):
        return []
    sources = [
        HeatSource(
            id=id_,
            name=names.get(id_) or labels[id_],
            kind="entity" if id_ in names else "passage",
            share=trace.options.damping * heat[id_] * weight / sum(weights[id_].values()) / heat[node_id],
        )
        for id_, weight in weights[node_id].items()
    ]
    restarts = {node.id for node in trace.nodes if node.restart}
    if node_id in restarts.union(node.citation.passage_id for node in trace.passages if node.restart):
        rest = 1 - sum(source.share for source in sources)
        sources.append(HeatSource(id=node_id, name="Starting point", kind="restart", share=rest))
    return sorted(sources, key=lambda source: -source.share)
