"""The facts of a kept view as one still network, in SVG."""

from collections.abc import Iterator, Sequence
from html import escape

import networkx as nx

from retrieval.records.graph import Edge, Fact
from ui.text import shortened

_COLUMN, _ROW, _NODE_WIDTH, _NODE_HEIGHT, _MARGIN = 285, 36, 170, 26, 12
_NAME_LENGTH = 25
_STYLE = (
    "<style>text{font:12px sans-serif;text-anchor:middle;fill:#1c2430}"
    ".link{font-size:10.5px;fill:#55606e;stroke:#fff;stroke-width:3;paint-order:stroke}</style>"
    '<marker id="head" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7" orient="auto">'
    '<path d="M0 0L8 4L0 8z" fill="#7b8794"/></marker>'
)

type Point = tuple[float, float]


def view_figure(facts: Sequence[Fact]) -> str:
    """Each connected part is laid out as a tree from left to right, so that no two labels meet."""
    graph: nx.Graph[str] = nx.Graph()
    for step in (step for fact in facts for step in fact.steps):
        graph.add_node(step.from_id, name=step.from_name)
        graph.add_node(step.to_id, name=step.to_name)
        if not graph.has_edge(step.from_id, step.to_id):
            graph.add_edge(step.from_id, step.to_id, edge=step.edge)
    points = _layout(graph)
    width = max(x for x, _ in points.values()) + _NODE_WIDTH / 2 + _COLUMN / 4
    height = max(y for _, y in points.values()) + _NODE_HEIGHT / 2 + _MARGIN
    edges: list[Edge] = [graph.edges[ends]["edge"] for ends in graph.edges]
    links = [_link(edge, points[edge.source], points[edge.target]) for edge in edges]
    nodes = [_node(graph.nodes[id_]["name"], point) for id_, point in points.items()]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" viewBox="0 0 {width} {height}" width="{width}">{_STYLE}'
        f'<rect width="100%" height="100%" rx="8" fill="#fff"/>{"".join([*links, *nodes])}</svg>'
    )


def _layout(graph: "nx.Graph[str]") -> dict[str, Point]:
    points: dict[str, Point] = {}
    rows: Iterator[int] = iter(range(len(graph)))

    def place(node: str, depth: int, children: dict[str, list[str]]) -> float:
        below = [place(child, depth + 1, children) for child in children.get(node, ())]
        y = (below[0] + below[-1]) / 2 if below else _MARGIN + _NODE_HEIGHT / 2 + next(rows) * _ROW
        points[node] = (_MARGIN + _NODE_WIDTH / 2 + depth * _COLUMN, y)
        return y

    for root in sorted(graph, key=lambda node: -len(graph[node])):
        if root not in points:
            place(root, 0, dict(nx.bfs_successors(graph, root)))
    return points


def _link(edge: Edge, start: Point, end: Point) -> str:
    (x1, y1), (x2, y2), half = start, end, _NODE_WIDTH / 2
    if x1 == x2:
        x1 = x2 = x1 + half
        bend, label_at = x1 + _COLUMN / 6, (x1 + _COLUMN / 8, (y1 + y2) / 2)
    else:
        side = half if x1 < x2 else -half
        x1, x2 = x1 + side, x2 - side
        bend, label_at = min(x1, x2) + _COLUMN / 10, (max(x1, x2) - _COLUMN / 6, (y2 if x1 < x2 else y1) - 5)
    head = ' marker-end="url(#head)"' if edge.directed else ""
    words = escape(shortened(edge.type.replace("_", " ").lower(), 18))
    return (
        f'<path d="M{x1} {y1}C{bend} {y1} {bend} {y2} {x2} {y2}" fill="none" stroke="#7b8794"{head}/>'
        f'<text class="link" x="{label_at[0]}" y="{label_at[1]}">{words}</text>'
    )


def _node(name: str, point: Point) -> str:
    x, y = point
    return (
        f'<g><title>{escape(name)}</title><rect x="{x - _NODE_WIDTH / 2}" y="{y - _NODE_HEIGHT / 2}" '
        f'width="{_NODE_WIDTH}" height="{_NODE_HEIGHT}" rx="13" fill="#e3f2f5" stroke="#1795ab"/>'
        f'<text x="{x}" y="{y + 4}">{escape(shortened(name, _NAME_LENGTH))}</text></g>'
    )
