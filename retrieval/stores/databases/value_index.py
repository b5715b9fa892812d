"""The index of a database's values: one SQLite file, written once and then replaced whole."""

import json
import os
import sqlite3
import threading
import weakref
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from retrieval.errors import StoreError

_TABLES = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA cache_size = -64000;
    CREATE TABLE meta (name TEXT PRIMARY KEY, value) WITHOUT ROWID;
    CREATE TABLE stored (id INTEGER PRIMARY KEY, place INTEGER, value TEXT, rows INTEGER, key TEXT, terms TEXT);
    CREATE TABLE samples (name TEXT PRIMARY KEY, rows TEXT);
    CREATE TABLE spellings (length INTEGER PRIMARY KEY, words BLOB, letters BLOB);
    CREATE VIRTUAL TABLE search USING fts5(
        terms, content='', detail=none, columnsize=0, tokenize="ascii tokenchars '^'"
    );
"""
# An id starts with the value's length in words, so that any look-up meets the shortest values first.
_LENGTH_SHIFT = 40


class Stored(NamedTuple):
    # The column's position among all the columns of the schema.
    place: int
    value: str
    rows: int


class IndexedValue(NamedTuple):
    stored: Stored
    key: str
    terms: Sequence[str]
    length: int


class IndexWriter:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        self._count = 0

    def add(self, entries: Iterable[IndexedValue]) -> None:
        self._connection.executemany("INSERT INTO stored VALUES (?, ?, ?, ?, ?, ?)", map(self._row, entries))

    def keep_sample(self, table: str, rows: Sequence[Sequence[str | None]]) -> None:
        self._connection.execute("INSERT OR REPLACE INTO samples VALUES (?, ?)", (table, json.dumps(rows)))

    def finish(self, meta: Mapping[str, str], spellings: Iterable[tuple[int, bytes, bytes]]) -> None:
        run = self._connection
        run.execute("CREATE INDEX by_key ON stored (key)")
        run.execute("INSERT INTO search (rowid, terms) SELECT id, terms FROM stored ORDER BY id")
        run.execute("INSERT INTO search (search) VALUES ('optimize')")
        run.executemany("INSERT INTO spellings VALUES (?, ?, ?)", spellings)
        run.executemany("INSERT INTO meta VALUES (?, ?)", meta.items())
        run.commit()

    def _row(self, entry: IndexedValue) -> tuple[object, ...]:
        self._count += 1
        return (entry.length << _LENGTH_SHIFT) + self._count, *entry.stored, entry.key, " ".join(entry.terms)


@contextmanager
def writing_index(unfinished: Path, final: Path) -> Iterator[IndexWriter]:
    """The index appears at `final` only once it is whole and on the disk."""
    unfinished.unlink(missing_ok=True)
    try:
        with closing(sqlite3.connect(unfinished)) as connection:
            connection.executescript(_TABLES)
            yield IndexWriter(connection)
        with unfinished.open("rb") as file:
            os.fsync(file.fileno())
        unfinished.replace(final)
    except sqlite3.Error as error:
        raise StoreError(f"Cannot write to {final.parent}: {error}. Check that the disk has room.") from error
    finally:
        unfinished.unlink(missing_ok=True)


class ValueIndex:
    """Threads can share one. It goes on reading its own file after a newer one has taken its place."""

    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(f"{path.as_uri()}?mode=ro&immutable=1", uri=True, check_same_thread=False)
        weakref.finalize(self, self._connection.close)
        self._lock = threading.Lock()
        self.meta: dict[str, str] = dict(self._all("SELECT name, value FROM meta"))

    @classmethod
    def if_sound(cls, path: Path) -> "ValueIndex | None":
        """None for one that is missing or damaged, and so must be built."""
        try:
            return cls(path)
        except (sqlite3.Error, StoreError):
            return None

    def with_key(self, key: str, limit: int) -> list[Stored]:
        rows = self._all("SELECT place, value, rows FROM stored WHERE key = ? LIMIT ?", key, limit)
        return [Stored(*row) for row in rows]

    def one(self, place: int, value: str, key: str) -> Stored | None:
        rows = self._all("SELECT rows FROM stored WHERE key = ? AND place = ? AND value = ?", key, place, value)
        return Stored(place, value, rows[0][0]) if rows else None

    def with_terms(self, choices: Sequence[Collection[str]], limit: int) -> list[Stored]:
        """The shortest values that have one term of each choice."""
        query = " AND ".join(f"({' OR '.join(map(_literal, choice))})" for choice in choices)
        found = "SELECT rowid FROM search WHERE search MATCH ? ORDER BY rowid LIMIT ?"
        rows = self._all(f"SELECT place, value, rows FROM stored WHERE id IN ({found})", query, limit)
        return [Stored(*row) for row in rows]

    def sample(self, table: str) -> list[list[str | None]]:
        return [
            row for (rows,) in self._all("SELECT rows FROM samples WHERE name = ?", table) for row in json.loads(rows)
        ]

    def spellings(self, length: int) -> tuple[bytes, bytes]:
        rows = self._all("SELECT words, letters FROM spellings WHERE length = ?", length)
        return rows[0] if rows else (b"", b"")

    def _all(self, query: str, *parameters: object) -> list[Any]:
        try:
            with self._lock:
                return self._connection.execute(query, parameters).fetchall()
        except sqlite3.Error as error:
            raise StoreError(f"The index of values is damaged ({error}). Run `hoplight ground --refresh`.") from error


def _literal(term: str) -> str:
    return '"' + term.replace('"', '""') + '"'
