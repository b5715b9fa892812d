"""Where Hoplight keeps what it knows of databases."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from retrieval.files import writing_to
from retrieval.records.base import stable_id


def databases_folder(home: Path) -> Path:
    """No library's name starts with a dot."""
    return home / ".databases"


@dataclass(frozen=True)
class IndexFolder:
    """All of it can be made again from the database."""

    path: Path

    @classmethod
    def of(cls, home: Path, identity: str) -> "IndexFolder":
        return cls(databases_folder(home) / "indexes" / stable_id(identity))

    @property
    def values(self) -> Path:
        return self.path / "values.sqlite"

    @property
    def unfinished(self) -> Path:
        """Only the lock's holder writes it, so one that is found was left by a kill."""
        return self.path / "values.unfinished"

    @property
    def lock(self) -> Path:
        return self.path / "build.lock"

    @property
    def last_check(self) -> Path:
        return self.path / "last-check"

    @property
    def results(self) -> Path:
        return self.path / "results"

    def vectors(self, model: str) -> Path:
        return self.path / f"vectors-{stable_id(model)}.npz"

    def create(self) -> None:
        # It holds a copy of values that a password may protect.
        with writing_to(self.path):
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)

    def delete(self) -> None:
        if self.path.exists():
            shutil.rmtree(self.path)
