"""The vectors that searches have needed so far, side by side, so that thousands can be scored at once."""

from collections.abc import Sequence

import numpy as np

from retrieval.arrays import Floats, Ints
from retrieval.providers.embedder import Vectors
from retrieval.stores.tables import Tables

MISSING = -1
# Above this share of the rows, scoring them all is quicker than copying out the wanted ones.
_MANY_ROWS = 0.3


class VectorRows:
    """A row never changes, so reading needs no lock. Adding does."""

    def __init__(self) -> None:
        self._rows: dict[int, int] = {}
        self.matrix: Vectors = np.empty((0, 0), np.float32)
        self._room = self.matrix

    def rows_of(self, tables: Tables, keys: Sequence[int]) -> list[int]:
        if new := tables.vectors.get(set(keys).difference(self._rows)):
            held, added = len(self.matrix), np.array(list(new.values()))
            if held + len(added) > len(self._room):
                self._room = np.empty((2 * (held + len(added)), added.shape[1]), np.float32)
                self._room[:held] = self.matrix.reshape(held, added.shape[1])
            self._room[held : held + len(added)] = added
            self.matrix = self._room[: held + len(added)]
            self._rows.update(zip(new, range(held, held + len(added)), strict=True))
        return [self._rows.get(key, MISSING) for key in keys]


class Cosines:
    """Between one question and the rows, each worked out once."""

    def __init__(self, rows: VectorRows, question: Vectors) -> None:
        self._rows, self._question = rows, question
        self._known = np.empty(0)

    def of(self, rows: Ints) -> Floats:
        matrix = self._rows.matrix
        if len(self._known) < len(matrix):
            self._known = np.concatenate([self._known, np.full(len(matrix) - len(self._known), np.nan)])
        wanted = np.zeros(len(matrix), bool)
        wanted[rows] = True
        if len(new := np.flatnonzero(wanted & np.isnan(self._known))):
            chosen = slice(None) if len(new) > _MANY_ROWS * len(matrix) else new
            # einsum stays on this thread, where a matrix product would wake BLAS's pool.
            self._known[chosen] = np.einsum("ij,j->i", matrix[chosen], self._question)
        return self._known[rows]
