"""Heat: personalised PageRank, by power iteration on a sparse matrix."""

import numpy as np

from retrieval.arrays import Floats, Ints

# For each node. Any looser, and the far side of a sub-graph stays at exactly 0.
_TOLERANCE = 1e-9


def spread_heat(one: Ints, other: Ints, weights: Floats, restart: Floats, damping: float) -> Floats:
    """Heat for the nodes numbered like `restart`, adding up to 1. It crosses an edge in either direction.

    What it cannot reach stays at 0. It is NetworkX's `pagerank`, which takes ten times as long to read the edges.
    """
    from scipy.sparse import csr_array

    here, there, count = np.concatenate([one, other]), np.concatenate([other, one]), len(restart)
    both = np.tile(weights, 2)
    step = csr_array((damping * both / np.bincount(here, both, count)[here], (there, here)), shape=(count, count))
    restart = restart / restart.sum()
    heat: Floats = restart
    while True:
        passed = step @ heat
        # What is not passed on restarts, which includes all the heat of a node with no edge.
        before, heat = heat, passed + (1 - passed.sum()) * restart
        if np.abs(heat - before).sum() < count * _TOLERANCE:
            return heat
