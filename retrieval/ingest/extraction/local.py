"""Entities and relations from a parser and rules over its trees: no LLM, and the same result every time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from retrieval.ingest.extraction.reading import ReadDocument, ReadPassage, read
from retrieval.ingest.extraction.relations import Vocabulary, find_heads, find_relations, is_informative
from retrieval.ingest.extraction.sentences import Sentence, Span
from retrieval.ingest.extraction.vocabulary import build_vocabulary
from retrieval.providers.name_tagger import DEFAULT_MODEL, load_name_tagger
from retrieval.providers.parser import Parser
from retrieval.records.base import Progress, no_progress
from retrieval.records.documents import Chunk, Metadata
from retrieval.records.extraction import VALUE_TYPES, ExtractedRelation, Extraction, Mention

type _Use = tuple[Sentence, Span]


def extract(
    parser: Parser,
    documents: Sequence[tuple[Metadata, Sequence[Chunk]]],
    progress: Progress = no_progress,
    name_model: str = DEFAULT_MODEL,
) -> Iterator[list[Extraction]]:
    """For each document, one extraction a chunk."""
    tagger = load_name_tagger(name_model) if parser.language == "en" else None
    for reading in read(parser, tagger, documents, progress):
        vocabulary = build_vocabulary(reading)
        heads = find_heads(reading, vocabulary)
        extractions = []
        for passage in reading.passages:
            relations = find_relations(passage, vocabulary, heads)
            mentions = _mentions(reading, passage, relations, vocabulary)
            extractions.append(Extraction(mentions=tuple(mentions), relations=tuple(relations)))
        yield extractions


def _mentions(
    reading: ReadDocument, passage: ReadPassage, relations: Sequence[ExtractedRelation], vocabulary: Vocabulary
) -> Iterator[Mention]:
    in_title = reading.subject.inner if reading.subject and reading.subject in passage.topics else []
    uses: defaultdict[str, list[_Use]] = defaultdict(list, {span.key: [] for span in (*passage.topics, *in_title)})
    for sentence in passage.sentences:
        for span in sentence.spans:
            uses[span.key].append((sentence, span))
            for inner in span.inner:
                # The "share" of "market share" is not a mention of shares.
                if inner.key != span.key and (inner.is_name or " " in inner.key or span.key not in vocabulary):
                    uses[inner.key].append((sentence, inner))
    ends = {key: each.evidence for each in reversed(relations) for key in (each.source, each.target)}
    informative = {sentence for sentence in passage.sentences if is_informative(sentence)}
    for key in dict.fromkeys([*uses, *ends]):
        entry = vocabulary.get(key)
        if entry is None or (entry.type in VALUE_TYPES and key not in ends):
            continue
        defining = (s for s, _ in uses[key] if s in informative and any(term.key == key for term in s.defined))
        definition = next(defining, None)
        ranked = sorted(
            uses[key], key=lambda use: (use[0] not in informative, bool(use[1].refers_to), use[1].start > 20)
        )
        described_by = definition or (ranked[0][0] if ranked else None)
        fallback = ends.get(key) or (passage.sentences[0].text if passage.sentences else "")
        acronyms = [acronym.short for acronym in passage.acronyms if acronym.long.key == key]
        forms = dict.fromkeys([*(span.text for _, span in uses[key] if not span.refers_to), *acronyms])
        yield Mention(
            key=key,
            name=entry.name,
            type=entry.type,
            description=described_by.text if described_by else fallback,
            defines=definition is not None,
            about=definition is not None or any(topic.key == key for topic in passage.topics),
            count=max(1, len(uses[key])),
            aliases=tuple(form for form in forms if form != entry.name),
            short_keys=tuple(sorted(reading.short_keys.get(key, set()) - {key})),
        )
