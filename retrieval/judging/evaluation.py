"""Scoring contenders against the judgments, by ir_measures, and testing whether they really differ."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean, stdev
from typing import Any, NamedTuple

from pydantic import Field

from retrieval.judging.ledger import Ledger, Qrels
from retrieval.judging.runs import MAX_DEPTH, Runs
from retrieval.records.base import Progress, Record
from retrieval.records.judging import Contender, JudgedQuestion, Ranked, RankedItem, RankedList, SavedRun
from retrieval.records.search import SearchOptions

MEASURES = ("nDCG", "R", "P", "RR", "AP", "Judged")
# By measure, a score for each question in order.
Scores = dict[str, list[float]]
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


class EvaluationOptions(Record):
    ranked: Ranked = "passages"
    k: int = Field(default=10, ge=1, le=MAX_DEPTH)
    # The least grade that counts as relevant. nDCG uses the grades themselves.
    relevant_from: int = Field(default=1, ge=1, le=4)
    with_model: bool = False
    question_set: str | None = None


@dataclass(frozen=True)
class Evaluation:
    options: EvaluationOptions
    questions: list[JudgedQuestion]
    qrels: Qrels
    # By contender.
    rankings: dict[str, dict[str, RankedList]]
    scores: dict[str, Scores]
    notices: list[str]

    def means(self) -> dict[str, dict[str, float]]:
        return {
            name: {f"{measure}@{self.options.k}": fmean(values) for measure, values in scores.items()}
            for name, scores in self.scores.items()
        }

    def against(self, baseline: str, measure: str) -> dict[str, Difference]:
        others = {name: scores[measure] for name, scores in self.scores.items() if name != baseline}
        return holm({name: difference(values, self.scores[baseline][measure]) for name, values in others.items()})

    def graded(self, contender: str, question_id: str) -> list[tuple[RankedItem, int | None]]:
        """The ranking that was scored, with each result's grade."""
        labelled = _labelled(self.qrels, question_id, self.rankings[contender][question_id])
        grades = self.qrels.grades[question_id]
        return [(result, grades.get(label)) for label, result in labelled.items()][: self.options.k]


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
    qrels = ledger.qrels(ranked, options.with_model, shown & {case.place.target for case in ledger.stale})
    judged = [question for question in known if question.id in qrels.grades]
    questions = [question for question in judged if all(question.id in run for run in saved.values())]
    rankings = {c.name: runs.rank(c, questions, ranked, k, progress) for c in contenders if questions}
    scorer = Scorer(questions, qrels, options)
    notices = [
        *_coverage_notices(len(questions), len(judged)),
        *_depth_notices(runs.saved(), list(saved), k),
        *_search_notices(rankings),
    ]
    return Evaluation(options, questions, qrels, rankings, {n: scorer(run) for n, run in rankings.items()}, notices)


class Scorer:
    """Scores any number of runs against the same questions. A question with no result scores 0."""

    def __init__(self, questions: Sequence[JudgedQuestion], qrels: Qrels, options: EvaluationOptions) -> None:
        import ir_measures

        self._ids, self._qrels = [question.id for question in questions], qrels
        self._names: dict[Any, str] = {}
        for name in MEASURES:
            measure = getattr(ir_measures, name)
            graded = name in ("nDCG", "Judged")
            self._names[(measure if graded else measure(rel=options.relevant_from)) @ options.k] = name
        grades = {id_: qrels.grades[id_] for id_ in self._ids}
        self._evaluator: Any = ir_measures.evaluator(list(self._names), grades) if grades else None

    def __call__(self, rankings: Mapping[str, RankedList]) -> Scores:
        run = {
            id_: {label: -float(rank) for rank, label in enumerate(_labelled(self._qrels, id_, rankings[id_]))}
            for id_ in self._ids
            if rankings[id_].results
        }
        found: dict[str, dict[str, float]] = {name: {} for name in MEASURES}
        # By identity, because a measure's hash formats its name each time.
        names = {id(measure): name for measure, name in self._names.items()}
        for metric in self._evaluator.iter_calc(run):
            found[names.get(id(metric.measure)) or self._names[metric.measure]][metric.query_id] = float(metric.value)
        return {name: [values[id_] for id_ in self._ids] for name, values in found.items()}


def _labelled(qrels: Qrels, question_id: str, ranking: RankedList) -> dict[str, RankedItem]:
    """A document stands where its best passage does."""
    labelled: dict[str, RankedItem] = {}
    for result in ranking.results:
        labelled.setdefault(qrels.label(question_id, result.item_id, result.document_id, result.external_id), result)
    return labelled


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
        headlines = Counter(notice.partition(" (")[0] for ranking in run.values() for notice in ranking.notices)
        notices += [f"{name}: {text} [{count:,} of {len(run):,} questions]" for text, count in headlines.items()]
    return notices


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
