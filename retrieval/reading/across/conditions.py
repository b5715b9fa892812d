"""The conditions that a question sets on documents' fields: a value, a yes or no, or a bound on an amount or a date."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from retrieval.index.clues import Word
from retrieval.index.context import SearchContext
from retrieval.index.fields import Column, columns, compares, distinct_columns
from retrieval.index.series import known_documents
from retrieval.reading.across.grammar import Sentence, amount_question, least_wins, points_down
from retrieval.reading.across.matches import Said
from retrieval.reading.fields import choose, label_vectors, lines_of
from retrieval.records.documents import Document
from retrieval.text.dates import Period, find_dates
from retrieval.text.keys import singular, without_qualifier
from retrieval.text.numbers import Amount, find_amounts
from retrieval.text.values import Kind, Value, label_key, parts_of
from retrieval.text.words import terms

_SIGNS = {
    **dict.fromkeys(("over", "above", "exceeding", "exceed", "exceeded", "exceeds", "after"), ">"),
    **dict.fromkeys(("under", "below", "before"), "<"),
    **dict.fromkeys(("at least", "since", "no less than", "no fewer than"), ">="),
    **dict.fromkeys(("at most", "up to", "until", "no more than"), "<="),
    "between": ">=",
    "exactly": "=",
}
_BOUND = re.compile(rf"(?i)\b(?:(?P<sign>{'|'.join(_SIGNS)})|(?P<degree>\w+er|more|less) (?:\w+ ){{0,3}}?than) $")
_OR_BEYOND = re.compile(r"(?i)(?: \w+)? or (more|over|above|less|fewer|under|below|\w+er)\b")
_NEGATION = re.compile(r"(?i)\b(?:not|no|non|never|without|except|other than)\b|n['’]t\b")
_DENIAL = re.compile(r"(?i)\b(?:not|no|non|never|without)\b(?!\.)|^0\b")
_TAKES_PLACE = re.compile(r"(?i)\bt(?:ook|ak\w+) place\b")
_LIGHT_VERBS = frozenset({"involve", "include", "contain", "cause", "use", "happen", "occur", "result", "end", "get"})
_EITHER = re.compile(r"(?i)\bor\b")
# The cosine from which a word is taken to point to a label, as "vendor" does to "Supplier".
_POINTS_TO = 0.35
_YEARS = range(1500, 2200)


@dataclass(frozen=True)
class Source:
    """Where each document's value comes from: fields, or else reading it for the answer to `question`."""

    question: str
    columns: Sequence[Column] = ()

    @property
    def name(self) -> str:
        return self.columns[0].label if self.columns else f"“{self.question}”"


@dataclass(frozen=True)
class HasWords:
    wanted: set[str]

    def __call__(self, said: Said) -> bool:
        """ "Not yet recruiting" and "0 Fatal" have the word only to deny it."""
        is_denial = _DENIAL.search(" ".join(self.wanted))
        parts = [said.text] if is_denial else [_DENIAL.split(part)[0] for part in parts_of(said.text)]
        return self.wanted <= set(terms(" ".join(parts)))


@dataclass(frozen=True)
class Condition:
    source: Source
    # None where what is said cannot be judged, such as an amount in another unit.
    holds: Callable[[Said], bool | None]
    words: str
    start: int
    end: int
    # It does not rest on an everyday word that some value happens to have.
    is_firm: bool = True
    is_negated: bool = False
    # Either this one or the one before will do.
    is_alternative: bool = False

    @property
    def is_value(self) -> bool:
        return isinstance(self.holds, HasWords)

    @property
    def text(self) -> str:
        return f"{'not: ' * self.is_negated}{self.source.name} {self.words}"


