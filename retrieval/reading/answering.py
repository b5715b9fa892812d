"""From a question to its short answer: each step is read, and its answer is the bridge into the next."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from retrieval.errors import ProviderError
from retrieval.index.context import SearchContext
from retrieval.index.names import entities_by_key
from retrieval.index.passages import weakness_notices
from retrieval.index.scope import documents_in
from retrieval.index.verdicts import correction
from retrieval.question.focus import focused
from retrieval.question.question import Question, understand
from retrieval.question.respelling import respelled
from retrieval.question.wording import answer_kind, content_words
from retrieval.reading.across.answer import answer_across
from retrieval.reading.decision import LIKELY
from retrieval.reading.evidence import Stretch, rank_passages
from retrieval.reading.fields import read_field
from retrieval.reading.figures.answer import answer_from_figures
from retrieval.reading.grammar import bridge
from retrieval.reading.newest import read_newest
from retrieval.reading.outcome import Outcome
from retrieval.reading.plan import Plan, make_plan, with_bridges
from retrieval.reading.prose import best_sentences, reading_at
from retrieval.records.graph import Reading
from retrieval.stores.tables.mentions import resolve
from retrieval.text.dates import read_date
from retrieval.text.keys import entity_key, without_qualifier
from retrieval.text.numbers import find_amounts
from retrieval.text.sentences import sentences
from retrieval.text.words import terms

_CLOSEST = 3
# The share of a question's wording, with rare words counting for more.
_ALL_OF_IT = 0.8


def find_answer(
    search: SearchContext,
    question: Question,
    *,
    focus: bool = True,
    go_ahead: bool = False,
    allows: Callable[[str], bool] = lambda entity_id: True,
) -> Outcome:
    """`focus` keeps a first step to the documents meant. An entity that `allows` bars is no answer or bridge."""
    try:
        answerer = _Answerer(search, respelled(search, question), focus, allows)
        outcome = (
            _corrected(search, question.text)
            or answer_across(search, answerer.question, _within_one_document, go_ahead=go_ahead)
            # A field, a cell or a sum is looked for as it was asked, since its wording is no chain of steps.
            or answerer.without_reading(answerer.question)
            or answerer.by_plan()
        )
        is_settled = outcome.short_answer is not None or outcome.closest
        return outcome if is_settled else outcome._replace(closest=answerer.closest())
    except ProviderError as error:
        search.fall_back(f"No short answer was looked for. {error}")
        return Outcome()


def _within_one_document(search: SearchContext, question: Question) -> Outcome:
    answerer = _Answerer(search, question, False, lambda entity_id: True)
    return answerer.without_reading(question) or answerer.from_prose(search, question.text, question.text)


def _corrected(search: SearchContext, text: str, document_id: str | None = None) -> Outcome | None:
    judged = correction(search, text, document_id)
    return judged and Outcome(judged.answer, [[judged.reading]] if judged.reading else [])


@dataclass
class _Answerer:
    search: SearchContext
    question: Question
    focus: bool
    allows: Callable[[str], bool]
    # The step that was read last, and its best passages.
    last: tuple[Question, list[Stretch]] | None = None

    def by_plan(self) -> Outcome:
        within, meant = self._meant(self.question)
        if not self.question.wants_an_answer or understand(within, meant.in_documents_words).unknown_names:
            return Outcome()
        plan = make_plan(self.search, self.question)
        return self._compare(plan) if plan.sides else self._answer(plan.ways[0])

    def without_reading(self, whole: Question) -> Outcome | None:
        """From a correction, a field or a table. None leaves the step to the reader."""
        within, step = self._meant(whole)

        def read_part(search: SearchContext, part: Question) -> Outcome:
            return self._from_field(search, part) or self.from_prose(search, part.in_documents_words, part.text)

        return (
            _corrected(within, whole.text)
            or self._from_field(self.search, whole)
            or answer_from_figures(within, step, read_part)
        )

    def from_prose(
        self, search: SearchContext, asked: str, text: str, bridges: Sequence[str] = (), before: Sequence[Reading] = ()
    ) -> Outcome:
        """`text` is the step in full, and `asked` is without the words that picked its documents."""
        step = understand(search, asked)
        ranked = rank_passages(search, step, bridges)
        # Rarity in the library says nothing of one document, whose kind may all have the words asked for.
        is_one_document = len(documents_in(search.tables, search.scope)) == 1
        if not is_one_document and weakness_notices(search, asked, [each.passage.id for each in ranked]):
            return Outcome()
        self.last = step, [Stretch(each, 0, len(each.passage.content)) for each in ranked[:_CLOSEST]]
        reading, superseded = read_newest(search, step, ranked)
        if reading and (corrected := _corrected(search, text, reading.citation.document_id)):
            return corrected
        if reading is None or reading.sureness < LIKELY or not self._may_be(reading, before, bridges):
            return Outcome()
        reading = reading.model_copy(update={"question": text, "answer": self._as_called(reading.answer)})
        search.progress(f"{text} {reading.answer}", 0, 1)
        return Outcome(reading.answer, [[reading]], superseded=superseded)

    def _compare(self, plan: Plan) -> Outcome:
        sides = [self._follow(steps) for steps in plan.ways]
        one, other = (side.readings[-1].answer if side.short_answer and side.readings else "" for side in sides)
        is_less = _is_less(one, other, answer_kind(plan.ways[0][-1]) == "date")
        winner = None if is_less is None else plan.sides[is_less != plan.least_wins]
        # The last reading is the one that an answer rests on.
        winner_last = sides[::-1] if winner == plan.sides[0] else sides
        return Outcome(winner, [way for side in winner_last for way in side.ways])

    def _answer(self, steps: Sequence[str]) -> Outcome:
        """The whole question is read at once where one sentence has all of it, or its steps lead to no name."""
        if len(steps) == 1:
            return self._follow(steps)
        is_one_sentence = self._stands_in_one_sentence()
        if is_one_sentence and (whole := self._follow([self.question.text])).short_answer is not None:
            return whole
        stepwise = self._follow(steps)
        # With no father found, nothing can be said of him. But "the spread of the virus" needs no name.
        is_someone = answer_kind(steps[0]) == "person" and understand(self.search, steps[0]).proper_names
        return stepwise if stepwise.ways or is_someone or is_one_sentence else self._follow([self.question.text])

    def _follow(self, steps: Sequence[str]) -> Outcome:
        way: list[Reading] = []
        names: list[str] = []
        for step in steps[:-1]:
            found = self._read(step, names, way)
            if not (found.short_answer and found.readings) or not (name := self._as_bridge(found.readings[-1])):
                break
            way, names = [*way, *found.readings], [*names, name]
        else:
            found = self._read(steps[-1], names, way)
            ways = [[*way, *each] for each in found.ways] or ([way] if way else [])
            return found._replace(ways=ways)
        return Outcome(None, [way] if way else [])

    def closest(self) -> list[Reading]:
        """The best sentence of each of the last step's best passages."""
        step, stretches = self.last or (self.question, [])
        best = (best_sentences(self.search, step, [stretch])[0][0] for stretch in stretches)
        return list({each.text: reading_at(step, each, "", 0.0) for each in best}.values())

    def _stands_in_one_sentence(self) -> bool:
        whole = self.question
        rest = understand(self.search, whole.without_names)
        passages = (each.passage for each in rank_passages(self.search, whole)[:_CLOSEST] if each.signs["names"] == 1)
        return any(rest.wording_in(text) >= _ALL_OF_IT for passage in passages for text in sentences(passage.content))

    def _read(self, text: str, names: list[str], before: Sequence[Reading]) -> Outcome:
        """A step after a bridge may lie in any document, whichever the first one meant."""
        whole = understand(self.search, with_bridges(text, names))
        bridges = [name for number, name in enumerate(names, 1) if bridge(number) in text]
        if whole.text != self.question.text and (found := self.without_reading(whole)):
            return found
        within, step = (self.search, whole) if bridges else self._meant(whole)
        if within is self.search and not bridges:
            # A first step may lack the words that picked the documents.
            within = self._meant(self.question)[0]
        return self.from_prose(within, step.in_documents_words, whole.text, bridges, before)

    def _meant(self, whole: Question) -> tuple[SearchContext, Question]:
        return focused(self.search, whole)[:2] if self.focus else (self.search, whole)

    def _from_field(self, search: SearchContext, whole: Question) -> Outcome | None:
        may_pick = self.focus or len(documents_in(search.tables, search.scope)) == 1
        return read_field(search, whole) if may_pick else None

    def _may_be(self, reading: Reading, before: Sequence[Reading], bridges: Sequence[str]) -> bool:
        """Not what the user hid or left out, where the way began, or what is said of a bridge's namesake."""
        tables, key = self.search.tables, entity_key(reading.answer)
        entity = entities_by_key(tables, {key}).get(key)
        if resolve(key, tables.edits.redirects()) is None or (
            entity and self.search.has_entity(entity) and not self.allows(entity)
        ):
            return False
        if before and " or " not in reading.question and set(terms(reading.answer)) <= self.question.rarity.keys():
            return False
        passages = (before[-1].citation.passage_id, reading.citation.passage_id) if before else ()
        crossed = entities_by_key(tables, set(map(entity_key, bridges))).values()
        return not any(tables.mentions.are_namesakes(id_, *passages) for id_ in crossed)

    def _as_called(self, words: str) -> str:
        """By the name that a user gave it, if any."""
        tables, key = self.search.tables, entity_key(words)
        return tables.entities.renames().get(entities_by_key(tables, {key}).get(key, ""), words)

    def _as_bridge(self, reading: Reading) -> str:
        """Only a name or a defined term can be put into the next step, and never a date or an amount."""
        search, key = self.search, entity_key(reading.answer)
        entity = entities_by_key(search.tables, {key}).get(key)
        if entity is None or not search.has_entity(entity):
            words = content_words(reading.answer)
            return reading.answer if 2 * sum(word[0].isupper() for word in words) > len(words) else ""
        stats = search.tables.entities.stats()[entity]
        name = without_qualifier(search.tables.entities.get([entity], search.scope.passages)[entity].name)
        # "Ernest I" may be one of several, so the entity's name is better where it says more.
        fuller = name if name.startswith(reading.answer) else reading.answer
        return fuller if not stats.is_value and (stats.is_term or reading.answer[0].isupper()) else ""


def _is_less(one: str, other: str, are_dates: bool) -> bool | None:
    """None when the two cannot be told apart, as with a year and a day in it, or with two currencies."""
    if are_dates:
        first, second = read_date(one), read_date(other)
        return first.before(second) if first and second and (first.before(second) or second.before(first)) else None
    amounts = [found[0] for text in (one, other) if (found := find_amounts(text))]
    if len(amounts) < 2 or amounts[0].unit != amounts[1].unit or amounts[0].value == amounts[1].value:
        return None
    return amounts[0].value < amounts[1].value
