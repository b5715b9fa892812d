"""What the Ask page shows: its choices, which are in the URL, and its chat, which is in the session alone."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import streamlit as st
from pydantic import Field

from retrieval.records.answer import Answer, AnswerOptions, Turn
from retrieval.records.base import Record
from retrieval.records.filters import Filters
from retrieval.workbench import Workbench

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
        shared = self.model_dump(exclude={"rerank", "form"})
        return AnswerOptions(
            **shared, rerank="cross-encoder" if self.rerank else "none", response_type=FORMS[self.form]
        )


class Exchange(NamedTuple):
    answer: Answer
    # As they were when it was asked.
    filters: Filters


@dataclass
class Chat:
    exchanges: list[Exchange] = field(default_factory=list)
    # Asked, and not answered yet. It outlives a run of the page that a click cuts short.
    waiting: str = ""
    # A question that failed, and why.
    failure: tuple[str, str] | None = None

    @property
    def history(self) -> list[Turn]:
        return [turn for exchange in self.exchanges for turn in exchange.answer.turns]

    def ask(self, question: str) -> None:
        self.waiting, self.failure = question.strip(), None

    def ask_again(self) -> None:
        self.ask(self.exchanges.pop().answer.question)

    def clear(self) -> None:
        self.exchanges.clear()
        self.ask("")


def chat_of(library: Workbench) -> Chat:
    """By id and not by name, since a new library can take a deleted one's name."""
    chats: dict[object, Chat] = st.session_state.setdefault("chats", {})
    return chats.setdefault(library.version[0], Chat())
