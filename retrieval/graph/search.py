"""Graph search, from a question to its trace."""

from concurrent.futures import ThreadPoolExecutor

from retrieval.graph.exploration import Exploration, Timings, explore, find_starts, understand
from retrieval.graph.garbage import collection_paused
from retrieval.graph.global_search import global_hits, start_global_search
from retrieval.graph.selection import choose_facts, without_repeats
from retrieval.graph.tracing import Tracer
from retrieval.index.context import SearchContext
from retrieval.index.lookup import Query
from retrieval.index.strength import weakness_notices
from retrieval.records.graph import Fact, GraphOptions, GraphTrace
from retrieval.records.search import SearchOptions


def search_graph(context: SearchContext, text: str, options: GraphOptions, matching: SearchOptions) -> GraphTrace:
    """`matching` says how the passages that PageRank restarts on are found."""
    if context.is_empty:
        return GraphTrace(
            question=text, options=options, notices=tuple(context.notices), emptied_by=context.scope.emptied_by
        )
    timings = Timings()
    with timings.of("total"), ThreadPoolExecutor(1) as pool:
        with timings.of("sub-queries"):
            question = understand(context, Query(text), options)
        with timings.of("seeds"):
            starts = find_starts(context, question, options, matching)
        themes = question.sub_queries.themes
        sentences = start_global_search(context, themes, pool)
        with collection_paused():
            found = explore(context, question, starts, options, timings)
            with timings.of("sources"):
                tracer = Tracer(context, found)
                trace = tracer.trace(text, options)
        with timings.of("paths"):
            paths, destinations = _paths(context, found, tracer, options)
        with timings.of("facts"):
            candidates = dict(zip(themes, sentences.result(), strict=True))
            facts = _facts(context, text, found, tracer, paths, candidates, options.max_facts)
    context.notices += weakness_notices(context, text, [scored.id for scored in starts.matching_passages])
    return trace.model_copy(
        update={
            "sub_queries": question.sub_queries,
            "destinations": destinations,
            "paths": tuple(paths),
            "facts": tuple(facts),
            "timings": timings.seconds,
            "notices": tuple(context.notices),
        }
    )


def _paths(
    context: SearchContext, found: Exploration, tracer: Tracer, options: GraphOptions
) -> tuple[list[Fact], tuple[str, ...]]:
    """Between the named entities first, then to each destination; and the destinations."""
    facts, numbering = tracer.connecting_facts(), found.weigher.numbering
    if found.connections and not facts:
        context.notices.append("No chain of relations joins the entities that the question names.")
    seeds = numbering.of(seed.id for seed in found.starts.seeds).tolist()
    to_hottest = tracer.costs.to_hottest(seeds, found.heat, options.destinations)
    known = {fact.id for fact in facts}
    facts += [fact for fact in tracer.path_facts(to_hottest) if fact.id not in known]
    return facts, tuple(numbering.named(path[-1] for path in to_hottest))


def _facts(
    context: SearchContext,
    question: str,
    found: Exploration,
    tracer: Tracer,
    paths: list[Fact],
    candidates: dict[str, set[str]],
    count: int,
) -> list[Fact]:
    local = without_repeats(paths)
    shown = {step.edge.description for fact in local for step in fact.steps}
    passage_scores = {scored.id: scored.score for scored in found.starts.matching_passages}
    hits = global_hits(context, found.weigher, candidates, passage_scores, shown)
    facts = [*local, *(tracer.global_fact(arcs) for arcs in hits)]
    relevance = {
        fact.id: fact.semantic_score + max(passage_scores.get(source.passage_id, 0.0) for source in fact.sources) / 2
        for fact in facts
    }
    return choose_facts(context, question, facts, relevance, count)
