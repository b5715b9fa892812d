"""A second look at the best passages: by cross-encoder, by LLM, or for diversity."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from retrieval.errors import ProviderError
from retrieval.index.context import SearchContext
from retrieval.index.fusion import Scored, minmax, mmr, rescaled
from retrieval.providers import llm_tasks
from retrieval.records.documents import Metadata, Passage
from retrieval.records.search import Reranker, SearchOptions

RERANKED_PASSAGES = 30
# The first ranking keeps a say: it knows of chains and exact terms, which a reranker reading one passage does not.
_RERANKER_SHARE = 0.5
_MMR_BALANCE = 0.7
_RECENCY_HALF_LIFE_DAYS = 365


def rerank(
    context: SearchContext, query: str, ranking: Sequence[Scored], passages: Mapping[str, Passage], method: Reranker
) -> list[Scored]:
    """Takes scores in [0, 1] and gives the same."""
    if method == "none" or not ranking:
        return list(ranking)
    if method == "mmr":
        return _diversified(context, ranking)
    head = ranking[:RERANKED_PASSAGES]
    relevance = _relevance(context, query, [_with_heading(passages[scored.id]) for scored in head], method)
    if relevance is None:
        return list(ranking)
    judged = dict(zip((scored.id for scored in head), relevance, strict=True))
    blended = [
        Scored(
            scored.id,
            {name: part * (1 - _RERANKER_SHARE) for name, part in scored.parts.items()}
            | {"rerank": _RERANKER_SHARE * judged.get(scored.id, 0.0)},
        )
        for scored in ranking
    ]
    return sorted(blended, key=lambda scored: -scored.score)


def boosted(ranking: Sequence[Scored], metadata: Mapping[str, Metadata], options: SearchOptions) -> list[Scored]:
    """Add recency and authority, given each passage's document. Age counts from the newest of them."""
    newest = max((document.created for document in metadata.values() if document.created), default=None)
    total = 1 + options.recency_boost + options.authority_boost
    result = []
    for scored in ranking:
        document, parts = metadata[scored.id], dict(scored.parts)
        if options.recency_boost:
            age = (newest - document.created).days if newest and document.created else math.inf
            parts["recency"] = options.recency_boost * 0.5 ** (age / _RECENCY_HALF_LIFE_DAYS)
        if options.authority_boost:
            parts["authority"] = options.authority_boost * document.authority
        result.append(Scored(scored.id, {name: part / total for name, part in parts.items()}))
    return sorted(result, key=lambda scored: -scored.score)


def _relevance(context: SearchContext, query: str, texts: list[str], method: Reranker) -> list[float] | None:
    if method == "cross-encoder":
        return _cross_encoded(context, query, texts)
    if context.resources.llm is None:
        context.note("No LLM is chosen, so the cross-encoder did the reranking.")
    return context.llm_or_local(
        "Reranking",
        lambda llm: llm_tasks.rank_passages(llm, query, texts),
        lambda: _cross_encoded(context, query, texts),
    )


def _cross_encoded(context: SearchContext, query: str, texts: list[str]) -> list[float] | None:
    from retrieval.providers.cross_encoder import load_cross_encoder

    try:
        return minmax(load_cross_encoder(context.resources.settings.reranker_model).score(query, texts).tolist())
    except ProviderError as error:
        context.fall_back(f"The results are not reranked. {error}")
        return None


def _diversified(context: SearchContext, ranking: Sequence[Scored]) -> list[Scored]:
    by_id = context.tables.passages.vectors(scored.id for scored in ranking)
    vectors = np.array([by_id[scored.id] for scored in ranking])
    relevance = minmax([scored.score for scored in ranking], 0.0)
    result = []
    for index, marginal in mmr(relevance, np.clip(vectors @ vectors.T, 0, 1), len(ranking), _MMR_BALANCE):
        kept = rescaled(ranking[index], _MMR_BALANCE * relevance[index])
        result.append(Scored(kept.id, kept.parts | {"diversity": max(marginal - kept.score, 0.0)}))
    return result


def _with_heading(passage: Passage) -> str:
    return f"{passage.headings[-1] if passage.headings else passage.original_document}: {passage.content}"
