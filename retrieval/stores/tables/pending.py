"""Passages and entities whose rows in the indexes are out of date."""

from collections.abc import Iterable
from typing import Literal

from retrieval.stores.tables.base import CatalogTable

Kind = Literal["passage", "entity"]


class PendingTable(CatalogTable):
    def add(self, kind: Kind, ids: Iterable[str]) -> None:
        self._db.executemany("INSERT OR IGNORE INTO pending VALUES (?, ?)", ((kind, id_) for id_ in ids))

    def ids(self, kind: Kind) -> list[str]:
        return self._column("SELECT id FROM pending WHERE kind = ?", kind)

    def any(self) -> bool:
        return self._value("SELECT 1 FROM pending LIMIT 1") is not None

    def clear(self) -> None:
        self._db.execute("DELETE FROM pending")
