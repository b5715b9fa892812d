"""From a question to the context that answers it."""

from dataclasses import replace
from typing import NamedTuple

from retrieval.answer.assembly import assemble
from retrieval.answer.follow_up import stand_alone
from retrieval.answer.funnel import Funnel
from retrieval.answer.graph_lookup import Found, expand, look_up
from retrieval.answer.ranking import rank_cited, rank_passages
from retrieval.answer.stream import AnswerStream
from retrieval.answer.writing import Writer
from retrieval.errors import InputError
from retrieval.graph.search import search_graph
from retrieval.index.cache import ResultCache
from retrieval.index.context import SearchContext, run_search
from retrieval.index.strength import weakness_notices
from retrieval.providers import bm25
from retrieval.records.answer import Answer, AnswerContext, AnswerOptions, Keywords, Turn
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions, GraphTrace
from retrieval.resources import Resources
from retrieval.text.words import terms
from retrieval.upkeep.preferences import Preferences


class Asked(NamedTuple):
    question: str
    filters: Filters
    options: AnswerOptions
    history: tuple[Turn, ...]


def begin_answer(resources: Resources, asked: Asked, traces: ResultCache[GraphTrace]) -> AnswerStream:
    """The catalog is read here, and never by the stream. `traces` is shared with graph search."""
    if asked.options.mode == "bypass":
        if resources.llm is None:
            raise InputError("The mode bypass asks the LLM alone, and none is chosen. Set HOPLIGHT_LLM.")
        notice = "The LLM answered from its own knowledge. The library was not searched."
        draft = Answer(question=asked.question, rewritten_question=asked.question, mode="bypass", notices=(notice,))
        return AnswerStream(Writer(draft, asked.options, asked.history, resources, {}))
    return run_search(resources, asked.filters, lambda search: _begin(search, asked, traces))


def _begin(search: SearchContext, asked: Asked, traces: ResultCache[GraphTrace]) -> AnswerStream:
    funnel, question, keywords, context = Funnel(), asked.question, Keywords(), AnswerContext()
    if not search.is_empty:
        if asked.history:
            question = stand_alone(search, question, asked.history)
            funnel.passed("Read the conversation", messages=len(asked.history))
        keywords, context = _gather(search, asked._replace(question=question), traces, funnel)
    draft = Answer(
        question=asked.question,
        rewritten_question=question,
        mode=asked.options.mode,
        keywords=keywords,
        context=context,
        funnel=tuple(funnel.steps),
        notices=tuple(dict.fromkeys(search.notices)),
        emptied_by=search.scope.emptied_by,
    )
    passages, words = search.tables.passages, terms(question)
    rarity = dict.fromkeys(words, bm25.idf(0, passages.count())) | passages.idf(words)
    return AnswerStream(Writer(draft, asked.options, asked.history, search.resources, rarity))


def _gather(
    search: SearchContext, asked: Asked, traces: ResultCache[GraphTrace], funnel: Funnel
) -> tuple[Keywords, AnswerContext]:
    question, options = asked.question, asked.options
    trace, keywords, found, cited = GraphTrace(question=question), Keywords(), Found(), dict[str, float]()
    if options.mode != "naive":
        trace = _trace(search, question, asked.filters, traces)
        keywords = _keywords(trace, options)
        funnel.passed("Search the graph", starting_points=len(trace.seeds), facts=len(trace.facts))
        found = look_up(search, keywords, trace, options)
        funnel.passed("Match the keywords", entities=len(found.entities), relations=len(found.relations))
        found = expand(search, question, found, options)
        funnel.passed(
            "Expand in the graph",
            entities=len(found.entities),
            relations=len(found.relations),
            passages=len(found.cited),
        )
        cited = rank_cited(search, question, found.cited)
        funnel.passed("Rank the cited passages", passages=len(cited))
    ranking = rank_passages(search, question, trace, found, cited, options)
    funnel.passed("Choose the passages", passages=len(ranking.passages))
    if options.mode == "naive":
        search.notices += weakness_notices(search, question, [scored.id for scored in ranking.passages])
    context = assemble(search, found, ranking, options)
    funnel.passed(
        "Fit the budget",
        entities=len(context.entities),
        relations=len(context.relations),
        paths=len(context.paths),
        passages=len(context.passages),
        tokens=context.tokens,
    )
    return keywords, context


def _trace(search: SearchContext, question: str, filters: Filters, traces: ResultCache[GraphTrace]) -> GraphTrace:
    """Cached under `Library.graph`'s own key, so that the Knowledge Graph shows this very trace, even with an LLM."""
    preferences, llm = Preferences(search.resources.catalog), search.resources.llm
    options, revision = preferences.with_tuned(GraphOptions()), search.tables.meta.revision
    key = ((question, options), filters, llm.name if llm else None)
    if (trace := traces.get(revision, key)) is None:
        own = replace(search, notices=list(search.notices), fallbacks=list(search.fallbacks))
        trace = search_graph(own, question, options, preferences.tuned())
        if not own.fallbacks:
            traces.put(revision, key, trace)
    search.notices += trace.notices
    return trace


def _keywords(trace: GraphTrace, options: AnswerOptions) -> Keywords:
    """The graph search's sub-queries, unless the caller chose their own."""
    high, low = (tuple(filter(str.strip, given)) for given in (options.hl_keywords, options.ll_keywords))
    return Keywords(high_level=high or trace.sub_queries.themes, low_level=low or trace.sub_queries.entities)
