"""CSV files and workbooks as a database: each file, or each visible sheet, is a table."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from retrieval.errors import HoplightError, InputError
from retrieval.ingest.readers.decoding import clean_line
from retrieval.ingest.readers.file import load_file
from retrieval.ingest.readers.tables import Row, could_be_header, read_rows, split_title_rows
from retrieval.records.grounding import Column, Schema, Table
from retrieval.stores.databases.contract import SAMPLE_ROWS, Counted, LocalSource, Reader, sample_cell
from retrieval.stores.databases.sqlite_file import files_version

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
SHEET_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
# A leading zero makes a code of a number.
_INTEGER = re.compile(r"[-+]?(?:0|[1-9]\d*)")
_NUMBER = re.compile(
    r"[-+(]?[$€£¥]? ?-?(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[,. ']\d{3})+)?(?:[.,]\d+)?(?:[eE][-+]?\d+)? ?[%€)]?"
)
_NO_FIGURE = re.compile(r"n/?a|nan|null|-?inf(?:inity)?|-|#[\w/]+[!?]?", re.IGNORECASE)


def sheet_files(folder: Path) -> list[Path]:
    """Without hidden files, and the lock files of an open workbook."""
    paths = (path for path in folder.iterdir() if not path.name.startswith((".", "~$")))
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
    def reading(self) -> Iterator[Reader]:
        yield _SheetReader(self._files())

    def _files(self) -> list[Path]:
        return sheet_files(self.path) if self.path.is_dir() else [self.path]


class _SheetReader:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._tables: list[Table] = []
        self._cells: dict[tuple[str, str], Counter[str]] = {}
        self._notices: list[str] = []
        for path in paths:
            try:
                for name, rows in self._read(path).items():
                    self._add(unused_name(name, (table.name for table in self._tables)), rows)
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

    def _read(self, path: Path) -> dict[str, list[Row]]:
        is_workbook = path.suffix.lower() in WORKBOOK_SUFFIXES
        file = load_file(path, path.name, "xlsx" if is_workbook else "csv", None)
        if not is_workbook:
            if (text := file.text()).strip(',;|"\t\n ') and (rows := read_rows(text)):
                return {file.stem: rows}
            raise InputError(f"{file.name} has no rows. Check that it was saved completely.")
        from retrieval.sql.workbooks import read_workbook

        try:
            sheets, notices = read_workbook(file)
        except HoplightError:
            raise
        except Exception as error:  # openpyxl raises almost anything on a damaged file.
            raise InputError(f"{file.name} is damaged, or is not really XLSX ({error}). Save it again.") from error
        self._notices += [f"{file.name}: {notice}" for notice in notices]
        return sheets

    def _add(self, name: str, rows: list[Row]) -> None:
        above, below = split_title_rows(rows)
        body = [cells for _, cells in below]
        header = body.pop(0) if could_be_header(body[0]) else []
        if not header:
            self._notices.append(f"The first row of {name} holds figures, so its columns are numbered, not named.")
        body = [cells for cells in body if cells != header]
        width = max(map(len, [header, *body]))
        header, *body = (cells + [""] * (width - len(cells)) for cells in (header, *body))
        columns: dict[int, Column] = {}
        for position, label in enumerate(map(clean_line, header)):
            cells = Counter(row[position] for row in body if row[position])
            if label or cells:
                label = unused_name(label or f"column {len(columns) + 1}", (c.name for c in columns.values()))
                columns[position] = Column(name=label, sql=_quoted(label), type=_type_of(cells))
                self._cells[name, label] = cells
        sample = tuple(tuple(sample_cell(row[at] or None) for at in columns) for row in body[:SAMPLE_ROWS])
        title = clean_line(" ".join(cell for _, cells in above for cell in cells))
        self._tables.append(
            Table(
                name=name,
                sql=_quoted(name),
                columns=tuple(columns.values()),
                description=title,
                rows=len(body),
                sample_rows=sample,
            )
        )


def _type_of(values: Iterable[str]) -> str:
    cells = [value for value in values if not _NO_FIGURE.fullmatch(value)]
    if cells and all(map(_INTEGER.fullmatch, cells)):
        return "INTEGER"
    return "REAL" if cells and all(map(_NUMBER.fullmatch, cells)) else "TEXT"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'
