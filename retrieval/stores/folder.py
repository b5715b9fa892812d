"""Where a library keeps its files."""

import os
import re
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from retrieval.errors import InputError
from retrieval.stores import locks

PRIVATE_FOLDER, PRIVATE_FILE = 0o700, 0o600
_NAME = re.compile(r"\w(?:[\w .'&+()-]{0,62}[\w)])?")


@dataclass(frozen=True)
class LibraryFolder:
    """Only the catalog matters: `indexes` can be rebuilt from it, and `run` holds locks."""

    path: Path

    @classmethod
    def named(cls, home: Path, name: str) -> "LibraryFolder":
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name!r} cannot name a library. Use up to 64 letters, digits, spaces, dots and hyphens, "
                "starting and ending with a letter or digit."
            )
        return cls(home / name)

    @property
    def catalog(self) -> Path:
        return self.path / "catalog.sqlite"

    @property
    def indexes(self) -> Path:
        return self.path / "indexes"

    @property
    def graph_file(self) -> Path:
        return self.indexes / "dump.rdb"

    @property
    def run(self) -> Path:
        return self.path / "run"

    @property
    def open_lock(self) -> Path:
        """Shared by everyone who has the library open."""
        return self.run / "open.lock"

    @property
    def writer_lock(self) -> Path:
        return self.run / "writer.lock"

    @property
    def clients_lock(self) -> Path:
        """Shared by everyone attached to the embedded stores. Their host ends when it can take it."""
        return self.run / "clients.lock"

    @property
    def host_lock(self) -> Path:
        return self.run / "host.lock"

    @property
    def start_lock(self) -> Path:
        return self.run / "start.lock"

    @property
    def address(self) -> Path:
        """Names the folder of the host's sockets, once they answer."""
        return self.run / "address"

    @property
    def discard_mark(self) -> Path:
        """While it is there, a host ends, and the next one starts with empty stores."""
        return self.run / "discard"

    @property
    def host_log(self) -> Path:
        return self.run / "host.log"

    def hold_open(self) -> IO[bytes]:
        """Create the folder if need be, and keep it from being deleted until the returned file is closed."""
        while True:
            self._make_private()
            lock = locks.acquire(self.open_lock, shared=True)
            # Otherwise the library was deleted during the wait.
            if os.fstat(lock.fileno()).st_nlink:
                return lock
            lock.close()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Have the library to oneself, with its embedded stores ended, or be refused."""
        self._make_private()
        lock = locks.try_acquire(self.open_lock)
        if lock is None:
            raise InputError(
                f"The library {self.path.name!r} is open in another program, such as the app or `hoplight serve`. "
                "Stop that first. Nothing was changed."
            )
        with lock, locks.acquire(self.host_lock):
            yield

    def refuse_namesake(self) -> None:
        """Names that differ only in case are one folder on some disks, and are mistaken for each other on any."""
        names, name = library_names(self.path.parent), self.path.name
        if name not in names and (same := [other for other in names if other.casefold() == name.casefold()]):
            raise InputError(f"There is a library called {same[0]!r} already. Use that one, or choose another name.")

    def _make_private(self) -> None:
        """Create the folder, or close one that every user can read. One that is shared with a group stays so."""
        self.refuse_namesake()
        self.path.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        for folder in (self.path, self.run):
            folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
        found = self.path.stat()
        if found.st_mode & stat.S_IRWXO and found.st_uid == os.getuid():
            catalogs = self.path.glob(f"{self.catalog.name}*")
            for path in (*catalogs, *self.indexes.rglob("*"), *self.run.iterdir(), self.indexes, self.run, self.path):
                # A running store replaces its files.
                with suppress(FileNotFoundError):
                    if not path.is_symlink() or path == self.path:
                        path.chmod(PRIVATE_FOLDER if path.is_dir() else PRIVATE_FILE)

    def remove_indexes(self) -> None:
        if self.indexes.exists():
            shutil.rmtree(self.indexes)

    def remove_journal(self) -> None:
        for suffix in ("-wal", "-shm"):
            Path(f"{self.catalog}{suffix}").unlink(missing_ok=True)

    def delete(self) -> None:
        """The catalog goes first, so that a kill leaves no half library. Files that a user put here stay."""
        self.catalog.unlink()
        self.remove_journal()
        self.remove_indexes()
        shutil.rmtree(self.run)
        if not self.path.is_symlink() and not any(self.path.iterdir()):
            self.path.rmdir()


def library_names(home: Path) -> list[str]:
    return sorted(catalog.parent.name for catalog in home.glob("[!.]*/catalog.sqlite"))
