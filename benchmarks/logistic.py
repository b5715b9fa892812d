"""Fitting the weights of `retrieval/reading/decision.py`."""

import json
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from retrieval.reading.decision import WEIGHTS, Signs

_PENALTY = 0.002

# A reading's signs, and whether it was right.
type Case = tuple[Signs, bool]


def fit(by_set: Sequence[Sequence[Case]], wrong_weight: float = 1.0) -> dict[str, float]:
    """Every set counts equally. A `wrong_weight` of 2 asks for odds of two to one before an answer is given."""
    cases = [case for each in by_set for case in each]
    names = sorted({name for signs, _ in cases for name in signs})
    values = np.array([[signs.get(name, 0.0) for name in names] for signs, _ in cases])
    mean, spread = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-6)
    scaled = np.column_stack([(values - mean) / spread, np.ones(len(cases))])
    right = np.array([is_right for _, is_right in cases])
    importance = np.array([1 / len(each) for each in by_set for _ in each]) * np.where(right, 1.0, wrong_weight)
    importance /= importance.sum()

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logits, penalised = scaled @ weights, np.append(weights[:-1], 0.0)
        value = importance @ np.logaddexp(0, np.where(right, -logits, logits)) + _PENALTY * penalised @ penalised
        return value, (importance * (expit(logits) - right)) @ scaled + 2 * _PENALTY * penalised

    *slopes, bias = minimize(loss, np.zeros(len(names) + 1), jac=True, method="L-BFGS-B").x
    weights = dict(zip(names, np.array(slopes) / spread, strict=True)) | {"bias": bias - (slopes / spread) @ mean}
    return {name: round(float(weight), 3) for name, weight in weights.items()}


def save(kind: str, weights: Mapping[str, float]) -> None:
    (WEIGHTS / f"{kind}.json").write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")
