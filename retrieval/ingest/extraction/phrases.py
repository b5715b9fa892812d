"""The noun phrases of a sentence, around its names and the terms that the document is known to use."""

from collections.abc import Iterable, Iterator

from retrieval.ingest.extraction.lexicon import can_be_verb, listed_tag
from retrieval.ingest.extraction.names import find_names
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.tagging import NOUNS, Word, word_at
from retrieval.text.keys import entity_key
from retrieval.text.stopwords import EMPTY_MODIFIERS, FUNCTION_WORDS, NUMBER_WORDS, word_set

MAX_TERM_WORDS = 5

_TAKE_INFINITIVE = word_set("willingness propensity intention intent likelihood readiness time cost")
_NEVER_IN_TERM = FUNCTION_WORDS | NUMBER_WORDS


class KnownTerms:
    """Terms of several words that a title, a heading or a definition vouches for, whatever their grammar."""

    def __init__(self, terms: Iterable[Span]) -> None:
        phrases = [term for term in terms if term.end - term.start > 1 and " " in term.key]
        self._names = {term.key for term in phrases if term.is_name}
        self._concepts = {term.key for term in phrases if not term.is_name}
        parts = [key.split() for key in self._names | self._concepts]
        self._beginnings = {" ".join(words[:length]) for words in parts for length in range(1, len(words) + 1)}
        self._first_words = {words[0] for words in parts}

    def find(self, sentence: Sentence) -> Iterator[Span]:
        for start, word in enumerate(sentence.words):
            if entity_key(word.text).partition(" ")[0].lower() in self._first_words:
                yield from self._starting_at(sentence, start)

    def _starting_at(self, sentence: Sentence, start: int) -> Iterator[Span]:
        words = sentence.words
        for end in range(start + 2, len(words) + 1):
            if not words[end - 1].text[0].isalnum():
                continue
            key = entity_key(sentence.text[words[start].start : words[end - 1].end])
            if key not in self._beginnings:
                return
            if key in self._concepts and _reads_as_term(words[start:end]):
                yield sentence.span(start, end, is_name=False)
            elif key in self._names and words[start].text != words[start].lower:
                yield sentence.span(start, end, is_name=True)


def _reads_as_term(words: list[Word]) -> bool:
    """The words of "customer needs" may also be a clause, or lie either side of a comma."""
    return words[-1].tag not in ("VBZ", "VBP") and not any(word.tag in (".", "(", ")") for word in words)


def find_spans(sentence: Sentence, known: KnownTerms) -> list[Span]:
    """The longest of all overlapping readings, each holding the others that lie within it."""
    names = find_names(sentence)
    terms = list(_terms(sentence, names)) if sentence.is_english else []
    readings = [*names, *known.find(sentence), *terms, *_infinitive_terms(sentence)]
    chosen: list[Span] = []
    holders: dict[int, Span] = {}
    for span in sorted(readings, key=lambda reading: reading.start - reading.end):
        overlapping = [holders[index] for index in range(span.start, span.end) if index in holders]
        if not overlapping:
            chosen.append(span)
            holders.update(dict.fromkeys(range(span.start, span.end), span))
            continue
        holder = overlapping[0]
        is_within = holder.start <= span.start and span.end <= holder.end
        if holder.is_name and is_within and (span.end - span.start == 1 or not span.is_name):
            continue
        taken = {holder.key, *(inner.key for inner in holder.inner)}
        holder.inner.extend(each for each in (span, *span.inner) if each.key not in taken)
    return sorted(chosen, key=lambda span: span.start)


def _terms(sentence: Sentence, names: list[Span]) -> Iterator[Span]:
    words = sentence.words
    # A one-word name may qualify a term ("SWOT analysis"); a longer one stands apart.
    apart = {index for name in names if not _may_qualify(name) for index in range(name.start, name.end)}
    start = 0
    for index in range(len(words) + 1):
        word, before = word_at(words, index), word_at(words, index - 1)
        inside = index not in apart and _may_be_in_term(word)
        opens_another = before.tag in NOUNS and (word.tag == "JJ" or word.tag == "NNP")
        if not inside or opens_another or word.lower in EMPTY_MODIFIERS:
            if term := _term(sentence, start, index):
                yield term
            start = index if inside and word.lower not in EMPTY_MODIFIERS else index + 1


def _infinitive_terms(sentence: Sentence) -> Iterator[Span]:
    """Such as "willingness to pay" and "time to market", where the verb takes no object."""
    words = sentence.words
    for index, word in enumerate(words[:-3]):
        if word.lower in _TAKE_INFINITIVE and words[index + 1].lower == "to" and can_be_verb(words[index + 2].lower):
            is_bare = word_at(words, index - 1).tag not in ("DT", "JJ", "JJR") and word.lower != "time"
            if words[index + 3].tag in (".", ",", "VBZ") and (is_bare or index == 0):
                yield sentence.span(index, index + 3, is_name=False)


def _may_qualify(name: Span) -> bool:
    is_acronym = any(letter.isupper() for letter in name.text[1:])
    return name.end - name.start == 1 and (is_acronym or listed_tag(name.text.lower()) == "JJ")


def _may_be_in_term(word: Word) -> bool:
    is_word = (
        1 < len(word.text) <= 40
        and word.text[-1] not in "²³"
        and (word.lower not in _NEVER_IN_TERM or word.text.isupper())
    )
    return is_word and word.tag in ("NN", "NNS", "JJ", "NNP")


def _term(sentence: Sentence, start: int, end: int) -> Span | None:
    words = sentence.words
    while end > start and words[end - 1].tag not in NOUNS and not (words[end - 1].text.isupper() and end - start > 1):
        end -= 1
    start = max(start, end - MAX_TERM_WORDS)
    if start >= end:
        return None
    term = sentence.span(start, end, is_name=False)
    heads = [(first, end) for first in range(start + 1, end) if words[first].tag != "NNP" or end - first > 1]
    qualifiers = [(start, last) for last in range(end - 1, start + 1, -1) if words[last - 1].tag in NOUNS]
    term.inner = [sentence.span(first, last, is_name=False) for first, last in (*heads, *qualifiers)]
    return term
