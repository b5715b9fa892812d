"""A database behind a SQLAlchemy URL. The URL is never shown, and its password is struck from every message."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, NoSuchModuleError, SQLAlchemyError

from retrieval.errors import InputError, StoreError
from retrieval.records.base import stable_id
from retrieval.stores.databases.contract import DatabaseReader
from retrieval.stores.databases.reflection import SqlReader, cause

_CONNECT_SECONDS = 10
# Where a server cannot tell that a row was edited, its index is trusted for this long.
_TRUSTED_SECONDS = 3_600
_SECRET_PARAMETER = re.compile("pass|pwd|secret|token|key|odbc_connect", re.IGNORECASE)
_OWN_RELATIONS = """
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm') AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
"""
# A row's xmin is the transaction that last wrote it, in the system catalogs too.
_RELATION_STATES = f"""
    SELECT n.nspname, c.relname, c.relkind = 'v',
        has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT') AND NOT c.relispartition,
        c.xmin::text,
        (SELECT sum(xmin::text::bigint) FROM pg_attribute WHERE attrelid = c.oid),
        (SELECT sum(xmin::text::bigint) FROM pg_description WHERE objoid = c.oid),
        (SELECT sum(xmin::text::bigint) FROM pg_constraint WHERE conrelid = c.oid),
        (SELECT sum(xmin::text::bigint) FROM pg_enum)
    {_OWN_RELATIONS} ORDER BY 1, 2
"""


def parsed_url(address: str) -> sa.URL:
    try:
        url = sa.make_url(address)
    except (ArgumentError, ValueError):
        url = None
    # Otherwise the end of a password would be looked up, and reported, as a host's name.
    if url is None or (url.password and "@" in address.partition(":")[2].partition(":")[2].partition("@")[2]):
        raise InputError(
            "The database's URL cannot be read. Write it as postgresql://user:password@host/name, "
            "with %40 for any other @."
        )
    return url.set(drivername="postgresql+psycopg") if url.drivername in ("postgres", "postgresql") else url


def sqlite_path(url: sa.URL) -> Path | None:
    if url.get_backend_name() != "sqlite":
        return None
    name = url.database or ":memory:"
    return Path(unquote(name.removeprefix("file:")) if name.startswith("file:") else name)


class Server:
    def __init__(self, name: str | None, url: sa.URL) -> None:
        self.name = name or url.database or url.get_backend_name()
        self._url = url
        self._is_postgres = url.get_backend_name() == "postgresql"
        hidden = [key for key in url.query if _SECRET_PARAMETER.search(key)]
        self._secrets = [url.password or "", *(value for key in hidden for value in url.normalized_query[key])]
        told_apart_by = url.difference_update_query(key for key in hidden if key != "odbc_connect")
        self.identity = stable_id(told_apart_by.render_as_string(hide_password=True))

    def signal(self) -> str:
        """In PostgreSQL, which transactions have ended. Its statistics would lag by seconds."""
        if not self._is_postgres:
            return str(time.time_ns())
        with self._connected() as connection:
            query = "SELECT txid_current_snapshot()::text, pg_postmaster_start_time()::text"
            return stable_id(*connection.exec_driver_sql(query).one())

    def version(self) -> str:
        with self._connected() as connection:
            if not self._is_postgres:
                schema = SqlReader(connection, self._explain).schema()
                return stable_id(schema.model_dump_json(), str(time.time() // _TRUSTED_SECONDS))
            relations = connection.exec_driver_sql(_RELATION_STATES).all()
            sums = [self._checksum(connection, *relation[:3]) for relation in relations if relation[3]]
            return stable_id(repr(relations), *sums)

    @contextmanager
    def opened(self) -> Iterator[DatabaseReader]:
        with self._connected() as connection:
            yield SqlReader(connection, self._explain)

    def _checksum(self, connection: sa.Connection, space: str, name: str, is_view: bool) -> str:
        rows = sa.table(sa.quoted_name(name, True), schema=sa.quoted_name(space, True)).alias("hoplight_row")
        summed = "sum(hashtext(hoplight_row::text))" if is_view else "sum(xmin::text::bigint)"
        try:
            return repr(connection.execute(sa.select(sa.func.count(), sa.text(summed)).select_from(rows)).one())
        except sa.exc.DBAPIError as error:
            if error.connection_invalidated:
                raise
            # Reading it for the index fails in the same way, and tells the user.
            connection.rollback()
            return type(error.orig).__name__

    @contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        """Nothing is ever committed, and PostgreSQL itself refuses any write."""
        try:
            with self._engine().connect() as connection:
                yield connection.execution_options(postgresql_readonly=True) if self._is_postgres else connection
        except SQLAlchemyError as error:
            raise StoreError(
                f"The database {self.name} cannot be read: {self._explain(error)}. "
                "Check its URL, and that its server is running."
            ) from None

    def _engine(self) -> sa.Engine:
        waits = self._url.drivername.startswith("postgresql+psycopg") and "connect_timeout" not in self._url.query
        arguments = {"connect_timeout": _CONNECT_SECONDS} if waits else {}
        try:
            return sa.create_engine(self._url, poolclass=sa.NullPool, connect_args=arguments)
        except NoSuchModuleError:
            raise InputError(f"SQLAlchemy knows no database of the kind {self._url.drivername!r}.") from None
        except ImportError as error:
            package = '"psycopg[binary]"' if error.name == "psycopg" else "it"
            raise InputError(f"{self.name} needs the driver {error.name}. Install {package} with pip.") from None

    def _explain(self, error: SQLAlchemyError) -> str:
        text = cause(error)
        for secret in filter(None, self._secrets):
            for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
                text = text.replace(spelling, "***")
        return text
