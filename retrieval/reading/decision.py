"""Whether to answer: a logistic regression on a few kinds of evidence, with fitted weights for each kind of reading."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights")
# A reading is given as the answer from the first, and its path is `stated` from the second.
LIKELY, SURE = 0.5, 0.8

type Signs = Mapping[str, float]


def sureness(kind: str, signs: Signs) -> float:
    """The chance that a reading is right, by `weights/KIND.json`."""
    return chance(weights_of(kind), signs)


def chance(weights: Mapping[str, float], signs: Signs) -> float:
    logit = weights["bias"] + sum(weights.get(name, 0.0) * value for name, value in signs.items())
    return (1 + math.tanh(logit / 2)) / 2


@cache
def weights_of(kind: str) -> dict[str, float]:
    return dict(json.loads((WEIGHTS / f"{kind}.json").read_bytes()))
