"""Graph search, from a question to its trace: seeds, answer, links, sub-graph, heat, paths and facts."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

import numpy as np

from retrieval.arrays import Floats
from retrieval.errors import InputError
from retrieval.graph.adjacency import adjacency_of
from retrieval.graph.arcs import Arcs
from retrieval.graph.links import ArcPath, find_links
from retrieval.graph.ordering import answer_facts, doubts_of, in_order, link_facts, unlinked
from retrieval.graph.pagerank import spread_heat
from retrieval.graph.paths import links_between, to_hottest
from retrieval.graph.seeds import Start, Starts, choose_starts
from retrieval.graph.selection import choose_facts, topic_matches, topic_sentences, without_repeats
from retrieval.graph.statements import ends_of
from retrieval.graph.subgraph import SubGraph, grow_subgraph
from retrieval.graph.trace import Tracer, trace_size
from retrieval.graph.ways import ways_of
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.context import SearchContext
from retrieval.index.names import find_entities
from retrieval.providers.cross_encoder import load_cross_encoder
from retrieval.providers.parser import load_parser
from retrieval.providers.reader_files import start_fetching
from retrieval.question.focus import focused
from retrieval.question.question import Question, understand
from retrieval.question.sub_queries import sub_queries_of
from retrieval.reading.answering import find_answer
from retrieval.reading.outcome import Outcome
from retrieval.records.graph import GraphOptions, GraphTrace
from retrieval.records.search import SearchOptions
from retrieval.stores.milvus import LAYOUTS
from retrieval.stores.tables.entities import EntityRow


def import_libraries() -> None:
    """The slow imports that every graph search needs. Made first, they pass while the embedded stores start."""
    import_module("scipy.sparse.csgraph")
    import_module("falkordb")


def search_graph(
    search: SearchContext, question: Question, options: GraphOptions, matching: SearchOptions
) -> GraphTrace:
    """`matching` says how the passages that PageRank restarts on are found. Answers share the cached trace."""
    if search.is_empty:
        notices, emptied_by = tuple(search.notices), search.scope.emptied_by
        return GraphTrace(question=question.text, options=options, notices=notices, emptied_by=emptied_by)
    return search.cached(
        ("graph", question.text, options), lambda: _search(search, question, options, matching), trace_size
    )[0]


def _search(search: SearchContext, question: Question, options: GraphOptions, matching: SearchOptions) -> GraphTrace:
    timings = dict[str, float]()
    with _timed(timings, "answer"):
        outcome = _read(search, question, options) if options.answer else Outcome()
    meant = focused(search, question) if options.focus else (search, question, None)
    search, question, focus = meant if meant[2] and outcome.lies_within(meant[2]) else (search, question, None)
    search.note(*search.resources.indexes.connector.graph_notices)
    with _timed(timings, "total"):
        with _timed(timings, "sub-queries"):
            sub_queries = sub_queries_of(search, question)
        with _timed(timings, "seeds"):
            graph = WeightedGraph(search, question, options)
            starts = choose_starts(graph, sub_queries.entities, matching)
            # Milvus looks for them while the sub-graph grows.
            topics = topic_matches(search, sub_queries.topics, starts.passages)
        with _timed(timings, "sub-graph"):
            ways = ways_of(graph, outcome)
            links = links_between(graph, starts)
            subgraph = grow_subgraph(graph, starts.restart, [*_relations(links), *(way.relations for way in ways)])
        with _timed(timings, "pagerank"):
            heat = heat_of(graph, starts, subgraph)
        with _timed(timings, "paths"):
            tracer, ends, doubts = Tracer(graph, heat), ends_of(graph), doubts_of(graph, starts, outcome)
            answering = answer_facts(graph, tracer, outcome, ways, ends, doubts)
            hottest = to_hottest(graph, starts, subgraph.relations, heat)
            onward = list(filter(None, (tracer.route_fact(route, doubts) for route in hottest)))
            paths = in_order(graph, answering, link_facts(graph, tracer, links, ends, doubts), onward)
        with _timed(timings, "facts"):
            facts = without_repeats(paths)
            facts += [tracer.sentence_fact(arcs, doubts) for arcs in topic_sentences(graph, topics, facts)]
            facts = choose_facts(search, question, facts, starts.passages, options.max_facts)
        with _timed(timings, "sources"):
            trace = tracer.trace(starts, subgraph, paths)
    timings["total"] += timings["answer"]
    found = {
        "focus": focus,
        "sub_queries": sub_queries,
        "destinations": tuple(graph.adjacency.named(route.nodes[-1] for route in hottest)),
        "facts": tuple(facts),
        "unlinked": unlinked([span.text for span in question.linked or ()], paths),
        "timings": timings,
        "notices": tuple(search.notices),
    }
    return trace.model_copy(update=vars(outcome.record) | found)


def _read(search: SearchContext, question: Question, options: GraphOptions) -> Outcome:
    allows = WeightedGraph(search, question, options).allows
    return find_answer(search, question, focus=options.focus, go_ahead=options.go_ahead, allows=allows)


def passage_heat(
    search: SearchContext, question: Question, options: GraphOptions, matching: SearchOptions
) -> dict[str, float]:
    """The heat of the trace's passages, without the work of reading for an answer or of making records."""
    graph = WeightedGraph(search, question, options)
    starts = choose_starts(graph, sub_queries_of(search, question).entities, matching)
    subgraph = grow_subgraph(graph, starts.restart, _relations(links_between(graph, starts)))
    heat = heat_of(graph, starts, subgraph)
    return dict(zip(graph.adjacency.named(subgraph.passages), heat[subgraph.passages].tolist(), strict=True))


