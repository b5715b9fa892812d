"""Scoring contenders against the judgments, by ir_measures."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pydantic import Field

from retrieval.judging.facade import Judging
from retrieval.judging.ledger import Qrels
from retrieval.judging.runs import MAX_DEPTH
from retrieval.judging.significance import MIN_QUESTIONS, Difference, difference, holm
from retrieval.records.base import Progress, Record, no_progress
from retrieval.records.judging import Question, Ranked
from retrieval.records.judging_runs import Contender, Ranking, Result
from retrieval.records.search import SearchOptions

MEASURES = ("nDCG", "R", "P", "RR", "AP", "Judged")
# By measure, a score for each question in order.
Scores = dict[str, list[float]]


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
    questions: list[Question]
    qrels: Qrels
    # By contender.
    rankings: dict[str, dict[str, Ranking]]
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

    def graded(self, contender: str, question_id: str) -> list[tuple[Result, int | None]]:
        """The ranking that was scored, with each result's grade."""
        labelled = _labelled(self.qrels, question_id, self.rankings[contender][question_id])
        grades = self.qrels.grades[question_id]
        return [(result, grades.get(label)) for label, result in labelled.items()][: self.options.k]


def judged_questions(judging: Judging, options: EvaluationOptions) -> tuple[list[Question], Qrels]:
    qrels = judging.grades.ledger().qrels(options.ranked, options.with_model)
    return _with_grades(judging, options, qrels), qrels


def evaluate(
    judging: Judging, contenders: Sequence[Contender], options: EvaluationOptions, progress: Progress = no_progress
) -> Evaluation:
    ranked, k, ledger = options.ranked, options.k, judging.grades.ledger()
    known = list(judging.questions.all(options.question_set).values())
    saved = {c.name: judging.runs.rank(c, known, ranked, k) for c in contenders if c.options is None}
    # A saved run showed the text as it was, so a grade of that text holds for it.
    shown = {result.item_id for run in saved.values() for ranking in run.values() for result in ranking.results}
    qrels = ledger.qrels(ranked, options.with_model, shown & {case.place.target for case in ledger.stale})
    judged = _with_grades(judging, options, qrels)
    questions = [question for question in judged if all(question.id in run for run in saved.values())]
    rankings = {c.name: judging.runs.rank(c, questions, ranked, k, progress) for c in contenders if questions}
    scorer = Scorer(questions, qrels, options)
    notices = [
        *_coverage_notices(len(questions), len(judged)),
        *_depth_notices(judging, list(saved), k),
        *_search_notices(rankings),
    ]
    return Evaluation(options, questions, qrels, rankings, {n: scorer(run) for n, run in rankings.items()}, notices)


class Scorer:
    """Scores any number of runs against the same questions. A question with no result scores 0."""

    def __init__(self, questions: Sequence[Question], qrels: Qrels, options: EvaluationOptions) -> None:
        import ir_measures

        self._ids, self._qrels = [question.id for question in questions], qrels
        self._names: dict[Any, str] = {}
        for name in MEASURES:
            measure = getattr(ir_measures, name)
            graded = name in ("nDCG", "Judged")
            self._names[(measure if graded else measure(rel=options.relevant_from)) @ options.k] = name
        grades = {id_: qrels.grades[id_] for id_ in self._ids}
        self._evaluator: Any = ir_measures.evaluator(list(self._names), grades) if grades else None

    def __call__(self, rankings: Mapping[str, Ranking]) -> Scores:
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


def _labelled(qrels: Qrels, question_id: str, ranking: Ranking) -> dict[str, Result]:
    """A document stands where its best passage does."""
    labelled: dict[str, Result] = {}
    for result in ranking.results:
        labelled.setdefault(qrels.label(question_id, result.item_id, result.document_id, result.external_id), result)
    return labelled


def _with_grades(judging: Judging, options: EvaluationOptions, qrels: Qrels) -> list[Question]:
    return [question for id_, question in judging.questions.all(options.question_set).items() if id_ in qrels.grades]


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


def _depth_notices(judging: Judging, names: Sequence[str], k: int) -> list[str]:
    runs = judging.runs.saved()
    depths = {name: SearchOptions.model_validate_json(made).top_k for name in names if (made := runs[name].options)}
    return [
        f"The run {name!r} was saved with {depth} results a question, so its figures at {k} are too low."
        for name, depth in depths.items()
        if depth < k
    ]


def _search_notices(rankings: Mapping[str, Mapping[str, Ranking]]) -> list[str]:
    notices = []
    for name, run in rankings.items():
        headlines = Counter(notice.partition(" (")[0] for ranking in run.values() for notice in ranking.notices)
        notices += [f"{name}: {text} [{count:,} of {len(run):,} questions]" for text, count in headlines.items()]
    return notices
