"""Splitting a question that asks several things into sub-questions."""

import re

from retrieval.index.context import SearchContext
from retrieval.providers import llm_tasks
from retrieval.text.sentences import sentences
from retrieval.text.words import terms

_MAX_SUB_QUESTIONS = 5
_ASKING = r"(?:what|who|whom|which|when|where|why|how)\b"
_NEXT_QUESTION = re.compile(rf";\s+|,?\s+(?:and|then|and then)\s+(?={_ASKING})", re.IGNORECASE)
_COMPARED = re.compile(
    r"\b(?:compare|contrast|differences? between|distinguish between)\s+(.+?)\s+(?:and|with|to)\s+(.+?)\W*$"
    r"|^(?:how (?:does|do|is|are)\s+)?(.+?)\s+(?:vs\.?|versus|differs? from|different from|compared? (?:to|with))\s+"
    r"(.+?)\W*$",
    re.IGNORECASE,
)
# "the director of X", "the city where Y was born": something that must be found before the question can be answered.
_DESCRIBED = re.compile(
    r"\bthe\s+(?:[\w-]+\s+){1,3}?(?:of|that|which|who|whose|whom|where|when|(?:in|by|for|from) which)\s", re.IGNORECASE
)


def decompose(context: SearchContext, question: str) -> list[str]:
    return context.llm_or_local(
        "Splitting the question",
        lambda llm: llm_tasks.decompose(llm, question)[:_MAX_SUB_QUESTIONS],
        lambda: sub_questions(question),
    )


def separate_questions(question: str) -> list[str]:
    """The questions that stand side by side in one."""
    parts = (part.strip() for sentence in sentences(question) for part in _NEXT_QUESTION.split(sentence))
    return [part for part in parts if terms(part)][:_MAX_SUB_QUESTIONS] or [question]


def compared_things(question: str) -> list[str]:
    match = _COMPARED.search(question)
    return [side for side in match.groups() if side] if match else []


def nested_descriptions(question: str) -> list[str]:
    """Descriptions within descriptions, innermost first. One alone is simply what the question asks for."""
    found = list(_DESCRIBED.finditer(question))
    inner = [match for index, match in enumerate(found) if index or not match[0].lower().endswith(" of ")]
    return [question[match.start() :].rstrip("?. ") for match in reversed(inner)]


def sub_questions(question: str) -> list[str]:
    """In the order in which to answer them. A simple question is its own only sub-question."""
    if len(separate := separate_questions(question)) > 1:
        return separate
    first = compared_things(question) or nested_descriptions(question)
    return [*(f"What is {thing}?" for thing in first[: _MAX_SUB_QUESTIONS - 1]), question]
