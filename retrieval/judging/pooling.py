"""What to judge: the contenders' results, pooled, with those that tell most first. An LLM can grade them too."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from math import log2

from retrieval.errors import ProviderError
from retrieval.judging.grades import Grades
from retrieval.judging.runs import Runs
from retrieval.providers.llm import Llm
from retrieval.providers.llm_tasks import suggest_grade
from retrieval.records.base import Progress
from retrieval.records.grading import QUESTIONS_A_SITTING, JudgingPool, PoolTask, Suggested
from retrieval.records.judging import Contender, Item, JudgedQuestion, Ranked, RankedItem

# A judge stays with a question for this many items: long enough to keep it in mind, short enough to reach them all.
_ITEMS_A_TURN = 5
_MAX_CHARACTERS = 20_000
_FAILURES_IN_A_ROW = 5


def pool(
    grades: Grades,
    runs: Runs,
    questions: Sequence[JudgedQuestion],
    contenders: dict[Ranked, list[Contender]],
    depth: int,
    judge: str,
    *,
    only_unjudged: bool = False,
    size: int = QUESTIONS_A_SITTING,
) -> JudgingPool:
    """Questions are searched until `size` of them have something that this judge has not seen."""
    turns: list[tuple[bool, int, PoolTask]] = []
    reached, unseen, notices = 0, 0, dict[str, None]()
    for question in questions:
        if unseen == size:
            break
        reached += 1
        tasks = []
        for ranked, rivals in contenders.items():
            rankings = [found for rival in rivals for found in runs.rank(rival, [question], ranked, depth).values()]
            notices |= {notice.gist: None for ranking in rankings for notice in ranking.notices}
            results = most_informative([ranking.results[:depth] for ranking in rankings])
            own = _tasks(grades, question, runs.items(results), results, judge, only_unjudged)
            turns += [(task.earlier is not None, place // _ITEMS_A_TURN, task) for place, task in enumerate(own)]
            tasks += own
        unseen += any(task.earlier is None for task in tasks)
    return JudgingPool([task for *_, task in sorted(turns, key=lambda turn: turn[:2])], reached, list(notices))


def most_informative(rankings: Sequence[Sequence[RankedItem]]) -> list[RankedItem]:
    """First what moves the figures most: results ranked high, and above all those that the contenders rank apart."""
    weights: dict[str, list[float]] = {}
    results: dict[str, RankedItem] = {}
    for position, ranking in enumerate(rankings):
        for rank, result in enumerate(ranking, 1):
            results.setdefault(result.item_id, result)
            weights.setdefault(result.item_id, [0.0] * len(rankings))[position] = 1 / log2(rank + 1)
    worth = {id_: max(each) - min(each) + sum(each) / len(each) for id_, each in weights.items()}
    # Ties go by id, so that the order does not give away which contender was listed first.
    return [results[id_] for id_ in sorted(results, key=lambda id_: (-worth[id_], id_))]


def suggest(grades: Grades, llm: Llm, at_once: int, tasks: Sequence[PoolTask], progress: Progress) -> Suggested:
    """Each is stored as model-labelled when it arrives, so a second call asks only for those that are missing."""

    def ask(task: PoolTask) -> tuple[int, str] | ProviderError:
        shown = f"{task.item.citation}\n{task.item.text}".strip()[:_MAX_CHARACTERS]
        try:
            return suggest_grade(llm, task.question.text, task.question.need, shown)
        except ProviderError as error:
            return error

    cases = ((task, grades.case(task.question, task.item)) for task in tasks)
    wanted = [task for task, case in cases if case is None or case.of(llm.name, "model") is None]
    made, failures, problem = 0, 0, ""
    with ThreadPoolExecutor(at_once) as threads:
        for batch in batched(wanted, at_once):
            progress("Asking for grades", made, len(wanted))
            for task, reply in zip(batch, threads.map(ask, batch), strict=True):
                if isinstance(reply, ProviderError):
                    failures, problem = failures + 1, str(reply)
                else:
                    grades.give(task.question, task.item, llm.name, reply[0], note=reply[1], role="model")
                    made, failures = made + 1, 0
            if failures >= _FAILURES_IN_A_ROW:
                break
    return Suggested(made, len(wanted), problem)


def _tasks(
    grades: Grades,
    question: JudgedQuestion,
    items: dict[str, Item],
    results: Sequence[RankedItem],
    judge: str,
    only_unjudged: bool,
) -> list[PoolTask]:
    cases, tasks = grades.cases(question), []
    for item in (items[result.item_id] for result in results if result.item_id in items):
        case = cases.get(item.id)
        earlier = case.of(judge) if case else None
        if not (only_unjudged and case and earlier is None and case.grade() is not None):
            tasks.append(PoolTask(question, item, earlier, case.latest("model") if case else None))
    return tasks
