"""What to judge: the contenders' results, pooled, with those that tell most first."""

from collections.abc import Sequence
from math import log2
from typing import NamedTuple

from retrieval.judging.facade import Judging
from retrieval.judging.ledger import question_cases
from retrieval.records.judging import Item, Judgment, Question, Ranked
from retrieval.records.judging_runs import Contender, Result

QUESTIONS_A_SITTING = 10
# A judge stays with a question for this many items: long enough to keep it in mind, short enough to reach them all.
_ITEMS_A_TURN = 5


class Task(NamedTuple):
    """`earlier` is what this judge has already said of it, and `suggestion` what a model has."""

    question: Question
    item: Item
    earlier: Judgment | None
    suggestion: Judgment | None

    @property
    def key(self) -> str:
        return f"{self.question.id} {self.item.id}"

    @property
    def is_done(self) -> bool:
        return self.earlier is not None and self.earlier.status != "skipped"


class Pool(NamedTuple):
    """`tasks` are in the order to show them. They cover the first `reached` of the questions."""

    tasks: list[Task]
    reached: int
    notices: list[str]


def pool(
    judging: Judging,
    questions: Sequence[Question],
    contenders: dict[Ranked, list[Contender]],
    depth: int,
    judge: str,
    *,
    only_unjudged: bool = False,
    size: int = QUESTIONS_A_SITTING,
) -> Pool:
    """Questions are searched until `size` of them have something that this judge has not seen."""
    turns: list[tuple[bool, int, Task]] = []
    reached, unseen, notices = 0, 0, dict[str, None]()
    for question in questions:
        if unseen == size:
            break
        reached += 1
        tasks = []
        for ranked, rivals in contenders.items():
            runs = (judging.runs.rank(rival, [question], ranked, depth) for rival in rivals)
            rankings = [run[question.id] for run in runs if run]
            notices |= {notice.partition(" (")[0]: None for ranking in rankings for notice in ranking.notices}
            results = most_informative([ranking.results[:depth] for ranking in rankings])
            own = _tasks(judging, question, results, judge, only_unjudged)
            turns += [(task.earlier is not None, place // _ITEMS_A_TURN, task) for place, task in enumerate(own)]
            tasks += own
        unseen += any(task.earlier is None for task in tasks)
    return Pool([task for *_, task in sorted(turns, key=lambda turn: turn[:2])], reached, list(notices))


def most_informative(rankings: Sequence[Sequence[Result]]) -> list[Result]:
    """First what moves the figures most: results ranked high, and above all those that the contenders rank apart."""
    weights: dict[str, list[float]] = {}
    results: dict[str, Result] = {}
    for position, ranking in enumerate(rankings):
        for rank, result in enumerate(ranking, 1):
            results.setdefault(result.item_id, result)
            weights.setdefault(result.item_id, [0.0] * len(rankings))[position] = 1 / log2(rank + 1)
    worth = {id_: max(each) - min(each) + sum(each) / len(each) for id_, each in weights.items()}
    # Ties go by id, so that the order does not give away which contender was listed first.
    return [results[id_] for id_ in sorted(results, key=lambda id_: (-worth[id_], id_))]


def _tasks(
    judging: Judging, question: Question, results: Sequence[Result], judge: str, only_unjudged: bool
) -> list[Task]:
    items = judging.runs.items(results)
    with judging.resources.catalog.reading() as tables:
        cases = question_cases(tables, question.id)
    tasks = []
    for item in (items[result.item_id] for result in results if result.item_id in items):
        case = cases.get(item.id)
        earlier = case.of(judge) if case else None
        if not (only_unjudged and case and earlier is None and case.grade() is not None):
            tasks.append(Task(question, item, earlier, case.latest("model") if case else None))
    return tasks
