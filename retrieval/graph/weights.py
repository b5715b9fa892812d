"""How strongly an edge carries heat, and what it costs a path."""

import math

import numpy as np

from retrieval.arrays import Floats
from retrieval.stores.tables.entities import EntityStats

WEIGHT_FLOOR = 0.001
_STEP_COST = 0.01
_ABOUT_FACTOR = 5.0
# For a phrase that is no name and that nothing defines, and for an entity that leads to no other passage.
_PHRASE_FACTOR = 0.3
_DEAD_END_FACTOR = 0.2
# An entity is a hub once it is in this share of the passages, and in this many.
_HUB_SHARE = 0.02
_HUB_PASSAGES = 10
_PHRASE_SPECIFICITY = 0.75


def specificity(entity: EntityStats, library_passages: int) -> float:
    """1 for a name or a defined term, and less for an entity that links things without saying much.

    A hub that is one common noun ("consumer") loses more than one that is a term ("target market").
    """
    rarity = min(1.0, max(_HUB_PASSAGES, _HUB_SHARE * library_passages) / entity.passages)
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


def cost(weight: Floats) -> Floats:
    """Never 0, so that of two paths over perfect edges the shorter wins."""
    return 1 - weight + _STEP_COST
