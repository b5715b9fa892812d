"""Edges as rows of an array, each seen from one of its ends."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retrieval.arrays import Ints, Mask

_ENDS = [("here", "i8"), ("there", "i8"), ("weight", "f8")]
MENTION = np.dtype(_ENDS)
# A relation. `sentence` is the row of its sentence's vector, and `forward` says whether `here` is its source.
ARC = np.dtype(
    [
        *_ENDS,
        *[("id", "u8"), ("confidence", "f8"), ("similarity", "f4")],
        *[("passage", "i4"), ("sentence", "i4"), ("type", "i4"), ("forward", "?")],
    ],
    align=True,
)

# Rows of either kind.
Edges = NDArray[Any]
Arcs = NDArray[Any]


def where(edges: Edges, wanted: Mask) -> Edges:
    """Several times quicker than indexing rows with a mask."""
    return edges.take(np.flatnonzero(wanted))


def joined(parts: list[Arcs]) -> Arcs:
    return np.frombuffer(bytearray().join(part.tobytes() for part in parts), ARC)


def pair_key(one: ArrayLike, other: ArrayLike) -> Ints:
    """The same from either end, since heat and paths cross an edge in either direction."""
    keys: Ints = np.minimum(one, other) << 32 | np.maximum(one, other)
    return keys


def relation_ids(arcs: Arcs) -> list[str]:
    return [f"{id_:016x}" for id_ in arcs["id"].tolist()]
