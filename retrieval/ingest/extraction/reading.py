"""Reading documents: their sentences with names, terms and statements, and what each passage is about."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

from retrieval.ingest.extraction import names, references
from retrieval.ingest.extraction.name_types import judge_names
from retrieval.ingest.extraction.names import type_by_wording
from retrieval.ingest.extraction.nouns import mend_conjuncts
from retrieval.ingest.extraction.sentences import (
    FINITE_VERBS,
    FUNCTION_WORDS,
    Sentence,
    Span,
    Usage,
    Word,
    parse,
    split_words,
)
from retrieval.ingest.extraction.statements import find_statements
from retrieval.ingest.extraction.terms import (
    Acronym,
    KnownPhrases,
    defined_terms,
    find_acronyms,
    find_spans,
    opening_term,
)
from retrieval.ingest.extraction.topics import find_topics, title_entity
from retrieval.ingest.extraction.wording import TYPES
from retrieval.ingest.language import LANGUAGES, detect_language
from retrieval.providers.name_tagger import NameTagger
from retrieval.providers.parser import Parser
from retrieval.records.base import Progress
from retrieval.records.documents import Chunk, Metadata
from retrieval.text.keys import is_filler
from retrieval.text.sentences import sentence_spans

# Longer runs of words are tables or word lists, not statements.
_MAX_SENTENCE_WORDS = 150
# A passage shorter than this says too little about its language, and is taken to be in its document's.
_SHORT_PASSAGE = 200
_LONGEST_TO_MEND = 30
_SPEECH = re.compile(r'“[^”\n]*”?|(?<!\w)‘[^\n]*?(?:’(?!\w)|$)|(?<![\w.,])"[^"\n]*"', re.MULTILINE)


@dataclass(slots=True)
class ReadPassage:
    sentences: list[Sentence]
    topics: list[Span] = field(default_factory=list)
    acronyms: list[Acronym] = field(default_factory=list)
    is_table: bool = False


@dataclass(slots=True)
class ReadDocument:
    passages: list[ReadPassage]
    usage: Usage
    # The entity that the title names, in a document that is about it throughout.
    subject: Span | None = None
    # The keys of names that are sure even where they stand alone on a line.
    listed: frozenset[str] = frozenset()
    # Other keys that stand for an entity in any document, by its key.
    short_keys: dict[str, set[str]] = field(default_factory=dict)

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for passage in self.passages for sentence in passage.sentences]


def read(
    parser: Parser, tagger: NameTagger | None, documents: Sequence[tuple[Metadata, Sequence[Chunk]]], progress: Progress
) -> Iterator[ReadDocument]:
    """The models are run over all the documents at once, which is much faster than over each short one."""
    readings = [_split(parser, metadata.title, chunks) for metadata, chunks in documents]
    sentences = [sentence for reading in readings for sentence in reading.sentences]
    with_names = [
        sentence for reading in readings for sentence in reading.sentences if _may_name(sentence, reading.usage)
    ]
    labels = dict(zip(with_names, parser.names([sentence.text for sentence in with_names], progress), strict=True))
    for reading in readings:
        _join_units(reading, _typed_names(tagger, reading, labels, progress))
    parse(parser, sentences, progress)
    _parse_again(parser, readings)
    for reading, (metadata, _) in zip(readings, documents, strict=True):
        _understand(reading, metadata, is_english=parser.language == "en")
        yield reading


def _split(parser: Parser, title: str, chunks: Sequence[Chunk]) -> ReadDocument:
    passages = []
    of_document = detect_language("\n".join(chunk.content for chunk in chunks if not chunk.table))
    for chunk in chunks:
        text = chunk.content
        language = (
            of_document if len(text) < _SHORT_PASSAGE or len(chunks) == 1 or chunk.table else detect_language(text)
        )
        is_known = chunk.table is None and language == LANGUAGES.get(parser.language)
        speech = [match.span() for match in _SPEECH.finditer(text) if " " in match[0].strip('" ')]
        sentences = []
        for start, end in () if _is_left_out(chunk) else sentence_spans(text):
            sentence = split_words(parser, text[start:end])
            sentence.is_parsed = is_known and len(sentence.words) <= _MAX_SENTENCE_WORDS
            sentence.opens_paragraph = start == 0 or text[start - 1] == "\n"
            sentence.speech = [(first - start, last - start) for first, last in speech if first < end and last > start]
            sentences += [sentence] if sentence.words else []
        passages.append(ReadPassage(sentences, is_table=chunk.table is not None))
    usage = Usage(parser, (sentence for passage in passages if not passage.is_table for sentence in passage.sentences))
    titled = title_entity(parser, title, usage)
    for passage, chunk, topics in zip(passages, chunks, find_topics(parser, title, titled, chunks, usage), strict=True):
        passage.topics = [] if _is_left_out(chunk) else topics
    opens_with_it = titled is not None and bool(passages) and titled in passages[0].topics
    return ReadDocument(passages, usage, titled if opens_with_it else None)


def _is_left_out(chunk: Chunk) -> bool:
    return chunk.table is not None and chunk.table.is_past_limit


def _may_name(sentence: Sentence, usage: Usage) -> bool:
    """Most of a textbook's sentences have no capital but the first, and are spared the search for names."""
    first = sentence.words[0]
    is_plain = first.lower in FUNCTION_WORDS or usage.is_lower_case(first.text)
    return sentence.is_parsed and not (is_plain and sentence.text[1:] == sentence.text[1:].lower())


