"""What the catalog's table classes share."""

import json
import sqlite3
from collections.abc import Callable, Hashable, Iterable
from typing import Any, cast

Memo = dict[Hashable, Any]

# A list of any length as one parameter: f"... WHERE id IN {EACH}" with `each(ids)`.
EACH = "(SELECT value FROM json_each(?))"


def each(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class Table:
    def __init__(self, db: sqlite3.Connection, memo: Memo | None) -> None:
        self._db = db
        self._memo = memo

    def _remembered[T](self, name: Hashable, load: Callable[[], T]) -> T:
        """Load once for each revision of the library. A writer, who is changing it, remembers nothing."""
        if self._memo is None:
            return load()
        if name not in self._memo:
            self._memo[name] = load()
        return cast(T, self._memo[name])

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._db.execute(query, parameters)]

    def _value(self, query: str, *parameters: object) -> Any:
        row = self._db.execute(query, parameters).fetchone()
        return None if row is None else row[0]
