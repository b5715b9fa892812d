"""Delimited text as spreadsheets save it, and table rows as sentences."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import NamedTuple

from retrieval import limits
from retrieval.errors import InputError
from retrieval.ingest.readers.decoding import clean_line

Row = tuple[int, list[str]]

_DELIMITERS = "\t;,|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# Around a table that was copied from a chat.
_CODE_FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
_SAMPLE_ROWS = 200
_MAX_TITLE_ROWS = 10

_FIGURE = re.compile(r"[-+$€£]?\d[\d.,/ -]*%?")
_YEAR = re.compile(r"(?:19|20)\d\d(?:[-/]\d\d?){0,2}")

csv.field_size_limit(limits.MAX_FILE_BYTES)


class Cell(NamedTuple):
    text: str
    is_header: bool = False
    columns: int = 1
    rows: int = 1


def read_rows(text: str) -> list[Row]:
    """Each row that is not empty, as its line number and its trimmed cells. `split_title_rows` finds the table."""
    text = _CODE_FENCE.sub("", text)
    if declared := _DECLARED_DELIMITER.match(text):
        return list(_rows("\n" + text[declared.end() :], declared[1]))
    return list(_rows(text, max(_DELIMITERS, key=lambda delimiter: _regularity(text, delimiter))))


def split_title_rows(rows: list[Row]) -> tuple[list[Row], list[Row]]:
    """The titles and notes above a table, and the table from its first full row on."""
    widths = [sum(map(bool, cells)) for _, cells in rows[:_SAMPLE_ROWS]]
    if not widths:
        return [], []
    usual = max(Counter(widths).items(), key=lambda item: (item[0] > 1, item[1], item[0]))[0]
    least = 1 if usual == 1 else max(2, usual // 2 + 1)
    first = next((index for index, width in enumerate(widths[:_MAX_TITLE_ROWS]) if width >= least), 0)
    return rows[:first], rows[first:]


def row_text(header: Sequence[str], cells: Sequence[str]) -> str:
    """A row that can be read without its table: "Food: Berries; Calories: 150"."""
    pairs = ((clean_line(label), clean_line(cell)) for label, cell in zip_longest(header, cells, fillvalue=""))
    return "; ".join(f"{label.rstrip(':')}: {cell}" if label else cell for label, cell in pairs if cell)


def table_texts(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The text of each row; or of the header, where nothing else holds it."""
    texts = [text for cells in rows if (text := row_text(header, cells))]
    return texts or [row_text((), header)]


def could_be_header(cells: Sequence[str]) -> bool:
    """Years and months may head columns; other figures, and sentences, are data."""
    return not any((_FIGURE.fullmatch(cell) and not _YEAR.fullmatch(cell)) or len(cell) > 200 for cell in cells)


def grid_texts(grid: Sequence[Sequence[Cell]]) -> list[str]:
    """The rows of a table in a page or a Word document, where cells may span and a header is optional."""
    rows = [row for row in _spread(grid) if any(cell.text for cell in row)]
    captions = []
    while len(rows) > 1 and len(rows[0]) > 1 and len(set(rows[0])) == 1:
        captions.append(rows.pop(0)[0].text)
    if not rows:
        return captions
    texts = [[cell.text for cell in row] for row in rows]
    depth = next((index for index, row in enumerate(rows) if not all(c.is_header or not c.text for c in row)), 1)
    heads_figures = len(texts) > 1 and not any(map(could_be_header, texts[1:]))
    if not depth and could_be_header(texts[0]) and (len(texts[0]) > 2 or heads_figures):
        depth = 1
    header = [" ".join(dict.fromkeys(labels)) for labels in zip_longest(*texts[:depth], fillvalue="")]
    body = [["" if i and cell is row[i - 1] else cell.text for i, cell in enumerate(row)] for row in rows[depth:]]
    if not header:
        return captions + [
            row_text(row[:1], row[1:]) if len(row) == 2 and row[1] else row_text((), row) for row in body
        ]
    return captions + table_texts(header, body)


def _spread(grid: Sequence[Sequence[Cell]]) -> Iterator[list[Cell]]:
    """Each row with a spanning cell in every place that it covers."""
    hanging: dict[int, tuple[Cell, int]] = {}
    for number, cells in enumerate(grid):
        row = {column: cell for column, (cell, until) in hanging.items() if number < until}
        column = 0
        for cell in cells:
            for _ in range(cell.columns):
                while column in row:
                    column += 1
                row[column] = cell
                hanging[column] = cell, number + cell.rows
        yield [row.get(column, Cell("")) for column in range(max(row, default=-1) + 1)]


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    """Quotes group cells only where they close properly; one that is left open would swallow the rows after it."""
    lines = io.StringIO(text).readlines()
    index = 0
    while index < len(lines):
        rest = (lines[number] for number in range(index, len(lines)))
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            cells, length = next(reader), reader.line_num
        except csv.Error:
            cells, length = _loose_cells(lines[index], delimiter, index + 1), 1
        if any(cells := [cell.strip() for cell in cells]):
            yield index + 1, cells
        index += length


def _loose_cells(line: str, delimiter: str, number: int) -> list[str]:
    if line.count('"') % 2:
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"Line {number} cannot be read as a row ({error}). Correct it or remove it.") from error


def _regularity(text: str, delimiter: str) -> tuple[int, int]:
    """How many rows agree on a width above one; then how few quotes are left inside cells."""
    rows = [cells for _, cells in islice(_rows(text[:200_000], delimiter), _SAMPLE_ROWS)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    agreeing = max(widths.values(), default=0)
    # In a single column of prose, no delimiter is regular, and the first one does least harm.
    return (agreeing if agreeing >= len(rows) / 3 else 0), -sum(cell.count('"') for cells in rows for cell in cells)
