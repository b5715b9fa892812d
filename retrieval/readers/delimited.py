"""Delimited text as spreadsheets save it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import dropwhile, islice

from retrieval import limits
from retrieval.errors import InputError

Row = tuple[int, list[str]]

_DELIMITERS = "\t;,|"
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
# Around a table that was copied from a chat.
_CODE_FENCE = re.compile(r"\A```\w*$|^```\s*\Z", re.MULTILINE)
_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 200_000

csv.field_size_limit(limits.MAX_FILE_BYTES)


def read_rows(text: str) -> list[Row]:
    """Each row that is not empty, as its line number and its trimmed cells."""
    text = _CODE_FENCE.sub("", text)
    if declared := _DECLARED_DELIMITER.match(text):
        return list(_rows("\n" + text[declared.end() :], declared[1]))
    return list(_rows(text, max(_DELIMITERS, key=lambda delimiter: _regularity(text, delimiter))))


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
    rows = [cells for _, cells in islice(_rows(text[:_SAMPLE_CHARACTERS], delimiter), _SAMPLE_ROWS)]
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    if rows and len(rows[0]) == 1 and _is_punctuation(delimiter, text[:_SAMPLE_CHARACTERS], rows):
        widths.clear()
    agreeing = max(widths.values(), default=0)
    # In a single column of prose, no delimiter is regular, and the first one does least harm.
    return (agreeing if agreeing >= len(rows) / 3 else 0), -sum(cell.count('"') for cells in rows for cell in cells)


def _is_punctuation(delimiter: str, text: str, rows: list[list[str]]) -> bool:
    """Under a header of one column, commas that all have a space after them are those of sentences."""
    table = list(dropwhile(lambda cells: len(cells) == 1, rows))
    is_ragged = len(set(map(len, table))) > 1
    runs_on = all(cells[-1][:1].islower() and cells[0][:1].isupper() for cells in table)
    return delimiter in ",;" and not re.search(rf"{delimiter}\S", text) and (is_ragged or runs_on)
