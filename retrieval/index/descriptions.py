"""Entities and relations as users see them: with their sources, and with nothing from outside the scope."""

from collections.abc import Sequence

from retrieval.index.scope import Scope
from retrieval.records.graph import Entity, Relation
from retrieval.stores.tables import Tables
from retrieval.stores.tables.relations import RelationRow


def describe_entities(tables: Tables, ids: Sequence[str], scope: Scope) -> dict[str, Entity]:
    """In the order given, without those that no passage in scope mentions."""
    rows = tables.entities.get(ids, scope.passages)
    citations = tables.passages.citations(filter(None, (row.description_passage_id for row in rows.values())))
    return {
        row.id: Entity(
            id=row.id,
            name=row.name,
            type=row.type,
            description=row.description,
            description_source=citations.get(row.description_passage_id or ""),
            aliases=row.aliases,
            passages=row.passages,
        )
        for row in (rows[id_] for id_ in ids if id_ in rows)
    }


def describe_relations(tables: Tables, rows: Sequence[RelationRow]) -> list[Relation]:
    citations = tables.passages.citations(row.passage_id for row in rows)
    return [
        Relation(
            id=row.id,
            source=row.source,
            target=row.target,
            type=row.type,
            directed=row.directed,
            description=row.sentence,
            confidence=row.confidence,
            citation=citations[row.passage_id],
            phrase=row.phrase,
            referents=row.referents,
        )
        for row in rows
    ]
