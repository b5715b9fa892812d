"""Writing the catalog's rows to Milvus and FalkorDB, a batch at a time. Each step can be repeated."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from functools import partial
from itertools import batched
from typing import Any

from retrieval.providers import bm25
from retrieval.stores.falkor import GraphIndex
from retrieval.stores.milvus import (
    ENTITIES,
    EVERYWHERE,
    MOST_TAGS,
    PASSAGES,
    RELATIONS,
    VectorIndex,
    section_id,
    type_tag,
)
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityRow
from retrieval.stores.tables.relations import RelationRow
from retrieval.text.words import terms

Row = dict[str, Any]
IndexStep = Callable[[], None]
_PASSAGES_A_BATCH = 200
_ENTITIES_A_BATCH = 2_000


def vector_steps(tables: Tables, vectors: VectorIndex, *, everything: bool) -> list[IndexStep]:
    """Fill empty collections with `everything`, or else bring what is pending up to date."""
    passage_ids, entity_ids = _ids(tables, everything)

    def delete() -> None:
        for layout, ids in ((PASSAGES, passage_ids), (RELATIONS, passage_ids), (ENTITIES, entity_ids)):
            vectors.delete(layout, ids)

    def put_entities(ids: Sequence[str]) -> None:
        vectors.insert(ENTITIES, entity_rows(tables, list(tables.entities.get(ids).values())))

    def put_passages(ids: Sequence[str]) -> None:
        vectors.insert(PASSAGES, passage_rows(tables, ids))
        vectors.insert(RELATIONS, relation_rows(tables, tables.relations.in_passages(ids)))

    steps = _batches(put_entities, entity_ids, _ENTITIES_A_BATCH)
    steps += _batches(put_passages, passage_ids, _PASSAGES_A_BATCH)
    return [*steps, vectors.flush] if everything else [delete, *steps, vectors.flush]


def graph_steps(tables: Tables, graph: GraphIndex, *, everything: bool) -> list[IndexStep]:
    """Fill an empty graph with `everything`, or else bring what is pending up to date."""
    passage_ids, entity_ids = _ids(tables, everything)

    def put_entities(ids: Sequence[str]) -> None:
        entities = tables.entities.get(ids)
        graph.put_entities(list(entities.values()))
        graph.delete_entities([id_ for id_ in ids if id_ not in entities])

    def put_passages(ids: Sequence[str]) -> None:
        held = list(tables.passages.vector_keys(ids))
        graph.add_passages(held, tables.mentions.in_passages(ids), tables.relations.in_passages(ids))

    steps = _batches(put_entities, entity_ids, _ENTITIES_A_BATCH)
    steps += _batches(put_passages, passage_ids, _PASSAGES_A_BATCH)
    return steps if everything else [partial(graph.delete_passages, passage_ids), *steps]


def _ids(tables: Tables, everything: bool) -> tuple[list[str], list[str]]:
    if everything:
        return sorted(tables.passages.placements()), sorted(tables.entities.stats())
    return tables.pending.ids("passage"), tables.pending.ids("entity")


def _batches(put: Callable[[Sequence[str]], None], ids: Sequence[str], size: int) -> list[IndexStep]:
    return [partial(put, batch) for batch in batched(ids, size)]


def passage_rows(tables: Tables, ids: Sequence[str]) -> list[Row]:
    vectors, passage_terms = tables.passages.vectors(ids), tables.passages.terms(ids)
    return [
        passage.model_dump(include={"id", "content", "source", "original_document", "author", "document_id"})
        | {
            "section_id": section_id(passage.document_id, passage.headings),
            "content_embedding": vectors[id_],
            "content_sparse": passage_terms[id_].weights(),
            "fields_sparse": passage_terms[id_].field_weights(),
        }
        for id_, passage in tables.passages.get(ids).items()
    ]


def entity_rows(tables: Tables, entities: Sequence[EntityRow]) -> list[Row]:
    vectors = tables.vectors.get(entity.vector_key for entity in entities)
    places = _places(tables, [entity.id for entity in entities if entity.passages < MOST_TAGS])
    return [
        {
            "id": entity.id,
            "graph_id": entity.id,
            "name": entity.name,
            "type": entity.type,
            "description": entity.description,
            "tags": [type_tag(entity.type), *places.get(entity.id, [EVERYWHERE])],
            "name_embedding": vectors[entity.vector_key],
            "name_sparse": name_weights(entity),
            # Any other entity's description is just a sentence that uses it.
            "description_sparse": sentence_weights(entity.description) if entity.defined else {},
        }
        for entity in entities
    ]


def _places(tables: Tables, entity_ids: Sequence[str]) -> dict[str, list[str]]:
    """The documents, sections and passages that mention each entity, for those whose places fit in a row."""
    links, places = tables.mentions.of_entities(entity_ids), defaultdict[str, set[str]](set)
    placed = {
        id_: (id_, place.document_id, section_id(*place))
        for id_, place in tables.passages.placements_of({link.passage_id for link in links}).items()
    }
    for link in links:
        places[link.entity_id].update(placed[link.passage_id])
    return {id_: sorted(tags) for id_, tags in places.items() if len(tags) < MOST_TAGS}


def relation_rows(tables: Tables, relations: Sequence[RelationRow]) -> list[Row]:
    surest = {relation.evidence_id: relation for relation in sorted(relations, key=lambda r: (r.confidence, r.id))}
    vectors = tables.vectors.get(relation.vector_key for relation in surest.values())
    passages = tables.passages.get(relation.passage_id for relation in surest.values())
    sections = {id_: section_id(passage.document_id, passage.headings) for id_, passage in passages.items()}
    return [
        {
            "id": relation.evidence_id,
            "source_entity_id": relation.source,
            "target_entity_id": relation.target,
            "relation_type": relation.type,
            "description": relation.sentence,
            "passage_id": relation.passage_id,
            "document_id": passages[relation.passage_id].document_id,
            "section_id": sections[relation.passage_id],
            "description_embedding": vectors[relation.vector_key],
            "description_sparse": sentence_weights(relation.sentence),
        }
        for relation in surest.values()
    ]


def sentence_weights(sentence: str, only: Container[str] | None = None) -> dict[str, float]:
    return bm25.term_weights(terms(sentence), bm25.AVERAGE_LENGTHS["sentence"], only)


def name_weights(entity: EntityRow) -> dict[str, float]:
    """Each spelling is weighed alone, so that having many aliases costs an entity nothing."""
    weights: dict[str, float] = {}
    for name in (*entity.aliases, entity.name):
        weights |= bm25.term_weights(terms(name), bm25.AVERAGE_LENGTHS["name"])
    return weights
