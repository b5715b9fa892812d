"""What changed between two documents: the sentences added, removed and reworded."""

import re
import unicodedata
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import partial
from itertools import dropwhile
from operator import attrgetter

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
# A minus sign or the brackets of a loss are part of a figure. Each sign, such as £, < or %, is a word of its own.
# Only the punctuation and list marks in which two settings of one text can differ are left out.
_WORD = re.compile(
    r"(?<!\w)[-−–(]?[^\w\s(\[\"“]?\d(?:[\d.,]*\d)?\)?|\w+|[^\w\s.,;:!?'\"‘’“”()\[\]‐‑–—•·…-]",
)

type _Words = tuple[str, ...]


@dataclass(eq=False)
class _CitedSentence:
    """One place where a sentence stands. `lead_in` is the last sentence before it that differs in more than figures."""

    text: str
    words: _Words
    bare: _Words
    heading: _Words
    lead_in: _Words
    citation: Citation
    is_on_topic: bool


type _Origins = dict[_CitedSentence, _CitedSentence]
type _Sentences = Sequence[_CitedSentence]


def compare_documents(tables: Tables, before: Document, after: Document, topic: str) -> DocumentChanges:
    """The whole of both is compared even under a topic, so a sentence that only moved is no change."""
    if before.id == after.id:
        raise InputError(f"Choose two different documents. Both are “{before.label}”.")
    old, new = (_sentences(tables, document, topic) for document in (before, after))
    origins = _origins(old, new)
    # A removed sentence is listed after whatever came before it in the old document.
    places = {origins[sentence]: place for place, sentence in enumerate(new) if sentence in origins}
    pairs: list[tuple[float, _CitedSentence | None, _CitedSentence | None]] = [
        (place, origins.get(sentence), sentence) for place, sentence in enumerate(new)
    ]
    place = -1
    for sentence in old:
        if sentence in places:
            place = places[sentence]
        else:
            pairs.append((place + 0.5, sentence, None))
    # What is only said once more or less in its section, as a page's header is, and what has been listed.
    passed = {(s.heading, s.words) for s in old} & {(s.heading, s.words) for s in new}
    changes, unchanged = [], 0
    for _, one, other in sorted(pairs, key=lambda pair: pair[0]):
        both = [sentence for sentence in (one, other) if sentence]
        if not any(sentence.is_on_topic for sentence in both):
            continue
        if one and other and one.words == other.words:
            unchanged += 1
        elif len(both) == 2 or (both[0].heading, both[0].words) not in passed:
            changes.append(_change(one, other))
            passed.add((both[0].heading, both[0].words))
    return DocumentChanges(
        before=before.label, after=after.label, topic=topic, changes=tuple(changes), unchanged=unchanged
    )


def _sentences(tables: Tables, document: Document, topic: str) -> list[_CitedSentence]:
    """One is on the topic when its paragraph, with the headings above it, has the words."""
    rarity = tables.passages.idf(wanted := set(terms(topic)))
    needed = _TOPIC_SHARE * sum(rarity.get(term, max(rarity.values(), default=1.0)) for term in wanted)
    found: list[_CitedSentence] = []
    read_to = 0
    for passage in tables.passages.of_document(document.id):
        citation, above = passage.citation, terms(" ".join(passage.headings))
        # Without its number, which changes when a section is put in before it.
        heading = tuple(dropwhile(lambda word: not word[0].isalpha(), _words(" ".join(passage.headings[-1:]))))
        for paragraph in passage.content[max(read_to - passage.start, 0) :].split("\n"):
            held = rarity.keys() & {*above, *terms(paragraph)}
            is_on_topic = sum(rarity[term] for term in held) >= needed
            for text in (text for text in sentences(paragraph) if any(map(str.isalnum, text))):
                bare, last = _without_figures(text), found[-1] if found and found[-1].heading == heading else None
                lead_in = () if last is None else last.lead_in if last.bare == bare else last.words
                found.append(_CitedSentence(text, _words(text), bare, heading, lead_in, citation, is_on_topic))
        read_to = passage.end
        if len(found) > MOST_SENTENCES:
            raise InputError(f"“{document.label}” has over {MOST_SENTENCES:,} sentences, too many to compare.")
    return found


def _origins(old: _Sentences, new: _Sentences) -> _Origins:
    """For each new sentence that is or rewords an old one, that one.

    A sentence is first looked for in its own place, since "The notice period is 30 days" says another thing under
    another heading. Only then has it moved.
    """
    origins: _Origins = {}
    for pairing in (
        partial(_equal_in, attrgetter("heading", "lead_in", "words")),
        partial(_likest_within, attrgetter("heading", "lead_in", "bare")),
        partial(_equal_in, attrgetter("heading", "words")),
        partial(_likest_within, attrgetter("heading")),
        partial(_equal_in, attrgetter("words")),
        _likest,
    ):
        taken = set(origins.values())
        origins |= pairing([s for s in old if s not in taken], [s for s in new if s not in origins])
    return origins


def _grouped(
    key: Callable[[_CitedSentence], Hashable], gone: _Sentences, come: _Sentences
) -> Iterable[tuple[_Sentences, _Sentences]]:
    groups: dict[Hashable, tuple[list[_CitedSentence], list[_CitedSentence]]] = {}
    for side, some in enumerate((gone, come)):
        for sentence in some:
            groups.setdefault(key(sentence), ([], []))[side].append(sentence)
    return groups.values()


def _equal_in(key: Callable[[_CitedSentence], Hashable], gone: _Sentences, come: _Sentences) -> _Origins:
    return {new: old for olds, news in _grouped(key, gone, come) for old, new in zip(olds, news, strict=False)}


def _likest_within(key: Callable[[_CitedSentence], Hashable], gone: _Sentences, come: _Sentences) -> _Origins:
    return {new: old for olds, news in _grouped(key, gone, come) for new, old in _likest(olds, news).items()}


def _likest(gone: _Sentences, come: _Sentences) -> _Origins:
    """The likest pairs are settled first."""
    origins: _Origins = {}
    taken = set[_CitedSentence]()
    for _, row, column in sorted(_alike(gone, come)):
        if come[row] not in origins and gone[column] not in taken:
            origins[come[row]] = gone[column]
            taken.add(gone[column])
    return origins


def _alike(gone: _Sentences, come: _Sentences) -> Iterator[tuple[float, int, int]]:
    """Only the few old sentences that share most rare words with a new one are compared with it in full."""
    if not gone or not come:
        return
    bare = [list(sentence.bare) for sentence in (*come, *gone)]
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
        figures_only=before.bare == after.bare,
    )


def _marked(sentence: _CitedSentence, runs: Sequence[tuple[int, int]]) -> ChangedSentence:
    words = list(_WORD.finditer(sentence.text))
    marks = tuple((words[first].start(), words[last - 1].end()) for first, last in runs if last > first)
    return ChangedSentence(text=sentence.text, citation=sentence.citation, marks=marks)


def _words(text: str) -> _Words:
    """With their case and accents: "mW" is not "MW"."""
    return tuple(unicodedata.normalize("NFKC", word) for word in _WORD.findall(text))


def _without_figures(text: str) -> _Words:
    for period in reversed(find_dates(text)):
        text = f"{text[: period.start]} {text[period.end :]}"
    return tuple(fold(word) for word in _WORD.findall(text) if word[0].isalpha())
