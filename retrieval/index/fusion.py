"""Joining rankings. A fused score is kept as its parts, so that a hit can explain itself."""

from collections.abc import Mapping
from typing import NamedTuple

RRF_K = 60


class Scored(NamedTuple):
    id: str
    parts: dict[str, float]

    @property
    def score(self) -> float:
        return sum(self.parts.values())


def best_first(parts_by_id: Mapping[str, dict[str, float]]) -> list[Scored]:
    return sorted((Scored(*item) for item in parts_by_id.items()), key=lambda scored: (-scored.score, scored.id))


def single(part: str, scores: Mapping[str, float]) -> list[Scored]:
    return best_first({id_: {part: score} for id_, score in scores.items()})


def fuse_scores(rankings: Mapping[str, Mapping[str, float]], weights: Mapping[str, float]) -> list[Scored]:
    """The weighted sum of the scores, each divided by the best of its ranking."""
    parts: dict[str, dict[str, float]] = {}
    for name, scores in rankings.items():
        best = max(scores.values(), default=0.0)
        for id_, score in scores.items():
            parts.setdefault(id_, {})[name] = weights[name] * max(score, 0.0) / best if best > 0 else 0.0
    return best_first(parts)


def fuse_ranks(rankings: Mapping[str, Mapping[str, float]], weights: Mapping[str, float]) -> list[Scored]:
    """Weighted reciprocal rank fusion."""
    parts: dict[str, dict[str, float]] = {}
    for name, scores in rankings.items():
        for rank, scored in enumerate(single(name, scores), 1):
            parts.setdefault(scored.id, {})[name] = weights[name] / (RRF_K + rank)
    return best_first(parts)
