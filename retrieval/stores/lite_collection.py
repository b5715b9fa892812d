"""Milvus Lite's collection, with a quick way to answer the kinds of search and delete that Hoplight sends.

For every search, Milvus Lite works out in Python which of its rows are live, and reads each hit's whole row: about a
millisecond for each thousand rows. Here the live rows are worked out once a flush. Rows that are not flushed yet belong
to a change that is still being indexed, and are left out. This relies on the internals of the pinned version, and
tests/stores/test_lite_collection.py checks it against Milvus Lite's own search.
"""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from milvus_lite import db
from milvus_lite.adapter.grpc.servicer import MilvusServicer
from milvus_lite.engine.collection import Collection
from milvus_lite.storage import segment as lite_segment
from milvus_lite.storage.memtable import MemTable

from retrieval.arrays import Floats, Ints, Mask, top
from retrieval.stores.lite_segments import SegmentSearch

_TEST = re.compile(r"(\w+) (not in|in) (\[[^]]*\])")
_HAS_ANY = re.compile(r"array_contains_any\((\w+), (\[[^]]*\])\)")
# With each test as T: all of several conditions, each of them one test or any of several.
_SHAPE = re.compile(r"(T|\(T( or T)*\))( and T)*")
_EXACT = ("FLAT", "SPARSE_INVERTED_INDEX")
_UNSUPPORTED = ("partition_names", "group_by_field", "radius", "range_filter", "offset", "ranker")

Hit = dict[str, Any]


def use_quick_collections() -> None:
    db.Collection = QuickCollection
    # Its own way is made for folders of files, and takes twice the time and memory.
    lite_segment.read_data_file = lambda path: pq.ParquetFile(path, memory_map=True).read(use_threads=False)
    # Vectors never repeat, and looking for repeats is most of a file's cost.
    pq.write_table = partial(pq.write_table, use_dictionary=False)
    MemTable._build_data_table = _rows_as_table
    acknowledge = MilvusServicer.ManualCompaction

    def compact(servicer: Any, request: Any, context: Any) -> Any:
        servicer._get_collection(request, context).drop_dead_rows()
        return acknowledge(servicer, request, context)

    # Milvus Lite acknowledges this request, and does nothing.
    MilvusServicer.ManualCompaction = compact


def _rows_as_table(memtable: Any, rows: Sequence[tuple[int, int]]) -> Any:
    """Milvus Lite takes each number through Python."""
    batches, schema = memtable._insert_batches, memtable._data_schema
    starts = np.cumsum([0, *map(len, batches)])
    return pa.Table.from_batches(batches).select(schema.names).take([starts[b] + row for b, row in rows]).cast(schema)


class _DeadRows(set[tuple[str, int]]):
    """Stands in for Milvus Lite's record of deletions, which lacks the rows that were written again."""

    def is_deleted(self, id_: str, sequence: int) -> bool:
        return (id_, sequence) in self


