"""The best few paths between any two entities, as a trace."""

from retrieval.errors import InputError
from retrieval.graph.exploration import Starts, Timings, explore_from
from retrieval.graph.seeds import Start
from retrieval.graph.tracing import Tracer
from retrieval.graph.weighing import Weigher
from retrieval.index.context import SearchContext
from retrieval.index.names import find_entities
from retrieval.records.graph import GraphOptions, GraphTrace
from retrieval.stores.tables.entities import EntityRow


def connect(context: SearchContext, start: str, end: str, count: int, options: GraphOptions) -> GraphTrace:
    """`start` and `end` are names or ids."""
    one, other = _entity(context, start), _entity(context, end)
    if one.id == other.id:
        raise InputError(f"{start!r} and {end!r} are the same entity. Choose two different ones.")
    question = f"How does {one.name} relate to {other.name}?"
    starts = Starts([Start(row.id, "pinned", 0.5) for row in (one, other)], (), {one.id: 0.5, other.id: 0.5})
    weigher = Weigher(context, question, options, starts.restart)
    ends = (weigher.numbering.numbers[one.id], weigher.numbering.numbers[other.id])
    tracer = Tracer(context, explore_from(context, weigher, starts, {ends: count}, options, Timings()))
    facts = tuple(tracer.connecting_facts())
    if not facts:
        context.notices.append("No chain of relations joins these two entities.")
    update = {"paths": facts, "facts": facts, "notices": tuple(context.notices)}
    return tracer.trace(question, options).model_copy(update=update)


def _entity(context: SearchContext, name_or_id: str) -> EntityRow:
    found = context.tables.entities.get(find_entities(context.tables, name_or_id), context.scope.passages)
    if not found:
        where = "" if context.scope.passages is None else " in the passages that the filters leave"
        raise InputError(f"There is no entity called {name_or_id!r}{where}.")
    return max(found.values(), key=lambda row: row.passages)
