"""Passages, their terms, and how many passages have each term."""

import json
import sys
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from retrieval.providers import bm25
from retrieval.providers.embedder import Vectors
from retrieval.records.documents import Chunk, Citation, Metadata, Passage, display_source
from retrieval.records.extraction import Extraction
from retrieval.records.tables import DataTable
from retrieval.stores.tables.base import EACH, CatalogTable, each
from retrieval.stores.tables.documents import DocumentTable
from retrieval.stores.tables.vectors import VectorTable, vector_key
from retrieval.text import words
from retrieval.text.forms import is_form
from retrieval.text.spellings import indexed_terms

_BYTES_OF_TERMS = 1_000
_PASSAGES = """SELECT p.id, document_id, external_id, content, title, author, headings, page, position, start, "end",
    table_rows FROM passages p JOIN documents d ON d.id = document_id"""


class PassageTerms(NamedTuple):
    """A passage's terms by field, in order. `title` is its document's title and its heading path."""

    content: list[str]
    title: list[str]
    tags: list[str]

    @classmethod
    def of(cls, chunk: Chunk, metadata: Metadata) -> "PassageTerms":
        title = "\n".join((metadata.title, *chunk.headings))
        return cls(indexed_terms(chunk.content), words.terms(title), words.terms(" ".join(metadata.tags)))

    def weights(self, only: Container[str] | None = None) -> dict[str, float]:
        """BM25 weights with the fields read as one text."""
        return bm25.term_weights(self.content + self.title + self.tags, bm25.AVERAGE_LENGTHS["content"], only)

    def field_weights(self) -> dict[str, float]:
        """BM25 weights with each field apart."""
        weights: dict[str, float] = {}
        for field, terms in zip(self._fields, self, strict=True):
            weights |= bm25.in_field(field, bm25.term_weights(terms, bm25.AVERAGE_LENGTHS[field]))
        return weights


class Placement(NamedTuple):
    document_id: str
    headings: tuple[str, ...]


@dataclass(frozen=True)
class NewPassage:
    id: str
    chunk: Chunk
    embedded_text: str
    terms: PassageTerms
    extraction: Extraction
    digest: str


