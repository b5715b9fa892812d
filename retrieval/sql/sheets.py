"""CSV files and workbooks as a database: each table in a file or on a visible sheet is one of its tables."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from retrieval.errors import InputError
from retrieval.readers import format_of, naming_faults
from retrieval.readers.decoding import clean_line
from retrieval.readers.file import is_hidden, load_file
from retrieval.readers.header_rows import NO_FIGURE, is_figure
from retrieval.readers.sheets import SheetTable, find_tables
from retrieval.readers.spreadsheets import read_sheets
from retrieval.records.grounding import Column, Schema, Table
from retrieval.records.tables import TableRow
from retrieval.stores.databases.contract import SAMPLE_ROWS, Counted, DatabaseReader, LocalSource, sample_cell
from retrieval.stores.databases.sqlite_file import files_version
from retrieval.text.numbers import read_amount

SHEET_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
# Headers, groups and totals are looked for in this many cells. The rows after them are taken as they stand.
_STUDIED_CELLS = 100_000
# The figures of a sheet are rounded, so their total may be off by this share.
_ROUNDING = 0.002
# A leading zero makes a code of a number.
_INTEGER = re.compile(r"[-+]?(?:0|[1-9]\d*)")
_NUMBER = re.compile(
    r"[-+(]?(?:[A-Z]{0,2}[$€£¥] ?|[A-Z]{3} )?[-(]?"
    r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[,. ']\d{3})+)?(?:[.,]\d+)?(?:[eE][-+]?\d+)? ?[%€]?\)?"
)


def sheet_files(folder: Path) -> list[Path]:
    paths = (path for path in folder.iterdir() if not is_hidden(path.name))
    return sorted(path for path in paths if path.suffix.lower() in SHEET_SUFFIXES and path.is_file())


def unused_name(name: str, taken: Iterable[str]) -> str:
    used = {other.casefold() for other in taken}
    numbered = (f"{name} {number}" for number in range(2, len(used) + 3))
    return next(candidate for candidate in (name, *numbered) if candidate.casefold() not in used)


class Sheets(LocalSource):
    """Its path is a file, or a folder of them."""

    def signal(self) -> str:
        return files_version(self._files())

    @contextmanager
    def opened(self) -> Iterator[DatabaseReader]:
        yield _SheetReader(self._files())

    def _files(self) -> list[Path]:
        return sheet_files(self.path) if self.path.is_dir() else [self.path]


class _Found(NamedTuple):
    name: str
    header: list[str]
    rows: list[Sequence[str]]
    description: str


class _SheetReader:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._tables: list[Table] = []
        self._cells: dict[tuple[str, str], Counter[str]] = {}
        self._notices: list[str] = []
        for path in paths:
            try:
                for found in self._read(path):
                    self._add(unused_name(found.name, (table.name for table in self._tables)), found)
            except InputError as error:
                self._notices.append(str(error))
        if not self._tables:
            raise InputError(" ".join(self._notices) or "There is no table in these files.")

    def schema(self) -> Schema:
        return Schema(dialect="sqlite", tables=tuple(self._tables), notices=tuple(self._notices))

    def values(self, table: str, column: str) -> Iterator[Counted]:
        cells = self._cells[table, column]
        is_text = _type_of(cells) == "TEXT"
        return ((value, rows, is_text) for value, rows in cells.items())

    def _read(self, path: Path) -> list[_Found]:
        file = load_file(path, path.name, format_of(path.name), None)
        found: list[_Found] = []
        with naming_faults(file):
            for sheet in read_sheets(file)[0]:
                name, tables = sheet.name or file.stem, [table for table in find_tables(sheet) if table.rows]
                for table in tables:
                    new = self._found(name, table)
                    if found and found[-1][:2] == new[:2] and any(new.header) and not new.description:
                        # Exports that were pasted together repeat their header.
                        found[-1].rows.extend(new.rows)
                    else:
                        found.append(new)
        if not found:
            raise InputError(f"{file.name} has no rows. Check that it was saved completely.")
        self._notices += [f"{file.name}: {warning}" for warning in file.warnings]
        return found

    def _found(self, name: str, source: SheetTable) -> _Found:
        studied = max(_STUDIED_CELLS // len(source.rows[0].cells), 200)
        table = source.table(studied)
        header, rows = table.column_names, list(table.rows)
        if len(source.rows) == 1 and not any(map(is_figure, rows[0].cells)):
            header, rows = list(rows[0].cells), []
        if not any(header):
            self._notices.append(f"The first row of {name} holds values, so its columns are numbered, not named.")
        rest = [row.cells for row in source.rows[studied:]]
        if totals := _totals(rows, table.label_columns):
            self._notices.append(
                f"Rows of totals in {name} were left out, so that no value counts twice: {len(totals)}."
            )
            rows = [row for number, row in enumerate(rows) if number not in totals]
        cells: list[Sequence[str]] = [row.cells for row in rows]
        if any(row.group for row in rows):
            header, cells = [*header, "group"], [(*row.cells, " > ".join(row.group)) for row in rows]
            rest = [[*row, ""] for row in rest]
        return _Found(name, header, [*cells, *rest], clean_line(" ".join([table.title, *source.notes_above])))

    def _add(self, name: str, found: _Found) -> None:
        columns: dict[int, Column] = {}
        for position, label in enumerate(found.header):
            cells = Counter(row[position] for row in found.rows if row[position])
            label = unused_name(label or f"column {position + 1}", (column.name for column in columns.values()))
            columns[position] = Column(name=label, sql=_quoted(label), type=_type_of(cells))
            self._cells[name, label] = cells
        self._tables.append(
            Table(
                name=name,
                sql=_quoted(name),
                columns=tuple(columns.values()),
                description=found.description,
                rows=len(found.rows),
                sample_rows=tuple(tuple(sample_cell(cell or None) for cell in row) for row in found.rows[:SAMPLE_ROWS]),
            )
        )


def _totals(rows: Sequence[TableRow], label_columns: int) -> set[int]:
    """The rows that are called a total, and are the sum of their section or of all records above.

    The name alone is not enough: "Total Energies" is a supplier, with a country and a figure of its own.
    """
    totals: set[int] = set()
    section, whole = defaultdict[int, float](float), defaultdict[int, float](float)
    for number, row in enumerate(rows if any(row.is_total for row in rows) else ()):
        figures = {at: float(amount.value) for at, cell in enumerate(row.cells) if (amount := read_amount(cell))}
        adds_up = row.is_total and any(
            at in sums and math.isclose(figure, sums[at], rel_tol=_ROUNDING)
            for at, figure in figures.items()
            for sums in (section, whole)
        )
        if adds_up and not any(cell not in ("", "-") for cell in row.cells[1:label_columns]):
            totals.add(number)
            section.clear()
        else:
            if number and row.group != rows[number - 1].group:
                section.clear()
            for at, figure in figures.items():
                section[at] += figure
                whole[at] += figure
    return totals


def _type_of(values: Iterable[str]) -> str:
    cells = [value for value in values if not NO_FIGURE.fullmatch(value)]
    if cells and all(map(_INTEGER.fullmatch, cells)):
        return "INTEGER"
    return "REAL" if cells and all(map(_NUMBER.fullmatch, cells)) else "TEXT"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
