"""The conditions that a question sets on documents' fields: a value, a yes or no, or a bound on an amount or a date."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date

from retrieval.index.clues import Word
from retrieval.index.fields import Column, compares
from retrieval.reading.across.grammar import least_wins, points_down
from retrieval.reading.across.matches import Said
from retrieval.reading.across.sources import Fields, Source
from retrieval.reading.fields import label_vectors
from retrieval.text.dates import Period, find_dates
from retrieval.text.keys import without_qualifier
from retrieval.text.numbers import Amount, find_amounts
from retrieval.text.values import Value, parts_of
from retrieval.text.words import letter_runs, terms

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
_NEGATION = re.compile(r"(?i)\b(?:not|no|non|never|neither|nor|without|except|other than)\b|n['’]t\b")
_DENIAL = re.compile(r"(?i)\b(?:not|no|non|never|without)\b(?!\.)|^0\b")
_TAKES_PLACE = re.compile(r"(?i)\bt(?:ook|ak\w+) place\b")
_LIGHT_VERBS = frozenset({"involve", "include", "contain", "cause", "use", "happen", "occur", "result", "end", "get"})
_BETWEEN_VALUES = ("and", "or", "in", "at", "by", "with", "for", "from", "were", "was", "did")
# The cosine from which a word is taken to point to a label, as "vendor" does to "Supplier".
_POINTS_TO = 0.35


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


def conditions_of(fields: Fields, kept: Sequence[Word], given: Sequence[Condition]) -> list[Condition]:
    """In the question's order, with their words spent. `kept` are words that have another job."""
    return _Finder(fields, kept).conditions(given)


