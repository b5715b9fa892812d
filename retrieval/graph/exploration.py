"""From a question to heat. The `graph` strategy ranks passages by it, and the graph search draws it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from retrieval.graph.bridges import find_bridges
from retrieval.graph.heat import spread_heat
from retrieval.graph.pairs import pairs_to_connect
from retrieval.graph.seeds import Start, choose_seeds, named_entities, restart_shares
from retrieval.graph.sub_queries import split_question
from retrieval.graph.subgraph import SubGraph, grow_subgraph
from retrieval.graph.weighing import Weigher
from retrieval.records.graph import GraphOptions, SubQueries
from retrieval.records.search import SearchOptions
from retrieval.search.context import SearchContext
from retrieval.search.fusion import Scored
from retrieval.search.lookup import Query, hybrid_search
from retrieval.search.names import NameSpan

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
class Exploration:
    seeds: Sequence[Start]
    matching_passages: Sequence[Scored]
    restart: dict[str, float]
    # How many paths are wanted between each two entities that were named or pinned.
    connections: dict[tuple[str, str], int]
    weigher: Weigher
    subgraph: SubGraph
    heat: dict[str, float]


def understand(context: SearchContext, query: Query, options: GraphOptions) -> Question:
    named = named_entities(context, query.text, options)
    sub_queries = split_question(context, query.text, named)
    context.embed([query.text, query.embedded_text, *sub_queries.entities, *sub_queries.themes])
    return Question(query, named, sub_queries)


def explore(
    context: SearchContext, question: Question, options: GraphOptions, matching: SearchOptions, timings: Timings
) -> Exploration:
    with timings.of("seeds"):
        seeds = choose_seeds(context, question.named, question.sub_queries.entities, options)
        passages = hybrid_search(context, question.query, _MATCHING_PASSAGES, matching)
        restart = restart_shares(seeds, passages)
    with timings.of("sub-graph"):
        asked_for = [seed.id for seed in seeds if seed.reason != "matched"]
        weigher = Weigher(context, question.query.text, options, asked_for)
        subgraph = grow_subgraph(weigher, restart, options)
        connections = pairs_to_connect(context, question.named, seeds, weigher)
        for (start, end), count in connections.items():
            subgraph.add_relations(find_bridges(weigher, start, end, count))
        network = subgraph.network()
    with timings.of("pagerank"):
        heat = spread_heat(network, restart, options.damping) if restart else {}
    return Exploration(seeds, passages, restart, connections, weigher, subgraph, heat)
