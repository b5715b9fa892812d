"""A database as it stands now: its index, built or refreshed if need be."""

import threading
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from cachetools import LRUCache

from retrieval.errors import InputError
from retrieval.files import write_whole, writing_to
from retrieval.records.base import Progress, no_progress, stable_id
from retrieval.records.grounding import Column, Schema, Table, ValueMatch
from retrieval.sql.descriptions import description_files
from retrieval.sql.indexing import Indexer
from retrieval.sql.names import Meanings, Names
from retrieval.sql.words import Speller, value_key
from retrieval.stores import locks
from retrieval.stores.databases.contract import DatabaseSource, LocalSource
from retrieval.stores.databases.folder import IndexFolder
from retrieval.stores.databases.sqlite_file import files_version
from retrieval.stores.databases.value_index import Stored, ValueIndex, writing_index
from retrieval.text.words import TOKENISER_VERSION

# Raise it with any change to what the index holds, or to how a question is grounded.
FORMAT = "5"
_ATTEMPTS = 3
_SAMPLE_ROWS = 5


class Database:
    def __init__(self, folder: IndexFolder, index: ValueIndex) -> None:
        self.folder, self.index = folder, index
        self.version, self.build = index.meta["version"], index.meta["build"]
        self.schema = Schema.model_validate_json(index.meta["schema"])
        self.places: list[tuple[Table, Column]] = [(t, column) for t in self.schema.tables for column in t.columns]
        self.speller = Speller(index)
        self._meanings: dict[str, Meanings] = {}
        self._lock = threading.Lock()

    @cached_property
    def names(self) -> Names:
        return Names(self.schema)

    def category(self, place: int, value: str) -> Stored:
        """One of the values that the schema keeps, with its count of rows."""
        return self.index.one(place, value, value_key(value)) or Stored(place, value, 0)

    def sample_rows(self, table: Table, values: Sequence[ValueMatch]) -> list[list[str | None]]:
        """A few of the table's first rows, and first those that hold the best of the values."""
        names = [column.name for column in table.columns]
        wanted = [(names.index(value.column), value) for value in values if value.table == table.name]
        rows = self.index.sample(table.name)
        rows.sort(key=lambda row: -sum(value.score for at, value in wanted if row[at] == value.value))
        return rows[:_SAMPLE_ROWS]

    def meanings(self, model: str, progress: Progress) -> Meanings:
        with self._lock:
            if model not in self._meanings:
                self._meanings[model] = Meanings(self.schema, self.names, model, self.folder.vectors(model), progress)
            return self._meanings[model]


_open: LRUCache[Path, Database] = LRUCache(8)
_open_lock = threading.Lock()


def open_database(
    source: DatabaseSource, home: Path, progress: Progress = no_progress, *, refresh: bool = False
) -> Database:
    folder = IndexFolder.of(home, source.identity)
    version = _version(source, folder)
    if not refresh and (database := _at_version(folder, version)):
        return database
    folder.create()
    with writing_to(folder.path), locks.queued(folder.lock, lambda: progress("Waiting for another indexer", 0, 1)):
        if not refresh and (database := _at_version(folder, _version(source, folder))):
            return database
        _build(source, folder, progress)
        with _open_lock:
            database = _open[folder.path] = Database(folder, ValueIndex(folder.values))
        return database


def _at_version(folder: IndexFolder, version: str) -> Database | None:
    with _open_lock:
        held = _open.get(folder.path)
        if held and held.version == version and folder.values.exists():
            return held
        index = ValueIndex.if_sound(folder.values)
        if index is None or index.meta.get("version") != version:
            return None
        database = _open[folder.path] = Database(folder, index)
        return database


def _build(source: DatabaseSource, folder: IndexFolder, progress: Progress) -> None:
    """The version is taken first, so that a change during the reading leads to another build."""
    for attempts_left in reversed(range(_ATTEMPTS)):
        version = _version(source, folder)
        try:
            with source.opened() as reader, writing_index(folder.unfinished, folder.values) as writer:
                Indexer(reader, writer, progress).run(_descriptions(source), version)
            return
        except InputError:
            # A file that is written while it is read can look damaged.
            if not attempts_left or _version(source, folder) == version:
                raise


def _version(source: DatabaseSource, folder: IndexFolder) -> str:
    """A server's tables are checked again only after it has signalled some change."""
    signal = source.signal()
    if isinstance(source, LocalSource):
        return stable_id(FORMAT, TOKENISER_VERSION, signal, files_version(_descriptions(source)))
    last_signal, _, version = (folder.last_check.read_text() if folder.last_check.exists() else "").partition(" ")
    if signal != last_signal:
        version = source.version()
        folder.create()
        with writing_to(folder.path):
            write_whole(folder.last_check, f"{signal} {version}".encode())
    return stable_id(FORMAT, TOKENISER_VERSION, version)


def _descriptions(source: DatabaseSource) -> list[Path]:
    return description_files(source.path) if isinstance(source, LocalSource) else []
