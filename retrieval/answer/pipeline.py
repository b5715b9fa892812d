"""From a question to the context that answers it."""

from collections.abc import Sequence
from typing import NamedTuple

from retrieval.answer.context import assemble
from retrieval.answer.follow_up import stand_alone
from retrieval.answer.gathering import Found, expand, look_up, rank_cited, rank_passages
from retrieval.answer.stream import AnswerDraft, AnswerStream, Funnel, room_for_context
from retrieval.answer.summaries import draft_summary
from retrieval.answer.wanted import Wanted
from retrieval.errors import InputError
from retrieval.graph.search import search_graph
from retrieval.index.context import SearchContext, run_search
from retrieval.index.passages import weakness_notices
from retrieval.question.focus import focused
from retrieval.question.question import Question, understand
from retrieval.question.wording import is_pleasantry
from retrieval.reading.answering import find_answer
from retrieval.records.answer import Answer, AnswerOptions, Keywords, Turn
from retrieval.records.base import Progress
from retrieval.records.filters import Filters
from retrieval.records.focus import Focus
from retrieval.records.graph import GraphOptions, GraphTrace, ShortAnswer
from retrieval.records.notices import Notice
from retrieval.records.search import SearchOptions
from retrieval.resources import Resources


class AnswerRequest(NamedTuple):
    question: str
    options: AnswerOptions
    history: Sequence[Turn]
    # The library's own defaults, so that the Knowledge Graph shows this very trace.
    graph_options: GraphOptions
    matching: SearchOptions


def begin_answer(resources: Resources, filters: Filters, request: AnswerRequest, progress: Progress) -> AnswerStream:
    """The catalog is read here, and never by the stream."""
    answer = Answer(question=request.question, rewritten_question=request.question, mode=request.options.mode)
    if request.options.mode == "bypass":
        if resources.llm is None:
            raise InputError("The mode bypass asks the LLM alone, and none is chosen. Set HOPLIGHT_LLM.")
        notice = Notice("The LLM answered from its own knowledge. The library was not searched.")
        draft = AnswerDraft(answer.model_copy(update={"notices": (notice,)}))
    elif is_pleasantry(request.question):
        draft = AnswerDraft(answer)
    else:
        draft = run_search(resources, filters, lambda search: _draft(search, answer, request), progress)
    return AnswerStream(draft, request.options, request.history, resources)


def _draft(search: SearchContext, answer: Answer, request: AnswerRequest) -> AnswerDraft:
    if search.is_empty:
        return AnswerDraft(
            answer.model_copy(update={"emptied_by": search.scope.emptied_by, "notices": tuple(search.notices)})
        )
    funnel, text, options = Funnel(), request.question, request.options
    if request.history:
        text, *others = stand_alone(search, text, request.history)
        if others:
            return AnswerDraft(answer.model_copy(update={"choices": (text, *others), "notices": tuple(search.notices)}))
        funnel.passed("Read the conversation", messages=len(request.history))
    asked = understand(search, text)
    within, question, focus = focused(search, asked) if options.focus else (search, asked, None)
    if summary := draft_summary(within, answer.model_copy(update={"focus": focus}), text, options):
        return summary
    keywords, found, cited = Keywords(), Found(), dict[str, float]()
    trace = _trace(search, asked, focus, request)
    search, question, focus = (within, question, focus) if trace.focus else (search, asked, None)
    if focus:
        funnel.passed("Keep to the documents named", documents=len(focus.document_ids))
    if options.mode != "naive":
        search.note(*trace.notices)
        funnel.passed("Search the graph", starting_points=len(trace.seeds), facts=len(trace.facts))
        keywords = _keywords(trace, options)
        found = look_up(search, keywords, trace, options)
        funnel.passed("Match the keywords", entities=len(found.entities), relations=len(found.relations))
        found = expand(search, question, found, options)
        funnel.passed(
            "Expand in the graph",
            entities=len(found.entities),
            relations=len(found.relations),
            passages=len(found.cited),
        )
        cited = rank_cited(search, text, found.cited)
        funnel.passed("Rank the cited passages", passages=len(cited))
    ranking = rank_passages(search, question, trace, found, cited, options, request.matching)
    funnel.passed("Choose the passages", passages=len(ranking.passages))
    if options.mode == "naive":
        search.note(*weakness_notices(search, text, [scored.id for scored in ranking.passages]))
    room = room_for_context(search.resources.llm, text, options, request.history)
    context = assemble(search, found, ranking, options, room)
    kinds = {kind: len(getattr(context, kind)) for kind in ("entities", "relations", "paths", "passages")}
    funnel.passed("Fit the budget", **kinds, tokens=context.tokens)
    can_cite = {passage.id for passage in context.passages}.issuperset(r.citation.passage_id for r in trace.readings)
    gathered = {
        "rewritten_question": text,
        **{name: getattr(trace, name) for name in ShortAnswer.model_fields if can_cite},
        "focus": focus,
        "keywords": keywords,
        "context": context,
        "funnel": tuple(funnel.steps),
        "notices": tuple(search.notices),
    }
    return AnswerDraft(answer.model_copy(update=gathered), Wanted.of(search, question, context.passages))


def _trace(search: SearchContext, question: Question, focus: Focus | None, request: AnswerRequest) -> GraphTrace:
    """The mode naive reads for an answer, and searches no graph."""
    options = request.options
    if options.mode != "naive":
        chosen = request.graph_options.model_copy(update={"focus": options.focus, "go_ahead": options.go_ahead})
        return search_graph(search, question, chosen, request.matching)
    outcome = find_answer(search, question, focus=options.focus, go_ahead=options.go_ahead)
    kept = focus if focus and outcome.lies_within(focus) else None
    return GraphTrace(question=question.text, focus=kept, **vars(outcome.record))


def _keywords(trace: GraphTrace, options: AnswerOptions) -> Keywords:
    """The graph search's sub-queries, unless the caller chose their own."""
    high, low = (tuple(filter(str.strip, given)) for given in (options.hl_keywords, options.ll_keywords))
    return Keywords(high_level=high or trace.sub_queries.topics, low_level=low or trace.sub_queries.entities)
