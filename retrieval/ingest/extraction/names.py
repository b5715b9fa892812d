"""Proper names, dates and amounts. They are found before parsing, and the parser sees each as one word.

Capitals say where a name starts and ends more reliably than a small pipeline does. The pipeline says which
"and" or "for" belongs to a name.
"""

import re
from collections.abc import Container, Iterator, Sequence

from retrieval.ingest.extraction.sentences import (
    FUNCTION_WORDS,
    NAME_WORDS,
    Sentence,
    Span,
    Usage,
    Word,
    is_title_line,
    opens_clause,
)
from retrieval.records.extraction import AMOUNT, DATE, UNTYPED_NAME
from retrieval.text.dates import find_dates, read_date
from retrieval.text.keys import WORDS, entity_key
from retrieval.text.numbers import find_amounts

PERSON, ORGANISATION, PLACE = "person", "organisation", "place"
TYPE_OF_WORD = {
    word: kind for kind in (PERSON, ORGANISATION, PLACE, "work", "event", "law") for word in NAME_WORDS[kind]
}
TITLES = NAME_WORDS["rank"] | NAME_WORDS["address"] | NAME_WORDS["office"]

WELL_KNOWN = {entity_key(short): long for short, long in (pair.split(":") for pair in NAME_WORDS["short"])}

_MAX_NAME_WORDS = 12
_TYPE_OF_LABEL = {"PERSON": PERSON, "PER": PERSON, "ORG": ORGANISATION, "GPE": PLACE, "LOC": PLACE, "FAC": PLACE}
_TYPE_OF_LABEL |= {"WORK_OF_ART": "work", "EVENT": "event", "LAW": "law", "PRODUCT": "product"}
_QUOTED = re.compile(r"""(?:["“]|``)\s?([^\W_][^"“”`]{0,90}?)[,.]?\s?(?:["”]|'')""")
_AFTER_WHOLE_NAME = frozenset("is was has had in at on to for with that which and or also will can does".split())
_REASON = re.compile(r"\b(?:due (?:\w+ly |in part )?to|because of|owing to|as a result of)\b", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:1\d|20)\d\d(?:[-–]\d+)?|\d+(?:st|nd|rd|th)")
_NATIONALITY = re.compile(r"(?:an|ese|ish|ic|ch|i|ss|ek|sh)$")

# The first and last word of a stretch, what it names, and the word that the parser sees in its place.
type Stretch = tuple[int, int, Span | None, str]
type Label = tuple[int, int, str]
type _Run = tuple[int, int]


def find_values(sentence: Sentence) -> Iterator[Stretch]:
    """Dates, and numbers that are written in digits."""
    text = sentence.text
    if not re.search(r"\d", text):
        return
    firsts = {word.start: index for index, word in enumerate(sentence.words)}
    lasts = {word.end: index for index, word in enumerate(sentence.words)}
    dates = find_dates(text)
    # The years of the first millennium look like any number, but for where they stand.
    for early in re.finditer(r"(?<=\bin )\d{3}(?=[,.] |\.?$)|(?<=[(–] )\d{3}(?= ?[–)])|(?<=[(–])\d{3}(?= ?[–)])", text):
        if period := read_date(early[0]):
            dates.append(period._replace(start=early.start(), end=early.end()))
    values = [(period.start, period.end, period.key, DATE) for period in dates]
    values += [(a.start, a.end, a.key, AMOUNT) for a in find_amounts(text) if re.search(r"\d", text[a.start : a.end])]
    for start, end, key, kind in values:
        if start in firsts and end in lasts:
            span = Span(start, end, " ".join(text[start:end].split()), key, kind)
            yield firsts[start], lasts[end], span, "1990" if kind == DATE else "500" if " " not in key else "millions"


