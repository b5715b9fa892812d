"""A SQLite file, read without leaving anything beside it."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from retrieval.errors import InputError
from retrieval.records.base import stable_id
from retrieval.stores.databases.contract import DatabaseReader, LocalSource

_BUSY_SECONDS = 10


def files_version(paths: Iterable[Path]) -> str:
    """From the files' status alone: closing a database file would free the locks that this process has on it."""
    states = []
    for path in paths:
        try:
            state = path.stat()
        except FileNotFoundError:
            continue
        if state.st_size:
            states.append(f"{path.name} {state.st_ino} {state.st_size} {state.st_mtime_ns}")
            # A copy can keep its time of writing. Not for a log, whose owner SQLite sets on every opening.
            states += [] if path.name.endswith("-wal") else [str(state.st_ctime_ns)]
    return stable_id(*states)


class SqliteFile(LocalSource):
    def signal(self) -> str:
        return files_version([self.path, self._beside("-wal")])

    @contextmanager
    def opened(self) -> Iterator[DatabaseReader]:
        import sqlalchemy as sa

        from retrieval.stores.databases.reflection import SqlReader, cause

        with self._uri() as uri:
            engine = sa.create_engine("sqlite://", creator=lambda: _connect(uri), poolclass=sa.NullPool)
            try:
                with engine.connect() as connection:
                    yield SqlReader(connection)
            except sa.exc.SQLAlchemyError as error:
                raise InputError(
                    f"{self.path.name} cannot be read as a SQLite database: {cause(error)}. "
                    "Give a sound SQLite file that you may read, or CSV or XLSX files."
                ) from error

    @contextmanager
    def _uri(self) -> Iterator[str]:
        """Even a read-only connection creates a WAL database's two side files, unless it is told `immutable`."""
        log = self._beside("-wal")
        if log.exists() and not self._beside("-shm").exists():
            with tempfile.TemporaryDirectory(prefix="hoplight-database-") as folder:
                for path in (self.path, log):
                    shutil.copyfile(path, Path(folder) / path.name)
                yield f"{(Path(folder) / self.path.name).as_uri()}?mode=ro"
        elif log.exists() or self._beside("-journal").exists():
            yield f"{self.path.as_uri()}?mode=ro"
        else:
            yield f"{self.path.as_uri()}?mode=ro&immutable=1"

    def _beside(self, suffix: str) -> Path:
        return self.path.with_name(self.path.name + suffix)


def create_from_script(path: Path, script: str) -> None:
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"BEGIN;\n{script}\nCOMMIT;")


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, timeout=_BUSY_SECONDS)
    connection.text_factory = _decoded
    return connection


def _decoded(data: bytes) -> str:
    """SQLite stores whatever bytes it was given as text."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")
