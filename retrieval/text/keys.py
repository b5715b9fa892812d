"""The key that every way of writing one entity shares. Searches call this on each n-gram of a question."""

import re
from functools import lru_cache

from retrieval.text import stopwords
from retrieval.text.plurals import singular
from retrieval.text.words import fold

_ARTICLE = re.compile(r"^\W*(?:the|an?)\s+(?=\W*\w)", re.IGNORECASE)
_POSSESSIVE = re.compile(r"(?<=[\w.])\s?['’ʼ]s\b", re.IGNORECASE)
_INVISIBLE = re.compile("['’ʼʻ\u00ad\u200b-\u200d\ufeff]")
# \w leaves out Indic and Thai vowel signs. "C++" and "C#" are not "C".
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0eff])+(?:\+\+|(?<=\b[a-z])#)?")
_SPACED_INITIALS = re.compile(r"(?<=\b[a-z]) (?=[a-z]\b)")
_QUALIFIER = re.compile(r"(?<=\S)\s*\([^()]*\)\s*$")


@lru_cache(maxsize=200_000)
def entity_key(name: str) -> str:
    """The same for any case, accents, number, possessive, punctuation or leading article; "" if no word is left.

    An acronym that spells an ordinary word keeps its capitals when it stands alone: "WHO" is not "who".
    """
    bare = _INVISIBLE.sub("", _POSSESSIVE.sub("", _ARTICLE.sub("", name)))
    words = _SPACED_INITIALS.sub("", " ".join(_WORD.findall(fold(bare).replace("&", " and "))))
    if words in stopwords.ACRONYM_WORDS and (bare.isupper() or bare.count(".") > 1):
        return words.upper()
    return " ".join(map(singular, words.split()))


def without_qualifier(title: str) -> str:
    """The title without a closing note in brackets, such as "(1945 film)"."""
    return _QUALIFIER.sub("", title).strip()


def _keys(*word_sets: frozenset[str]) -> frozenset[str]:
    return frozenset(entity_key(word) for words in word_sets for word in words)


_GRAMMAR = _keys(stopwords.FUNCTION_WORDS, stopwords.NUMBER_WORDS, stopwords.DATE_WORDS, stopwords.EMPTY_MODIFIERS)
_POINTING_HEADS = (" example", " aspect", " reason", " instance")
_FILLER = _keys(stopwords.FILLER_NOUNS, stopwords.FILLER_PHRASES)


@lru_cache(maxsize=200_000)
def is_filler(key: str) -> bool:
    """Whether a key names nothing in particular: "example", "other word", "chapter 3", "many of them"."""
    rest = " ".join(word for word in key.split() if word not in _GRAMMAR and not word.isdigit())
    if rest.endswith(_POINTING_HEADS) and key.count(" ") == 1:
        return True
    return not rest or (len(rest) == 1 and rest.isascii() and rest == key) or rest in _FILLER or key in _FILLER
