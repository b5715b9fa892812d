"""The server's side of the judge's desk: it stores answers, acknowledges them, and hands out the next items."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Literal

import streamlit as st

from retrieval.errors import HoplightError
from retrieval.judging.facade import Judging
from retrieval.judging.items import wrong_positions
from retrieval.judging.pooling import Pool, Task
from retrieval.records.base import Record
from retrieval.records.judging import GRADES
from retrieval.workbench import Workbench
from ui.judging.items import hop_words
from ui.network import path_figure

_KEY, _INBOX = "desk", "desk_inbox"
_PREFETCHED = 40


class Answer(Record):
    """What a judge now says of an item; a `verdict` of None withdraws. Storing it twice does no harm."""

    id: str
    question_id: str
    item_id: str
    judge: str
    verdict: Literal[0, 1, 2, 3, "skipped", "cannot judge"] | None
    note: str
    wrong_hops: tuple[int, ...]


@dataclass
class Sitting:
    """One judge's work on one pool. `name` is the same after a restart, so the browser carries on where it was."""

    name: str
    judge: str
    pool: Pool
    # The whole pool, which is searched while the judge starts on the first question.
    growing: Future[Pool] | None
    verdicts: dict[str, int | str | None] = field(default_factory=dict)
    stored: set[str] = field(default_factory=set)
    refused: list[str] = field(default_factory=list)

    def open_tasks(self) -> list[Task]:
        return [task for task in self.pool.tasks if self.verdicts.get(task.key, task.is_done or None) is None]

    def grow(self) -> None:
        """Waits for the whole pool only when there is nothing else to judge."""
        if self.growing is None or (self.open_tasks() and not self.growing.done()):
            return
        growing, self.growing = self.growing, None
        whole, begun = growing.result(), {task.key: task for task in self.pool.tasks}
        self.pool = whole._replace(tasks=[begun.get(task.key, task) for task in whole.tasks])

    def store(self, judging: Judging, answer: Answer) -> None:
        if answer.id in self.stored:
            return
        if (task := self._task(judging, answer)) is None:
            self.refused.append(answer.id)
        elif answer.verdict is None:
            judging.grades.withdraw(task.question, task.item, answer.judge)
        else:
            judging.grades.give(
                task.question, task.item, answer.judge, answer.verdict, note=answer.note, wrong_hops=answer.wrong_hops
            )
        if task and answer.judge == self.judge:
            self.verdicts[task.key] = answer.verdict
        self.stored.add(answer.id)

    def _task(self, judging: Judging, answer: Answer) -> Task | None:
        """An answer can outlive its pool, when the server restarts or the judge changes the settings."""
        for task in self.pool.tasks:
            if (task.question.id, task.item.id) == (answer.question_id, answer.item_id):
                return task
        question = judging.questions.all().get(answer.question_id)
        item = judging.grades.items([answer.item_id]).get(answer.item_id)
        return Task(question, item, None, None) if question and item else None


def show_desk(library: Workbench, sitting: Sitting, *, with_suggestions: bool) -> None:
    received, problem = _receive(library.judging, sitting)
    sitting.grow()
    tasks, waiting = sitting.pool.tasks, sitting.open_tasks()
    skipped = sum(sitting.verdicts.get(task.key) == "skipped" for task in tasks)
    data = {
        "library": library.name,
        "pool": sitting.name,
        "judge": sitting.judge,
        "grades": list(GRADES.values()),
        "tasks": [_for_browser(task, with_suggestions) for task in islice(waiting, _PREFETCHED)],
        "total": len(tasks),
        "done": len(tasks) - len(waiting) - skipped,
        "skipped": skipped,
        "growing": sitting.growing is not None,
        "received": received,
        "refused": sitting.refused,
        "problem": problem,
    }
    _component()(key=_KEY, data=data, on_batch_change=_take_batch)


@cache
def _component() -> Callable[..., object]:
    html, css, js = (Path(__file__).with_suffix(suffix).read_text("utf-8") for suffix in (".html", ".css", ".js"))
    return st.components.v2.component("hoplight_desk", html=html, css=css, js=js)


def _take_batch() -> None:
    if batch := st.session_state[_KEY].get("batch"):
        st.session_state[_INBOX] = [Answer.model_validate(answer) for answer in batch["answers"]]


def _receive(judging: Judging, sitting: Sitting) -> tuple[Sequence[str], str]:
    """The ids that are now dealt with. After a failure the rest stay unacknowledged, and so come again."""
    received: list[str] = []
    for answer in st.session_state.pop(_INBOX, ()):
        try:
            sitting.store(judging, answer)
        except HoplightError as error:
            return received, str(error)
        received.append(answer.id)
    return received, ""


def _for_browser(task: Task, with_suggestion: bool) -> dict[str, object]:
    """Nothing here tells which search found it, or at what rank."""
    question, item, earlier, model = task
    steps = item.fact.steps if item.fact else ()
    suggestion = f"Model-labelled ({model.judge}): {model.grade}. {model.note}" if model and with_suggestion else ""
    return {
        "question_id": question.id,
        "question": question.text,
        "need": question.need,
        "item_id": item.id,
        "citation": item.citation,
        "text": " – ".join(item.fact.nodes) if item.fact else item.text,
        "figure": path_figure(item.fact) if item.fact else "",
        "hops": [
            {"link": hop_words(step), "sentence": step.edge.description, "citation": step.edge.citation.text}
            for step in steps
        ],
        "was_skipped": earlier is not None and not task.is_done,
        "note": earlier.note if earlier else "",
        "wrong": wrong_positions(item, earlier),
        "suggestion": suggestion,
    }
