"""The three Milvus collections. Only hashed ids ever reach a filter, so users' text cannot break one."""

import json
import math
import struct
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import batched, chain, islice
from typing import Any, NamedTuple

import numpy as np

from retrieval.errors import IndexFailedError, StoreError
from retrieval.providers.bm25 import sparse_vector
from retrieval.providers.embedder import Vectors
from retrieval.records.base import stable_id
from retrieval.stores.deadlines import Deadlines
from retrieval.stores.milvus_client import ONCE, RATE_LIMIT, MilvusLink, RefusedError, import_pymilvus, messages

EMBEDDED = "embedded"
_TEXT_BYTES = 65_535
# Of a sparse vector: a dimension and its weight.
_ENTRY = struct.Struct("<If")
_IDS_A_DELETE = 5_000
# The limits of Zilliz Cloud's smaller plans. More is asked for in several requests.
_QUERIES_A_SEARCH, _HITS_A_SEARCH = 10, 1_024
_DEFAULT_EF, _LARGEST_EF = 128, 32_768
_HNSW = {"index_type": "HNSW", "M": 16, "efConstruction": 200}
_FILTER_FIELDS = ("document_id", "section_id")
_TOO_MANY_COLLECTIONS = 102
# A read is as consistent as its collection was created to be.
_AS_CREATED: dict[str, Any] = {"use_default_consistency": True, "guarantee_timestamp": 1}
# The most that a Milvus array holds. An entity with more places has the tag EVERYWHERE in their stead.
MOST_TAGS = 4_096
EVERYWHERE = "everywhere"

# Scores by id, for each query. Milvus is already at work on them, and only reading them waits for it.
Hits = Iterator[dict[str, float]]


class Layout(NamedTuple):
    name: str
    dense: str
    sparse: tuple[str, ...]
    texts: tuple[str, ...]
    # The field by which rows are filtered and deleted.
    owner: str


PASSAGES = Layout(
    "DocumentChunks",
    "content_embedding",
    ("content_sparse", "fields_sparse"),
    ("content", "source", "original_document", "author", *_FILTER_FIELDS),
    "id",
)
# Each row also has `tags`: its type, and the documents, sections and passages that mention it.
ENTITIES = Layout(
    "EntityDescriptions",
    "name_embedding",
    ("name_sparse", "description_sparse"),
    ("graph_id", "name", "type", "description"),
    "id",
)
# One row a sentence, however many relations it backs. It carries the surest of them.
RELATIONS = Layout(
    "RelationDescriptions",
    "description_embedding",
    ("description_sparse",),
    ("source_entity_id", "target_entity_id", "relation_type", "description", "passage_id", *_FILTER_FIELDS),
    "passage_id",
)
LAYOUTS = (PASSAGES, ENTITIES, RELATIONS)


class Among(NamedTuple):
    """The rows to search among: those of these owners, documents and sections, or all but those."""

    ids: Collection[str]
    inverted: bool = False
    documents: Collection[str] = ()
    sections: Collection[str] = ()
    # Of all the rows, about how many this leaves.
    share: float = 1.0
    # For entities: a row must also have some tag of each of these groups.
    tags: Sequence[Collection[str]] = ()

    @property
    def length(self) -> int:
        """How many values the filter has to list."""
        return len(self.ids) + len(self.documents) + len(self.sections)


def section_id(document_id: str, headings: Sequence[str]) -> str:
    return stable_id("section", document_id, *headings)


def type_tag(entity_type: str) -> str:
    return stable_id("type", entity_type)


