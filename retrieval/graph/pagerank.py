"""Heat: personalised PageRank over entities and passages."""

from collections.abc import Hashable, Iterable, Mapping

import networkx as nx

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