def _typed_names(
    tagger: NameTagger | None, reading: ReadDocument, labels: dict[Sentence, list[names.Label]], progress: Progress
) -> dict[Sentence, list[names.Stretch]]:
    usage = reading.usage
    found = {each: list(names.find_names(each, labels.get(each, ()), usage)) for each in reading.sentences}
    if tagger is None:
        return found
    legible = (each for passage in reading.passages for each in passage.sentences if each.is_parsed or passage.is_table)
    verdicts = judge_names(tagger, {each: found[each] for each in legible}, usage, progress)
    known = KnownPhrases(verdicts.found)
    reading.listed = frozenset(span.key for span in verdicts.found)
    for sentence, stretches in found.items():
        if plain := [first for first, _, span, _ in stretches if span and span.key in verdicts.misread]:
            stretches[:] = names.find_names(sentence, labels.get(sentence, ()), usage, plain)
        stretches += known.find(sentence)
    spans = [span for stretches in found.values() for _, _, span, _ in stretches if span]
    for span in (*spans, *(topic for passage in reading.passages for topic in passage.topics if topic.is_name)):
        for each in (span, *span.inner):
            if each.key in verdicts.types and not each.is_adjective:
                each.type = type_by_wording(each.text) or verdicts.types[each.key]
    return found


def _join_units(reading: ReadDocument, found: dict[Sentence, list[names.Stretch]]) -> None:
    """Make one word of each name, value and known term."""
    usage = reading.usage
    parsed = [sentence for sentence in reading.sentences if sentence.is_parsed]
    openings = {sentence: term for sentence in parsed if (term := opening_term(sentence, usage))}
    long_forms: dict[Sentence, list[names.Stretch]] = {}
    for passage in reading.passages:
        for sentence in passage.sentences:
            for acronym, first, last in (
                find_acronyms(sentence) if "(" in sentence.text or ", or " in sentence.text else ()
            ):
                passage.acronyms.append(acronym)
                stretch = (first, last, acronym.long, "Smith" if acronym.long.is_name else "product")
                long_forms.setdefault(sentence, []).append(stretch)
    vouched = [
        *(topic for passage in reading.passages for topic in passage.topics),
        *(acronym.long for passage in reading.passages for acronym in passage.acronyms),
        *(term for _, _, term, _ in openings.values() if term),
    ]
    # A plain compound needs no help: the parser finds it, and knows when "customer needs" is a clause.
    hard = [span for span in vouched if " " in span.key and not FUNCTION_WORDS.isdisjoint(span.key.split()[1:-1])]
    subject = [reading.subject] if reading.subject and reading.subject.is_name else []
    known = KnownPhrases([*_of_compounds(parsed, usage), *hard, *subject])
    for sentence in reading.sentences:
        # Where readings overlap the longest wins, and of two as long the earlier.
        stretches = [*known.find(sentence), *long_forms.get(sentence, ()), *names.find_labelled_terms(sentence)]
        stretches += [*names.find_values(sentence), *found[sentence], *names.find_quoted_titles(sentence)]
        stretches += [*names.find_reasons(sentence), *names.find_modifiers(sentence), *names.find_addresses(sentence)]
        stretches += [openings[sentence]] if sentence in openings else []
        sentence.join(_longest_first(stretches))


def _longest_first(stretches: list[names.Stretch]) -> list[names.Stretch]:
    """A name that loses to a longer reading is still mentioned within it, and tells the type of an equal one."""
    ordered = sorted(stretches, key=lambda stretch: stretch[0] - stretch[1])
    named = [(first, last, span) for first, last, span, _ in ordered if span and span.is_name]
    for first, last, span, _ in ordered if named else ():
        for start, end, name in named if span and not span.is_value else ():
            if span is None or name is span or not first <= start <= end <= last:
                continue
            if (start, end) == (first, last):
                span.type = name.type if span.type == "name" else span.type
            elif not span.is_name and all(name.key != each.key for each in span.inner):
                span.inner.append(name)
    return ordered


