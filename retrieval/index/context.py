"""What the steps of one search share: a steady view of the library, the filters' scope, and notices for the user."""

import logging
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from retrieval.errors import IndexFailedError, InputError, ProviderError
from retrieval.index.scope import Scope, among_passages, resolve_scope, undated_notices
from retrieval.limits import MAX_QUERY_CHARACTERS
from retrieval.providers.embedder import Vectors
from retrieval.providers.llm import Llm
from retrieval.providers.local_embedder import LocalEmbedder
from retrieval.records.base import Progress, no_progress, one_line
from retrieval.records.filters import Filters
from retrieval.records.notices import Notice
from retrieval.resources import Resources
from retrieval.stores.connections import Connection
from retrieval.stores.milvus import Among
from retrieval.stores.tables import Tables
from retrieval.stores.tables.vectors import vector_key

log = logging.getLogger(__name__)


@dataclass
class SearchContext:
    resources: Resources
    tables: Tables
    scope: Scope
    connection: Connection | None
    notices: list[Notice] = field(default_factory=list)
    # Document search goes on from the catalog when FalkorDB fails. Graph search fails clearly.
    needs_falkordb: bool = True
    # Told of each step that is read, and of the reader's download.
    progress: Progress = no_progress
    # Evaluating a reader must not count what a user has corrected.
    with_corrections: bool = True
    _vectors: dict[str, Vectors] = field(default_factory=dict)

    @property
    def is_empty(self) -> bool:
        return self.connection is None or self.scope.passages == frozenset()

    @property
    def fallbacks(self) -> list[Notice]:
        """Of steps that failed and were done another way. Such a result is not worth caching."""
        return [notice for notice in self.notices if notice.kind == "fallback"]

    @property
    def stores(self) -> Connection:
        assert self.connection is not None, "an empty library has no indexes to search"
        graph = self.resources.indexes.graph_store(self.fall_back, required=self.needs_falkordb)
        return self.connection._replace(graph=graph)

    @cached_property
    def among_passages(self) -> Among | None:
        return among_passages(self.tables, self.scope)

    @cached_property
    def entities_in_scope(self) -> frozenset[str] | None:
        return None if self.scope.passages is None else self.tables.mentions.entities_in(self.scope.passages)

    def has_entity(self, entity_id: str) -> bool:
        return entity_id in (self.tables.entities.stats() if self.entities_in_scope is None else self.entities_in_scope)

    def within(self, scope: Scope) -> "SearchContext":
        """The same search over other passages. Notices and embeddings stay shared."""
        return replace(self, scope=scope)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Each distinct text is embedded once in a search, and those given together in one batch."""
        if new := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            embedder = self.resources.embedder(self.tables)
            if isinstance(embedder, LocalEmbedder) and embedder.is_symmetric:
                # Most sub-queries are entities' names, whose vectors the library has.
                keys = {vector_key(text): text for text in new}
                self._vectors.update({keys[key]: held for key, held in self.tables.vectors.get(keys).items()})
            if new := [text for text in new if text not in self._vectors]:
                self._vectors.update(zip(new, embedder.embed_queries(new), strict=True))
        return np.array([self._vectors[text] for text in texts], dtype=np.float32)

    def cached[T](self, asked: Hashable, compute: Callable[[], T], size: Callable[[T], int]) -> tuple[T, bool]:
        """The result, and whether an earlier search had it. One that needed a fallback is not kept."""
        llm = self.resources.llm
        key = (
            asked,
            self.scope,
            llm.name if llm else None,
            self.resources.settings.reader_model,
            self.with_corrections,
            # A result holds the notices so far, and other filters with the same scope can have others.
            tuple(self.notices),
        )
        if not self.fallbacks and (known := self.tables.cache.held(key)) is not None:
            return known, True
        result = compute()
        if not self.fallbacks:
            self.tables.cache.put(key, result, size)
        return result, False

    def llm_or_local[T](self, step: str, by_llm: Callable[[Llm], T], locally: Callable[[], T]) -> T:
        """Ask the LLM if one is chosen. If it fails, do the step locally and say so."""
        if (llm := self.resources.llm) is not None:
            try:
                return by_llm(llm)
            except ProviderError as error:
                self.fall_back(f"{step} was done locally, because the LLM failed. {error}")
        return locally()

    def note(self, *notices: str) -> None:
        """Each is said once, however many steps run into it."""
        self.notices += [Notice.of(notice) for notice in dict.fromkeys(notices) if notice not in self.notices]

    def fall_back(self, text: str) -> None:
        if text not in self.notices:
            log.warning("%s", text)
            self.note(Notice(text, "fallback"))


@contextmanager
def open_search(resources: Resources, filters: Filters) -> Iterator[SearchContext]:
    with resources.catalog.snapshot() as tables:
        has_passages = tables.passages.count() > 0
        if has_passages:
            # What every search needs loads while the embedded stores start.
            resources.indexes.connector.warm_up()
            resources.embedder(tables)
            tables.documents.all()
            tables.entities.stats()
    connection, notices = resources.indexes.for_search() if has_passages else (None, [])
    with _then_erasing(resources), resources.catalog.snapshot() as tables:
        context = SearchContext(resources, tables, _indexed(tables, resolve_scope(tables, filters)), connection)
        context.note(*resources.embedder_notices(tables), *undated_notices(tables, filters))
        for notice in notices:
            context.fall_back(notice)
        yield context


@contextmanager
def _then_erasing(resources: Resources) -> Iterator[None]:
    """This search may be the last of those that kept a removal's text in the catalog's files."""
    try:
        yield
    finally:
        if resources.catalog.owed_scrub():
            resources.stores.erasing.start(resources.indexes.finish_scrub)


def run_search[T](
    resources: Resources, filters: Filters, search: Callable[[SearchContext], T], progress: Progress = no_progress
) -> T:
    def attempt() -> T:
        with open_search(resources, filters) as context:
            context.progress = progress
            return search(context)

    try:
        return attempt()
    except IndexFailedError:
        # A store died or was rebuilt under this search. Starting over reconnects, or gives the lasting error.
        log.warning("The search starts again on a new connection.")
        return attempt()


def _indexed(tables: Tables, scope: Scope) -> Scope:
    """Without the passages that a writer is still indexing, so that a new document appears all at once."""
    if not (waiting := set(tables.pending.ids("passage")) & tables.passages.placements().keys()):
        return scope
    return replace(scope.narrowed(tables.passages.placements().keys() - waiting), emptied_by=scope.emptied_by)


def checked_query(query: str) -> str:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise InputError(f"The query has {len(query):,} characters, and the limit is {MAX_QUERY_CHARACTERS:,}.")
    if not (cleaned := one_line(query)):
        raise InputError("The query is empty. Type a question or some words to search for.")
    return cleaned
