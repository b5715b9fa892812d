"""Where each node stands. The same graph always gives the same picture.

The backbone (seeds and paths) is spread over the whole canvas. Every other node then takes the free spot
nearest to its neighbours, hottest first. With more nodes the canvas grows, and the backbone keeps its shape.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

import networkx as nx
import numpy as np
from numpy.typing import NDArray

type Points = NDArray[np.float64]
type Tie = tuple[str, str]

# In pixels, at the size of a laptop's screen.
_HALF_CANVAS = np.array([385.0, 280.0])
_SPOT_SPACING = np.array([27.0, 21.0])
_BACKBONE_ROOM = np.array([150.0, 66.0])
_CLEAR_OF_LABELS = np.array([58.0, 36.0])
_CLEAR_OF_PATHS = 15.0
_ROOMY_BACKBONE = 26
_ROOMY_PICTURE = 120
_ATTEMPTS = 8
_FARTHEST = 4.0
_LOOSE_TIE = 2.0
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def place(
    backbone: Sequence[str],
    bold: Sequence[Tie],
    others: Sequence[str],
    ties: Iterable[Tie],
    cells: Mapping[str, tuple[float, float]] | None = None,
) -> dict[str, tuple[float, float]]:
    """`bold` joins nodes of the backbone. `ties`, strongest first, may pass through nodes that are not drawn."""
    graph: nx.Graph[str] = nx.Graph()
    graph.add_nodes_from([*backbone, *others])
    graph.add_edges_from(ties)
    index = {id_: number for number, id_ in enumerate(backbone)}
    lines = [(index[one], index[other]) for one, other in bold]
    if cells:
        points = _in_columns(np.array([cells[id_] for id_ in backbone], dtype=float))
    else:
        points = _spread(
            len(backbone), lines, sorted((index[a], index[b]) for a in backbone for b in graph[a] if b in index)
        )
    growth = max(1.0, math.sqrt(len(others) / _ROOMY_PICTURE))
    points *= growth
    placed = dict(zip(backbone, points, strict=True))
    spots = _free_spots(points, lines, len(others))
    # A spot off the canvas is a last resort, since it makes the whole picture smaller.
    penalty = 1e7 * np.maximum(np.linalg.norm(spots / (growth * _HALF_CANVAS), ord=4, axis=1) - 1.05, 0)
    for id_ in others:
        nearest = int(np.argmin(((spots - _pull(graph, id_, placed)) ** 2).sum(axis=1) + penalty))
        placed[id_], penalty[nearest] = spots[nearest], np.inf
    return {id_: (round(float(x), 1), round(float(y), 1)) for id_, (x, y) in placed.items()}


def _in_columns(cells: Points) -> Points:
    low, high = cells.min(axis=0), cells.max(axis=0)
    pitch = np.maximum(1.7 * _HALF_CANVAS / np.maximum(high - low, 2), 0.8 * _BACKBONE_ROOM)
    points: Points = (cells - (low + high) / 2) * pitch
    return points


def _spread(count: int, lines: list[tuple[int, int]], loose: list[tuple[int, int]]) -> Points:
    if count < 2:
        return np.zeros((count, 2))
    graph: nx.Graph[int] = nx.empty_graph(count)
    graph.add_edges_from(loose, weight=_LOOSE_TIE)
    graph.add_edges_from(lines, weight=1.0)
    lengths = dict(nx.all_pairs_dijkstra_path_length(graph, cutoff=_FARTHEST))
    distances = {one: {other: lengths[one].get(other, _FARTHEST) for other in graph} for one in graph}
    random, attempts = np.random.default_rng(0), []
    for _ in range(_ATTEMPTS if count <= 2 * _ROOMY_BACKBONE else 1):
        found = nx.kamada_kawai_layout(graph, dist=distances, pos=dict(enumerate(random.normal(size=(count, 2)))))
        attempts.append(_separated(_fitted(np.array([found[node] for node in graph]))))
    return min(attempts, key=lambda points: _tangles(points, lines))


def _fitted(points: Points) -> Points:
    """Turned so that the longest extent lies across the screen, with the first node on the left."""
    points = points - points.mean(axis=0)
    points = points @ np.linalg.svd(points, full_matrices=False)[2].T
    points *= np.where(points[0] > 0, -1, 1)
    low, high = points.min(axis=0), points.max(axis=0)
    extent = np.maximum(high - low, (high - low).max() / 2) / 2
    filled = min(0.88, 0.4 + 0.05 * len(points)) * max(1.0, math.sqrt(len(points) / _ROOMY_BACKBONE))
    fitted: Points = (points - (low + high) / 2) / extent * _HALF_CANVAS * filled
    return fitted


def _separated(points: Points) -> Points:
    """Pushed apart until each has room for its label."""
    scaled: Points = points / _BACKBONE_ROOM
    for _ in range(40):
        offsets = scaled[:, None] - scaled[None, :]
        gaps = np.linalg.norm(offsets, axis=2, keepdims=True) + 1e-9
        scaled += 0.3 * (offsets / gaps * np.maximum(1 - gaps, 0)).sum(axis=1)
    scaled *= _BACKBONE_ROOM
    return scaled


def _tangles(points: Points, lines: list[tuple[int, int]]) -> int:
    """Lines that cross, and lines that run over a node."""

    def splits(line: tuple[int, int], other: tuple[int, int]) -> bool:
        (x, y), (one, two) = points[line[1]] - points[line[0]], points[list(other)] - points[line[0]]
        return bool((x * one[1] - y * one[0]) * (x * two[1] - y * two[0]) < 0)

    crossings = sum(len({*a, *b}) == 4 and splits(a, b) and splits(b, a) for a, b in combinations(lines, 2))
    overrun = sum(int((_distances(points, *points[list(line)]) < 2 * _CLEAR_OF_PATHS).sum()) - 2 for line in lines)
    return crossings + 2 * overrun


def _distances(points: Points, start: Points, end: Points) -> Points:
    along = np.clip((points - start) @ (end - start) / (((end - start) ** 2).sum() + 1e-9), 0, 1)
    distances: Points = np.linalg.norm(points - start - along[:, None] * (end - start), axis=1)
    return distances


def _free_spots(backbone: Points, lines: list[tuple[int, int]], wanted: int) -> Points:
    """A sunflower's even spiral, without the spots that the backbone covers."""
    turns = np.arange(3 * wanted + 400 + 20 * len(backbone)) + 0.5
    angles = turns * _GOLDEN_ANGLE
    spots: Points = np.sqrt(turns)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]) * _SPOT_SPACING
    free = np.ones(len(spots), dtype=bool)
    for point in backbone:
        free &= np.linalg.norm((spots - point - (0, 14)) / _CLEAR_OF_LABELS, ord=4, axis=1) > 1
    for start, end in lines:
        free &= _distances(spots, backbone[start], backbone[end]) > _CLEAR_OF_PATHS
    return spots[free]


def _pull(graph: "nx.Graph[str]", id_: str, placed: Mapping[str, Points]) -> Points:
    near = [placed[other] for other in graph[id_] if other in placed]
    near = near or [placed[far] for other in graph[id_] for far in graph[other] if far in placed]
    # Towards the first of them mostly: the plain mean would crowd the middle.
    return np.average(near, axis=0, weights=0.25 ** np.arange(len(near))) if near else np.zeros(2)
