"""Questions across documents. Code lists, counts, ranks and averages what each document's fields or text say."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from retrieval.index.clues import Word, words_of
from retrieval.index.context import SearchContext
from retrieval.index.fields import columns
from retrieval.index.scope import documents_in, within_documents
from retrieval.index.series import ANY_DOCUMENT, ANY_FORM, Series, known_documents, saying
from retrieval.providers.parser import load_parser
from retrieval.providers.reader import load_reader
from retrieval.question.focus import meant
from retrieval.question.question import Question, understand
from retrieval.reading.across.conditions import Condition, Fields, HasWords, Source, is_yes
from retrieval.reading.across.grammar import (
    MAY_BE_ACROSS,
    Across,
    Sentence,
    asked_of_winner,
    least_wins,
    points_down,
    read_across,
    yes_or_no_questions,
)
from retrieval.reading.across.matches import Said, cell_of, said_by, said_in
from retrieval.reading.decision import SURE
from retrieval.reading.outcome import Outcome, Read
from retrieval.records.documents import Document
from retrieval.records.graph import Reading, Tally
from retrieval.records.workload import MOST_DOCUMENTS_UNASKED, Workload
from retrieval.text.keys import singular
from retrieval.text.numbers import CURRENCIES
from retrieval.text.values import label_key, plain_value
from retrieval.text.words import terms

_MOST_WORDS = 30
_MOST_NAMED = 12
_FEW = 3
# Whether a noun is another word for what a series is called, as "contract" is for "Agreement": the cosines from
# which the reader is asked, what it is asked, and the chance of two yeses that settles it.
_NEAR, _NEAR_A_FORM = 0.55, 0.4
_IS_SAME_KIND = (
    'Could "{noun}" be another word for "{name}"?',
    'Each file in a folder is one {name}. Someone asks "How many {noun}s are there?" '
    "Can this be answered by counting the files?",
)
_OPTIONS = "\n\nOPTIONS:\n- Yes\n- No"
_SAME_KIND = 0.58
_INNER = re.compile(r"(?i)\bthe (?:same )?(?P<role>(?:[a-z]+ ){1,3}?)(?:of|in|on|for|as) (?:the )?(?:\w+ )?$")

type Rows = dict[str, Said]


def answer_across(search: SearchContext, question: Question, read: Read, *, go_ahead: bool = False) -> Outcome | None:
    """None unless the question is about several documents. `read` answers one question within one document."""
    working = _planned(search, question, read, go_ahead)
    return working.outcome() if working else None


def asks_across(search: SearchContext, question: Question) -> bool:
    return _planned(search, question, lambda *_: Outcome(), False) is not None


def _planned(search: SearchContext, question: Question, read: Read, go_ahead: bool) -> "_Working | None":
    text = question.text
    documents = documents_in(search.tables, search.scope)
    if len(documents) < 2 or len(text.split()) > _MOST_WORDS or not MAY_BE_ACROSS.search(text):
        return None
    called, owners, series = _nouns(search, words_of(text), documents)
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
    return _Working(search, question, read, go_ahead, sentence, across, among, owners, bool(called))


def _nouns(
    search: SearchContext, words: Sequence[Word], documents: dict[str, Document]
) -> tuple[list[Word], list[Word], list[Series]]:
    """The words for the documents themselves, those for what each has one of, and the series that they speak of."""
    known = known_documents(search.tables)
    in_view = [each for each in (*known.series_of(documents), known.rest) if len(documents.keys() & each.ids) > 0]
    small = [word for word in words if word.case == "small"]
    if any_ := [word for word in small if word.terms[-1] in ANY_DOCUMENT and word.text.lower().endswith("s")]:
        return any_, [], in_view
    held, called = columns(search.tables), {s: [w for w in small if w.terms[-1] in s.called] for s in in_view}
    owners = [
        word
        for word in small
        if any(word.terms[-1] in each.owners - each.called for each in in_view)
        if (column := held.get(label_key(word.text))) is None or column.kind != "amount"
    ]
    if not any(called.values()):
        others = [word for word in small if word not in owners and label_key(word.text) not in held]
        asked = {after for word, after in pairwise(words) if word.text.lower() in ("which", "what")}
        others = [word for word in others if word in asked or singular(word.text.lower()) != word.text.lower()]
        called = {each: _other_words_for(search, each, others) for each in in_view}
    owned = [each for each in in_view if any(word.terms[-1] in each.owners for word in owners)]
    series = [each for each in in_view if called[each]] or owned or [each for each in in_view if each.labels]
    owners = [word for word in owners if any(word.terms[-1] in each.owners for each in series)]
    return [word for word in small if any(word in each for each in called.values())], owners, series


def _other_words_for(search: SearchContext, series: Series, words: Sequence[Word]) -> list[Word]:
    """The embedder finds "patient" as near to "clinical study" as "trial" is, so the reader has the last word."""
    if any_ := [word for word in words if series.labels and word.terms[-1] in ANY_FORM]:
        return any_
    if not series.name or not words:
        return []
    nouns = [singular(word.text.lower()) for word in words]
    cosines = (search.embed(nouns) @ search.embed([series.name, *series.name.split()]).T).max(axis=1)
    best = int(cosines.argmax())

    def chance() -> float:
        reader = load_reader(search.resources.settings.reader_model, search.progress)
        prompts = (each.format(name=series.name, noun=nouns[best]) + _OPTIONS for each in _IS_SAME_KIND)
        return math.prod(sum(r.chance for r in reader.complete(text) if r.words == "Yes") for text in prompts)

    is_near = cosines[best] >= (_NEAR_A_FORM if series.labels else _NEAR)
    is_same = is_near and search.tables.cache.get(("same kind", series.name, nouns[best]), chance) >= _SAME_KIND
    return [words[best]] if is_same else []


class _Working:
    def __init__(
        self,
        search: SearchContext,
        question: Question,
        read: Read,
        go_ahead: bool,
        sentence: Sentence,
        across: Across,
        documents: Sequence[Document],
        owners: Sequence[Word],
        is_called: bool,
    ) -> None:
        self._question, self._search, self._read, self._go_ahead = question, search, read, go_ahead
        self._sentence, self._across, self._is_called = sentence, across, is_called
        self._documents = {document.id: document for document in documents}
        across.measured = [] if len(across.measured) == 1 and across.measured[0] in owners else across.measured
        owners = [word for word in owners if word not in (*across.measured, *across.grouped)]
        self._fields = Fields(self._search, sentence, documents, owners)
        self._not_matching, self._way, self._notes, self._unread = 0, list[Reading](), list[str](), set[str]()
        # For a ranking: which end wins, and what is then asked of the winner.
        self._is_least, self._asked = False, ""

    def outcome(self) -> Outcome | None:
        across, sentence = self._across, self._sentence
        grouping = self._grouping()
        if across.operation in ("group", "kinds") and grouping is None:
            return None
        # A name beside what is measured sets a condition, unless it is a label, as "VAT" is.
        is_label = self._fields.named(across.measured)
        across.measured = [word for word in across.measured if word.case == "small" or is_label]
        kept = [*across.measured, *(across.grouped if grouping else ())]
        conditions = self._fields.conditions(kept, self._through_a_document())
        sentence.spend(kept)
        is_listing = across.operation in ("list", "count", "share")
        measure = None if is_listing or across.operation in ("group", "kinds") else self._measure()
        if not is_listing:
            self._asked = asked_of_winner(sentence, across)
            sentence.spend(word for word in sentence.left if sentence.is_verb(word))
            if (measure and not measure.columns and not self._is_called) or (sentence.left and not self._is_called):
                return None
        if sentence.left:
            if across.noun is None or not (sentence.is_plural(across.noun) or self._is_down_to_a_few()):
                return None
            conditions = self._with_reading(conditions, across.noun)
        if is_listing and not conditions and not (self._is_called and across.noun and sentence.is_plural(across.noun)):
            return None
        rows = self._passing(conditions)
        if grouping:
            return self._groups(rows, grouping, measure)
        return self._measured(rows, measure) if measure else self._listed(rows, conditions)

    def _grouping(self) -> Source | None:
        words, text = self._across.grouped, self._question.text
        # "How many seats" asks for an amount, and not for the different values of that field.
        is_loose = self._across.operation == "kinds" or (self._across.noun is None and not self._across.degree)
        named = self._fields.named(words, ("name", "code") if is_loose else ())
        if is_loose and not named and len(words) == 1:
            named = self._fields.headed(words[0])
        if not words or named or is_loose:
            return named
        if self._across.operation != "group" and not re.search(r"(?i)\b(?:per|each)\b", text):
            return None
        asked = f"What is the {' '.join(singular(word.text.lower()) for word in words)}?"
        verbs = [word.text for word in self._sentence.left if self._sentence.is_verb(word)]
        source = self._fields.source(f"Who {' '.join(verbs)} it?" if words[0].case == "function" else asked)
        return source if source.columns else None

    def _measure(self) -> Source:
        across, sentence, fields = self._across, self._sentence, self._fields
        if across.operation == "values":
            words = " ".join(singular(word.text.lower()) for word in across.measured)
            return fields.named(across.measured) or fields.source(f"What is the {words}?")
        degree = across.degree.text if across.degree else ""
        by_date = [w for w in (across.degree, *across.measured[:1]) if w and least_wins(w.text, "date") is not None]
        is_age = across.degree and sentence.base(across.degree, "adj") in ("old", "young")
        if not by_date or is_age:
            amounts = fields.amounts(across.degree, across.measured)
            if not is_age or (amounts.columns and fields.owner):
                self._is_least = points_down(degree)
                return amounts
        self._is_least = bool(least_wins(by_date[0].text, "date")) != (degree.lower() == "least")
        verbs = [word for word in sentence.left if sentence.is_verb(word)]
        dates = fields.dates([word for word in across.measured if word not in by_date] or verbs)
        return dates if dates.columns or not set(across.measured) <= set(by_date) else fields.dates(())

    def _through_a_document(self) -> list[Condition]:
        """ "…did the investigator of the X accident handle?": that document's field is the value to look for."""
        text, sentence = self._question.text, self._sentence
        one = meant(self._search, text)
        inner = _INNER.search(text, 0, one.places[0][0]) if one and one.places and len(one.documents) == 1 else None
        if not (one and inner) or self._across.noun in sentence.between(inner.start(), inner.end()):
            return []
        asked, (document,) = f"What is the {inner['role'].strip()}?", one.documents
        source = self._fields.named(sentence.between(*inner.span("role"))) or self._fields.source(asked)
        said = said_in(self._search, source.columns, [document]).get(document.id)
        if not said or not (reading := said[0].reading()):
            return []
        self._way.append(reading)
        if re.search(r"(?i)\b(?:other|else|same)\b", text):
            del self._documents[document.id]
        start, end = inner.start(), one.places[-1][1]
        sentence.spend(sentence.between(start, end))
        return [Condition(source, HasWords(set(terms(said[0].text))), f"has “{said[0].text}”", start, end)]

    def _is_down_to_a_few(self) -> bool:
        """ "Which study uses a wrist sensor?" seeks one document. Only those that have all its nouns are read."""
        nouns = (term for word in self._sentence.left if not self._sentence.is_verb(word) for term in word.terms)
        ids = set(self._documents).intersection(*(saying(self._search.tables, term) for term in nouns))
        if not (self._is_called and self._across.operation == "list" and 0 < len(ids) <= _FEW < len(self._documents)):
            return False
        self._unread = self._documents.keys() - ids
        return True

    def _with_reading(self, conditions: Sequence[Condition], noun: Word) -> list[Condition]:
        """What no field accounts for is asked of each document, with the everyday words that stand beside it."""
        sentence = self._sentence
        sides = {word.start > noun.start for word in sentence.left}
        loose = [each for each in conditions if not each.is_firm and (each.start > noun.start) in sides]
        sentence.spent -= {word for each in loose for word in sentence.between(each.start, each.end)}
        telling = {term for word in sentence.left for term in word.terms}
        rare = [ids for term in telling if 2 * len(ids := saying(self._search.tables, term)) <= len(self._documents)]

        def holds(said: Said) -> bool | None:
            """A yes in none of the question's own rarer words must be a sure one."""
            reading = said.reading()
            is_worded = reading and all(reading.citation.document_id in ids for ids in rare)
            return is_yes(said) if is_worded or (reading and reading.sureness >= SURE) else None

        questions = (text[0].upper() + text[1:] for text in yes_or_no_questions(sentence, noun))
        by_reading = [Condition(Source(text), holds, "is yes", 0, 0) for text in questions]
        return [*(each for each in conditions if each not in loose), *by_reading]

    def _said(self, source: Source, ids: Sequence[str]) -> dict[str, list[Said]]:
        search = self._search
        if source.columns:
            return said_in(search, source.columns, map(self._documents.__getitem__, ids))
        ids = [id_ for id_ in ids if id_ not in self._unread]
        Workload(len(ids)).ask_first(MOST_DOCUMENTS_UNASKED, "documents", go_ahead=self._go_ahead)
        found = {}
        for done, id_ in enumerate(ids):
            search.progress("Reading each document", done, len(ids))
            within = search.within(within_documents(search.tables, search.scope, [id_]))
            outcome = self._read(within, understand(within, source.question))
            if outcome.short_answer and outcome.readings:
                found[id_] = [said_by(outcome.readings[-1], outcome.short_answer)]
        return found

    def _passing(self, conditions: Sequence[Condition]) -> dict[str, Said | None]:
        """The documents that meet every condition, each with what shows it. Fields go first, so that less is read."""
        groups: list[list[Condition]] = []
        for condition in conditions:
            groups += [] if condition.is_alternative and groups else [[]]
            groups[-1].append(condition)
        rows: dict[str, Said | None] = dict.fromkeys(self._documents)
        unknown: set[str] = set()
        for group in sorted(groups, key=lambda group: not group[0].source.columns):
            ids = [id_ for id_ in rows if group[0].source.columns or id_ not in unknown]
            verdicts: dict[str, list[tuple[bool | None, Said | None]]] = {id_: [] for id_ in ids}
            for condition in group:
                said = self._said(condition.source, ids)
                for id_ in ids:
                    verdicts[id_].append(_judged(condition, said.get(id_, ())))
            for id_, own in verdicts.items():
                if shown := next((said for holds, said in own if holds), None):
                    rows[id_] = rows[id_] or shown
                elif all(holds is False for holds, _ in own):
                    self._not_matching += 1
                    del rows[id_]
                else:
                    unknown.add(id_)
            self._notes.append(" or ".join(condition.text for condition in group))
        return {id_: said for id_, said in rows.items() if id_ not in unknown}

    def _listed(self, rows: dict[str, Said | None], conditions: Sequence[Condition]) -> Outcome:
        operation, noun = self._across.operation, self._across.noun
        judged = len(rows) + self._not_matching
        if not rows and (not judged or not all(each.source.columns for each in conditions)):
            return self._result(None, rows, len(rows))
        if operation == "count" and noun:
            answer = f"{len(rows):,} {singular(noun.text.lower()) if len(rows) == 1 else noun.text.lower()}"
        elif operation == "share":
            answer = f"{_number(100 * len(rows) / judged)}%"
            self._notes.append(f"{len(rows):,} / {judged:,}")
        else:
            answer = _some([self._documents[id_].label for id_ in rows]) or "None"
        return self._result(answer, rows, len(rows))

    def _measured(self, passing: dict[str, Said | None], measure: Source) -> Outcome:
        operation, rows = self._across.operation, self._values(passing, measure)
        if not rows:
            return self._result(None, rows, 0)
        if operation == "values":
            listed = _some([f"{self._documents[id_].label}: {said.text}" for id_, said in rows.items()])
            return self._result(listed, rows, len(rows))
        if operation != "rank":
            answer, working = self._sum(list(rows.values()))
            self._notes.append(f"{measure.name}: {working}")
            return self._result(answer, rows, len(rows))
        best = (min if self._is_least else max)(said.value.number or 0 for said in rows.values())
        winners = {id_: said for id_, said in rows.items() if said.value.number == best}
        self._notes.append(f"{'Least' if self._is_least else 'Greatest'} {measure.name} of {len(rows):,}")
        self._not_matching += len(rows) - len(winners)
        self._way += filter(None, [next(iter(winners.values())).reading()])
        return self._result(self._of_winners(winners), winners, len(winners))

    def _values(self, passing: dict[str, Said | None], measure: Source) -> Rows:
        """Amounts in another unit than most are left out, and count as not saying."""
        said = self._said(measure, list(passing))
        if self._across.operation == "values":
            return {id_: own[0] for id_, own in said.items()}
        rows = {id_: first for id_, own in said.items() for first in own[:1] if first.value.number is not None}
        usual = statistics.mode((s.value.kind, s.value.unit) for s in rows.values()) if rows else None
        if odd := [id_ for id_, each in rows.items() if (each.value.kind, each.value.unit) != usual]:
            self._search.note(f"Left out, as {measure.name} is in another unit there: {len(odd):,}.")
        return {id_: each for id_, each in rows.items() if id_ not in odd}

    def _sum(self, said: Sequence[Said]) -> tuple[str, str]:
        numbers, operation = [each.value.number or 0 for each in said], self._across.operation
        added = " + ".join(map(_number, numbers)) if len(numbers) <= 2 * _MOST_NAMED else _number(sum(numbers))
        result, working = {
            "total": (sum(numbers), added),
            "median": (statistics.median(numbers), f"the median of {len(numbers):,} values"),
        }.get(operation, (statistics.fmean(numbers), f"({added}) / {len(numbers):,}"))
        unit = said[0].value.unit
        is_before = len(unit) == 1 and unit in CURRENCIES
        return (
            f"{unit}{_number(result)}" if is_before else f"{_number(result)}{' ' * (unit != '%')}{unit}".strip(),
            working,
        )

    def _of_winners(self, winners: Rows) -> str | None:
        """The value, the document, or what else the question asks of that document."""
        text, across, sentence = self._question.text, self._across, self._sentence
        (id_, said), *others = winners.items()
        assert across.degree is not None, "a ranking has its superlative"
        opening = [word for word in sentence.between(0, across.degree.start) if word.case != "function"]
        if self._asked:
            within = self._search.within(within_documents(self._search.tables, self._search.scope, [id_]))
            found = None if others else self._read(within, understand(within, self._asked))
            self._way += found.readings if found else ()
            return found.short_answer if found else None
        is_value = text.lower().startswith(("how", "when")) or (not opening and bool(across.measured))
        return said.text if is_value else _some([self._documents[id_].label for id_ in winners])

    def _groups(self, passing: dict[str, Said | None], grouping: Source, measure: Source | None) -> Outcome:
        said, groups = self._said(grouping, list(passing)), defaultdict[str, Rows](dict)
        values = self._values(passing, measure) if measure else None
        for id_, own in said.items():
            for each in own if values is None or id_ in values else ():
                groups[plain_value(each.text)].setdefault(id_, each)
        ordered = sorted(groups.values(), key=len, reverse=True)
        names = [next(iter(rows.values())).text for rows in ordered]
        counts = [f"{name}: {len(rows):,}" for name, rows in zip(names, ordered, strict=True)]
        self._notes.append(f"By {grouping.name}: {_some(counts)}")
        if ordered and (degree := self._across.degree):
            size = len(ordered[-1 if points_down(degree.text) else 0])
            answers = [name for name, rows in zip(names, ordered, strict=True) if len(rows) == size]
            self._not_matching += len({id_ for rows in ordered if len(rows) != size for id_ in rows})
            ordered = [rows for rows in ordered if len(rows) == size]
        elif values is not None:
            sums = (self._sum([values[id_] for id_ in rows])[0] for rows in ordered)
            answers = [f"{name}: {total}" for name, total in zip(names, sums, strict=True)]
        elif self._across.operation == "kinds":
            answers = [f"{len(names):,} {self._across.grouped[-1].text.lower()}"]
        else:
            answers = names if self._across.operation == "group" else counts
        rows = {id_: (values or each)[id_] for each in ordered for id_ in each}
        return self._result(_some(answers) or None, rows, len(rows))

    def _result(self, answer: str | None, rows: Rows | dict[str, Said | None], matching: int) -> Outcome:
        text, silent = self._question.text, len(self._documents) - matching - self._not_matching
        return Outcome(
            answer,
            [self._way] if self._way else [],
            "; ".join(self._notes),
            [cell_of(text, self._documents[id_], said) for id_, said in rows.items()],
            Tally(matching=matching, not_matching=self._not_matching, not_saying=max(silent, 0)),
        )


def _judged(condition: Condition, said: Sequence[Said]) -> tuple[bool | None, Said | None]:
    verdicts = [(condition.holds(each), each) for each in said]
    holds, shown = next((each for each in verdicts if each[0]), None) or next(iter(verdicts), (None, None))
    return None if holds is None else holds != condition.is_negated, shown


def _some(items: Sequence[str]) -> str:
    more = f"; and {len(items) - _MOST_NAMED:,} more" if len(items) > _MOST_NAMED else ""
    return "; ".join(items[:_MOST_NAMED]) + more


def _number(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00") if abs(value) >= 1 or not value else f"{value:.3g}"
