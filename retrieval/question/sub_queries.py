"""What a graph search looks up for a question: texts that find entities (local), and that find sentences (global)."""

from retrieval.index.context import SearchContext
from retrieval.providers import llm_tasks
from retrieval.question import wording
from retrieval.question.question import Question
from retrieval.records.graph import SubQueries
from retrieval.text.keys import entity_key, is_filler
from retrieval.text.words import tokens

_MAX_SUB_QUERIES = 6


def sub_queries_of(search: SearchContext, question: Question) -> SubQueries:
    split = search.llm_or_local(
        "Splitting the question",
        lambda llm: llm_tasks.split_question(llm, question.text),
        lambda: SubQueries(
            entities=_phrases(question), topics=(question.text, *wording.separate_questions(question.text))
        ),
    )
    entities, topics = (
        tuple(dict.fromkeys(texts))[:_MAX_SUB_QUERIES] or (question.text,) for texts in (split.entities, split.topics)
    )
    search.embed([question.text, question.query.embedded_text, *entities, *topics])
    return SubQueries(entities=entities, topics=topics)


def _phrases(question: Question) -> tuple[str, ...]:
    """The subjects, then each run of other telling words. Beside a proper name, those only say what is wanted."""
    runs: list[tuple[int, int]] = []
    has_name = question.linked or any(span.is_name for span in question.subjects)
    for token in tokens(question.text):
        word = question.text[token.start : token.end]
        is_empty = token.is_stop_word or wording.is_asking_word(word) or is_filler(entity_key(word))
        if (
            is_empty
            or any(s.start < token.end and token.start < s.end for s in question.named)
            or (has_name and word.islower())
        ):
            continue
        if runs and question.text[runs[-1][1] : token.start] in ("", " ", "-"):
            runs[-1] = (runs[-1][0], token.end)
        else:
            runs.append((token.start, token.end))
    return (*(span.text for span in question.subjects), *(question.text[start:end] for start, end in runs))
