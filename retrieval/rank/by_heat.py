"""The `graph` strategy: passages by the heat that the Knowledge Graph page draws."""

from retrieval.graph.exploration import Timings, explore, find_starts, understand
from retrieval.index.context import SearchContext
from retrieval.index.fusion import Scored, single
from retrieval.index.lookup import Query, hybrid_search
from retrieval.rank.contract import Ranking
from retrieval.records.graph import GraphOptions
from retrieval.records.search import SearchOptions


def graph(context: SearchContext, query: Query, options: SearchOptions, limit: int) -> Ranking:
    graph_options = GraphOptions(hops=options.depth, damping=options.damping, relation_types=options.edge_types)
    question = understand(context, query, graph_options)
    found = explore(context, question, find_starts(context, question, graph_options, options), graph_options, Timings())
    heated = single("graph", {id_: heat for id_, heat in found.passage_heat().items() if heat > 0})
    if len(heated) >= limit:
        return Ranking(heated)
    # Passages that no heat reached follow in hybrid order, below the coldest that it did.
    scale, reached = (heated[-1].score / 2 if heated else 1.0), {scored.id for scored in heated}
    rest = [
        Scored(scored.id, {name: part * scale for name, part in scored.parts.items()})
        for scored in hybrid_search(context, query, limit, options)
        if scored.id not in reached
    ]
    return Ranking([*heated, *rest])
