"""What the Ask page shows: its choices, which are in the URL, and its chat, which belongs to the browser's tab."""

import threading
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import streamlit as st
from pydantic import Field

from retrieval.errors import HoplightError
from retrieval.records.answer import Answer, AnswerOptions, Turn
from retrieval.records.base import Record
from retrieval.records.filters import Filters
from retrieval.records.graph import Fact
from retrieval.workbench import Workbench
from ui.background import Job
from ui.filters import filter_words
from ui.holdings import holdings
from ui.network.conclusion import Conclusion
from ui.tab import keep_over_reload

PageMode = Literal["mix", "naive", "hybrid", "local", "global"]
# Plain words, since "hybrid" also names a search strategy.
MODES = {
    "mix": "Graph and passages",
    "naive": "Passages",
    "hybrid": "Entities and relations",
    "local": "Entities",
    "global": "Relations",
}
FORMS = {"any": "", "brief": "One or two sentences", "bullets": "Bullet points", "table": "A table"}
MOST_TOKENS = 200_000
MOST_FOUND = 200
_DEFAULT = AnswerOptions()


class AskView(Record):
    """No free text: a link must not be able to put instructions before the LLM."""

    view: Literal["chat", "grid"] = "chat"
    mode: PageMode = "mix"
    top_k: int = Field(default=_DEFAULT.top_k, ge=1, le=MOST_FOUND)
    chunk_top_k: int = Field(default=_DEFAULT.chunk_top_k, ge=1, le=MOST_FOUND)
    max_entity_tokens: int = Field(default=_DEFAULT.max_entity_tokens, ge=0, le=MOST_TOKENS)
    max_relation_tokens: int = Field(default=_DEFAULT.max_relation_tokens, ge=0, le=MOST_TOKENS)
    max_total_tokens: int = Field(default=_DEFAULT.max_total_tokens, ge=1, le=MOST_TOKENS)
    rerank: bool = False
    form: Literal["any", "brief", "bullets", "table"] = "any"

    @property
    def options(self) -> AnswerOptions:
        shared = self.model_dump(exclude={"view", "rerank", "form"})
        return AnswerOptions(
            **shared, rerank="cross-encoder" if self.rerank else "none", response_type=FORMS[self.form]
        )


class Exchange(NamedTuple):
    answer: Answer
    # As they were when it was asked.
    filters: Filters
    focus: bool = True


def paths_behind(answer: Answer) -> list[Fact]:
    """Those that the Knowledge Graph opens on, if they lead to the answer or join the things asked about."""
    return [path for path in Conclusion.of(answer).leading if path.answers or path.connects_named]


def cautions(library: Workbench, answer: Answer) -> list[str]:
    """What has happened since the answer was given, to the passages and the hops that it rests on."""
    cited = [reference for reference in answer.references if reference.cited]
    now, found = library.browse.passages(reference.id for reference in cited), []
    for reference in cited:
        passage, source = now.get(reference.id), f"Source {reference.number}, in “{reference.original_document}”,"
        if passage is None or passage.content != reference.content:
            found.append(f"{source} has been changed or removed since this answer.")
        elif passage.citation != reference.citation:
            found.append(f"{source} is now cited as {passage.citation.text}.")
    steps = [step for path in paths_behind(answer) for step in path.steps]
    for step in steps:
        hop = f"The hop from {step.from_name} to {step.to_name}"
        if not found and step.edge.weight and library.browse.relation(step.edge.id) is None:
            found.append(f"{hop} has been hidden or changed since this answer.")
        if objected := library.judging.findings.doubts().about(step):
            found.append(f"{hop}: {objected}")
    return found


def remarks_on(library: Workbench, exchange: Exchange) -> list[str]:
    """For an answer that leaves the page."""
    filters, focus = filter_words(holdings(library), exchange.filters), exchange.answer.focus
    filters += [f"the documents on {focus.label}"] if focus else []
    return [*cautions(library, exchange.answer), *([f"Filtered by {'; '.join(filters)}."] if filters else [])]


class Waiting(NamedTuple):
    question: str
    # False when it is to be answered from all documents, whichever it names.
    focus: bool = True
    # The user has agreed to a long reading.
    go_ahead: bool = False


@dataclass
class Chat:
    exchanges: list[Exchange] = field(default_factory=list)
    # Asked, and not answered yet. The job is answering the first.
    waiting: list[Waiting] = field(default_factory=list)
    job: Job[Exchange] | None = None
    # A question that failed, and why.
    failure: tuple[Waiting, HoplightError] | None = None
    # A click starts a new run of the page while the last one is still going.
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def history(self) -> list[Turn]:
        return [turn for exchange in self.exchanges if not exchange.answer.choices for turn in exchange.answer.turns]

    def ask(self, question: str, *, focus: bool = True, go_ahead: bool = False) -> None:
        if question.strip():
            self.waiting.append(Waiting(question.strip(), focus, go_ahead))
        self.failure = None

    def ask_again(self, question: str = "") -> None:
        """In place of the last one."""
        last = self.exchanges.pop().answer.question
        self.ask(question or last)

    def collect(self) -> None:
        """Take the job's answer, if it has one by now."""
        with self.lock:
            if not ((job := self.job) and job.outcome.done()):
                return
            self.job = None
            if job.was_dropped:
                return
            asked = self.waiting.pop(0)
            try:
                self.exchanges.append(job.outcome.result())
            except HoplightError as error:
                self.failure = asked, error
            except CancelledError:
                self.failure = asked, HoplightError("It was stopped in another tab.")

    def stop(self) -> None:
        if self.job:
            self.job.stop()
        self.job, self.waiting = None, []

    def clear(self) -> None:
        self.stop()
        self.exchanges, self.failure = [], None


def chat_of(library: Workbench) -> Chat:
    """By id and not by name, since a new library can take a deleted one's name."""
    return _chats().setdefault(library.version[0], Chat())


def recover_chats() -> None:
    """After a reload. They are copied, since a duplicated tab starts from them too."""
    chats = _chats()
    for library, earlier in (keep_over_reload(chats) or {}).items():
        chat = chats.setdefault(library, Chat())
        chat.exchanges[:0] = earlier.exchanges
        if not chat.waiting:
            chat.waiting, chat.job, chat.failure = list(earlier.waiting), earlier.job, earlier.failure


def _chats() -> dict[str, Chat]:
    chats: dict[str, Chat] = st.session_state.setdefault("chats", {})
    return chats
