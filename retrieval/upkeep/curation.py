"""Users' corrections to the graph. Each is a row in a log, so it can be undone and outlives re-indexing."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from retrieval.errors import InputError
from retrieval.ingest.embedding import embed_missing
from retrieval.records.base import composed_text, no_progress
from retrieval.records.edits import Duplicate, Edit
from retrieval.records.extraction import CONCEPT, UNTYPED_NAME, VALUE_TYPES
from retrieval.resources import Resources
from retrieval.stores.change import changing
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityRow
from retrieval.stores.tables.mentions import resolve
from retrieval.stores.tables.vectors import name_text
from retrieval.text.keys import WORDS, entity_key

_LONGEST_NAME = 300
# More entities than this with one form are a family of names, not spellings of one.
_MOST_ALIKE = 3
_SHORTEST_MISSPELT = 8


class Curator:
    """Entities are given by id or by name."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources

    def edits(self) -> list[Edit]:
        with self._resources.catalog.reading() as tables:
            return tables.edits.all()

    def entity_id(self, entity: str) -> str:
        with self._resources.catalog.reading() as tables:
            return _entity(tables, entity).id

    def merge(self, entity: str, into: str) -> Edit:
        with self._editing() as tables:
            merged, kept = _entity(tables, entity), _entity(tables, into)
            if merged.id == kept.id:
                raise InputError(f"{entity!r} and {into!r} are one entity already.")
            return tables.edits.add("merge", merged.key, kept.key, f"Merged “{merged.name}” into “{kept.name}”")

    def rename(self, entity: str, name: str) -> Edit:
        name = " ".join(composed_text(name).split())
        if not 0 < len(name) <= _LONGEST_NAME:
            raise InputError(f"An entity's name must have 1 to {_LONGEST_NAME} characters.")
        resources = self._resources
        with resources.writer(no_progress):
            with resources.catalog.reading() as tables:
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

    def duplicates(self, entity: str | None = None, limit: int = 50) -> list[Duplicate]:
        """Pairs that may be one entity, the most mentioned first; with `entity`, only its own."""
        with self._resources.catalog.reading() as tables:
            wanted = None if entity is None else _entity(tables, entity).id
            pairs = tables.cache.get("duplicates", lambda: _duplicates(tables.entities.all()))
        return [pair for pair in pairs if wanted in (None, pair.entity_id, pair.into_id)][:limit]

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


def _duplicates(rows: Sequence[EntityRow]) -> list[Duplicate]:
    """`rows` come the most mentioned first. Two are alike when one's key is a form of the other's."""
    rows = [row for row in rows if row.type not in VALUE_TYPES and "@" not in row.key]
    rank = {row.key: position for position, row in enumerate(rows)}
    alike: defaultdict[tuple[str, str], list[EntityRow]] = defaultdict(list)
    for row in rows:
        for reason, form, is_a_key in set(_forms(row)):
            if is_a_key and form in rank and not alike[reason, form]:
                alike[reason, form].append(rows[rank[form]])
            if not is_a_key or form in rank:
                alike[reason, form].append(row)
    pairs = {}
    for (reason, _), group in sorted(alike.items()):
        for other in group[1:] if len(group) <= _MOST_ALIKE else ():
            into, row = sorted((group[0], other), key=lambda each: rank[each.key])
            types = {into.type, row.type}
            if row.id != into.id and (len(types) == 1 or (UNTYPED_NAME in types and CONCEPT not in types)):
                pairs[rank[into.key], rank[row.key]] = Duplicate(
                    entity_id=row.id, name=row.name, into_id=into.id, into_name=into.name, reason=reason
                )
    return [pairs[ranks] for ranks in sorted(pairs)]


def _forms(row: EntityRow) -> Iterator[tuple[str, str, bool]]:
    """Each with the reason to give, and whether it must be another entity's whole key."""
    words = row.key.split()
    yield "They differ only in spaces", "".join(words), False
    if row.type == CONCEPT:
        return
    if len(words) > 2:
        yield "One is the other's initials", "".join(w[0] for w in words if w not in WORDS["function"]), True
    if len(words) > 1 and row.type in ("person", "organisation"):
        shorter = {words[-1], f"{words[0]} {words[-1]}"} if row.type == "person" else {" ".join(words[:-1])}
        yield from (("One is short for the other", form, True) for form in shorter - {row.key})
    if len(row.key) >= _SHORTEST_MISSPELT and all(len(word) > 3 and word.isalpha() for word in words):
        for cut in range(len(row.key) + 1):
            yield "They differ by one letter", row.key[:cut] + row.key[cut + 1 :], False
