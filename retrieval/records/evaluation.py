"""What is asked of an evaluation of searches, and what it and a tuning come to."""

from dataclasses import dataclass
from statistics import fmean
from typing import Literal, NamedTuple

from pydantic import Field

from retrieval.records.base import Record
from retrieval.records.judging import JudgedQuestion, Ranked, RankedItem, RankedList
from retrieval.records.search import Reranker

MAX_DEPTH = 100
# By measure, a score for each question in order.
Scores = dict[str, list[float]]
# With fewer, the t distribution is a poor guide for scores that are mostly 0 or 1.
MIN_QUESTIONS = 10
ALPHA = 0.05
Tunable = Literal["hybrid", "graph"]
FOLDS = 5
MAX_QUESTIONS = 200


class Qrels(NamedTuple):
    """Grades by question, then by label. The questions in `by_document` have a grade for a whole document."""

    grades: dict[str, dict[str, int]]
    by_document: frozenset[str]

    def label(self, question_id: str, item_id: str, document_id: str, external_id: str | None) -> str:
        """The id in qrels and runs: a document's outside id where it has one, as `hoplight run` prints it."""
        if external_id:
            return external_id
        return document_id if question_id in self.by_document else item_id

    def labelled(self, question_id: str, ranking: RankedList) -> dict[str, RankedItem]:
        """A document stands where its best passage does."""
        labelled: dict[str, RankedItem] = {}
        for result in ranking.results:
            labelled.setdefault(self.label(question_id, result.item_id, result.document_id, result.external_id), result)
        return labelled


class Difference(NamedTuple):
    """Of one contender from another, question by question. `p` and `interval` are None with too few questions."""

    mean: float
    interval: tuple[float, float] | None
    p: float | None
    wins: int
    ties: int
    losses: int
    # The standard error of `mean`.
    error: float = 0.0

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
    # The least grade that counts as relevant: by default 2, or 1 in a test collection that has only 0 and 1.
    # nDCG uses the grades themselves.
    relevant_from: int | None = Field(default=None, ge=1, le=4)
    with_model: bool = False
    question_set: str | None = None


@dataclass(frozen=True)
class Evaluation:
    options: EvaluationOptions
    questions: list[JudgedQuestion]
    qrels: Qrels
    relevant: Qrels
    # By contender.
    rankings: dict[str, dict[str, RankedList]]
    scores: dict[str, Scores]
    # The 95% interval of each measure's mean, or None with one question.
    intervals: dict[str, dict[str, tuple[float, float] | None]]
    notices: list[str]

    def means(self) -> dict[str, dict[str, float]]:
        return {
            name: {f"{measure}@{self.options.k}": fmean(values) for measure, values in scores.items()}
            for name, scores in self.scores.items()
        }

    def graded(self, contender: str, question_id: str) -> list[tuple[RankedItem, int | None, bool]]:
        """The ranking that was scored, with each result's grade and whether that counts as relevant."""
        labelled = self.qrels.labelled(question_id, self.rankings[contender][question_id])
        grades, relevant = self.qrels.grades[question_id], self.relevant.grades[question_id]
        graded = [(result, grades.get(label), bool(relevant.get(label))) for label, result in labelled.items()]
        return graded[: self.options.k]


class TunedSetting(NamedTuple):
    fusion: Literal["score", "rrf"]
    semantic_weight: float
    damping: float
    rerank: Reranker

    @property
    def fields(self) -> dict[str, object]:
        return self._asdict() | {"keyword_weight": round(1 - self.semantic_weight, 6)}

    def describe(self, strategy: Tunable) -> str:
        damping = f", damping {self.damping:g}" if strategy == "graph" else ""
        reranker = "no reranker" if self.rerank == "none" else f"{self.rerank} reranker"
        return f"{self.fusion} fusion, semantic weight {self.semantic_weight:g}{damping}, {reranker}"


class Tuning(NamedTuple):
    """`after` and `gain` are held out: each question is scored by the setting chosen without its fold."""

    strategy: Tunable
    measure: str
    questions: int
    current: TunedSetting
    best: TunedSetting
    before: float
    after: float
    gain: Difference
    judged_before: float
    judged_after: float
    notices: tuple[str, ...]

    @property
    def is_worth_applying(self) -> bool:
        return self.best != self.current and self.gain.mean > 0

    @property
    def verdict(self) -> str:
        if not self.is_worth_applying:
            return "No gain: on questions held out, nothing did better than the current settings. Keep them."
        if self.gain.is_significant:
            return f"A gain that is unlikely to be chance (p = {self.gain.p:.2g})."
        return f"A gain, but it could be chance (p = {self.gain.p:.2g}). More judged questions would tell."
