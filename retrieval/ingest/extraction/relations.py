"""The relations of a passage: what its sentences state, which terms are kinds of others, and what shares a sentence."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations

from retrieval.ingest.extraction.findings import FUNCTION_WORDS, LIKELY, Entity, Findings, Passage, Sentence
from retrieval.ingest.extraction.grammar import FINITE_VERBS
from retrieval.ingest.extraction.vocabulary import Vocabulary
from retrieval.records.extraction import CO_OCCURRENCE, CONCEPT, ExtractedRelation
from retrieval.records.graph import Referent

_MAX_SALIENT = 7
_MAX_PAIRS = 4
# Links between a book's own terms are what paths are made of, so a sentence may give more of those.
_MAX_STRONG_PAIRS = 15
_STRONG_PAIR_CONFIDENCE = 0.4
# Below this, a pair is kept only if its sentence would otherwise back no relation.
_MIN_PAIR_CONFIDENCE = 0.3
_MIN_LONE_CONFIDENCE = 0.18
# Sharing a sentence never counts for as much as a stated relation.
_MAX_PAIR_CONFIDENCE = 0.7
_TOPIC_CONFIDENCE = 0.3
# A head with fewer kinds is more often part of an idiom, as "chain" is in "supply chain".
_FEWEST_KINDS = 3

# A sentence that sends its reader elsewhere, a caption, or a line of a contents page.
_POINTS_ELSEWHERE = re.compile(
    r"(?i)^\W*(?:watch|check out|click|visit|read|learn more|listen to|see|refer to|let[’']s)\b"
    r"|^\W*(?:figure|fig\.|table|exhibit) \d[\d.]*:?(?! [a-z])\b|\bthis (?:\w+ ){0,2}(?:video|article|chapter)\b|\.{4}"
)


def is_informative(sentence: Sentence) -> bool:
    """Questions, captions, lines of a contents page and pointers to other pages state nothing."""
    asks = sentence.text.rstrip("\"”’')").endswith(("?", "？"))
    is_whole = sentence.text[-1] in ".;" and "://" not in sentence.text
    is_clause = is_whole or sentence.defined or any(token.tag_ in FINITE_VERBS for token in sentence.doc)
    is_fragment = sentence.is_parsed and (sentence.is_title or not is_clause)
    return not (asks or is_fragment or _POINTS_ELSEWHERE.search(sentence.text))


def find_relations(
    passage: Passage, informative: list[Sentence], vocabulary: Vocabulary, heads: Mapping[str, str]
) -> list[ExtractedRelation]:
    """One relation for each pair of ends and wording, with its best sentence."""
    best: dict[tuple[str, str, str], ExtractedRelation] = {}
    topics = [topic.key for topic in passage.topics if topic.key in vocabulary]
    # Definitions choose first, so that each is the evidence of something.
    for sentence in sorted(informative, key=lambda each: not each.defined):
        found = list(_stated(sentence, vocabulary))
        linked = {frozenset((relation.source, relation.target)) for relation in found}
        unused = [
            (confidence, ends)
            for confidence, ends in _pairs(sentence, topics, vocabulary, names_only=passage.is_table)
            if frozenset(ends) not in linked and (*ends, "") not in best
        ]
        strong = [each for each in unused[_MAX_PAIRS:_MAX_STRONG_PAIRS] if each[0] >= _STRONG_PAIR_CONFIDENCE]
        for confidence, (source, target) in (*unused[:_MAX_PAIRS], *strong):
            is_needed = not found and (sentence.defined or confidence >= _MIN_LONE_CONFIDENCE)
            if confidence >= _MIN_PAIR_CONFIDENCE or is_needed:
                found.append(_relation(sentence, source, target, vocabulary, confidence))
        for relation in found:
            best.setdefault((relation.source, relation.target, relation.phrase), relation)
    return [*best.values(), *_kinds(passage, informative, heads, vocabulary)]


def find_heads(findings: Findings, vocabulary: Vocabulary) -> dict[str, str]:
    """The key of its head, for each term that has a heading or a definition: "pricing" for "penetration pricing".

    Books seldom say that one is a kind of the other, yet without the link a general term is cut off from its kinds.
    """
    subjects = {key for passage in findings.passages for key in _subjects(passage)}
    concepts = {key for key, entry in vocabulary.items() if entry.type == CONCEPT and entry.salience}
    kinds = defaultdict(list)
    for key in subjects & concepts:
        words = key.split()
        endings = (" ".join(words[start:]) for start in range(1, len(words)))
        if FUNCTION_WORDS.isdisjoint(words[1:]) and (head := next((e for e in endings if e in concepts), None)):
            kinds[head].append(key)
    return {key: head for head, keys in kinds.items() if len(keys) >= _FEWEST_KINDS for key in keys}


def _subjects(passage: Passage) -> list[str]:
    defined = (term for sentence in passage.sentences for term in sentence.defined)
    return list(dict.fromkeys(each.key for each in (*passage.topics, *defined)))


def _kinds(
    passage: Passage, informative: list[Sentence], heads: Mapping[str, str], vocabulary: Vocabulary
) -> Iterator[ExtractedRelation]:
    """With the term's definition as evidence, or else the first sentence that uses it."""
    for key in filter(heads.__contains__, _subjects(passage)):
        using = [sentence for sentence in informative if any(each.key == key for each in sentence.entities)]
        defining = [sentence for sentence in using if any(term.key == key for term in sentence.defined)]
        if using:
            yield _relation((defining or using)[0], key, heads[key], vocabulary, LIKELY, "kind of", "is a kind of")


