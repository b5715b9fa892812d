"""How strongly an edge carries heat, and what it costs a path."""

import math

WEIGHT_FLOOR = 0.001
_STEP_COST = 0.01
_ABOUT_FACTOR = 5.0
# For a phrase that is no name and that nothing defines, and for an entity that leads to no other passage.
_PHRASE_FACTOR = 0.3
_DEAD_END_FACTOR = 0.2
# An entity is a hub once it is in this share of the passages, and in this many.
_HUB_SHARE = 0.02
_HUB_PASSAGES = 10


def specificity(entity_passages: int, library_passages: int) -> float:
    """1 for most entities, and less for one that is everywhere and so links everything without saying anything."""
    return math.sqrt(min(1.0, max(_HUB_PASSAGES, _HUB_SHARE * library_passages) / entity_passages))


def relation_weight(similarity: float, confidence: float, specificity_of_ends: float) -> float:
    """The cosine between question and sentence, less for an unsure relation or one that ends at a hub."""
    return max(similarity * (1 + confidence) / 2 * specificity_of_ends, WEIGHT_FLOOR)


def mention_weight(about: bool, entity_passages: int, is_term: bool) -> float:
    """More when the passage is about the entity, and less for a common one."""
    weight = (_ABOUT_FACTOR if about else 1.0) * (1.0 if is_term else _PHRASE_FACTOR) / math.sqrt(entity_passages)
    return weight * (_DEAD_END_FACTOR if entity_passages == 1 and not about else 1.0)


def cost(weight: float) -> float:
    """Never 0, so that of two paths over perfect edges the shorter wins."""
    return 1 - weight + _STEP_COST
