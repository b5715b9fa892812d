"""Which spans of a document are entities, and each one's name, type and weight."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Container
from dataclasses import dataclass

from retrieval.ingest.extraction.lexicon import is_ordinary, usual_tag
from retrieval.ingest.extraction.name_words import HONORIFICS, RANKS, TYPE_OF_WORD
from retrieval.ingest.extraction.reading import Reading
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.tagging import NOUNS, word_at
from retrieval.text.keys import entity_key, is_filler
from retrieval.text.plurals import singular
from retrieval.text.stopwords import VAGUE_NOUNS

# In a document of more sentences, a phrase that occurs once is unlikely to be one of its terms.
SHORT_DOCUMENT = 150

# Adjectives with these endings tend to sort things ("mechanical"), not to judge them ("nice").
_CLASSIFYING = ("al", "ic")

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
    acronyms = {acronym.key for passage in reading.passages for acronym in passage.acronyms}
    defined = {term.key: term for sentence in reversed(sentences) for term in sentence.defined}
    kept = (_kept_keys(sentences, uses, headline.keys() | acronyms) - VAGUE_NOUNS) | headline.keys()
    types = _stated_types(reading)
    vocabulary = {}
    for key in sorted(kept):
        if is_filler(key) and not (reading.subject and key == reading.subject.key):
            continue
        spans = [span for span in uses[key] if not span.refers] or [headline[key]]
        subject = reading.subject if reading.subject and reading.subject.key == key else None
        is_name = subject.is_name if subject else 2 * sum(span.is_name for span in spans) > len(spans)
        name = (
            subject.text
            if subject
            else _display_name(key, [*spans, headline.get(key, spans[0])], defined.get(key), is_name)
        )
        kind = _name_type(name, types.get(key, "")) if is_name else "concept"
        if subject and is_name:
            kind = reading.subject_type or kind
        vocabulary[key] = Entry(name, kind, _salience(key, is_name, key in headline, len(spans), len(sentences)))
    return vocabulary


def _headline_spans(reading: Reading) -> dict[str, Span]:
    """Entities that the document itself singles out: by a heading, a definition or an acronym."""
    spans = [
        *(acronym.long for passage in reading.passages for acronym in passage.acronyms),
        *(term for sentence in reading.sentences for term in sentence.defined),
        *(topic for passage in reading.passages for topic in passage.topics),
        *reading.names_in_title,
    ]
    return {span.key: span for span in reversed(spans)}


def _kept_keys(sentences: list[Sentence], uses: dict[str, list[Span]], headline: Container[str]) -> set[str]:
    is_short = len(sentences) <= SHORT_DOCUMENT
    standing = Counter(span.key for sentence in sentences for span in sentence.spans)
    kept: set[str] = set()
    for sentence in sentences:
        kept.update(end.key for statement in sentence.statements for end in (statement.source, statement.target))
        for span in sentence.spans:
            count = len(uses[span.key])
            if not sentence.is_english:
                # Capitals are the only clue, and German gives one to every noun: "Die Stadt" is no name.
                if " " in span.key and span.start > 0 and (is_short or count > 1):
                    kept.add(span.key)
                continue
            # "the Queen" is a name only in a story that keeps returning to her.
            is_name = span.is_name and (span.key not in RANKS or count >= 10)
            if is_name or (not span.is_name and _is_term(sentence, span, count, headline, is_short)):
                kept.add(span.key)
            for inner in span.inner:
                is_head = is_short and inner.end == span.end and inner.end - inner.start == 2
                if inner.is_name or (" " in inner.key and (is_head or standing[inner.key] or len(uses[inner.key]) > 2)):
                    kept.add(inner.key)
    return kept


def _is_term(sentence: Sentence, span: Span, count: int, headline: Container[str], is_short: bool) -> bool:
    words = sentence.words[span.start : span.end]
    if len(words) == 1 and " " not in span.key:
        is_noun = usual_tag(words[0].lower) in NOUNS and len(span.key) > 2 and span.key[0].isalpha()
        is_rare = not is_ordinary(span.key) and len(span.key) > 7
        return count >= 5 or (is_noun and (is_short or is_rare or count > 1))
    if is_short or count > 1:
        return True
    # Once is enough for a compound noun, a sentence's subject, or a kind of something that has a heading.
    is_subject = span.start <= 1 and word_at(sentence.words, span.end).tag[:2] in ("VB", "MD", "(", ".")
    is_compound = len(words) <= 3 and all(word.tag in NOUNS or word.lower.endswith(_CLASSIFYING) for word in words)
    is_kind = len(words) <= 3 and entity_key(sentence.text[words[0].end : words[-1].end]) in headline
    return is_subject or is_compound or is_kind


def _display_name(key: str, spans: list[Span], defined: Span | None, is_name: bool) -> str:
    written = [span for span in spans if entity_key(span.text) == key] or spans
    forms = Counter(span.text for span in written if span.is_name == is_name) or Counter(span.text for span in written)
    if is_name:
        return forms.most_common(1)[0][0]
    # The singular, unless the document mostly uses the plural ("raw materials").
    singulars = Counter({form: n for form, n in forms.items() if singular(last := form.split()[-1].lower()) == last})
    is_natural = 3 * singulars.total() >= forms.total() or (defined is not None and defined.text in singulars)
    return (singulars if is_natural else forms).most_common(1)[0][0]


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
    if key in VAGUE_NOUNS:
        return 0.0
    is_compound = " " in key
    base = 0.7 if is_name else 0.55 if is_compound else 0.3
    recurrence = 0.05 * min(math.log2(count), 3) if is_name or is_compound else 0.0
    is_everywhere = not is_name and not is_compound and count > 20 and count > sentences / 100
    return min(1.0, base + recurrence + 0.3 * is_headline) * (0.55 if is_everywhere else 1.0)
