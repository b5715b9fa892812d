"""What every kind of database offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from retrieval.records.grounding import Schema

SAMPLE_ROWS = 1_000
_SAMPLE_CHARACTERS = 200

# A distinct value as text, the rows that hold it, and whether it is stored as text.
type Counted = tuple[str, int, bool]


class DatabaseReader(Protocol):
    def schema(self) -> Schema:
        """Tables with their row counts and sample rows, and the declared keys."""

    def values(self, table: str, column: str) -> Iterator[Counted]:
        """Without NULLs and binary data. Raises `StoreError` if the column cannot be read."""


class DatabaseSource(Protocol):
    @property
    def name(self) -> str:
        """Safe to show."""

    @property
    def identity(self) -> str:
        """The same for the same database, whatever its password."""

    def signal(self) -> str:
        """Cheap. While it stays the same, so does the data."""

    def version(self) -> str:
        """May be slow. Changes with the data, and as seldom as possible otherwise."""

    def opened(self) -> AbstractContextManager[DatabaseReader]: ...


@dataclass(frozen=True)
class LocalSource(ABC):
    """A database in files on this machine, whose signal is already exact."""

    name: str
    path: Path

    @property
    def identity(self) -> str:
        return str(self.path)

    @abstractmethod
    def signal(self) -> str: ...

    def version(self) -> str:
        return self.signal()


def sample_cell(value: object) -> str | None:
    if isinstance(value, bytes | memoryview):
        return f"({len(value):,} bytes)"
    return None if value is None else str(value)[:_SAMPLE_CHARACTERS]
