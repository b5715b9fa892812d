"""Entities and relations from a parser and rules over its trees: no LLM, and the same result every time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from retrieval.ingest.extraction.annotation import annotate
from retrieval.ingest.extraction.findings import Entity, Findings, Passage, Sentence
from retrieval.ingest.extraction.relations import find_heads, find_relations, is_informative
from retrieval.ingest.extraction.vocabulary import Vocabulary, build_vocabulary
from retrieval.providers.name_tagger import DEFAULT_MODEL, load_name_tagger
from retrieval.providers.parser import Parser
from retrieval.records.base import Progress, no_progress
from retrieval.records.documents import Chunk, Metadata
from retrieval.records.extraction import VALUE_TYPES, ExtractedRelation, Extraction, Mention

type _Use = tuple[Sentence, Entity]


def extract(
    parser: Parser,
    documents: Sequence[tuple[Metadata, Sequence[Chunk]]],
    progress: Progress = no_progress,
    name_model: str = DEFAULT_MODEL,
) -> Iterator[list[Extraction]]:
    """For each document, one extraction a chunk."""
    tagger = load_name_tagger(name_model) if parser.language == "en" else None
    for findings in annotate(parser, tagger, documents, progress):
        vocabulary = build_vocabulary(findings)
        heads = find_heads(findings, vocabulary)
        extractions = []
        for passage in findings.passages:
            informative = [sentence for sentence in passage.sentences if is_informative(sentence)]
            relations = find_relations(passage, informative, vocabulary, heads)
            mentions = _mentions(findings, passage, informative, relations, vocabulary)
            extractions.append(Extraction(mentions=tuple(mentions), relations=tuple(relations)))
        yield extractions


def _mentions(
    findings: Findings,
    passage: Passage,
    informative: list[Sentence],
    relations: Sequence[ExtractedRelation],
    vocabulary: Vocabulary,
) -> Iterator[Mention]:
    in_title = findings.subject.inner if findings.subject and findings.subject in passage.topics else []
    uses: defaultdict[str, list[_Use]] = defaultdict(list, {each.key: [] for each in (*passage.topics, *in_title)})
    for sentence in passage.sentences:
        for each in sentence.entities:
            uses[each.key].append((sentence, each))
            for inner in each.inner:
                # The "share" of "market share" is not a mention of shares.
                if inner.key != each.key and (inner.is_name or " " in inner.key or each.key not in vocabulary):
                    uses[inner.key].append((sentence, inner))
    ends = {key: each.evidence for each in reversed(relations) for key in (each.source, each.target)}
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
        forms = dict.fromkeys([*(each.text for _, each in uses[key] if not each.refers_to), *acronyms])
        yield Mention(
            key=key,
            name=entry.name,
            type=entry.type,
            description=described_by.text if described_by else fallback,
            defines=definition is not None,
            about=definition is not None or any(topic.key == key for topic in passage.topics),
            count=max(1, len(uses[key])),
            aliases=tuple(form for form in forms if form != entry.name),
            short_keys=tuple(sorted(findings.short_keys.get(key, set()) - {key})),
        )
