"""Proper names: runs of capitalised words, with the small words and numerals that belong to them."""

import re
from collections.abc import Iterator

from retrieval.ingest.extraction.lexicon import is_ordinary, listed_tag
from retrieval.ingest.extraction.name_words import (
    COMPASS,
    HONORIFICS,
    NAME_SUFFIXES,
    NATIONALITIES,
    PARTICLES,
    RANKS,
    TYPE_OF_WORD,
    WEAK_CONNECTORS,
)
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.tagging import Word, word_at
from retrieval.text.stopwords import DATE_WORDS, FUNCTION_WORDS

MAX_NAME_WORDS = 12

_QUOTED = re.compile(r"""(?:["“]|``)\s?([^\W_][^"“”`]{0,90}?)[,.]?\s?(?:["”]|'')""")
_NATIONALITY = re.compile(r"(?:an|ese|ish|ic|ch|i|ss|ek)$")

_NEVER_ALONE = HONORIFICS - RANKS - {"ceo"}
_YEAR = re.compile(r"[12]\d{3}(?:[-–]\d+)?")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)")

Run = tuple[int, int]


def find_names(sentence: Sentence) -> list[Span]:
    """Names in order, each with the names within it. Quoted titles come first, and may overlap the others."""
    names = [_name(sentence, runs) for runs in _joined(sentence.words, list(_runs(sentence.words)))]
    return [*_quoted_titles(sentence), *(name for name in names if name is not None)]


def is_proper_adjective(word: Word) -> bool:
    """Such as "British" or "Victorian": capitalised, yet the name of nothing."""
    last = word.text.rpartition("-")[2]
    return last.lower() in NATIONALITIES or (_NATIONALITY.search(last) is not None and listed_tag(last) == "JJ")


def _quoted_titles(sentence: Sentence) -> Iterator[Span]:
    for match in _QUOTED.finditer(sentence.text):
        inside = [i for i, word in enumerate(sentence.words) if match.start(1) <= word.start < match.end(1)]
        words = [sentence.words[i] for i in inside if sentence.words[i].text[0].isalpha()]
        if not 1 <= len(words) <= MAX_NAME_WORDS or not (words[0].text[0].isupper() and words[-1].text[0].isupper()):
            continue
        small = FUNCTION_WORDS | PARTICLES
        titled = all(word.text[0].isupper() or word.lower in small for word in words)
        is_speech = len(words) == 1 and (match[0][-2] in ",!?" or words[0].lower in FUNCTION_WORDS)
        if titled and not is_speech:
            yield sentence.span(inside[0], inside[-1] + 1, is_name=True)


def _runs(words: list[Word]) -> Iterator[Run]:
    start = 0
    while start < len(words):
        if words[start].tag != "NNP" or _is_date(words, start):
            start += 1
            continue
        end = start + 1
        while step := _continuation(words, end):
            end += step
        yield start, end
        start = end


def _is_date(words: list[Word], index: int) -> bool:
    return words[index].lower in DATE_WORDS and word_at(words, index + 1).tag != "NNP"


def _continuation(words: list[Word], index: int) -> int:
    """How many more words the name takes at `index`."""
    word, after = word_at(words, index), word_at(words, index + 1)
    if word.tag == "NNP":
        return 1
    if word.text == "I":
        return int(after.tag[:2] not in ("VB", "MD", "RB") or after.lower in ("was", "is"))
    if word.text.isdigit() and len(word.text) < 4 and words[index - 1].lower not in DATE_WORDS:
        return int(after.tag not in ("NNS", "NN", "SYM", "CD") and after.lower not in DATE_WORDS)
    touches = word.text in "-–" and word.start == words[index - 1].end
    if (word.lower in PARTICLES or touches) and word.lower != "do" and after.tag == "NNP":
        return 2
    if word.lower in PARTICLES and after.lower in PARTICLES and word_at(words, index + 2).tag == "NNP":
        return 3
    return 2 if word.text == "," and after.lower in NAME_SUFFIXES else 0


def _joined(words: list[Word], runs: list[Run]) -> list[list[Run]]:
    groups: list[list[Run]] = []
    for run in runs:
        if groups and run[1] - groups[-1][0][0] <= MAX_NAME_WORDS and _belongs(words, groups[-1], run):
            groups[-1].append(run)
        else:
            groups.append([run])
    return groups


