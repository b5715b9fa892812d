"""Exact top-k over one of Milvus Lite's segments, in NumPy. A segment never changes, so its postings last."""

import json
from collections.abc import Mapping
from functools import lru_cache, partial
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from retrieval.arrays import Floats, Ints, Mask, top
from retrieval.providers.threads import threads_for

# How Milvus packs a sparse vector.
_ENTRY = np.dtype([("dimension", "<u4"), ("weight", "<f4")])
# Below this share of the rows, copying out the allowed vectors is quicker than scoring them all.
_FEW_ROWS = 0.25
_FILTERS_KEPT = 8
_ROWS_A_THREAD = 8_000


class _Postings(NamedTuple):
    """Every stored weight, in order of dimension."""

    dimensions: NDArray[np.uint32]
    rows: NDArray[np.int32]
    weights: NDArray[np.float32]


class SegmentSearch:
    def __init__(self, segment: Any) -> None:
        self.segment = segment
        self._postings: dict[str, _Postings] = {}
        # One filter serves many searches.
        self.having = lru_cache(_FILTERS_KEPT)(partial(_having, segment))

    def nearest(self, field: str, queries: NDArray[np.float32], allowed: Mask, count: int) -> list[tuple[Ints, Floats]]:
        vectors, rows = self.segment.vector_data(field)[0], np.flatnonzero(allowed)
        # A matrix product would first copy all the vectors, which for so few queries takes longer than scoring them.
        if len(rows) < _FEW_ROWS * len(allowed):
            scores = np.vecdot(vectors[rows, None], queries)
        else:
            scores = _products(vectors, queries)
            scores = scores if len(rows) == len(allowed) else scores[rows]
        return [_best(rows, column, count) for column in np.ascontiguousarray(scores.T)]

    def matching(self, field: str, query: Mapping[int, float], allowed: Mask, count: int) -> tuple[Ints, Floats]:
        postings, scores = self._postings_of(field), np.zeros(len(allowed))
        dimensions = np.fromiter(query, np.uint32)
        starts, stops = (postings.dimensions.searchsorted(dimensions, side) for side in ("left", "right"))
        for weight, start, stop in zip(query.values(), starts, stops, strict=True):
            scores[postings.rows[start:stop]] += weight * postings.weights[start:stop].astype(float)
        rows = np.flatnonzero((scores > 0) & allowed)
        return _best(rows, scores[rows], count)

    def _postings_of(self, field: str) -> _Postings:
        if field not in self._postings:
            packed = self.segment.table.column(field).to_pylist()
            entries = np.frombuffer(b"".join(packed), _ENTRY)
            rows = np.repeat(np.arange(len(packed), dtype=np.int32), [len(row) // _ENTRY.itemsize for row in packed])
            order = entries["dimension"].argsort()
            self._postings[field] = _Postings(entries["dimension"][order], rows[order], entries["weight"][order])
        return self._postings[field]


def _products(vectors: NDArray[np.float32], queries: NDArray[np.float32]) -> NDArray[np.float32]:
    """A large segment is scored on all cores, since whoever asked is waiting."""
    parts = np.array_split(vectors[:, None], max(1, len(vectors) // _ROWS_A_THREAD))
    scored = (map if len(parts) == 1 else threads_for("matching").map)(np.vecdot, parts, repeat(queries))
    return np.concatenate(list(scored))


def _having(segment: Any, field: str, json_values: str) -> Mask:
    """The rows whose value, or any of whose list of values, is among these."""
    column, wanted = segment.table.column(field), pa.array(json.loads(json_values), pa.string())
    if not pa.types.is_list(column.type):
        return np.asarray(pc.is_in(column, wanted).to_numpy(), dtype=bool)
    rows = np.zeros(len(column), bool)
    rows[pc.list_parent_indices(column).filter(pc.is_in(pc.list_flatten(column), wanted)).to_numpy()] = True
    return rows


def _best(rows: Ints, scores: NDArray[np.floating], count: int) -> tuple[Ints, Floats]:
    chosen = top(scores, count)
    return rows[chosen], scores[chosen].astype(float)
