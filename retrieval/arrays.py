"""NumPy helpers for rows that come in runs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]


def top(scores: NDArray[np.floating], count: int) -> Ints:
    """Indexes of the `count` highest, best first. Of equals, the earlier wins."""
    if count <= 0:
        return np.empty(0, np.int64)
    if count >= len(scores):
        return np.argsort(-scores, kind="stable")
    candidates = np.flatnonzero(scores >= np.partition(scores, -count)[-count])
    return candidates[np.argsort(-scores[candidates], kind="stable")[:count]]


def opens_run(*columns: NDArray[Any]) -> Mask:
    """Whether each row differs from the one before."""
    opens = np.zeros(len(columns[0]), bool)
    opens[:1] = True
    for column in columns:
        opens[1:] |= column[1:] != column[:-1]
    return opens


def places_in_run(opens: Mask) -> Ints:
    """0 for the first row of each run, 1 for the second, and so on."""
    rows = np.arange(len(opens))
    return rows - np.maximum.accumulate(np.where(opens, rows, 0))
