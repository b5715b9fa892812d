"""The judge's desk: choosing what to pool, and the server's side of desk.js."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Literal

import streamlit as st

from retrieval.errors import HoplightError
from retrieval.judging.facade import Judging
from retrieval.records.base import Record, stable_id
from retrieval.records.grading import QUESTIONS_A_SITTING, JudgingPool, PoolTask
from retrieval.records.judging import DEFAULT_JUDGE, GRADES, Contender, Ranked, judge_key
from retrieval.workbench import Workbench
from ui.judging.identity import current_judge
from ui.judging.widgets import component, hop_words, set_picker, showing_progress, strength_words
from ui.network import path_figure
from ui.shell import showing_errors
from ui.text import counted, plain
from ui.widgets import announce, once_button

_KEY, _INBOX = "desk", "desk_inbox"
_PREFETCHED = 40
_SITTING = "judging_sitting"
_POOLED: dict[Ranked, list[str]] = {"passages": ["hybrid", "semantic", "keyword", "graph"], "facts": ["graph"]}


class DeskAnswer(Record):
    """What a judge now says of an item; a `verdict` of None withdraws. Storing it twice does no harm."""

    id: str
    question_id: str
    item_id: str
    judge: str
    verdict: Literal[0, 1, 2, 3, "skipped", "cannot judge"] | None
    note: str
    wrong_hops: tuple[int, ...]
    # When it was given, and the time of the judgment that the desk took it to replace: "" for none.
    made: str
    seen: str


@dataclass
class Sitting:
    """One judge's work on one pool. `name` is the same after a restart, so the browser carries on where it was."""

    name: str
    judge: str
    pool: JudgingPool
    # The whole pool, which is searched while the judge starts on the first question.
    growing: Future[JudgingPool] | None
    verdicts: dict[str, int | str | None] = field(default_factory=dict)
    stored: set[str] = field(default_factory=set)
    refused: list[str] = field(default_factory=list)
    # Answers to items that the judge has meanwhile graded on another page.
    overtaken: list[str] = field(default_factory=list)

    def open_tasks(self) -> list[PoolTask]:
        return [task for task in self.pool.tasks if self.verdicts.get(task.key, task.is_done or None) is None]

    def grow(self) -> None:
        """Waits for the whole pool only when there is nothing else to judge."""
        if self.growing is None or (self.open_tasks() and not self.growing.done()):
            return
        growing, self.growing = self.growing, None
        whole, begun = growing.result(), {task.key: task for task in self.pool.tasks}
        self.pool = whole._replace(tasks=[begun.get(task.key, task) for task in whole.tasks])

    def store(self, judging: Judging, answer: DeskAnswer) -> None:
        if answer.id in self.stored:
            return
        self._store(judging, answer)
        self.stored.add(answer.id)

    def catch_up(self, judging: Judging, tasks: Sequence[PoolTask]) -> None:
        """Take out those of the tasks that this judge has graded elsewhere."""
        cases = {question: judging.grades.cases(question) for question in {task.question for task in tasks}}
        for task in tasks:
            case = cases[task.question].get(task.item.id)
            if case and (own := case.of(self.judge)) and own.status != "skipped":
                self.verdicts[task.key] = own.status

    def _store(self, judging: Judging, answer: DeskAnswer) -> None:
        if (task := self._task(judging, answer)) is None:
            self.refused.append(answer.id)
            return
        given = task.question, task.item, answer.judge
        if answer.verdict is None:
            is_stored = judging.grades.withdraw(*given, seen=answer.seen)
        else:
            is_stored = judging.grades.give(
                *given,
                answer.verdict,
                note=answer.note,
                wrong_hops=answer.wrong_hops,
                made=answer.made,
                seen=answer.seen,
            )
        if not is_stored:
            self.overtaken.append(answer.id)
        if judge_key(answer.judge) == judge_key(self.judge):
            self.verdicts[task.key] = answer.verdict if is_stored else "graded"

    def _task(self, judging: Judging, answer: DeskAnswer) -> PoolTask | None:
        """An answer can outlive its pool, when the server restarts or the judge changes the settings."""
        for task in self.pool.tasks:
            if (task.question.id, task.item.id) == (answer.question_id, answer.item_id):
                return task
        question = judging.questions.all().get(answer.question_id)
        item = judging.grades.items([answer.item_id]).get(answer.item_id)
        return PoolTask(question, item, None, None) if question and item else None


def show_sitting(library: Workbench) -> None:
    judging, judge = library.judging, current_judge()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        set_name = set_picker(judging)
        with st.popover("Pool", icon=":material/tune:"):
            contenders = {ranked: _contenders(judging, ranked) for ranked in _POOLED}
            depth = st.slider("Results from each", 1, 30, 5, key="depth", bind="query-params")
            only_unjudged = st.toggle("Leave out what others have graded", key="only_unjudged", bind="query-params")
        suggestions = st.popover("Model's grades", icon=":material/smart_toy:")
        names = {name for chosen in contenders.values() for name, _ in chosen}
        st.caption(
            f"{counted(len(names), 'search', 'searches')}, the top {depth} of each. Blind, most informative first."
        )
    if not names:
        st.info("Choose at least one search under Pool.")
        return
    questions = list(judging.questions.all(set_name).values())
    name = stable_id(library.name, judge, repr((set_name, contenders, depth, only_unjudged)))
    built_for = (name, library.version, hash(tuple(questions)))
    with st.container():
        if st.session_state.get(_SITTING, (None,))[0] != built_for:
            build = partial(judging.pool, questions, contenders, depth, judge, only_unjudged=only_unjudged)
            with st.spinner("Searching for the first items"):
                first = build(size=1)
            rest = _in_background(build) if first.reached < len(questions) else None
            st.session_state[_SITTING] = (built_for, Sitting(name, judge, first, rest))
    sitting = st.session_state[_SITTING][1]
    with suggestions:
        with_suggestions = _suggestions(library, sitting)
    _work(library, sitting, len(questions), with_suggestions)
    if sitting.pool.notices:
        with st.expander("Notes from the searches"):
            for notice in sitting.pool.notices:
                st.caption(plain(notice))


