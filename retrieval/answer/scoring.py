"""How well an excerpt answers a question."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from retrieval.answer.excerpts import Excerpt
from retrieval.answer.words import ASPECTS, content_words, opposites, stand_ins
from retrieval.errors import ProviderError
from retrieval.providers.cross_encoder import CrossEncoder, load_cross_encoder
from retrieval.text.words import terms

_ASKS_MEANING = re.compile(
    r"(?:what does (.+) mean"
    r"|(?:what(?:['’]s| is| are)(?: meant by| the (?:meaning|definition) of)?|who (?:is|was)|define)"
    r" (.+)|((?:\S+ ){0,2}\S+))",
    re.IGNORECASE,
)
_DEFINES = (
    r"(?:e?s)?\W?(?: \([^)]*\))?"
    r"(?:,? (?:is|are|was) (?:an?|the|defined|when)\b|,? (?:refers? to|means|is simply)\b|—|: )"
)
_ASKS_LIST = re.compile(
    r"\W*(?:list|name|what are|which are|what were)\b|.*\b(?:include|consist of|comprise)\W*$", re.I
)
_ENUMERATION = re.compile(r"(?:, [^,;]{1,45}){2},? (?:and|or) ")
_NUMBERS = {term: str(n) for n, term in enumerate(terms("two three four five six seven eight nine ten"), 2)}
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


class Wanted:
    """What a question asks for."""

    def __init__(self, question: str, rarity: Mapping[str, float]) -> None:
        self.question = question
        self.words = {term: word for word in content_words(question) or [question] for term in terms(word)}
        total = sum(rarity.get(term, 0.0) for term in self.words) or 1.0
        self.shares = {term: rarity.get(term, 0.0) / total for term in self.words}
        self.is_list = bool(_ASKS_LIST.match(question))
        self._forms = {term: {term, *terms(" ".join(stand_ins(term)))} for term in self.words}
        # Such as "4Ps" for "four Ps".
        for number, noun in pairwise(self.words):
            if number in _NUMBERS:
                self._forms[number] |= {_NUMBERS[number], *terms(_NUMBERS[number] + self.words[noun])}
                self._forms[noun] |= set(terms(_NUMBERS[number] + self.words[noun]))
        self._opposed = {term: set(terms(" ".join(opposites(term)))) for term in self.words}
        self._definition = _definition_pattern(question)

    def found_in(self, *texts: str) -> set[str]:
        held = set(terms("\n".join(texts)))
        return {term for term, forms in self._forms.items() if not forms.isdisjoint(held)}

    def share(self, found: Iterable[str]) -> float:
        """Of the question's wording, with rare words counting for more."""
        return sum(self.shares[term] for term in found)

    def is_opposed_by(self, text: str, found: set[str]) -> bool:
        """It gives the benefits, say, and the drawbacks were asked for."""
        return any(other and term not in found and other & set(terms(text)) for term, other in self._opposed.items())

    def is_defined_by(self, sentence: str) -> bool:
        return bool(self._definition and self._definition.search(sentence))


class Judged(NamedTuple):
    excerpt: Excerpt
    # The cross-encoder's verdict, the question's terms that it has, and its worth with all considered.
    logit: float
    found: set[str]
    worth: float


class Judge:
    def __init__(self, model: str) -> None:
        self.notices: list[str] = []
        try:
            self._encoder: CrossEncoder | None = load_cross_encoder(model)
        except ProviderError as error:
            self._encoder = None
            self.notices.append(f"The quotations were chosen by their words alone. {error}")

    def best_first(self, wanted: Wanted, pool: Sequence[Excerpt], count: int) -> list[Judged]:
        """Only the `count` that promise most by their words are read closely."""
        found = {id(excerpt): wanted.found_in(excerpt.headed) for excerpt in pool}
        merits = {id(excerpt): _merit(wanted, excerpt, found[id(excerpt)]) for excerpt in pool}
        read = sorted(pool, key=lambda e: -merits[id(e)] - _WORDING * (e.passage.number <= _READ_WHOLE))[:count]
        if self._encoder and _is_in_latin_letters(wanted.question):
            logits = self._encoder.score(wanted.question, [excerpt.headed for excerpt in read]).tolist()
        else:
            logits = [_NO_WORDS + _ALL_WORDS * wanted.share(found[id(excerpt)]) for excerpt in read]
        judged = (
            Judged(excerpt, logit, found[id(excerpt)], logit + merits[id(excerpt)])
            for excerpt, logit in zip(read, logits, strict=True)
        )
        return sorted(judged, key=lambda item: -item.worth)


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


def _definition_pattern(question: str) -> re.Pattern[str] | None:
    if not (asked := _ASKS_MEANING.fullmatch(question.rstrip("?.! "))):
        return None
    words = re.findall(r"\w+", re.sub(r"(?i)^(?:the|an?) ", "", next(filter(None, asked.groups()))))
    if not 0 < len(words) <= _LONGEST_TERM or ("of" in words and not ASPECTS.isdisjoint(words)):
        return None
    name = r"\W+".join(map(re.escape, words)).removesuffix("s")
    # Not "direct tax is…", when tax was asked about.
    opening = r"(?:^\W*|[,;:—.] ?|\b(?:an?|the|of|that|term|called) )"
    return re.compile(opening + name + _DEFINES, re.IGNORECASE)
