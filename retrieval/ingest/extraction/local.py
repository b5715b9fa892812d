"""Entities and relations by rule: no model, no network, and the same result every time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from retrieval.ingest.extraction.kinds import find_heads, kind_relations
from retrieval.ingest.extraction.lexicon import is_ordinary, listed_tag
from retrieval.ingest.extraction.reading import ReadPassage, read
from retrieval.ingest.extraction.relations import find_relations, is_informative
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.vocabulary import Entry, build_vocabulary
from retrieval.records.documents import Chunk
from retrieval.records.extraction import ExtractedRelation, Extraction, Mention
from retrieval.text.keys import entity_key

EXTRACTOR_VERSION = "1"

Use = tuple[Sentence, Span]


def extract(title: str, chunks: Sequence[Chunk]) -> list[Extraction]:
    """One extraction for each chunk of one document."""
    reading = read(title, chunks)
    vocabulary = build_vocabulary(reading)
    heads = find_heads(reading, vocabulary)
    extractions = []
    for passage in reading.passages:
        relations = (*find_relations(passage, vocabulary), *kind_relations(passage, heads))
        mentions = _mentions(passage, reading.names_in_title, vocabulary)
        extractions.append(Extraction(mentions=_with_ends(mentions, relations, vocabulary), relations=relations))
    return extractions


def _with_ends(
    mentions: tuple[Mention, ...], relations: Sequence[ExtractedRelation], vocabulary: Mapping[str, Entry]
) -> tuple[Mention, ...]:
    """A word inside a longer term is not a mention by itself, but it is once a relation ends on it."""
    keys = {mention.key for mention in mentions}
    ends = {key: relation.evidence for relation in relations for key in (relation.source, relation.target)}
    return mentions + tuple(
        Mention(key=key, name=vocabulary[key].name, type=vocabulary[key].type, description=sentence)
        for key, sentence in ends.items()
        if key not in keys
    )


def _mentions(passage: ReadPassage, in_title: list[Span], vocabulary: Mapping[str, Entry]) -> tuple[Mention, ...]:
    uses: defaultdict[str, list[Use]] = defaultdict(list, {span.key: [] for span in (*passage.topics, *in_title)})
    for sentence in passage.sentences:
        for span in sentence.spans:
            uses[span.key].append((sentence, span))
            for inner in span.inner:
                # The "share" of "market share" is not a mention of shares.
                if inner.key != span.key and (inner.is_name or " " in inner.key or span.key not in vocabulary):
                    uses[inner.key].append((sentence, inner))
    informative = {id(sentence) for sentence in passage.sentences if is_informative(sentence)}
    return tuple(_mention(key, vocabulary[key], uses[key], passage, informative) for key in uses if key in vocabulary)


def _mention(key: str, entry: Entry, uses: list[Use], passage: ReadPassage, informative: set[int]) -> Mention:
    definition = next((s for s, _ in uses if id(s) in informative and any(t.key == key for t in s.defined)), None)
    ranked = sorted(uses, key=lambda use: (id(use[0]) not in informative, use[1].refers, use[1].start > 3))
    described_by = definition or (ranked[0][0] if ranked else next(iter(passage.sentences), None))
    acronyms = [acronym for acronym in passage.acronyms if acronym.long.key == key and acronym.key != key]
    forms = [*(span.text for _, span in uses if not span.refers), *(acronym.short for acronym in acronyms)]
    return Mention(
        key=key,
        name=entry.name,
        type=entry.type,
        description=described_by.text if described_by else "",
        defines=definition is not None,
        about=definition is not None or any(topic.key == key for topic in passage.topics),
        count=max(1, len(uses)),
        aliases=tuple(form for form in dict.fromkeys(forms) if form != entry.name),
        short_keys=tuple(
            dict.fromkeys([*(each.key for each in acronyms if each.is_distinct), *_surnames(entry, forms)])
        ),
    )


def _surnames(entry: Entry, forms: list[str]) -> list[str]:
    """The key of a surname that the passage uses alone, if it is too rare to be in the lexicon."""
    *given, last = entry.name.split()
    is_rare = (
        given and entry.type in ("person", "name") and last.istitle() and not listed_tag(last) and not is_ordinary(last)
    )
    return [entity_key(last)] if is_rare and last in forms else []
