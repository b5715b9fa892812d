"""The steps of searching and judging that an LLM can take. Each raises ProviderError on an unusable reply."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from pydantic import BaseModel

from retrieval.providers.llm import Llm, data_tokens
from retrieval.providers.prompts import prompt
from retrieval.providers.reader import Replies, Reply
from retrieval.providers.remote import UnusableReplyError
from retrieval.records.graph import SubQueries

log = logging.getLogger(__name__)

_MAX_QUERIES = 5
_MAX_QUERY_CHARACTERS = 500
# Models lose their place in longer lists.
_PASSAGES_A_CALL = 25
_TOP_RELEVANCE = 10
_TOP_GRADE = 3
_MOST_EVIDENCE = 6_000
# Few, to leave room for the question and for scripts that take more tokens.
_CHARACTERS_A_TOKEN = 2


class Split(BaseModel):
    entities: list[str]
    topics: list[str]


class Picks(BaseModel):
    picks: list[int]


class Rating(BaseModel):
    id: int
    relevance: float


class Ratings(BaseModel):
    ratings: list[Rating]


class Queries(BaseModel):
    queries: list[str]


class Rewritten(BaseModel):
    question: str


class Grade(BaseModel):
    # The reason comes first, so that the grade follows from it.
    reason: str
    grade: int


class Extract(BaseModel):
    answer: str
    certainty: float


class LlmReader:
    """The LLM behind the `Reader` protocol. Its words go through the same check as the local model's."""

    def __init__(self, llm: Llm) -> None:
        self._llm = llm
        self.room = min(_MOST_EVIDENCE, _CHARACTERS_A_TOKEN * llm.room(prompt("read"), {}, Extract))

    def read(self, question: str, evidence: Sequence[str], is_yes_or_no: bool) -> Replies:
        asked = {"question": question, "evidence": list(evidence), "yes_or_no": is_yes_or_no}
        reply = self._llm.ask(prompt("read"), asked, Extract)
        if not 0 <= reply.certainty <= 1:
            raise UnusableReplyError(
                f"{self._llm.name} gave the certainty {reply.certainty}, which is not from 0 to 1."
            )
        if not (words := reply.answer.strip()):
            return Replies((), 1.0)
        return Replies([Reply(words, reply.certainty)], 1 - reply.certainty)


def split_question(llm: Llm, question: str) -> SubQueries:
    """The things that a question names (local), and the topics that it is about (global)."""
    reply = llm.ask(prompt("split_question"), {"question": question}, Split)
    entities, topics = _distinct(reply.entities), _distinct(reply.topics)
    if not entities and not topics:
        raise UnusableReplyError(f"{llm.name} found no entity and no topic in the question.")
    return SubQueries(entities=tuple(entities), topics=tuple(topics))


def pick_facts(llm: Llm, question: str, facts: Sequence[str], count: int) -> list[int]:
    """Positions of at most `count` relevant and diverse facts, best first."""
    if not facts or count < 1:
        return []
    instructions, asked = prompt("pick_facts"), {"question": question, "count": count, "facts": []}
    offered = _first_that_fit(_numbered(facts), llm.room(instructions, asked, Picks))
    if len(offered) < len(facts):
        log.info("The LLM's context holds only the first %d of %d facts.", len(offered), len(facts))
    reply = llm.ask(instructions, asked | {"facts": offered}, Picks)
    picks = [pick for pick in dict.fromkeys(reply.picks) if 0 <= pick < len(offered)]
    if not picks:
        raise UnusableReplyError(f"{llm.name} picked none of the facts that it was offered.")
    return picks[:count]


def rank_passages(llm: Llm, query: str, passages: Sequence[str]) -> list[float]:
    """The relevance of each passage, from 0 to 1."""
    room, scores = llm.room(prompt("rank_passages"), {"query": query, "passages": []}, Ratings), list[float]()
    while rest := passages[len(scores) :][:_PASSAGES_A_CALL]:
        scores += _rate(llm, query, rest[: len(_first_that_fit(_numbered(rest), room))])
    return scores


def expand_query(llm: Llm, query: str) -> list[str]:
    """Other words for what the query asks. There may be none."""
    reply = llm.ask(prompt("expand_query"), {"query": query}, Queries)
    original = " ".join(query.split()).casefold()
    return [text for text in _distinct(reply.queries) if text.casefold() != original]


def decompose(llm: Llm, question: str) -> list[str]:
    """Steps, in the order in which they must be answered. "[1]" stands for the first one's answer."""
    if steps := _distinct(llm.ask(prompt("decompose"), {"question": question}, Queries).queries):
        return steps
    raise UnusableReplyError(f"{llm.name} gave no sub-question.")


def rewrite_question(llm: Llm, question: str, conversation: Sequence[Mapping[str, str]]) -> str:
    """A follow-up, as a question that stands alone."""
    instructions, asked = prompt("rewrite_question"), {"conversation": [], "question": question}
    latest = latest_that_fit(conversation, llm.room(instructions, asked, Rewritten))
    reply = llm.ask(instructions, asked | {"conversation": latest}, Rewritten)
    if rewritten := _distinct([reply.question]):
        return rewritten[0]
    raise UnusableReplyError(f"{llm.name} gave no question.")


def suggest_grade(llm: Llm, question: str, need: str, text: str) -> tuple[int, str]:
    """A grade from 0 to 3, and the reason for it."""
    reply = llm.ask(prompt("suggest_grade"), {"question": question, "need": need, "text": text}, Grade)
    if not 0 <= reply.grade <= _TOP_GRADE:
        raise UnusableReplyError(f"{llm.name} gave the grade {reply.grade}, which is not from 0 to {_TOP_GRADE}.")
    return reply.grade, reply.reason.strip()


def latest_that_fit[T](conversation: Sequence[T], room: int) -> list[T]:
    """The end of a conversation, in order. It is empty if even the last message is too long."""
    newest_first = list(reversed(conversation))
    return newest_first[: _count_that_fit(newest_first, room)][::-1]


def _first_that_fit[T](items: Sequence[T], room: int) -> Sequence[T]:
    """At least one, so that a context that is too small is refused by name."""
    return items[: max(_count_that_fit(items, room), 1)]


def _count_that_fit(items: Sequence[object], room: int) -> int:
    return sum(total <= room for total in accumulate(map(data_tokens, items)))


def _rate(llm: Llm, query: str, passages: Sequence[str]) -> list[float]:
    reply = llm.ask(prompt("rank_passages"), {"query": query, "passages": _numbered(passages)}, Ratings)
    rated = {rating.id: rating.relevance for rating in reply.ratings if 0 <= rating.relevance <= _TOP_RELEVANCE}
    if missing := sum(position not in rated for position in range(len(passages))):
        raise UnusableReplyError(f"{llm.name} gave no usable rating for {missing} of {len(passages)} passages.")
    return [rated[position] / _TOP_RELEVANCE for position in range(len(passages))]


def _numbered(texts: Sequence[str]) -> list[dict[str, object]]:
    return [{"id": position, "text": text} for position, text in enumerate(texts)]


def _distinct(texts: Iterable[str]) -> list[str]:
    """The first few texts that say something, each once, on one line."""
    kept: dict[str, str] = {}
    for text in texts:
        line = " ".join(text.replace("\0", " ").split())[:_MAX_QUERY_CHARACTERS]
        if any(character.isalnum() for character in line):
            kept.setdefault(line.casefold(), line)
    return list(kept.values())[:_MAX_QUERIES]