class QuickCollection(Collection):  # type: ignore[misc]
    _live: Sequence[tuple[SegmentSearch, Mask]] = ()

    def search(self, query_vectors: list[Any], top_k: int = 10, **options: Any) -> list[list[Hit]]:
        field, expression = options.get("anns_field") or "", options.get("expr") or ""
        index = self._index_specs.get(field)
        is_product = options.get("metric_type") == "IP"
        # A filtered search is exact under HNSW too: it is quicker here, and loses no hits.
        is_exact = index is not None and (index.index_type in _EXACT or expression) and is_product
        is_plain = options.get("output_fields") == [self.pk_field] and not any(map(options.get, _UNSUPPORTED))
        if not (query_vectors and is_exact and is_plain and (not expression or _is_membership(expression))):
            return list(super().search(query_vectors, top_k, **options))
        self._require_loaded()
        segments = self._passing(expression) if expression else self._live
        if index.index_type != "SPARSE_INVERTED_INDEX":
            queries = np.asarray(query_vectors, np.float32)
            found = [segment.nearest(field, queries, allowed, top_k) for segment, allowed in segments]
        else:
            found = [[s.matching(field, query, allowed, top_k) for query in query_vectors] for s, allowed in segments]
        ids = [segment.segment.pks for segment, _ in segments]
        return [_merged(ids, [best[query] for best in found], top_k) for query in range(len(query_vectors))]

    def query(self, expr: str | None = None, output_fields: list[str] | None = None, **options: Any) -> list[Hit]:
        """A delete by filter asks this for its ids."""
        if not expr or not _is_membership(expr) or options or output_fields != [self.pk_field] or self._memtable.size():
            return list(super().query(expr, output_fields, **options))
        self._require_loaded()
        passing = self._passing(expr)
        return [{self.pk_field: held.segment.pks[row]} for held, rows in passing for row in np.flatnonzero(rows)]

    @property
    def num_entities(self) -> int:
        return int(super().num_entities if self._memtable.size() else sum(live.sum() for _, live in self._live))

    def drop_dead_rows(self) -> None:
        """Write again, without them, the segments that hold deleted rows."""
        self.flush()
        with self._maintenance_lock:
            live = {search.segment: rows for search, rows in self._live}
            for (partition, file), segment in list(self._segment_cache.items()):
                if dead := _DeadRows((segment.pks[row], segment.seqs[row]) for row in np.flatnonzero(~live[segment])):
                    folder = str(Path(self.data_dir, "partitions", partition))
                    self._compaction_mgr._compact_files(partition, folder, [file], self._manifest, dead)
            self._refresh_segment_cache()
            self._cleanup_orphan_index_files()
        self._schedule_bg_maintenance()

    def _passing(self, expression: str) -> list[tuple[SegmentSearch, Mask]]:
        passing = list(self._live)
        for condition in _as_memberships(expression).split(" and "):
            tests = [(name, test == "not in", values) for name, test, values in _TEST.findall(condition)]
            passing = [
                (segment, rows & np.any([segment.having(name, ids) != negated for name, negated, ids in tests], axis=0))
                for segment, rows in passing
            ]
        return passing

    def _refresh_segment_cache(self) -> None:
        """Milvus Lite calls this on opening, and after each flush and compaction."""
        super()._refresh_segment_cache()
        known = {search.segment: search for search, _ in self._live}
        segments = list(self._segment_cache.values())
        masks = _live_rows(segments, self._delta_index.snapshot)
        self._live = [(known.get(s) or SegmentSearch(s), live) for s, live in zip(segments, masks, strict=True)]

    def _build_or_load_segment_index(self, seg: Any, spec: Any) -> None:
        # A FLAT index is only a second copy of the vectors, on disk and in memory.
        if spec.index_type != "FLAT":
            super()._build_or_load_segment_index(seg, spec)


def _is_membership(expression: str) -> bool:
    return _SHAPE.fullmatch(_TEST.sub("T", _as_memberships(expression))) is not None


def _as_memberships(expression: str) -> str:
    return _HAS_ANY.sub(r"\1 in \2", expression)


def _live_rows(segments: Sequence[Any], deletions: Mapping[str, int]) -> list[Mask]:
    """A row is dead once its id has been deleted or written again."""
    masks = [np.zeros(segment.num_rows, bool) for segment in segments]
    for segment, live in zip(segments, masks, strict=True):
        is_unique = len(segment.pk_to_row) == segment.num_rows
        live[slice(None) if is_unique else list(segment.pk_to_row.values())] = True
        for id_ in segment.pk_to_row.keys() & deletions.keys():
            row = segment.pk_to_row[id_]
            live[row] &= deletions[id_] <= segment.seqs[row]
    for both in combinations(zip(segments, masks, strict=True), 2):
        for id_ in both[0][0].pk_to_row.keys() & both[1][0].pk_to_row.keys():
            older, live = min(both, key=lambda held: held[0].seqs[held[0].pk_to_row[id_]])
            live[older.pk_to_row[id_]] = False
    return masks


def _merged(ids: Sequence[Sequence[str]], found: Sequence[tuple[Ints, Floats]], count: int) -> list[Hit]:
    names = [held[row] for held, (rows, _) in zip(ids, found, strict=True) for row in rows.tolist()]
    scores = np.concatenate([np.empty(0), *(scores for _, scores in found)])
    return [{"id": names[index], "distance": scores[index], "entity": {}} for index in top(scores, count).tolist()]
