"""Checking the catalog against itself, and working out again what is derived."""

from collections import Counter

from retrieval.stores.tables.base import CatalogTable
from retrieval.stores.tables.edits import EditTable, work_out_redirects
from retrieval.stores.tables.entities import EntityTable
from retrieval.stores.tables.mentions import MentionTable, resolve
from retrieval.stores.tables.vectors import BYTES_A_NUMBER

_MOST_FAULTS = 5
# Each table, with what makes one of its rows an orphan. Parents come first.
_ORPHANS = {
    "contents": "document_id NOT IN (SELECT id FROM documents)",
    "passages": "document_id NOT IN (SELECT id FROM documents)",
    **dict.fromkeys(
        ("mentions", "short_forms", "evidence", "relations"), "passage_id NOT IN (SELECT id FROM passages)"
    ),
}
_KEYED = (("mentions", "key", "entity_id"), *(("relations", f"{end}_key", f"{end}_id") for end in ("source", "target")))
_WRONGLY_HIDDEN = "hidden <> (signature IN (SELECT subject FROM edits WHERE kind = 'hide relation'))"


class AuditTable(CatalogTable):
    def file_faults(self) -> list[str]:
        """What SQLite finds wrong with the file."""
        return [fault for fault in self._column(f"PRAGMA integrity_check({_MOST_FAULTS})") if fault != "ok"]

    def rebuild_lookups(self) -> None:
        self._db.execute("REINDEX")

    def orphans(self) -> int:
        return sum(self._value(f"SELECT count(*) FROM {table} WHERE {lost}") for table, lost in _ORPHANS.items())

    def delete_orphans(self) -> None:
        for table, lost in _ORPHANS.items():
            self._db.execute(f"DELETE FROM {table} WHERE {lost}")

    def without_text(self) -> list[str]:
        """Ids of the documents whose text is gone."""
        return self._column("SELECT id FROM documents WHERE id NOT IN (SELECT document_id FROM contents)")

    def incomplete(self) -> list[str]:
        """Ids of the documents that lack passages, mentions or evidence that they had."""
        return self._column(
            """SELECT id FROM documents d WHERE passages <> (SELECT count(*) FROM passages WHERE document_id = d.id)
                OR entities <> (SELECT count(DISTINCT key) FROM passages p
                    JOIN mentions ON passage_id = p.id WHERE document_id = d.id)
            UNION SELECT document_id FROM relations r JOIN passages p ON p.id = r.passage_id
                WHERE evidence_id NOT IN (SELECT id FROM evidence)
                OR NOT EXISTS (SELECT 1 FROM mentions WHERE passage_id = p.id AND key = source_key)
                OR NOT EXISTS (SELECT 1 FROM mentions WHERE passage_id = p.id AND key = target_key)
            UNION SELECT document_id FROM evidence e JOIN passages p ON p.id = e.passage_id
                WHERE e.id NOT IN (SELECT evidence_id FROM relations)"""
        )

    def missing_vectors(self, dimension: int) -> int:
        wanted = " UNION ".join(
            f"SELECT vector_key FROM {table}" for table in ("passages", "evidence", "mentions", "entities")
        )
        held = "SELECT key FROM vectors WHERE length(vector) = ?"
        return int(self._value(f"SELECT count(*) FROM ({wanted} EXCEPT {held})", dimension * BYTES_A_NUMBER))

    def terms_are_right(self) -> bool:
        return self._term_counts() == dict(self._db.execute("SELECT term, passages FROM terms"))

    def recount_terms(self) -> None:
        self._db.execute("DELETE FROM terms")
        self._db.executemany("INSERT INTO terms VALUES (?, ?)", self._term_counts().items())

    def graph_is_right(self) -> bool:
        """Whether entities and relations are what the mentions and the edits add up to."""
        redirects = self._due_redirects()
        entities, ids = EntityTable(self._db, self._shared_cache), self._entity_ids()
        return (
            redirects == EditTable(self._db, None).redirects()
            and all(
                resolve(key, redirects) == id_
                for table, key_column, id_column in _KEYED
                for key, id_ in self._db.execute(f"SELECT DISTINCT {key_column}, {id_column} FROM {table}")
            )
            and not self._value(f"SELECT 1 FROM relations WHERE {_WRONGLY_HIDDEN}")
            and set(entities.get(ids).values()) == set(entities.labelled(entities.summarise(ids, None).values()))
        )

    def derive_graph(self) -> None:
        redirects = self._due_redirects()
        EditTable(self._db, None).set_redirects(redirects)
        self._db.create_function("resolve", 1, lambda key: resolve(key, redirects))
        for table, key_column, id_column in _KEYED:
            self._db.execute(f"UPDATE {table} SET {id_column} = resolve({key_column})")
        self._db.execute(f"UPDATE relations SET hidden = NOT hidden WHERE {_WRONGLY_HIDDEN}")
        EntityTable(self._db, None).refresh(self._entity_ids())

    def _term_counts(self) -> dict[str, int]:
        texts = self._db.execute("SELECT content_terms || ' ' || title_terms || ' ' || tags_terms FROM passages")
        return dict(Counter(term for (text,) in texts for term in set(text.split())))

    def _due_redirects(self) -> dict[str, str | None]:
        return work_out_redirects(EditTable(self._db, None).all(), MentionTable(self._db, None).short_forms())

    def _entity_ids(self) -> list[str]:
        return self._column("SELECT id FROM entities UNION SELECT entity_id FROM mentions WHERE entity_id IS NOT NULL")
