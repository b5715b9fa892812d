"""Answers about a whole library, document or chapter, drawn from its themes and its cast."""

from retrieval.answer.context import assemble
from retrieval.answer.gathering import Found
from retrieval.answer.quoting import Quoted
from retrieval.answer.stream import AnswerDraft, Funnel, room_for_context
from retrieval.index.context import SearchContext
from retrieval.index.fusion import reciprocal_ranks, single
from retrieval.overview.questions import points, read_overview_question
from retrieval.rank.strategies import Ranking
from retrieval.records.answer import Answer, AnswerOptions, Quotation

_NAMES_IN_SHORT = 5


def draft_summary(search: SearchContext, answer: Answer, text: str, options: AnswerOptions) -> AnswerDraft | None:
    """None unless it is such a question, and the passages that it asks about have something to quote."""
    funnel = Funnel()
    question = read_overview_question(search.tables, search.scope, text)
    if question is None or not (found := points(search.tables, question)):
        return None
    funnel.passed("Read the overview", sentences=len(found))
    ranks = reciprocal_ranks(dict.fromkeys(point.sentence.citation.passage_id for point in found))
    entities = [point.entity_id for point in found if point.entity_id]
    ranking, room = Ranking(single("overview", ranks)), room_for_context(search.resources.llm, text, options, ())
    context = assemble(search.within(question.scope), Found(entities), ranking, options, room)
    funnel.passed("Fit the budget", entities=len(context.entities), passages=len(context.passages))
    numbers = {passage.id: passage.number for passage in context.passages}
    quotations = [
        Quotation(text=point.sentence.text, number=number, topic=point.topic)
        for point in found
        if (number := numbers.get(point.sentence.citation.passage_id))
    ]
    names = [quotation.topic for quotation in quotations[:_NAMES_IN_SHORT]] if entities else []
    gathered = {
        "rewritten_question": text,
        "short_answer": ", ".join(names) or None,
        "context": context,
        "funnel": tuple(funnel.steps),
        "notices": tuple(search.notices),
    }
    return AnswerDraft(answer.model_copy(update=gathered), quoted=Quoted(quotations))
