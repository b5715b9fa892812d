"""Following the likeliest chains, and adding up how likely each passage is to be on the right one."""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from retrieval.rank.multihop.reading import Reading
from retrieval.rank.multihop.steps import Evidence, Step, next_steps, stopping

Weights = Mapping[str, float]
# Following a chain that is less likely than this would change no ranking.
_NEGLIGIBLE = 1e-3


class Walk(NamedTuple):
    steps: tuple[Step, ...]
    chance: float


class Followed(NamedTuple):
    # The chance that a passage opens the right chain, and that a hop reaches it.
    opens: dict[str, float]
    reached: dict[str, float]
    # Each with the chance that it is the whole of the right chain.
    ended: list[Walk]


def chances(options: Sequence[Evidence], weights: Weights) -> list[float]:
    scores = [sum(weights.get(name, 0.0) * value for name, value in evidence.items()) for evidence in options]
    top = max(scores, default=0.0)
    odds = [math.exp(score - top) for score in scores]
    total = sum(odds)
    return [odd / total for odd in odds]


def follow(reading: Reading, first: Sequence[Step], model: Mapping[str, Weights], hops: int, width: int) -> Followed:
    opening = chances([step.evidence for step in first], model["first"])
    walks = [Walk((step,), chance) for step, chance in zip(first, opening, strict=True)]
    followed = Followed({walk.steps[0].passage.id: walk.chance for walk in walks}, defaultdict(float), [])
    for _ in range(hops - 1):
        beam, walks = _likeliest(walks, width), []
        for walk in beam:
            chain = [step.passage for step in walk.steps]
            steps = next_steps(reading, chain, first)
            stop, *onward = chances([stopping(reading, chain), *(step.evidence for step in steps)], model["next"])
            followed.ended.append(Walk(walk.steps, walk.chance * stop))
            for step, chance in zip(steps, onward, strict=True):
                walks.append(Walk((*walk.steps, step), walk.chance * chance))
                followed.reached[step.passage.id] += walk.chance * chance
    followed.ended.extend(_likeliest(walks, width))
    return followed


def _likeliest(walks: Sequence[Walk], count: int) -> list[Walk]:
    return [walk for walk in heapq.nlargest(count, walks, key=lambda walk: walk.chance) if walk.chance > _NEGLIGIBLE]
