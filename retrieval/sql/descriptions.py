"""Descriptions of columns, from a `database_description` folder: one CSV file a table."""

import re
from pathlib import Path

from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line
from retrieval.readers.delimited import read_rows
from retrieval.readers.file import load_file
from retrieval.records.grounding import Column, Schema, Table
from retrieval.sql.sheets import sheet_files

FOLDER = "database_description"
_NAME = "original_column_name"


def description_files(database: Path) -> list[Path]:
    folder = (database if database.is_dir() else database.parent) / FOLDER
    return sheet_files(folder) if folder.is_dir() else []


def described(schema: Schema, files: list[Path]) -> Schema:
    by_table = {_plain(path.stem): path for path in files}
    tables, notices = [], list(schema.notices)
    for table in schema.tables:
        path = by_table.get(_plain(table.name))
        try:
            tables.append(_described_table(table, path) if path else table)
        except InputError as error:
            tables.append(table)
            notices.append(f"The descriptions of {table.name} were left out. {error}")
    return schema.model_copy(update={"tables": tuple(tables), "notices": tuple(notices)})


def _described_table(table: Table, path: Path) -> Table:
    rows = [cells for _, cells in read_rows(load_file(path, path.name, "csv", None).text())]
    # A byte-order mark that was once decoded wrongly may still stand before the first name.
    start = next((at for at, cells in enumerate(rows) if any(_plain(c).endswith(_NAME) for c in cells)), None)
    if start is None:
        raise InputError(f"{path.name} has no column called {_NAME}.")
    header = [_NAME if label.endswith(_NAME) else label for label in map(_plain, rows[start])]
    records = [dict(zip(header, cells, strict=False)) for cells in rows[start + 1 :]]
    by_column = {_plain(record.get(_NAME, "")): record for record in records}
    columns = tuple(_described_column(column, by_column.get(_plain(column.name), {})) for column in table.columns)
    return table.model_copy(update={"columns": columns})


def _described_column(column: Column, record: dict[str, str]) -> Column:
    parts = (column.description, record.get("column_description", ""), record.get("value_description", ""))
    texts = dict.fromkeys(clean_line(part).rstrip(".") for part in parts)
    label = clean_line(record.get("column_name", ""))
    return column.model_copy(update={"label": label, "description": ". ".join(filter(None, texts))})


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", "_", name.strip().casefold())
