"""Heat: personalised PageRank over entities and passages, and where a node's heat came from."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping

import networkx as nx

from retrieval.records.graph import GraphTrace, HeatSource

# NetworkX multiplies this by the number of nodes. At its default, the far side of a sub-graph stays at exactly 0.
_TOLERANCE = 1e-9
_MAX_ITERATIONS = 1_000


class _EdgeList(nx.Graph):  # type: ignore[type-arg]
    """NetworkX's PageRank only lists a graph's edges, and a whole graph takes longer to build than to rank."""

    def __init__(self, nodes: Iterable[Hashable], edges: Iterable[tuple[Hashable, Hashable, float]]) -> None:
        super().__init__()
        self.add_nodes_from(nodes)
        self.edges = lambda **_: edges  # type: ignore[assignment]


def spread_heat[Node: Hashable](
    nodes: Iterable[Node], edges: Iterable[tuple[Node, Node, float]], restart: Mapping[Node, float], damping: float
) -> dict[Node, float]:
    """Heat by node, adding up to 1. It crosses an edge in either direction, and what it cannot reach stays at 0."""
    graph, shares = _EdgeList(nodes, edges), dict(restart)
    heat: dict[Node, float] = nx.pagerank(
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
