"""Entities by the low-level keywords, relations by the high-level ones, and the passages that they cite."""

import heapq
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, zip_longest
from typing import NamedTuple

from retrieval.index.context import SearchContext
from retrieval.index.fusion import fuse_scores
from retrieval.records.answer import AnswerOptions, Keywords
from retrieval.records.graph import Fact, GraphTrace
from retrieval.stores.milvus import ENTITIES, RELATIONS, Among, Layout
from retrieval.stores.tables.relations import RelationRow
from retrieval.text.words import terms

_WEIGHTS = {"meaning": 0.6, "words": 0.4}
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
    in_scope = search.entities_in_scope
    among = None if in_scope is None else Among.shortest(in_scope, search.tables.entities.stats())
    low, high = keywords.low_level if by_entity else (), keywords.high_level if by_relation else ()
    with ThreadPoolExecutor(2) as pool:
        names = pool.submit(_matcher(search, ENTITIES, "name_sparse", low, count, among))
        sentences = pool.submit(_matcher(search, RELATIONS, "description_sparse", high, count, search.among_passages))
    seeds = [seed.id for seed in trace.seeds if by_entity and not options.ll_keywords]
    entities = [id_ for id_ in dict.fromkeys([*seeds, *names.result()]) if search.has_entity(id_)]
    facts = [fact for fact in trace.facts if fact.kind == "global" and by_relation and not options.hl_keywords]
    relations = [
        *_rows(search, [fact.steps[0].edge.id for fact in facts]),
        *_stated_by(search, sentences.result()),
    ]
    paths = [fact for fact in trace.facts if fact.kind == "local" and by_entity]
    return Found(entities[:count], _one_a_sentence(relations)[:count], paths)


def expand(search: SearchContext, question: str, found: Found, options: AnswerOptions) -> Found:
    """Add the entities' best relations and the relations' ends, and collect the passages behind them all."""
    arcs, mentions = search.stores.graph.neighbourhood(found.entities, found.entities, ())
    arcs = [arc for arc in arcs if arc.passage_id in search.scope]
    closeness = search.tables.vectors.cosines({arc.vector_key for arc in arcs}, search.embed([question])[0])
    matched = set(found.entities)
    worth = {
        arc.id: (closeness[arc.vector_key] + _BOTH_ENDS_BONUS * ({arc.source, arc.target} <= matched), arc.confidence)
        for arc in arcs
        if arc.vector_key in closeness
    }
    # Several relations share a sentence, so more are read than are kept.
    best = heapq.nlargest(4 * options.top_k, worth, key=lambda id_: (worth[id_], id_))
    around = _one_a_sentence(_rows(search, best))[: options.top_k]
    relations = _one_a_sentence(_in_turn(found.relations, around))
    ends = list(dict.fromkeys(end for row in found.relations for end in (row.source, row.target)))[: options.top_k]
    cited = chain(
        (link.passage_id for link in mentions),
        (row.passage_id for row in relations),
        (source.passage_id for path in found.paths for source in path.sources),
    )
    held = search.tables.passages.placements()
    live = frozenset(id_ for id_ in cited if id_ in held and id_ in search.scope)
    return Found(_in_turn(found.entities, ends), relations, found.paths, live)


def _matcher(
    search: SearchContext, layout: Layout, field: str, keywords: Sequence[str], count: int, among: Among | None
) -> Callable[[], list[str]]:
    """A hybrid search that another thread can run, since it no longer needs the catalog."""
    vectors, embedded = search.stores.vectors, search.embed(keywords)
    words = [search.tables.passages.idf(terms(keyword)) for keyword in keywords]

    def match() -> list[str]:
        nearest = vectors.nearest(layout, embedded, count, among)
        matching = vectors.matching(layout, field, words, count, among)
        fused = (fuse_scores({"meaning": a, "words": b}, _WEIGHTS) for a, b in zip(nearest, matching, strict=True))
        return _in_turn(*([scored.id for scored in ranking] for ranking in fused))[:count]

    return match


def _rows(search: SearchContext, ids: Sequence[str]) -> list[RelationRow]:
    rows = {row.id: row for row in search.tables.relations.get(ids)}
    return [rows[id_] for id_ in ids if id_ in rows]


def _stated_by(search: SearchContext, evidence_ids: Sequence[str]) -> list[RelationRow]:
    """In the order of the sentences, and the surest relation of each first."""
    rank = {id_: position for position, id_ in enumerate(evidence_ids)}
    rows = [row for row in search.tables.relations.with_evidence(evidence_ids) if row.passage_id in search.scope]
    return sorted(rows, key=lambda row: (rank[row.evidence_id], -row.confidence, row.id))


def _one_a_sentence(rows: Iterable[RelationRow]) -> list[RelationRow]:
    first: dict[str, RelationRow] = {}
    for row in rows:
        first.setdefault(row.sentence, row)
    return list(first.values())


def _in_turn[T](*rankings: Sequence[T]) -> list[T]:
    """The first of each, then the second of each, without repeats."""
    return list(dict.fromkeys(item for same_rank in zip_longest(*rankings) for item in same_rank if item is not None))
