"""The strategies that match passages with the query directly: semantic, keyword and hybrid."""

from retrieval.index.context import SearchContext
from retrieval.index.fusion import single
from retrieval.index.lookup import Query, hybrid_search, keyword_search, keyword_weights, semantic_search, with_pairs
from retrieval.rank.contract import Ranking
from retrieval.rank.phrases import quoted_phrases, scope_with_phrases
from retrieval.records.search import SearchOptions


def semantic(context: SearchContext, query: Query, options: SearchOptions, limit: int) -> Ranking:
    found = semantic_search(context, query.embedded_text, limit, options.ef)
    least = options.min_similarity
    return Ranking(single("semantic", {id_: score for id_, score in found.items() if least is None or score >= least}))


def keyword(context: SearchContext, query: Query, options: SearchOptions, limit: int) -> Ranking:
    weights = keyword_weights(context, query)
    if phrases := quoted_phrases(query.text):
        context = context.within(scope_with_phrases(context, phrases, options.fields))
        if not weights:
            # A phrase of stop words alone, such as "to be", has no terms to rank by.
            return Ranking(single("keyword", dict.fromkeys(context.scope.passages or (), 1.0)))
    found = keyword_search(context, weights, limit, options.fields)
    return Ranking(single("keyword", with_pairs(context, query, weights, found, options.fields)))


def hybrid(context: SearchContext, query: Query, options: SearchOptions, limit: int) -> Ranking:
    return Ranking(hybrid_search(context, query, limit, options))