class PassageTable(CatalogTable):
    def count(self) -> int:
        return self._cache.get("passage count", lambda: int(self._value("SELECT count(*) FROM passages")))

    def get(self, ids: Iterable[str]) -> dict[str, Passage]:
        """Those that exist, by id."""
        return self._cache.by_id(
            "passages", ids, lambda new: {p.id: p for p in self._select(f"WHERE p.id IN {EACH}", each(new))}
        )

    def of_document(self, document_id: str) -> list[Passage]:
        return self._select("WHERE document_id = ? ORDER BY position", document_id)

    def around(self, passage: Passage, distance: int) -> list[Passage]:
        """The passage and its neighbours, in reading order."""
        first, last = passage.position - distance, passage.position + distance
        return self._select(
            "WHERE document_id = ? AND position BETWEEN ? AND ? ORDER BY position", passage.document_id, first, last
        )

    def citations(self, ids: Iterable[str]) -> dict[str, Citation]:
        return self._cache.by_id("citations", ids, lambda new: {id_: p.citation for id_, p in self.get(new).items()})

    def placements(self) -> dict[str, Placement]:
        """Where each passage stands, by id, in each document's reading order."""

        return self._cache.get("placements", lambda: self._placements("ORDER BY document_id, position"))

    def placements_of(self, ids: Iterable[str]) -> dict[str, Placement]:
        return self._placements(f"WHERE id IN {EACH}", each(ids))

    def _placements(self, clause: str, *parameters: object) -> dict[str, Placement]:
        rows = self._db.execute(f"SELECT id, document_id, headings FROM passages {clause}", parameters)
        return {id_: Placement(document_id, tuple(json.loads(headings))) for id_, document_id, headings in rows}

    def vector_keys(self, ids: Iterable[str]) -> dict[str, int]:
        return dict(self._db.execute(f"SELECT id, vector_key FROM passages WHERE id IN {EACH}", (each(ids),)))

    def vectors(self, ids: Iterable[str]) -> dict[str, Vectors]:
        keys = self.vector_keys(ids)
        vectors = VectorTable(self._db, None).get(keys.values())
        return {id_: vectors[key] for id_, key in keys.items()}

    def terms(self, ids: Iterable[str]) -> dict[str, PassageTerms]:
        def load(new: list[str]) -> dict[str, PassageTerms]:
            query = f"SELECT id, content_terms, title_terms, tags_terms FROM passages WHERE id IN {EACH}"
            rows = self._db.execute(query, (each(new),))
            return {id_: PassageTerms(*(list(map(sys.intern, text.split())) for text in texts)) for id_, *texts in rows}

        return self._cache.by_id("terms", ids, load)

    def idf(self, terms: Iterable[str]) -> dict[str, float]:
        """For the terms that some passage has."""
        rows = self._db.execute(f"SELECT term, passages FROM terms WHERE term IN {EACH}", (each(terms),))
        total = self.count()
        return {term: bm25.idf(passages, total) for term, passages in rows}

    def count_with(self, term: str) -> int:
        return sum(passages for (passages,) in self._db.execute("SELECT passages FROM terms WHERE term = ?", (term,)))

    def with_terms(self, terms: Sequence[str]) -> list[str]:
        """Ids of the passages that may have these terms in a row; it can include some that do not."""
        query = "SELECT id, ' ' || content_terms || ' ' || title_terms || ' ' || tags_terms || ' ' FROM passages"
        # Searching them here takes a tenth as long as reading them again.
        texts = self._cache.get(
            "all terms", lambda: dict(self._db.execute(query)), lambda held: _BYTES_OF_TERMS * len(held)
        )
        wanted = " ".join(terms)
        return [id_ for id_, text in texts.items() if wanted in text]

    def with_tables(self) -> list[str]:
        """Ids of the passages that are rows of a table."""
        return self._cache.get("with tables", lambda: self._column("SELECT id FROM passages WHERE table_rows NOT NULL"))

    def digests(self, document_id: str) -> dict[str, str]:
        return dict(self._db.execute("SELECT id, digest FROM passages WHERE document_id = ?", (document_id,)))

    def insert(self, document_id: str, passages: Iterable[NewPassage]) -> None:
        """Call `place` afterwards."""
        frequencies: Counter[str] = Counter()
        for passage in passages:
            chunk, key = passage.chunk, vector_key(passage.embedded_text)
            self._db.execute(
                """INSERT INTO passages (id, document_id, position, start, "end", headings, page, vector_key, digest,
                content, content_terms, title_terms, tags_terms) VALUES (?, ?, 0, 0, 0, ?, ?, ?, ?, ?, ?, ?, ?)""",
                (
                    *(passage.id, document_id, json.dumps(chunk.headings), chunk.page, key),
                    *(passage.digest, chunk.content, *(" ".join(terms) for terms in passage.terms)),
                ),
            )
            frequencies.update(set().union(*passage.terms))
        self._db.executemany(
            "INSERT INTO terms VALUES (?, ?) ON CONFLICT DO UPDATE SET passages = passages + excluded.passages",
            frequencies.items(),
        )

    def place(self, passages: Sequence[NewPassage]) -> None:
        """Record the order, offsets and table rows of a document's passages, which can change with the same text."""
        self._db.executemany(
            'UPDATE passages SET position = ?, start = ?, "end" = ?, table_rows = ? WHERE id = ?',
            (
                (position, new.chunk.start, new.chunk.end, _table_json(new.chunk.table), new.id)
                for position, new in enumerate(passages)
            ),
        )

    def tokenise_again(self, document_id: str, metadata: Metadata) -> None:
        """With today's tokeniser. Count the terms again afterwards."""
        self._db.executemany(
            "UPDATE passages SET content_terms = ?, title_terms = ?, tags_terms = ? WHERE id = ?",
            [
                (
                    *map(
                        " ".join,
                        PassageTerms.of(Chunk(content=p.content, headings=p.headings, start=0, end=0), metadata),
                    ),
                    p.id,
                )
                for p in self.of_document(document_id)
            ],
        )

    def delete(self, ids: Sequence[str]) -> None:
        frequencies = Counter(term for terms in self.terms(ids).values() for term in set().union(*terms))
        self._db.executemany(
            "UPDATE terms SET passages = passages - ? WHERE term = ?", ((n, t) for t, n in frequencies.items())
        )
        self._db.execute(f"DELETE FROM terms WHERE passages <= 0 AND term IN {EACH}", (each(frequencies),))
        self._db.execute(f"DELETE FROM passages WHERE id IN {EACH}", (each(ids),))

    def _select(self, clause: str, *parameters: object) -> list[Passage]:
        # Forms share their title, so readers are given the label. A writer would have to work out all labels each time.
        documents = DocumentTable(self._db, self._shared_cache).all() if self._shared_cache else {}
        passages = []
        for *row, table in self._db.execute(f"{_PASSAGES} {clause}", parameters):
            id_, document_id, external_id, content, title, author, headings_json, page, position, start, end = row
            headings, document = tuple(json.loads(headings_json)), documents.get(document_id)
            passages.append(
                Passage(
                    id=id_,
                    document_id=document_id,
                    external_id=external_id,
                    content=content,
                    source=display_source(headings, page),
                    original_document=document.label if document and is_form(document, document.passages) else title,
                    author=author,
                    headings=headings,
                    page=page,
                    position=position,
                    start=start,
                    end=end,
                    table=DataTable.model_validate_json(table) if table else None,
                )
            )
        return passages


def _table_json(table: DataTable | None) -> str | None:
    return table.model_dump_json(exclude_defaults=True) if table else None
