"""Fit the weights of the multihop strategy's two choices: where a chain starts, and what it does next.

    python -m benchmarks.fit_multihop DATA --home HOME [--leave-out NAME] [--output FILE]

Each choice is a softmax over weighted evidence, fitted by maximum likelihood with every data set counting equally.
"""

import argparse
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from benchmarks.datasets import DataSet, data_set_names, load_data_set
from retrieval.graph.chains import WEIGHTS_FILE, ChainSearch, Evidence, Step
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.context import SearchContext, open_search
from retrieval.question.question import understand
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions
from retrieval.records.search import SearchOptions
from retrieval.resources import Resources, Stores
from retrieval.settings import load_settings

QUESTIONS_A_SET = 100
_PENALTY = 0.0005
_OPENING_MATCHES = 30


class Choice(NamedTuple):
    kind: str
    options: list[Evidence]
    right: list[bool]


def choices(context: SearchContext, data_set: DataSet, question_id: str) -> Iterator[Choice]:
    """The choices along one right chain. The labels have no order, so each step takes the best-linked passage."""
    question = understand(context, data_set.questions[question_id])
    chains = ChainSearch(WeightedGraph(context, question, GraphOptions()))
    first = chains.first_steps(chains.opening_matches(SearchOptions(), _OPENING_MATCHES))
    wanted = set(data_set.relevant[question_id])

    def answers(steps: Sequence[Step]) -> list[str | None]:
        passages = context.tables.passages.get(step.passage.id for step in steps)
        found = (data_set.answered_by(question_id, passages[step.passage.id]) for step in steps)
        return [answer if answer in wanted else None for answer in found]

    steps, found, chain = first, answers(first), []
    if any(found):
        yield Choice("first", [step.evidence for step in first], [answer is not None for answer in found])
    while any(found):
        taken = max((index for index, answer in enumerate(found) if answer), key=lambda i: _promise(steps[i].evidence))
        chain.append(steps[taken].passage)
        wanted.discard(found[taken] or "")
        steps = chains.next_steps(chain, first)
        found = answers(steps)
        if any(found) or not wanted:
            options = [chains.stopping(chain), *(step.evidence for step in steps)]
            yield Choice("next", options, [not wanted, *(answer is not None for answer in found)])


def _promise(evidence: Evidence) -> float:
    return sum(evidence.get(name, 0.0) for name in ("match", "about_anchor", "label_known", "bridge_rarity"))


def fit(by_set: Sequence[Sequence[Choice]], kind: str) -> dict[str, float]:
    chosen = [choice for choices_ in by_set for choice in choices_ if choice.kind == kind]
    sizes = [sum(choice.kind == kind for choice in choices_) for choices_ in by_set]
    importance = np.concatenate([np.full(size, 1 / size / len(by_set)) for size in sizes])
    names = sorted({name for choice in chosen for option in choice.options[:2] for name in option})
    evidence = np.array([[option.get(name, 0.0) for name in names] for choice in chosen for option in choice.options])
    right = np.array([is_right for choice in chosen for is_right in choice.right])
    owner = np.repeat(np.arange(len(chosen)), [len(choice.options) for choice in chosen])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = np.exp(evidence @ weights)
        of_all, of_right = np.bincount(owner, odds), np.bincount(owner, odds * right)
        slope = (importance[owner] * odds * (1 / of_all[owner] - right / of_right[owner])) @ evidence
        value = importance @ np.log(of_all / of_right)
        return value + _PENALTY * weights @ weights, slope + 2 * _PENALTY * weights

    fitted = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 1) for name, weight in zip(names, fitted, strict=True)}


def gather(data_set: DataSet, home: Path) -> list[Choice]:
    settings = load_settings(home=home)
    resources = Resources(Stores(data_set.name, settings), settings)
    try:
        with open_search(resources, Filters()) as context:
            return [c for id_ in data_set.sample(QUESTIONS_A_SET) for c in choices(context, data_set, id_)]
    finally:
        resources.stores.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path, required=True, help="the libraries that benchmarks.retrieval built")
    parser.add_argument("--leave-out", help="a data set to keep out of the fit, to test on")
    parser.add_argument("--output", type=Path, default=WEIGHTS_FILE)
    arguments = parser.parse_args()
    names = [name for name in data_set_names(arguments.data) if name != arguments.leave_out]
    by_set = [gather(load_data_set(arguments.data, name), arguments.home) for name in names]
    model = {kind: fit(by_set, kind) for kind in ("first", "next")}
    arguments.output.write_text(json.dumps(model, indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
