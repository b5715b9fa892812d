"""Grades from an LLM. They are stored as model-labelled, apart from people's."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched
from typing import NamedTuple

from retrieval.errors import InputError, ProviderError
from retrieval.judging.facade import Judging
from retrieval.judging.pooling import Task
from retrieval.providers.llm_tasks import suggest_grade
from retrieval.records.base import Progress, no_progress

_MAX_CHARACTERS = 20_000
_FAILURES_IN_A_ROW = 5


class Suggested(NamedTuple):
    """Of the `wanted` grades, `made` were stored. `problem` is the last failure."""

    made: int
    wanted: int
    problem: str


def suggest(judging: Judging, tasks: Sequence[Task], progress: Progress = no_progress) -> Suggested:
    """Each is stored as it arrives, so a second call asks only for those that are still missing."""
    if (llm := judging.resources.llm) is None:
        raise InputError("Suggested grades need an LLM. Choose one under “Language model”.")

    def ask(task: Task) -> tuple[int, str] | ProviderError:
        try:
            return suggest_grade(llm, task.question.text, task.question.need, _shown(task))
        except ProviderError as error:
            return error

    cases = ((task, judging.grades.case(task.question, task.item)) for task in tasks)
    wanted = [task for task, case in cases if case is None or case.of(llm.name, "model") is None]
    made, failures, problem, at_once = 0, 0, "", judging.resources.settings.llm_concurrency
    with ThreadPoolExecutor(at_once) as threads:
        for batch in batched(wanted, at_once):
            progress("Asking for grades", made, len(wanted))
            for task, reply in zip(batch, threads.map(ask, batch), strict=True):
                if isinstance(reply, ProviderError):
                    failures, problem = failures + 1, str(reply)
                else:
                    judging.grades.give(task.question, task.item, llm.name, reply[0], note=reply[1], role="model")
                    made, failures = made + 1, 0
            if failures >= _FAILURES_IN_A_ROW:
                break
    return Suggested(made, len(wanted), problem)


def _shown(task: Task) -> str:
    return f"{task.item.citation}\n{task.item.text}".strip()[:_MAX_CHARACTERS]
