"""The passages that a chain could take next, and the evidence for each. docs/search.md explains every kind."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from retrieval.index.fusion import Scored
from retrieval.index.lookup import keyword_search
from retrieval.providers import bm25
from retrieval.rank.multihop.reading import Reading, Seen
from retrieval.stores.tables.vectors import vector_key

Evidence = dict[str, float]

# A bridge in more passages than this leads only to those that are about it.
_COMMON_BRIDGE = 120
_MOST_LINKED = 200
_FOUND_BY_REMAINDER = 15
_KEPT_FROM_FIRST_STEP = 20
# For a sentence that backs no relation, and so has no vector: about as far from the best as an average one.
_UNKNOWN_FIT = -0.2


class Step(NamedTuple):
    passage: Seen
    evidence: Evidence
    # The entity that leads here from the passage before, if one does.
    bridge: str = ""


def first_steps(reading: Reading, matches: Sequence[Scored]) -> list[Step]:
    hybrid = {scored.id: scored.score for scored in matches}
    return [
        Step(passage, {"match": hybrid[passage.id], **_anchoring(reading, passage, reading.idf)})
        for passage in reading.see(hybrid)
    ]


def next_steps(reading: Reading, chain: Sequence[Seen], first: Sequence[Step]) -> list[Step]:
    """Passages that share a bridge with the last, match what is left of the question, or matched all of it."""
    last, uncovered, bridges = chain[-1], reading.uncovered(chain), _bridge_fits(reading, chain)
    candidates = [
        *_linked(reading, bridges),
        *keyword_search(reading.context, uncovered, _FOUND_BY_REMAINDER),
        *(step.passage.id for step in first[:_KEPT_FROM_FIRST_STEP]),
    ]
    remainder = reading.context.embed([reading.remainder(chain)])[0]
    known_terms, left = last.words.union(reading.idf), sum(uncovered.values()) or 1.0
    visited, steps = {seen.place for seen in chain}, []
    for passage in reading.see(dict.fromkeys(candidates)):
        if passage.place in visited:
            continue
        bridge = _best_bridge(reading, passage, bridges)
        rarity = reading.rarity(bridge) if bridge else 0.0
        gain = bm25.inner_product(uncovered, passage.weights) / left
        evidence = {
            "bridged": float(bool(bridge)),
            "bridge_rarity": rarity,
            "bridge_fit": bridges.get(bridge, 0.0),
            "bridged_gain": rarity * gain,
            "label_known": passage.label_share(known_terms) ** 2,
            "remainder_similarity": float(passage.vector @ remainder),
            **_anchoring(reading, passage, uncovered),
        }
        steps.append(Step(passage, evidence, bridge))
    return steps


def stopping(reading: Reading, chain: Sequence[Seen]) -> Evidence:
    """The evidence that the chain already has all that the question needs."""
    return {
        "stop": 1.0,
        "stop_after_a_hop": float(len(chain) > 1),
        "stop_similarity": max(float(seen.vector @ reading.vector) for seen in chain),
        "stop_with_anchors": float(bool(reading.anchors)),
    }


def _anchoring(reading: Reading, passage: Seen, open_terms: Mapping[str, float]) -> Evidence:
    """Whether the passage mentions, or is about, an anchor that the chain has not yet accounted for."""
    mentions = about = 0.0
    for entity_id in passage.entities.intersection(reading.anchors):
        words = reading.anchors[entity_id]
        whole = sum(reading.idf.get(term, 0.0) for term in words)
        still_open = sum(open_terms.get(term, 0.0) for term in words) / whole if whole else 1.0
        strength = reading.rarity(entity_id) * still_open**0.5
        mentions, about = max(mentions, strength), max(about, strength * (entity_id in passage.about))
    return {"mentions_anchor": mentions, "about_anchor": about}


def _bridge_fits(reading: Reading, chain: Sequence[Seen]) -> dict[str, float]:
    """The last passage's new names and defined terms, with how far each one's sentence falls short of the best."""
    tables = reading.context.tables
    spent = reading.mentioned.union(*(seen.about for seen in chain[:-1]))
    keys = {
        entity_id: vector_key(sentence)
        for entity_id, sentence in tables.mentions.sentences(chain[-1].id).items()
        if entity_id not in spent and reading.stats[entity_id].is_term
    }
    cosines = tables.vectors.cosines(keys.values(), reading.vector)
    best = max(cosines.values(), default=0.0)
    return {entity_id: cosines[key] - best if key in cosines else _UNKNOWN_FIT for entity_id, key in keys.items()}


def _linked(reading: Reading, bridges: Mapping[str, float]) -> list[str]:
    """Passages about a bridge, then those that mention one, the rarest bridges first."""
    links = sorted(
        (not about, len(holders), passage_id)
        for entity_id, holders in reading.holders(bridges).items()
        for passage_id, about in holders
        if about or (len(holders) <= _COMMON_BRIDGE and reading.stats[entity_id].is_name)
    )
    return [passage_id for _, _, passage_id in links[:_MOST_LINKED]]


def _best_bridge(reading: Reading, passage: Seen, bridges: Mapping[str, float]) -> str:
    """The rarest, with one that the passage is about counting double. A concept leads only to a passage about it."""
    shared = [
        id_ for id_ in passage.entities.intersection(bridges) if id_ in passage.about or reading.stats[id_].is_name
    ]
    return max(shared, key=lambda id_: (reading.rarity(id_) * (1 + (id_ in passage.about)), id_), default="")
