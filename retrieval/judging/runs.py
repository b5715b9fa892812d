"""What each contender ranks for each question: searched once in a revision of the library, or read from a saved run."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Protocol, get_args

from retrieval.errors import InputError
from retrieval.judging.grades import checked_name
from retrieval.judging.items import fact_item, load_items, locate
from retrieval.records.base import Progress, no_progress
from retrieval.records.evaluation import MAX_DEPTH
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions, GraphTrace
from retrieval.records.judging import Contender, Item, JudgedQuestion, Ranked, RankedItem, RankedList, SavedRun, now
from retrieval.records.search import SearchOptions, SearchResult, Strategy
from retrieval.resources import Resources
from retrieval.stores.tables import Tables

BUILT_IN: dict[Ranked, dict[str, SearchOptions]] = {
    "passages": {strategy: SearchOptions(strategy=strategy) for strategy in get_args(Strategy)},
    "facts": {
        "graph": SearchOptions(strategy="graph"),
        "graph-1-hop": SearchOptions(strategy="graph", depth=1),
        "graph-3-hops": SearchOptions(strategy="graph", depth=3),
    },
}
_GRAPH_FIELDS = {"depth": "hops", "damping": "damping", "edge_types": "relation_types"}


class Searcher(Protocol):
    def search(self, query: str, filters: Filters | None, options: SearchOptions | None, /) -> SearchResult: ...

    def graph(self, question: str, filters: Filters | None, options: GraphOptions | None, /) -> GraphTrace: ...


class Runs:
    def __init__(self, resources: Resources, searcher: Searcher) -> None:
        self._resources, self._catalog, self._searcher = resources, resources.catalog, searcher

    def contenders(self, ranked: Ranked) -> dict[str, Contender]:
        """By name: the strategies, the saved settings and the saved runs that rank this kind of item."""
        settings = {n: o for n, o in self.saved_settings().items() if ranked == "passages" or o.strategy == "graph"}
        runs = {name: None for name, run in self.saved().items() if run.ranked == ranked}
        return {name: Contender(name, options) for name, options in {**BUILT_IN[ranked], **settings, **runs}.items()}

    def named(self, names: Iterable[str], ranked: Ranked) -> list[Contender]:
        known, names = self.contenders(ranked), list(dict.fromkeys(names))
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"Nothing called {unknown[0]!r} ranks {ranked}. Choose from: {', '.join(known)}.")
        return [known[name] for name in names]

    def searches_due(
        self, contenders: Iterable[Contender], questions: Collection[JudgedQuestion], ranked: Ranked, k: int
    ) -> int:
        recents = [self._recent(options, ranked, k) for _, options in contenders if options is not None]
        return sum(question.text not in recent for recent in recents for question in questions)

    def rank(
        self,
        contender: Contender,
        questions: Collection[JudgedQuestion],
        ranked: Ranked,
        k: int,
        progress: Progress = no_progress,
    ) -> dict[str, RankedList]:
        """By question id. A saved run leaves out the questions that it was not asked."""
        if not 1 <= k <= MAX_DEPTH:
            raise InputError(f"The depth must be from 1 to {MAX_DEPTH}, not {k}.")
        if contender.options is None:
            saved = self._saved_rankings(contender.name)
            return {question.id: saved[question.id] for question in questions if question.id in saved}
        recent = self._recent(contender.options, ranked, k)
        search = self._facts if ranked == "facts" else self._passages
        for done, question in enumerate(questions):
            if question.text not in recent:
                progress(f"Searching with {contender.name}", done, len(questions))
                recent[question.text] = search(question.text, contender.options, k)
        return {question.id: recent[question.text] for question in questions}

    def forget_searches(self) -> None:
        """For when a step fell back, and would work now."""
        with self._catalog.snapshot() as tables:
            tables.cache.get("rankings", dict).clear()

    def items(self, results: Iterable[RankedItem]) -> dict[str, Item]:
        """By id. A passage that has been removed since the search is missing."""
        carried = {result.item_id: result.item for result in results}
        with self._catalog.snapshot() as tables:
            found = load_items(tables, [id_ for id_, item in carried.items() if item is None])
        return found | {id_: item for id_, item in carried.items() if item}

    def saved(self) -> dict[str, SavedRun]:
        with self._catalog.snapshot() as tables:
            return tables.runs.all()

    def save(
        self,
        name: str,
        contender: Contender,
        questions: Sequence[JudgedQuestion],
        ranked: Ranked,
        k: int,
        progress: Progress = no_progress,
    ) -> None:
        """Keep what it ranks today, with the text, to compare with after the library or its settings have changed."""
        with self._catalog.snapshot() as tables:
            name = free_name(tables, name)
        if contender.options is None or not questions:
            raise InputError("A run needs a strategy or saved settings, and at least one question.")
        rankings = self.rank(contender, questions, ranked, k, progress)
        items = self.items(result for ranking in rankings.values() for result in ranking.results)
        results = {
            question_id: [(result.item_id, result.score) for result in ranking.results if result.item_id in items]
            for question_id, ranking in rankings.items()
        }
        options = _as_run(contender.options, k).model_dump_json(exclude_unset=True)
        with self._catalog.writing() as tables:
            tables.items.put(items.values())
            tables.runs.put(SavedRun(free_name(tables, name), ranked, options, now()), results)

    def saved_settings(self) -> dict[str, SearchOptions]:
        with self._catalog.snapshot() as tables:
            return tables.saved_settings.all()

    def save_settings(self, name: str, options: SearchOptions) -> None:
        with self._catalog.writing() as tables:
            tables.saved_settings.put(free_name(tables, name), options)

    def delete(self, name: str) -> None:
        """The saved run or saved settings of this name."""
        with self._catalog.writing() as tables:
            tables.saved_settings.delete(name)
            tables.runs.delete(name)
            tables.items.drop_unused()

    def _recent(self, options: SearchOptions, ranked: Ranked, k: int) -> dict[str, RankedList]:
        llm = self._resources.llm
        key = (options, frozenset(options.model_fields_set), ranked, k, llm.name if llm else None)
        with self._catalog.snapshot() as tables:
            rankings: dict[Hashable, dict[str, RankedList]] = tables.cache.get("rankings", dict)
        return rankings.setdefault(key, {})

    def _passages(self, text: str, options: SearchOptions, k: int) -> RankedList:
        found = self._searcher.search(text, None, _as_run(options, k))
        return RankedList(
            tuple(RankedItem(h.id, h.document_id, h.external_id, h.score) for h in found.hits), found.notices
        )

    def _facts(self, text: str, options: SearchOptions, k: int) -> RankedList:
        given = {
            field: getattr(options, name) for name, field in _GRAPH_FIELDS.items() if name in options.model_fields_set
        }
        trace = self._searcher.graph(text, None, GraphOptions(max_facts=k, **given))
        items = {item.id: item for item in map(fact_item, trace.facts)}
        results = (RankedItem(item.id, "", None, 1 / rank, item) for rank, item in enumerate(items.values(), 1))
        return RankedList(tuple(results), trace.notices)

    def _saved_rankings(self, name: str) -> Mapping[str, RankedList]:
        with self._catalog.snapshot() as tables:
            memory: dict[Hashable, dict[str, RankedList]] = tables.cache.get("saved runs", dict)
            run = tables.runs.all().get(name)
            if run not in memory:
                memory[run] = _read_run(tables, name)
            return memory[run]


def free_name(tables: Tables, name: str) -> str:
    """Strategies, saved settings and saved runs are chosen from one list."""
    name = checked_name(name, "run or settings")
    if name in {*BUILT_IN["passages"], *BUILT_IN["facts"], *tables.saved_settings.all(), *tables.runs.all()}:
        raise InputError(f"{name!r} already names a strategy, saved settings or a saved run. Choose another name.")
    return name


def _as_run(options: SearchOptions, k: int) -> SearchOptions:
    """As `hoplight run` searches."""
    return options.model_copy(update={"top_k": k, "one_per_document": True})


def _read_run(tables: Tables, name: str) -> dict[str, RankedList]:
    stored = tables.runs.results(name)
    places = locate(tables, (item_id for ranking in stored.values() for item_id, _ in ranking))

    def result(item_id: str, score: float) -> RankedItem:
        place = places[item_id]
        shown = item_id if place.kind == "document" else place.target
        return RankedItem(shown, place.document_id, place.external_id, score)

    return {id_: RankedList(tuple(result(*entry) for entry in ranking)) for id_, ranking in stored.items()}
