"""Documents' own rows."""

import json
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from retrieval.errors import InputError
from retrieval.records.base import composed_text
from retrieval.records.documents import Document, Metadata, ParsedDocument
from retrieval.records.notices import Notice
from retrieval.stores.tables.base import EACH, CatalogTable, each
from retrieval.stores.tables.meta import MetaTable
from retrieval.text.forms import labels_of

_TO_READ_AGAIN = "to read again"


@dataclass(frozen=True)
class StoredDocument:
    """All that is needed to index a document again. `parsed` is as the reader gave it."""

    id: str
    origin: str
    file: str
    file_name: str
    fingerprint: str
    parsed: ParsedDocument
    overrides: dict[str, Any]
    extractor: str
    warnings: tuple[str, ...]

    @property
    def metadata(self) -> Metadata:
        return Metadata.model_validate(self.parsed.metadata.model_dump() | self.overrides)


class DocumentTable(CatalogTable):
    def all(self) -> dict[str, Document]:
        """By id, oldest first."""
        return self._cache.get("documents", self._load_all)

    def find(self, wanted: str) -> Document:
        """By id, or else by title, label or outside id, if that names just one."""
        documents, wanted = self.all(), composed_text(wanted)
        if wanted in documents:
            return documents[wanted]
        found = [d for d in documents.values() if wanted in (d.title, d.label)]
        found = found or [d for d in documents.values() if wanted == d.external_id]
        if not found:
            raise InputError(f"No document has the id or title {wanted!r}. `hoplight list` shows them.")
        if len(found) > 1:
            choices = "; ".join(f"{document.id} ({document.origin})" for document in found)
            raise InputError(f"{len(found)} documents are called {wanted!r}. Give one of their ids: {choices}")
        return found[0]

    def count(self) -> int:
        return int(self._value("SELECT count(*) FROM documents"))

    def metadata(self, ids: list[str]) -> dict[str, Metadata]:
        rows = self._db.execute(f"SELECT id, metadata FROM documents WHERE id IN {EACH}", (each(ids),))
        return {id_: Metadata.model_validate_json(metadata) for id_, metadata in rows}

    def stored(self, document_id: str) -> StoredDocument | None:
        row = self._db.execute(
            """SELECT origin, file, file_name, fingerprint, parsed, overrides, extractor, warnings
            FROM documents JOIN contents ON document_id = id WHERE id = ?""",
            (document_id,),
        ).fetchone()
        if row is None:
            return None
        origin, file, file_name, fingerprint, parsed, overrides, extractor, warnings = row
        return StoredDocument(
            id=document_id,
            origin=origin,
            file=file,
            file_name=file_name,
            fingerprint=fingerprint,
            parsed=ParsedDocument.model_validate_json(parsed),
            overrides=json.loads(overrides),
            extractor=extractor,
            warnings=_read_warnings(warnings),
        )

    def original(self, document_id: str) -> bytes | None:
        data: bytes | None = self._value("SELECT original FROM contents WHERE document_id = ?", document_id)
        return data

    def exists(self, document_id: str) -> bool:
        return self._value("SELECT 1 FROM documents WHERE id = ?", document_id) is not None

    def id_by_origin(self, origin: str) -> str | None:
        found: str | None = self._value("SELECT id FROM documents WHERE origin = ?", origin)
        return found

    def id_by_original(self, original: bytes) -> str | None:
        query = "SELECT document_id FROM contents WHERE length(original) = ? AND original = ?"
        found: str | None = self._value(query, len(original), original)
        return found

    def ids_by_fingerprint(self, fingerprint: str) -> list[str]:
        return self._column("SELECT id FROM documents WHERE fingerprint = ?", fingerprint)

    def files_named(self, file_name: str) -> dict[str, list[Document]]:
        """The documents of each file of this name, by the file's origin."""
        files = defaultdict(list)
        for id_, file in self._db.execute("SELECT id, file FROM documents WHERE file_name = ?", (file_name,)):
            files[file].append(self.all()[id_])
        return dict(files)

    def put(self, document: StoredDocument, counts: tuple[int, int, int], original: bytes | None) -> None:
        """`counts` are passages, entities and relations. With no `original`, the same content keeps its own."""
        metadata = document.metadata
        same_content = document.id in self.ids_by_fingerprint(document.fingerprint)
        original = original or (self.original(document.id) if same_content else None)
        added = self._value("SELECT added FROM documents WHERE id = ?", document.id) or datetime.now(UTC).isoformat()
        self._db.execute("DELETE FROM documents WHERE id = ?", (document.id,))
        self._db.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(document.id, document.origin, document.file, document.file_name, document.parsed.external_id),
                *(document.fingerprint, metadata.title, metadata.author, metadata.model_dump_json()),
                *(json.dumps(document.overrides), document.extractor, _warnings_json(document), added, *counts),
            ),
        )
        self._db.execute(
            "INSERT OR REPLACE INTO contents VALUES (?, ?, ?)",
            (document.id, document.parsed.model_dump_json(), original),
        )

    def to_read_again(self) -> list[str]:
        """Ids of those that an earlier release read."""
        query = (
            "SELECT id FROM documents WHERE id IN (SELECT j.value FROM meta, json_each(meta.value) j WHERE name = ?)"
        )
        return self._column(query, _TO_READ_AGAIN)

    def mark_read(self, ids: Collection[str]) -> None:
        MetaTable(self._db, None).set(_TO_READ_AGAIN, [id_ for id_ in self.to_read_again() if id_ not in ids])

    def delete(self, document_id: str) -> None:
        self._db.execute("DELETE FROM documents WHERE id = ?", (document_id,))
        self._db.execute("DELETE FROM contents WHERE document_id = ?", (document_id,))

    def _load_all(self) -> dict[str, Document]:
        cursor = self._db.execute(
            """SELECT id, external_id, origin, file_name, added, passages, entities, relations, metadata, warnings
            FROM documents ORDER BY added, rowid"""
        )
        names = [column[0] for column in cursor.description][:-2]
        rows = [
            dict(zip(names, values, strict=True)) | json.loads(metadata) | {"warnings": _read_warnings(warnings)}
            for *values, metadata, warnings in cursor
        ]
        documents = [Document.model_validate(row | {"label": row["title"]}) for row in rows]
        labels = labels_of(documents)
        return {d.id: d if labels[d.id] == d.title else d.model_copy(update={"label": labels[d.id]}) for d in documents}


def _warnings_json(document: StoredDocument) -> str:
    """A remark is stored as its text, and any other kind as [text, kind]."""
    notices = map(Notice.of, document.warnings)
    return json.dumps([notice if notice.kind == "remark" else [notice, notice.kind] for notice in notices])


def _read_warnings(stored: str) -> tuple[Notice, ...]:
    return tuple(Notice(item) if isinstance(item, str) else Notice(*item) for item in json.loads(stored))
