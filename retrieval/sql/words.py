"""The words of a question, a stored value or a name, and the stored words that a mistyped one could be."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from retrieval.records.grounding import Origin
from retrieval.stores.databases.value_index import ValueIndex
from retrieval.text.keys import WORDS
from retrieval.text.words import STOP_WORDS, Token, fold, tokens

# How a question asks, as against what it asks about. They can still be a column's name, or part of a value.
ASKING = frozenset(
    "above alphabetical alphabetically amount ascending average avg below calculate calculation called compute "
    "corresponding count descending describe determine difference different display distinct divide equal fewer fewest "
    "find get give greater greatest higher highest identify include including indicate information known larger "
    "largest least less like list listed lower lowest max maximum mean means min minimum multiply named no not null "
    "number one order ordered percent percentage provide rank ratio refer refers respectively return select show "
    "smaller smallest sort sorted state subtract sum tell three top total two unique without".split()
)
_GRAMMAR = STOP_WORDS | (WORDS["function"] - ASKING)
_QUOTED = re.compile(r"""(?<!\w)(?:"([^"]+)"|'(.+?)'|“([^”]+)”|‘(.+?)’|`([^`]+)`)(?!\w)""")
_SENTENCE_END = re.compile(r"[.?!;]\s")
# Tables are called "order", "show" and "list" too, but not in these phrases.
_ONLY_GRAMMAR = re.compile(
    r"(?:^|(?<=[.?!;] )|(?<=please ))(?:show|list|give|find|return|display|count|tell|provide)(?= )"
    r"|\b(?:order(?:ed)? by|(?:ascending|descending|alphabetical|reverse) order|\w+n['’]t)\b",
    re.IGNORECASE,
)
_NAME_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=[^\W\d])(?=\d)|(?<=\d)(?=[^\W\d])")
# "tblOrders" and "dim_date" are about orders and dates.
_NAME_NOISE = frozenset("tbl tb dim fact vw v".split())
SHORTEST = 4
_LONGEST = 30
_TWO_TYPOS_FROM = 8
_MOST = 6
_LONGEST_ENDING = 8


@dataclass(frozen=True)
class Part:
    """The question, its hint, an earlier turn, or something that an LLM read in them."""

    text: str
    origin: Origin = "question"
    weight: float = 1.0
    is_entity: bool = False


@dataclass(frozen=True)
class AskedWord:
    part: Part
    start: int
    end: int
    folded: str
    term: str
    # A phrase never runs into or out of a quotation, or from one part into the next.
    clause: int
    is_quoted: bool
    # Written as a name or a code: in quotes, or with a capital that grammar does not explain.
    is_marked: bool
    is_stop: bool

    @property
    def is_asking(self) -> bool:
        return self.folded in ASKING and not self.is_quoted

    @property
    def is_number(self) -> bool:
        return self.folded.isdigit()

    @property
    def text(self) -> str:
        return self.part.text[self.start : self.end]


def single_tokens(text: str) -> list[Token]:
    """Without the overlapping pairs of unspaced scripts, so that the tokens follow one another."""
    found: list[Token] = []
    for token in tokens(text):
        if not found or token.start >= found[-1].end:
            found.append(token)
    return found


def read_words(parts: Iterable[Part]) -> list[AskedWord]:
    words: list[AskedWord] = []
    for part in parts:
        words += _words_of(part, words[-1].clause if words else 0)
    return words


def _words_of(part: Part, clause: int) -> Iterator[AskedWord]:
    text, found, last_end, last_quote = part.text, single_tokens(part.text), 0, None
    quotes = [match.span() for match in _QUOTED.finditer(text)]
    grammar = [match.span() for match in _ONLY_GRAMMAR.finditer(text)]
    is_shouted = text.isupper() and len(found) > 2
    is_headline = len(found) > 4 and not any(text[token.start].islower() for token in found)
    for token in found:
        typed, gap, quote = text[token.start : token.end], text[last_end : token.start], _around(token, quotes)
        clause += not last_end or quote != last_quote
        first_is_capital_anyway = not last_end or is_headline or bool(_SENTENCE_END.search(gap))
        has_capital = any(map(str.isupper, typed[first_is_capital_anyway:])) and typed != "I" and not is_shouted
        is_quoted, folded = bool(quote) or part.is_entity, fold(typed)
        is_marked = is_quoted or has_capital
        is_stop = (folded in _GRAMMAR or bool(_around(token, grammar))) and not is_marked
        yield AskedWord(part, token.start, token.end, folded, token.term, clause, is_quoted, is_marked, is_stop)
        last_end, last_quote = token.end, quote


