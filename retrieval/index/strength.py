"""Telling when even the best passages fit a query poorly, which scores scaled to the best one hide."""

from collections.abc import Sequence

from retrieval.index.context import SearchContext
from retrieval.index.lookup import cosines
from retrieval.providers import bm25
from retrieval.text.words import terms

_PASSAGES_CHECKED = 3
_WEAK_SIMILARITY = 0.35
_WEAK_COVERAGE = 0.6


def weakness_notices(context: SearchContext, query: str, ranked_ids: Sequence[str]) -> list[str]:
    """A passage is weak when it is far from the query in meaning, and also lacks much of its wording."""
    best = ranked_ids[:_PASSAGES_CHECKED]
    if not best:
        return []
    passages, asked = context.tables.passages, set(terms(query))
    weights = dict.fromkeys(asked, bm25.idf(0, passages.count())) | passages.idf(asked)
    held = (asked & set().union(*fields) for fields in passages.terms(best).values())
    coverage = max(sum(weights[term] for term in found) for found in held) / (sum(weights.values()) or 1.0)
    if coverage >= _WEAK_COVERAGE or (similarity := max(cosines(context, query, best).values())) >= _WEAK_SIMILARITY:
        return []
    return [
        f"Even the best match is weak (similarity {similarity:.2f}, with {coverage:.0%} of the query's wording). "
        "These documents may not cover it."
    ]
