"""Users' corrections to the graph. Each is a row in a log, so it can be undone and outlives re-indexing."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from retrieval.errors import InputError
from retrieval.ingest.embedding import embed_missing
from retrieval.records.base import composed_text, no_progress, one_line
from retrieval.records.edits import Edit
from retrieval.resources import Resources
from retrieval.stores.change import changing
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityRow
from retrieval.stores.tables.mentions import resolve
from retrieval.stores.tables.vectors import name_text
from retrieval.text.keys import entity_key

_LONGEST_NAME = 300


class Curator:
    """Entities are given by id or by name."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def edits(self) -> list[Edit]:
        with self._resources.catalog.snapshot() as tables:
            return tables.edits.all()

    def entity_id(self, entity: str) -> str:
        with self._resources.catalog.snapshot() as tables:
            return _entity(tables, entity).id

    def merge(self, entity: str, into: str) -> Edit:
        with self._editing() as tables:
            merged, kept = _entity(tables, entity), _entity(tables, into)
            if merged.id == kept.id:
                raise InputError(f"{entity!r} and {into!r} are one entity already.")
            return tables.edits.add("merge", merged.key, kept.key, f"Merged “{merged.name}” into “{kept.name}”")

    def rename(self, entity: str, name: str) -> Edit:
        name = one_line(name)
        if not 0 < len(name) <= _LONGEST_NAME:
            raise InputError(f"An entity's name must have 1 to {_LONGEST_NAME} characters.")
        resources = self._resources
        with resources.writer(no_progress):
            with resources.catalog.snapshot() as tables:
                row, namesake, embedder = _entity(tables, entity), _named(tables, name), resources.embedder(tables)
            if namesake is not None and namesake.id != row.id:
                raise InputError(f"There is already an entity called “{namesake.name}”. Merge the two instead.")
            embed_missing(resources.catalog, embedder, [name_text(name)], no_progress)
            with changing(resources.catalog) as change:
                return change.tables.edits.add("rename", row.key, name, f"Renamed “{row.name}” to “{name}”")

    def split(self, entity: str, document_ids: Collection[str]) -> Edit:
        """Make what these documents call by the entity's name an entity of its own, as for a namesake."""
        with self._editing() as tables:
            row = _entity(tables, entity)
            mentioning = tables.mentions.documents_of(row.id)
            if not set(document_ids) or not set(document_ids) < mentioning:
                raise InputError(f"To split “{row.name}”, choose some of the documents that mention it, but not all.")
            titles = ", ".join(tables.documents.all()[id_].label for id_ in sorted(set(document_ids)))
            summary = f"Split off “{row.name}” in {titles}"
            return tables.edits.add("split", row.key, " ".join(sorted(set(document_ids))), summary)

    def hide_entity(self, entity: str) -> Edit:
        with self._editing() as tables:
            row = _entity(tables, entity)
            return tables.edits.add("hide entity", row.key, "", f"Hid “{row.name}”")

    def hide_relation(self, relation_id: str) -> Edit:
        with self._editing() as tables:
            found, signature = tables.relations.get([relation_id]), tables.relations.signature(relation_id)
            if not found or signature is None:
                raise InputError(f"The graph has no relation with the id {relation_id!r}. It may be hidden already.")
            relation = found[0]
            ends = tables.entities.get([relation.source, relation.target])
            wording = relation.phrase or relation.type
            summary = f"Hid the relation “{ends[relation.source].name} {wording} {ends[relation.target].name}”"
            return tables.edits.add("hide relation", signature, "", summary)

    def undo(self, edit_id: int | None = None) -> Edit:
        """Take back one edit, by default the last."""
        with self._editing() as tables:
            edits = [edit for edit in tables.edits.all() if edit_id in (None, edit.id)]
            if not edits:
                raise InputError("There is no edit to undo." if edit_id is None else f"There is no edit {edit_id}.")
            tables.edits.delete(edits[-1].id)
            return edits[-1]

    @contextmanager
    def _editing(self) -> Iterator[Tables]:
        with self._resources.writer(no_progress), changing(self._resources.catalog) as change:
            yield change.tables


def _entity(tables: Tables, name_or_id: str) -> EntityRow:
    name_or_id = composed_text(name_or_id)
    row = tables.entities.get([name_or_id]).get(name_or_id) or _named(tables, name_or_id)
    if row is None:
        raise InputError(f"There is no entity with the name or id {name_or_id!r}. `hoplight entities` lists them.")
    return row


def _named(tables: Tables, name: str) -> EntityRow | None:
    key = entity_key(name)
    renamed = [id_ for id_, new_name in tables.entities.renames().items() if entity_key(new_name) == key]
    ids = [*renamed, resolve(key, tables.edits.redirects()) or ""]
    rows = tables.entities.get(ids)
    return next((rows[id_] for id_ in ids if id_ in rows), None)
