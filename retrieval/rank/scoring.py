"""From a strategy's raw scores to scores in [0, 1] that are still the sum of their parts."""

import math
import statistics
from collections.abc import Mapping, Sequence

from retrieval.index.fusion import Scored
from retrieval.records.documents import Metadata
from retrieval.records.search import SearchOptions

_RECENCY_HALF_LIFE_DAYS = 365


def minmax(scores: Sequence[float], floor: float | None = None) -> list[float]:
    low, high = min(scores if floor is None else [*scores, floor]), max(scores)
    return [(score - low) / (high - low) if high > low else 1.0 for score in scores]


def softmax(scores: Sequence[float]) -> list[float]:
    """At a temperature of one standard deviation, since strategies' scores have such different scales."""
    temperature, high = statistics.pstdev(scores) or 1.0, max(scores)
    powers = [math.exp((score - high) / temperature) for score in scores]
    total = sum(powers)
    return [power / total for power in powers]


def normalised(ranking: Sequence[Scored], method: str, *, complete: bool) -> list[Scored]:
    """`complete` says that no other passage matched at all, which makes the true minimum 0."""
    raw = [scored.score for scored in ranking]
    if not raw:
        return []
    scores = softmax(raw) if method == "softmax" else minmax(raw, 0.0 if complete else None)
    return [rescaled(scored, score) for scored, score in zip(ranking, scores, strict=True)]


def rescaled(scored: Scored, score: float) -> Scored:
    """The same parts in the same proportions, adding up to `score`."""
    shares = {name: max(part, 0.0) for name, part in scored.parts.items()}
    if not any(shares.values()):
        shares = dict.fromkeys(shares, 1.0)
    total = sum(shares.values())
    return Scored(scored.id, {name: score * share / total for name, share in shares.items()})


def boosted(ranking: Sequence[Scored], metadata: Mapping[str, Metadata], options: SearchOptions) -> list[Scored]:
    """Add recency and authority, given each passage's document. Age counts from the newest of them."""
    newest = max((document.created for document in metadata.values() if document.created), default=None)
    total = 1 + options.recency_boost + options.authority_boost
    result = []
    for scored in ranking:
        document, parts = metadata[scored.id], dict(scored.parts)
        if options.recency_boost:
            age = (newest - document.created).days if newest and document.created else math.inf
            parts["recency"] = options.recency_boost * 0.5 ** (age / _RECENCY_HALF_LIFE_DAYS)
        if options.authority_boost:
            parts["authority"] = options.authority_boost * document.authority
        result.append(Scored(scored.id, {name: part / total for name, part in parts.items()}))
    return sorted(result, key=lambda scored: -scored.score)
