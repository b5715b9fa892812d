"""What the catalog's table classes share."""

import json
import sqlite3
import threading
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, cast

# A list of any length as one parameter: f"... WHERE id IN {EACH}" with `each(ids)`.
EACH = "(SELECT value FROM json_each(?))"
_MOST_OF_A_KIND = 8_000


def each(values: Iterable[object]) -> str:
    return json.dumps(list(values))


class Memo:
    """What has been worked out from one revision of the library. Threads that want the same thing load it once."""

    def __init__(self) -> None:
        self._held: dict[Hashable, Any] = {}
        self._lock = threading.RLock()

    def get[T](self, name: Hashable, load: Callable[[], T], keep: Callable[[T], bool] = lambda _: True) -> T:
        if name not in self._held or not keep(self._held[name]):
            with self._lock:
                if name not in self._held or not keep(self._held[name]):
                    self._held[name] = load()
        return cast(T, self._held[name])

    def by_id[T](self, name: str, ids: Iterable[str], load: Callable[[list[str]], Mapping[str, T]]) -> dict[str, T]:
        """Those that exist, in the order given. Only the ones that are not remembered are loaded."""
        known: dict[str, T] = self.get(name, dict, lambda held: len(held) < _MOST_OF_A_KIND)
        wanted = dict.fromkeys(ids)
        if new := [id_ for id_ in wanted if id_ not in known]:
            known.update(load(new))
        return {id_: known[id_] for id_ in wanted if id_ in known}


class Table:
    def __init__(self, db: sqlite3.Connection, memo: Memo | None) -> None:
        self._db = db
        self._shared_memo = memo

    @property
    def _memo(self) -> Memo:
        """A writer, who is changing the library, remembers nothing."""
        return self._shared_memo or Memo()

    def _column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self._db.execute(query, parameters)]

    def _value(self, query: str, *parameters: object) -> Any:
        row = self._db.execute(query, parameters).fetchone()
        return None if row is None else row[0]
