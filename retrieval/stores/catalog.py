"""The SQLite catalog: the one truth of a library. Its commit is the moment a change happens."""

import sqlite3
import threading
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from retrieval.errors import ReadOnlyError, StoreError
from retrieval.stores.cache import Cache
from retrieval.stores.schema import FORMAT, MIGRATIONS, SCHEMA
from retrieval.stores.tables import Tables
from retrieval.stores.tables.judgments import upgrade_judgments
from retrieval.stores.tables.meta import OWED_SCRUB, MetaTable

_BUSY_SECONDS = 300
_SECONDS_FOR_READERS = 20
_MAPPED_BYTES = 2**34
# A reader caches only the journal's pages, but after a removal that is all of them, and a server has many readers.
_READING_KILOBYTES, _WRITING_KILOBYTES = 2_048, 65_536


class Catalog:
    """Safe to share between threads: each transaction has a connection to itself."""

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path, self.read_only = path, read_only
        self._idle: list[sqlite3.Connection] = []
        self._lock = threading.Lock()
        self._cache: tuple[int, Cache] = (-1, Cache())
        try:
            with self._connection() as connection:
                _bring_up_to_date(connection)
        except BaseException:
            self.close()
            raise

    @contextmanager
    def snapshot(self) -> Iterator[Tables]:
        """The catalog as it is now, unchanged by anything committed meanwhile."""
        with self._connection() as connection:
            connection.execute("BEGIN")
            revision = MetaTable(connection, None).revision
            with self._lock:
                if self._cache[0] != revision:
                    self._cache = (revision, Cache())
                cache = self._cache[1]
            yield Tables(connection, cache)

    @contextmanager
    def writing(self) -> Iterator[Tables]:
        """One transaction, on disk when the block ends. If searches can see the change, call `meta.touch`."""
        if self.read_only:
            raise ReadOnlyError
        with self._connection() as connection:
            connection.execute("BEGIN IMMEDIATE")
            connection.execute(f"PRAGMA cache_size = -{_WRITING_KILOBYTES}")
            yield Tables(connection, None)
            connection.execute("COMMIT")
            connection.execute(f"PRAGMA cache_size = -{_READING_KILOBYTES}")

    def copy_to(self, path: Path) -> None:
        """Write a compact copy of one moment, while writers go on."""
        with self._connection() as connection:
            connection.execute("VACUUM INTO ?", (str(path),))

    def owed_scrub(self) -> str | None:
        with self._connection() as connection:
            owed: str | None = MetaTable(connection, None).get(OWED_SCRUB)
        return owed

    def is_unread(self) -> bool:
        """Whether nobody reads from the journal at this moment."""
        with self._connection() as connection:
            return _empty_journal(connection, 0)

    def scrub(self) -> bool:
        """Leave no deleted text in the files. False if a reader still needs the journal that holds some."""
        if not (owed := self.owed_scrub()):
            return True
        with self._connection(), closing(_connect(self.path)) as connection:
            meta = MetaTable(connection, None)
            if owed == "whole":
                # VACUUM writes the whole catalog to the journal, so under constant reading each would add a copy.
                is_swollen = Path(f"{self.path}-wal").stat().st_size > self.path.stat().st_size
                if is_swollen and not _empty_journal(connection, _SECONDS_FOR_READERS):
                    return False
                # Deleted rows are zeroed, but a page that was split can keep an older copy of one.
                connection.execute("PRAGMA temp_store = FILE")
                connection.execute("VACUUM")
                meta.set(OWED_SCRUB, "journal")
            if is_done := _empty_journal(connection, _SECONDS_FOR_READERS):
                meta.set(OWED_SCRUB, None)
            return is_done

    def close(self) -> None:
        with self._lock:
            idle, self._idle = self._idle, []
        for connection in idle:
            connection.close()

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            connection = self._idle.pop() if self._idle else None
        try:
            connection = connection or _connect(self.path)
            try:
                yield connection
            finally:
                connection.rollback()
                with self._lock:
                    self._idle.append(connection)
        except sqlite3.DatabaseError as error:
            if type(error) not in (sqlite3.DatabaseError, sqlite3.OperationalError):
                raise
            raise StoreError(f"The catalog {self.path} failed: {error}. {_remedy(error)}") from error


def _empty_journal(connection: sqlite3.Connection, seconds: int) -> bool:
    connection.execute(f"PRAGMA busy_timeout = {1000 * seconds}")
    is_in_use = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    connection.execute(f"PRAGMA busy_timeout = {1000 * _BUSY_SECONDS}")
    return not is_in_use


def _connect(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    # Mapped, so that scoring a hub's thousands of edges reads their vectors from memory.
    connection.execute(f"PRAGMA mmap_size = {_MAPPED_BYTES}")
    connection.execute("PRAGMA synchronous = FULL")
    connection.execute(f"PRAGMA cache_size = -{_READING_KILOBYTES}")
    connection.execute("PRAGMA temp_store = MEMORY")
    # Removed text must not linger in the file, or in a copy of it.
    connection.execute("PRAGMA secure_delete = ON")
    return connection


def _bring_up_to_date(connection: sqlite3.Connection) -> None:
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise StoreError(
            f"This library has format {found}, from a newer Hoplight; this one reads up to format {FORMAT}. "
            "Upgrade Hoplight to open it. Nothing was changed."
        )
    if found == 0:
        connection.execute("PRAGMA page_size = 16384")
    # Each time, since a copy for a backup is not in this mode.
    connection.execute("PRAGMA journal_mode = WAL")
    if found == 0:
        meta = f"INSERT INTO meta VALUES ('revision', '0'), ('uid', '\"{uuid.uuid4().hex}\"');"
        connection.executescript(f"BEGIN IMMEDIATE; {SCHEMA} {meta} PRAGMA user_version = {FORMAT}; COMMIT;")
        return
    if found < FORMAT:
        connection.executescript(f"BEGIN IMMEDIATE; {''.join(MIGRATIONS[old] for old in range(found, FORMAT))}")
        upgrade_judgments(connection)
        connection.execute(f"PRAGMA user_version = {FORMAT}")
        connection.execute("COMMIT")


def _remedy(error: sqlite3.DatabaseError) -> str:
    name = getattr(error, "sqlite_errorname", "")
    if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return "The file is damaged: restore a backup with `hoplight restore`."
    if str(error).startswith("no such "):
        return "The file is not a whole catalog: restore a backup with `hoplight restore`."
    if name.startswith("SQLITE_BUSY"):
        return "Another program is holding it; try again."
    return "Check that the disk has room and the folder is writable. The unfinished change was left out."
