"""Sharing a context's tokens between entities, relations and passages."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from retrieval.records.answer import AnswerOptions

# Only passages can be cited, so the graph never crowds them out of a small context.
_GRAPH_SHARE = 0.4


class Fitted[T](NamedTuple):
    kept: list[T]
    cut: list[T]
    tokens: int


def fit[T](items: Iterable[T], cost: Callable[[T, int], int], budget: int) -> Fitted[T]:
    """The best that fit, whole. `cost` is also told how many were kept before the item."""
    kept: list[T] = []
    cut, used = [], 0
    for item in items:
        if (tokens := cost(item, len(kept))) <= budget - used:
            kept.append(item)
            used += tokens
        else:
            cut.append(item)
    return Fitted(kept, cut, used)


def graph_reserve(options: AnswerOptions, entities_need: int, relations_need: int) -> int:
    """The tokens that passages must leave for the graph."""
    wanted = min(entities_need, options.max_entity_tokens) + min(relations_need, options.max_relation_tokens)
    return min(wanted, int(_GRAPH_SHARE * options.max_total_tokens))


def entity_budget(options: AnswerOptions, room: int, relations_need: int) -> int:
    """Of the room that the passages left: the entities' share, and whatever the relations do not need."""
    own, others = options.max_entity_tokens, options.max_relation_tokens
    return min(own, max(room * own // max(own + others, 1), room - min(relations_need, others)))
