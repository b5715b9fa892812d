"""The catalog's rows, in the shape of Milvus's collections."""

from collections.abc import Container, Sequence
from typing import Any

from retrieval.providers import bm25
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityRow
from retrieval.stores.tables.relations import RelationRow
from retrieval.text.words import terms

Row = dict[str, Any]


def passage_rows(tables: Tables, ids: Sequence[str]) -> list[Row]:
    vectors, passage_terms = tables.passages.vectors(ids), tables.passages.terms(ids)
    return [
        passage.model_dump(include={"id", "content", "source", "original_document", "author", "document_id"})
        | {
            "content_embedding": vectors[id_],
            "content_sparse": passage_terms[id_].weights(),
            "fields_sparse": passage_terms[id_].field_weights(),
        }
        for id_, passage in tables.passages.get(ids).items()
    ]


def entity_rows(tables: Tables, entities: Sequence[EntityRow]) -> list[Row]:
    vectors = tables.vectors.get(entity.vector_key for entity in entities)
    return [
        {
            "id": entity.id,
            "graph_id": entity.id,
            "name": entity.name,
            "type": entity.type,
            "description": entity.description,
            "name_embedding": vectors[entity.vector_key],
            "name_sparse": _name_weights(entity),
            # Any other entity's description is just a sentence that uses it.
            "description_sparse": sentence_weights(entity.description) if entity.defined else {},
        }
        for entity in entities
    ]


def relation_rows(tables: Tables, relations: Sequence[RelationRow]) -> list[Row]:
    surest = {relation.evidence_id: relation for relation in sorted(relations, key=lambda r: (r.confidence, r.id))}
    vectors = tables.vectors.get(relation.vector_key for relation in surest.values())
    return [
        {
            "id": relation.evidence_id,
            "source_entity_id": relation.source,
            "target_entity_id": relation.target,
            "relation_type": relation.type,
            "description": relation.sentence,
            "passage_id": relation.passage_id,
            "description_embedding": vectors[relation.vector_key],
            "description_sparse": sentence_weights(relation.sentence),
        }
        for relation in surest.values()
    ]


def sentence_weights(sentence: str, only: Container[str] | None = None) -> dict[str, float]:
    return bm25.term_weights(terms(sentence), bm25.AVERAGE_LENGTHS["sentence"], only)


def _name_weights(entity: EntityRow) -> dict[str, float]:
    """Each spelling is weighed alone, so that having many aliases costs an entity nothing."""
    weights: dict[str, float] = {}
    for name in (*entity.aliases, entity.name):
        weights |= bm25.term_weights(terms(name), bm25.AVERAGE_LENGTHS["name"])
    return weights
