"""Acronyms that a sentence spells out, after Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from retrieval.ingest.extraction.lexicon import is_common
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.tagging import Word, word_at
from retrieval.text.keys import entity_key
from retrieval.text.stopwords import FUNCTION_WORDS


class Acronym(NamedTuple):
    short: str
    long: Span

    @property
    def key(self) -> str:
        return entity_key(self.short.removesuffix("s"))

    @property
    def is_distinct(self) -> bool:
        """Whether its key can stand for the long form in other documents, being no ordinary word's key."""
        return self.key.isupper() or not is_common(self.key)


def find_acronyms(sentence: Sentence) -> Iterator[Acronym]:
    """Both "gross domestic product (GDP)" and "GDP (gross domestic product)"."""
    words = sentence.words
    for index, word in enumerate(words):
        if word.text != "(":
            continue
        inside = index + 1 + (word_at(words, index + 1).lower == "or")
        short, before = word_at(words, inside), word_at(words, index - 1)
        if _is_short_form(short.text) and word_at(words, inside + 1).text in (")", ";", ","):
            end = index - (before.text in '"”')
            if (start := _long_form_start(short.text, words, end)) is not None:
                yield Acronym(short.text, _long_form(sentence, start, end))
        elif _is_short_form(before.text):
            end = next((i for i in range(inside, min(inside + 12, len(words))) if words[i].text == ")"), inside)
            if _long_form_start(before.text, words, end) == inside:
                yield Acronym(before.text, _long_form(sentence, inside, end))


def _is_short_form(text: str) -> bool:
    return 2 <= len(text) <= 10 and sum(letter.isupper() for letter in text) >= 2


def _letters(short: str) -> str:
    return re.sub(r"[\W_]", "", short.removesuffix("s").lower())


def _long_form_start(short: str, words: list[Word], end: int) -> int | None:
    """Where the long form that ends at `end` starts: by initials if possible, else by letters in order."""
    letters = _letters(short)
    starts = []
    for start in range(end - 1, max(end - min(len(letters) + 4, len(letters) * 2), 0) - 1, -1):
        if words[start].tag in (".", "(", ")") or words[start].text == short:
            break
        if words[start].lower[0] == letters[0] and words[start].lower not in FUNCTION_WORDS:
            starts.append(start)
    for start in starts:
        parts = [part for word in words[start:end] for part in re.findall(r"\w+", word.lower)]
        initials = "".join(part[0] for part in parts)
        if _in_order(letters.replace("2", "t"), initials) and initials[-1] in letters:
            return start
    for start in starts:
        text = " ".join(word.lower for word in words[start:end])
        if len(text) > len(short) + 2 and _in_order(letters, text) and words[end - 1].lower[0] in letters:
            return start
    return None


def _in_order(letters: str, text: str) -> bool:
    remaining = iter(text)
    return all(letter in remaining for letter in letters)


def _long_form(sentence: Sentence, start: int, end: int) -> Span:
    content = [word for word in sentence.words[start:end] if word.lower.isalpha() and word.lower not in FUNCTION_WORDS]
    return sentence.span(start, end, is_name=bool(content) and all(word.text != word.lower for word in content))
