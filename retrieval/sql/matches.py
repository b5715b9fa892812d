"""A stored value that a phrase matches, and which of the many such matches stand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from retrieval.records.grounding import ValueKind
from retrieval.stores.databases.value_index import Stored

_LEAST_SCORE = 0.2
# These give way to a value that has the words themselves.
_GUESSES = ("initials", "meaning")


@dataclass(frozen=True)
class Match:
    stored: Stored
    # Positions among the question's words.
    span: range
    matched: str
    kind: ValueKind
    score: float


def best_matches(matches: Sequence[Match]) -> list[Match]:
    """Best first, and each value of each column once."""
    best: dict[tuple[int, str], Match] = {}
    for match in sorted(_without_shadows(matches), key=lambda one: (-one.score, -one.stored.rows, one.stored)):
        best.setdefault(match.stored[:2], match)
    return [match for match in best.values() if match.score >= _LEAST_SCORE]


def _without_shadows(matches: Sequence[Match]) -> Iterator[Match]:
    """Once "Dark Horse Comics" has matched, "Dark" and "Comics" explain nothing more."""
    best: dict[range, float] = {}
    for match in matches:
        best[match.span] = max(best.get(match.span, 0.0), match.score)
    spelled = {match.span for match in matches if match.kind not in _GUESSES and match.score >= 0.6}
    covering: dict[int, list[range]] = {}
    for span in best:
        for at in span:
            covering.setdefault(at, []).append(span)
    for match in matches:
        span = match.span
        wider = [best[other] for other in covering.get(span.start, ()) if other != span and other.stop >= span.stop]
        if max(wider, default=0.0) >= max(0.6, match.score - 0.25):
            yield replace(match, score=match.score * 0.55)
        elif match.kind in _GUESSES and span in spelled:
            yield replace(match, score=match.score * 0.6)
        elif best[span] >= 0.85 and match.kind != "exact" and match.score < best[span] - 0.1:
            yield replace(match, score=match.score * 0.7)
        else:
            yield match
