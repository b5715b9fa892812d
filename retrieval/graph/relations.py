"""Relations, grouped by the two entities that they join."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from retrieval.arrays import opens_run, places_in_run
from retrieval.graph.edges import Arcs, joined, pair_key
from retrieval.graph.paths import Costs

# Past these, further sentences that say the same of the same two entities add nothing.
_PARALLEL_OF_A_KIND = 3


class Relations:
    def __init__(self, parts: list[Arcs]) -> None:
        self.arcs = _distinct(joined(parts))
        pairs = pair_key(self.arcs["here"], self.arcs["there"])
        starts = np.flatnonzero(opens_run(pairs))
        self._pairs, self._offsets = pairs[starts], np.append(starts, len(pairs))
        # Two entities are as close as their strongest relation, however often a book repeats itself.
        self.strongest = self.arcs.take(starts)

    def between(self, one: int, other: int) -> Arcs:
        """The strongest first. The two must be related."""
        index = self._pairs.searchsorted(pair_key(one, other))
        return self.arcs[self._offsets[index] : self._offsets[index + 1]]

    def along(self, path: Sequence[int]) -> Arcs:
        """Every relation of every hop."""
        return joined([self.between(*hop) for hop in pairwise(path)])

    def strongest_along(self, path: Sequence[int]) -> Arcs:
        nodes = np.array(path)
        return self.strongest.take(self._pairs.searchsorted(pair_key(nodes[:-1], nodes[1:])))

    def costs(self) -> Costs:
        return Costs(self.strongest["here"], self.strongest["there"], self.strongest["weight"])


def _distinct(arcs: Arcs) -> Arcs:
    """By pair, strongest first. Every type and direction survives; a sentence that a book repeats counts once."""
    rows = np.unique(arcs["id"], return_index=True)[1]
    arcs = arcs.take(rows[np.argsort(-arcs["weight"][rows], kind="stable")])
    pairs = pair_key(arcs["here"], arcs["there"])
    kinds = 2 * arcs["type"] + (arcs["forward"] == (arcs["here"] < arcs["there"]))
    rows = np.lexsort((kinds, pairs))
    groups = opens_run(pairs[rows], kinds[rows]).cumsum()
    unrepeated = np.sort(np.unique(groups << 32 | arcs["sentence"][rows], return_index=True)[1])
    rows = np.sort(rows[unrepeated[places_in_run(opens_run(groups[unrepeated])) < _PARALLEL_OF_A_KIND]])
    return arcs.take(rows[np.argsort(pairs[rows], kind="stable")])
