"""What a question asks for, what it names, and which strategy suits it."""

import re
from datetime import date

from retrieval.index.context import SearchContext
from retrieval.index.names import longest_spans, name_spans
from retrieval.index.scope import chapter_pattern
from retrieval.question.decomposition import compared_things, sub_questions
from retrieval.rank.phrases import quoted_phrases
from retrieval.records.filters import Filters
from retrieval.records.search import Intent, QueryAnalysis, Strategy
from retrieval.text.words import fold, tokens

_COMPARISON = re.compile(r"\b(?:compar\w+|differ\w*|versus|vs|contrast|similarit\w+|both|the same|better than)\b", re.I)
_RELATIONSHIP = re.compile(
    r"\b(?:relates?|related|connects?|connected|linked|affects?|influences?|depends? on|leads? to|to do with"
    r"|(?:relationships?|relations?|connections?|links?) between|(?:impact|effect) of .+ on)\b",
    re.I,
)
_EXPLANATION = re.compile(
    r"^\W*(?:why|how (?!many|much|long|old|far)|explain|describe|define|discuss)|\b(?:meaning|concept|idea) of\b"
    r"|^\W*what (?:is|are) (?:an? )?(?:[\w-]+\W*){1,4}$|^\W*what does .+ mean\b",
    re.I,
)
# An acronym, or a code that mixes letters with digits or underscores.
_EXACT_TERM = re.compile(r"[A-Z]{2,}s?|(?=\S*[A-Za-z])\S*[\d_]\S*")
_MAX_WORDS_OF_AN_EXACT_TERM = 3
_NUMBERED_PART = re.compile(r"\b(?:chapter|part|appendix)\s+(?:\d+|[IVXL]+\b)|(?<=\bsection )\d+(?:\.\d+)+", re.I)
_YEAR_BOUND = re.compile(r"\b(after|since|before)\s+((?:19|20)\d\d)\b", re.I)
_SHORTEST_NAME = 4


def analyse(context: SearchContext, question: str) -> QueryAnalysis:
    spans = longest_spans([span for span in name_spans(context.tables, question) if context.has_entity(span.entity_id)])
    entities = context.tables.entities.get((span.entity_id for span in spans), context.scope.passages)
    intent, parts = _intent(question), sub_questions(question)
    strategy, reason = _recommend(question, intent, parts)
    words = (question[token.start : token.end].lower() for token in tokens(question) if not token.is_stop_word)
    return QueryAnalysis(
        intent=intent,
        entities=tuple(entities[span.entity_id].name for span in spans),
        keywords=tuple(dict.fromkeys(words)),
        sub_questions=tuple(parts),
        suggested_filters=_named_filters(context, question),
        strategy=strategy,
        reason=reason,
    )


def _intent(question: str) -> Intent:
    if compared_things(question) or _COMPARISON.search(question):
        return "comparison"
    if _RELATIONSHIP.search(question):
        return "relationship"
    return "explanation" if _EXPLANATION.search(question) else "lookup"


def _recommend(question: str, intent: Intent, parts: list[str]) -> tuple[Strategy, str]:
    words = question.rstrip("?").split()
    short = len(words) <= _MAX_WORDS_OF_AN_EXACT_TERM
    is_sentence = (
        len(words) - sum(len(phrase.split()) for phrase in quoted_phrases(question)) > _MAX_WORDS_OF_AN_EXACT_TERM
    )
    if (quoted_phrases(question) and not is_sentence) or (short and any(map(_EXACT_TERM.fullmatch, words))):
        return "keyword", "it asks for an exact term"
    if intent == "relationship":
        return "graph", "it asks how things relate"
    if len(parts) > 1 or intent == "comparison":
        return "multihop", "it has several parts"
    if intent == "explanation":
        return "semantic", "it asks about a concept"
    return "hybrid", "both its words and its meaning matter"


def _named_filters(context: SearchContext, question: str) -> Filters:
    """Only values that the library has, so that accepting one never empties the result by itself."""
    documents = context.tables.documents.all().values()
    text = fold(question)

    def named(values: set[str]) -> tuple[str, ...]:
        found = (value for value in values if len(value) >= _SHORTEST_NAME and fold(value) in text)
        return tuple(sorted(value for value in found if chapter_pattern(value).search(text)))

    parts = _NUMBERED_PART.findall(question)
    places = context.tables.passages.placements().values() if parts else ()
    headings = fold("\n".join({heading for place in places for heading in place.headings}))
    years = {word.lower(): int(year) for word, year in _YEAR_BOUND.findall(question)}
    if not any(document.created for document in documents):
        years = {}
    first_year = years["after"] + 1 if "after" in years else years.get("since")
    return Filters(
        books=named({document.title for document in documents}),
        authors=named({author for document in documents for author in document.authors}),
        chapters=tuple(part for part in parts if chapter_pattern(part).search(headings)),
        tags=tuple(tag for tag in named({tag for d in documents for tag in d.tags}) if f"tagged {fold(tag)}" in text),
        created_after=date(first_year, 1, 1) if first_year else None,
        created_before=date(years["before"] - 1, 12, 31) if "before" in years else None,
    )
