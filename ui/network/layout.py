"""Where each node stands. The same graph always gives the same picture.

The backbone (seeds and paths) is spread over the whole canvas, with the first path in a row across the middle. Every
other node then takes the free spot nearest to its neighbours, hottest first. With more nodes the canvas grows, and the
backbone keeps its shape.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, islice

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

type Points = NDArray[np.float64]
type Tie = tuple[str, str]

# In pixels, at the size of a laptop's screen.
_HALF_CANVAS = np.array([400.0, 245.0])
_SPOT_SPACING = np.array([27.0, 21.0])
_BACKBONE_ROOM = np.array([150.0, 66.0])
_CLEAR_OF_LABELS = np.array([58.0, 40.0])
_CLEAR_OF_PATHS = 15.0
# A hop of the first path has room for its words, and the rest of the backbone stays above or below it.
_SPINE_HOP = 330.0
_CLEAR_OF_SPINE = 88.0
_OTHER_HOP = 125.0
_ROOMY_BACKBONE = 26
_MOST_ON_ONE_SIDE = 12
_FAN_SPACING = 130.0
_ROOMY_PICTURE = 120
_ATTEMPTS = 8
_RELAXING_STEPS = 120
_SEPARATING_STEPS = 40
# A node is drawn towards its first neighbours mostly: the plain mean would crowd the middle.
_PULLS = 0.25 ** np.arange(6)
_FARTHEST = 4.0
_LOOSE_TIE = 2.0
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def place(
    backbone: Sequence[str],
    bold: Sequence[Tie],
    others: Sequence[str],
    ties: Iterable[Tie],
    spine: int = 0,
    *,
    is_fan: bool = False,
) -> dict[str, tuple[float, float]]:
    """`bold` joins nodes of the backbone, whose first `spine` nodes stand in a row. In a fan, they face its first.

    `ties`, strongest first, may pass through nodes that are not drawn.
    """
    neighbours: dict[str, dict[str, None]] = defaultdict(dict)
    for one, other in ties:
        neighbours[one][other] = neighbours[other][one] = None
    index = {id_: number for number, id_ in enumerate(backbone)}
    lines = [(index[one], index[other]) for one, other in bold]
    loose = sorted((index[a], index[b]) for a in backbone for b in neighbours[a] if b in index)
    points = _fan(len(backbone) - 1) if is_fan else _spread(len(backbone), lines, loose, spine)
    growth = max(1.0, math.sqrt(len(others) / _ROOMY_PICTURE))
    points *= growth
    placed = dict(zip(backbone, points, strict=True))
    spots = _free_spots(points, lines, spine, len(others))
    # A spot off the canvas is a last resort, since it makes the whole picture smaller.
    penalty = 1e7 * np.maximum(np.linalg.norm(spots / (growth * _HALF_CANVAS), ord=4, axis=1) - 1.05, 0)
    # With this, a product is all that is left of each squared distance.
    penalty += (spots**2).sum(axis=1)
    doubled = np.ascontiguousarray(2 * spots.T)
    for id_ in others:
        nearest = int(np.argmin(penalty - _pull(neighbours, id_, placed) @ doubled))
        placed[id_], penalty[nearest] = spots[nearest], np.inf
    return {id_: (round(float(x), 1), round(float(y), 1)) for id_, (x, y) in placed.items()}


def _fan(count: int) -> Points:
    """The hub, then a column on its left. Many make a column on each side."""

    def column(length: int, x: float) -> Points:
        reach = min(_FAN_SPACING * (length - 1) / 2, _HALF_CANVAS[1])
        return np.column_stack([np.full(length, x), np.linspace(-reach, reach, length)])

    if count <= _MOST_ON_ONE_SIDE:
        return np.vstack([column(1, 0.6 * _HALF_CANVAS[0]), column(count, -0.45 * _HALF_CANVAS[0])])
    side = 0.6 * _HALF_CANVAS[0]
    return np.vstack([column(1, 0), column(count - count // 2, -side), column(count // 2, side)])


def _spread(count: int, lines: list[tuple[int, int]], loose: list[tuple[int, int]], spine: int) -> Points:
    if count < 2:
        return np.zeros((count, 2))
    lengths = np.zeros((count, count))
    for ties, length in ((loose, _LOOSE_TIE), (lines, 1.0)):
        for one, other in ties:
            lengths[one, other] = lengths[other, one] = length
    distances = np.minimum(shortest_path(lengths, directed=False), _FARTHEST)
    starts = np.random.default_rng(0).normal(size=(_ATTEMPTS if count <= 2 * _ROOMY_BACKBONE else 1, count, 2))
    if spine > 1:
        attempts = _around_spine(starts, distances, spine)
    else:
        attempts = _separated(np.array([_fitted(points) for points in _relaxed(starts, distances)]))
    least_tangled: Points = min(attempts, key=lambda points: _tangles(points, lines))
    return least_tangled


def _relaxed(attempts: Points, distances: Points) -> Points:
    """Kamada and Kawai's layout, by stress majorisation: all attempts at once, in a fiftieth of NetworkX's time."""
    closeness = np.divide(1, distances, out=np.zeros_like(distances), where=distances > 0)
    inverse = np.linalg.pinv(np.diag((closeness**2).sum(axis=1)) - closeness**2)
    for _ in range(_RELAXING_STEPS):
        offsets, gaps = _offsets(attempts)
        attempts = inverse @ np.einsum("aij,aijk->aik", closeness / gaps, offsets)
    return attempts


def _around_spine(attempts: Points, distances: Points, spine: int) -> Points:
    """The same layout with the row held still, then pushed apart within the canvas and off the row."""
    reach = min(_SPINE_HOP * (spine - 1) / 2, 0.9 * _HALF_CANVAS[0])
    row = np.column_stack([np.linspace(-reach, reach, spine), np.zeros(spine)])
    pulls = np.divide(1, distances**3, out=np.zeros_like(distances), where=distances > 0)
    attempts = attempts * _OTHER_HOP
    for _ in range(_RELAXING_STEPS):
        attempts[:, :spine] = row
        offsets, gaps = _offsets(attempts)
        wanted = pulls @ attempts + np.einsum("aij,aijk->aik", pulls * _OTHER_HOP * distances / gaps, offsets)
        attempts = (attempts + wanted / pulls.sum(axis=1)[:, None]) / 2
    right, bottom = 0.92 * _HALF_CANVAS * max(1.0, math.sqrt(len(distances) / _ROOMY_BACKBONE))
    sides = np.where(attempts[..., 1] < 0, -1, 1)
    for _ in range(_SEPARATING_STEPS):
        attempts = _separated(attempts, 1)
        attempts[..., 0] = np.clip(attempts[..., 0], -right, right)
        attempts[..., 1] = sides * np.clip(sides * attempts[..., 1], _CLEAR_OF_SPINE, bottom)
        attempts[:, :spine] = row
    return attempts


def _offsets(attempts: Points) -> tuple[Points, Points]:
    """From each point of an attempt to each other, and their lengths."""
    offsets = attempts[:, :, None] - attempts[:, None, :]
    return offsets, np.sqrt(np.einsum("aijk,aijk->aij", offsets, offsets)) + 1e-9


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


def _separated(attempts: Points, steps: int = _SEPARATING_STEPS) -> Points:
    """Pushed apart until each has room for its label."""
    scaled: Points = attempts / _BACKBONE_ROOM
    for _ in range(steps):
        offsets, gaps = _offsets(scaled)
        scaled += 0.3 * np.einsum("aij,aijk->aik", np.maximum(1 - gaps, 0) / gaps, offsets)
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


def _free_spots(backbone: Points, lines: list[tuple[int, int]], spine: int, wanted: int) -> Points:
    """A sunflower's even spiral, without the spots that the backbone covers."""
    turns = np.arange(3 * wanted + 400 + 20 * len(backbone)) + 0.5
    angles = turns * _GOLDEN_ANGLE
    spots: Points = np.sqrt(turns)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)]) * _SPOT_SPACING
    free = np.ones(len(spots), dtype=bool)
    for point in backbone:
        free &= np.linalg.norm((spots - point - (0, 14)) / _CLEAR_OF_LABELS, ord=4, axis=1) > 1
    for start, end in lines:
        clear = _CLEAR_OF_SPINE / 2 if max(start, end) < spine else _CLEAR_OF_PATHS
        free &= _distances(spots, backbone[start], backbone[end]) > clear
    return spots[free]


def _pull(neighbours: Mapping[str, Iterable[str]], id_: str, placed: Mapping[str, Points]) -> Points:
    near = [placed[other] for other in neighbours[id_] if other in placed]
    beyond = (placed[far] for other in neighbours[id_] for far in neighbours[other] if far in placed)
    if not (near := near[: len(_PULLS)] or list(islice(beyond, len(_PULLS)))):
        return np.zeros(2)
    centre: Points = _PULLS[: len(near)] @ near / _PULLS[: len(near)].sum()
    return centre
