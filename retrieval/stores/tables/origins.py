"""Where documents came from: their own files, their copies elsewhere, and those that their file no longer holds."""

from collections.abc import Iterable
from typing import NamedTuple

from retrieval.records.documents import Metadata
from retrieval.stores.tables.base import EACH, CatalogTable, each


class Place(NamedTuple):
    """`origin` is `file`, followed by a path or key where the file holds several documents."""

    origin: str
    file: str
    file_name: str

    @property
    def is_part(self) -> bool:
        return self.origin != self.file


class OriginTable(CatalogTable):
    def of(self, document_id: str) -> Place:
        query = "SELECT origin, file, file_name FROM documents WHERE id = ?"
        return Place(*self._db.execute(query, (document_id,)).fetchone())

    def in_file(self, file: str) -> dict[str, str]:
        """Document ids by origin."""
        return dict(self._db.execute("SELECT origin, id FROM documents WHERE file = ?", (file,)))

    def files_under(self, folder: str) -> list[str]:
        """Those of documents and of copies."""
        query = "SELECT file FROM (SELECT file FROM documents UNION SELECT file FROM copies) WHERE instr(file, ?) = 1"
        return self._column(query, f"{folder.rstrip('/')}/")

    def move(self, document_id: str, place: Place) -> None:
        self._db.execute("UPDATE documents SET origin = ?, file = ?, file_name = ? WHERE id = ?", (*place, document_id))
        self.drop_copies([place.origin])

    def copy_of(self, document_id: str) -> tuple[Place, Metadata] | None:
        """The latest, with what its reader found there."""
        query = "SELECT origin, file, file_name, metadata FROM copies WHERE document_id = ? ORDER BY rowid DESC"
        row = self._db.execute(query, (document_id,)).fetchone()
        return row and (Place(*row[:3]), Metadata.model_validate_json(row[3]))

    def copied_at(self, origin: str) -> str | None:
        """The document that this origin was a copy of."""
        found: str | None = self._value("SELECT document_id FROM copies WHERE origin = ?", origin)
        return found

    def copies_in(self, file: str) -> list[str]:
        return self._column("SELECT origin FROM copies WHERE file = ?", file)

    def put_copy(self, document_id: str, place: Place, metadata: Metadata) -> None:
        row = (*place, document_id, metadata.model_dump_json())
        self._db.execute("INSERT OR REPLACE INTO copies VALUES (?, ?, ?, ?, ?)", row)

    def drop_copies(self, origins: Iterable[str]) -> None:
        self._db.execute(f"DELETE FROM copies WHERE origin IN {EACH}", (each(origins),))

    def pass_copies(self, document_id: str, heir_id: str) -> None:
        self._db.execute("UPDATE copies SET document_id = ? WHERE document_id = ?", (heir_id, document_id))

    def gone(self) -> set[str]:
        """Ids of the documents that their file or folder no longer holds."""
        return set(self._column("SELECT document_id FROM gone"))

    def is_gone(self, document_id: str) -> bool:
        return self._value("SELECT 1 FROM gone WHERE document_id = ?", document_id) is not None

    def mark_gone(self, document_ids: Iterable[str]) -> None:
        self._db.execute("INSERT OR IGNORE INTO gone SELECT value FROM json_each(?)", (each(document_ids),))

    def unmark_gone(self, document_ids: Iterable[str]) -> None:
        self._db.execute(f"DELETE FROM gone WHERE document_id IN {EACH}", (each(document_ids),))

    def forget(self, document_id: str) -> None:
        for table in ("copies", "gone"):
            self._db.execute(f"DELETE FROM {table} WHERE document_id = ?", (document_id,))
