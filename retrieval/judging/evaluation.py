"""Scoring contenders against the judgments, by ir_measures, and testing whether they really differ."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from math import sqrt
from statistics import fmean, stdev
from typing import Any

from retrieval.judging.ledger import Ledger
from retrieval.judging.runs import Runs
from retrieval.records.base import Progress
from retrieval.records.evaluation import (
    ALPHA,
    MIN_QUESTIONS,
    Difference,
    Evaluation,
    EvaluationOptions,
    Qrels,
    Scores,
)
from retrieval.records.judging import RELEVANT, Contender, JudgedQuestion, RankedList, SavedRun
from retrieval.records.search import SearchOptions

MEASURES = ("nDCG", "R", "P", "RR", "AP", "Judged")
_TIE = 1e-9


def evaluate(
    runs: Runs,
    ledger: Ledger,
    known: Sequence[JudgedQuestion],
    contenders: Sequence[Contender],
    options: EvaluationOptions,
    progress: Progress,
) -> Evaluation:
    """On those of the `known` questions that have a grade."""
    ranked, k = options.ranked, options.k
    saved = {c.name: runs.rank(c, known, ranked, k) for c in contenders if c.options is None}
    # A saved run showed the text as it was, so a grade of that text holds for it.
    shown = {result.item_id for run in saved.values() for ranking in run.values() for result in ranking.results}
    stale_too = shown & {case.place.target for case in ledger.stale}
    qrels, relevant = ledger.qrels(ranked, options.with_model, stale_too), relevance(ledger, options, stale_too)
    judged = [question for question in known if question.id in qrels.grades]
    questions = [question for question in judged if all(question.id in run for run in saved.values())]
    rankings = {c.name: runs.rank(c, questions, ranked, k, progress) for c in contenders if questions}
    scorer = Scorer(questions, qrels, relevant, options.k)
    notices = [
        *_coverage_notices(len(questions), len(judged)),
        *_depth_notices(runs.saved(), list(saved), k),
        *_search_notices(rankings),
    ]
    if questions and not any(any(relevant.grades[question.id].values()) for question in questions):
        least = options.relevant_from or RELEVANT
        notices.append(
            f"No grade is {least} or more, so nothing is relevant. If a lower one is, count from that grade."
        )
    scores = {name: scorer(run) for name, run in rankings.items()}
    intervals = {name: {measure: interval(own[measure]) for measure in own} for name, own in scores.items()}
    return Evaluation(options, questions, qrels, relevant, rankings, scores, intervals, notices)


def against(evaluation: Evaluation, baseline: str, measure: str) -> dict[str, Difference]:
    scores = {name: each[measure] for name, each in evaluation.scores.items()}
    return holm({name: difference(values, scores[baseline]) for name, values in scores.items() if name != baseline})


def relevance(ledger: Ledger, options: EvaluationOptions, stale_too: Collection[str] = ()) -> Qrels:
    """With 1 for what is relevant, and 0 for what is not."""
    least = options.relevant_from or RELEVANT
    scaled = ledger if options.relevant_from else ledger.on_one_scale()
    qrels = scaled.qrels(options.ranked, options.with_model, stale_too)
    grades = {id_: {label: int(g >= least) for label, g in labels.items()} for id_, labels in qrels.grades.items()}
    return qrels._replace(grades=grades)


class Scorer:
    """Scores any number of runs against the same questions. A question with no result scores 0."""

    def __init__(self, questions: Sequence[JudgedQuestion], qrels: Qrels, relevant: Qrels, k: int) -> None:
        import ir_measures

        self._ids, self._qrels = [question.id for question in questions], qrels
        self._names: dict[Any, str] = {getattr(ir_measures, name) @ k: name for name in MEASURES}
        graded = [measure for measure, name in self._names.items() if name in ("nDCG", "Judged")]
        self._evaluators: list[Any] = [
            ir_measures.evaluator(measures, {id_: of.grades[id_] for id_ in self._ids})
            for measures, of in ((graded, qrels), ([m for m in self._names if m not in graded], relevant))
            if questions
        ]

    def __call__(self, rankings: Mapping[str, RankedList]) -> Scores:
        run = {
            id_: {label: -float(rank) for rank, label in enumerate(self._qrels.labelled(id_, rankings[id_]))}
            for id_ in self._ids
            if rankings[id_].results
        }
        found: dict[str, dict[str, float]] = {name: {} for name in MEASURES}
        # By identity, because a measure's hash formats its name each time.
        names = {id(measure): name for measure, name in self._names.items()}
        for metric in (metric for evaluator in self._evaluators for metric in evaluator.iter_calc(run)):
            found[names.get(id(metric.measure)) or self._names[metric.measure]][metric.query_id] = float(metric.value)
        return {name: [values[id_] for id_ in self._ids] for name, values in found.items()}


def _coverage_notices(compared: int, judged: int) -> list[str]:
    notices = []
    if compared < judged:
        notices.append(f"{judged - compared:,} of {judged:,} judged questions are left out: a saved run lacks them.")
    if 0 < compared < MIN_QUESTIONS:
        notices.append(
            f"There are too few questions to tell which search is best: {compared} judged, and a test needs "
            f"{MIN_QUESTIONS}. Small differences take 50 or more."
        )
    return notices


def _depth_notices(runs: Mapping[str, SavedRun], names: Sequence[str], k: int) -> list[str]:
    depths = {name: SearchOptions.model_validate_json(made).top_k for name in names if (made := runs[name].options)}
    return [
        f"The run {name!r} was saved with {depth} results a question, so its figures at {k} are too low."
        for name, depth in depths.items()
        if depth < k
    ]


def _search_notices(rankings: Mapping[str, Mapping[str, RankedList]]) -> list[str]:
    notices = []
    for name, run in rankings.items():
        headlines = Counter(notice.gist for ranking in run.values() for notice in ranking.notices)
        notices += [f"{name}: {text} [{count:,} of {len(run):,} questions]" for text, count in headlines.items()]
    return notices


def interval(values: Sequence[float]) -> tuple[float, float] | None:
    """Student's 95% interval for the mean."""
    return _around(fmean(values), stdev(values) / sqrt(len(values)), len(values), ALPHA) if len(values) > 1 else None