class Fields:
    """Matches a question's words to the fields of some documents."""

    def __init__(
        self, search: SearchContext, sentence: Sentence, documents: Sequence[Document], owners: Sequence[Word]
    ):
        """`owners` are the words for what each document has one of, such as "pilots"."""
        self._search, self._sentence, self._documents, self._owners = search, sentence, documents, owners
        self._ids = {document.id for document in documents}

    @cached_property
    def columns(self) -> list[Column]:
        shared = (each for each in distinct_columns(self._search.tables) if len(self._ids & each.entries.keys()) > 1)
        return [column for column in shared if column.kind != "empty"]

    @property
    def owner(self) -> str:
        return singular(self._owners[-1].text.lower()) if self._owners else ""

    def source(self, question: str, fits: Callable[[Column], bool] = lambda column: True) -> Source:
        """The field that answers the question, as it would for one document. Each layout of form has its own."""
        search, held, chosen = self._search, columns(self._search.tables), list[Column]()
        able = {id(column) for column in self.columns if fits(column)}
        for document in self._typical:
            if not any(document.id in column.entries for column in chosen):
                lines = [line for line in lines_of(search, document) if id(held[label_key(line.field.label)]) in able]
                if choice := choose(search, document, question, lines):
                    chosen.append(held[label_key(choice.line.field.label)])
        return Source(question, chosen)

    def named(self, words: Sequence[Word], kinds: Sequence[Kind] = ()) -> Source | None:
        """The field whose label these very words are."""
        key = label_key(" ".join(word.text for word in words))
        alike = [each for each in self.columns if label_key(without_qualifier(each.label)) == key]
        alike = [column for column in alike if not kinds or column.kind in kinds]
        return Source(alike[0].label, alike[:1]) if words and alike else None

    def headed(self, word: Word) -> Source | None:
        """The one field of names whose label has this word: "Principal Investigator" for "investigators"."""
        alike = [each for each in self.columns if word.terms[-1] in terms(each.label) and each.kind != "text"]
        return Source(alike[0].label, alike) if [each.kind for each in alike] == ["name"] else None

    def amounts(self, degree: Word | None, measured: Sequence[Word], unit: str = "") -> Source:
        def fits(column: Column) -> bool:
            units = (entry.value.unit for each in column.entries.values() for entry in each)
            return column.kind == "amount" and (not unit or any(each in ("", unit) for each in units))

        question = amount_question(self._sentence, degree, measured, self.owner)
        return self.named(measured, ("amount",)) or self.source(question, fits)

    def dates(self, words: Sequence[Word]) -> Source:
        """With no word for which date is meant, a form's first."""
        first = [column for column in self.columns if column.kind == "date"][:1]
        if not words:
            return Source("What is the date?", first)
        sentence, said = self._sentence, " ".join(word.text for word in words)
        is_active = sentence.is_verb(words[-1]) and not re.search(r"(?i)\b(?:was|were|is|are)\b", sentence.text)
        question = f"When did it {sentence.base(words[-1], 'verb')}?" if is_active else f"When was it {said}?"
        return self.named(words, ("date",)) or self.source(question, lambda c: c.kind == "date" or _holds_years(c))

    @cached_property
    def _typical(self) -> list[Document]:
        """For each of the commonest layouts, the document with the most fields."""
        series, fullest = known_documents(self._search.tables).series, dict[object, Document]()
        for document in sorted(self._documents, key=lambda document: -len(document.fields)):
            fullest.setdefault(series.get(document.id), document)
        sizes = Counter(map(series.get, self._ids))
        return [fullest[each] for each, _ in sizes.most_common(3) if fullest[each].fields]

    def conditions(self, kept: Sequence[Word], given: Sequence[Condition] = ()) -> list[Condition]:
        """In the question's order. `kept` are words that have another job."""
        sentence = self._sentence
        sentence.spend(self._owners)
        found = [*given, *self._bounds(kept)]
        found += self._values([w for w in sentence.left if not sentence.is_verb(w) and w not in kept], kept)
        self._spend_labels(found, kept)
        found += self._flags(kept)
        found += self._values([word for word in sentence.left if word not in kept], kept)
        self._spend_labels(found, kept)
        found.sort(key=lambda condition: condition.start)
        result: list[Condition] = []
        for condition in found:
            start, before = result[-1].end if result else 0, result[-1] if result else None
            gap = sentence.text[start : condition.start]
            is_listed = (
                before and before.is_value and condition.is_value and before.source.name == condition.source.name
            )
            is_either = bool(before and (_EITHER.search(gap) or is_listed))
            is_negated = bool(_NEGATION.search(gap) or (is_either and before and before.is_negated))
            result.append(replace(condition, is_negated=is_negated, is_alternative=is_either and not is_negated))
        self._spend_verbs(result, kept)
        return result

    def _bounds(self, kept: Sequence[Word]) -> Iterator[Condition]:
        sentence, text = self._sentence, self._sentence.text
        limits: list[Amount | Period] = sorted([*find_amounts(text), *find_dates(text)], key=lambda each: each.start)
        for at, limit in enumerate(limits):
            if at and text[limits[at - 1].end : limit.start] == " and " and " between " in text:
                continue
            lead, beyond = _BOUND.search(text, 0, limit.start), _OR_BEYOND.match(text, limit.end)
            if not (lead or beyond or isinstance(limit, Period)):
                continue
            word = ((lead["sign"] or lead["degree"]) if lead else beyond[1] if beyond else "in").lower()
            is_down = least_wins(word, "date") if isinstance(limit, Period) else points_down(word)
            sign = _SIGNS.get(word) or ("=" if is_down is None else "<" if is_down else ">")
            bounds = [(f"{sign}=" if beyond and not lead else sign, limit)]
            bounds += [("<=", upper) for upper in limits[at + 1 : at + 2] if word == "between"]
            start, end = lead.start() if lead else limit.start, beyond.end() if beyond else bounds[-1][1].end
            inside = sentence.between(start, end)
            degree = next((each for each in inside if each.text.lower() == word and word not in _SIGNS), None)
            nouns = [each for each in inside if each.case == "small" and each != degree and each.text.lower() != word]
            after = [word for word in sentence.run_from(end) if word.case == "small" and not sentence.is_verb(word)]
            after = after if after and after[0].start == end + 1 and isinstance(limit, Amount) else []
            sentence.spend(inside)
            before = [w for w in self._run_before(start) if w not in kept]
            measured = [w for w in (*nouns, *after) if w not in self._owners and (w in nouns or w in sentence.left)]
            if isinstance(limit, Period):
                source = self.dates(before)
                source = source if source.columns or not all(map(sentence.is_verb, before)) else self.dates(())
            else:
                nouns = [each for each in before if not sentence.is_verb(each) or not (measured or degree)]
                source = self.named(before, ("amount",)) or self.amounts(degree, measured or nouns, limit.unit)
            sentence.spend([*before, *measured])
            words = " and ".join(f"{sign} {text[each.start : each.end]}" for sign, each in bounds)
            yield Condition(source, _within(bounds), words, start, end)

    def _run_before(self, start: int) -> list[Word]:
        """The small words in a row that lead up to a bound: "a total of" before "over 500"."""
        run: list[Word] = []
        for word in reversed(self._sentence.between(0, start)):
            if word.case == "small" and word not in self._sentence.spent and word not in self._owners:
                run.insert(0, word)
            elif run or word.case != "function" or word.text.lower() in ("and", "or", "with"):
                break
        return run

    def _values(self, words: Sequence[Word], kept: Sequence[Word]) -> list[Condition]:
        """The longest stretches first, so that "Cessna 172" is one value."""
        found, text = [], self._sentence.text
        stretches = [words[at:end] for at in range(len(words)) for end in range(at + 1, len(words) + 1)]
        for run in sorted(stretches, key=len, reverse=True):
            said = text[run[0].start : run[-1].end]
            is_in_a_row = not re.search(r"(?i)\b(?:and|or|in|at|by|with|for|from|were|was|did)\b", said)
            if (
                not is_in_a_row
                or not self._sentence.spent.isdisjoint(run)
                or len(terms(said)) > sum(len(w.terms) for w in run)
            ):
                continue
            if chosen := self._holding(run, kept):
                self._sentence.spend(run)
                wanted = {term for word in run for term in word.terms} - set(terms(chosen[0].label))
                is_firm = run[-1].case == "capital"
                found.append(
                    Condition(
                        Source(said, chosen), HasWords(wanted), f"has “{said}”", run[0].start, run[-1].end, is_firm
                    )
                )
        return found

    def _holding(self, run: Sequence[Word], kept: Sequence[Word]) -> list[Column]:
        """The field that the other words point to; else the first in which these words are common."""
        wanted, counts = {term for word in run for term in word.terms}, dict[int, int]()
        for at, column in enumerate(self.columns):
            own = wanted - set(terms(column.label))
            is_number = all(map(str.isdigit, own)) and own == wanted
            if own and not is_number and own <= column.terms.keys():
                counts[at] = len(set.intersection(self._ids, *(column.terms[term] for term in own)))
        if not (places := [at for at, count in counts.items() if count]):
            return []
        others = [word for word in (*self._sentence.left, *self._owners) if word not in (*run, *kept)]
        cues = self._cues([word for word in others if word.case == "small"], [self.columns[at] for at in places])
        ranks = {
            at: (-round(cue, 1) * (cue >= _POINTS_TO), 2 * counts[at] < max(counts.values()), at)
            for at, cue in zip(places, cues, strict=True)
        }
        chosen: list[Column] = []
        for column in (self.columns[at] for at in sorted(places, key=ranks.__getitem__)):
            chosen += [column] if all(each.entries.keys().isdisjoint(column.entries) for each in chosen) else []
        return chosen

    def _cues(self, words: Sequence[Word], held: Sequence[Column]) -> list[float]:
        """How plainly any of the words points to each column. An owner does so only by standing in the label."""
        labels = [set(terms(column.label)) for column in held]
        cues = [float(any(label.issuperset(word.terms) for word in words)) for label in labels]
        if telling := [word.text for word in words if word not in self._owners]:
            cosines = label_vectors(self._search, [column.label for column in held]) @ self._search.embed(telling).T
            cues = [max(cue, float(row.max())) for cue, row in zip(cues, cosines, strict=True)]
        return cues

    def _flags(self, kept: Sequence[Word]) -> Iterator[Condition]:
        """A label that the question has, where the field says yes or no, or else "None"."""
        sentence = self._sentence
        for column in sorted(self.columns, key=lambda column: -len(terms(column.label))):
            label = set(terms(without_qualifier(column.label)))
            words = [word for word in sentence.left if word not in kept and label.issuperset(word.terms)]
            said = {term for word in (*words, *self._owners) for term in word.terms}
            kinds = {entry.value.kind for each in column.entries.values() for entry in each} if words else set()
            has_head = label and terms(without_qualifier(column.label))[-1] in said
            is_named = 2 * len(label & said) > len(label) - bool(has_head)
            if is_named and kinds & {"yes", "no"}:
                sentence.spend(words)
                yield Condition(Source(column.label, [column]), is_yes, "is yes", words[0].start, words[-1].end)

    def _spend_labels(self, conditions: Sequence[Condition], kept: Sequence[Word]) -> None:
        held = [column for condition in conditions for column in condition.source.columns]
        for word in self._sentence.left if held else ():
            if word.case == "small" and word not in kept:
                least = _POINTS_TO if self._sentence.is_verb(word) else 1.5 * _POINTS_TO
                self._sentence.spend([word] if max(self._cues([word], held)) >= least else [])

    def _spend_verbs(self, conditions: Sequence[Condition], kept: Sequence[Word]) -> None:
        """A verb that only leads to a condition, as "involved" does, adds nothing to it."""
        sentence = self._sentence
        sentence.spend(w for match in _TAKES_PLACE.finditer(sentence.text) for w in sentence.between(*match.span()))
        for word in [word for word in sentence.left if sentence.is_verb(word) and word not in kept]:
            later = [each for each in sentence.left if each.start > word.start]
            after = [each for each in conditions if each.start > word.start]
            governed = after[0] if after else conditions[-1] if conditions and not later else None
            is_next = governed and not (later and later[0].start < governed.start)
            is_light = sentence.base(word, "verb") in _LIGHT_VERBS
            is_object = after or is_light or re.search(r"(?i)\b(?:did|does|do) ", sentence.text)
            sentence.spend([word] if governed and is_next and is_object and (governed.is_firm or is_light) else [])


def is_yes(said: Said) -> bool:
    return said.value.kind != "no" and not re.match(r"(?i)no\b", said.text)


def _holds_years(column: Column) -> bool:
    values = [entry.value for each in column.entries.values() for entry in each if entry.value.kind == "amount"]
    return bool(values) and all(value.number in _YEARS and not value.unit for value in values)


def _within(bounds: Sequence[tuple[str, Amount | Period]]) -> Callable[[Said], bool | None]:
    def holds(said: Said) -> bool | None:
        results = [result for sign, limit in bounds for result in _against(said.value, sign, limit)]
        return None if None in results else all(results)

    return holds


def _against(value: Value, sign: str, limit: Amount | Period) -> Iterator[bool | None]:
    if isinstance(limit, Amount):
        yield compares(value, sign, Value("amount", float(limit.value), limit.unit if value.unit else ""))
        return
    # After 2030 is after its last day, and since 2030 is from its first.
    for each in (">=", "<=") if sign == "=" else (sign,):
        day = limit.last if each in (">", "<=") else limit.first
        is_year = value.kind == "amount" or day[0] < 1
        yield compares(value, each, Value("amount", day[0]) if is_year else Value("date", date(*day).toordinal()))
