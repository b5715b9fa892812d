"""Writing the catalog's rows to Milvus and FalkorDB, a batch at a time. Each step can be repeated."""

from collections import defaultdict
from collections.abc import Callable, Container, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import batched
from typing import Any

from retrieval.providers import bm25
from retrieval.stores.catalog import Catalog
from retrieval.stores.falkor import GraphIndex
from retrieval.stores.milvus import (
    ENTITIES,
    EVERYWHERE,
    MOST_TAGS,
    PASSAGES,
    RELATIONS,
    Layout,
    VectorIndex,
    section_id,
    type_tag,
)
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityRow
from retrieval.text.words import terms

Row = dict[str, Any]
# Steps that must be taken in order. Different lanes write to different places.
Lane = list[Callable[[Tables], None]]
_PASSAGES_A_BATCH = 200
_ENTITIES_A_BATCH = 2_000


def run_lanes(catalog: Catalog, lanes: Sequence[Lane], progress: Callable[[int, int], None]) -> None:
    """Side by side, so that rows are made while the stores take others. No step begins after a failure."""
    running: dict[Future[None], Lane] = {}
    total, ready = sum(map(len, lanes)), list(lanes)

    def take(step: Callable[[Tables], None]) -> None:
        with catalog.snapshot() as tables:
            step(tables)

    with ThreadPoolExecutor(len(lanes)) as threads:
        while ready or running:
            progress(total - sum(map(len, (*ready, *running.values()))) - len(running), total)
            running |= {threads.submit(take, lane[0]): lane[1:] for lane in ready if lane}
            ended = wait(running, return_when=FIRST_COMPLETED).done
            for step in ended:
                step.result()
            ready = [running.pop(step) for step in ended]


def vector_lanes(tables: Tables, vectors: VectorIndex, *, everything: bool) -> list[Lane]:
    """Fill empty collections with `everything`, or else bring what is pending up to date."""
    passage_ids, entity_ids = _ids(tables, everything)

    def lane(layout: Layout, rows: Callable[[Tables, Sequence[str]], list[Row]], ids: list[str], size: int) -> Lane:
        return [
            lambda _: vectors.delete(layout, () if everything else ids),
            *_batches(lambda batch, tables: vectors.insert(layout, rows(tables, batch)), ids, size),
            lambda _: vectors.flush(layout),
        ]

    return [
        lane(PASSAGES, passage_rows, passage_ids, _PASSAGES_A_BATCH),
        lane(ENTITIES, entity_rows, entity_ids, _ENTITIES_A_BATCH),
        lane(RELATIONS, relation_rows, passage_ids, _PASSAGES_A_BATCH),
    ]


def graph_lane(tables: Tables, graph: GraphIndex, *, everything: bool) -> Lane:
    """Fill an empty graph with `everything`, or else bring what is pending up to date."""
    passage_ids, entity_ids = _ids(tables, everything)

    def put_entities(ids: Sequence[str], tables: Tables) -> None:
        entities = tables.entities.get(ids)
        graph.put_entities(list(entities.values()))
        graph.delete_entities([id_ for id_ in ids if id_ not in entities])

    def put_passages(ids: Sequence[str], tables: Tables) -> None:
        held = list(tables.passages.vector_keys(ids))
        graph.add_passages(held, tables.mentions.in_passages(ids), tables.relations.in_passages(ids))

    return [
        lambda _: graph.delete_passages(() if everything else passage_ids),
        *_batches(put_entities, entity_ids, _ENTITIES_A_BATCH),
        *_batches(put_passages, passage_ids, _PASSAGES_A_BATCH),
    ]


def _ids(tables: Tables, everything: bool) -> tuple[list[str], list[str]]:
    if everything:
        return sorted(tables.passages.placements()), sorted(tables.entities.stats())
    return tables.pending.ids("passage"), tables.pending.ids("entity")


def _batches(put: Callable[[Sequence[str], Tables], None], ids: Sequence[str], size: int) -> Lane:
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


def entity_rows(tables: Tables, ids: Sequence[str]) -> list[Row]:
    entities = tables.entities.get(ids).values()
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


def relation_rows(tables: Tables, passage_ids: Sequence[str]) -> list[Row]:
    relations = tables.relations.in_passages(passage_ids)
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
