"""Document search, from a query to its hits, by any strategy."""

import time
from collections.abc import Hashable, Mapping, Sequence

from retrieval.index.context import SearchContext
from retrieval.index.fusion import Scored
from retrieval.index.lookup import Query, keyword_weights
from retrieval.index.strength import weakness_notices
from retrieval.question.analysis import analyse
from retrieval.question.expansion import expand
from retrieval.rank import by_heat, direct, highlighting, scoring
from retrieval.rank.contract import Ranker, Ranking
from retrieval.rank.multihop.ranking import multihop
from retrieval.rank.reranking import rerank
from retrieval.records.documents import Passage
from retrieval.records.search import Explanation, Hit, SearchOptions, SearchResult, Strategy

RANKERS: dict[Strategy, Ranker] = {
    "semantic": direct.semantic,
    "keyword": direct.keyword,
    "hybrid": direct.hybrid,
    "graph": by_heat.graph,
    "multihop": multihop,
}
# Scores are scaled within this many passages, so that asking for more hits does not change the first ones.
_POOL = 100
_LARGEST_POOL = 16_000


def search_documents(context: SearchContext, text: str, options: SearchOptions) -> SearchResult:
    started = time.perf_counter()
    strategy = _chosen_strategy(context, text, options.strategy)
    if context.is_empty:
        notices, emptied_by = tuple(context.notices), context.scope.emptied_by
        return SearchResult(query=text, strategy=strategy, notices=notices, emptied_by=emptied_by)
    query = Query(text, expand(context, text, options.expand))
    ranking, passages = _distinct_ranking(context, query, options, RANKERS[strategy])
    scored = _final_scores(context, text, ranking.passages, passages, options)[: options.top_k]
    raw_scores, weights = {raw.id: raw.score for raw in ranking.passages}, keyword_weights(context, query)
    context.notices += weakness_notices(context, text, [hit.id for hit in scored])
    return SearchResult(
        query=text,
        strategy=strategy,
        hits=tuple(_hit(passages[hit.id], hit, raw_scores[hit.id], weights) for hit in scored),
        chains=tuple(ranking.chains),
        expansions=query.expansions,
        notices=tuple(dict.fromkeys(context.notices)),
        seconds=time.perf_counter() - started,
    )


def _chosen_strategy(context: SearchContext, text: str, asked: Strategy) -> Strategy:
    if asked != "auto":
        return asked
    analysis = analyse(context, text)
    context.notices.append(f"Auto chose {analysis.strategy} for this question, because {analysis.reason}.")
    return analysis.strategy


def _distinct_ranking(
    context: SearchContext, query: Query, options: SearchOptions, rank: Ranker
) -> tuple[Ranking, dict[str, Passage]]:
    """The pool, looking deeper while repeats leave it short of `top_k`."""
    size = limit = max(_POOL, options.top_k)
    while True:
        ranking = rank(context, query, options, limit)
        passages = context.tables.passages.get(scored.id for scored in ranking.passages)
        distinct: dict[Hashable, Scored] = {}
        for scored in ranking.passages:
            distinct.setdefault(_sameness(passages[scored.id], options), scored)
        if len(distinct) >= options.top_k or len(ranking.passages) < limit or limit >= _LARGEST_POOL:
            return Ranking(list(distinct.values())[:size], ranking.chains), passages
        limit = min(limit * 4, _LARGEST_POOL)


def _sameness(passage: Passage, options: SearchOptions) -> Hashable:
    """What makes two hits repeats. The same words in two documents are two sources, and both are shown."""
    if options.one_per_document and passage.external_id is not None:
        return passage.document_id
    return passage.document_id, passage.content


def _final_scores(
    context: SearchContext, text: str, raw: Sequence[Scored], passages: Mapping[str, Passage], options: SearchOptions
) -> list[Scored]:
    scored = scoring.normalised(raw, options.normalisation, complete=len(raw) < _POOL)
    scored = rerank(context, text, scored, passages, options.rerank)
    if not options.recency_boost and not options.authority_boost:
        return scored
    documents = context.tables.documents.metadata([passages[hit.id].document_id for hit in scored])
    return scoring.boosted(scored, {hit.id: documents[passages[hit.id].document_id] for hit in scored}, options)


def _hit(passage: Passage, scored: Scored, raw_score: float, weights: Mapping[str, float]) -> Hit:
    found = highlighting.matches(passage.content, weights)
    highlights = highlighting.merged_spans(found)
    heading = "\n".join(passage.headings or (passage.original_document,))
    words = [passage.content[start:end] for start, end in highlights]
    words += [heading[start:end] for start, end in highlighting.merged_spans(highlighting.matches(heading, weights))]
    return Hit(
        **vars(passage),
        score=min(scored.score, 1.0),
        raw_score=raw_score,
        snippets=highlighting.snippets(passage.content, found, weights),
        highlights=highlights,
        explanation=Explanation(parts=scored.parts, matched_terms=tuple(dict.fromkeys(map(str.lower, words)))),
    )