def _belongs(words: list[Word], group: list[Run], run: Run) -> bool:
    left, right = words[slice(*group[-1])], words[slice(*run)]
    gap = [word.lower for word in words[group[-1][1] : run[0]]]
    if len(gap) > 2 or (len(right) == 1 and is_proper_adjective(right[0])):
        return False
    if gap in (["of"], ["of", "the"]):
        is_employee = len(left) > 1 and not any(is_ordinary(word.text) for word in left) and len(right) > 1
        return not is_employee and not left[-1].text.isupper()
    if gap == [","]:
        rank = right[-1].lower in RANKS and len(right) <= 2
        return rank and word_at(words, run[1]).lower == "of" and len(group) == 1
    if gap == [",", *gap[1:]] and len(gap) == 2:
        return _ORDINAL.fullmatch(gap[1]) is not None and right[0].lower in RANKS
    plain_left, plain_right = (all(is_ordinary(word.text) for word in side) for side in (left, right))
    if gap == ["the"]:
        return len(right) == 1 and plain_right
    if gap == ["'s"]:
        return plain_right and right[-1].lower in TYPE_OF_WORD
    if gap in (["for"], ["on"]) and TYPE_OF_WORD.get(left[-1].lower.rstrip("s")) == "organisation":
        return plain_right
    if gap == ["for"] and left[-1].lower in ("award", "prize", "center", "centers", "centre"):
        return True
    if gap[:1] == ["and"]:
        in_list = word_at(words, group[0][0] - 1).text == ","
        one_word = (
            len(left) == 1 and not in_list and (len(right) == 1 or len(group) > 1 or right[-1].lower in TYPE_OF_WORD)
        )
        return len(gap) == 1 and one_word and plain_left and plain_right
    no_heads = left[-1].lower not in TYPE_OF_WORD and right[-1].lower not in TYPE_OF_WORD
    return plain_left and plain_right and no_heads and all(word in WEAK_CONNECTORS for word in gap) and gap[0] != "is"


def _name(sentence: Sentence, runs: list[Run]) -> Span | None:
    words = sentence.words
    written_start, end = runs[0][0], runs[-1][1]
    start = _after_titles(words, *runs[0])
    if end - start > MAX_NAME_WORDS or (end - start == 1 and not _names_alone(words[start])):
        return None
    name = sentence.span(start, end, is_name=True)
    titled_start = written_start if words[written_start].lower in RANKS else start
    parts = [(titled_start, end), *((run[0], end) for run in runs[1:]), (start, runs[0][1]), *runs[1:-1]]
    for first, last in dict.fromkeys(parts):
        alone = words[first]
        is_place = (
            word_at(words, first - 1).lower == "of" and TYPE_OF_WORD.get(word_at(words, first - 2).lower) == "place"
        )
        is_distinct = is_place or (_is_distinct(alone) and first > start)
        if (first, last) != (start, end) and (last - first > 1 or is_distinct):
            name.inner.append(sentence.span(first, last, is_name=True))
    name.inner.extend(sentence.span(first, last, is_name=True) for first, last in _variants(words, start, end))
    return name


def _variants(words: list[Word], start: int, end: int) -> Iterator[Run]:
    """Other readings of a name: with its year or ordinal, without a nationality, or without its "River"."""
    if end - start < 2:
        return
    before, head = word_at(words, start - 1).text, words[end - 1].lower
    if _ORDINAL.fullmatch(before) or (_YEAR.fullmatch(before) and TYPE_OF_WORD.get(head) == "event"):
        yield start - 1, end
    if is_proper_adjective(words[start]) and end - start > 2 and words[start + 1].tag == "NNP":
        yield start + 1, end
    if any(word.tag != "NNP" for word in words[start:end]):
        return
    if words[start].lower in COMPASS and _is_distinct(words[start + 1]):
        yield start + 1, end
    if head in TYPE_OF_WORD:
        last = next((index for index in range(end - 2, start - 1, -1) if _is_distinct(words[index])), None)
        if last is not None:
            yield start, last + 1


def _is_distinct(word: Word) -> bool:
    return not is_ordinary(word.text) and _names_alone(word)


def _after_titles(words: list[Word], start: int, end: int) -> int:
    """Where the name proper starts, past "President", "Dr." or a capitalised "The"."""
    if words[start].lower in ("the", "a", "an") and end - start > 1:
        return start
    for index in range(end - 3, start - 1, -1):
        if words[index].lower in HONORIFICS and words[end - 1].lower not in TYPE_OF_WORD:
            return index + 1
    return start


def _names_alone(word: Word) -> bool:
    is_small = word.lower in FUNCTION_WORDS and not word.text.isupper()
    is_letter = len(word.text.rstrip(".")) < 2 or word.text in ("II", "III", "IV")
    return not (is_small or is_letter or word.lower.rstrip(".") in _NEVER_ALONE or is_proper_adjective(word))
