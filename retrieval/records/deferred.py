"""Thousands of records of which few are ever read: kept as columns, made on demand, and written as JSON unmade."""

import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain, filterfalse, repeat
from typing import Annotated, Any, overload

import numpy as np
from numpy.typing import NDArray
from pydantic import GetPydanticSchema
from pydantic_core import core_schema, to_json

from retrieval.records.base import Record
from retrieval.records.documents import Citation


class Shared[Row]:
    """By number, the rows behind records' first fields, which no question changes. A row that is in stays as it is."""

    def __init__(self, fields_of: Callable[[Row, Mapping[str, Citation]], dict[str, Any]]) -> None:
        self._fields_of, self._lock = fields_of, threading.Lock()
        self._rows: dict[int, Row] = {}
        self._citations: dict[str, Citation] = {}
        self._json: dict[int, bytes] = {}
        # In order, and closed by a number that no row has.
        self._numbers = np.array([np.iinfo(np.uint64).max], np.uint64)

    def __len__(self) -> int:
        return len(self._rows)

    def has(self, numbers: NDArray[np.integer]) -> NDArray[np.bool_]:
        held, wanted = self._numbers, numbers.astype(np.uint64)
        return np.asarray(held[held.searchsorted(wanted)] == wanted)

    def add(self, rows: Mapping[int, Row], citations: Mapping[str, Citation]) -> None:
        with self._lock:
            self._citations.update(citations)
            self._rows.update(new := {number: row for number, row in rows.items() if number not in self._rows})
            numbers = np.sort(np.fromiter(new, np.uint64))
            self._numbers = np.insert(self._numbers, self._numbers.searchsorted(numbers), numbers)

    def fields(self, number: int) -> dict[str, Any]:
        return self._fields_of(self._rows[number], self._citations)

    def json(self, numbers: Sequence[int]) -> Iterator[bytes]:
        """Without the braces, and ready for more fields."""
        for number in filterfalse(self._json.__contains__, numbers):
            self._json[number] = to_json(self.fields(number))[1:-1] + b","
        return map(self._json.__getitem__, numbers)


class Deferred[R: Record](Sequence[R]):
    """Reads like a tuple of records. It never asks the library, so later changes to that do not reach it.

    A record is a shared row, if any, and then its `columns`. Those are in the record's order, and hold numbers or ids,
    and so no commas. The records in `more` come last.
    """

    def __init__(
        self,
        kind: type[R],
        first: tuple[Shared[Any], NDArray[np.integer]] | None,
        more: Sequence[R] = (),
        **columns: NDArray[Any],
    ) -> None:
        self._kind, self._first, self._more = kind, first, tuple(more)
        self._columns = {name: column.copy() for name, column in columns.items()}

    @cached_property
    def _records(self) -> tuple[R, ...]:
        first = map(self._first[0].fields, self._first[1].tolist()) if self._first else repeat(dict[str, Any]())
        rows = zip(*(column.tolist() for column in self._columns.values()), strict=True)
        names, make = tuple(self._columns), self._kind.model_validate
        return *(
            make(own | dict(zip(names, row, strict=True))) for own, row in zip(first, rows, strict=False)
        ), *self._more

    def json(self) -> Iterator[bytes]:
        """Each record's."""
        if len(self) == len(self._more):
            return map(to_json, self._more)
        first = self._first[0].json(self._first[1].tolist()) if self._first else repeat(b"")
        columns = (to_json(column.tolist())[1:-1].split(b",") for column in self._columns.values())
        template = b"{%%b%b}" % b",".join(b'"%b":%%b' % name.encode() for name in self._columns)
        return chain(map(template.__mod__, zip(first, *columns, strict=False)), map(to_json, self._more))

    def __len__(self) -> int:
        return len(next(iter(self._columns.values()))) + len(self._more)

    @overload
    def __getitem__(self, index: int) -> R: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[R, ...]: ...
    def __getitem__(self, index: int | slice) -> R | tuple[R, ...]:
        return self._records[index]

    def __iter__(self) -> Iterator[R]:
        return iter(self._records)

    def __add__(self, other: Sequence[R]) -> tuple[R, ...]:
        return (*self, *other)

    def __radd__(self, other: Sequence[R]) -> tuple[R, ...]:
        return (*other, *self)

    def __eq__(self, other: object) -> bool:
        return other == self._records

    def __hash__(self) -> int:
        return hash(self._records)

    def __repr__(self) -> str:
        return repr(self._records)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has its own records, and nothing that is shared with other searches."""
        return tuple, (self._records,)


def _as_a_tuple(source: Any, schema_of: Callable[[Any], Any]) -> Any:
    schema = schema_of(tuple.__class_getitem__((*source.__args__, ...)))
    writer = core_schema.wrap_serializer_function_ser_schema(lambda held, write: write(tuple(held)), schema=schema)
    return {**schema, "serialization": writer}


# For a field that holds a tuple of records, or a `Deferred` in its stead.
type Many[R] = Annotated[Sequence[R], GetPydanticSchema(_as_a_tuple)]
