"""What an answer draws on: entities and relations by its keywords, their neighbours, and the best passages."""

import heapq
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from retrieval.graph.arcs import relation_ids
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.context import SearchContext
from retrieval.index.entities import match_entities, match_sentences
from retrieval.index.fusion import fuse, normalised, reciprocal_ranks
from retrieval.index.passages import semantic_search
from retrieval.question.question import Question, understand
from retrieval.question.wording import other_words
from retrieval.rank.reranking import rerank
from retrieval.rank.strategies import Ranking, hybrid, multihop
from retrieval.records.answer import AnswerOptions, Keywords
from retrieval.records.graph import Fact, GraphOptions, GraphTrace
from retrieval.records.search import SearchOptions
from retrieval.stores.tables.relations import RelationRow

BEST_CITED = 120
LEAST_SIMILARITY = 0.2
_HOTTEST = 20
_WEIGHTS = {"answer": 20.0, "closest": 1.0, "passages": 2.0, "cited": 1.0, "heat": 1.0, "relations": 0.5, "paths": 0.5}
# A relation between two entities that were both found says more than one that merely touches a hub.
_BOTH_ENDS_BONUS = 0.1


class Found(NamedTuple):
    """Each kind best first, and all of it within the filters."""

    entities: Sequence[str] = ()
    relations: Sequence[RelationRow] = ()
    paths: Sequence[Fact] = ()
    cited: frozenset[str] = frozenset()


def look_up(search: SearchContext, keywords: Keywords, trace: GraphTrace, options: AnswerOptions) -> Found:
    """The graph search's own seeds and facts come first, unless the caller chose the keywords."""
    by_entity, by_relation, count = options.mode != "global", options.mode != "local", options.top_k
    matches = match_entities(search, keywords.low_level if by_entity else (), count)
    seeds = [seed.id for seed in trace.seeds if by_entity and not options.ll_keywords]
    entities = list(dict.fromkeys([*seeds, *_together([match.id for match in best] for best in matches)]))
    sentences = match_sentences(search, keywords.high_level if by_relation else (), count, {})
    facts = [fact for fact in trace.facts if fact.kind == "global" and by_relation and not options.hl_keywords]
    relations = [*(fact.steps[0].edge.id for fact in facts), *_together([rows[0].id for rows in s] for s in sentences)]
    paths = list(dict.fromkeys([*trace.paths[:1], *(fact for fact in trace.facts if fact.kind == "local")]))
    return Found(entities[:count], _one_a_sentence(search, relations)[:count], paths if by_entity else ())


def expand(search: SearchContext, question: Question, found: Found, options: AnswerOptions) -> Found:
    """Add the entities' best relations and the relations' ends, and collect the passages behind them all."""
    graph = WeightedGraph(search, question, GraphOptions())
    matched = graph.adjacency.numbered(found.entities).tolist()
    arcs, mentions = graph.neighbourhood(matched, matched)
    fit = arcs["similarity"] + _BOTH_ENDS_BONUS * np.isin(arcs["there"], matched)
    worth = dict(zip(relation_ids(arcs), zip(fit.tolist(), arcs["confidence"].tolist(), strict=True), strict=True))
    # Several relations share a sentence, so more are read than are kept.
    best = heapq.nlargest(4 * options.top_k, worth, key=lambda id_: (worth[id_], id_))
    around = _one_a_sentence(search, best)[: options.top_k]
    relations = _one_a_sentence(search, _together([row.id for row in rows] for rows in (found.relations, around)))
    ends = list(dict.fromkeys(end for row in found.relations for end in (row.source, row.target)))[: options.top_k]
    cited = chain(
        graph.adjacency.named(mentions["there"]),
        (row.passage_id for row in relations),
        (source.passage_id for path in found.paths for source in path.sources),
    )
    return Found(_together([found.entities, ends]), relations, found.paths, frozenset(cited))


def rank_cited(search: SearchContext, question: str, cited: Collection[str]) -> dict[str, float]:
    """Milvus ranks them, since 10,000 vectors would overrun a gRPC message on their way here."""
    nearest = semantic_search(search.within(search.scope.narrowed(cited)), question, BEST_CITED)
    return {id_: similarity for id_, similarity in nearest.items() if similarity >= LEAST_SIMILARITY}


def rank_passages(
    search: SearchContext,
    question: Question,
    trace: GraphTrace,
    found: Found,
    cited: Mapping[str, float],
    options: AnswerOptions,
    matching: SearchOptions,
) -> Ranking:
    """The mode's rankings, fused. The passages that the answer was read in, or its link is stated in, come first."""
    limit = max(BEST_CITED, options.chunk_top_k)
    widened = (
        understand(search, question.text, asked=question.asked, expansions=others)
        if (others := other_words(question.text))
        else question
    )
    strategy = {"naive": hybrid, "mix": multihop}.get(options.mode)
    direct = strategy(search, widened, matching, limit) if strategy else Ranking(())
    link = [path for path in found.paths[:1] if path.strength != "weak" and (question.linked or path.answers)]
    sources = [*(reading.citation for reading in trace.readings), *(s for path in link for s in path.sources)]
    sources += [cell.citation for cell in (trace.superseded, *trace.matches) if cell and cell.citation]
    hottest = trace.passages[:_HOTTEST] if options.mode not in ("global", "naive") else ()
    rankings: dict[str, Iterable[str]] = {
        "answer": (source.passage_id for source in sources),
        "closest": (reading.citation.passage_id for reading in trace.closest),
        "passages": (scored.id for scored in direct.passages),
        "cited": cited,
        "heat": (node.citation.passage_id for node in hottest),
        "relations": (row.passage_id for row in found.relations if row.passage_id in cited),
        "paths": (source.passage_id for path in found.paths for source in path.sources),
    }
    fused = fuse({name: reciprocal_ranks(ids) for name, ids in rankings.items()}, _WEIGHTS)[:limit]
    if options.rerank != "none":
        passages = search.tables.passages.get(scored.id for scored in fused)
        fused = rerank(search, question.text, normalised(fused, "minmax", complete=True), passages, options.rerank)
    return Ranking(fused, direct.chains)


def _together(rankings: Iterable[Sequence[str]]) -> list[str]:
    return [scored.id for scored in fuse({str(n): reciprocal_ranks(ids) for n, ids in enumerate(rankings)})]


def _one_a_sentence(search: SearchContext, relation_ids: Sequence[str]) -> list[RelationRow]:
    rows, first = {row.id: row for row in search.tables.relations.get(relation_ids)}, dict[str, RelationRow]()
    for row in (rows[id_] for id_ in relation_ids if id_ in rows):
        first.setdefault(row.sentence, row)
    return list(first.values())
