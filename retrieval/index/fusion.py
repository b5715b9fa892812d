"""Joining and scaling rankings. A fused score is kept as its parts, so that a hit can explain itself."""

import math
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RRF_K = 60


class Scored(NamedTuple):
    id: str
    parts: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def best_first(parts_by_id: Mapping[str, dict[str, float]]) -> list[Scored]:
    ranked = sorted([(-sum(parts.values()), id_, parts) for id_, parts in parts_by_id.items()])
    return [Scored(id_, parts) for _, id_, parts in ranked]


def single(part: str, scores: Mapping[str, float]) -> list[Scored]:
    return best_first({id_: {part: score} for id_, score in scores.items()})


def fuse(rankings: Mapping[str, Mapping[str, float]], weights: Mapping[str, float] | None = None) -> list[Scored]:
    """The weighted sum of rankings, each put on a common scale by `shares_of_best` or `reciprocal_ranks`."""
    parts: dict[str, dict[str, float]] = {}
    for name, scores in rankings.items():
        weight = weights[name] if weights else 1.0
        for id_, score in scores.items():
            parts.setdefault(id_, {})[name] = weight * score
    return best_first(parts)


def shares_of_best(scores: Mapping[str, float]) -> dict[str, float]:
    best = max(scores.values(), default=0.0)
    return {id_: max(score, 0.0) / best if best > 0 else 0.0 for id_, score in scores.items()}


def reciprocal_ranks(ids: Iterable[str], offset: int = 1) -> dict[str, float]:
    """For ids given best first. The smaller the offset, the more the head of the ranking counts."""
    return {id_: 1 / (offset + rank) for rank, id_ in enumerate(dict.fromkeys(ids), 1)}


def minmax(scores: Sequence[float], floor: float | None = None) -> list[float]:
    low, high = min(scores if floor is None else [*scores, floor]), max(scores)
    return [(score - low) / (high - low) if high > low else 1.0 for score in scores]


def softmax(scores: Sequence[float], temperature: float = 1.0) -> list[float]:
    high = max(scores, default=0.0)
    powers = [math.exp((score - high) / temperature) for score in scores]
    total = sum(powers)
    return [power / total for power in powers]


def normalised(ranking: Sequence[Scored], method: str, *, complete: bool) -> list[Scored]:
    """Scores in [0, 1]. `complete` says that no other passage matched at all, which makes the true minimum 0."""
    if not (raw := [scored.score for scored in ranking]):
        return []
    # One standard deviation, since strategies' scores have such different scales.
    scores = (
        softmax(raw, statistics.pstdev(raw) or 1.0) if method == "softmax" else minmax(raw, 0 if complete else None)
    )
    return [rescaled(scored, score) for scored, score in zip(ranking, scores, strict=True)]


def rescaled(scored: Scored, score: float) -> Scored:
    """The same parts in the same proportions, adding up to `score`."""
    shares = {name: max(part, 0.0) for name, part in scored.parts.items()}
    if not any(shares.values()):
        shares = dict.fromkeys(shares, 1.0)
    total = sum(shares.values())
    return Scored(scored.id, {name: score * share / total for name, share in shares.items()})


def mmr(
    relevance: Sequence[float], similarity: NDArray[np.floating], count: int, balance: float, first: Sequence[int] = ()
) -> list[tuple[int, float]]:
    """Maximal marginal relevance: indexes in the order picked, with their scores. `first` are already picked.

    At `balance` 1 only relevance counts; at 0, only being unlike what has been picked.
    """
    gain = balance * np.asarray(relevance, dtype=float)
    likeness = np.max(similarity[list(first)], axis=0, initial=0.0)
    left = [index for index in range(len(gain)) if index not in first]
    picks: list[tuple[int, float]] = []
    while left and len(picks) < count:
        marginal = gain + (1 - balance) * (1 - likeness)
        best = max(left, key=lambda index: marginal[index])
        picks.append((best, float(marginal[best])))
        left.remove(best)
        likeness = np.maximum(likeness, similarity[best])
    return picks
