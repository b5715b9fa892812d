"""From a question to heat. The `graph` strategy ranks passages by it, and the graph search draws it."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from retrieval.graph.bridges import find_bridges
from retrieval.graph.heat import spread_heat
from retrieval.graph.pairs import Connections, pairs_to_connect
from retrieval.graph.seeds import Start, choose_seeds, is_allowed, named_entities, restart_shares
from retrieval.graph.sub_queries import split_question
from retrieval.graph.subgraph import SubGraph, grow_subgraph
from retrieval.graph.weighing import Weigher
from retrieval.index.context import SearchContext
from retrieval.index.fusion import Scored
from retrieval.index.lookup import Query, hybrid_search
from retrieval.index.names import NameSpan
from retrieval.records.graph import GraphOptions, SubQueries
from retrieval.records.search import SearchOptions

_MATCHING_PASSAGES = 50


@dataclass
class Timings:
    seconds: dict[str, float] = field(default_factory=dict)

    @contextmanager
    def of(self, step: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.seconds[step] = self.seconds.get(step, 0.0) + time.perf_counter() - started


@dataclass(frozen=True)
class Question:
    query: Query
    named: Sequence[NameSpan]
    sub_queries: SubQueries


@dataclass(frozen=True)
class Starts:
    seeds: Sequence[Start]
    matching_passages: Sequence[Scored]
    # PageRank's restart, by entity or passage id.
    restart: Mapping[str, float]


@dataclass(frozen=True)
class Exploration:
    starts: Starts
    connections: Connections
    weigher: Weigher
    subgraph: SubGraph
    # By node number.
    heat: Mapping[int, float]

    def passage_heat(self) -> dict[str, float]:
        return {self.weigher.numbering.ids[node]: self.heat[node] for node in self.subgraph.passages.tolist()}


def understand(context: SearchContext, query: Query, options: GraphOptions) -> Question:
    named = named_entities(context, query.text, options)
    sub_queries = split_question(context, query.text, named)
    context.embed([query.text, query.embedded_text, *sub_queries.entities, *sub_queries.themes])
    return Question(query, named, sub_queries)


def find_starts(context: SearchContext, question: Question, options: GraphOptions, matching: SearchOptions) -> Starts:
    seeds = choose_seeds(context, question.named, question.sub_queries.entities, options)
    passages = hybrid_search(context, question.query, _MATCHING_PASSAGES, matching)
    return Starts(seeds, passages, restart_shares(seeds, passages))


def explore(
    context: SearchContext, question: Question, starts: Starts, options: GraphOptions, timings: Timings
) -> Exploration:
    asked_for = [seed.id for seed in starts.seeds if seed.reason != "matched"]
    with timings.of("sub-graph"):
        weigher = Weigher(context, question.query.text, options, asked_for)
        weigher.fetch(starts.restart)
        connections = pairs_to_connect(context, question.named, starts.seeds, weigher)
    return explore_from(context, weigher, starts, connections, options, timings)


def explore_from(
    context: SearchContext,
    weigher: Weigher,
    starts: Starts,
    connections: Connections,
    options: GraphOptions,
    timings: Timings,
) -> Exploration:
    with timings.of("sub-graph"):
        bridges = [arcs for ends, count in connections.items() for arcs in find_bridges(weigher, ends, count)]
        expanded = [id_ for id_ in options.expanded if is_allowed(context, id_, options)]
        subgraph = grow_subgraph(weigher, starts.restart, expanded, bridges, options)
    with timings.of("pagerank"):
        restart = {weigher.numbering.numbers[id_]: share for id_, share in starts.restart.items()}
        heat = spread_heat(subgraph.nodes(), subgraph.weights(), restart, options.damping) if restart else {}
    return Exploration(starts, connections, weigher, subgraph, heat)
