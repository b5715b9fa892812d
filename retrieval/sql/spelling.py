"""The stored words that a mistyped or shortened word could be."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray
from rapidfuzz import process
from rapidfuzz.distance import OSA

from retrieval.stores.databases.value_index import ValueIndex

SHORTEST = 4
_LONGEST = 30
_TWO_TYPOS_FROM = 8
_MOST = 6
_LONGEST_ENDING = 8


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
