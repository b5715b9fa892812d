"""Stored values that phrases of the question match: whole, in part, mistyped, by initials or by meaning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from retrieval.records.grounding import ValueKind
from retrieval.sql.asked import Sense
from retrieval.sql.database import Database
from retrieval.sql.indexing import INITIALS, initials
from retrieval.sql.words import AskedWord, key_of, phrase, quoted_texts, single_tokens, stem
from retrieval.stores.databases.value_index import Stored
from retrieval.text.words import fold

SURE_VALUE = 0.8
_LEAST_SCORE = 0.2
# A word this like a stored one, and no word itself, is that one mistyped.
_PLAIN_SLIP = 0.8
# These give way to a value that has the words themselves.
_GUESSES = ("initials", "meaning")
_LONGEST_PHRASE = 16
_MOST_TERMS = 8
_WITH_ONE_KEY = 200
_CANDIDATES = 30
_MANY_VALUES = 500
_SAME_MEANING = 0.52


@dataclass(frozen=True)
class Match:
    stored: Stored
    # Positions among the question's words.
    span: range
    matched: str
    kind: ValueKind
    score: float
    # The share of its score that a plain slip of the keys left it.
    slip: float = 1.0

    @property
    def sureness(self) -> float:
        """The score that it would have if it were spelt rightly."""
        return self.score / self.slip


def best_matches(matches: Sequence[Match]) -> list[Match]:
    """Best first, and each value of each column once."""
    best: dict[tuple[int, str], Match] = {}
    for match in sorted(_without_shadows(matches), key=lambda one: (-one.score, -one.stored.rows, one.stored)):
        best.setdefault(match.stored[:2], match)
    return [match for match in best.values() if match.score >= _LEAST_SCORE]


def _without_shadows(matches: Sequence[Match]) -> Iterator[Match]:
    """Once "Dark Horse Comics" has matched, "Dark" and "Comics" explain nothing more."""
    best: dict[range, float] = {}
    for match in matches:
        best[match.span] = max(best.get(match.span, 0.0), match.score)
    spelled = {match.span for match in matches if match.kind not in _GUESSES and match.score >= 0.6}
    covering: dict[int, list[range]] = {}
    for span in best:
        for at in span:
            covering.setdefault(at, []).append(span)
    for match in matches:
        span = match.span
        wider = [best[other] for other in covering.get(span.start, ()) if other != span and other.stop >= span.stop]
        if max(wider, default=0.0) >= max(0.6, match.score - 0.25):
            yield replace(match, score=match.score * 0.55)
        elif match.kind in _GUESSES and span in spelled:
            yield replace(match, score=match.score * 0.6)
        elif best[span] >= 0.85 and match.kind != "exact" and match.score < best[span] - 0.1:
            yield replace(match, score=match.score * 0.7)
        else:
            yield match


def match_values(database: Database, words: Sequence[AskedWord], sense: Sense | None) -> list[Match]:
    finder = _ValueFinder(database, words, sense)
    return best_matches([*finder.exact(), *finder.by_terms(), *finder.by_initials(), *finder.by_meaning()])


def exact_matches(database: Database, words: Sequence[AskedWord]) -> set[Stored]:
    return {match.stored for match in _ValueFinder(database, words).exact()}


class _ValueFinder:
    def __init__(self, database: Database, words: Sequence[AskedWord], sense: Sense | None = None) -> None:
        self._database, self._index, self._words, self._sense = database, database.index, words, sense
        self._variants: dict[tuple[str, bool], dict[str, float]] = {}

    def exact(self) -> Iterator[Match]:
        """Whatever the case, the accents, the spaces and the punctuation."""
        for start in range(len(self._words)):
            for span in self._spans_from(start):
                words = self._of(span)
                if len(words) == 1 and words[0].is_stop and not self._could_be_code(start):
                    continue
                around = fold(words[0].part.text[max(words[0].start - 3, 0) : words[-1].end + 3])
                for stored in self._index.with_key(key_of(word.folded for word in words), _WITH_ONE_KEY):
                    yield self._match(stored, span, "exact", _fidelity(stored.value.strip(), phrase(words), around))
        for part in dict.fromkeys(word.part for word in self._words):
            for symbols in (text for text in quoted_texts(part.text) if not single_tokens(text)):
                for stored in self._index.with_key(symbols.strip(), _WITH_ONE_KEY):
                    yield Match(stored, range(0), symbols, "exact", part.weight)

    def by_terms(self) -> Iterator[Match]:
        """Values that have every word of a phrase, or something like it. A phrase grows for as long as some do."""
        for start in (at for at, word in enumerate(self._words) if not word.is_stop):
            held: list[AskedWord] = []
            for span in self._spans_from(start):
                last = self._words[span[-1]]
                found = [] if last.is_stop else self._holding([*held, last])
                if found:
                    held.append(last)
                    yield from (self._compared(stored, span, held) for stored in found)
                # A column's name may stand inside a value: "no eye colour" for "No Colour".
                elif not (last.is_stop or (len(span) == 2 and last.term in self._database.names.stems)):
                    break

    def by_initials(self) -> Iterator[Match]:
        """From "UK" to "United Kingdom" and back."""
        for start, word in enumerate(self._words):
            if not word.is_marked or word.is_asking or not word.folded.isalpha():
                continue
            if word.text.isupper():
                for stored in self._index.with_terms([[INITIALS + word.folded]], _CANDIDATES // 3):
                    yield self._match(stored, range(start, start + 1), "initials", 0.6)
            for span in self._spans_from(start):
                named = [one for one in self._of(span) if not one.is_stop]
                if not self._words[span[-1]].is_stop and all(one.is_marked for one in named):
                    yield from self._coded(initials([one.folded for one in named]), span)

    def by_meaning(self) -> Iterator[Match]:
        """From "French" to "France", among the values of columns that have few."""
        if not self._sense or not (categories := self._sense.meanings.categories):
            return
        for span, vector in self._sense.phrases.items():
            if any(word.term not in self._database.names.stems for word in self._of(span)):
                cosines = self._sense.meanings.of_categories @ vector
                for row in np.flatnonzero(cosines >= max(_SAME_MEANING, cosines.max() - 0.05)):
                    likeness = min(1.4 * (float(cosines[row]) - 0.3), 0.7)
                    yield self._match(self._database.category(*categories[row]), span, "meaning", likeness)

    def _coded(self, code: str, span: range) -> Iterator[Match]:
        found = self._index.with_key(code, _WITH_ONE_KEY) if code else []
        return (self._match(stored, span, "initials", 0.65) for stored in found if stored.value.isupper())

    def _holding(self, words: Sequence[AskedWord]) -> list[Stored]:
        choices = [self._variants_of(word) for word in words]
        found = self._index.with_terms(choices, _CANDIDATES) if len(choices) <= _MOST_TERMS else []
        # Values with a like word must not crowd out those with the word itself.
        if len(found) == _CANDIDATES and any(len(choice) > 1 for choice in choices):
            found += self._index.with_terms([[word.term] for word in words], _CANDIDATES)
        return found

    def _could_be_code(self, at: int) -> bool:
        """Whether a stop word stands where grammar has no use for it, as in "sold in the us"."""
        is_last = at + 1 == len(self._words)
        return at > 0 and len(self._words[at].folded) == 2 and (is_last or self._words[at - 1].folded == "the")

    def _compared(self, stored: Stored, span: range, held: Sequence[AskedWord]) -> Match:
        own, choices = dict(_terms(stored.value)), [self._variants_of(word) for word in held]
        pairs = [max((choice.get(term, 0.0), term) for term in own) for choice in choices]
        words = self._of(span)
        covered = {term for _, term in pairs} | {word.term for word in words}
        rest = sum(0.3 if own[t] else 1.0 for t in own if t not in covered)
        share = len(held) / (len(held) + rest)
        likeness = sum(alike for alike, _ in pairs) / len(pairs)
        is_slip = _PLAIN_SLIP <= min(alike for alike, _ in pairs) < 1
        if all(term in covered or own[term] for term in own):
            whole = self._match(stored, span, "spelling", 0.94 * likeness * (0.7 + 0.3 * share))
            return replace(whole, slip=0.94 * likeness) if is_slip else whole
        is_telling = len(choices) > 1 or words[0].is_marked
        is_filler = not is_telling and (words[0].is_asking or words[0].is_number or len(words[0].folded) < 2)
        # Among thousands of titles, some have any everyday word.
        is_among_many = self._database.places[stored.place][1].distinct > _MANY_VALUES
        is_chance = is_among_many and self._is_everyday(words[0])
        care = 1.0 if is_telling else 0.0 if is_filler else 0.55 if is_chance else 0.8
        part = self._match(stored, span, "part", (0.45 + 0.45 * share) * likeness**2 * care)
        return replace(part, slip=likeness**2) if is_slip else part

    def _variants_of(self, word: AskedWord) -> dict[str, float]:
        """Terms that the word could stand for, by their likeness."""
        if (word.folded, word.is_marked) not in self._variants:
            others: dict[str, float] = {}
            if not (word.is_asking or word.is_number or word.term in self._database.names.stems):
                # A mistyped plural is as near to the stored singular as its own singular is.
                forms = dict.fromkeys((word.folded.removesuffix("s"), word.folded))
                near = {other: alike for form in forms for other, alike in self._database.speller.near(form).items()}
                completes = word.is_marked and len(word.folded) > 3 and word.folded.isalpha()
                # A word that is stored, or an everyday one, is seldom a slip: "sold" does not mean "Gold".
                is_word = not forms.keys().isdisjoint(near) or self._is_everyday(word)
                doubt = 1.0 if not is_word else 0.75 if word.is_marked else 0.36 if len(word.folded) < 5 else 0.5
                alike = (self._database.speller.completions(word.folded) if completes else {}) | near
                others = {stem(other): doubt * likeness for other, likeness in reversed(alike.items())}
            self._variants[word.folded, word.is_marked] = others | {word.term: 1.0}
        return self._variants[word.folded, word.is_marked]

    def _is_everyday(self, word: AskedWord) -> bool:
        return word.folded in self._sense.everyday if self._sense else len(word.folded) < 5

    def _match(self, stored: Stored, span: range, kind: ValueKind, likeness: float) -> Match:
        words = self._of(span)
        return Match(stored, span, phrase(words), kind, likeness * self._salience(words) * words[0].part.weight)

    def _salience(self, words: Sequence[AskedWord]) -> float:
        """How likely the phrase is meant as a value at all."""
        if words[0].is_quoted:
            return 1.0
        telling = [word for word in words if not word.is_stop]
        if all(word.is_number for word in telling):
            return 0.45 if not telling else 0.8 if len(telling) > 1 or len(telling[0].folded) > 3 else 0.45
        own = [word for word in telling if not (word.is_asking or word.term in self._database.names.stems)]
        if any(word.is_marked for word in own):
            return 1.0
        return 0.92 if own else 0.8 if len(telling) > 1 or telling[0].is_marked else 0.5

    def _spans_from(self, start: int) -> Iterator[range]:
        for end in range(start, min(start + _LONGEST_PHRASE, len(self._words))):
            if self._words[end].clause != self._words[start].clause:
                return
            yield range(start, end + 1)

    def _of(self, span: range) -> Sequence[AskedWord]:
        return self._words[span.start : span.stop]


def _fidelity(value: str, typed: str, around: str) -> float:
    """Of "C", "C#" and "C++", which share a key, the one that was typed comes first."""
    if fold(value) not in around:
        return 0.95
    is_cut_short = value[-1].isalnum() and any(f"{fold(value)}{sign}" in around for sign in "+#")
    return 0.94 if is_cut_short else 1.0 if typed in value else 0.99


@lru_cache(maxsize=20_000)
def _terms(value: str) -> tuple[tuple[str, bool], ...]:
    """Each with whether it is a stop word."""
    return tuple((token.term, token.is_stop_word) for token in single_tokens(value))
