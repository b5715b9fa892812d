"""The plan of a question: its steps, and what is done with their results. The LLM makes it, or else the parser."""

from collections.abc import Sequence
from typing import NamedTuple

from retrieval.index.context import SearchContext
from retrieval.providers import llm_tasks
from retrieval.providers.llm import Llm
from retrieval.question import wording
from retrieval.question.question import Question, understand
from retrieval.reading import grammar


class Plan(NamedTuple):
    # The steps to the answer, or to each side's value. In a step, `grammar.bridge(n)` stands for the nth one's answer.
    ways: tuple[tuple[str, ...], ...]
    # The two things that are compared, and whether the lesser value wins.
    sides: tuple[str, ...] = ()
    least_wins: bool = False


def make_plan(search: SearchContext, question: Question) -> Plan:
    if compared := grammar.comparison(search, question):
        ways = tuple(_steps(search, understand(search, text)) for text in compared.questions)
        return Plan(ways, compared.sides, compared.least_wins)
    return Plan((_steps(search, question),))


def with_bridges(step: str, answers: Sequence[str]) -> str:
    for number, answer in enumerate(answers, 1):
        step = step.replace(grammar.bridge(number), answer)
    return step


def _steps(search: SearchContext, question: Question) -> tuple[str, ...]:
    if wording.is_terse(question.text):
        return (f"What is the {question.text.rstrip('.?')}?",)
    return tuple(
        search.llm_or_local(
            "Planning the steps",
            lambda llm: _by_llm(llm, question.text),
            lambda: grammar.steps_of(search, question, wording.MAX_SUB_QUESTIONS),
        )
    )


def _by_llm(llm: Llm, text: str) -> list[str]:
    steps = llm_tasks.decompose(llm, text)
    for number in range(1, len(steps)):
        steps[number:] = [step.replace(f"[{number}]", grammar.bridge(number)) for step in steps[number:]]
    return steps if len(steps) > 1 else [text]
