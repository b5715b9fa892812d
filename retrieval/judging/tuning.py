"""Finding the settings that suit a library's judgments, and measuring their gain on questions that they never saw."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from statistics import fmean
from typing import Literal

from retrieval.errors import InputError
from retrieval.index.passages import fusion_weights
from retrieval.judging.evaluation import Scorer, difference, relevance
from retrieval.judging.ledger import Ledger
from retrieval.judging.runs import Runs
from retrieval.records.base import Progress, stable_id
from retrieval.records.evaluation import (
    FOLDS,
    MAX_QUESTIONS,
    MIN_QUESTIONS,
    EvaluationOptions,
    Scores,
    Tunable,
    TunedSetting,
    Tuning,
)
from retrieval.records.judging import Contender, JudgedQuestion
from retrieval.records.search import Reranker, SearchOptions

_FUSIONS: tuple[tuple[Literal["score", "rrf"], float], ...] = (
    *(("score", weight) for weight in (0.0, 0.2, 0.35, 0.5, 0.65, 0.8, 1.0)),
    *(("rrf", weight) for weight in (0.3, 0.5, 0.7)),
)
_DAMPINGS = (0.3, 0.5, 0.7, 0.85)
# The LLM is left out: it would be paid for on every question of every trial.
_RERANKERS: tuple[Reranker, ...] = ("none", "cross-encoder")
# A setting changes only for more than this, so that noise does not move it.
_LEAST_GAIN = 0.002


def setting_of(options: SearchOptions) -> TunedSetting:
    return TunedSetting(options.fusion, round(fusion_weights(options)["semantic"], 6), options.damping, options.rerank)


def tune(
    runs: Runs,
    judged: Sequence[JudgedQuestion],
    ledger: Ledger,
    current: TunedSetting,
    strategy: Tunable,
    options: EvaluationOptions,
    progress: Progress,
) -> Tuning:
    """Maximises nDCG."""
    qrels, relevant = ledger.qrels(options.ranked, options.with_model), relevance(ledger, options)
    useful = [question for question in judged if any(relevant.grades.get(question.id, {}).values())]
    if len(useful) < MIN_QUESTIONS:
        raise InputError(
            f"There are too few questions to tune on: {len(useful)} with a relevant passage, and it takes "
            f"{MIN_QUESTIONS}. Judge more questions first."
        )
    questions = sorted(useful, key=lambda question: stable_id(question.text))[:MAX_QUESTIONS]
    scorer = Scorer(questions, qrels, relevant, options.k)
    notices: dict[TunedSetting, set[str]] = {}

    @cache
    def scores(setting: TunedSetting) -> Scores:
        asked = SearchOptions.model_validate(setting.fields | {"strategy": strategy})
        run = runs.rank(Contender(setting.describe(strategy), asked), questions, "passages", options.k, progress)
        notices[setting] = {notice.gist for ranking in run.values() for notice in ranking.notices}
        return scorer(run)

    best, held_out = cross_validate(current, strategy, len(questions), lambda setting: scores(setting)["nDCG"])
    before = scores(current)
    after = {measure: [scores(s)[measure][i] for i, s in enumerate(held_out)] for measure in ("nDCG", "Judged")}
    reranked = {notice for setting, found in notices.items() if setting.rerank != "none" for notice in found}
    return Tuning(
        strategy=strategy,
        measure=f"nDCG@{options.k}",
        questions=len(questions),
        current=current,
        best=best,
        before=fmean(before["nDCG"]),
        after=fmean(after["nDCG"]),
        gain=difference(after["nDCG"], before["nDCG"]),
        judged_before=fmean(before["Judged"]),
        judged_after=fmean(after["Judged"]),
        notices=tuple(sorted(reranked | notices[current])),
    )


def cross_validate(
    current: TunedSetting, strategy: Tunable, count: int, scores: Callable[[TunedSetting], Sequence[float]]
) -> tuple[TunedSetting, list[TunedSetting]]:
    """The best setting on all `count` questions; and for each question, the best on those outside its fold."""

    def choose(positions: Sequence[int]) -> TunedSetting:
        def mean(setting: TunedSetting) -> float:
            return fmean(scores(setting)[position] for position in positions)

        chosen = current
        for alternatives in _stages(strategy):
            challenger = max(alternatives(chosen), key=mean)
            chosen = challenger if mean(challenger) > mean(chosen) + _LEAST_GAIN else chosen
        return chosen

    by_fold = [choose([position for position in range(count) if position % FOLDS != fold]) for fold in range(FOLDS)]
    return choose(range(count)), [by_fold[position % FOLDS] for position in range(count)]


def _stages(strategy: Tunable) -> Iterator[Callable[[TunedSetting], list[TunedSetting]]]:
    """One choice at a time: the whole grid would take ten times as long."""
    yield lambda setting: [setting._replace(fusion=fusion, semantic_weight=weight) for fusion, weight in _FUSIONS]
    if strategy == "graph":
        yield lambda setting: [setting._replace(damping=damping) for damping in _DAMPINGS]
    yield lambda setting: [setting._replace(rerank=reranker) for reranker in _RERANKERS]