def find_labelled_terms(sentence: Sentence) -> Iterator[Stretch]:
    """Such as "hepatitis B" and "type 2", which are other things without their letter or number."""
    for index, word in enumerate(sentence.words[1:], 1):
        before, after = sentence.words[index - 1], sentence.at(index + 1)
        is_letter = re.fullmatch(r"[A-HJ-Z]\d{0,2}", word.text) or (
            re.fullmatch(r"[A-Z]\.", word.text) and not after.text
        )
        is_noun = before.text.isalpha() and before.lower not in FUNCTION_WORDS and len(before.text) > 2
        is_common = before.text.islower() or (index == 1 and not after.text[:1].isupper())
        is_numbered = before.lower in NAME_WORDS["label"] and re.fullmatch(r"\d|I{1,3}|IV", word.text)
        if is_common and ((is_letter and is_noun and not before.lower.endswith("ed")) or is_numbered):
            # "Type 2" is not whole without its "diabetes".
            last = index + bool(
                is_numbered and after.text.islower() and after.lower not in FUNCTION_WORDS and before.lower == "type"
            )
            span = sentence.span(index - 1, last)
            span.text = span.text[0].lower() + span.text[1:].rstrip(".")
            yield index - 1, last, span, "virus"


def find_reasons(sentence: Sentence) -> Iterator[Stretch]:
    """ "Due to" and "because of", which the parser reads better as one preposition."""
    for match in _REASON.finditer(sentence.text):
        inside = [index for index, word in enumerate(sentence.words) if match.start() <= word.start < match.end()]
        yield from [(inside[0], inside[-1], None, "despite")] if inside else []


def find_modifiers(sentence: Sentence) -> Iterator[Stretch]:
    """In "Thrill-seeking tourists spend more", the parser would take the first word for a verb."""
    first, after = sentence.at(0), sentence.at(1)
    if re.fullmatch(r"\w+-[a-z]+ing", first.text) and after.text.islower() and after.lower not in FUNCTION_WORDS:
        yield 0, 0, None, "Typical"


def find_addresses(sentence: Sentence) -> Iterator[Stretch]:
    """The parser makes nothing of a web address, which stands where a name could."""
    return ((at, at, None, "Smith") for at, word in enumerate(sentence.words) if "://" in word.text)


def find_quoted_titles(sentence: Sentence) -> Iterator[Stretch]:
    for match in _QUOTED.finditer(sentence.text):
        inside = [i for i, word in enumerate(sentence.words) if match.start(1) <= word.start < match.end(1)]
        words = [sentence.words[i] for i in inside if sentence.words[i].text[0].isalpha()]
        if not 2 <= len(words) <= _MAX_NAME_WORDS or not (words[0].text[0].isupper() and words[-1].text[0].isupper()):
            continue
        small = FUNCTION_WORDS | NAME_WORDS["particle"]
        is_titled = all(word.text[0].isupper() or word.lower in small for word in words)
        if is_titled and words[-1].text != "I" and match[1][-1] not in "!?":
            yield inside[0], inside[-1], sentence.span(inside[0], inside[-1], UNTYPED_NAME), "Smith"


def find_names(
    sentence: Sentence, labels: Sequence[Label], usage: Usage, plain: Container[int] = ()
) -> Iterator[Stretch]:
    """Runs of capitalised words, with the small words and numerals that belong to them. No `plain` word opens one."""
    finder = _NameFinder(sentence, labels, usage, plain)
    for runs in finder.groups():
        if name := finder.name(runs):
            first = runs[0][0] - (finder.written_with_number(runs) is not None)
            stand_in = "American" if name.is_adjective else "London" if name.type == PLACE else "Smith"
            yield first, runs[-1][1], name, stand_in


def type_by_wording(name: str) -> str:
    """The type that a name's own words show, as those of "Bank of Norway" and "Dr. Holloway" do; else ""."""
    words = re.split(r" (?:of|for|on) ", name.lower())[0].replace(",", "").split()
    if len(words) < 2 and " " not in name:
        return PERSON if name.lower() in NAME_WORDS["rank"] else ""
    if (by_head := TYPE_OF_WORD.get(words[-1].rstrip("."), PERSON)) != PERSON:
        return by_head
    if words[0] in ("lake", "mount", "river"):
        return PLACE
    return PERSON if words[0] in NAME_WORDS["address"] else ""


