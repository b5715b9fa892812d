"""A library's overview, in one place."""

import threading
import time
from collections import Counter
from collections.abc import Collection, Iterable

from retrieval.errors import InputError
from retrieval.graph.search import search_graph
from retrieval.index.context import checked_query, run_search
from retrieval.index.descriptions import describe_entities
from retrieval.index.fields import distinct_columns
from retrieval.index.scope import documents_in, resolve_scope
from retrieval.overview.changes import compare_documents
from retrieval.overview.duplicates import likely_duplicates
from retrieval.overview.entities import cast_of, profile_of
from retrieval.overview.grid import Grid, grid_table, in_date_order
from retrieval.overview.kept_themes import kept_theme_map
from retrieval.overview.questions import read_overview_question
from retrieval.overview.suggestions import answered, candidates
from retrieval.overview.themes import theme_map, with_written_summaries
from retrieval.question.question import understand
from retrieval.records.base import Progress, no_progress
from retrieval.records.documents import Document
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions, GraphTrace
from retrieval.records.overview import Cast, DocumentChanges, EntityProfile, Theme, ThemeMap
from retrieval.resources import Resources
from retrieval.stores.preferences import Preferences

__all__ = ["Grid", "Overview", "grid_table"]

_NO_FILTERS = Filters()
_MOST_LISTED = 5_000
_SUGGESTED = "suggested questions"
_SECONDS_BETWEEN_LOOKS = 0.2


class Overview:
    def __init__(self, resources: Resources) -> None:
        self._resources, self._catalog = resources, resources.catalog
        self._suggesting = threading.Lock()

    def theme_map(self, filters: Filters = _NO_FILTERS) -> ThemeMap:
        """With quoted summaries. It needs no store but the catalog, and no model."""
        return kept_theme_map(self._resources, filters)

    def written(self, themes: Iterable[Theme]) -> list[Theme]:
        """The same themes with summaries by the LLM, if one is chosen."""
        if (llm := self._resources.llm) is None:
            return list(themes)
        with self._catalog.snapshot() as tables:
            return with_written_summaries(tables, llm, list(themes))

    def theme(self, theme_id: str, filters: Filters = _NO_FILTERS) -> Theme | None:
        """The theme that this id now stands for: its own, or the one that has its passages since a change."""
        with self._catalog.snapshot() as tables:
            top = theme_map(tables, resolve_scope(tables, filters)).themes
            themes = {theme.id: theme for theme in (*top, *(part for theme in top for part in theme.themes))}
            if theme_id in themes:
                return themes[theme_id]
            wanted = resolve_scope(tables, Filters(themes=(theme_id,)))
            return next((t for t in themes.values() if resolve_scope(tables, Filters(themes=(t.id,))) == wanted), None)

    def theme_name(self, theme_id: str) -> str:
        if theme := self.theme(theme_id):
            return theme.name
        parts = self.theme_map(Filters(themes=(theme_id,))).themes
        return "; ".join(part.name for part in parts[:2]) or "one that is no longer in the library"

    def suggested_questions(
        self, filters: Filters = _NO_FILTERS, count: int = 4, progress: Progress = no_progress
    ) -> list[str]:
        """Each has been put to the graph search, and has a stated path for its answer."""
        while True:
            with self._catalog.snapshot() as tables:
                known: list[str] | None = tables.cache.held((_SUGGESTED, resolve_scope(tables, filters), count))
            if known is not None:
                return known
            # Tabs that open together would each do the same seconds of work, so they take turns.
            if self._suggesting.acquire(blocking=False):
                break
            progress("Waiting for another's suggestions", 0, 1)
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        try:
            with self._catalog.snapshot() as tables:
                scope, cache = resolve_scope(tables, filters), tables.cache
                suggestions = candidates(tables, scope, theme_map(tables, scope).themes[: 3 * count], progress)
            found = answered(suggestions, lambda question: self._search_graph(question, filters, progress), count)
            cache.put((_SUGGESTED, scope, count), found)
            return found
        finally:
            self._suggesting.release()

    def is_overview_question(self, question: str, filters: Filters = _NO_FILTERS) -> bool:
        """Whether it asks about a whole library, document or chapter, so that `ask` answers it and no path does."""
        with self._catalog.snapshot() as tables:
            return read_overview_question(tables, resolve_scope(tables, filters), checked_query(question)) is not None

    def profile(self, entity: str, filters: Filters = _NO_FILTERS) -> EntityProfile:
        with self._catalog.snapshot() as tables:
            scope = resolve_scope(tables, filters)
            profile = profile_of(tables, scope, checked_query(entity))
            others = describe_entities(tables, likely_duplicates(tables, profile.entity.id), scope)
        return profile.model_copy(update={"duplicates": tuple(others.values())})

    def cast(self, types: Collection[str], filters: Filters = _NO_FILTERS, limit: int = 50) -> Cast:
        if not 1 <= limit <= _MOST_LISTED:
            raise InputError(f"Ask for 1 to {_MOST_LISTED:,} entities, not {limit:,}.")
        with self._catalog.snapshot() as tables:
            return cast_of(tables, resolve_scope(tables, filters), types, limit)

    def documents(self, filters: Filters = _NO_FILTERS) -> list[Document]:
        """In date order, as the grid's rows are."""
        with self._catalog.snapshot() as tables:
            return in_date_order(tables, filters)

    def fields(self, filters: Filters = _NO_FILTERS) -> dict[str, int]:
        """By label, how many of the documents have filled each field in, the commonest first."""
        with self._catalog.snapshot() as tables:
            ids = documents_in(tables, resolve_scope(tables, filters))
            held = (
                column.label
                for column in distinct_columns(tables)
                for id_ in column.entries
                if id_ in ids and column.filled(id_)
            )
            return dict(Counter(held).most_common(_MOST_LISTED))

    def grid(self, questions: Iterable[str], filters: Filters = _NO_FILTERS) -> Grid:
        """Nothing is read until it is filled."""
        return Grid(self._resources, questions, filters)

    def changes(self, before: str, after: str, topic: str = "") -> DocumentChanges:
        topic = checked_query(topic) if topic.strip() else ""
        with self._catalog.snapshot() as tables:
            return compare_documents(tables, tables.documents.find(before), tables.documents.find(after), topic)

    def _search_graph(self, text: str, filters: Filters, progress: Progress) -> GraphTrace:
        """With no LLM, since the user has not asked anything yet."""
        local = Resources(self._resources.stores, self._resources.settings.model_copy(update={"llm": "none"}))
        preferences = Preferences(self._catalog)
        options = preferences.with_tuned(GraphOptions()), preferences.tuned()
        return run_search(
            local, filters, lambda search: search_graph(search, understand(search, text), *options), progress
        )
