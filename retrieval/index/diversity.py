"""Maximal marginal relevance."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray


def mmr(
    relevance: Sequence[float], similarity: NDArray[np.floating], count: int, balance: float, first: Sequence[int] = ()
) -> list[tuple[int, float]]:
    """Indexes in the order picked, each with its marginal score. `first` are taken as already picked.

    At `balance` 1 only relevance counts; at 0, only being unlike what has been picked.
    """
    gain = balance * np.asarray(relevance, dtype=float)
    likeness = np.max(similarity[list(first)], axis=0, initial=0.0)
    left = [index for index in range(len(gain)) if index not in first]
    picks: list[tuple[int, float]] = []
    while left and len(picks) < count:
        marginal = gain + (1 - balance) * (1 - likeness)
        best = max(left, key=lambda index: marginal[index])
        picks.append((best, float(marginal[best])))
        left.remove(best)
        likeness = np.maximum(likeness, similarity[best])
    return picks
