"""What changed between two documents: the sentences added, removed and reworded."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from retrieval.errors import InputError
from retrieval.index.communities import tf_idf
from retrieval.records.documents import Citation, Document
from retrieval.records.overview import ChangedSentence, DocumentChanges, SentenceChange
from retrieval.stores.tables import Tables
from retrieval.text.dates import find_dates
from retrieval.text.sentences import sentences
from retrieval.text.words import fold, terms

MOST_SENTENCES = 30_000
# Of the topic's words, with rare ones counting for more.
_TOPIC_SHARE = 0.6
# Of their words, in order, in per cent.
_LEAST_LIKENESS = 55
_CANDIDATES = 5
_ROWS_AT_ONCE = 300
# A minus sign or the brackets of a loss are part of a figure.
_WORD = re.compile(r"(?<!\w)[-−(]?\d(?:[\d.,]*\d)?\)?|\w+")


class _CitedSentence(NamedTuple):
    text: str
    words: tuple[str, ...]
    citation: Citation
    is_on_topic: bool


def compare_documents(tables: Tables, before: Document, after: Document, topic: str) -> DocumentChanges:
    """The whole of both is compared even under a topic, so a sentence that only moved is no change."""
    if before.id == after.id:
        raise InputError(f"Choose two different documents. Both are “{before.label}”.")
    old, new = (_sentences(tables, document, topic) for document in (before, after))
    gone, come = ([s for words, s in one.items() if words not in other] for one, other in ((old, new), (new, old)))
    origins = _origins(gone, come)
    # A removed sentence is listed after whatever came before it in the old document.
    places = {words: float(place) for place, words in enumerate(new)}
    places |= {origin.words: places[sentence.words] for sentence, origin in origins.items()}
    pairs: list[tuple[float, _CitedSentence | None, _CitedSentence | None]] = [
        (places[s.words], origins.get(s), s) for s in come
    ]
    place = -1.0
    for words, sentence in old.items():
        if words in places:
            place = places[words]
        else:
            pairs.append((place + 0.5, sentence, None))
    changes = (
        _change(one, other)
        for _, one, other in sorted(pairs, key=lambda pair: pair[0])
        if any(sentence and sentence.is_on_topic for sentence in (one, other))
    )
    unchanged = sum(old[words].is_on_topic or new[words].is_on_topic for words in old.keys() & new.keys())
    return DocumentChanges(
        before=before.label, after=after.label, topic=topic, changes=tuple(changes), unchanged=unchanged
    )


def _sentences(tables: Tables, document: Document, topic: str) -> dict[tuple[str, ...], _CitedSentence]:
    """Each once, by its words. One is on the topic when its paragraph, with the headings above it, has the words."""
    rarity = tables.passages.idf(wanted := set(terms(topic)))
    needed = _TOPIC_SHARE * sum(rarity.get(term, max(rarity.values(), default=1.0)) for term in wanted)
    found: dict[tuple[str, ...], _CitedSentence] = {}
    for passage in tables.passages.of_document(document.id):
        citation, above = passage.citation, terms(" ".join(passage.headings))
        for paragraph in passage.content.split("\n"):
            held = rarity.keys() & {*above, *terms(paragraph)}
            is_on_topic = sum(rarity[term] for term in held) >= needed
            for text in sentences(paragraph):
                words = tuple(map(fold, _WORD.findall(text)))
                if words and (words not in found or is_on_topic > found[words].is_on_topic):
                    found[words] = _CitedSentence(text, words, citation, is_on_topic)
        if len(found) > MOST_SENTENCES:
            raise InputError(f"“{document.label}” has over {MOST_SENTENCES:,} sentences, too many to compare.")
    return found


def _origins(gone: Sequence[_CitedSentence], come: Sequence[_CitedSentence]) -> dict[_CitedSentence, _CitedSentence]:
    """For each new sentence that rewords an old one, that one. The likest pairs are settled first."""
    origins: dict[_CitedSentence, _CitedSentence] = {}
    taken = set[_CitedSentence]()
    for _, row, column in sorted(_alike(gone, come)):
        if come[row] not in origins and gone[column] not in taken:
            origins[come[row]] = gone[column]
            taken.add(gone[column])
    return origins


def _alike(gone: Sequence[_CitedSentence], come: Sequence[_CitedSentence]) -> Iterator[tuple[float, int, int]]:
    """Only the few old sentences that share most rare words with a new one are compared with it in full."""
    if not gone or not come:
        return
    bare = [_without_figures(sentence.text) for sentence in (*come, *gone)]
    weights, count = tf_idf(bare), min(_CANDIDATES, len(gone))
    new, old = weights[: len(come)], weights[len(come) :].T
    for first in range(0, len(come), _ROWS_AT_ONCE):
        cosines = (new[first : first + _ROWS_AT_ONCE] @ old).toarray()
        for row, columns in enumerate(np.argpartition(-cosines, count - 1)[:, :count].tolist(), first):
            for column in columns:
                likeness = fuzz.ratio(bare[row], bare[len(come) + column]) if bare[row] else 0
                if likeness >= _LEAST_LIKENESS:
                    # Between sentences that differ in their figures alone, those decide.
                    yield -likeness - fuzz.ratio(come[row].words, gone[column].words) / 100, row, column


def _change(before: _CitedSentence | None, after: _CitedSentence | None) -> SentenceChange:
    if before is None or after is None:
        one, other = (s and ChangedSentence(text=s.text, citation=s.citation) for s in (before, after))
        return SentenceChange(kind="added" if before is None else "removed", before=one, after=other)
    steps = SequenceMatcher(None, before.words, after.words, autojunk=False).get_opcodes()
    return SentenceChange(
        kind="reworded",
        before=_marked(before, [step[1:3] for step in steps if step[0] != "equal"]),
        after=_marked(after, [step[3:5] for step in steps if step[0] != "equal"]),
        figures_only=_without_figures(before.text) == _without_figures(after.text),
    )


def _marked(sentence: _CitedSentence, runs: Sequence[tuple[int, int]]) -> ChangedSentence:
    words = list(_WORD.finditer(sentence.text))
    marks = tuple((words[first].start(), words[last - 1].end()) for first, last in runs if last > first)
    return ChangedSentence(text=sentence.text, citation=sentence.citation, marks=marks)


def _without_figures(text: str) -> list[str]:
    for period in reversed(find_dates(text)):
        text = f"{text[: period.start]} {text[period.end :]}"
    return [fold(word) for word in _WORD.findall(text) if word[0].isalpha()]
