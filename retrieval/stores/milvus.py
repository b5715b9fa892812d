"""The three Milvus collections. Only hashed ids ever reach a filter, so users' text cannot break one."""

import json
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import batched
from typing import Any, NamedTuple

from retrieval.errors import IndexFailedError
from retrieval.providers.bm25 import sparse_vector
from retrieval.providers.embedder import Vectors
from retrieval.stores.milvus_client import ONCE, connect, import_pymilvus, is_rate_limit, own_words

_TEXT_BYTES = 65_535
_MAX_LIMIT = 16_384
_IDS_A_DELETE = 5_000
_DEFAULT_EF = 128
_HNSW = {"index_type": "HNSW", "M": 16, "efConstruction": 200}
_RATE_LIMIT_SECONDS = 120
_LONGEST_PAUSE_SECONDS = 3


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
    ("content", "source", "original_document", "author", "document_id"),
    "id",
)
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
    ("source_entity_id", "target_entity_id", "relation_type", "description", "passage_id"),
    "passage_id",
)
LAYOUTS = (PASSAGES, ENTITIES, RELATIONS)


class Among(NamedTuple):
    """The owners to search among: these ids, or all but these."""

    ids: Collection[str]
    inverted: bool = False

    @classmethod
    def shortest(cls, allowed: frozenset[str], everything: Collection[str]) -> "Among":
        if 2 * len(allowed) <= len(everything):
            return cls(allowed)
        return cls([id_ for id_ in everything if id_ not in allowed], inverted=True)


class VectorIndex:
    def __init__(self, url: str, token: str, suffix: str, hnsw: bool, place: str) -> None:
        """`suffix` keeps libraries on one server apart, and `place` names the store in errors."""
        self._suffix, self._hnsw, self._place = suffix, hnsw, place
        self.failed = False
        with self._errors():
            self._client = connect(url, token)

    def close(self) -> None:
        self._client.close()

    def load(self) -> bool:
        """Make the collections searchable. False if any is missing."""
        with self._errors():
            names = [self._name(layout) for layout in LAYOUTS]
            if not set(names) <= set(self._call("list_collections")):
                return False
            for name in names:
                self._call("load_collection", name)
        return True

    def is_loaded(self) -> bool:
        """False after a server has restarted without loading the collections, or has lost them."""
        with self._errors():
            return bool(self._call("get_load_state", self._name(RELATIONS))["state"].name == "Loaded")

    def drop(self) -> None:
        with self._errors():
            for layout in LAYOUTS:
                self._call("drop_collection", self._name(layout))

    def create(self, dimension: int) -> None:
        types = import_pymilvus().DataType
        with self._errors():
            for layout in LAYOUTS:
                schema, indexes = self._client.create_schema(), self._client.prepare_index_params()
                schema.add_field("id", types.VARCHAR, is_primary=True, max_length=64)
                for field in layout.texts:
                    schema.add_field(field, types.VARCHAR, max_length=_TEXT_BYTES)
                schema.add_field(layout.dense, types.FLOAT_VECTOR, dim=dimension)
                dense = _HNSW if self.is_approximate(layout) else {"index_type": "FLAT"}
                indexes.add_index(layout.dense, metric_type="IP", **dense)
                for field in layout.sparse:
                    schema.add_field(field, types.SPARSE_FLOAT_VECTOR)
                    indexes.add_index(field, index_type="SPARSE_INVERTED_INDEX", metric_type="IP")
                self._call(
                    "create_collection",
                    self._name(layout),
                    schema=schema,
                    index_params=indexes,
                    consistency_level="Strong",
                )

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
                self._call("delete", self._name(layout), filter=_expression(layout, Among(batch)))

    def flush(self) -> None:
        """Milvus Lite searches unflushed rows a hundred times more slowly."""
        with self._errors():
            for layout in LAYOUTS:
                try:
                    self._client.flush(self._name(layout), **ONCE)
                except import_pymilvus().MilvusException as error:
                    # A server allows a flush every ten seconds, and keeps and finds its rows without one.
                    if not is_rate_limit(error):
                        raise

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
        """Such a collection must not be searched with a filter: HNSW then loses hits without saying so."""
        return self._hnsw and layout is PASSAGES

    def nearest(
        self, layout: Layout, queries: Vectors, limit: int, among: Among | None = None, ef: int | None = None
    ) -> list[dict[str, float]]:
        """For each query, cosines by id, best first."""
        parameters = {"ef": max(ef or _DEFAULT_EF, limit)} if self.is_approximate(layout) else {}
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
        if not data or (among is not None and not among.ids and not among.inverted):
            return [{} for _ in data]
        with self._errors():
            results = self._call(
                "search",
                self._name(layout),
                data,
                anns_field=field,
                filter=_expression(layout, among),
                limit=min(limit, _MAX_LIMIT),
                output_fields=["id"],
                search_params={"metric_type": "IP", "params": parameters},
            )
        return [{hit["id"]: float(hit["distance"]) for hit in hits} for hits in results]

    def _call(self, method: str, *arguments: object, **options: object) -> Any:
        """Fail at once if the server is down, and wait if it only asks for a slower pace."""
        deadline, pause = time.monotonic() + _RATE_LIMIT_SECONDS, 0.05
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
            raise IndexFailedError(
                f"Milvus ({self._place}) failed: {own_words(error)}. Check that it is running and has room."
            ) from error


def _expression(layout: Layout, among: Among | None) -> str:
    if among is None or (among.inverted and not among.ids):
        return ""
    return f"{layout.owner} {'not in' if among.inverted else 'in'} {json.dumps(list(among.ids))}"


def _fitted(text: str) -> str:
    """A Milvus server counts a field's length in bytes. The catalog has the whole text."""
    return text if len(text) * 4 <= _TEXT_BYTES else text.encode()[:_TEXT_BYTES].decode(errors="ignore")
