"""What a question wants of an excerpt, and how well each excerpt gives it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from retrieval.answer.excerpts import Excerpt
from retrieval.errors import ProviderError
from retrieval.index.context import SearchContext
from retrieval.index.passages import term_rarity
from retrieval.providers.cross_encoder import CrossEncoder, load_cross_encoder
from retrieval.question.question import Question
from retrieval.question.wording import (
    ASPECTS,
    alike_nouns,
    asks_for_a_list,
    asks_yes_or_no,
    content_words,
    opposites,
    term_to_define,
)
from retrieval.records.documents import Passage
from retrieval.records.notices import Notice
from retrieval.text.words import terms

_DEFINES = (
    r"(?:e?s)?\W?(?: \([^)]*\))?"
    r"(?:,? (?:is|are|was) (?:an?|the|defined|when)\b|,? (?:refers? to|means|is simply)\b|—|: )"
)
_ENUMERATION = re.compile(r"(?:, [^,;]{1,45}){2},? (?:and|or) ")
_LONGEST_TERM = 5
_READ_WHOLE = 2
_PLAIN_LETTERS = 0.9
# On the scale of the cross-encoder's logits, which run from about -11 to 10.
_WORDING = 4.0
_DEFINITION = 3.0
_LIST = 4.0
_HEADING = 1.5
_OPPOSITE = 8.0
_A_PLACE_LOWER = 0.25
_LOWEST_PLACE = 10
_NO_WORDS = -9.0
_ALL_WORDS = 14.0


@dataclass(frozen=True)
class Wanted:
    """It holds nothing of the catalog, so that a stream can use it after its search has ended."""

    question: str
    # IDF, for each of the question's terms.
    rarity: Mapping[str, float]
    asks_link: bool
    asks_fact: bool
    # Those of the context that have one of the question's proper names, or all if it has none.
    passages_on_subject: frozenset[str]
    unknown_names: Sequence[str]

    @classmethod
    def of(cls, search: SearchContext, question: Question, passages: Sequence[Passage]) -> "Wanted":
        fitting = [p for p in passages if question.names_in(p)]
        is_reworded = question.in_documents_words != question.text or not fitting
        text = question.in_documents_words if is_reworded else question.worded_like(fitting[0])
        rarity = term_rarity(search, terms(text))
        return cls(
            text,
            rarity,
            bool(question.linked),
            bool(question.answer_kind) or asks_yes_or_no(text),
            frozenset(passage.id for passage in fitting),
            question.unknown_names,
        )

    def asking(self, part: str) -> "Wanted":
        return replace(self, question=part)

    @cached_property
    def words(self) -> dict[str, str]:
        return {term: word for word in content_words(self.question) or [self.question] for term in terms(word)}

    @cached_property
    def aspects(self) -> dict[str, str]:
        return {term: word for term, word in self.words.items() if word in ASPECTS and word.endswith("s")}

    @cached_property
    def is_list(self) -> bool:
        return asks_for_a_list(self.question)

    @cached_property
    def _forms(self) -> dict[str, set[str]]:
        return {term: {term, *terms(" ".join(alike_nouns(term)))} for term in self.words}

    @cached_property
    def _definition(self) -> re.Pattern[str] | None:
        words = re.findall(r"\w+", term_to_define(self.question))
        if not 0 < len(words) <= _LONGEST_TERM or ("of" in words and not ASPECTS.isdisjoint(words)):
            return None
        name = r"\W+".join(map(re.escape, words)).removesuffix("s")
        # Not "direct tax is…", when tax was asked about.
        opening = r"(?:^\W*|[,;:—.] ?|\b(?:an?|the|of|that|term|called) )"
        return re.compile(opening + name + _DEFINES, re.IGNORECASE)

    def found_in(self, *texts: str) -> set[str]:
        held = set(terms("\n".join(texts)))
        return {term for term, forms in self._forms.items() if not forms.isdisjoint(held)}

    def share(self, found: Iterable[str]) -> float:
        """Of the question's wording, with rare words counting for more."""
        total = sum(self.rarity.get(term, 0.0) for term in self.words)
        return sum(self.rarity.get(term, 0.0) for term in found) / (total or 1.0)

    def is_opposed_by(self, text: str, found: set[str]) -> bool:
        """It gives the benefits, say, and the drawbacks were asked for."""
        opposed = [other for term in self.words.keys() - found for other in opposites(term)]
        return bool(opposed) and not set(terms(" ".join(opposed))).isdisjoint(terms(text))

    def is_defined_by(self, sentence: str) -> bool:
        return bool(self._definition and self._definition.search(sentence))


class ScoredExcerpt(NamedTuple):
    excerpt: Excerpt
    # The cross-encoder's verdict, the question's terms that it has, and its worth with all considered.
    logit: float
    found: set[str]
    worth: float


class ExcerptScorer:
    def __init__(self, model: str) -> None:
        self.notices: list[Notice] = []
        try:
            self._encoder: CrossEncoder | None = load_cross_encoder(model)
        except ProviderError as error:
            self._encoder = None
            self.notices.append(Notice(f"The quotations were chosen by their words alone. {error}", "fallback"))

    def best_first(self, wanted: Wanted, pool: Sequence[Excerpt], count: int) -> list[ScoredExcerpt]:
        """Only the `count` that promise most by their words are read closely."""
        found = {id(excerpt): wanted.found_in(excerpt.headed) for excerpt in pool}
        merits = {id(excerpt): _merit(wanted, excerpt, found[id(excerpt)]) for excerpt in pool}
        read = sorted(pool, key=lambda e: -merits[id(e)] - _WORDING * (e.passage.number <= _READ_WHOLE))[:count]
        if self._encoder and _is_in_latin_letters(wanted.question):
            logits = self._encoder.score(wanted.question, [excerpt.headed for excerpt in read]).tolist()
        else:
            logits = [_NO_WORDS + _ALL_WORDS * wanted.share(found[id(excerpt)]) for excerpt in read]
        scored = (
            ScoredExcerpt(excerpt, logit, found[id(excerpt)], logit + merits[id(excerpt)])
            for excerpt, logit in zip(read, logits, strict=True)
        )
        return sorted(scored, key=lambda item: -item.worth)


def _is_in_latin_letters(question: str) -> bool:
    """With few accents or none. The default cross-encoder makes nothing of other writing."""
    letters = [character for character in question if character.isalpha()]
    return sum(letter.isascii() for letter in letters) >= _PLAIN_LETTERS * len(letters)


def _merit(wanted: Wanted, excerpt: Excerpt, found: set[str]) -> float:
    is_list = len(excerpt.items) > 1 or bool(_ENUMERATION.search(excerpt.sentence))
    return (
        _WORDING * (wanted.share(found) + wanted.share(wanted.found_in(excerpt.text))) / 2
        + _DEFINITION * wanted.is_defined_by(excerpt.sentence)
        + _LIST * (wanted.is_list and is_list) * wanted.share(found)
        + _HEADING * (wanted.found_in(excerpt.heading) == wanted.words.keys())
        - _OPPOSITE * wanted.is_opposed_by(excerpt.headed, found)
        - _A_PLACE_LOWER * min(excerpt.passage.number - 1, _LOWEST_PLACE)
    )
