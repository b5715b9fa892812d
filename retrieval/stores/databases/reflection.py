"""Reading any database that SQLAlchemy knows. Names reach a query only through its quoting."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import sqlalchemy as sa
from sqlalchemy.engine.interfaces import ReflectedColumn
from sqlalchemy.exc import CompileError, SAWarning, SQLAlchemyError
from sqlalchemy.sql import quoted_name

from retrieval.errors import StoreError
from retrieval.records.grounding import Column, ForeignKey, Schema, Table
from retrieval.stores.databases.contract import SAMPLE_ROWS, Counted, sample_cell

_BATCH = 10_000
_NOT_TEXT = (sa.Integer, sa.Numeric, sa.Float, sa.DateTime, sa.Time, sa.Interval)


def cause(error: SQLAlchemyError) -> str:
    """The driver's own words, without the statement."""
    return " ".join(str(getattr(error, "orig", None) or error).split()).rstrip(".")


class SqlReader:
    def __init__(self, connection: sa.Connection, explain: Callable[[SQLAlchemyError], str] = cause) -> None:
        self._connection, self._explain = connection, explain
        self._inspector = sa.inspect(connection)
        self._is_sqlite = connection.dialect.name == "sqlite"
        self._clauses: dict[str, sa.TableClause] = {}
        self._types: dict[tuple[str, str], sa.types.TypeEngine[Any]] = {}

    def schema(self) -> Schema:
        tables, keys, notices = [], [], []
        # SQLAlchemy warns of each type that it does not know. Such a column is read as text.
        with warnings.catch_warnings(action="ignore", category=SAWarning):
            for space, name, is_view in list(self._relations()):
                try:
                    tables.append(self._table(space, name, is_view))
                    keys += self._keys(space, name)
                except SQLAlchemyError as error:
                    self._recover(error)
                    notices.append(f"{self._full(space, name)} could not be read: {self._explain(error)}.")
        by_name = {table.name.casefold(): table for table in tables} | {table.name: table for table in tables}
        resolved = dict.fromkeys(filter(None, (_resolved(key, by_name) for key in keys)))
        dialect = self._connection.dialect.name
        if dialect not in ("postgresql", "sqlite"):
            notices.append("This server does not say when rows change, so stored values may be up to an hour old.")
        return Schema(dialect=dialect, tables=tuple(tables), keys=tuple(resolved), notices=tuple(notices))

    def values(self, table: str, column: str) -> Iterator[Counted]:
        kind = self._types[table, column]
        if isinstance(kind, sa.LargeBinary | sa.BINARY | sa.VARBINARY) and not self._is_sqlite:
            return
        cell: sa.ColumnElement[Any] = self._clauses[table].c[column]
        if self._is_sqlite:
            # Any column may hold text, and NOCASE would merge its spellings.
            present, cell = sa.func.typeof(cell).not_in(["null", "blob"]), cell.collate("BINARY")
        else:
            if isinstance(kind, sa.ARRAY):
                cell = sa.select(sa.func.unnest(cell).label("item")).subquery().c.item
            present = cell.is_not(None)
            cell = cell if isinstance(kind, _NOT_TEXT) or type(kind) is sa.VARCHAR else sa.cast(cell, sa.String)
        query = sa.select(cell, sa.func.count()).where(present).group_by(cell)
        try:
            with self._connection.execute(query, execution_options={"yield_per": _BATCH}) as result:
                for value, rows in result:
                    yield str(value), rows, isinstance(value, str)
        except SQLAlchemyError as error:
            self._recover(error)
            raise StoreError(f"{table}.{column} could not be read: {self._explain(error)}.") from None

    def _recover(self, error: SQLAlchemyError) -> None:
        """One table may be off limits or broken. A lost connection or a busy file must not pass for that."""
        code = getattr(getattr(error, "orig", None), "sqlite_errorname", "")
        if getattr(error, "connection_invalidated", False) or code.startswith(("SQLITE_BUSY", "SQLITE_CORRUPT")):
            raise error
        self._connection.rollback()

    def _relations(self) -> Iterator[tuple[str | None, str, bool]]:
        inspector = self._inspector
        spaces: list[str | None] = [None]
        if self._connection.dialect.name == "postgresql":
            own = (inspector.default_schema_name, "information_schema")
            spaces = [inspector.default_schema_name, *(s for s in inspector.get_schema_names() if s not in own)]
        hidden = self._hidden()
        for space in spaces:
            views = inspector.get_view_names(space)
            with suppress(NotImplementedError):  # The dialect has none.
                views = views + inspector.get_materialized_view_names(space)
            for name in sorted({*inspector.get_table_names(space), *views}):
                if (space, name) not in hidden:
                    yield space, name, name in views

    def _hidden(self) -> set[tuple[str | None, str]]:
        """Tables that only store a part of another one."""
        queries = {
            "sqlite": "SELECT NULL, name FROM pragma_table_list WHERE type = 'shadow'",
            "postgresql": "SELECT nspname, relname FROM pg_class JOIN pg_namespace n ON n.oid = relnamespace "
            "WHERE relispartition",
        }
        dialect = self._connection.dialect
        if dialect.name not in queries or (self._is_sqlite and (dialect.server_version_info or ()) < (3, 37)):
            return set()
        return {(space, name) for space, name in self._connection.exec_driver_sql(queries[dialect.name])}

    def _table(self, space: str | None, name: str, is_view: bool) -> Table:
        inspector, full = self._inspector, self._full(space, name)
        columns = inspector.get_columns(name, space)
        primary = inspector.get_pk_constraint(name, space)["constrained_columns"]
        cells: list[sa.ColumnClause[Any]] = [sa.column(quoted_name(column["name"], True)) for column in columns]
        clause = sa.table(quoted_name(name, True), *cells, schema=space and quoted_name(space, True))
        self._clauses[full] = clause
        self._types |= {(full, column["name"]): column["type"] for column in columns}
        has_comments = self._connection.dialect.supports_comments
        sample = self._connection.execute(sa.select(clause).limit(SAMPLE_ROWS)).all() if columns else []
        return Table(
            name=full,
            sql=".".join(map(self._quoted, [name] if full == name else [str(space), name])),
            columns=tuple(self._column(column, primary) for column in columns),
            description=(has_comments and inspector.get_table_comment(name, space)["text"]) or "",
            is_view=is_view,
            rows=self._connection.execute(sa.select(sa.func.count()).select_from(clause)).scalar_one(),
            sample_rows=tuple(tuple(map(sample_cell, row)) for row in sample),
        )

    def _column(self, column: ReflectedColumn, primary: Sequence[str]) -> Column:
        try:
            kind = column["type"].compile(self._connection.dialect)
        except CompileError:  # It has no declared type, or one that SQLAlchemy does not know.
            kind = ""
        name, comment = column["name"], column.get("comment") or ""
        return Column(name=name, sql=self._quoted(name), type=kind, description=comment, is_primary=name in primary)

    def _keys(self, space: str | None, name: str) -> list[ForeignKey]:
        return [
            ForeignKey(
                table=self._full(space, name),
                columns=tuple(key["constrained_columns"]),
                to_table=self._full(key["referred_schema"], key["referred_table"]),
                to_columns=tuple(key["referred_columns"]),
            )
            for key in self._inspector.get_foreign_keys(name, space, postgresql_ignore_search_path=True)
        ]

    def _full(self, space: str | None, name: str) -> str:
        return name if space in (None, self._inspector.default_schema_name) else f"{space}.{name}"

    def _quoted(self, name: str) -> str:
        quoted = self._connection.dialect.identifier_preparer.quote(name)
        # Some drivers want each per cent sign doubled, which a person writing SQL does not.
        return quoted.replace("%%", "%") if quoted.count("%") > name.count("%") else quoted


def _resolved(key: ForeignKey, tables: Mapping[str, Table]) -> ForeignKey | None:
    """SQLite lets a key spell its target in another case, leave out its columns, or point at nothing."""
    own, target = tables[key.table], tables.get(key.to_table) or tables.get(key.to_table.casefold())
    if target is None:
        return None
    columns = _spelled(key.columns, own)
    to_columns = _spelled(key.to_columns, target) or tuple(c.name for c in target.columns if c.is_primary)
    if not len(columns) == len(to_columns) == len(key.columns):
        return None
    return ForeignKey(table=own.name, columns=columns, to_table=target.name, to_columns=to_columns)


def _spelled(names: Sequence[str], table: Table) -> tuple[str, ...]:
    known = {c.name.casefold(): c.name for c in table.columns} | {c.name: c.name for c in table.columns}
    return tuple(filter(None, (known.get(name) or known.get(name.casefold()) for name in names)))
