"""A scene as a pyvis network, with positions, colours and sizes: the data that network.js shows."""

import math
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from retrieval.records.base import stable_id
from ui.network.scene import Scene

type Drawing = dict[str, Any]

# Evenly spaced samples of "plasma", which is perceptually uniform and safe for colour-blind readers.
_PLASMA = ("#46039f", "#7201a8", "#9c179e", "#bd3786", "#d8576b", "#ed7953", "#fb9f3a", "#fdca26")
_NO_HEAT = "#8b95a5"
_SHAPES = {
    "entity": "dot",
    "seed": "diamond",
    "answer": "star",
    "passage": "triangle",
    "document": "square",
    "figure": "hexagon",
}
_SMALLEST, _LARGEST = 4.5, 20.0
_HERE = Path(__file__).parent


def draw(scene: Scene) -> Drawing:
    from pyvis.network import Network

    positions, span = _positions(scene), _value_range(scene)
    # Directed, since pyvis would otherwise drop parallel edges.
    network = Network(directed=True)
    # It looks up each edge's ends in this, which is otherwise a list.
    network.get_nodes = lambda: network.node_map
    for dot in scene.dots:
        (x, y), level = positions[dot.id], _level(dot.value, span)
        network.add_node(
            dot.id,
            label=dot.name,
            shape=_SHAPES[dot.kind],
            color=_colour(level) if dot.value else _NO_HEAT,
            size=round(_SMALLEST + (_LARGEST - _SMALLEST) * level, 1),
            title=dot.tooltip,
            x=x,
            y=y,
            kind=dot.kind,
        )
    for line in scene.lines:
        arrows = "to" if line.directed else ""
        network.add_edge(
            line.source,
            line.target,
            id=line.id,
            title=line.tooltip,
            arrows=arrows,
            words=line.words,
            isRelation=line.is_relation,
        )
    return {
        "id": stable_id(repr((network.nodes, network.edges, scene.routes))),
        "kind": scene.kind,
        "nodes": network.nodes,
        "edges": network.edges,
        "routes": [asdict(route) for route in scene.routes],
        "scale": {"colours": _PLASMA, "low": span[0], "high": span[1]} if span else None,
        "note": scene.note,
        "fan": scene.fan,
    }


def _value_range(scene: Scene) -> tuple[float, float] | None:
    """The coldest tenth share the lowest colour, so that one cold bridge does not squeeze the rest together."""
    values = sorted(dot.value for dot in scene.dots if dot.value)
    return (values[len(values) // 10], values[-1]) if values else None


def _level(value: float | None, span: tuple[float, float] | None) -> float:
    """From 0 to 1, on a log axis."""
    if not value or not span:
        return 0.0
    low, high = span
    return max(math.log(value / low) / math.log(high / low), 0.0) if high > low else 1.0


def _colour(level: float) -> str:
    position = level * (len(_PLASMA) - 1)
    below = min(int(position), len(_PLASMA) - 2)
    pairs = zip(bytes.fromhex(_PLASMA[below][1:]), bytes.fromhex(_PLASMA[below + 1][1:]), strict=True)
    return "#" + bytes(round(one + (other - one) * (position - below)) for one, other in pairs).hex()


def asset(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def style() -> str:
    return asset("network.css") + asset("argument.css")


def script(entry: str) -> str:
    """The vis-network that pyvis ships, exporting into a local `vis`, then this folder's scripts."""
    package = find_spec("pyvis")
    assert package and package.origin
    bundle = (Path(package.origin).parent / "lib/vis-9.1.2/vis-network.min.js").read_text(encoding="utf-8")
    wrapped = (
        f"const vis = {{}};\n(function (exports, module) {{\n{bundle.split('//# sourceMappingURL')[0]}\n}})(vis, {{}});"
    )
    return "\n".join([wrapped, *map(asset, ("labels.js", "legend.js", "presenter.js", "network.js", entry))])


def _positions(scene: Scene) -> dict[str, tuple[float, float]]:
    from ui.network.layout import place

    ends = {line.id: (line.source, line.target) for line in scene.lines}
    if scene.fan:
        others = [dot.id for dot in scene.dots[len(scene.fan) :]]
        spokes = [(id_, scene.fan[0]) for id_ in scene.fan[1:]]
        return place(scene.fan, spokes, others, [*scene.ties, *ends.values()], is_fan=True)
    bold = list(dict.fromkeys(ends[id_] for route in scene.routes if route.number for id_ in route.lines))
    backbone = dict.fromkeys([*scene.spine, *scene.landmarks, *(id_ for tie in bold for id_ in tie)])
    others = [dot.id for dot in scene.dots if dot.id not in backbone]
    placed = place(list(backbone), bold, others, [*scene.ties, *ends.values()], len(scene.spine))
    return {id_: (x, y * scene.height) for id_, (x, y) in placed.items()}
