"""Dense, BM25 and hybrid look-up of passages, within a search's scope."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import get_args

from retrieval.index.context import SearchContext
from retrieval.index.fusion import RRF_K, Scored, fuse, reciprocal_ranks, shares_of_best, single
from retrieval.providers import bm25
from retrieval.records.notices import Notice
from retrieval.records.search import KeywordField, SearchOptions
from retrieval.stores.milvus import PASSAGES, Hits
from retrieval.text.spellings import query_weights
from retrieval.text.words import terms

ALL_FIELDS: tuple[KeywordField, ...] = get_args(KeywordField)
_DEFAULT_SEMANTIC_WEIGHT = {"score": 0.6, "rrf": 0.7}
# A word that the user did not type must not outweigh one that they did.
_EXPANSION_WEIGHT = 0.4
_PAIR_WEIGHT = 0.5
# Scores that are scaled to the best one hide a poor fit, so the best few passages are also judged on their own.
_PASSAGES_CHECKED = 3
_WEAK_SIMILARITY = 0.35
_WEAK_COVERAGE = 0.6


@dataclass(frozen=True)
class Query:
    text: str
    expansions: tuple[str, ...] = ()

    @property
    def embedded_text(self) -> str:
        return f"{self.text} ({', '.join(self.expansions)})" if self.expansions else self.text


def keyword_weights(context: SearchContext, query: Query) -> dict[str, float]:
    """IDF for each of the query's terms that the library has."""
    added = dict.fromkeys(terms("\n".join(query.expansions)), _EXPANSION_WEIGHT)
    weights = added | query_weights(query.text, context.tables.passages.idf)
    return {term: weights[term] * idf for term, idf in context.tables.passages.idf(weights).items()}


def cosines(context: SearchContext, text: str, passage_ids: Iterable[str]) -> dict[str, float]:
    keys = context.tables.passages.vector_keys(passage_ids)
    by_key = context.tables.vectors.cosines(keys.values(), context.embed([text])[0])
    return {id_: by_key[key] for id_, key in keys.items()}


def bm25_scores(
    context: SearchContext, weights: Mapping[str, float], passage_ids: Iterable[str], fields: Sequence[str] = ALL_FIELDS
) -> dict[str, float]:
    """What Milvus would give these passages."""
    whole, asked = set(fields) == set(ALL_FIELDS), _in_fields(weights, fields)
    return {
        id_: bm25.inner_product(asked, held.weights(asked) if whole else held.field_weights())
        for id_, held in context.tables.passages.terms(passage_ids).items()
    }


def semantic_search(context: SearchContext, text: str, limit: int, ef: int | None = None) -> dict[str, float]:
    return _live(context, _by_meaning(context, text, limit, ef))


def keyword_search(
    context: SearchContext, weights: Mapping[str, float], limit: int, fields: Sequence[str] = ALL_FIELDS
) -> dict[str, float]:
    return _live(context, _by_keywords(context, weights, limit, fields))


def with_pairs(
    context: SearchContext, query: Query, idf: Mapping[str, float], scores: Mapping[str, float], fields: Sequence[str]
) -> dict[str, float]:
    """BM25 scores, raised where a passage has two of the query's words side by side, as the query has them."""
    pairs = {two: (idf[two[0]] + idf[two[1]]) / 2 for two in pairwise(terms(query.text)) if idf.keys() >= set(two)}
    raised = dict(scores)
    for id_, held in context.tables.passages.terms(scores if pairs else ()).items():
        if met := [two for field in fields for two in filter(pairs.__contains__, pairwise(getattr(held, field)))]:
            raised[id_] += _PAIR_WEIGHT * sum(pairs[two] * bm25.saturated(met.count(two)) for two in dict.fromkeys(met))
    return raised


def hybrid_search(
    context: SearchContext, query: Query, limit: int, options: SearchOptions, also: Collection[str] = ()
) -> list[Scored]:
    """Up to twice `limit` passages, the best of each kind of search. Score fusion scores those in `also` too."""
    return start_hybrid_search(context, query, limit, options, also)()


