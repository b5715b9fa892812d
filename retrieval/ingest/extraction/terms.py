"""Terms: the noun phrases of a parsed sentence, those that a sentence defines, and acronyms."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from retrieval.ingest.extraction.names import Stretch
from retrieval.ingest.extraction.sentences import (
    FUNCTION_WORDS,
    NOUNS,
    STATEMENT_WORDS,
    SUBJECTS,
    Sentence,
    Span,
    Usage,
    Word,
    opens_clause,
)
from retrieval.records.extraction import UNTYPED_NAME
from retrieval.text.keys import WORDS, entity_key, is_filler, singular
from retrieval.text.words import fold

MAX_TERM_WORDS = 5

_NEVER_IN_TERM = FUNCTION_WORDS | WORDS["counting"] | WORDS["empty"]
_MODIFIERS = ("compound", "amod", "nmod", "nummod")
_ARGUMENTS = (*SUBJECTS, "dobj", "pobj", "attr", "dative")
_DEFINING_CUE = re.compile(
    r"\s*(?:\([^()]*\)\s*|, (?:also|sometimes|often|or) [^,]*, )?"
    r"(?:(?:is|are) (?:an?|the|defined|when|what|those)|refers? to|occurs? when|involves|means)\b|: \w"
)
_DEFINING_VERBS = re.compile(
    r"(?:refers? to|(?:is|are|be) defined as|means|(?:occurs?|happens?|exists?|is) when|is (?:where|what)|describes"
    r"|denotes|consists of|involves|entails|measures)\b"
)
_NAMING = re.compile(r"\b(?:called|known as|referred to as|termed|defines?) (?:an? |the )?[\"“]?$")


class KnownPhrases:
    """Names and terms that a title, a heading or a definition vouches for, whatever their grammar."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._spans = {self._parts(span.key): span for span in spans if span.key}
        self._beginnings = {parts[:length] for parts in self._spans for length in range(1, len(parts) + 1)}

    def find(self, sentence: Sentence) -> Iterator[Stretch]:
        words = sentence.words
        for first in range(len(words) if self._spans else 0):
            parts: tuple[str, ...] = ()
            found = []
            for last in range(first, len(words)):
                more = () if words[last].lower == "'s" else self._parts(words[last].text)
                parts += more
                if parts not in self._beginnings:
                    break
                if more and parts in self._spans:
                    found.append((last, self._spans[parts]))
            for last, known in found[-1:]:
                written = sentence.span(first, last, known.type)
                if (known.is_name and not written.text[0].islower() and not words[last].text.islower()) or (
                    known.is_name and written.text == known.text
                ):
                    inner = [replace(name, start=written.start, end=written.end) for name in known.inner]
                    yield first, last, replace(written, key=known.key, inner=inner), "Smith"
                elif not known.is_name and "," not in written.text:
                    yield first, last, replace(written, text=known.text, key=known.key), "product"

    @staticmethod
    def _parts(text: str) -> tuple[str, ...]:
        return tuple(
            map(singular, re.findall(r"[^\W_]+", fold(text).replace("&", "and").replace("’", "'").replace("'s", "")))
        )


def opening_term(sentence: Sentence, usage: Usage) -> Stretch | None:
    """The words before "is a" or "refers to", which are a term even where the parser would see a verb in them."""
    words = sentence.words
    first = int(words[0].lower in ("a", "an", "the"))
    for last in range(first, min(first + MAX_TERM_WORDS, len(words) - 2)):
        word, before = words[last], sentence.at(last - 1)
        # As a rule, "the purpose of" and "types of" only frame a term; the bare "word of" begins one.
        frames = first > 0 or (is_filler(entity_key(before.text)) and singular(before.lower) != before.lower)
        joins = (
            word.lower in ("of", "to", "on", "in", "per")
            and last > first
            and not (frames and is_filler(entity_key(before.text)))
        )
        is_plain = word.text[0].isalpha() and word.lower not in _NEVER_IN_TERM and not word.lower.endswith("ly")
        if not (joins or is_plain or word.lower == "'s") or (last > first and not word.text.islower()):
            return None
        if is_plain and _DEFINING_CUE.match(sentence.text, word.end):
            opener = words[first]
            is_action = opener.lower.endswith("ing") and last - first > 1 and not usage.written[opener.lower] > 5
            is_name = not opener.text.islower() and (first > 0 or not usage.is_listed(opener.lower.partition("-")[0]))
            is_clause = sentence.text[word.end] == ":" and (first > 0 or last - first > 2)
            if (
                last == first
                or is_action
                or is_name
                or is_clause
                or usage.written[opener.text] > usage.written[opener.lower] + 1
            ):
                return None
            span = sentence.span(first, last)
            span.text = span.text if opener.text[1:] != opener.lower[1:] else span.text[0].lower() + span.text[1:]
            return first, last, span, "products" if sentence.at(last + 1).lower == "are" else "product"
    return None


