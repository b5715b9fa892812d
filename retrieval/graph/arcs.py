"""Relations and mentions as rows of an array, each seen from one of its ends."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrieval.arrays import Ints, Mask, opens_run, places_in_run
from retrieval.graph.dijkstra import Costs

_ENDS = [("here", "i8"), ("there", "i8"), ("weight", "f8")]
MENTION = np.dtype([*_ENDS, ("about", "?")], align=True)
# A relation. `sentence` is the row of its sentence's vector, and `forward` says whether `here` is its source.
# `weight` carries heat, and `cost` is what a path pays.
ARC = np.dtype(
    [
        *_ENDS,
        *[("id", "u8"), ("confidence", "f4"), ("similarity", "f4"), ("cost", "f4")],
        *[("passage", "i4"), ("sentence", "i4"), ("type", "i4"), ("forward", "?")],
    ],
    align=True,
)
# An arc's `type` when its ends only share a sentence; and when it is no relation, but a passage that joins them.
UNWORDED = 0
BY_PASSAGE = -1
# Past these, further sentences that say the same of the same two entities add nothing.
_PARALLEL_OF_A_KIND = 3

Arcs = NDArray[Any]
Mentions = NDArray[Any]


def where(rows: NDArray[Any], wanted: Mask) -> NDArray[Any]:
    """Several times quicker than indexing rows with a mask."""
    return rows.take(np.flatnonzero(wanted))


def joined(parts: Sequence[Arcs]) -> Arcs:
    return np.frombuffer(bytearray().join(part.tobytes() for part in parts), ARC)


def pair_key(one: ArrayLike, other: ArrayLike) -> Ints:
    """The same from either end, since heat and paths cross an edge in either direction."""
    keys: Ints = np.minimum(one, other) << 32 | np.maximum(one, other)
    return keys


def relation_ids(arcs: Arcs) -> list[str]:
    return arcs["id"].astype(">u8").tobytes().hex(" ", 8).split()


class Pairs:
    """Arcs, grouped by the two entities that they join."""

    def __init__(self, parts: Sequence[Arcs]) -> None:
        self.arcs = _distinct(joined(parts))
        pairs = pair_key(self.arcs["here"], self.arcs["there"])
        starts = np.flatnonzero(opens_run(pairs))
        self._pairs, self._offsets = pairs[starts], np.append(starts, len(pairs))
        # Two entities are as close as their best relation, however often a book repeats itself.
        self.best = self.arcs.take(starts)
        self.best["weight"] = np.maximum.reduceat(self.arcs["weight"], starts)

    def along(self, path: Sequence[int]) -> list[Arcs]:
        """Each hop's arcs, the cheapest first."""
        places = (self._pairs.searchsorted(pair_key(*hop)) for hop in pairwise(path))
        return [self.arcs[self._offsets[place] : self._offsets[place + 1]] for place in places]

    def costs(self) -> Costs:
        return Costs(self.best["here"], self.best["there"], self.best["cost"].astype(float))


def _distinct(arcs: Arcs) -> Arcs:
    """By pair, cheapest first. Every type and direction survives; a sentence that a book repeats counts once."""
    rows = np.unique(arcs["id"], return_index=True)[1]
    arcs = arcs.take(rows[np.argsort(arcs["cost"][rows], kind="stable")])
    pairs = pair_key(arcs["here"], arcs["there"])
    kinds = 2 * arcs["type"] + (arcs["forward"] == (arcs["here"] < arcs["there"]))
    rows = np.lexsort((kinds, pairs))
    groups = opens_run(pairs[rows], kinds[rows]).cumsum()
    unrepeated = np.sort(np.unique(groups << 32 | arcs["sentence"][rows], return_index=True)[1])
    rows = np.sort(rows[unrepeated[places_in_run(opens_run(groups[unrepeated])) < _PARALLEL_OF_A_KIND]])
    return arcs.take(rows[np.argsort(pairs[rows], kind="stable")])