def _relation(
    sentence: Sentence,
    source: str,
    target: str,
    vocabulary: Vocabulary,
    confidence: float,
    type_: str = CO_OCCURRENCE,
    phrase: str = "",
) -> ExtractedRelation:
    """With whom the sentence means, for each end that it does not name."""
    references = [each for each in sentence.entities if each.refers_to and each.key in vocabulary]
    named = {each.key for each in sentence.all_entities if not each.refers_to} if references else set()
    meant = {
        each.key: Referent(words=each.text, name=vocabulary[each.key].name)
        for each in reversed(references)
        if each.key not in named
        if any(
            end == each.key or end.startswith(each.key + " ") or end.endswith(" of " + each.key)
            for end in (source, target)
        )
    }
    return ExtractedRelation(
        source=source,
        target=target,
        type=type_,
        directed=bool(phrase),
        evidence=sentence.text,
        confidence=confidence,
        phrase=phrase,
        referents=tuple(meant.values()),
    )


def _stated(sentence: Sentence, vocabulary: Vocabulary) -> Iterator[ExtractedRelation]:
    """Of two statements between the same ends, the one in fewer words."""
    seen = set()
    for each in sorted(sentence.statements, key=lambda statement: statement.phrase.count(" ")):
        ends = (each.source.key, each.target.key)
        if (*ends, each.type) not in seen and all(
            _is_its_entity(end, vocabulary) for end in (each.source, each.target)
        ):
            seen.add((*ends, each.type))
            yield _relation(sentence, *ends, vocabulary, each.confidence, each.type, each.phrase)


def _is_its_entity(end: Entity, vocabulary: Vocabulary) -> bool:
    """The shop "Gap" shares its key with the word "gap", of which nothing is being said."""
    entry = vocabulary.get(end.key)
    return entry is not None and (" " in end.key or end.is_value or end.is_name == (entry.type != CONCEPT))


def _pairs(
    sentence: Sentence, topics: list[str], vocabulary: Vocabulary, *, names_only: bool
) -> list[tuple[float, tuple[str, str]]]:
    """Pairs of keys with their confidence, the best first."""
    defined = {each.key for each in sentence.defined}
    weights: dict[str, tuple[float, int]] = {}
    for position, each in enumerate(each for each in sentence.entities if not each.is_value):
        key = _best_key(each, vocabulary)
        if (
            key
            and (vocabulary[key].salience or key in defined)
            and not (names_only and vocabulary[key].type == CONCEPT)
        ):
            weight = vocabulary[key].salience + 0.4 * (key in defined) + 0.15 * (key in topics) + 0.1 * (position == 0)
            weights.setdefault(key, (weight, position))
    salient = sorted(weights, key=lambda key: -weights[key][0])[:_MAX_SALIENT]
    pairs = []
    for first, second in combinations(sorted(salient), 2):
        (first_weight, first_place), (second_weight, second_place) = weights[first], weights[second]
        closeness = 1 / (1 + 0.06 * (abs(first_place - second_place) - 1))
        strength = min(1.0, (first_weight * second_weight) ** 0.5 * closeness)
        pairs.append((round(_MAX_PAIR_CONFIDENCE * strength, 2), (first, second)))
    pairs.sort(key=lambda pair: -pair[0])
    # A definition that names nothing else still belongs to what its passage is about.
    for key in sorted(defined & vocabulary.keys()):
        pairs.extend((_TOPIC_CONFIDENCE, (min(key, t), max(key, t))) for t in topics[:1] if t != key and not pairs)
    return pairs


def _best_key(phrase: Entity, vocabulary: Vocabulary) -> str:
    """The phrase's own entity, or one within it that is clearly more salient."""
    if phrase.is_name and phrase.key in vocabulary:
        return phrase.key
    scores = {inner.key: vocabulary[inner.key].salience - 0.1 for inner in phrase.inner if inner.key in vocabulary}
    if phrase.key in vocabulary:
        scores[phrase.key] = vocabulary[phrase.key].salience
    return max(scores, key=scores.__getitem__, default="")
