"""The terms of keyword search: folded, stemmed, and paired in scripts that have no spaces.

Milvus Lite's own analyser ignores stemming and accent folding, and reads a Chinese sentence as one word.
"""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import Stemmer

from retrieval.text.language import word_set

# Raise it only when stored terms can no longer be found: every library is then asked to be indexed again.
TOKENISER_VERSION = "1"

STOP_WORDS = word_set("search_stop_words")

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U0003134f"
)
# Marks are part of a word, though \w leaves them out: accents, Hebrew and Arabic points, and Indic vowel signs.
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
# A footnote's mark or an exponent is no part of its word: 10⁶ is not 106.
_RAISED = "⁰¹²³⁴-⁹"
# C++ and C# are not C.
_SIGNED_LETTER = r"[A-Za-z](?:\+\+|#)(?![A-Za-z+#])"
_WORD = re.compile(rf"([{_UNSPACED}]+)|{_SIGNED_LETTER}|(?:[^\W_{_UNSPACED}{_RAISED}]|[{_MARKS}])+|[{_RAISED}]+")
_BEYOND_ASCII_WORDS = re.compile(r"[^\x00-\x7f\xa0‐-―‘-‟•…]")
_ASCII_WORD = re.compile(f"{_SIGNED_LETTER}|[A-Za-z0-9]+")
_LETTERS = re.compile(r"[^\W\d_]+")
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]")
# These letters have no decomposition, yet people type them bare.
_BARE_LETTERS = str.maketrans({"đ": "d", "ð": "d", "ø": "o", "ł": "l", "ı": "i", "æ": "ae", "œ": "oe"})

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()


class Token(NamedTuple):
    term: str
    start: int
    end: int
    is_stop_word: bool = False


def fold(text: str) -> str:
    """Text without case, accents or width, so that what looks alike compares equal."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_BARE_LETTERS)


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def has_word(text: str, letters: int = 3) -> bool:
    """Whether so many letters stand in a row, as they seldom do in a code or a figure."""
    return any(len(word) >= letters for word in letter_runs(text))


def letter_runs(text: str) -> list[str]:
    return _LETTERS.findall(text)


def tokens(text: str) -> Iterator[Token]:
    """Every word of the text with its offsets. An unspaced run gives each character and each pair."""
    for match in _WORD.finditer(text):
        if match[1] is None:
            term, is_stop_word = _term(match[0])
            if term:
                yield Token(term, match.start(), match.end(), is_stop_word)
            continue
        for start in range(match.start(), match.end()):
            for end in range(start + 1, min(start + 2, match.end()) + 1):
                yield Token(fold(text[start:end]), start, end)


def terms(text: str) -> list[str]:
    """The terms that say something, in order."""
    # Typeset quotes and dashes are in most English text, and need not take the slow way.
    if text.isascii() or not _BEYOND_ASCII_WORDS.search(text):
        return [term for term, is_stop_word in map(_term, _ASCII_WORD.findall(text)) if not is_stop_word]
    return [token.term for token in tokens(text) if not token.is_stop_word]


@lru_cache(maxsize=200_000)
def _term(word: str) -> tuple[str, bool]:
    folded = fold(word)
    # "IT" and "WHO" are names, and Vietnamese "thế" is not "the".
    is_stop_word = folded in STOP_WORDS and word.isascii() and not (len(word) > 1 and word.isupper())
    with _stemmer_lock:
        return _stemmer.stemWord(folded), is_stop_word
