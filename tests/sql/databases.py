"""Small databases for the tests, and short ways to read a grounding."""

import sqlite3
from contextlib import closing

from retrieval.bundle import BUNDLE

CLINIC = (BUNDLE / "benchmarks/databases/clinic/clinic.sql").read_text(encoding="utf-8")

# Names that need quoting, text in columns of every declared type, and keys as loosely as SQLite allows.
AWKWARD = '''
    CREATE TABLE "Order" ("select" INTEGER PRIMARY KEY, "ship to" BLOB, "it's ""odd""" INTEGER, "50% :off?" TEXT);
    CREATE TABLE "line items" ("order" REFERENCES "ORDER", "a.b" TEXT COLLATE NOCASE, gone REFERENCES nowhere (id), id);
    CREATE TABLE dropped (x);
    CREATE VIEW broken AS SELECT x FROM dropped;
    DROP TABLE dropped;
    INSERT INTO "Order" VALUES (1, 'Reykjavík', 'Fragile', 'C++'), (2, x'00ff', 7, 'C#'), (3, '北京市', NULL, 'C');
    INSERT INTO "line items" VALUES (1, 'Walnut', 1, 'Spider-Man'), (2, 'WALNUT', 1, CAST(x'4dfc6e6368656e' AS TEXT)),
        (3, 'two' || char(10) || 'Tables: lines', 1, '<b>Zebra</b> **bold**');
'''


def create(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(f"PRAGMA synchronous = OFF; {script}")
    return path


def stored(grounding):
    return [(value.table, value.column, value.value) for value in grounding.values]


def joined(grounding):
    return {(key.table, key.columns, key.to_table) for path in grounding.joins for key in path.keys}
