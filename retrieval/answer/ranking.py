"""Which passages an answer reads, by mode."""

from collections.abc import Collection, Iterable, Mapping

from retrieval.answer.graph_lookup import Found
from retrieval.answer.words import other_words
from retrieval.index.context import SearchContext
from retrieval.index.fusion import best_first
from retrieval.index.lookup import Query, hybrid_search, semantic_search
from retrieval.rank.contract import Ranking
from retrieval.rank.multihop.ranking import multihop
from retrieval.rank.reranking import rerank
from retrieval.rank.scoring import normalised
from retrieval.records.answer import AnswerOptions
from retrieval.records.graph import GraphTrace
from retrieval.records.search import SearchOptions
from retrieval.upkeep.preferences import Preferences

BEST_CITED = 120
LEAST_SIMILARITY = 0.2
_HOTTEST = 20
# Small, so that the head of each ranking counts for much more than its tail.
_RANK_OFFSET = 2
_WEIGHTS = {"passages": 2.0, "cited": 1.0, "heat": 1.0, "relations": 0.5, "paths": 0.5}


def rank_cited(search: SearchContext, question: str, cited: Collection[str]) -> dict[str, float]:
    """Milvus ranks them, since 10,000 vectors would overrun a gRPC message on their way here."""
    nearest = semantic_search(search.within(search.scope.narrowed(cited)), question, BEST_CITED)
    return {id_: similarity for id_, similarity in nearest.items() if similarity >= LEAST_SIMILARITY}


def rank_passages(
    search: SearchContext,
    question: str,
    trace: GraphTrace,
    found: Found,
    cited: Mapping[str, float],
    options: AnswerOptions,
) -> Ranking:
    """The mode's rankings, fused. No text is read, unless a reranker needs it."""
    limit = max(BEST_CITED, options.chunk_top_k)
    direct = _direct(search, question, options, limit)
    hottest = [node.citation.passage_id for node in trace.passages[:_HOTTEST]] if options.mode != "global" else []
    rankings: dict[str, Iterable[str]] = {
        "passages": (scored.id for scored in direct.passages),
        "cited": cited,
        "heat": hottest,
        "relations": (row.passage_id for row in found.relations if row.passage_id in cited),
        "paths": (source.passage_id for path in found.paths for source in path.sources),
    }
    parts: dict[str, dict[str, float]] = {}
    for name, ids in rankings.items():
        for rank, id_ in enumerate(dict.fromkeys(ids)):
            parts.setdefault(id_, {})[name] = _WEIGHTS[name] / (_RANK_OFFSET + rank)
    fused = best_first(parts)[:limit]
    if options.rerank != "none":
        passages = search.tables.passages.get(scored.id for scored in fused)
        fused = rerank(search, question, normalised(fused, "minmax", complete=True), passages, options.rerank)
    return Ranking(fused, direct.chains)


def _direct(search: SearchContext, question: str, options: AnswerOptions, limit: int) -> Ranking:
    """Passages that match the question itself. In `mix`, also those that they lead to through an entity."""
    matching: SearchOptions = Preferences(search.resources.catalog).tuned()
    query = Query(question, other_words(question))
    if options.mode == "naive":
        return Ranking(hybrid_search(search, query, limit, matching))
    if options.mode == "mix":
        return multihop(search, query, matching, limit)
    return Ranking(())
