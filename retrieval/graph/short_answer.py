"""Finding a short answer: a passage is read for each step of the question, and each bridge goes into the next step."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from retrieval.errors import ProviderError
from retrieval.graph.legs import SURE_MARGIN, Leg
from retrieval.graph.reading import read_step
from retrieval.graph.weighted import WeightedGraph
from retrieval.question import steps
from retrieval.question.figures import find_figure
from retrieval.question.question import Question
from retrieval.question.wording import AnswerKind, answer_kind
from retrieval.records.graph import Reading
from retrieval.text.dates import read_date
from retrieval.text.keys import without_qualifier
from retrieval.text.numbers import find_amounts
from retrieval.text.words import terms

_MOST_STEPS = 5
_BRIDGES_TRIED = 2
# In the reader's logits.
_NEARLY = 4.0
_AS_SURELY = 0.5


class Outcome(NamedTuple):
    short_answer: str | None = None
    # The legs of the way to it, or of one way for each side of a comparison. With no answer, as far as they go.
    ways: Sequence[Sequence[Leg]] = ()

    @property
    def readings(self) -> tuple[Reading, ...]:
        return tuple(leg.reading for legs in self.ways for leg in legs)


def find_answer(graph: WeightedGraph) -> Outcome:
    question = graph.question
    if figure := _figure(graph, question):
        return Outcome(figure.reading.answer, [[figure]])
    if question.answer_kind is None or question.unknown_names:
        return Outcome()
    try:
        if compared := steps.comparison(question):
            return _compare(graph, compared)
        text = steps.spelled_out(question.text)
        outcome = _follow(graph, question if text == question.text else replace(question, text=text))
        if outcome.short_answer is None and text != question.text:
            # A sentence may name the grandfather outright. One that does not is about some other relative.
            direct = _follow(graph, question)
            if direct.short_answer and steps.names_a_distant_relative(direct.readings[-1].sentence):
                return direct
        if outcome.short_answer is None:
            return Outcome(None, [way for way in outcome.ways if all(leg.is_sure for leg in way)])
        return outcome
    except ProviderError as error:
        graph.search.fall_back(f"No short answer was looked for. {error}")
        return Outcome()


def _follow(graph: WeightedGraph, question: Question, before: Sequence[Leg] = ()) -> Outcome:
    described = steps.descriptions(question) if len(before) < _MOST_STEPS - 1 else []
    for description in described:
        step = replace(question, text=description.question)
        outcomes: list[Outcome] = []
        for leg in [leg for leg in _read(graph, step, before) if _is_a_bridge(graph, leg)][:_BRIDGES_TRIED]:
            # A runner-up is followed only if it is nearly as likely: any other could lead to a confident wrong answer.
            if not outcomes or leg.score >= outcomes[0].ways[0][len(before)].score - _NEARLY:
                onward = question.text.replace(description.words, _name(graph, leg), 1)
                outcomes.append(_follow(graph, replace(question, text=onward), [*before, leg]))
                if outcomes[-1].short_answer:
                    return outcomes[-1]
        if outcomes:
            return outcomes[0]
        if description.is_essential:
            # With no father found, nothing can be said of him.
            return Outcome(None, [before] if before else [])
    # Words that picked nothing out may have been passed over by the reader too.
    found = [leg for leg in _read(graph, question, before) if leg.is_sure or not described]
    if found and not any(_is_a_rival(found[0], other) for other in found[1:]):
        leg = found[0]._replace(margin=0.0) if described else found[0]
        return Outcome(leg.reading.answer, [[*before, leg]])
    return Outcome(None, [before] if before else [])


def _is_a_rival(best: Leg, other: Leg) -> bool:
    """Another passage says something else, and as surely."""
    is_elsewhere = other.reading.citation.passage_id != best.reading.citation.passage_id
    differs = set(terms(best.reading.answer)).isdisjoint(terms(other.reading.answer))
    return is_elsewhere and differs and other.score >= best.score - _AS_SURELY


def _compare(graph: WeightedGraph, compared: steps.Comparison) -> Outcome:
    sides = [_follow(graph, replace(graph.question, text=text)) for text in compared.questions]
    ways = [way for side in sides for way in side.ways]
    one, other = (side.short_answer or "" for side in sides)
    is_less = _is_less(one, other, answer_kind(compared.questions[0]))
    return Outcome(None if is_less is None else compared.sides[is_less != compared.least_wins], ways)


def _is_less(one: str, other: str, kind: AnswerKind | None) -> bool | None:
    """None when the two cannot be told apart, as with a year and a day in it, or with two currencies."""
    if kind == "date":
        first, second = read_date(one), read_date(other)
        return first.before(second) if first and second and (first.before(second) or second.before(first)) else None
    amounts = [found[0] for text in (one, other) if (found := find_amounts(text))]
    if len(amounts) < 2 or amounts[0].unit != amounts[1].unit or amounts[0].value == amounts[1].value:
        return None
    return amounts[0].value < amounts[1].value


def _figure(graph: WeightedGraph, step: Question) -> Leg | None:
    reading = find_figure(step)
    start = next(filter(graph.allows, (span.entity_id for span in step.subjects)), "")
    return Leg(reading, start, (), SURE_MARGIN, SURE_MARGIN) if reading else None


def _read(graph: WeightedGraph, step: Question, before: Sequence[Leg]) -> list[Leg]:
    """The answers to one step that are likely enough, best first."""
    if step.text != graph.question.text and (figure := _figure(graph, step)):
        return [figure]
    legs = read_step(graph, step, {id_ for leg in before for id_ in (leg.start, *leg.ends)})
    came_from, are_namesakes = (
        [leg.reading.citation.passage_id for leg in before[-1:]],
        graph.search.tables.mentions.are_namesakes,
    )
    return [
        leg for leg in legs if not any(are_namesakes(leg.start, p, leg.reading.citation.passage_id) for p in came_from)
    ]


def _is_a_bridge(graph: WeightedGraph, leg: Leg) -> bool:
    """Only a name or a defined term can be put into the next question."""
    stats = graph.search.tables.entities.stats()
    if leg.ends:
        return stats[leg.ends[0]].is_term and not stats[leg.ends[0]].is_value
    return leg.reading.answer[:1].isupper()


def _name(graph: WeightedGraph, leg: Leg) -> str:
    """The entity's name where that says more than the words that were read: "Ernest I" may be one of several."""
    rows = graph.search.tables.entities.get(leg.ends[:1], graph.search.scope.passages)
    name, words = without_qualifier(next((row.name for row in rows.values()), "")), leg.reading.answer
    is_a_name = (
        len(leg.ends) < 2
        and "," not in words
        and all(word[0].isupper() for word in words.split()[:1] + words.split()[-1:])
    )
    return words if not name or (is_a_name and not name.startswith(words)) else name
