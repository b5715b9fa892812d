"""A question as local (entity) and global (theme) sub-queries."""

from collections.abc import Sequence

from retrieval.index.context import SearchContext
from retrieval.index.names import NameSpan
from retrieval.providers import llm_tasks
from retrieval.question.decomposition import separate_questions
from retrieval.records.graph import SubQueries
from retrieval.text.keys import entity_key, is_filler
from retrieval.text.words import tokens

_MAX_OF_A_KIND = 6
# How a question is asked, as opposed to what it is about.
_ASKING_WORDS = frozenset(
    "relate relates related relation relationship connect connects connected connection link linked affect "
    "affects influence influences explain describe define discuss list identify compare differ tell mean means".split()
)


def is_asking_word(text: str) -> bool:
    return text.lower() in _ASKING_WORDS


def split_question(context: SearchContext, question: str, named: Sequence[NameSpan]) -> SubQueries:
    split = context.llm_or_local(
        "Splitting the question",
        lambda llm: llm_tasks.split_question(llm, question),
        lambda: SubQueries(entities=_subjects(question, named), themes=(question, *separate_questions(question))),
    )
    return SubQueries(
        entities=tuple(dict.fromkeys(split.entities))[:_MAX_OF_A_KIND] or (question,),
        themes=tuple(dict.fromkeys(split.themes))[:_MAX_OF_A_KIND] or (question,),
    )


def _subjects(question: str, named: Sequence[NameSpan]) -> tuple[str, ...]:
    """The entities that the question names, then each run of its other telling words."""
    runs: list[tuple[int, int]] = []
    for token in tokens(question):
        word = question[token.start : token.end]
        taken = any(span.start <= token.start < span.end for span in named)
        if taken or token.is_stop_word or is_asking_word(word) or is_filler(entity_key(word)):
            continue
        if runs and question[runs[-1][1] : token.start] in ("", " ", "-"):
            runs[-1] = (runs[-1][0], token.end)
        else:
            runs.append((token.start, token.end))
    return (*(span.text for span in named), *(question[start:end] for start, end in runs))
