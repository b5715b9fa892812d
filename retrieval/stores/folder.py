"""Where a library keeps its files."""

import re
from dataclasses import dataclass
from pathlib import Path

from retrieval.errors import InputError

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
        """A link to the folder of the host's sockets, there once they answer."""
        return self.run / "sockets"

    @property
    def host_log(self) -> Path:
        return self.run / "host.log"


def library_names(home: Path) -> list[str]:
    return sorted(catalog.parent.name for catalog in home.glob("[!.]*/catalog.sqlite"))
