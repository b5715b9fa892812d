"""The noun phrases of a sentence, around its names and the terms that the document is known to use."""

from collections.abc import Iterable, Iterator

from retrieval.ingest.extraction.keys import entity_key
from retrieval.ingest.extraction.names import find_names
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.stopwords import EMPTY_MODIFIERS, FUNCTION_WORDS, NUMBER_WORDS
from retrieval.ingest.extraction.tagging import NOUNS, Word, word_at

MAX_TERM_WORDS = 5

_NEVER_IN_TERM = FUNCTION_WORDS | NUMBER_WORDS


class KnownTerms:
    """Terms of several words that a title, a heading or a definition vouches for, whatever their grammar."""

    def __init__(self, terms: Iterable[Span]) -> None:
        self._is_name: dict[str, bool] = {}
        self._lengths: dict[str, set[int]] = {}
        for term in terms:
            if term.end - term.start > 1 and term.key:
                self._is_name.setdefault(term.key, term.is_name)
                length = term.end - term.start
                self._lengths.setdefault(term.key.split()[0], set()).update((length - 1, length, length + 1))

    def find(self, sentence: Sentence) -> Iterator[Span]:
        words = sentence.words
        for start, word in enumerate(words):
            for length in sorted(self._lengths.get(entity_key(word.text).partition(" ")[0], ()), reverse=True):
                last = word_at(words, start + length - 1)
                if length < 2 or not last.text[:1].isalnum():
                    continue
                span = sentence.span(start, start + length, is_name=False)
                if span.key not in self._is_name:
                    continue
                span.is_name = self._is_name[span.key]
                if word.text != word.lower if span.is_name else _reads_as_term(words[start : span.end]):
                    yield span
                    break


def _reads_as_term(words: list[Word]) -> bool:
    """The words of "customer needs" may also be a clause, or lie either side of a comma."""
    return words[-1].tag not in ("VBZ", "VBP") and not any(word.tag in (".", "(", ")") for word in words)


def find_spans(sentence: Sentence, known: KnownTerms) -> list[Span]:
    """The longest of all overlapping readings, each holding the others that lie within it."""
    names = find_names(sentence)
    terms = list(_terms(sentence, names)) if sentence.is_english else []
    readings = [*known.find(sentence), *names, *terms]
    chosen: list[Span] = []
    holders: dict[int, Span] = {}
    for span in sorted(readings, key=lambda reading: reading.start - reading.end):
        overlapping = [holders[index] for index in range(span.start, span.end) if index in holders]
        if not overlapping:
            chosen.append(span)
            holders.update(dict.fromkeys(range(span.start, span.end), span))
            continue
        holder = overlapping[0]
        if holder.is_name and holder.start <= span.start and span.end <= holder.end and span.end - span.start == 1:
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


def _may_qualify(name: Span) -> bool:
    return name.end - name.start == 1 and any(letter.isupper() for letter in name.text[1:])


def _may_be_in_term(word: Word) -> bool:
    is_word = 1 < len(word.text) <= 40 and (word.lower not in _NEVER_IN_TERM or word.text.isupper())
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