class VectorIndex:
    def __init__(self, url: str, token: str, suffix: str, place: str, deadlines: Deadlines) -> None:
        """`suffix` keeps libraries on one server apart, and `place` names the store in errors."""
        self._suffix, self._place, self._deadlines = suffix, place, deadlines
        # Known once the collections have been loaded or created.
        self._hnsw = False
        self._link = MilvusLink(url, token, place, deadlines)
        self.ping()

    @property
    def failed(self) -> bool:
        return self._link.failed

    def close(self) -> None:
        self._link.close()

    def ping(self) -> None:
        self._link.send("ShowCollections", self._deadlines.greeting)()

    def load(self) -> bool:
        """Make the collections searchable. False if any is missing."""
        names, send = [self._name(layout) for layout in LAYOUTS], self._link.send
        if not set(names) <= set(send("ShowCollections")().collection_names):
            return False
        for name in names:
            if send("GetLoadState", collection_name=name)().state != messages("common_pb2").LoadStateLoaded:
                self._link.call("load_collection", name, timeout=self._deadlines.write)
        indexes = send("DescribeIndex", collection_name=names[0])().index_descriptions
        self._hnsw = any((pair.key, pair.value) == ("index_type", "HNSW") for each in indexes for pair in each.params)
        return True

    def drop(self) -> None:
        for layout in LAYOUTS:
            self._link.call("drop_collection", self._name(layout))

    def create(self, dimension: int, *, hnsw: bool) -> None:
        """All three collections, or none."""
        self._hnsw = hnsw
        try:
            for layout in LAYOUTS:
                self._create(layout, dimension)
        except IndexFailedError as error:
            with suppress(IndexFailedError):  # The first failure is the one to tell.
                self.drop()
            if getattr(error.__cause__, "code", None) != _TOO_MANY_COLLECTIONS:
                raise
            raise StoreError(
                f"Milvus ({self._place}) has no room for the {len(LAYOUTS)} collections that a library needs. A free "
                "Zilliz cluster holds one library: delete the other, or use a larger plan or the embedded stores."
            ) from error

    def _create(self, layout: Layout, dimension: int) -> None:
        types, client = import_pymilvus().DataType, import_pymilvus().MilvusClient
        schema, indexes = client.create_schema(), client.prepare_index_params()
        schema.add_field("id", types.VARCHAR, is_primary=True, max_length=64)
        for field in layout.texts:
            schema.add_field(field, types.VARCHAR, max_length=_TEXT_BYTES)
            if field in _FILTER_FIELDS and self._place != EMBEDDED:
                indexes.add_index(field, index_type="INVERTED")
        if layout is ENTITIES:
            schema.add_field("tags", types.ARRAY, element_type=types.VARCHAR, max_capacity=MOST_TAGS, max_length=64)
        schema.add_field(layout.dense, types.FLOAT_VECTOR, dim=dimension)
        dense = _HNSW if self.is_approximate(layout) else {"index_type": "FLAT"}
        indexes.add_index(layout.dense, metric_type="IP", **dense)
        for field in layout.sparse:
            schema.add_field(field, types.SPARSE_FLOAT_VECTOR)
            indexes.add_index(field, index_type="SPARSE_INVERTED_INDEX", metric_type="IP")
        name = self._name(layout)
        self._link.call("create_collection", name, schema=schema, consistency_level="Strong")
        # Waiting would sleep half a second for each index. Loading waits for them anyway.
        self._link.call("create_index", name, indexes, sync=False)
        self._link.call("load_collection", name, timeout=self._deadlines.write)

    def insert(self, layout: Layout, rows: Sequence[Mapping[str, Any]]) -> None:
        """Sparse fields are given as weights by term. pymilvus takes five times as long to make columns of rows."""
        if not rows:
            return

        def column(field: str, kind: str, **data: object) -> dict[str, object]:
            return {"field_name": field, "type": kind, **data}

        dense = np.array([row[layout.dense] for row in rows], np.float32)
        floats = {"dim": dense.shape[1], "float_vector": {"data": dense.ravel().tolist()}}
        columns = [column(layout.dense, "FloatVector", vectors=floats)]
        for field in ("id", *layout.texts):
            columns.append(column(field, "VarChar", scalars=_texts(row[field] for row in rows)))
        for field in layout.sparse:
            packed = [_packed(row[field]) for row in rows]
            sparse = {"dim": 1 + max(_ENTRY.unpack(row[-_ENTRY.size :])[0] for row in packed), "contents": packed}
            columns.append(column(field, "SparseFloatVector", vectors={"sparse_float_vector": sparse}))
        if layout is ENTITIES:
            tags = {"element_type": "VarChar", "data": [_texts(row["tags"]) for row in rows]}
            columns.append(column("tags", "Array", scalars={"array_data": tags}))
        name, seconds = self._name(layout), self._deadlines.write
        self._link.send("Insert", seconds, collection_name=name, fields_data=columns, num_rows=len(rows))()

    def delete(self, layout: Layout, owners: Sequence[str]) -> None:
        for batch in batched(owners, _IDS_A_DELETE):
            self._link.call("delete", self._name(layout), filter=self._expression(layout, Among(batch)))

    def flush(self, layout: Layout) -> None:
        """Milvus Lite searches unflushed rows a hundred times more slowly."""
        with self._link.errors():
            try:
                with self._link.client() as client:
                    # Milvus Lite has flushed when it answers. `_async` spares the endless polling of a server.
                    client.flush(self._name(layout), _async=True, **ONCE)
            except RefusedError as error:
                # A server allows a flush every ten seconds, and keeps and finds its rows without one.
                if error.code != RATE_LIMIT:
                    raise

    def compact(self) -> None:
        """Take deleted rows out of the files: at once when embedded, and in its own time on a server."""
        if self._place == EMBEDDED:
            for layout in LAYOUTS:
                self._link.call("compact", self._name(layout))

    def count(self, layout: Layout) -> int:
        asked = {"collection_name": self._name(layout), "output_fields": ["count(*)"], **_AS_CREATED}
        counted = self._link.send("Query", self._deadlines.write, **asked)
        return int(counted().fields_data[0].scalars.long_data.data[0])

    def ids(self, layout: Layout) -> set[str]:
        found: set[str] = set()
        pages = self._link.call("query_iterator", self._name(layout), batch_size=10_000, output_fields=["id"])
        with self._link.errors(), self._link.client():
            while page := pages.next():
                found.update(row["id"] for row in page)
            pages.close()
        return found

    def is_approximate(self, layout: Layout) -> bool:
        return self._hnsw and layout is PASSAGES

    def nearest(
        self, layout: Layout, queries: Vectors, limit: int, among: Among | None = None, ef: int | None = None
    ) -> Hits:
        """For each query, cosines by id, best first."""
        parameters = {}
        if self.is_approximate(layout):
            # HNSW spends `ef` on rows that the filter rejects too, and would silently lose the rest.
            breadth = max(ef or _DEFAULT_EF, limit) / ((among and among.share) or 1)
            parameters["ef"] = min(math.ceil(breadth), _LARGEST_EF)
        packed = [query.astype("<f4").tobytes() for query in queries]
        return self._search(layout, layout.dense, packed, limit, among, parameters)

    def matching(
        self, layout: Layout, field: str, queries: Sequence[Mapping[str, float]], limit: int, among: Among | None = None
    ) -> Hits:
        """For each query (IDF by term), BM25 scores by id, best first."""
        answers = self._search(layout, field, [_packed(query) for query in queries if query], limit, among, {})
        return ({id_: s for id_, s in next(answers).items() if s > 0} if query else {} for query in queries)

    def _search(
        self, layout: Layout, field: str, data: list[bytes], limit: int, among: Among | None, parameters: dict[str, int]
    ) -> Hits:
        if among is not None and not among.length and not among.inverted:
            return ({} for _ in data)
        expression, page = self._expression(layout, among), min(limit, _HITS_A_SEARCH)
        kind = "FloatVector" if field == layout.dense else "SparseFloatVector"

        def send(queries: Sequence[bytes], expression: str, count: int) -> Callable[[], Any]:
            group = messages("common_pb2").PlaceholderGroup(
                placeholders=[{"tag": "$0", "type": kind, "values": queries}]
            )
            how = {"anns_field": field, "topk": count, "metric_type": "IP", "params": json.dumps(parameters)}
            how["round_decimal"] = -1
            return self._link.send(
                "Search",
                collection_name=self._name(layout),
                nq=len(queries),
                placeholder_group=group.SerializeToString(),
                dsl=expression,
                dsl_type="BoolExprV1",
                output_fields=["id"],
                search_params=[{"key": key, "value": str(value)} for key, value in how.items()],
                **_AS_CREATED,
            )

        def whole(query: bytes, hits: dict[str, float]) -> dict[str, float]:
            latest = hits
            while len(latest) == page and len(hits) < limit:
                unseen = " and ".join(filter(None, [expression, f"id not in {json.dumps(list(hits))}"]))
                latest = next(_hits(send([query], unseen, min(page, limit - len(hits)))()))
                hits |= latest
            return hits

        sent = [(queries, send(queries, expression, page)) for queries in batched(data, _QUERIES_A_SEARCH)]
        return (whole(*found) for queries, reply in sent for found in zip(queries, _hits(reply()), strict=False))

    def _expression(self, layout: Layout, among: Among | None) -> str:
        """Always one of the forms that the embedded host answers quickly: see lite_collection.py."""
        if among is None:
            return ""
        wanted = {layout.owner: among.ids, "document_id": among.documents, "section_id": among.sections}
        test, joint = ("not in", " and ") if among.inverted else ("in", " or ")
        tests = [f"{field} {test} {json.dumps(list(values))}" for field, values in wanted.items() if values]
        owned = f"({joint.join(tests)})" if len(tests) > 1 and not among.inverted else joint.join(tests)
        tagged = (f"array_contains_any(tags, {json.dumps(list(group))})" for group in among.tags)
        return " and ".join(filter(None, (owned, *tagged)))

    def _name(self, layout: Layout) -> str:
        return layout.name + self._suffix


def _hits(reply: Any) -> Hits:
    """A server that finds nothing may not say for how many queries."""
    found = zip(reply.results.ids.str_id.data, reply.results.scores, strict=True)
    return chain((dict(islice(found, count)) for count in reply.results.topks), iter(dict, None))


def _packed(weights: Mapping[str, float]) -> bytes:
    return b"".join([_ENTRY.pack(*entry) for entry in sorted(sparse_vector(weights).items())])


def _texts(texts: Iterable[str]) -> dict[str, object]:
    """A Milvus server counts a field's length in bytes. The catalog has the whole text."""
    fitted = [t if len(t) * 4 <= _TEXT_BYTES else t.encode()[:_TEXT_BYTES].decode(errors="ignore") for t in texts]
    return {"string_data": {"data": fitted}}
