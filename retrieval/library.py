"""A library of documents and its knowledge graph: the facade that programs call."""

import asyncio
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from retrieval.errors import InputError
from retrieval.index.context import SearchContext, checked_query, run_search
from retrieval.question.question import Question, understand
from retrieval.rank.analysis import analyse
from retrieval.records.answer import Answer, AnswerOptions, Turn
from retrieval.records.base import Progress, no_progress
from retrieval.records.documents import AddOutcome, Document
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions, GraphTrace
from retrieval.records.grid import GridCell
from retrieval.records.overview import Cast, DocumentChanges, EntityProfile, Theme
from retrieval.records.search import QueryAnalysis, SearchOptions, SearchResult
from retrieval.resources import Resources, Stores
from retrieval.settings import Settings, load_settings
from retrieval.stores.preferences import Preferences

if TYPE_CHECKING:
    from retrieval.answer.stream import AnswerStream
    from retrieval.judging.answers import Answers
    from retrieval.overview.facade import Overview
    from retrieval.overview.grid import ReviewTables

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

    def close(self) -> None:
        self._resources.stores.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def add(
        self,
        *paths: str | os.PathLike[str],
        password: str | None = None,
        sync: bool = False,
        progress: Progress = no_progress,
    ) -> list[AddOutcome]:
        """Add files and folders. A file that cannot be read gives a failed outcome, and the rest go on.

        A document that its file or folder no longer holds is kept, with the outcome "gone". `sync` removes it.
        """
        from retrieval.ingest.pipeline import add_sources
        from retrieval.ingest.sources import read_paths

        return add_sources(self._resources, read_paths(map(Path, paths), password, progress), progress, sync=sync)

    def remove(self, *documents: str, with_quotes: bool = False, progress: Progress = no_progress) -> list[Document]:
        """Remove documents, by id or title, with all that is known only from them.

        Judgments and findings that quote them stay, which each one's `warnings` then says, unless `with_quotes`.
        """
        from retrieval.upkeep.documents import remove_documents

        removed, notes = remove_documents(self._resources, documents, progress, with_quotes=with_quotes)
        return [document.model_copy(update={"warnings": notes}) for document in removed]

    def documents(self) -> list[Document]:
        with self._resources.catalog.snapshot() as tables:
            return list(tables.documents.all().values())

    def search(self, query: str, filters: Filters | None = None, options: SearchOptions | None = None) -> SearchResult:
        """Rank passages by the strategy that `options` names."""
        from retrieval.rank.search import search_documents

        chosen = self._preferences.with_tuned(options or SearchOptions())
        return self._with_question(query, filters, lambda search, asked: search_documents(search, asked, chosen))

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
        return self._with_question(query, filters, analyse)

    def graph(
        self,
        question: str,
        filters: Filters | None = None,
        options: GraphOptions | None = None,
        *,
        progress: Progress = no_progress,
    ) -> GraphTrace:
        """Search the knowledge graph: seeds, sub-graph, heat, paths and facts. `progress` is told each step read."""
        from retrieval.graph.search import import_libraries, search_graph

        import_libraries()
        chosen, matching = self._preferences.with_tuned(options or GraphOptions()), self._preferences.tuned()
        return self._with_question(
            question, filters, lambda search, asked: search_graph(search, asked, chosen, matching), progress
        )

    def connect(
        self, start: str, end: str, filters: Filters | None = None, options: GraphOptions | None = None, count: int = 3
    ) -> GraphTrace:
        """The best `count` paths between two entities, given by name or id."""
        from retrieval.graph.search import connect, import_libraries

        import_libraries()
        if not 1 <= count <= _MAX_PATHS:
            raise InputError(f"Ask for 1 to {_MAX_PATHS} paths, not {count}.")
        start, end = checked_query(start), checked_query(end)
        chosen = self._preferences.with_tuned(options or GraphOptions())
        return run_search(
            self._resources, filters or Filters(), lambda search: connect(search, start, end, count, chosen)
        )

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
        *,
        progress: Progress = no_progress,
    ) -> "AnswerStream":
        """Gather the context now. Nothing is written until the stream is read."""
        from retrieval.answer.pipeline import AnswerRequest, begin_answer

        defaults = self._preferences.with_tuned(GraphOptions()), self._preferences.tuned()
        request = AnswerRequest(checked_query(question), options or AnswerOptions(), tuple(history), *defaults)
        return begin_answer(self._resources, filters or Filters(), request, progress)

    def themes(self, filters: Filters | None = None) -> list[Theme]:
        """What the documents are about, the largest theme first. An LLM, if one is chosen, writes the summaries."""
        overview = self._overview()
        return overview.written(overview.theme_map(filters or Filters()).themes)

    def profile(self, entity: str, filters: Filters | None = None) -> EntityProfile:
        """What the documents say of an entity, given by name or id: its facts, its documents and its timeline."""
        return self._overview().profile(entity, filters or Filters())

    def cast(self, *types: str, filters: Filters | None = None, limit: int = 50) -> Cast:
        """The most mentioned entities of these types, by default people, and the relations among them."""
        return self._overview().cast(types or ("person",), filters or Filters(), limit)

    def grid(
        self,
        questions: Iterable[str],
        filters: Filters | None = None,
        *,
        go_ahead: bool = False,
        progress: Progress = no_progress,
    ) -> list[GridCell]:
        """A short answer to each question from each document, with the documents in date order.

        A question can begin with "number:", "date:" or "yes or no:", and "field: Label" copies a field. Only new cells
        are read. With over 1,000 of them, an error says how long it would take, unless you `go_ahead`.
        """
        return self._overview().grid(questions, filters or Filters()).fill(progress, go_ahead=go_ahead)

    @property
    def tables(self) -> "ReviewTables":
        """Grids that are saved under a name."""
        from retrieval.overview.grid import ReviewTables

        return ReviewTables(self._resources.catalog)

    @property
    def answers(self) -> "Answers":
        """Confirming and correcting short answers, and scoring readers on them."""
        from retrieval.judging.answers import Answers

        return Answers(self._resources)

    def changes(self, before: str, after: str, topic: str = "") -> DocumentChanges:
        """The sentences added, removed and reworded between two documents, given by id or title."""
        return self._overview().changes(before, after, topic)

    def _overview(self) -> "Overview":
        from retrieval.overview.facade import Overview

        return Overview(self._resources)

    def _with_question[T](
        self,
        text: str,
        filters: Filters | None,
        step: Callable[[SearchContext, Question], T],
        progress: Progress = no_progress,
    ) -> T:
        """Make the question's record, within the filters, and hand it to a step."""
        text = checked_query(text)
        return run_search(
            self._resources, filters or Filters(), lambda search: step(search, understand(search, text)), progress
        )
