"""A change to documents or the graph: one transaction that keeps every derived table right."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager

from retrieval.stores.catalog import Catalog
from retrieval.stores.tables import Tables
from retrieval.stores.tables.documents import StoredDocument
from retrieval.stores.tables.edits import split_key, work_out_redirects
from retrieval.stores.tables.mentions import resolve
from retrieval.stores.tables.passages import NewPassage


class Change:
    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self._redirects = tables.edits.redirects()
        self._hidden_relations = tables.edits.hidden_relations()
        self._renames = tables.entities.renames()
        self._splits = [edit for edit in tables.edits.all() if edit.kind == "split"]
        self._entities: set[str] = set()
        # The texts of passages that are deleted for good.
        self._erased: list[str] = []

    def put_document(
        self, document: StoredDocument, passages: Sequence[NewPassage], original: bytes | None, *, afresh: bool = False
    ) -> None:
        """Add the document, or replace it. Unless `afresh`, passages that are as they were stay untouched."""
        tables = self.tables
        old = tables.passages.digests(document.id)
        kept = set() if afresh else {passage.id for passage in passages if old.get(passage.id) == passage.digest}
        gone = [id_ for id_ in old if id_ not in kept]
        hidden = tables.relations.claims(gone, hidden_only=True) if self._hidden_relations else []
        self._note_erased(old.keys() - {passage.id for passage in passages})
        self._delete_passages(gone)
        fresh = [passage for passage in passages if passage.id not in kept]
        tables.passages.insert(document.id, fresh)
        tables.passages.place(passages)
        tables.mentions.insert(fresh, self._redirects)
        tables.relations.insert(fresh, self._redirects, self._hidden_relations)
        self._note_passages([passage.id for passage in fresh])
        self._keep_hidden(hidden, [passage.id for passage in fresh])
        entities = {mention.key for passage in passages for mention in passage.extraction.mentions}
        relations = sum(len(passage.extraction.relations) for passage in passages)
        tables.documents.put(document, (len(passages), len(entities), relations), original)
        tables.origins.drop_copies([document.origin])

    def delete_documents(self, document_ids: Collection[str]) -> None:
        tables = self.tables
        tables.quotes.blank_runs(document_ids)
        passage_ids = [id_ for document_id in document_ids for id_ in tables.passages.digests(document_id)]
        self._note_erased(passage_ids)
        self._delete_passages(passage_ids)
        for document_id in document_ids:
            tables.documents.delete(document_id)
            tables.origins.forget(document_id)
        tables.meta.note_erased(documents=len(document_ids))

    def finish(self) -> None:
        tables = self.tables
        self._apply_redirects()
        self._apply_splits()
        if (hidden := tables.edits.hidden_relations()) != self._hidden_relations:
            tables.pending.add("passage", tables.relations.hide_exactly(hidden))
        self._entities.update(id_ for id_, _ in tables.entities.renames().items() ^ self._renames.items())
        tables.entities.refresh(self._entities)
        tables.pending.add("entity", self._entities)
        if self._erased:
            tables.edits.blank_lapsed()
            tables.meta.note_erased(passages=len(self._erased))
            if tables.replies.any():
                tables.replies.drop_quoting(self._erased)
        tables.meta.touch()

    def _note_erased(self, ids: Iterable[str]) -> None:
        self._erased += ["\n".join((*p.headings, p.content)) for p in self.tables.passages.get(ids).values()]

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
        edits, short_forms = tables.edits.all(), tables.mentions.short_forms()
        edited = {edit.subject for edit in edits}
        unused = edited - tables.mentions.entity_ids(edited).keys()
        old, new = self._redirects, work_out_redirects(edits, short_forms, unused)
        for key in {key for key, _ in old.items() ^ new.items()}:
            old_id, new_id = resolve(key, old), resolve(key, new)
            passage_ids = tables.mentions.repoint(key, new_id)
            tables.relations.repoint(key, new_id, passage_ids)
            tables.pending.add("passage", passage_ids)
            self._entities.update(filter(None, (old_id, new_id)))
        if new != old:
            tables.edits.set_redirects(new)
        self._redirects = new

    def _apply_splits(self) -> None:
        """In the documents that are split off, a name has a key of its own, until the split is undone."""
        mentions, redirects = self.tables.mentions, self._redirects
        splits = [edit for edit in self.tables.edits.all() if edit.kind == "split"]
        for edit in [*(edit for edit in self._splits if edit not in splits), *splits]:
            suffix, whole = split_key("", edit), resolve(edit.subject, redirects)
            for key, passage_ids in mentions.keys_in_documents(edit.value.split()).items():
                if edit not in splits:
                    new_key = key.replace(suffix, "") if key.endswith(suffix) else key
                else:
                    is_split = whole and resolve(key, redirects) == whole and suffix not in key
                    new_key = split_key(key, edit) if is_split else key
                if new_key != key:
                    self._note_passages(passage_ids)
                    mentions.rekey(key, new_key, resolve(new_key, redirects), passage_ids)
                    self._note_passages(passage_ids)

    def _keep_hidden(self, hidden: list[tuple[str, str, str, str]], passage_ids: list[str]) -> None:
        """What a user hid stays hidden, though a new extraction words it otherwise or makes its ends fuller."""
        claims = self.tables.relations.claims(passage_ids) if hidden else []
        signatures = {signature for signature, *_ in claims}
        for old_signature, old_sentence, *old_ends in (claim for claim in hidden if claim[0] not in signatures):
            for signature, _, *ends in (claim for claim in claims if claim[1] == old_sentence):
                pairings = (zip(old_ends, order, strict=True) for order in (ends, ends[::-1]))
                if any(all(f" {a} " in f" {b} " or f" {b} " in f" {a} " for a, b in pairs) for pairs in pairings):
                    self.tables.edits.also_hide(old_signature, signature)


@contextmanager
def changing(catalog: Catalog) -> Iterator[Change]:
    """Hold the library's writer lock around this, and bring the indexes up to date after it."""
    with catalog.writing() as tables:
        change = Change(tables)
        yield change
        change.finish()
