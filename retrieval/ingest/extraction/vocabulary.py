"""Which spans of a document are entities, and each one's name, type and weight."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from retrieval.ingest.extraction.keys import entity_key, is_filler
from retrieval.ingest.extraction.name_words import HONORIFICS, RANKS, TYPE_OF_WORD
from retrieval.ingest.extraction.plurals import singular
from retrieval.ingest.extraction.reading import Reading
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.tagging import NOUNS, word_at

# In a document of more sentences, a phrase that occurs once is unlikely to be one of its terms.
SHORT_DOCUMENT = 150

_TYPE_OF_SOURCE = {"born in": "person", "died in": "person", "married to": "person", "child of": "person"} | {
    "directed by": "work",
    "starring": "work",
    "founded by": "organisation",
}
_TYPE_OF_TARGET = {"born in": "place", "died in": "place", "located in": "place"} | dict.fromkeys(
    ("directed by", "written by", "starring", "married to", "child of", "composed by"), "person"
)


@dataclass(frozen=True, slots=True)
class Entry:
    name: str
    type: str
    # How well the entity serves as the end of a relation, from 0 to 1.
    salience: float


def build_vocabulary(reading: Reading) -> dict[str, Entry]:
    """The document's entities, by key."""
    sentences = reading.sentences
    uses: defaultdict[str, list[Span]] = defaultdict(list)
    for sentence in sentences:
        for span in sentence.all_spans():
            uses[span.key].append(span)
    headline = _headline_spans(reading)
    kept = _kept_keys(sentences, uses) | headline.keys()
    types = _stated_types(reading)
    vocabulary = {}
    for key in sorted(kept):
        if is_filler(key) and not (reading.subject and key == reading.subject.key):
            continue
        spans = [span for span in uses[key] if not span.refers] or [headline[key]]
        subject = reading.subject if reading.subject and reading.subject.key == key else None
        is_name = subject.is_name if subject else 2 * sum(span.is_name for span in spans) > len(spans)
        name = subject.text if subject else _display_name(key, spans, headline.get(key), is_name)
        kind = _name_type(name, types.get(key, "")) if is_name else "concept"
        if subject and is_name:
            kind = reading.subject_type or kind
        vocabulary[key] = Entry(name, kind, _salience(key, is_name, key in headline, len(spans), len(sentences)))
    return vocabulary


def _headline_spans(reading: Reading) -> dict[str, Span]:
    """Entities that the document itself singles out: by a heading, a definition or an acronym."""
    spans = [
        *(topic for passage in reading.passages for topic in passage.topics),
        *(term for sentence in reading.sentences for term in sentence.defined),
        *(acronym.long for passage in reading.passages for acronym in passage.acronyms),
    ]
    return {span.key: span for span in reversed(spans)}


def _kept_keys(sentences: list[Sentence], uses: dict[str, list[Span]]) -> set[str]:
    is_short = len(sentences) <= SHORT_DOCUMENT
    standing = Counter(span.key for sentence in sentences for span in sentence.spans)
    kept = set()
    for sentence in sentences:
        kept.update(end.key for statement in sentence.statements for end in (statement.source, statement.target))
        for span in sentence.spans:
            repeats = len(uses[span.key])
            if not sentence.is_english:
                if (repeats > 1 and " " in span.key) or (is_short and " " in span.key):
                    kept.add(span.key)
                continue
            if span.is_name or repeats > 1 or is_short or _stands_out(sentence, span):
                kept.add(span.key)
            for inner in span.inner:
                is_term = " " in inner.key and (
                    len(uses[inner.key]) > 2 or (is_short and inner.end - inner.start == 2 and inner.end == span.end)
                )
                if inner.is_name or is_term or standing[inner.key] > 1:
                    kept.add(inner.key)
    return kept


def _stands_out(sentence: Sentence, span: Span) -> bool:
    """Whether a phrase that occurs once still looks like a term: a compound noun, or its sentence's subject."""
    words = sentence.words[span.start : span.end]
    is_subject = span.start <= 1 and word_at(sentence.words, span.end).tag[:2] in ("VB", "MD", "(", ".")
    return is_subject or (len(words) == 2 and all(word.tag in NOUNS for word in words))


def _display_name(key: str, spans: list[Span], headline: Span | None, is_name: bool) -> str:
    written = [span for span in (*spans, *([headline] if headline else [])) if entity_key(span.text) == key] or spans
    forms = Counter(span.text for span in written if span.is_name == is_name) or Counter(span.text for span in written)
    if is_name:
        return forms.most_common(1)[0][0]
    if headline and headline.text in forms:
        return headline.text
    # The singular, unless the document nearly always uses the plural ("raw materials").
    singulars = Counter({form: n for form, n in forms.items() if singular(last := form.split()[-1].lower()) == last})
    return (singulars if 5 * singulars.total() >= forms.total() else forms).most_common(1)[0][0]


def _stated_types(reading: Reading) -> dict[str, str]:
    types: dict[str, str] = {}
    for sentence in reading.sentences:
        for statement in sentence.statements:
            source_type = _TYPE_OF_SOURCE.get(statement.type)
            if statement.type in ("is a", "example of"):
                source_type = TYPE_OF_WORD.get(statement.target.key.rpartition(" ")[2])
            for end, kind in ((statement.source, source_type), (statement.target, _TYPE_OF_TARGET.get(statement.type))):
                if kind:
                    types.setdefault(end.key, kind)
        for span in sentence.spans:
            if span.is_name and word_at(sentence.words, span.start - 1).lower in HONORIFICS:
                types.setdefault(span.key, "person")
    return types


def _name_type(name: str, stated: str) -> str:
    words = re.split(r" (?:of|for|on) ", name.lower())[0].replace(",", "").split()
    by_head = TYPE_OF_WORD.get(words[-1].rstrip("."), "") if " " in name else ""
    if by_head and by_head != "person":
        return by_head
    is_titled = len(words) > 1 and (words[0] in HONORIFICS or words[-1] in RANKS)
    return stated or ("person" if is_titled or re.fullmatch(r"(?:\w+ )?(?:[A-Z]\. )+[\w ]+", name) else "name")


def _salience(key: str, is_name: bool, is_headline: bool, count: int, sentences: int) -> float:
    """Specific entities that recur score best; a bare noun that is on every page scores least."""
    is_compound = " " in key
    base = 0.7 if is_name else 0.55 if is_compound else 0.3
    recurrence = 0.05 * min(math.log2(count), 3) if is_name or is_compound else 0.0
    is_everywhere = not is_name and not is_compound and count > 20 and count > sentences / 100
    return min(1.0, base + recurrence + 0.3 * is_headline) * (0.55 if is_everywhere else 1.0)
