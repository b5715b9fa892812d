"""How sure a mean over questions is, and whether two contenders really differ."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import NamedTuple

# With fewer, the t distribution is a poor guide for scores that are mostly 0 or 1.
MIN_QUESTIONS = 10
ALPHA = 0.05
_TIE = 1e-9


class Difference(NamedTuple):
    """Of one contender from another, question by question. `p` and `interval` are None with too few questions."""

    mean: float
    interval: tuple[float, float] | None
    p: float | None
    wins: int
    ties: int
    losses: int

    @property
    def is_significant(self) -> bool:
        return self.p is not None and self.p < ALPHA

    @property
    def verdict(self) -> str:
        if self.p is None:
            return "too few questions to tell"
        if self.is_significant:
            return "better" if self.mean > 0 else "worse"
        return "no clear difference" if self.wins or self.losses else "the same on every question"


def interval(values: Sequence[float]) -> tuple[float, float] | None:
    """Student's 95% interval for the mean."""
    from scipy.special import stdtrit

    if len(values) < 2:
        return None
    margin = float(stdtrit(len(values) - 1, 1 - ALPHA / 2)) * stdev(values) / sqrt(len(values))
    return fmean(values) - margin, fmean(values) + margin


def difference(scores: Sequence[float], baseline: Sequence[float]) -> Difference:
    """By the two-sided paired t-test."""
    gains = [0.0 if abs(a - b) < _TIE else a - b for a, b in zip(scores, baseline, strict=True)]
    wins, losses = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    enough = len(gains) >= MIN_QUESTIONS
    bounds, p = (interval(gains), _p_value(gains)) if enough else (None, None)
    return Difference(fmean(gains), bounds, p, wins, len(gains) - wins - losses, losses)


def holm(differences: dict[str, Difference]) -> dict[str, Difference]:
    """With each `p` raised by Holm's rule, since one of several comparisons can pass by chance."""
    tested = sorted((found.p, name) for name, found in differences.items() if found.p is not None)
    adjusted, floor = dict(differences), 0.0
    for position, (p, name) in enumerate(tested):
        floor = max(floor, min(1.0, p * (len(tested) - position)))
        adjusted[name] = differences[name]._replace(p=floor)
    return adjusted


def _p_value(gains: Sequence[float]) -> float:
    from scipy.special import stdtr

    if (spread := stdev(gains)) < _TIE:
        # The t statistic is undefined. The same gain every time is as likely as a coin that always falls one way.
        return 1.0 if gains[0] == 0 else 0.5 ** (len(gains) - 1)
    return float(2 * stdtr(len(gains) - 1, -abs(fmean(gains)) / (spread / sqrt(len(gains)))))
