"""What the catalog's table classes share."""

import json
import sqlite3
from collections.abc import Iterable
from typing import Any

from retrieval.stores.cache import Cache

# A list of any length as one parameter: f"... WHERE id IN {EACH}" with `each(ids)`.
EACH = "(SELECT value FROM json_each(?))"


def each(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class CatalogTable:
    def __init__(self, db: sqlite3.Connection, cache: Cache | None) -> None:
        self._db = db
        self._shared_cache = cache

    @property
    def _cache(self) -> Cache:
        """A writer, who is changing the library, remembers nothing."""
        return self._shared_cache or Cache()

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._db.execute(query, parameters)]

    def _value(self, query: str, *parameters: object) -> Any:
        row = self._db.execute(query, parameters).fetchone()
        return None if row is None else row[0]
