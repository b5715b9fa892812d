"""Judgments at work: all that was said of one item, what is left to judge, and how far judges agree."""

from statistics import median_low
from typing import Literal, NamedTuple

from retrieval.records.judging import Item, ItemKind, JudgedQuestion, JudgeRole, Judgment, Ranked

QUESTIONS_A_SITTING = 10
RULE = (
    "A settled grade wins, for as long as the judges disagree. Otherwise an item takes the median of its judges' "
    "grades, and the lower of the two middle ones where their number is even. Skips and “cannot judge” do not count. "
    "A model's grade counts only if you ask, and only where no person gave one."
)
ItemState = Literal["current", "split differently", "changed", "removed"]
_RANKED: dict[ItemKind, Ranked] = {"passage": "passages", "document": "passages", "fact": "facts"}


class ItemLocation(NamedTuple):
    """`target` is the id of the passage, document or fact that has the text now; or the item's own, if it is stale."""

    target: str
    kind: ItemKind
    document_id: str
    external_id: str | None
    state: ItemState = "current"
    # Its own document is gone, and another one has the same text.
    is_copy: bool = False
    # It was judged as a whole document, even if that is one passage.
    is_whole: bool = False

    @property
    def ranked(self) -> Ranked | None:
        return _RANKED.get(self.kind)

    @property
    def is_stale(self) -> bool:
        return self.state != "current"


class Case(NamedTuple):
    """What has been said of one thing for one question: each judge's latest judgment."""

    question_id: str
    place: ItemLocation
    judgments: list[Judgment]

    def grades(self, role: JudgeRole) -> dict[str, int]:
        return {j.judge: j.grade for j in self.judgments if j.role == role and j.grade is not None}

    def of(self, judge: str, role: JudgeRole = "person") -> Judgment | None:
        return next((j for j in self.judgments if j.is_by(judge, role)), None)

    def latest(self, role: JudgeRole) -> Judgment | None:
        return max((j for j in self.judgments if j.role == role), key=lambda j: j.made, default=None)

    @property
    def gap(self) -> int:
        """Between the highest and the lowest grade that people gave."""
        grades = self.grades("person").values()
        return max(grades, default=0) - min(grades, default=0)

    def grade(self, with_model: bool = False) -> int | None:
        """By `RULE`."""
        if len(self.judgments) == 1:
            return self.judgments[0].grade if with_model or self.judgments[0].role != "model" else None
        grades = self.grades("person")
        if (settled := self.latest("settled")) and (self.gap or not grades):
            return settled.grade
        grades = grades or (self.grades("model") if with_model else {})
        return median_low(grades.values()) if grades else None


class PoolTask(NamedTuple):
    """`earlier` is what this judge has already said of it, and `suggestion` what a model has."""

    question: JudgedQuestion
    item: Item
    earlier: Judgment | None
    suggestion: Judgment | None

    @property
    def key(self) -> str:
        return f"{self.question.id} {self.item.id}"

    @property
    def is_done(self) -> bool:
        return self.earlier is not None and self.earlier.status != "skipped"


class JudgingPool(NamedTuple):
    """`tasks` are in the order to show them. They cover the first `reached` of the questions."""

    tasks: list[PoolTask]
    reached: int
    notices: list[str]


class Suggested(NamedTuple):
    """Of the `wanted` grades, `made` were stored. `problem` is the last failure."""

    made: int
    wanted: int
    problem: str


class PairAgreement(NamedTuple):
    first: str
    second: str
    shared: int
    identical: float
    kappa: float | None


class Agreement(NamedTuple):
    """`shared` items have grades from two people or more. `models` compares each model with the people."""

    shared: int
    alpha: float | None
    people: list[PairAgreement]
    models: list[PairAgreement]


class Review(NamedTuple):
    """`judges` counts each one's judgments by status."""

    judges: dict[tuple[str, JudgeRole], dict[str, int]]
    agreement: Agreement
    disagreements: list[Case]
