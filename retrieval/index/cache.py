"""Recent results, for as long as the library stays as it is."""

import threading
import time
from collections.abc import Callable, Hashable

from cachetools import TTLCache

ENTRIES = 1_000
SECONDS = 3_600


class ResultCache[T]:
    """Any process's change raises the library's revision, and a new revision empties the cache."""

    def __init__(self, entries: int = ENTRIES, clock: Callable[[], float] = time.monotonic) -> None:
        self._results: TTLCache[Hashable, T] = TTLCache(entries, SECONDS, clock)
        self._revision = -1
        self._lock = threading.Lock()

    def get(self, revision: int, key: Hashable) -> T | None:
        with self._lock:
            return self._results.get(key) if self._is_current(revision) else None

    def put(self, revision: int, key: Hashable, result: T) -> None:
        with self._lock:
            if self._is_current(revision):
                self._results[key] = result

    def _is_current(self, revision: int) -> bool:
        if revision > self._revision:
            self._results.clear()
            self._revision = revision
        return revision == self._revision
