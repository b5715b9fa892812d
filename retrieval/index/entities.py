"""Hybrid look-up of entities, and of the sentences that back relations, within a search's scope.

Milvus is asked at once, and its hits are ranked when they are read. Meanwhile the caller can do something else.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import batched

from retrieval.index.context import SearchContext
from retrieval.index.fusion import Scored, fuse, shares_of_best
from retrieval.index.scope import among_passages
from retrieval.providers import bm25
from retrieval.providers.embedder import Vectors
from retrieval.stores.index_rows import name_weights, sentence_weights
from retrieval.stores.milvus import ENTITIES, EVERYWHERE, RELATIONS, Among, Hits, type_tag
from retrieval.stores.tables.entities import EntityRow
from retrieval.stores.tables.relations import RelationRow
from retrieval.text.words import terms

_ENTITY_WEIGHTS = {"meaning": 0.55, "name": 0.35, "description": 0.1}
# A sentence alone may match by chance; its passage says whether it is on the subject.
_SENTENCE_WEIGHTS = {"meaning": 0.4, "words": 0.25, "passage": 0.35}
# Below this cosine, a name that shares no word with the text is merely the least unlike it.
_LEAST_SIMILARITY = 0.5
# Only the first few sentences are usually read, and each backs several relations.
_SENTENCES_A_READ = 8


def match_entities(
    search: SearchContext,
    texts: Sequence[str],
    count: int,
    types: Collection[str] = (),
    excluded: Collection[str] = (),
) -> Iterator[list[Scored]]:
    """For each text, the entities that fit it by name, meaning or description, best first."""
    tables, vectors, among = search.tables, search.stores.vectors, _among(search, types, excluded)
    embedded, words = search.embed(texts), [tables.passages.idf(terms(text)) for text in texts]
    nearest = vectors.nearest(ENTITIES, embedded, count, among)
    by_name = vectors.matching(ENTITIES, "name_sparse", words, count, among)
    by_description = vectors.matching(ENTITIES, "description_sparse", words, count, among)
    return _ranked_entities(search, embedded, words, nearest, by_name, by_description)


def match_sentences(
    search: SearchContext, texts: Sequence[str], count: int, passage_scores: Mapping[str, float]
) -> Iterator[Iterator[list[RelationRow]]]:
    """For each text, its best sentences, each as the relations that it backs, the surest first."""
    tables, vectors, among = search.tables, search.stores.vectors, search.among_passages
    embedded, words = search.embed(texts), [tables.passages.idf(terms(text)) for text in texts]
    nearest = vectors.nearest(RELATIONS, embedded, count, among)
    matching = vectors.matching(RELATIONS, "description_sparse", words, count, among)
    return (
        _ranked_sentences(search, vector, idf, {*near, *matched}, passage_scores)
        for vector, idf, near, matched in zip(embedded, words, nearest, matching, strict=True)
    )


def _ranked_entities(
    search: SearchContext, embedded: Vectors, words: Sequence[Mapping[str, float]], *hits: Hits
) -> Iterator[list[Scored]]:
    tables, (nearest, by_name, by_description) = search.tables, map(list, hits)
    found = set(filter(search.has_entity, set().union(*nearest, *by_name, *by_description)))
    rows = {} if search.scope.passages is None else tables.entities.get(found)
    renamed, cosines = _otherwise_named_in_scope(search, rows), tables.vectors.of_names(found, embedded)
    undescribed = {id_ for id_, row in rows.items() if (row.description_passage_id or "") not in search.scope}
    for at, (idf, near, names, descriptions) in enumerate(zip(words, nearest, by_name, by_description, strict=True)):
        meaning = {id_: cosines[id_][at] for id_ in (*near, *names, *descriptions) if id_ in cosines}
        # The index knows an entity by names that may come from passages out of scope.
        for id_, row in ((id_, renamed[id_]) for id_ in meaning if id_ in renamed):
            meaning[id_] = tables.vectors.cosines([row.vector_key], embedded[at])[row.vector_key]
            names.pop(id_, None)
            if score := bm25.inner_product(idf, name_weights(row)):
                names[id_] = score
        rankings = {
            "meaning": meaning,
            "name": {id_: names[id_] for id_ in names.keys() & meaning},
            "description": {id_: descriptions[id_] for id_ in (descriptions.keys() & meaning) - undescribed},
        }
        fused = fuse({name: shares_of_best(scores) for name, scores in rankings.items()}, _ENTITY_WEIGHTS)
        yield [match for match in fused if len(match.parts) > 1 or meaning[match.id] >= _LEAST_SIMILARITY]


def _ranked_sentences(
    search: SearchContext, vector: Vectors, idf: Mapping[str, float], ids: set[str], passage_scores: Mapping[str, float]
) -> Iterator[list[RelationRow]]:
    rows = {row.id: row for row in search.tables.relations.evidence(ids) if row.passage_id in search.scope}
    cosines = search.tables.vectors.cosines({row.vector_key for row in rows.values()}, vector)
    rankings = {
        "meaning": {id_: cosines[row.vector_key] for id_, row in rows.items()},
        "words": {id_: bm25.inner_product(idf, sentence_weights(row.sentence, idf)) for id_, row in rows.items()},
        "passage": {id_: passage_scores.get(row.passage_id, 0.0) for id_, row in rows.items()},
    }
    fused = fuse({name: shares_of_best(scores) for name, scores in rankings.items()}, _SENTENCE_WEIGHTS)
    for some in batched(fused, _SENTENCES_A_READ):
        backed: dict[str, list[RelationRow]] = {scored.id: [] for scored in some}
        for row in sorted(search.tables.relations.with_evidence(backed), key=lambda r: (-r.confidence, r.id)):
            backed[row.evidence_id].append(row)
        yield from backed.values()


def _otherwise_named_in_scope(search: SearchContext, rows: Mapping[str, EntityRow]) -> dict[str, EntityRow]:
    if not rows:
        return {}
    seen = search.tables.entities.get([id_ for id_, row in rows.items() if row.aliases], search.scope.passages)
    return {id_: row for id_, row in seen.items() if (row.name, row.aliases) != (rows[id_].name, rows[id_].aliases)}


def _among(search: SearchContext, types: Collection[str], excluded: Collection[str]) -> Among:
    """By the places that mention an entity, so that a filter is as long for a million entities as for ten."""
    tables, tags = search.tables, [list(map(type_tag, types))] if types else []
    places = search.among_passages
    if places := among_passages(tables, search.scope, sides=[True]) if places and places.inverted else places:
        tags.append([EVERYWHERE, *places.documents, *places.sections, *places.ids])
    return Among([id_ for id_ in excluded if id_ in tables.entities.stats()], inverted=True, tags=tags)
