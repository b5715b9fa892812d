"""The one cache: all that has been worked out from one revision of a library, within one memory budget."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sized
from typing import Any, NamedTuple, cast

BUDGET_BYTES = 500_000_000
# Sizes are estimates, since measuring an object would take as long as loading it.
_BYTES_AN_ITEM = 250
_BYTES_A_PASSAGE = 4_000


def _by_length(value: object) -> int:
    return _BYTES_AN_ITEM * (len(value) if isinstance(value, Sized) else 1)


class _Entry(NamedTuple):
    value: Any
    # Asked again after each use, as some values grow while they are held.
    size: Callable[[Any], int]


class Cache:
    """Past the budget, what was used longest ago goes. Threads that want the same thing load it once."""

    def __init__(self, budget: int = BUDGET_BYTES) -> None:
        self._budget = budget
        self._entries: OrderedDict[Hashable, _Entry] = OrderedDict()
        self._sizes: dict[Hashable, int] = {}
        self._used: set[Hashable] = set()
        self._lock, self._loading = threading.Lock(), threading.RLock()

    def held(self, name: Hashable) -> Any:
        """The value, or None."""
        with self._lock:
            if name not in self._entries:
                return None
            self._entries.move_to_end(name)
            self._used.add(name)
            return self._entries[name].value

    def put[T](self, name: Hashable, value: T, size: Callable[[T], int] = _by_length) -> None:
        with self._lock:
            self._entries[name] = _Entry(value, size)
            used = {key: self._entries[key] for key in (*self._used, name) if key in self._entries}
            self._sizes |= {key: entry.size(entry.value) for key, entry in used.items()}
            # What has just been put may be filled next.
            self._used, total = {name}, sum(self._sizes.values())
            while total > self._budget and len(self._entries) > 1:
                total -= self._sizes.pop(self._entries.popitem(last=False)[0])

    def get[T](self, name: Hashable, load: Callable[[], T], size: Callable[[T], int] = _by_length) -> T:
        if (value := self.held(name)) is None:
            with self._loading:
                if (value := self.held(name)) is None:
                    self.put(name, value := load(), size)
        return cast(T, value)

    def by_id[T](self, name: str, ids: Iterable[str], load: Callable[[list[str]], Mapping[str, T]]) -> dict[str, T]:
        """Something about each of these passages that exists, in the order given. Only the new ones are loaded."""
        known: dict[str, T] = self.get(name, dict, lambda held: _BYTES_A_PASSAGE * len(held))
        wanted = dict.fromkeys(ids)
        if new := [id_ for id_ in wanted if id_ not in known]:
            known.update(load(new))
        return {id_: known[id_] for id_ in wanted if id_ in known}
