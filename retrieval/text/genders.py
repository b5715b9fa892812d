"""Whether words speak of a man or a woman, which tells a father from a mother."""

import re
from collections import Counter

from retrieval.text.language import word_groups

PRONOUNS = {"he": "male", "him": "male", "his": "male", "she": "female", "her": "female"}
_NOUNS = {word: gender for gender, *words in word_groups("genders") for word in words}


def gender_of_word(word: str) -> str | None:
    return _NOUNS.get(word.lower())


def gender_in(words: str) -> str | None:
    """By the first title or noun that tells."""
    return next(filter(None, map(gender_of_word, re.findall(r"\w+", words))), None)


def gender_of_subject(text: str) -> str | None:
    """Of whom a text is about, if nearly all its pronouns agree."""
    counts = Counter(filter(None, map(PRONOUNS.get, re.findall(r"\w+", text.lower()))))
    return next((gender for gender, count in counts.items() if count >= 0.75 * counts.total()), None)
