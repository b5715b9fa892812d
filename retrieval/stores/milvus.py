"""The three Milvus collections. Only hashed ids ever reach a filter, so users' text cannot break one."""

import json
import math
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import batched
from typing import Any, NamedTuple

from retrieval.errors import IndexFailedError, StoreError
from retrieval.providers.bm25 import sparse_vector
from retrieval.providers.embedder import Vectors
from retrieval.records.base import stable_id
from retrieval.stores.deadlines import Deadlines, store_failure
from retrieval.stores.milvus_client import ONCE, connect, import_pymilvus, is_rate_limit, own_words

EMBEDDED = "embedded"
_TEXT_BYTES = 65_535
_IDS_A_DELETE = 5_000
# The limits of Zilliz Cloud's smaller plans. More is asked for in several requests.
_QUERIES_A_SEARCH, _HITS_A_SEARCH = 10, 1_024
_DEFAULT_EF, _LARGEST_EF = 128, 32_768
_HNSW = {"index_type": "HNSW", "M": 16, "efConstruction": 200}
_LONGEST_PAUSE_SECONDS = 3
_FILTER_FIELDS = ("document_id", "section_id")
_TOO_MANY_COLLECTIONS = 102
# The most that a Milvus array holds. An entity with more places has the tag EVERYWHERE in their stead.
MOST_TAGS = 4_096
EVERYWHERE = "everywhere"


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
        self.failed = False
        # Known once the collections have been loaded or created.
        self._hnsw = False
        with self._errors():
            self._client = connect(url, token, deadlines)

    def close(self) -> None:
        self._client.close()

    def ping(self) -> None:
        with self._errors():
            self._client.has_collection(self._name(PASSAGES), timeout=self._deadlines.greeting)

    def load(self) -> bool:
        """Make the collections searchable. False if any is missing."""
        with self._errors():
            names = [self._name(layout) for layout in LAYOUTS]
            if not set(names) <= set(self._call("list_collections")):
                return False
            for name in names:
                if self._call("get_load_state", name)["state"].name != "Loaded":
                    self._call("load_collection", name, timeout=self._deadlines.write)
            index = self._call("describe_index", names[0], PASSAGES.dense) or {}
        self._hnsw = index.get("index_type") == "HNSW"
        return True

    def drop(self) -> None:
        with self._errors():
            for layout in LAYOUTS:
                self._call("drop_collection", self._name(layout))

    def create(self, dimension: int, *, hnsw: bool) -> None:
        """All three collections, or none."""
        self._hnsw = hnsw
        try:
            with self._errors():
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
        types = import_pymilvus().DataType
        schema, indexes = self._client.create_schema(), self._client.prepare_index_params()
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
        self._call("create_collection", name, schema=schema, index_params=indexes, consistency_level="Strong")

    def insert(self, layout: Layout, rows: Sequence[Mapping[str, Any]]) -> None:
        """Sparse fields are given as weights by term."""
        data = [
            {
                **row,
                **{field: _fitted(row[field]) for field in layout.texts},
                **{field: sparse_vector(row[field]) for field in layout.sparse},
            }
            for row in rows
        ]
        if data:
            with self._errors():
                self._call("insert", self._name(layout), data)

    def delete(self, layout: Layout, owners: Sequence[str]) -> None:
        with self._errors():
            for batch in batched(owners, _IDS_A_DELETE):
                self._call("delete", self._name(layout), filter=self._expression(layout, Among(batch)))

    def flush(self) -> None:
        """Milvus Lite searches unflushed rows a hundred times more slowly."""
        with self._errors():
            for layout in LAYOUTS:
                try:
                    # Milvus Lite has flushed when it answers. `_async` spares the endless polling of a server.
                    self._client.flush(self._name(layout), _async=True, **ONCE)
                except import_pymilvus().MilvusException as error:
                    # A server allows a flush every ten seconds, and keeps and finds its rows without one.
                    if not is_rate_limit(error):
                        raise

    def compact(self) -> None:
        """Take deleted rows out of the files: at once when embedded, and in its own time on a server."""
        if self._place == EMBEDDED:
            with self._errors():
                for layout in LAYOUTS:
                    self._call("compact", self._name(layout))

    def count(self, layout: Layout) -> int:
        with self._errors():
            return int(self._call("query", self._name(layout), "", output_fields=["count(*)"])[0]["count(*)"])

    def ids(self, layout: Layout) -> set[str]:
        found: set[str] = set()
        with self._errors():
            pages = self._call("query_iterator", self._name(layout), batch_size=10_000, output_fields=["id"])
            while page := pages.next():
                found.update(row["id"] for row in page)
            pages.close()
        return found

    def is_approximate(self, layout: Layout) -> bool:
        return self._hnsw and layout is PASSAGES

    def nearest(
        self, layout: Layout, queries: Vectors, limit: int, among: Among | None = None, ef: int | None = None
    ) -> list[dict[str, float]]:
        """For each query, cosines by id, best first."""
        parameters = {}
        if self.is_approximate(layout):
            # HNSW spends `ef` on rows that the filter rejects too, and would silently lose the rest.
            breadth = max(ef or _DEFAULT_EF, limit) / ((among and among.share) or 1)
            parameters["ef"] = min(math.ceil(breadth), _LARGEST_EF)
        return self._search(layout, layout.dense, queries.tolist(), limit, among, parameters)

    def matching(
        self, layout: Layout, field: str, queries: Sequence[Mapping[str, float]], limit: int, among: Among | None = None
    ) -> list[dict[str, float]]:
        """For each query (IDF by term), BM25 scores by id, best first."""
        asked = [sparse_vector(query) for query in queries if query]
        answers = iter(self._search(layout, field, asked, limit, among, {}))
        return [{id_: s for id_, s in next(answers).items() if s > 0} if query else {} for query in queries]

    def _search(
        self, layout: Layout, field: str, data: list[Any], limit: int, among: Among | None, parameters: dict[str, int]
    ) -> list[dict[str, float]]:
        if among is not None and not among.length and not among.inverted:
            return [{} for _ in data]

        def ask(queries: Sequence[Any], expression: str, count: int) -> list[dict[str, float]]:
            with self._errors():
                results = self._call(
                    "search",
                    self._name(layout),
                    list(queries),
                    anns_field=field,
                    filter=expression,
                    limit=count,
                    output_fields=["id"],
                    search_params={"metric_type": "IP", "params": parameters},
                )
            return [{hit["id"]: float(hit["distance"]) for hit in hits} for hits in results]

        expression, page = self._expression(layout, among), min(limit, _HITS_A_SEARCH)
        found = [hits for queries in batched(data, _QUERIES_A_SEARCH) for hits in ask(queries, expression, page)]
        for query, hits in zip(data, found, strict=True):
            latest = hits
            while len(latest) == page and len(hits) < limit:
                unseen = " and ".join(filter(None, [expression, f"id not in {json.dumps(list(hits))}"]))
                (latest,) = ask([query], unseen, min(page, limit - len(hits)))
                hits |= latest
        return found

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

    def _call(self, method: str, *arguments: object, **options: object) -> Any:
        """Fail at once if the server is down, and wait if it only asks for a slower pace."""
        patience = self._deadlines.read if method == "search" else self._deadlines.write
        deadline, pause = time.monotonic() + patience, 0.05
        while True:
            try:
                return getattr(self._client, method)(*arguments, **options, **ONCE)
            except import_pymilvus().MilvusException as error:
                if not is_rate_limit(error) or time.monotonic() > deadline:
                    raise
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)

    def _name(self, layout: Layout) -> str:
        return layout.name + self._suffix

    @contextmanager
    def _errors(self) -> Iterator[None]:
        failure = import_pymilvus().MilvusException
        import grpc

        try:
            yield
        except (failure, grpc.RpcError) as error:
            self.failed = True
            raise store_failure(f"Milvus ({self._place})", own_words(error)) from error


def _fitted(text: str) -> str:
    """A Milvus server counts a field's length in bytes. The catalog has the whole text."""
    return text if len(text) * 4 <= _TEXT_BYTES else text.encode()[:_TEXT_BYTES].decode(errors="ignore")
