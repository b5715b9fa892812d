"""The key that every way of writing one entity shares. Searches call this on each n-gram of a question."""

import re
from collections import defaultdict
from functools import lru_cache

from retrieval.text.language import word_groups
from retrieval.text.words import fold

_ARTICLE = re.compile(r"^\W*(?:the|an?)\s+(?=\W*\w)", re.IGNORECASE)
_POSSESSIVE = re.compile(r"(?<=[\w.])\s?['’ʼ]s\b", re.IGNORECASE)
_INVISIBLE = re.compile("['’ʼʻ\u00ad\u200b-\u200d\ufeff]")
# \w leaves out Indic and Thai vowel signs. "C++" and "C#" are not "C".
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963\u0966-\u0eff])+(?:\+\+|(?<=\b[a-z])#)?")
_SPACED_INITIALS = re.compile(r"(?<=\b[a-z]) (?=[a-z]\b)")
_QUALIFIER = re.compile(r"(?<=\S)\s*\([^()]*\)\s*$")


def word_lists(name: str) -> dict[str, frozenset[str]]:
    """The lists of a language file in which the first word of each line names its list."""
    lists: defaultdict[str, list[str]] = defaultdict(list)
    for label, *words in word_groups(name):
        lists[label] += words
    return {label: frozenset(words) for label, words in lists.items()}


WORDS = word_lists("words")
_IRREGULAR = dict(pair.split(":") for pair in WORDS["irregular"])


@lru_cache(maxsize=200_000)
def entity_key(name: str) -> str:
    """The same for any case, accents, number, possessive, punctuation or leading article; "" if no word is left.

    An acronym that spells an ordinary word keeps its capitals when it stands alone: "WHO" is not "who".
    """
    bare = _INVISIBLE.sub("", _POSSESSIVE.sub("", _ARTICLE.sub("", name)))
    words = _SPACED_INITIALS.sub("", " ".join(_WORD.findall(fold(bare).replace("&", " and "))))
    if words in WORDS["acronym"] and (bare.isupper() or bare.count(".") > 1):
        return words.upper()
    return " ".join(map(singular, words.split()))


def singular(word: str) -> str:
    """For a word in lower case. A stemmer would go too far: "market" and "marketing" are two things."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith(("smen", "rmen", "women")):
        return word[:-2] + "an"
    if len(word) < 4 or word[-1] != "s" or word in WORDS["unchanged"] or word.endswith(("ss", "us", "sis", "itis")):
        return word
    if word[:-1] in WORDS["plural-s"] or word.endswith(("ouses", "auses")):
        return word[:-1]
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("yses", "theses")):
        return word[:-2] + "is"
    if (
        word.endswith(("sses", "shes", "ches", "xes", "zzes", "oes", "uses"))
        or word.removesuffix("es") in WORDS["plural-es"]
    ):
        return word[:-2]
    return word[:-1]


def without_qualifier(title: str) -> str:
    """The title without a closing note in brackets, such as "(1945 film)"."""
    return _QUALIFIER.sub("", title).strip()


def _keys(*lists: str) -> frozenset[str]:
    return frozenset(entity_key(word) for name in lists for word in WORDS[name])


_GRAMMAR = _keys("function", "counting", "calendar", "empty")
_POINTING_HEADS = (" example", " aspect", " reason", " instance")
_FILLER = _keys("filler")


@lru_cache(maxsize=200_000)
def is_filler(key: str) -> bool:
    """Whether a key names nothing in particular: "example", "other word", "chapter 3", "many of them"."""
    rest = " ".join(word for word in key.split() if word not in _GRAMMAR and not word.isdigit())
    if rest.endswith(_POINTING_HEADS) and key.count(" ") == 1:
        return True
    return not rest or (len(rest) == 1 and rest.isascii() and rest == key) or rest in _FILLER or key in _FILLER