def _around(token: Token, spans: Iterable[tuple[int, int]]) -> tuple[int, int] | None:
    return next((span for span in spans if span[0] <= token.start < span[1]), None)


def quoted_texts(text: str) -> list[str]:
    return [match[0][1:-1] for match in _QUOTED.finditer(text)]


def phrase(words: Sequence[AskedWord]) -> str:
    """As it was typed."""
    return words[0].part.text[words[0].start : words[-1].end]


def key_of(folded_words: Iterable[str]) -> str:
    """The same for "Spider-Man" and "spiderman", but not for 3.5 and 35."""
    key = ""
    for word in folded_words:
        key += f".{word}" if key[-1:].isdigit() and word[:1].isdigit() else word
    return key


def value_key(value: str) -> str:
    return key_of(fold(value[token.start : token.end]) for token in single_tokens(value)) or value.strip()


@lru_cache(maxsize=50_000)
def name_words(name: str) -> tuple[str, ...]:
    """The words of "custOrderID", "cust_order_id" or "Cust order ID"."""
    spaced = _NAME_BREAK.sub(" ", name)
    words = tuple(fold(spaced[token.start : token.end]) for token in single_tokens(spaced))
    return words[1:] if len(words) > 1 and words[0] in _NAME_NOISE else words


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    return "".join(token.term for token in single_tokens(word))


def abbreviates(short: str, long: str) -> bool:
    """Whether `short` is `long` cut off ("cust"), or with letters left out ("dept", "qty", "mgr")."""
    if len(short) < 3 or len(long) < len(short) + 2 or short[0] != long[0]:
        return False
    if long.startswith(short):
        return True
    letters = iter(long)
    has_few_vowels = sum(letter in "aeiou" for letter in short[1:]) <= (short[:3] == long[:3])
    return has_few_vowels and all(letter in letters for letter in short)


def spelling_rows(words: Iterable[str]) -> Iterator[tuple[int, bytes, bytes]]:
    """By length: the sorted words, and the letters of each."""
    by_length = defaultdict(list)
    for word in words:
        if SHORTEST - 1 <= len(word) <= _LONGEST and not word.isdigit():
            by_length[len(word)].append(word)
    for length, group in by_length.items():
        array = np.array(sorted(group), dtype=f"<U{length}")
        yield length, array.tobytes(), _letters(array, length).tobytes()


class Speller:
    def __init__(self, index: ValueIndex) -> None:
        @cache
        def of_length(length: int) -> tuple[NDArray[np.str_], NDArray[np.uint64]]:
            words, letters = index.spellings(length)
            return np.frombuffer(words, f"<U{length}"), np.frombuffer(letters, np.uint64)

        self._of_length = of_length

    def near(self, word: str) -> dict[str, float]:
        """Each with its likeness, from 0 to 1. Another digit is another thing, and never a typo."""
        if not SHORTEST <= len(word) <= _LONGEST:
            return {}
        typos = 2 if len(word) >= _TWO_TYPOS_FROM else 1
        own = _letters(np.array([word]), len(word))
        candidates: list[str] = []
        for length in range(len(word) - typos, len(word) + typos + 1):
            words, letters = self._of_length(length)
            # A typo adds one letter and drops one, at most. That rules out nearly all of a million words at once.
            candidates += words[np.bitwise_count(letters ^ own) <= 2 * typos].tolist()
        found = process.extract(word, candidates, scorer=OSA.distance, score_cutoff=typos, limit=None)
        alike = [(other, distance) for other, distance, _ in found if _digits(other) == _digits(word)]
        return {other: 1 - distance / max(len(word), len(other)) for other, distance in alike[:_MOST]}

    def completions(self, word: str) -> dict[str, float]:
        """The shortest words that start with this one."""
        found: list[str] = []
        for length in range(len(word) + 2, len(word) + _LONGEST_ENDING):
            words, _ = self._of_length(length)
            start = int(np.searchsorted(words, word))
            found += [other for other in words[start : start + _MOST].tolist() if other.startswith(word)]
        return {other: 0.4 + 0.45 * len(word) / len(other) for other in found[:_MOST]}


def _letters(words: NDArray[np.str_], length: int) -> NDArray[np.uint64]:
    """A bit for each letter that a word has."""
    codes = words.view(np.uint32).reshape(len(words), length)
    bits: NDArray[np.uint64] = np.bitwise_or.reduce(np.uint64(1) << (codes % 64).astype(np.uint8), axis=1)
    return bits


def _digits(word: str) -> list[str]:
    return [character for character in word if character.isdigit()]