def forget_sitting() -> None:
    st.session_state.pop(_SITTING, None)


@st.fragment
def _work(library: Workbench, sitting: Sitting, questions: int, with_suggestions: bool) -> None:
    with showing_errors():
        _show_desk(library, sitting, with_suggestions=with_suggestions)
    later = questions - sitting.pool.reached
    if sitting.open_tasks():
        if later and not sitting.growing:
            st.caption(f"This pool reaches question {sitting.pool.reached:,} of {questions:,}. The rest follow.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if later or "skipped" in sitting.verdicts.values():
            label = f"Next {counted(min(later, QUESTIONS_A_SITTING), 'question')}" if later else "Return to skips"
            if once_button(label, "next_pool", type="primary"):
                forget_sitting()
                st.rerun()
        st.page_link("pages/evaluate.py", label="See which search is best", icon=":material/leaderboard:")


def _in_background(build: Callable[[], JudgingPool]) -> Future[JudgingPool]:
    thread = ThreadPoolExecutor(1, "pooling")
    try:
        return thread.submit(build)
    finally:
        thread.shutdown(wait=False)


def _contenders(judging: Judging, ranked: Ranked) -> list[Contender]:
    known = judging.runs.contenders(ranked)
    label = "Passages from" if ranked == "passages" else "Facts and paths from"
    chosen = st.multiselect(label, list(known), _POOLED[ranked], key=ranked, bind="query-params", width=420)
    return [known[name] for name in chosen]


def _suggestions(library: Workbench, sitting: Sitting) -> bool:
    st.caption("An LLM's grades are marked model-labelled, and stay out of the figures unless you ask for them.")
    if (llm := library.llm) is None:
        st.caption("Choose a language model in the sidebar to get them.")
    elif once_button(
        "Suggest grades for this pool", "suggest", help=plain(f"Sends its items and questions to {llm.destination}.")
    ):
        whole = sitting.growing.result() if sitting.growing else sitting.pool
        with showing_progress() as progress:
            made, wanted, problem = library.judging.suggest(whole.tasks, progress)
        forget_sitting()
        failed = [f"{wanted - made:,} are missing, and asking again fetches only those. {problem}"] if problem else []
        announce(f"Stored {counted(made, 'model-labelled grade')}.", *failed)
        st.rerun()
    return st.toggle("Show them while I judge", key="suggestions", help="Seeing one sways your own grade.")


def _show_desk(library: Workbench, sitting: Sitting, *, with_suggestions: bool) -> None:
    received, problem = _receive(library.judging, sitting)
    sitting.catch_up(library.judging, sitting.open_tasks()[:_PREFETCHED])
    sitting.grow()
    tasks, waiting = sitting.pool.tasks, sitting.open_tasks()
    skipped = sum(sitting.verdicts.get(task.key) == "skipped" for task in tasks)
    data = {
        "library": library.name,
        "pool": sitting.name,
        "judge": sitting.judge,
        "nameless": DEFAULT_JUDGE,
        "grades": list(GRADES.values()),
        "tasks": [_for_browser(task, with_suggestions) for task in islice(waiting, _PREFETCHED)],
        "total": len(tasks),
        "done": len(tasks) - len(waiting) - skipped,
        "skipped": skipped,
        "growing": sitting.growing is not None,
        "received": received,
        "refused": sitting.refused,
        "overtaken": sitting.overtaken,
        "problem": problem,
    }
    component("desk")(key=_KEY, data=data, on_batch_change=_take_batch)


def _take_batch() -> None:
    if batch := st.session_state[_KEY].get("batch"):
        st.session_state[_INBOX] = [DeskAnswer.model_validate(answer) for answer in batch["answers"]]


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


def _for_browser(task: PoolTask, with_suggestion: bool) -> dict[str, object]:
    """Nothing here tells which search found it, or at what rank."""
    question, item, earlier, model = task
    suggestion = f"Model-labelled ({model.judge}): {model.grade}. {model.note}" if model and with_suggestion else ""
    return {
        "question_id": question.id,
        "question": question.text,
        "need": question.need,
        "item_id": item.id,
        "citation": strength_words(item.fact) if item.fact else item.citation,
        "text": " – ".join(item.fact.nodes) if item.fact else item.text,
        "figure": path_figure(item.fact) if item.fact else "",
        "hops": [
            {"link": hop_words(step), "sentence": step.edge.description, "citation": step.edge.citation.text}
            for step in item.hops
        ],
        "was_skipped": earlier is not None and not task.is_done,
        "seen": earlier.made if earlier else "",
        "note": earlier.note if earlier else "",
        "wrong": item.wrong_positions(earlier),
        "suggestion": suggestion,
    }