def start_hybrid_search(
    context: SearchContext, query: Query, limit: int, options: SearchOptions, also: Collection[str] = ()
) -> Callable[[], list[Scored]]:
    """Milvus searches while the caller does something else."""
    shares, weights = fusion_weights(options), keyword_weights(context, query)
    matching = _by_keywords(context, weights, limit, options.fields) if shares["keyword"] else iter(())
    nearest = _by_meaning(context, query.embedded_text, limit, options.ef) if shares["semantic"] else iter(())

    def finish() -> list[Scored]:
        semantic, keyword = _live(context, nearest), _live(context, matching)
        if options.fusion == "score":
            # A passage that only one search found still has a score in the other.
            found = {*semantic, *keyword, *also}
            semantic |= cosines(context, query.embedded_text, found - semantic.keys())
            keyword |= bm25_scores(context, weights, found - keyword.keys(), options.fields)
        rankings = {"semantic": semantic, "keyword": with_pairs(context, query, weights, keyword, options.fields)}
        scale = shares_of_best if options.fusion == "score" else _by_rank
        fused = fuse({name: scale(scores) for name, scores in rankings.items()}, shares)
        if options.min_similarity is None:
            return fused
        similarity = cosines(context, query.embedded_text, (scored.id for scored in fused))
        return [scored for scored in fused if similarity[scored.id] >= options.min_similarity]

    return finish


def fusion_weights(options: SearchOptions) -> dict[str, float]:
    """They add up to 1. One that is left out is the rest of the other."""
    semantic, keyword = options.semantic_weight, options.keyword_weight
    if semantic is None:
        semantic = _DEFAULT_SEMANTIC_WEIGHT[options.fusion] if keyword is None else 1 - keyword
    keyword = 1 - semantic if keyword is None else keyword
    return {"semantic": semantic / (semantic + keyword), "keyword": keyword / (semantic + keyword)}


def term_rarity(context: SearchContext, asked: Collection[str]) -> dict[str, float]:
    """IDF for every one of these terms. One that no passage has is the rarest of all."""
    passages = context.tables.passages
    return dict.fromkeys(asked, bm25.idf(0, passages.count())) | passages.idf(asked)


def weakness_notices(context: SearchContext, query: str, ranked_ids: Sequence[str]) -> list[Notice]:
    """A passage is weak when it is far from the query in meaning, and also lacks much of its wording."""
    best = ranked_ids[:_PASSAGES_CHECKED]
    if not best:
        return []
    passages, asked = context.tables.passages, set(terms(query))
    weights = term_rarity(context, asked)
    held = (asked & set().union(*fields) for fields in passages.terms(best).values())
    coverage = max(sum(weights[term] for term in found) for found in held) / (sum(weights.values()) or 1.0)
    if coverage >= _WEAK_COVERAGE or (similarity := max(cosines(context, query, best).values())) >= _WEAK_SIMILARITY:
        return []
    gist = "Even the best match is weak"
    figures = f"similarity {similarity:.2f}, with {coverage:.0%} of the query's wording"
    return [Notice(f"{gist} ({figures}). These documents may not cover it.", "weak match", gist)]


def _by_rank(scores: Mapping[str, float]) -> dict[str, float]:
    return reciprocal_ranks((scored.id for scored in single("score", scores)), RRF_K)


def _in_fields(weights: Mapping[str, float], fields: Collection[str]) -> Mapping[str, float]:
    if set(fields) == set(ALL_FIELDS):
        return weights
    return {term: weight for field in fields for term, weight in bm25.in_field(field, weights).items()}


def _by_meaning(context: SearchContext, text: str, limit: int, ef: int | None) -> Hits:
    return context.stores.vectors.nearest(PASSAGES, context.embed([text]), limit, context.among_passages, ef)


def _by_keywords(context: SearchContext, weights: Mapping[str, float], limit: int, fields: Sequence[str]) -> Hits:
    field = "content_sparse" if set(fields) == set(ALL_FIELDS) else "fields_sparse"
    return context.stores.vectors.matching(
        PASSAGES, field, [_in_fields(weights, fields)], limit, context.among_passages
    )


def _live(context: SearchContext, hits: Hits) -> dict[str, float]:
    """While a writer is at work, an index can be a step ahead of this search's catalog, or behind it."""
    placements = context.tables.passages.placements()
    return {id_: score for id_, score in next(hits, {}).items() if id_ in placements and id_ in context.scope}