def connect(search: SearchContext, start: str, end: str, count: int, options: GraphOptions) -> GraphTrace:
    """The best paths between two entities, given by name or id."""
    one, other = _entity(search, start), _entity(search, end)
    if one.id == other.id:
        raise InputError(f"Both ends are the same entity, “{one.name}”. Choose two different ones.")
    question = understand(search, f"How does {one.name} relate to {other.name}?")
    graph = WeightedGraph(search, question, options.model_copy(update={"pinned": (one.id, other.id)}))
    starts = Starts([Start(row.id, "pinned", 0.5) for row in (one, other)], {}, {one.id: 0.5, other.id: 0.5})
    links = [find_links(graph, graph.adjacency.numbers[one.id], graph.adjacency.numbers[other.id], count)]
    subgraph = grow_subgraph(graph, starts.restart, _relations(links))
    tracer = Tracer(graph, heat_of(graph, starts, subgraph))
    paths = link_facts(graph, tracer, links, ends_of(graph), ())
    found = {
        "options": options,
        "facts": tuple(paths),
        "unlinked": unlinked([one.name, other.name], paths),
        "notices": tuple(search.notices),
    }
    return tracer.trace(starts, subgraph, paths).model_copy(update=found)


def preload(search: SearchContext) -> None:
    """Do the work that only a first question does, with nothing sent to any service."""
    import_libraries()
    adjacency_of(search.tables)
    # The embedded Milvus sorts a field's postings when it is first searched.
    for layout in LAYOUTS:
        for field in layout.sparse:
            next(search.stores.vectors.matching(layout, field, [{"a": 1.0}], 1))
    settings = search.resources.settings
    load_cross_encoder(settings.reranker_model)
    load_parser(settings.parser_model)
    start_fetching(settings.reader_model)


def heat_of(graph: WeightedGraph, starts: Starts, subgraph: SubGraph) -> Floats:
    """For every node of the library, by number."""
    heat = np.zeros(len(graph.adjacency.ids))
    if not starts.restart:
        return heat
    nodes = np.concatenate([subgraph.entities, subgraph.passages])
    restart = np.zeros(len(nodes))
    restart[nodes.searchsorted(graph.adjacency.numbered(starts.restart))] = list(starts.restart.values())
    here, there, weights = (
        np.concatenate([subgraph.relations.best[field], subgraph.mentions[field]])
        for field in ("here", "there", "weight")
    )
    heat[nodes] = spread_heat(
        nodes.searchsorted(here), nodes.searchsorted(there), weights, restart, graph.options.damping
    )
    return heat


def _relations(links: Sequence[Sequence[ArcPath]]) -> list[Arcs]:
    return [route.relations for routes in links for route in routes]


def _entity(search: SearchContext, name_or_id: str) -> EntityRow:
    found = search.tables.entities.get(
        find_entities(search.tables, name_or_id, search.scope.passages), search.scope.passages
    )
    if not found:
        where = "" if search.scope.passages is None else " in the passages that the filters leave"
        raise InputError(f"There is no entity called {name_or_id!r}{where}.")
    return max(found.values(), key=lambda row: row.passages)


@contextmanager
def _timed(timings: dict[str, float], step: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    timings[step] = time.perf_counter() - started