class _Finder:
    def __init__(self, fields: Fields, kept: Sequence[Word]) -> None:
        self._fields, self._sentence, self._owners, self._kept = fields, fields.sentence, fields.owners, kept
        self._sentence.spend(self._owners)
        self._telling = self._free

    @property
    def _free(self) -> list[Word]:
        return [word for word in self._sentence.left if word not in self._kept]

    def conditions(self, given: Sequence[Condition]) -> list[Condition]:
        sentence = self._sentence
        found = [*given, *self._bounds()]
        found += self._values([word for word in self._free if not sentence.is_verb(word)])
        # A verb that leads to no condition may be a value itself: "paid by card", but "were paid".
        last = max((condition.start for condition in found), default=0)
        self._spend_labels(found, [word for word in self._free if word.start < last or not sentence.is_verb(word)])
        found += self._flags()
        found += self._values(self._free)
        self._spend_labels(found, self._free)
        found.sort(key=lambda condition: condition.start)
        result: list[Condition] = []
        for condition in found:
            start, before = result[-1].end if result else 0, result[-1] if result else None
            gap = sentence.text[start : condition.start]
            is_listed = (
                before and before.is_value and condition.is_value and before.source.name == condition.source.name
            )
            is_either = bool(before and (sentence.has("or", start=start, end=condition.start) or is_listed))
            is_negated = bool(_NEGATION.search(gap) or (is_either and before and before.is_negated))
            result.append(replace(condition, is_negated=is_negated, is_alternative=is_either and not is_negated))
        self._spend_verbs(result)
        # "…did Acme not sponsor?": a negation that nothing else is left for belongs to the last condition.
        trailing = _NEGATION.search(sentence.text, result[-1].end) if result else None
        if trailing and all(word.start < trailing.start() for word in sentence.left):
            result[-1] = replace(result[-1], is_negated=not result[-1].is_negated)
        return result

    def _bounds(self) -> Iterator[Condition]:
        sentence, text = self._sentence, self._sentence.text
        limits: list[Amount | Period] = sorted([*find_amounts(text), *find_dates(text)], key=lambda each: each.start)
        for at, limit in enumerate(limits):
            if at and _is_range(text, limits[at - 1], limit):
                continue
            uppers = [upper for upper in limits[at + 1 : at + 2] if _is_range(text, limit, upper)]
            lead = _BOUND.search(text, 0, limit.start)
            beyond = None if lead else _OR_BEYOND.match(text, limit.end)
            if not (lead or beyond or uppers or isinstance(limit, Period)):
                continue
            word = ((lead["sign"] or lead["degree"]) if lead else beyond[1] if beyond else "in").lower()
            is_down = least_wins(word, "date") if isinstance(limit, Period) else points_down(word)
            sign = _SIGNS.get(word) or ("=" if is_down is None else "<" if is_down else ">")
            bounds = [(">=", limit), ("<=", uppers[0])] if uppers else [(f"{sign}=" if beyond else sign, limit)]
            start, end = lead.start() if lead else limit.start, beyond.end() if beyond else bounds[-1][1].end
            inside = sentence.between(start, end)
            degree = next((each for each in inside if each.text.lower() == word and word not in _SIGNS), None)
            nouns = [each for each in inside if each.case == "small" and each != degree and each.text.lower() != word]
            after = [word for word in sentence.run_from(end) if word.case == "small" and not sentence.is_verb(word)]
            after = after if after and after[0].start == end + 1 and isinstance(limit, Amount) else []
            sentence.spend(inside)
            before = [w for w in self._run_before(start) if w not in self._kept]
            measured = [w for w in (*nouns, *after) if w not in self._owners and (w in nouns or w in sentence.left)]
            if isinstance(limit, Period):
                source = self._dates(before)
            else:
                nouns = [each for each in before if not sentence.is_verb(each) or not (measured or degree)]
                source = self._fields.named(before, ("amount",)) or self._fields.amounts(
                    degree, measured or nouns, limit.unit
                )
            sentence.spend([*before, *measured])
            words = " and ".join(f"{sign} {text[each.start : each.end]}" for sign, each in bounds)
            yield Condition(source, _within(bounds), words, start, end)

    def _dates(self, words: Sequence[Word]) -> Source:
        """A form's first date says when its case happened, but not when anything in it was built or born."""
        source, sentence = self._fields.dates(words), self._sentence
        is_only = sum(column.kind == "date" for column in self._fields.columns) == 1
        is_any = all(sentence.is_verb(w) and (is_only or sentence.base(w, "verb") in _LIGHT_VERBS) for w in words)
        return self._fields.dates(()) if is_any and not source.columns else source

    def _run_before(self, start: int) -> list[Word]:
        """The small words or the label that lead up to a bound: "a total of" before "over 500"."""
        run: list[Word] = []
        for word in reversed(self._sentence.between(0, start)):
            is_telling = word.case == "small" or (word.case == "capital" and self._fields.named([word]))
            if is_telling and word not in self._sentence.spent and word not in self._owners:
                run.insert(0, word)
            elif run or word.case != "function" or word.text.lower() in ("and", "or", "with"):
                break
        return run

    def _values(self, words: Sequence[Word]) -> list[Condition]:
        """The longest stretches first, so that "Cessna 172" is one value."""
        found, sentence, text = [], self._sentence, self._sentence.text
        stretches = [words[at:end] for at in range(len(words)) for end in range(at + 1, len(words) + 1)]
        for run in sorted(stretches, key=len, reverse=True):
            start, end = run[0].start, run[-1].end
            said, wanted = text[start:end], [term for word in run for term in word.terms]
            is_in_a_row = len(terms(said)) <= len(wanted) and not sentence.has(*_BETWEEN_VALUES, start=start, end=end)
            if not (is_in_a_row and sentence.spent.isdisjoint(run) and (chosen := self._holding(run))):
                continue
            label, is_firm = set(terms(chosen[0].label)), run[-1].case == "capital"
            if is_firm or not self._only_describes(run[-1], chosen):
                sentence.spend(run)
                holds = HasWords(set(wanted) - label)
                found.append(Condition(Source(said, chosen), holds, f"has “{said}”", start, end, is_firm))
        return found

    def _only_describes(self, word: Word, held: Sequence[Column]) -> bool:
        """ "Engine" in "an engine failure" is half of one thing, whatever field happens to have the word."""
        after = [each for each in self._telling if each.start == word.end + 1 and each.case == "small"]
        is_compound = after and all(self._sentence.tag(each).startswith("NN") for each in (word, *after))
        return bool(is_compound) and max(self._cues(after, held)) < 1

    def _holding(self, run: Sequence[Word]) -> list[Column]:
        """The field that the other words point to; else the first in which these words are common."""
        wanted, counts = {term for word in run for term in word.terms}, dict[int, int]()
        for at, column in enumerate(self._fields.columns):
            own = wanted - set(terms(column.label))
            is_number = all(map(str.isdigit, own)) and own == wanted
            if own and not is_number and own <= column.terms.keys():
                counts[at] = len(set.intersection(self._fields.ids, *(column.terms[term] for term in own)))
        if not (places := [at for at, count in counts.items() if count]):
            return []
        others = [word for word in (*self._free, *self._owners) if word not in (*run, *self._kept)]
        cues = self._cues(
            [word for word in others if word.case == "small"], [self._fields.columns[at] for at in places]
        )
        ranks = {
            at: (-round(cue, 1) * (cue >= _POINTS_TO), 2 * counts[at] < max(counts.values()), at)
            for at, cue in zip(places, cues, strict=True)
        }
        chosen: list[Column] = []
        for column in (self._fields.columns[at] for at in sorted(places, key=ranks.__getitem__)):
            chosen += [column] if all(each.entries.keys().isdisjoint(column.entries) for each in chosen) else []
        return chosen

    def _cues(self, words: Sequence[Word], held: Sequence[Column]) -> list[float]:
        """How plainly any of the words points to each column. An owner does so only by standing in the label."""
        labels = [set(terms(column.label)) for column in held]
        cues = [float(any(label.issuperset(word.terms) for word in words)) for label in labels]
        if telling := [word.text for word in words if word not in self._owners]:
            cosines = (
                label_vectors(self._fields.search, [column.label for column in held])
                @ self._fields.search.embed(telling).T
            )
            cues = [max(cue, float(row.max())) for cue, row in zip(cues, cosines, strict=True)]
        return cues

    def _flags(self) -> Iterator[Condition]:
        """A label that the question has, where the field says yes or no, or else "None"."""
        sentence = self._sentence
        for column in sorted(self._fields.columns, key=lambda column: -len(terms(column.label))):
            label = set(terms(without_qualifier(column.label)))
            words = [word for word in self._free if label.issuperset(word.terms)]
            said = {term for word in (*words, *self._owners) for term in word.terms}
            kinds = {entry.value.kind for each in column.entries.values() for entry in each} if words else set()
            has_head = label and terms(without_qualifier(column.label))[-1] in said
            is_named = 2 * len(label & said) > len(label) - bool(has_head)
            if is_named and kinds & {"yes", "no"}:
                sentence.spend(words)
                yield Condition(Source(column.label, [column]), is_yes, "is yes", words[0].start, words[-1].end)

    def _spend_labels(self, conditions: Sequence[Condition], words: Sequence[Word]) -> None:
        """Those of the words that only point to a field of the conditions."""
        held = [column for condition in conditions for column in condition.source.columns]
        for word in words if held else ():
            if word.case == "small":
                least = _POINTS_TO if self._sentence.is_verb(word) else 1.5 * _POINTS_TO
                self._sentence.spend([word] if max(self._cues([word], held)) >= least else [])

    def _spend_verbs(self, conditions: Sequence[Condition]) -> None:
        """A verb that only leads to a condition, as "involved" does, adds nothing to it."""
        sentence = self._sentence
        sentence.spend(w for match in _TAKES_PLACE.finditer(sentence.text) for w in sentence.between(*match.span()))
        for word in filter(sentence.is_verb, self._free):
            later = [each for each in sentence.left if each.start > word.start]
            after = [each for each in conditions if each.start > word.start]
            governed = after[0] if after else conditions[-1] if conditions and not later else None
            is_next = governed and not (later and later[0].start < governed.start)
            is_light = sentence.base(word, "verb") in _LIGHT_VERBS
            is_object = after or is_light or sentence.has("did", "does", "do")
            sentence.spend([word] if governed and is_next and is_object and (governed.is_firm or is_light) else [])


def _is_range(text: str, lower: Amount | Period, upper: Amount | Period) -> bool:
    joint = text[lower.end : upper.start].strip()
    return joint in ("to", "through", "-", "–") or (joint == "and" and text[: lower.start].endswith("between "))


def is_yes(said: Said) -> bool:
    return said.value.kind != "no" and letter_runs(said.text.lower())[:1] != ["no"]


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
