"""What a question across documents asks for, as a plan: which documents, on what conditions, and what of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from retrieval.index.clues import Word, words_of
from retrieval.index.context import SearchContext
from retrieval.index.fields import columns
from retrieval.index.scope import documents_in
from retrieval.index.series import saying
from retrieval.providers.parser import load_parser
from retrieval.question.focus import meant
from retrieval.reading.across.conditions import Condition, HasWords, conditions_of, is_yes
from retrieval.reading.across.grammar import (
    MAY_BE_ACROSS,
    Across,
    Operation,
    Sentence,
    asked_of_winner,
    least_wins,
    points_down,
    read_across,
    yes_or_no_questions,
)
from retrieval.reading.across.matches import Said, said_in
from retrieval.reading.across.nouns import document_nouns
from retrieval.reading.across.sources import Fields, Source
from retrieval.reading.decision import SURE
from retrieval.records.documents import Document
from retrieval.records.graph import Reading
from retrieval.text.keys import singular
from retrieval.text.values import label_key
from retrieval.text.words import terms

_MOST_WORDS = 30
_FEW = 3
_FINITE = ("VBD", "VBP", "VBZ", "MD")
_LATER_PLACES = ("second", "third", "fourth", "fifth", "next", "2nd", "3rd")
_INNER = re.compile(r"(?i)\bthe (?:same )?(?P<role>(?:[a-z]+ ){1,3}?)(?:of|in|on|for|as) (?:the )?(?:\w+ )?$")


@dataclass
class Plan:
    operation: Operation
    documents: dict[str, Document]
    conditions: list[Condition] = field(default_factory=list)
    # For a share, those that say of which documents: "completed" in "What share of the completed studies are late?".
    whole: list[Condition] = field(default_factory=list)
    measure: Source | None = None
    grouping: Source | None = None
    # What a count is of: "invoices", or "vendors" for the different values of a field.
    counted: str = ""
    # For a ranking, of documents or of groups: which end wins. "nth" is any other place, which is not worked out.
    winner: Literal["greatest", "least", "nth"] | None = None
    # A ranking answers with what is then asked of the winner, or with its value, or else with its name.
    asked_of_winner: str = ""
    wants_value: bool = False
    # The readings that led to a condition's value.
    way: list[Reading] = field(default_factory=list)
    # Documents that lack the question's nouns, and so are not worth reading.
    unread: set[str] = field(default_factory=set)


def planner_for(search: SearchContext, text: str) -> "Planner | None":
    """None unless the question has the form of one about several documents, and these are such."""
    documents = documents_in(search.tables, search.scope)
    if len(documents) < 2 or len(text.split()) > _MOST_WORDS or not MAY_BE_ACROSS.search(text):
        return None
    called, owners, series = document_nouns(search, words_of(text), documents)
    if not called and not any(each.labels for each in series):
        return None
    sentence = Sentence(text, load_parser(search.resources.settings.parser_model))
    across = read_across(sentence, [*called, *owners])
    if across is None:
        return None
    ids = {id_ for each in series for id_ in each.ids}
    among = [document for id_, document in documents.items() if id_ in ids]
    is_of_documents = across.noun in called and (across.operation == "list" or any(map(sentence.is_plural, called)))
    if len(among) < 2 or (not is_of_documents and (one := meant(search, text)) and len(one.documents) == 1):
        return None
    # Among other documents, and with no word for the forms, only a label itself shows that they are meant.
    if across.noun is None and len(among) < len(documents):
        label = label_key(" ".join(word.text for word in across.grouped or across.measured))
        if label not in columns(search.tables) or len(sentence.left) > len(across.grouped or across.measured):
            return None
    sentence.spend(called)
    return Planner(Fields(search, sentence, among, _only_owners(across, owners)), across, among, bool(called))


def _only_owners(across: Across, owners: Sequence[Word]) -> list[Word]:
    """In "the oldest pilot", the pilot is not what is measured, but whose age is meant."""
    across.measured = [] if len(across.measured) == 1 and across.measured[0] in owners else across.measured
    return [word for word in owners if word not in (*across.measured, *across.grouped)]


class Planner:
    """Gives each word of the question its job. `is_called` says that it has a word for the documents themselves."""

    def __init__(self, fields: Fields, across: Across, documents: Sequence[Document], is_called: bool) -> None:
        self._fields, self._search, self._sentence = fields, fields.search, fields.sentence
        self._across, self._is_called = across, is_called
        self._plan = Plan(across.operation, {document.id: document for document in documents})

    def plan(self) -> Plan | None:
        """None where too much is left over for it to be a question about these documents."""
        plan, across, sentence = self._plan, self._across, self._sentence
        plan.grouping = self._grouping()
        if across.operation in ("group", "kinds") and plan.grouping is None:
            return None
        # A name beside what is measured sets a condition, unless it is a label, as "VAT" is.
        is_label = self._fields.named(across.measured)
        across.measured = [word for word in across.measured if word.case == "small" or is_label]
        kept = [*across.measured, *(across.grouped if plan.grouping else ())]
        plan.conditions = conditions_of(self._fields, kept, self._through_a_document())
        sentence.spend(kept)
        is_listing = across.operation in ("list", "count", "share")
        if not is_listing:
            self._plan_figure()
            if not self._is_called and (sentence.left or (plan.measure and not plan.measure.columns)):
                return None
        is_plural = across.noun is not None and sentence.is_plural(across.noun)
        if sentence.left:
            if across.noun is None or not (is_plural or self._is_down_to_a_few()):
                return None
            plan.conditions = self._with_reading(plan.conditions, across.noun)
        if across.operation == "share" and across.noun:
            plan.whole, plan.conditions = self._about_the_verb(across.noun)
        if counted := across.grouped[-1] if across.operation == "kinds" else across.noun:
            plan.counted = counted.text.lower()
        return None if is_listing and not plan.conditions and not (self._is_called and is_plural) else plan

    def _plan_figure(self) -> None:
        """What is measured, and for a ranking which end wins and what is wanted of it."""
        plan, across, sentence = self._plan, self._across, self._sentence
        is_least = across.degree is not None and points_down(across.degree.text)
        if across.operation not in ("group", "kinds"):
            plan.measure, is_least = self._measure()
        if across.degree:
            before = sentence.between(0, across.degree.start)
            is_nth = before and (sentence.tag(before[-1]) == "CD" or before[-1].text.lower() in _LATER_PLACES)
            plan.winner = "nth" if is_nth else "least" if is_least else "greatest"
            is_bare = bool(across.measured) and all(word.case == "function" for word in before)
            plan.wants_value = is_bare or sentence.text.lower().startswith(("how", "when"))
        plan.asked_of_winner = asked_of_winner(sentence, across)
        sentence.spend(word for word in sentence.left if sentence.is_verb(word))

    def _about_the_verb(self, noun: Word) -> tuple[list[Condition], list[Condition]]:
        """The conditions before the question's main verb, and those from it on."""
        sentence, conditions = self._sentence, self._plan.conditions
        pairs = pairwise(sentence.between(noun.start, len(sentence.text)))
        verbs = (w.start for b, w in pairs if sentence.tag(w) in _FINITE and b.text not in ("that", "which"))
        verb = next(verbs, noun.end)
        later = [each for each in conditions if each.start >= verb]
        return ([each for each in conditions if each.start < verb], later) if later else ([], conditions)

    def _grouping(self) -> Source | None:
        words = self._across.grouped
        # "How many seats" asks for an amount, and not for the different values of that field.
        is_loose = self._across.operation == "kinds" or (self._across.noun is None and not self._across.degree)
        named = self._fields.named(words, ("name", "code") if is_loose else ())
        if is_loose and not named and len(words) == 1:
            named = self._fields.headed(words[0])
        if not words or named or is_loose:
            return named
        if self._across.operation != "group" and not self._sentence.has("per", "each"):
            return None
        asked = f"What is the {' '.join(singular(word.text.lower()) for word in words)}?"
        verbs = [word.text for word in self._sentence.left if self._sentence.is_verb(word)]
        source = self._fields.source(f"Who {' '.join(verbs)} it?" if words[0].case == "function" else asked)
        return source if source.columns else None

    def _measure(self) -> tuple[Source, bool]:
        """And whether the least of it wins a ranking."""
        across, sentence, fields = self._across, self._sentence, self._fields
        if across.operation == "values":
            words = " ".join(singular(word.text.lower()) for word in across.measured)
            return fields.named(across.measured) or fields.source(f"What is the {words}?"), False
        degree = across.degree.text if across.degree else ""
        by_date = [w for w in (across.degree, *across.measured[:1]) if w and least_wins(w.text, "date") is not None]
        is_age = across.degree and sentence.base(across.degree, "adj") in ("old", "young")
        if not by_date or is_age:
            amounts = fields.amounts(across.degree, across.measured)
            if not is_age or (amounts.columns and fields.owner):
                return amounts, points_down(degree)
        is_least = bool(least_wins(by_date[0].text, "date")) != (degree.lower() == "least")
        verbs = [word for word in sentence.left if sentence.is_verb(word)]
        dates = fields.dates([word for word in across.measured if word not in by_date] or verbs)
        return dates if dates.columns or not set(across.measured) <= set(by_date) else fields.dates(()), is_least

    def _through_a_document(self) -> list[Condition]:
        """ "…did the investigator of the X accident handle?": that document's field is the value to look for."""
        text, sentence = self._sentence.text, self._sentence
        one = meant(self._search, text)
        inner = _INNER.search(text, 0, one.places[0][0]) if one and one.places and len(one.documents) == 1 else None
        if not (one and inner) or not sentence.spent.isdisjoint(sentence.between(inner.start("role"), inner.end())):
            return []
        asked, (document,) = f"What is the {inner['role'].strip()}?", one.documents
        source = self._fields.named(sentence.between(*inner.span("role"))) or self._fields.source(asked)
        said = said_in(self._search, source.columns, [document]).get(document.id)
        if not said or not (reading := said[0].reading()):
            return []
        self._plan.way.append(reading)
        if sentence.has("other", "else", "same"):
            del self._plan.documents[document.id]
        start, end = inner.start(), one.places[-1][1]
        sentence.spend(sentence.between(start, end))
        return [Condition(source, HasWords(set(terms(said[0].text))), f"has “{said[0].text}”", start, end)]

    def _is_down_to_a_few(self) -> bool:
        """ "Which study uses a wrist sensor?" seeks one document. Only those that have all its nouns are read."""
        nouns = (term for word in self._sentence.left if not self._sentence.is_verb(word) for term in word.terms)
        ids = set(self._plan.documents).intersection(*(saying(self._search.tables, term) for term in nouns))
        if not (
            self._is_called and self._across.operation == "list" and 0 < len(ids) <= _FEW < len(self._plan.documents)
        ):
            return False
        self._plan.unread = self._plan.documents.keys() - ids
        return True

    def _with_reading(self, conditions: Sequence[Condition], noun: Word) -> list[Condition]:
        """What no field accounts for is asked of each document, with the everyday words that stand beside it."""
        sentence = self._sentence
        sides = {word.start > noun.start for word in sentence.left}
        loose = [each for each in conditions if not each.is_firm and (each.start > noun.start) in sides]
        sentence.spent -= {word for each in loose for word in sentence.between(each.start, each.end)}
        telling = {term for word in sentence.left for term in word.terms}
        rare = [
            ids for term in telling if 2 * len(ids := saying(self._search.tables, term)) <= len(self._plan.documents)
        ]

        def holds(said: Said) -> bool | None:
            """A yes in none of the question's own rarer words must be a sure one."""
            reading = said.reading()
            is_worded = reading and all(reading.citation.document_id in ids for ids in rare)
            return is_yes(said) if is_worded or (reading and reading.sureness >= SURE) else None

        questions = (text[0].upper() + text[1:] for text in yes_or_no_questions(sentence, noun))
        # There is a question for each side of the noun that has words left.
        places = [len(sentence.text) * is_after for is_after in sorted(sides)]
        by_reading = [
            Condition(Source(text), holds, "is yes", at, at) for text, at in zip(questions, places, strict=False)
        ]
        return [*(each for each in conditions if each not in loose), *by_reading]
