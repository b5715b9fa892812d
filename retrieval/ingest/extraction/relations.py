"""The relations of a passage: what its sentences state, then which salient entities share a sentence."""

import re
from collections.abc import Iterator, Mapping
from itertools import combinations

from retrieval.ingest.extraction.reading import ReadPassage
from retrieval.ingest.extraction.spans import Sentence, Span
from retrieval.ingest.extraction.tagging import is_title_line
from retrieval.ingest.extraction.vocabulary import Entry
from retrieval.records.extraction import CO_OCCURRENCE, ExtractedRelation

MAX_SALIENT = 6
MAX_PAIRS = 4
# Links between a book's own terms are what paths are made of, so a sentence may give more of those.
MAX_STRONG_PAIRS = 10
STRONG_PAIR_CONFIDENCE = 0.4
# Below this, a pair is kept only if its sentence would otherwise back no relation.
MIN_PAIR_CONFIDENCE = 0.3
MIN_LONE_CONFIDENCE = 0.18
# Sharing a sentence never counts for as much as a stated relation.
MAX_PAIR_CONFIDENCE = 0.7
TOPIC_CONFIDENCE = 0.3

_POINTS_ELSEWHERE = re.compile(
    r"^\W*(?:(?:also|then|now|next|first|please),? )?(?:watch|check out|click|visit|read (?:this|more|about|the)"
    r"|learn more|listen to|take a look|see (?:also|figure|table|chapter)|let[’']s)\b"
    r"|\b(?:this|these) (?:\w+ ){0,2}(?:videos?|articles?|podcasts?|links?)\b|\bto learn more\b|https?://"
    r"|\bin this (?:chapter|section)\b|\bwe (?:have |also )?(?:covered|discussed)\b|\b(?:was|were) discussed\b",
    re.IGNORECASE,
)


def is_informative(sentence: Sentence) -> bool:
    """Questions, captions and pointers to other reading state nothing."""
    asks = sentence.text.rstrip("\"”’')").endswith(("?", "？"))
    return not (asks or is_title_line(sentence.words) or _POINTS_ELSEWHERE.search(sentence.text))


def find_relations(passage: ReadPassage, vocabulary: Mapping[str, Entry]) -> list[ExtractedRelation]:
    """One relation for each pair of ends and type, with its best sentence."""
    best: dict[tuple[str, str, str], ExtractedRelation] = {}
    topics = [topic.key for topic in passage.topics if topic.key in vocabulary]
    informative = [sentence for sentence in passage.sentences if is_informative(sentence)]
    # Definitions choose first, so that each is the evidence of something.
    for sentence in sorted(informative, key=lambda each: not each.defined):
        found = list(_stated(sentence, vocabulary))
        linked = {frozenset((relation.source, relation.target)) for relation in found}
        unused = [
            (confidence, ends)
            for confidence, ends in _pairs(sentence, topics, vocabulary)
            if frozenset(ends) not in linked and (*ends, CO_OCCURRENCE) not in best
        ]
        strong = [each for each in unused[MAX_PAIRS:MAX_STRONG_PAIRS] if each[0] >= STRONG_PAIR_CONFIDENCE]
        for confidence, (source, target) in (*unused[:MAX_PAIRS], *strong):
            if confidence >= MIN_PAIR_CONFIDENCE or (
                not found and (sentence.defined or confidence >= MIN_LONE_CONFIDENCE)
            ):
                found.append(
                    ExtractedRelation(source=source, target=target, evidence=sentence.text, confidence=confidence)
                )
        for relation in found:
            best.setdefault((relation.source, relation.target, relation.type), relation)
    return list(best.values())


def _stated(sentence: Sentence, vocabulary: Mapping[str, Entry]) -> Iterator[ExtractedRelation]:
    for statement in sentence.statements:
        if _is_its_entity(statement.source, sentence, vocabulary) and _is_its_entity(
            statement.target, sentence, vocabulary
        ):
            yield ExtractedRelation(
                source=statement.source.key,
                target=statement.target.key,
                type=statement.type,
                directed=True,
                evidence=sentence.text,
                confidence=statement.confidence,
            )


def _is_its_entity(span: Span, sentence: Sentence, vocabulary: Mapping[str, Entry]) -> bool:
    """The shop "Gap" shares its key with the word "gap", of which nothing is being said."""
    entry = vocabulary.get(span.key)
    if entry is None or not (entry.salience or span in sentence.defined):
        return False
    return " " in span.key or span.is_name == (entry.type != "concept")


def _pairs(
    sentence: Sentence, topics: list[str], vocabulary: Mapping[str, Entry]
) -> list[tuple[float, tuple[str, str]]]:
    """Pairs of keys with their confidence, the best first."""
    defined = {span.key for span in sentence.defined}
    weights: dict[str, tuple[float, int]] = {}
    for position, span in enumerate(sentence.spans):
        if (key := _best_key(span, vocabulary)) and (vocabulary[key].salience or key in defined):
            weight = vocabulary[key].salience + 0.4 * (key in defined) + 0.15 * (key in topics) + 0.1 * (position == 0)
            weights.setdefault(key, (weight, position))
    salient = sorted(weights, key=lambda key: -weights[key][0])[:MAX_SALIENT]
    pairs = []
    for first, second in combinations(sorted(salient), 2):
        (first_weight, first_place), (second_weight, second_place) = weights[first], weights[second]
        closeness = 1 / (1 + 0.06 * (abs(first_place - second_place) - 1))
        strength = min(1.0, (first_weight * second_weight) ** 0.5 * closeness)
        pairs.append((round(MAX_PAIR_CONFIDENCE * strength, 2), (first, second)))
    pairs.sort(key=lambda pair: -pair[0])
    # A definition that names nothing else still belongs to what its passage is about.
    for key in sorted(defined & vocabulary.keys()):
        pairs.extend((TOPIC_CONFIDENCE, (min(key, t), max(key, t))) for t in topics[:1] if t != key and not pairs)
    return pairs


def _best_key(span: Span, vocabulary: Mapping[str, Entry]) -> str:
    """The span's own entity, or one within it that is clearly more salient."""
    if span.is_name and span.key in vocabulary:
        return span.key
    scores = {inner.key: vocabulary[inner.key].salience - 0.1 for inner in span.inner if inner.key in vocabulary}
    if span.key in vocabulary:
        scores[span.key] = vocabulary[span.key].salience
    return max(scores, key=scores.__getitem__, default="")
