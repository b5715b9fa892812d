"""The passages that a chain could take next, and the evidence for each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from retrieval.providers import bm25
from retrieval.providers.tokeniser import terms
from retrieval.search.fusion import Scored
from retrieval.stores.milvus import PASSAGES
from retrieval.stores.tables.vectors import vector_key
from retrieval.strategies.multihop.reading import Reading, Seen

Evidence = dict[str, float]

# An entity in more passages than this leads only to those that are about it.
_COMMON_NAME = 120
_COMMON_CONCEPT = 12
_BY_REMAINDER = 15
_FROM_FIRST_STEP = 20


class Step(NamedTuple):
    passage: Seen
    evidence: Evidence
    # The entity that leads here from the passage before, if one does.
    bridge: str = ""


def first_steps(reading: Reading, matches: Sequence[Scored]) -> list[Step]:
    hybrid = {scored.id: scored.score for scored in matches}
    return [
        Step(
            passage,
            {
                "match": hybrid[passage.id],
                "label_asked": reading.label_share(passage, reading.idf),
                **_anchoring(reading, passage, reading.idf),
            },
        )
        for passage in reading.see(hybrid)
    ]


def next_steps(reading: Reading, chain: Sequence[Seen], first: Sequence[Step]) -> list[Step]:
    last, uncovered = chain[-1], reading.uncovered(chain)
    remainder = reading.context.embed([reading.remainder(chain)])[0]
    bridges = _bridge_fits(reading, chain)
    matches = {step.passage.id: step.evidence["match"] for step in first}
    candidates = dict.fromkeys(
        [*_linked(reading, bridges), *_searched(reading, uncovered), *list(matches)[:_FROM_FIRST_STEP]]
    )
    unasked = last.weights.keys() - reading.idf.keys()
    places, left = {seen.place for seen in chain}, sum(uncovered.values()) or 1.0
    steps = []
    for passage in reading.see(candidates):
        if passage.place in places:
            continue
        bridge, linking = _linking(reading, last, passage, bridges)
        gain = bm25.inner_product(uncovered, passage.weights)
        evidence = {
            "gain": gain / reading.total,
            "gain_of_rest": gain / left,
            "overlap": bm25.inner_product(reading.idf, passage.weights) / reading.total - gain / reading.total,
            "remainder_similarity": float(passage.vector @ remainder),
            "similarity": float(passage.vector @ reading.vector),
            "likeness": float(passage.vector @ last.vector),
            "label_cited": reading.label_share(passage, unasked) ** 2,
            "label_cited_or_asked": reading.label_share(passage, last.weights.keys() | reading.idf.keys()) ** 2,
            "cites_label": reading.label_share(last, passage.weights) ** 2,
            "label_asked": reading.label_share(passage, uncovered),
            "has_name_label": float(any(map(reading.is_name, passage.about))),
            **linking,
            **_anchoring(reading, passage, uncovered),
        }
        strongest = max(linking["about_bridge"], linking["shared_name"])
        evidence["bridged_gain"] = strongest * gain / left
        evidence["bridged_similarity"] = strongest * evidence["remainder_similarity"]
        steps.append(Step(passage, evidence, bridge))
    return steps


def stopping(reading: Reading, chain: Sequence[Seen]) -> Evidence:
    """The evidence that the chain already has all that the question needs."""
    return {
        "stop": 1.0,
        "stop_deep": float(len(chain) > 1),
        "stop_deeper": float(len(chain) > 2),
        "stop_uncovered": sum(reading.uncovered(chain).values()) / reading.total,
        "stop_similarity": max(float(seen.vector @ reading.vector) for seen in chain),
        "stop_names": float(any(is_name for _, is_name in reading.named.values())),
        "stop_about_name": float(any(reading.is_name(id_) for id_ in chain[0].about)),
    }


def _anchoring(reading: Reading, passage: Seen, open_terms: Mapping[str, float]) -> Evidence:
    """Whether the passage is about, or mentions, something that the question names and that is still open."""
    evidence = dict.fromkeys(("about_named", "about_term", "mentions_named"), 0.0)
    for entity_id in passage.entities.intersection(reading.named):
        words, is_name = reading.named[entity_id]
        whole = sum(reading.idf.get(term, 0.0) for term in words)
        still_open = sum(open_terms.get(term, 0.0) for term in words) / whole if whole else 1.0
        strength = reading.rarity(entity_id) * still_open**0.5
        if entity_id in passage.about:
            name = "about_named" if is_name else "about_term"
            evidence[name] = max(evidence[name], strength)
        if is_name:
            evidence["mentions_named"] = max(evidence["mentions_named"], strength)
    return evidence


def _bridge_fits(reading: Reading, chain: Sequence[Seen]) -> dict[str, tuple[float, float]]:
    """The last passage's entities that the question does not name, with how well their sentences fit it."""
    tables = reading.context.tables
    spent = reading.mentioned.union(*(seen.about for seen in chain[:-1]))
    sentences = {id_: text for id_, text in tables.mentions.sentences(chain[-1].id).items() if id_ not in spent}
    asked = {term: idf for term, idf in reading.idf.items() if term not in chain[-1].label}
    words = {text: sum(asked.get(term, 0.0) for term in set(terms(text))) for text in set(sentences.values())}
    most = max(words.values(), default=0.0) or 1.0
    cos = tables.vectors.cosines(map(vector_key, words), reading.vector)
    top = max(cos.values(), default=1.0)
    return {id_: (words[text] / most, cos.get(vector_key(text), top - 0.3) - top) for id_, text in sentences.items()}


def _linked(reading: Reading, bridges: Mapping[str, object]) -> list[str]:
    return [
        passage_id
        for entity_id, holders in reading.holders(
            [b for b in bridges if reading.stats[b].defined or reading.stats[b].passages <= _COMMON_NAME]
        ).items()
        for passage_id, about in holders
        if (about and reading.is_name(entity_id))
        or len(holders) <= (_COMMON_NAME if reading.is_name(entity_id) else _COMMON_CONCEPT)
    ]


def _searched(reading: Reading, uncovered: Mapping[str, float]) -> list[str]:
    from retrieval.search.lookup import keyword_search

    return list(keyword_search(reading.context, uncovered, _BY_REMAINDER))


def _linking(
    reading: Reading, last: Seen, passage: Seen, bridges: Mapping[str, tuple[float, float]]
) -> tuple[str, Evidence]:
    evidence = dict.fromkeys(
        (
            "about_bridge",
            "about_concept",
            "from_subject",
            "shared_name",
            "shared_concept",
            "bridge_words",
            "bridge_cos",
        ),
        0.0,
    )
    best, best_strength = "", 0.0
    for entity_id in sorted(passage.entities.intersection(bridges)):
        rarity, is_name = reading.rarity(entity_id), reading.is_name(entity_id)
        kinds = ["shared_name" if is_name else "shared_concept"]
        if entity_id in passage.about:
            kinds.append("about_bridge" if is_name else "about_concept")
        if entity_id in last.about:
            kinds.append("from_subject")
        for kind in kinds:
            evidence[kind] = max(evidence[kind], rarity)
        if (strength := rarity * len(kinds) * (1.0 if is_name else 0.4)) > best_strength:
            best, best_strength = entity_id, strength
    if best and reading.is_name(best):
        evidence["bridge_words"], evidence["bridge_cos"] = bridges[best]
    evidence["any_name"] = float(evidence["shared_name"] > 0)
    evidence["any_about"] = float(evidence["about_bridge"] > 0)
    return best, evidence
