"""Global search: hybrid search on the sentences that describe relations, anywhere in the library."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor, Future

from retrieval.graph.edges import Arcs, relation_ids
from retrieval.graph.weighing import Weigher
from retrieval.index.context import SearchContext
from retrieval.index.fusion import fuse_scores
from retrieval.providers import bm25
from retrieval.stores.falkor import Arc
from retrieval.stores.index_rows import sentence_weights
from retrieval.stores.milvus import RELATIONS
from retrieval.stores.tables.relations import RelationRow
from retrieval.text.words import terms

RELATIONS_A_SUB_QUERY = 5
_CANDIDATES = 25
# A sentence alone may match by chance; its passage says whether it is on the subject.
_WEIGHTS = {"semantic": 0.4, "keyword": 0.25, "passage": 0.35}


def start_global_search(context: SearchContext, themes: Sequence[str], pool: Executor) -> Future[list[set[str]]]:
    """Ask Milvus for each theme's candidate sentences, while the caller works on the sub-graph."""
    vectors, among = context.stores.vectors, context.among_passages
    embedded, words = context.embed(themes), [context.tables.passages.idf(terms(theme)) for theme in themes]

    def candidates() -> list[set[str]]:
        nearest = vectors.nearest(RELATIONS, embedded, _CANDIDATES, among)
        matching = vectors.matching(RELATIONS, "description_sparse", words, _CANDIDATES, among)
        return [{*near, *matched} for near, matched in zip(nearest, matching, strict=True)]

    return pool.submit(candidates)


def global_hits(
    context: SearchContext,
    weigher: Weigher,
    candidates: Mapping[str, set[str]],
    passage_scores: Mapping[str, float],
    shown: set[str],
) -> list[Arcs]:
    """The relations of each theme's best sentences, without repeats or sentences that are `shown` already."""
    hits: list[Arcs] = []
    seen = set(shown)
    for theme, evidence_ids in candidates.items():
        rows = context.tables.relations.with_evidence(evidence_ids)
        sentences = {row.id: row for row in rows}
        arcs, by_sentence, stated = weigher.weigh([_arc(row) for row in rows]), defaultdict(list), {}
        for index, id_ in enumerate(relation_ids(arcs)):
            by_sentence[sentences[id_].evidence_id].append(index)
            stated[sentences[id_].evidence_id] = sentences[id_]
        similarity = context.tables.vectors.cosines({row.vector_key for row in rows}, context.embed([theme])[0])
        words = context.tables.passages.idf(terms(theme))
        rankings = {
            "semantic": {id_: similarity[row.vector_key] for id_, row in stated.items()},
            "keyword": {
                id_: bm25.inner_product(words, sentence_weights(row.sentence, words)) for id_, row in stated.items()
            },
            "passage": {id_: passage_scores.get(row.passage_id, 0.0) for id_, row in stated.items()},
        }
        wanted = len(hits) + RELATIONS_A_SUB_QUERY
        for scored in fuse_scores(rankings, _WEIGHTS):
            if len(hits) < wanted and stated[scored.id].sentence not in seen:
                seen.add(stated[scored.id].sentence)
                hits.append(arcs.take(by_sentence[scored.id]))
    return hits


def _arc(row: RelationRow) -> Arc:
    return Arc(row.id, row.source, row.target, row.passage_id, row.vector_key, row.confidence, row.type)
