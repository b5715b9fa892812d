"""Document search, from a query to its hits, by any strategy."""

import time
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from itertools import islice

from retrieval.index.context import SearchContext
from retrieval.index.fusion import Scored, normalised, rescaled
from retrieval.index.passages import weakness_notices
from retrieval.index.phrases import quoted_phrases
from retrieval.question.expansion import expand
from retrieval.question.focus import focused
from retrieval.question.question import Question, understand
from retrieval.rank import highlighting
from retrieval.rank.analysis import recommend
from retrieval.rank.boilerplate import is_boilerplate
from retrieval.rank.reranking import boosted, rerank
from retrieval.rank.strategies import RANKERS, Ranker, Ranking
from retrieval.records.documents import Citation, Passage
from retrieval.records.focus import Focus
from retrieval.records.notices import Notice
from retrieval.records.search import Explanation, Hit, SearchOptions, SearchResult, Strategy
from retrieval.text.words import terms

# Scores are scaled within this many passages, so that asking for more hits does not change the first ones.
_POOL = 100
_LARGEST_POOL = 16_000
_BYTES_A_HIT = 6_000
# Of a score: what being in a document that the query names is worth, and what boilerplate keeps.
_FOCUS_SHARE = 0.3
_BOILERPLATE_SHARE = 0.4


def search_documents(search: SearchContext, question: Question, options: SearchOptions) -> SearchResult:
    search.needs_falkordb = False
    result, was_cached = search.cached(
        ("documents", question.text, options),
        lambda: _search(search, question, options),
        lambda result: _BYTES_A_HIT * (1 + len(result.hits)),
    )
    return result.model_copy(update={"cached": True}) if was_cached else result


def _search(search: SearchContext, question: Question, options: SearchOptions) -> SearchResult:
    started, text = time.perf_counter(), question.text
    strategy = _chosen_strategy(search, question, options.strategy)
    if search.is_empty:
        notices, emptied_by = tuple(search.notices), search.scope.emptied_by
        return SearchResult(query=text, strategy=strategy, notices=notices, emptied_by=emptied_by)
    if options.expand:
        question = understand(search, text, expansions=expand(search, question, options.expand))
    ranking, passages = _distinct_ranking(search, question, options, RANKERS[strategy])
    scored = _final_scores(search, text, ranking.passages, passages, options)
    raw_scores, weights = {raw.id: raw.score for raw in ranking.passages}, question.keyword_weights
    within, narrowed, focus = focused(search, question) if options.focus else (search, question, None)
    if (asked := narrowed.in_documents_words) != text and not quoted_phrases(text):
        # Inside the documents meant, the words that picked them would only lead to the cover.
        inside, theirs = _distinct_ranking(within, narrowed, options, RANKERS[strategy])
        rescored = _final_scores(search, asked, inside.passages, theirs, options)
        raw_scores |= {raw.id: raw.score for raw in inside.passages}
        scored, passages = list({each.id: each for each in (*scored, *rescored)}.values()), passages | theirs
    scored = _preferring(search, question, focus, scored, passages)
    repeats = dict(islice(_with_repeats(scored, passages, options).items(), options.top_k))
    scored = [hit for hit in scored if hit.id in repeats]
    search.note(*weakness_notices(search, text, [hit.id for hit in scored]))
    return SearchResult(
        query=text,
        strategy=strategy,
        hits=tuple(_hit(passages[hit.id], hit, raw_scores[hit.id], weights, repeats[hit.id]) for hit in scored),
        chains=tuple(ranking.chains),
        expansions=question.expansions,
        focus=focus,
        notices=tuple(search.notices),
        seconds=time.perf_counter() - started,
    )


def _chosen_strategy(search: SearchContext, question: Question, asked: Strategy) -> Strategy:
    if asked != "auto":
        return asked
    strategy, reason = recommend(question)
    search.note(Notice(f"Auto chose {strategy} for this question, because {reason}.", "strategy"))
    return strategy


def _distinct_ranking(
    search: SearchContext, question: Question, options: SearchOptions, rank: Ranker
) -> tuple[Ranking, dict[str, Passage]]:
    """The pool, looking deeper while repeats leave it short of `top_k`."""
    size = limit = max(_POOL, options.top_k)
    while True:
        ranking = rank(search, question, options, limit)
        passages = search.tables.passages.get(scored.id for scored in ranking.passages)
        distinct: dict[tuple[str, Hashable], Scored] = {}
        for scored in ranking.passages:
            distinct.setdefault((passages[scored.id].document_id, _sameness(passages[scored.id], options)), scored)
        if (
            len({sameness for _, sameness in distinct}) >= options.top_k
            or len(ranking.passages) < limit
            or limit >= _LARGEST_POOL
        ):
            kept = set(islice(dict.fromkeys(sameness for _, sameness in distinct), size))
            return Ranking([scored for key, scored in distinct.items() if key[1] in kept], ranking.chains), passages
        limit = min(limit * 4, _LARGEST_POOL)


def _sameness(passage: Passage, options: SearchOptions) -> Hashable:
    """What makes two hits repeats. Records with ids of their own stay apart, as they are judged apart."""
    if passage.external_id is not None:
        return passage.document_id, options.one_per_document or passage.content
    return _without_layout(passage.content)


@lru_cache(maxsize=2_000)
def _without_layout(text: str) -> str:
    return " ".join(text.split())


def _with_repeats(
    ranking: Sequence[Scored], passages: Mapping[str, Passage], options: SearchOptions
) -> dict[str, list[Citation]]:
    """The best passage of each text, in order, with the places where other documents have it."""
    alike: dict[Hashable, list[Passage]] = {}
    for scored in ranking:
        alike.setdefault(_sameness(passages[scored.id], options), []).append(passages[scored.id])
    return {first.id: [other.citation for other in others] for first, *others in alike.values()}


def _preferring(
    search: SearchContext,
    question: Question,
    focus: Focus | None,
    ranking: Sequence[Scored],
    passages: Mapping[str, Passage],
) -> list[Scored]:
    """Content before boilerplate, and the documents that the query names before the rest."""
    documents, asked = search.tables.documents.all(), terms(question.text)
    result = []
    for scored in ranking:
        document = documents[passages[scored.id].document_id]
        if is_boilerplate(passages[scored.id], document, asked):
            scored = rescaled(scored, scored.score * _BOILERPLATE_SHARE)
        if focus:
            parts = rescaled(scored, scored.score * (1 - _FOCUS_SHARE)).parts
            scored = Scored(scored.id, parts | {"focus": _FOCUS_SHARE * (document.id in focus.document_ids)})
        result.append(scored)
    return sorted(result, key=lambda scored: -scored.score)


def _final_scores(
    search: SearchContext, text: str, raw: Sequence[Scored], passages: Mapping[str, Passage], options: SearchOptions
) -> list[Scored]:
    scored = normalised(raw, options.normalisation, complete=len(raw) < _POOL)
    scored = rerank(search, text, scored, passages, options.rerank)
    if not options.recency_boost and not options.authority_boost:
        return scored
    documents = search.tables.documents.metadata([passages[hit.id].document_id for hit in scored])
    return boosted(scored, {hit.id: documents[passages[hit.id].document_id] for hit in scored}, options)


def _hit(
    passage: Passage, scored: Scored, raw_score: float, weights: Mapping[str, float], also_in: Sequence[Citation]
) -> Hit:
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
        also_in=tuple(also_in),
        explanation=Explanation(parts=scored.parts, matched_terms=tuple(dict.fromkeys(map(str.lower, words)))),
    )