def _of_compounds(sentences: Sequence[Sentence], usage: Usage) -> Iterator[Span]:
    """Such as "economies of scale" and "willingness to pay", which are terms if the document keeps repeating them."""
    found: dict[str, list[Span]] = {}
    for sentence in sentences:
        for index, word in enumerate(sentence.words):
            if word.lower not in ("of", "to"):
                continue
            head, tail, after = (sentence.at(index + step) for step in (-1, 1, 2))
            is_whole = after.lower in FUNCTION_WORDS - {"a", "an", "the", "their", "its"} or not after.text.isalpha()
            fits = usage.lemma(tail.lower, "noun") if word.lower == "of" else head.lower.endswith(("ness", "sity"))
            if fits and is_whole and tail.text.islower() and usage.lemma(head.lower, "noun") and after.lower != "'s":
                span = sentence.span(index - 1, index + 1)
                span.text = span.text.lower()
                if FUNCTION_WORDS.isdisjoint((head.lower, tail.lower)) and not is_filler(span.key.split()[-1]):
                    found.setdefault(span.key, []).append(span)
    for key, spans in found.items():
        first = spans[0].text.split()[0]
        # "Word of mouth" is much of what is said of words; "type of product" is little of what is said of types.
        is_idiom = not is_filler(key.split()[0]) or len(spans) * 5 >= usage.written[first]
        if is_idiom and (len(spans) >= 3 or " to " in key):
            yield spans[0]


def _parse_again(parser: Parser, readings: Sequence[ReadDocument]) -> None:
    """In "The agency funds Aspen Pier" the parser may see no verb. It does once the only candidate is made plain."""
    doubtful = []
    for reading in readings if parser.language == "en" else ():
        for sentence in reading.sentences:
            if sentence.is_parsed and (verb := _missed_verb(sentence, reading.usage)):
                verb.stand_in = "owned" if verb.lower.endswith("ed") else "owns" if verb.lower[-1] == "s" else "owe"
                for word in sentence.words:
                    word.head, word.children = None, ()
                doubtful.append(sentence)
    parse(parser, doubtful)


def _missed_verb(sentence: Sentence, usage: Usage) -> Word | None:
    words = sentence.words
    root = words[-1].head or words[-1]
    is_command = root is words[0] and root.tag == "VB" and not usage.lemma(root.lower, "adj")
    has_verb = root.tag in FINITE_VERBS or (root.tag.startswith("VB") and root.child("aux", "auxpass"))
    if words[-1].text != "." or has_verb or is_command or len(words) > _LONGEST_TO_MEND:
        return None
    candidates = {}
    for before, word, after in zip(words, words[1:], words[2:-1], strict=False):
        lemma = usage.lemma(word.lower, "verb") if word.text.islower() and word.lower not in FUNCTION_WORDS else None
        agrees = (
            word.lower.endswith(("s", "ed")) if lemma != word.lower else before.lower.endswith("s") or root.child("cc")
        )
        if lemma and agrees and before.lower not in FUNCTION_WORDS and after.lower not in ("of", "and", "or", ","):
            candidates[word] = lemma in TYPES or f"{lemma} {after.lower}" in TYPES
    likely = [word for word, is_listed in candidates.items() if is_listed] or list(candidates)
    return likely[0] if len(likely) == 1 else None


def _drop_unmentioned_subject(reading: ReadDocument) -> None:
    """A file's name, such as "notes", stands in for a title and is not what the text is about."""
    subject = reading.subject
    if subject and not any(span.key == subject.key for sentence in reading.sentences for span in sentence.all_spans()):
        reading.subject = None
        for passage in reading.passages:
            passage.topics = [topic for topic in passage.topics if topic.key != subject.key]


def _understand(reading: ReadDocument, metadata: Metadata, *, is_english: bool) -> None:
    sentences = reading.sentences
    for sentence in sentences:
        find_spans(sentence, reading.usage)
        mend_conjuncts(sentence)
    if metadata.title.islower():
        _drop_unmentioned_subject(reading)
    topics = list(dict.fromkeys(topic for passage in reading.passages for topic in passage.topics))
    acronyms = list(chain.from_iterable(passage.acronyms for passage in reading.passages))
    reading.short_keys = references.resolve(sentences, topics, acronyms, reading.subject, metadata, reading.usage)
    for sentence in sentences:
        if sentence.is_parsed and is_english:
            sentence.defined = defined_terms(sentence)
            sentence.statements = find_statements(sentence, reading.usage)