class _NameFinder:
    def __init__(self, sentence: Sentence, labels: Sequence[Label], usage: Usage, plain: Container[int]) -> None:
        self._sentence, self._labels, self._usage, self._plain = sentence, labels, usage, plain
        self._words, self._at = sentence.words, sentence.at
        self._is_title_line = is_title_line(sentence)

    def groups(self) -> list[list[_Run]]:
        groups: list[list[_Run]] = []
        for run in self._runs():
            if groups and run[1] - groups[-1][0][0] < _MAX_NAME_WORDS and self._belongs(groups[-1], run):
                groups[-1].append(run)
            else:
                groups.append([run])
        return groups

    def name(self, runs: list[_Run]) -> Span | None:
        written_first, last = runs[0][0], runs[-1][1]
        first = self._after_titles(*runs[0])
        if last - first >= _MAX_NAME_WORDS or (first == last and not self._names_alone(self._words[first])):
            return None
        name = self._span(first, last)
        if first > written_first and name.type == UNTYPED_NAME:
            name.type = PERSON
        parts = [*((run[0], last) for run in runs[1:]), (first, runs[0][1]), *runs[1:-1], *self._readings(first, last)]
        if self._words[written_first].lower in NAME_WORDS["rank"]:
            parts.append((written_first, last))
        for start, end in dict.fromkeys(parts):
            follows_of = self._at(start - 1).lower == "of" and not self._usage.is_lower_case(self._words[start].text)
            is_distinct = end > start or follows_of or (self._is_distinct(self._words[start]) and len(runs) == 1)
            if (start, end) != (first, last) and is_distinct and self._at(start - 1).lower != "and":
                name.inner.append(part := self._span(start, end))
                part.type = PLACE if name.type == PLACE and len(runs) == 1 else part.type
        if numbered := self.written_with_number(runs):
            numbered.inner, name.inner = [name, *name.inner], []
            return numbered
        return name if name.key else None

    def written_with_number(self, runs: list[_Run]) -> Span | None:
        """Such as "2002 Winter Olympics" and "3rd Infantry Regiment"."""
        first, last = runs[0][0], runs[-1][1]
        before, kind = self._at(first - 1).text, TYPE_OF_WORD.get(self._words[last].lower)
        if last > first and _NUMBERED.fullmatch(before) and (kind == "event" or not before[-1].isdigit()):
            return self._span(first - 1, last)
        return None

    def _span(self, first: int, last: int) -> Span:
        span = self._sentence.span(first, last, UNTYPED_NAME)
        label = self._label(last, last) if self._label(first, first) else ""
        # The pipeline takes any short run of capitals for a country or a state.
        if label == "GPE" and span.text.isupper() and span.text.isalpha() and span.key not in WELL_KNOWN:
            return span
        if first == last and self._is_adjective(first):
            span.is_adjective, span.type = True, PLACE if _NATIONALITY.search(span.text) else UNTYPED_NAME
        else:
            span.type = type_by_wording(span.text) or _TYPE_OF_LABEL.get(
                self._label(first, last) or label, UNTYPED_NAME
            )
        return span

    def _label(self, first: int, last: int) -> str:
        start, end = self._words[first].start, self._words[last].end
        return next((label for a, b, label in self._labels if a <= start and end <= b + 1), "")

    def _is_adjective(self, index: int) -> bool:
        last_part = self._words[index].lower.rpartition("-")[2]
        is_listed = len(last_part) > 3 and _NATIONALITY.search(last_part) and self._usage.lemma(last_part, "adj")
        label = self._label(index, index)
        return label in ("NORP", "LANGUAGE") or bool(is_listed and label not in ("PERSON", "GPE"))

    def _runs(self) -> Iterator[_Run]:
        first = 0
        while first < len(self._words):
            if not self._opens_name(first):
                first += 1
                continue
            last = first
            while step := self._continuation(last + 1):
                last += step
            # "American John Smith" is John Smith.
            if last > first and self._is_adjective(first) and self._label(first, first) == "NORP":
                yield first, first
                first += 1
                continue
            yield first, last
            first = last + 1

    def _is_capitalised(self, index: int) -> bool:
        word = self._at(index)
        has_capital = word.text[:1].isupper() or (word.text[1:4] != word.text[1:4].lower() and word.text[:1].isalnum())
        is_compound = "-" in word.text and re.search(r"-[a-z]+(?:ed|ing|orn|ade|wn)$|-(?:like|style|wide)$", word.text)
        return has_capital and word.unit is None and word.text != "I" and not is_compound

    def _opens_name(self, index: int) -> bool:
        word, usage = self._words[index], self._usage
        if not self._is_capitalised(index) or word.text == "O" or index in self._plain:
            return False
        # A line may have ended at the hyphen of "Saxe- Coburg".
        if word.text.endswith("-"):
            return self._is_capitalised(index + 1)
        goes_on = self._continuation(index + 1) > 0
        if word.lower in WORDS["calendar"] and not (goes_on and self._label(index, index) != "DATE"):
            return False
        is_acronym = word.text.isupper() and (word.text in ("US", "IT", "WHO") or bool(self._label(index, index)))
        if word.lower in FUNCTION_WORDS and not (is_acronym and len(word.text) > 1):
            return goes_on and not opens_clause(self._sentence, index) and word.lower not in ("the", "a", "an")
        if self._is_title_line:
            return not usage.is_lower_case(word.text) and (
                usage.written[word.text] > 0 or not usage.is_listed(word.text)
            )
        if not opens_clause(self._sentence, index) or word.text[1:] != word.lower[1:] or word.lower in TITLES:
            return True
        is_labelled = self._label(index, index) in (*_TYPE_OF_LABEL, "NORP")
        if goes_on:
            if usage.written[word.text] > usage.written[word.lower]:
                return True
            is_modifier = word.lower in WORDS["empty"] or word.lower.endswith(("ly", "ing", "ed"))
            is_plain = usage.is_ordinary(word.text) and (is_modifier or not usage.lemma(word.lower, "noun"))
            is_common = usage.is_lower_case(word.text) and not usage.written[word.text]
            return (is_labelled and not (is_common and is_modifier)) or not (is_plain or is_common)
        if usage.written[word.text] or usage.written[word.lower]:
            return not usage.is_lower_case(word.text)
        return is_labelled or (
            self._at(index + 1).lower == "and" and self._at(index + 2).lower in NAME_WORDS["partner"]
        )

    def _continuation(self, index: int) -> int:
        """How many more words the name takes at `index`."""
        word, after = self._at(index), self._at(index + 1)
        if self._is_capitalised(index):
            return 1
        # A code, as in "Rule 10b5-1".
        if word.text[:1].isdigit() and re.search(r"\d[a-z]\d|\d[a-z]-", word.text):
            return 1
        if word.text == "I":
            return int(after.lower in ("of", ",", ".", "(", "and", "was", "is", "'s", ""))
        if word.text.isdigit() and len(word.text) < 4 and self._at(index - 1).lower not in WORDS["calendar"]:
            counts_nothing = not after.text[:1].isalnum() or after.lower in FUNCTION_WORDS or after.lower.endswith("ly")
            return int(counts_nothing and after.text != "%")
        if word.lower == "'s":
            # "Trader Joe's" owns nothing that follows it.
            is_verb = after.lower.endswith("ed") and self._at(index + 2).lower in ("a", "an", "the", "its")
            owns_nothing = after.lower in _AFTER_WHOLE_NAME or not after.text[:1].isalnum() or is_verb
            return int(
                owns_nothing and after.text not in ("“", '"', "‘", "$", "(") and word.start == self._at(index - 1).end
            )
        particles = NAME_WORDS["particle"]
        touches = word.text in ("–", "/", ".") and word.start == self._at(index - 1).end and word.end == after.start
        is_initial = word.text == "." and len(self._at(index - 1).text) == 1
        if (word.lower in particles or (touches and word.text != "/") or is_initial) and self._is_capitalised(
            index + 1
        ):
            return 2
        if word.lower in particles and after.lower in particles and self._is_capitalised(index + 2):
            return 3
        # A nickname between quotation marks.
        if word.text in ('"', "“") and self._at(index + 2).text in ('"', "”") and self._is_capitalised(index + 1):
            return 4 if self._is_capitalised(index + 3) else 0
        return (
            2
            if word.text == ","
            and after.text[:1].isupper()
            and after.lower in NAME_WORDS["suffix"] | NAME_WORDS["legal"] - {"limited"}
            else 0
        )

    def _belongs(self, group: list[_Run], run: _Run) -> bool:
        (left_first, left_last), (first, last) = group[-1], run
        left, right = self._words[left_first : left_last + 1], self._words[first : last + 1]
        gap = [word.lower for word in self._words[left_last + 1 : first]]
        if (
            not 0 < len(gap) <= 2
            or (first == last and self._is_adjective(first))
            or left[-1].lower in NAME_WORDS["legal"]
        ):
            return False
        label = self._label(left_last, first)
        is_headed = TYPE_OF_WORD.get(left[-1].lower, PERSON) != PERSON
        if gap in (["of"], ["of", "the"]):
            is_office = left[-1].lower in NAME_WORDS["office"] or (left[-1].text.isupper() and len(left[-1].text) > 3)
            is_employee = len(left) > 1 and self._label(left_first, left_last) == "PERSON" and len(right) > 1
            # "The York Knights of the Rugby League" names two bodies.
            is_member = len(left) > 1 and len(gap) == 2 and TYPE_OF_WORD.get(right[-1].lower) == ORGANISATION
            return not (is_office or is_employee or is_member or self._is_adjective(left_last)) or is_headed
        if gap[0] == ",":
            # Whatever stands alone between a person and "of" is a title, unless it is an office or a body.
            is_titled = (
                self._label(left_last, left_last) == "PERSON" and first == last and self._usage.is_listed(right[0].text)
            )
            is_titled &= (
                right[0].lower not in NAME_WORDS["office"]
                and right[0].lower not in TYPE_OF_WORD
                and self._label(first, first) != "PERSON"
            )
            is_rank = (
                (is_titled or right[-1].lower in NAME_WORDS["rank"])
                and len(right) <= 2
                and self._at(last + 1).lower == "of"
            )
            return is_rank and len(group) <= 2 and (len(gap) == 1 or _NUMBERED.fullmatch(gap[1]) is not None)
        if gap == ["the"]:
            return first == last and self._usage.lemma(right[0].lower, "adj") is not None and not is_headed
        if gap in (["'s"], ["'"]):
            return TYPE_OF_WORD.get(right[-1].lower, PERSON) != PERSON and not is_headed and bool(label)
        is_plain = self._usage.is_listed(left[-1].text) and self._usage.is_listed(right[0].text)
        if gap == ["and"]:
            if first == last and right[0].lower in NAME_WORDS["partner"]:
                return True
            is_one_body = len(left) == 1 and not is_headed and (right[-1].lower in TYPE_OF_WORD or len(group) > 1)
            return is_plain and (label in ("WORK_OF_ART", "LAW") or (is_one_body and label in ("ORG", "GPE", "EVENT")))
        if gap in (["for"], ["on"]) and (is_headed or left[-1].lower in ("award", "prize", "center", "centre")):
            return is_plain and bool(label)
        return label in ("WORK_OF_ART", "LAW") and all(word in FUNCTION_WORDS for word in gap)

    def _readings(self, first: int, last: int) -> Iterator[_Run]:
        """Names within a name: "Korea" in "South Korea", and "Hudson" in "Hudson River"."""
        if last > first and self._words[first].lower in NAME_WORDS["compass"]:
            yield first + 1, last
        if last > first and TYPE_OF_WORD.get(self._words[last].lower) == PLACE:
            yield first, last - 1

    def _is_distinct(self, word: Word) -> bool:
        return not self._usage.is_ordinary(word.text) and self._names_alone(word)

    def _after_titles(self, first: int, last: int) -> int:
        """Where the name proper starts, past "President" or "Dr.". A lone surname keeps its title."""
        if TYPE_OF_WORD.get(self._words[last].lower.rstrip("."), PERSON) != PERSON:
            return first
        titled = (index + 1 for index in range(last - 2, first - 1, -1) if self._words[index].lower in TITLES)
        return next((start for start in titled if self._words[start].lower not in TITLES), first)

    @staticmethod
    def _names_alone(word: Word) -> bool:
        is_small = word.lower in FUNCTION_WORDS and not word.text.isupper()
        is_letter = len(entity_key(word.text)) < 2 or word.text in ("II", "III", "IV")
        return not (is_small or is_letter or word.lower in NAME_WORDS["address"] | NAME_WORDS["suffix"])
