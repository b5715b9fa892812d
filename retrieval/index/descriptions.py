"""Entities and relations as users see them: with their sources, and with nothing from outside the scope."""

from collections.abc import Mapping, Sequence
from typing import Any

from retrieval.index.scope import Scope
from retrieval.records.documents import Citation
from retrieval.records.graph import Entity, Relation
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityRow
from retrieval.stores.tables.relations import RelationRow


def describe_entities(tables: Tables, ids: Sequence[str], scope: Scope) -> dict[str, Entity]:
    """In the order given, without those that no passage in scope mentions."""
    rows = tables.entities.get(ids, scope.passages)
    citations = tables.passages.citations(filter(None, (row.description_passage_id for row in rows.values())))
    return {id_: Entity(**entity_fields(rows[id_], citations)) for id_ in ids if id_ in rows}


def describe_relations(tables: Tables, rows: Sequence[RelationRow]) -> list[Relation]:
    citations = tables.passages.citations(row.passage_id for row in rows)
    return [Relation(**relation_fields(row, citations)) for row in rows]


def entity_fields(row: EntityRow, citations: Mapping[str, Citation]) -> dict[str, Any]:
    return {
        "id": row.id,
        "name": row.name,
        "type": row.type,
        "description": row.description,
        "description_source": citations.get(row.description_passage_id or ""),
        "aliases": row.aliases,
        "passages": row.passages,
    }


def relation_fields(row: RelationRow, citations: Mapping[str, Citation]) -> dict[str, Any]:
    return {
        "id": row.id,
        "source": row.source,
        "target": row.target,
        "type": row.type,
        "directed": row.directed,
        "description": row.sentence,
        "confidence": row.confidence,
        "citation": citations[row.passage_id],
        "phrase": row.phrase,
        "referents": row.referents,
    }
