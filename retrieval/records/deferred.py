"""Thousands of records of which few are ever read: kept as columns, made on demand, and written as JSON unmade."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from typing import Annotated, Any, overload

import numpy as np
from numpy.typing import ArrayLike
from pydantic import GetPydanticSchema
from pydantic_core import core_schema, to_json

from retrieval.records.base import Record


class Fields:
    """A record's first fields, which no question changes. Searches share them, and their JSON."""

    __slots__ = ("_arguments", "_json", "_make")

    def __init__[*A](self, make: Callable[[*A], dict[str, Any]], *arguments: *A) -> None:
        self._make, self._arguments, self._json = make, arguments, b""

    def values(self) -> dict[str, Any]:
        return self._make(*self._arguments)

    def json(self) -> bytes:
        """Without the braces, and ready for more fields."""
        self._json = self._json or to_json(self.values())[1:-1] + b","
        return self._json


class Deferred[R: Record](Sequence[R]):
    """Reads like a tuple of records. It holds all that they say, so later changes to the library do not reach it.

    `columns` are the fields after `first`, in the record's order. They hold numbers or ids, and so no commas.
    """

    def __init__(self, kind: type[R], first: Sequence[Fields] | None, **columns: ArrayLike) -> None:
        self._kind, self._first = kind, first
        self._columns: Mapping[str, np.ndarray] = {name: np.array(column) for name, column in columns.items()}

    @cached_property
    def _records(self) -> tuple[R, ...]:
        first = repeat(dict[str, Any]()) if self._first is None else map(Fields.values, self._first)
        rows = zip(*(column.tolist() for column in self._columns.values()), strict=True)
        names, make = tuple(self._columns), self._kind.model_validate
        return tuple(make(own | dict(zip(names, row, strict=True))) for own, row in zip(first, rows, strict=False))

    def json(self) -> bytes:
        if not self:
            return b"[]"
        first = repeat(b"") if self._first is None else map(Fields.json, self._first)
        columns = (to_json(column.tolist())[1:-1].split(b",") for column in self._columns.values())
        template = b"{%%b%b}" % b",".join(b'"%b":%%b' % name.encode() for name in self._columns)
        return b"[%b]" % b",".join(map(template.__mod__, zip(first, *columns, strict=False)))

    def __len__(self) -> int:
        return len(next(iter(self._columns.values())))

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