def find_spans(sentence: Sentence, usage: Usage) -> None:
    """Give the head of each name, value and noun phrase its span."""
    covered = len(sentence.words)
    for word in reversed(sentence.words):
        if word.index >= covered:
            continue
        if _is_label_number(sentence, word):
            covered, noun = word.index - 1, sentence.words[word.index - 1]
            noun.unit = noun.span = sentence.span(noun.index, word.index, UNTYPED_NAME)
        elif word.unit and (word.unit.is_name or word.unit.is_value or not sentence.is_parsed):
            word.span = word.unit
        elif word.tag in ("NNP", "NNPS") and word.text.istitle() and not usage.is_listed(word.text):
            word.unit = word.span = sentence.span(word.index, word.index, UNTYPED_NAME)
        elif _heads_term(word):
            covered = _first_of_term(sentence, word)
            word.span = _term(sentence, covered, word.index)


def _is_label_number(sentence: Sentence, word: Word) -> bool:
    """In "Gate 4 serves" the number hangs on the word before it, and in "Order 4 boxes" on the one after."""
    noun = sentence.at(word.index - 1)
    is_number = len(word.text) < 4 and word.text.isdigit() and word.dep == "nummod" and word.head is noun
    return is_number and noun.text[0].isupper() and noun.lower not in WORDS["calendar"] and not is_filler(noun.lower)


def term_text(sentence: Sentence, first: int, last: int) -> str:
    """A term keeps only the capitals of the names in it."""
    text = ""
    for word in sentence.words[first : last + 1]:
        gap = " " if text and sentence.text[word.start - 1].isspace() else ""
        is_plain = word.text[1:] == word.lower[1:] and (opens_clause(sentence, word.index) or word.tag != "NNP")
        text += gap + (word.unit.text if word.unit else word.lower if is_plain else word.text)
    return text


def _heads_term(word: Word) -> bool:
    if word.unit:
        return True
    is_noun = word.tag in NOUNS or (
        word.tag in ("VBG", "JJ", "FW") and word.dep in _ARGUMENTS and not word.child("dobj", "advmod")
    )
    is_word = (
        not word.stand_in and 1 < len(word.text) <= 40 and word.text[0].isalpha() and not re.search(r"[/(]", word.text)
    )
    is_word &= word.lower not in ("herein", "thereto", "hereof", "thereof") and (
        word.lower != "relative" or bool(word.child("det", "poss"))
    )
    return is_noun and is_word and word.lower not in _NEVER_IN_TERM


def _first_of_term(sentence: Sentence, head: Word) -> int:
    """In "is a 1990 Danish film" the kind is "film", but elsewhere "Danish firms" are not all firms."""
    first = head.index
    lead = head.head if head.dep == "conj" and head.head else head
    classes = lead.dep in ("attr", "appos") or bool(head.head and head.head.unit and head.dep == "compound")
    while head.index - first < MAX_TERM_WORDS - 1:
        word = sentence.at(first - 1)
        is_within = word.head is not None and first <= word.head.index <= head.index
        is_joined = is_within or (word.tag in ("NN", "JJ") and word.dep in _MODIFIERS and word.head is head.head)
        if not is_joined or word.dep not in _MODIFIERS or word.lower in _NEVER_IN_TERM or word.child("conj"):
            break
        is_name = word.unit is not None and word.unit.is_name
        if (
            (word.unit and word.unit.is_value)
            or word.tag == "CD"
            or not word.text[0].isalnum()
            or (is_name and classes)
        ):
            break
        first -= 1
        if is_name:
            break
    return first


def _term(sentence: Sentence, first: int, last: int) -> Span:
    def span(start: int, end: int) -> Span:
        if start == end and (unit := sentence.words[start].unit):
            return unit
        text = term_text(sentence, start, end)
        return Span(sentence.words[start].start, sentence.words[end].end, text, entity_key(text))

    term = span(first, last)
    if last > first:
        heads = [span(start, last) for start in range(first + 1, last + 1)]
        nouns = [end for end in range(last - 1, first, -1) if sentence.words[end].tag in NOUNS]
        units = [each for word in sentence.words[first:last] if word.unit for each in (word.unit, *word.unit.inner)]
        term.inner = [*heads, *(span(first, end) for end in nouns), *units]
    return term


