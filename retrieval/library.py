"""A library of documents and its knowledge graph: the facade that programs call."""

import asyncio
import os
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from retrieval.errors import InputError
from retrieval.index.cache import ResultCache
from retrieval.index.context import SearchContext, checked_query, run_search
from retrieval.ingest.sources import read_paths
from retrieval.question.analysis import analyse
from retrieval.question.decomposition import decompose
from retrieval.records.answer import Answer, AnswerOptions, Turn
from retrieval.records.base import Progress, no_progress
from retrieval.records.documents import AddOutcome, Document
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions, GraphTrace
from retrieval.records.search import QueryAnalysis, SearchOptions, SearchResult
from retrieval.resources import Resources, Stores
from retrieval.settings import Settings, load_settings
from retrieval.upkeep.preferences import Preferences

if TYPE_CHECKING:
    from retrieval.answer.stream import AnswerStream

# A trace holds thousands of records, where a search result holds ten.
_CACHED_TRACES = 20
_MAX_PATHS = 20


class Library:
    """Opens the library called `name`, creating it if need be. Threads can share one, and processes a library.

    Its stores start on first use and stop after the last user has closed it or exited.
    """

    def __init__(self, name: str | None = None, settings: Settings | None = None) -> None:
        settings = settings or load_settings()
        self._work_with(Resources(Stores(settings.library if name is None else name, settings), settings))

    def _work_with(self, resources: Resources) -> None:
        self.name = resources.folder.path.name
        self._resources = resources
        self._preferences = Preferences(self._resources.catalog)
        self._results: ResultCache[SearchResult] = ResultCache()
        self._traces: ResultCache[GraphTrace] = ResultCache(_CACHED_TRACES)

    def close(self) -> None:
        self._resources.stores.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(
        self, *paths: str | os.PathLike[str], password: str | None = None, progress: Progress = no_progress
    ) -> list[AddOutcome]:
        """Add files and folders. A file that cannot be read gives a failed outcome, and the rest go on."""
        from retrieval.ingest.pipeline import add_sources

        return add_sources(self._resources, read_paths(map(Path, paths), password, progress), progress)

    def remove(self, *documents: str, progress: Progress = no_progress) -> list[Document]:
        """Remove documents, by id or title, with all that is known only from them."""
        from retrieval.upkeep.documents import remove_documents

        return remove_documents(self._resources, documents, progress)

    def documents(self) -> list[Document]:
        with self._resources.catalog.reading() as tables:
            return list(tables.documents.all().values())

    def search(self, query: str, filters: Filters | None = None, options: SearchOptions | None = None) -> SearchResult:
        """Rank passages by the strategy that `options` names."""
        from retrieval.rank.search import search_documents

        query, chosen = checked_query(query), self._preferences.with_tuned(options or SearchOptions())
        result, cached = self._cached(
            self._results, filters, (query, chosen), lambda context: search_documents(context, query, chosen)
        )
        return result.model_copy(update={"cached": True}) if cached else result

    def search_batch(
        self, queries: Iterable[str], filters: Filters | None = None, options: SearchOptions | None = None
    ) -> list[SearchResult]:
        """One result for each query, in order. A bad query is refused before any is searched."""
        return [self.search(query, filters, options) for query in [checked_query(query) for query in queries]]

    async def search_async(
        self, query: str, filters: Filters | None = None, options: SearchOptions | None = None
    ) -> SearchResult:
        return await asyncio.to_thread(self.search, query, filters, options)

    def analyse(self, query: str, filters: Filters | None = None) -> QueryAnalysis:
        """What a question asks and names, its sub-questions, and the strategy that suits it."""
        query = checked_query(query)

        def analysed(context: SearchContext) -> QueryAnalysis:
            update = {"sub_questions": tuple(decompose(context, query)), "notices": tuple(context.fallbacks)}
            return analyse(context, query).model_copy(update=update)

        return run_search(self._resources, filters or Filters(), analysed)

    def graph(self, question: str, filters: Filters | None = None, options: GraphOptions | None = None) -> GraphTrace:
        """Search the knowledge graph: seeds, sub-graph, heat, paths and facts."""
        from retrieval.graph.search import search_graph

        question, chosen = checked_query(question), self._preferences.with_tuned(options or GraphOptions())
        matching = self._preferences.tuned()
        return self._cached(
            self._traces, filters, (question, chosen), lambda context: search_graph(context, question, chosen, matching)
        )[0]

    def connect(
        self, start: str, end: str, filters: Filters | None = None, options: GraphOptions | None = None, count: int = 3
    ) -> GraphTrace:
        """The best `count` paths between two entities, given by name or id."""
        from retrieval.graph.connecting import connect

        if not 1 <= count <= _MAX_PATHS:
            raise InputError(f"Ask for 1 to {_MAX_PATHS} paths, not {count}.")
        start, end = checked_query(start), checked_query(end)
        chosen = self._preferences.with_tuned(options or GraphOptions())
        return self._cached(
            self._traces,
            filters,
            (start, end, count, chosen),
            lambda context: connect(context, start, end, count, chosen),
        )[0]

    def ask(
        self,
        question: str,
        filters: Filters | None = None,
        options: AnswerOptions | None = None,
        history: Sequence[Turn] = (),
    ) -> Answer:
        """A cited answer: written by the LLM if one is chosen, and otherwise quoted from the documents."""
        return self.ask_stream(question, filters, options, history).answer()

    def ask_stream(
        self,
        question: str,
        filters: Filters | None = None,
        options: AnswerOptions | None = None,
        history: Sequence[Turn] = (),
    ) -> "AnswerStream":
        """Gather the context now. Nothing is written until the stream is read."""
        from retrieval.answer.pipeline import Asked, begin_answer

        asked = Asked(checked_query(question), filters or Filters(), options or AnswerOptions(), tuple(history))
        return begin_answer(self._resources, asked, self._traces)

    def _cached[T](
        self, cache: ResultCache[T], filters: Filters | None, asked: Hashable, compute: Callable[[SearchContext], T]
    ) -> tuple[T, bool]:
        """The result, and whether it came from the cache."""
        filters, llm = filters or Filters(), self._resources.llm
        key = (asked, filters, llm.name if llm else None)
        with self._resources.catalog.reading() as tables:
            if (known := cache.get(tables.meta.revision, key)) is not None:
                return known, True

        def search(context: SearchContext) -> T:
            result = compute(context)
            if not context.fallbacks:
                cache.put(context.tables.meta.revision, key, result)
            return result

        return run_search(self._resources, filters, search), False
