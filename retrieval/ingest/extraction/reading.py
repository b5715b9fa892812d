"""One document, parsed: its sentences with their spans and statements, and what each passage is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from retrieval.ingest.extraction import references
from retrieval.ingest.extraction.acronyms import Acronym, find_acronyms
from retrieval.ingest.extraction.definitions import defined_terms, opening_term
from retrieval.ingest.extraction.grammar import encode
from retrieval.ingest.extraction.lexicon import listed_tag
from retrieval.ingest.extraction.name_words import TYPE_OF_WORD
from retrieval.ingest.extraction.patterns import find_statements
from retrieval.ingest.extraction.phrases import KnownTerms, find_spans
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.tagging import NOUNS, Habits, split_words, tag, word_at
from retrieval.ingest.extraction.topics import heading_topics, is_one_entity, title_topics
from retrieval.records.documents import Chunk
from retrieval.text.keys import is_filler
from retrieval.text.sentences import sentences as split_sentences
from retrieval.text.stopwords import VAGUE_NOUNS

# A heading that stands under this many others is part of the layout, such as "Key Terms".
BOILERPLATE_PARENTS = 4
# Longer runs of words are tables or word lists, not statements.
MAX_STATEMENT_WORDS = 120

_LIFE_DATES = re.compile(r"\bborn\b|\([^()]*\d{3,4}\s*[-–—][^()]*\d{3,4}[^()]*\)\s*,?\s*was\b")


@dataclass(slots=True)
class ReadPassage:
    sentences: list[Sentence]
    topics: list[Span] = field(default_factory=list)
    acronyms: list[Acronym] = field(default_factory=list)


@dataclass(slots=True)
class Reading:
    passages: list[ReadPassage]
    # The entity that the title names, and its type where the opening sentence gives it.
    subject: Span | None = None
    subject_type: str = ""

    @property
    def names_in_title(self) -> list[Span]:
        return self.subject.inner if self.subject else []

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for passage in self.passages for sentence in passage.sentences]


def read(title: str, chunks: Sequence[Chunk]) -> Reading:
    reading = Reading([_split(chunk.content) for chunk in chunks])
    sentences = reading.sentences
    habits = Habits(sentence.words for sentence in sentences)
    for passage in reading.passages:
        for sentence in passage.sentences:
            tag(sentence.words, habits)
            passage.acronyms.extend(find_acronyms(sentence))
    _find_topics(reading, title, chunks, habits)
    known = KnownTerms(_known_terms(reading))
    for sentence in sentences:
        sentence.spans = find_spans(sentence, known)
    _resolve_references(reading, title)
    for sentence in sentences:
        if sentence.is_english and len(sentence.words) <= MAX_STATEMENT_WORDS:
            encoded = encode(sentence)
            sentence.statements = find_statements(sentence, encoded)
            sentence.defined = defined_terms(sentence, encoded)
    return reading


def _split(text: str) -> ReadPassage:
    sentences = [Sentence(each, words) for each in split_sentences(text) if (words := split_words(each))]
    plain = [word.text for s in sentences for word in s.words if word.text.isalpha() and word.text == word.lower]
    known = sum(len(word) > 2 and listed_tag(word) not in ("", "FW", "NNP") for word in plain)
    if known < 0.4 * sum(len(word) > 2 or not word.isascii() for word in plain):
        for sentence in sentences:
            sentence.is_english = False
    return ReadPassage(sentences)


def _find_topics(reading: Reading, title: str, chunks: Sequence[Chunk], habits: Habits) -> None:
    parents = defaultdict(set)
    for chunk in chunks:
        for depth, heading in enumerate(chunk.headings):
            parents[heading].add(chunk.headings[:depth])
    topics = {h: heading_topics(h, habits) if len(under) < BOILERPLATE_PARENTS else [] for h, under in parents.items()}
    titled = title_topics(title, habits) if parents.keys() <= {title} else []
    for chunk, passage in zip(chunks, reading.passages, strict=True):
        passage.topics = titled or (topics[chunk.headings[-1]] if chunk.headings else [])
    if titled and is_one_entity(title):
        reading.subject = titled[0]


def _known_terms(reading: Reading) -> Iterator[Span]:
    for passage in reading.passages:
        yield from passage.topics
        yield from (acronym.long for acronym in passage.acronyms)
    english = [sentence for sentence in reading.sentences if sentence.is_english]
    yield from (term for sentence in english if (term := opening_term(sentence)))
    compounds = [term for sentence in english for term in _of_compounds(sentence)]
    counts = Counter(term.key for term in compounds)
    yield from (term for term in compounds if counts[term.key] >= 2)


def _of_compounds(sentence: Sentence) -> Iterator[Span]:
    """Such as "economies of scale", which are terms if the document keeps repeating them."""
    words = sentence.words
    for index in range(1, len(words) - 1):
        if words[index].lower == "of" and words[index - 1].tag in NOUNS and words[index + 1].tag in NOUNS:
            term = sentence.span(index - 1, index + 2, is_name=False)
            head, _, tail = term.key.partition(" of ")
            is_whole = word_at(words, index + 2).tag not in NOUNS and word_at(words, index - 2).tag != "NN"
            if is_whole and not (is_filler(head) or is_filler(tail) or head in VAGUE_NOUNS):
                yield term


def _resolve_references(reading: Reading, title: str) -> None:
    sentences = reading.sentences
    spans = [span for sentence in sentences for span in sentence.all_spans()]
    topics = [topic for passage in reading.passages for topic in passage.topics if topic is not reading.subject]
    acronyms = [acronym for passage in reading.passages for acronym in passage.acronyms]
    if reading.subject and sentences:
        # Other documents refer to this one by its title, so the title's key wins over a long form.
        for acronym in acronyms:
            if acronym.key == reading.subject.key:
                _rename(spans, acronym.long.key, acronym.key)
        acronyms = [acronym for acronym in acronyms if acronym.key != reading.subject.key]
        _follow_subject(reading, reading.subject, title, spans)
    references.resolve_acronyms([*spans, *topics], acronyms)
    references.resolve_initials(spans)
    references.resolve_short_names(
        sentences, reading.subject if reading.subject_type in ("person", "organisation") else None
    )


def _follow_subject(reading: Reading, subject: Span, title: str, spans: list[Span]) -> None:
    opening, *rest = reading.sentences
    name = references.opening_name(opening, subject)
    qualifier = title.rpartition("(")[2].rstrip(") ").split()[-1:] if "(" in title else []
    kinds = [*qualifier, *(_kinds(opening, name) if name else [])]
    typed = next((TYPE_OF_WORD[kind] for kind in kinds if kind in TYPE_OF_WORD), "")
    reading.subject_type = typed or ("person" if name and _LIFE_DATES.search(opening.text) else "")
    if name is None:
        return
    if name.key != subject.key:
        # Other documents may use the fuller name, so it stays an entity too.
        fuller = opening.span(name.start, name.end, is_name=True)
        _rename(spans, name.key, subject.key)
        name.inner.append(fuller)
    is_person = reading.subject_type == "person" or (not typed and any(s.words[0].lower in ("he", "she") for s in rest))
    for sentence in rest:
        references.refer_to_subject(sentence, subject, is_person=is_person, kinds=frozenset(kinds))


def _kinds(opening: Sentence, name: Span) -> list[str]:
    """The nouns with which the opening sentence classes its subject."""
    words = opening.words
    verb = next((i for i in range(name.end, len(words)) if words[i].lower in ("is", "was", "are", "were")), len(words))
    end = next(
        (i for i in range(verb + 2, len(words)) if words[i].tag in ("IN", "VBN", "WDT", "WP", "VBG")), len(words)
    )
    nouns = [i for i in range(verb, end) if words[i].tag == "NN" and word_at(words, i + 1).tag != "NN"]
    return [words[index].lower for index in nouns]


def _rename(spans: list[Span], old_key: str, new_key: str) -> None:
    for span in spans:
        if span.key == old_key:
            span.key = new_key
