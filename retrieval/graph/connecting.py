"""The best few paths between any two entities, as a trace."""

from retrieval.errors import InputError
from retrieval.graph.bridges import distinct_paths, find_bridges
from retrieval.graph.heat import spread_heat
from retrieval.graph.paths import cost_graph
from retrieval.graph.subgraph import grow_subgraph
from retrieval.graph.tracing import Tracer
from retrieval.graph.weighing import Weigher
from retrieval.records.graph import GraphOptions, GraphTrace, Seed
from retrieval.search.context import SearchContext
from retrieval.search.names import find_entities
from retrieval.stores.tables.entities import EntityRow


def connect(context: SearchContext, start: str, end: str, count: int, options: GraphOptions) -> GraphTrace:
    """`start` and `end` are names or ids."""
    one, other = _entity(context, start), _entity(context, end)
    if one.id == other.id:
        raise InputError(f"{start!r} and {end!r} are the same entity. Choose two different ones.")
    question = f"How does {one.name} relate to {other.name}?"
    restart = {one.id: 0.5, other.id: 0.5}
    weigher = Weigher(context, question, options, restart)
    subgraph = grow_subgraph(weigher, restart, options)
    subgraph.add_relations(find_bridges(weigher, one.id, other.id, count))
    heat = spread_heat(subgraph.network(), restart, options.damping)
    tracer = Tracer(context, subgraph, heat, restart)
    paths = distinct_paths(weigher, subgraph, cost_graph(subgraph.relation_weights()), (one.id, other.id), count)
    facts = tuple(tracer.path_facts(paths, connects_named=True))
    if not facts:
        context.notices.append("No chain of relations joins these two entities.")
    return GraphTrace(
        question=question,
        options=options,
        seeds=tuple(Seed(id=row.id, name=row.name, reason="pinned") for row in (one, other)),
        nodes=tracer.nodes,
        passages=tracer.passages(),
        edges=tuple(tracer.edges.values()),
        mentions=tracer.mentions(),
        paths=facts,
        facts=facts,
        notices=tuple(context.notices),
    )


def _entity(context: SearchContext, name_or_id: str) -> EntityRow:
    found = context.tables.entities.get(find_entities(context.tables, name_or_id), context.scope.passages)
    if not found:
        where = "" if context.scope.passages is None else " in the passages that the filters leave"
        raise InputError(f"There is no entity called {name_or_id!r}{where}.")
    return max(found.values(), key=lambda row: row.passages)