def _around(mean: float, error: float, count: int, alpha: float) -> tuple[float, float]:
    from scipy.special import stdtrit

    margin = float(stdtrit(count - 1, 1 - alpha / 2)) * error
    return mean - margin, mean + margin


def difference(scores: Sequence[float], baseline: Sequence[float]) -> Difference:
    """By the two-sided paired t-test."""
    gains = [0.0 if abs(a - b) < _TIE else a - b for a, b in zip(scores, baseline, strict=True)]
    wins, losses = sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains)
    enough = len(gains) >= MIN_QUESTIONS
    bounds, p = (interval(gains), _p_value(gains)) if enough else (None, None)
    error = stdev(gains) / sqrt(len(gains)) if enough else 0.0
    return Difference(fmean(gains), bounds, p, wins, len(gains) - wins - losses, losses, error)


def holm(differences: dict[str, Difference]) -> dict[str, Difference]:
    """With each `p` raised by Holm's rule, since one of several comparisons can pass by chance.

    Each interval is widened by as much, so that it leaves out 0 exactly when the difference is clear.
    """
    tested = sorted((found.p, name) for name, found in differences.items() if found.p is not None)
    adjusted, floor = dict(differences), 0.0
    for position, (p, name) in enumerate(tested):
        floor = max(floor, min(1.0, p * (len(tested) - position)))
        found, times = differences[name], max(len(tested) - position, floor / p if p else 0)
        count = found.wins + found.ties + found.losses
        bounds = found.interval and _around(found.mean, found.error, count, ALPHA / times)
        adjusted[name] = found._replace(p=floor, interval=bounds)
    return adjusted


def _p_value(gains: Sequence[float]) -> float:
    from scipy.special import stdtr

    if (spread := stdev(gains)) < _TIE:
        # The t statistic is undefined. The same gain every time is as likely as a coin that always falls one way.
        return 1.0 if gains[0] == 0 else 0.5 ** (len(gains) - 1)
    return float(2 * stdtr(len(gains) - 1, -abs(fmean(gains)) / (spread / sqrt(len(gains)))))
