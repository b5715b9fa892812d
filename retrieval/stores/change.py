"""A change to documents or the graph: one transaction that keeps every derived table right."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from retrieval.stores.catalog import Catalog
from retrieval.stores.tables import Tables
from retrieval.stores.tables.documents import StoredDocument
from retrieval.stores.tables.edits import work_out_redirects
from retrieval.stores.tables.mentions import resolve
from retrieval.stores.tables.passages import NewPassage


class Change:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._redirects = tables.edits.redirects()
        self._hidden_relations = tables.edits.hidden_relations()
        self._renames = tables.entities.renames()
        self._entities: set[str] = set()

    def put_document(
        self, document: StoredDocument, passages: Sequence[NewPassage], original: bytes | None, *, afresh: bool = False
    ) -> None:
        """Add the document, or replace it. Unless `afresh`, passages that are as they were stay untouched."""
        tables = self.tables
        old = tables.passages.digests(document.id)
        kept = set() if afresh else {passage.id for passage in passages if old.get(passage.id) == passage.digest}
        self._delete_passages([id_ for id_ in old if id_ not in kept])
        fresh = [passage for passage in passages if passage.id not in kept]
        tables.passages.insert(document.id, fresh)
        tables.passages.place(passages)
        tables.mentions.insert(fresh, self._redirects)
        tables.relations.insert(fresh, self._redirects, self._hidden_relations)
        self._note_passages([passage.id for passage in fresh])
        entities = {mention.key for passage in passages for mention in passage.extraction.mentions}
        relations = sum(len(passage.extraction.relations) for passage in passages)
        tables.documents.put(document, (len(passages), len(entities), relations), original)

    def delete_document(self, document_id: str) -> None:
        self._delete_passages(list(self.tables.passages.digests(document_id)))
        self.tables.documents.delete(document_id)

    def finish(self) -> None:
        tables = self.tables
        self._apply_redirects()
        if (hidden := tables.edits.hidden_relations()) != self._hidden_relations:
            tables.pending.add("passage", tables.relations.hide_exactly(hidden))
        self._entities.update(id_ for id_, _ in tables.entities.renames().items() ^ self._renames.items())
        tables.pending.add("entity", tables.entities.refresh(self._entities))
        tables.meta.touch()

    def _delete_passages(self, ids: list[str]) -> None:
        if ids:
            self._note_passages(ids)
            self.tables.relations.delete(ids)
            self.tables.mentions.delete(ids)
            self.tables.passages.delete(ids)

    def _note_passages(self, ids: list[str]) -> None:
        self.tables.pending.add("passage", ids)
        self._entities.update(link.entity_id for link in self.tables.mentions.in_passages(ids))

    def _apply_redirects(self) -> None:
        tables = self.tables
        old, new = self._redirects, work_out_redirects(tables.edits.all(), tables.mentions.short_forms())
        for key in {key for key, _ in old.items() ^ new.items()}:
            old_id, new_id = resolve(key, old), resolve(key, new)
            passage_ids = tables.mentions.repoint(key, new_id)
            tables.relations.repoint(key, new_id, passage_ids)
            tables.pending.add("passage", passage_ids)
            self._entities.update(filter(None, (old_id, new_id)))
        if new != old:
            tables.edits.set_redirects(new)


@contextmanager
def changing(catalog: Catalog) -> Iterator[Change]:
    """Hold the library's writer lock around this, and bring the indexes up to date after it."""
    with catalog.writing() as tables:
        change = Change(tables)
        yield change
        change.finish()