def defined_terms(sentence: Sentence) -> list[Span]:
    """The terms whose meaning the sentence gives."""
    is_row = sentence.text.count(": ") > 1 and "; " in sentence.text
    if is_row or "?" in sentence.text or re.search(r"\b(?:is|are) (?:an?|one) (?:\w+ )?example\b", sentence.text):
        return []
    terms = []
    for word in sentence.words:
        span = word.span
        if span is None or span.refers_to or span.is_value or is_filler(span.key):
            continue
        is_label = re.fullmatch(r"\W*\d*\W*", sentence.text[: span.start]) and re.match(
            r"\s?[:—](?:\s*\S+ ){3}", sentence.text[span.end :]
        )
        is_named = _NAMING.search(sentence.text, max(0, span.start - 24), span.start) and not word.child("case")
        if (
            is_label
            or (is_named and sentence.at(word.index + 1).lower != "of")
            or _is_defined_subject(sentence, word, span)
        ):
            terms.append(span)
    return terms


def _is_defined_subject(sentence: Sentence, word: Word, span: Span) -> bool:
    """ "The company is a leader" and "Price was the reason" define nothing."""
    verb = word.head
    if word.dep not in SUBJECTS or verb is None or verb.dep not in ("ROOT", "conj", "ccomp") or verb.child("neg"):
        return False
    before = [each.lower for each in word.children if each.end <= span.start and each.dep != "punct"]
    if word.child("prep", "conj", "relcl") or before not in ([], ["a"], ["an"], ["the"]):
        return False
    opening = verb.child("auxpass") or verb
    if _DEFINING_VERBS.match(sentence.text, opening.start):
        return True
    kind = verb.child("attr")
    if kind is None or verb.lower not in ("is", "are", *(("was", "were") if span.is_name else ())):
        return False
    is_restricted = kind.child("relcl", "acl") is not None
    praises = any(child.lower in WORDS["empty"] | STATEMENT_WORDS["degree"] for child in kind.children)
    is_particular = before == ["the"] and " " not in span.key and not span.is_name
    return (is_restricted or (kind.child("det") is not None and not is_particular)) and (span.is_name or not praises)


class Acronym(NamedTuple):
    short: str
    long: Span

    @property
    def key(self) -> str:
        return entity_key(self.short.removesuffix("s"))


def find_acronyms(sentence: Sentence) -> Iterator[tuple[Acronym, int, int]]:
    """Both "gross domestic product (GDP)" and "GDP (gross domestic product)", after Schwartz and Hearst (2003).

    With each come the first and last word of its long form.
    """
    for index, word in enumerate(sentence.words):
        if word.text != "(" and (word.text, sentence.at(index + 1).lower) != (",", "or"):
            continue
        inside = index + 1
        while sentence.at(inside).lower in ("or", "the", "“", '"'):
            inside += 1
        short, before = sentence.at(inside), sentence.at(index - 1)
        if _is_short_form(short.text) and sentence.at(inside + 1).text in (")", ";", ",", ".", "”", '"'):
            last = index - 1 - (before.text in ('"', "”"))
            if (first := _long_form_start(short.text, sentence.words, last)) is not None:
                yield Acronym(short.text, _long_form(sentence, first, last)), first, last
        elif word.text == "(" and _is_short_form(before.text):
            last = next((i - 1 for i in range(inside, inside + 12) if sentence.at(i).text == ")"), inside - 1)
            if _long_form_start(before.text, sentence.words, last) == inside:
                yield Acronym(before.text, _long_form(sentence, inside, last)), inside, last


def _is_short_form(text: str) -> bool:
    return 2 <= len(text) <= 10 and sum(letter.isupper() for letter in text) >= 2


def _long_form_start(short: str, words: list[Word], last: int) -> int | None:
    """By initials if possible, else by letters in order."""
    letters = re.sub(r"[\W_]", "", short.removesuffix("s").lower())
    starts = []
    for first in range(last, max(last - min(len(letters) + 4, len(letters) * 2), -1), -1):
        if words[first].text in (".", ":", ";", "(", ")", short):
            break
        if words[first].lower[0] == letters[0] and words[first].lower not in FUNCTION_WORDS:
            starts.append(first)
    for first in starts:
        initials = "".join(part[0] for word in words[first : last + 1] for part in re.findall(r"\w+", word.lower))
        if _in_order(letters.replace("2", "t"), initials) and initials[-1] in letters:
            return first
    for first in starts:
        text = " ".join(word.lower for word in words[first : last + 1])
        if len(text) > len(short) + 2 and _in_order(letters, text) and words[last].lower[0] in letters:
            return first
    return None


def _in_order(letters: str, text: str) -> bool:
    remaining = iter(text)
    return all(letter in remaining for letter in letters)


def _long_form(sentence: Sentence, first: int, last: int) -> Span:
    content = [w for w in sentence.words[first : last + 1] if w.lower.isalpha() and w.lower not in FUNCTION_WORDS]
    if content and all(word.text != word.lower for word in content):
        return sentence.span(first, last, UNTYPED_NAME)
    span = sentence.span(first, last)
    span.text = span.text[0].lower() + span.text[1:] if opens_clause(sentence, first) else span.text
    return span
