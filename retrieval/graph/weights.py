"""How strongly an edge carries heat, and what it costs a path."""

import math

import numpy as np

from retrieval.arrays import Floats
from retrieval.stores.tables.entities import EntityStats
from retrieval.text.forms import DOCUMENT

WEIGHT_FLOOR = 0.001
_ABOUT_FACTOR = 5.0
# For a phrase that is no name and that nothing defines, and for an entity that leads to no other passage.
_PHRASE_FACTOR = 0.3
_DEAD_END_FACTOR = 0.2
# An entity is a hub once it is in this share of the passages, and in this many.
_HUB_SHARE = 0.02
HUB_PASSAGES = 10
_PHRASE_SPECIFICITY = 0.75

# What a hop costs a path before its fit to the question is counted.
WORDED_COST = 1.0
SENTENCE_COST = 3.0
SECTION_COST = 3.3
# What passing through an entity costs. From `VAGUE_BRIDGE` up, it is seldom one thing in both sentences.
LOOSE_BRIDGE = 0.5
VAGUE_BRIDGE = 3.0
NO_BRIDGE = 50.0
_ONE_WORD_HUB_SHARE = 0.01


def specificity(entity: EntityStats, library_passages: int) -> float:
    """1 for a name or a defined term, and less for an entity that links things without saying much.

    A hub that is one common noun ("consumer") loses more than one that is a term ("target market").
    """
    if entity.type == DOCUMENT:
        return 1.0
    rarity = min(1.0, max(HUB_PASSAGES, _HUB_SHARE * library_passages) / entity.passages)
    is_plain_noun = entity.is_one_word and not entity.is_name
    return float(rarity ** (0.75 if is_plain_noun else 0.5)) * (1.0 if entity.is_term else _PHRASE_SPECIFICITY)


def relation_weight(similarity: Floats, confidence: Floats, specificity_of_ends: Floats) -> Floats:
    """The cosine between question and sentence, less for an unsure relation or one that ends at a hub."""
    return np.maximum(similarity * (1 + confidence) / 2 * specificity_of_ends, WEIGHT_FLOOR)


def mention_weight(about: bool, entity: EntityStats) -> float:
    """More when the passage is about the entity, and less for a common one."""
    weight = (
        (_ABOUT_FACTOR if about else 1.0) * (1.0 if entity.is_term else _PHRASE_FACTOR) / math.sqrt(entity.passages)
    )
    return weight * (_DEAD_END_FACTOR if entity.passages == 1 and not about else 1.0)


def bridge_cost(entity: EntityStats, library_passages: int) -> float:
    """Nothing for a rare name or term, a little for a mere phrase, and much for a word such as "company"."""
    if entity.is_value:
        return NO_BRIDGE
    if entity.type == DOCUMENT:
        return 0.0
    is_common = entity.passages > max(HUB_PASSAGES, _ONE_WORD_HUB_SHARE * library_passages)
    if entity.is_one_word and not entity.is_name and (is_common or not entity.defined):
        return VAGUE_BRIDGE * (2 if is_common else 1)
    return min(-2 * math.log(specificity(entity, library_passages)), VAGUE_BRIDGE)


def hop_cost(base: Floats | float, similarity: Floats, confidence: Floats, bridge_costs_of_ends: Floats) -> Floats:
    """Each end bears half of its cost as a bridge, so a path pays it once on the way in and out."""
    return base + 1 - np.maximum(similarity, 0) * (1 + confidence) / 2 + bridge_costs_of_ends / 2
