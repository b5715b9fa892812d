"""CSV and XLSX that open properly in a spreadsheet, where text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

# Text that already has the guard gets one more, so that taking one off always gives the text back.
_FORMULA_LIKE = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_GUARD = "'"
_COLUMN_WIDTH = 28


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs. Numbers stay numbers, and None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_guarded, header))
    writer.writerows(map(_guarded, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def xlsx_bytes(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> bytes:
    """Numbers and dates keep their types, and no text becomes a formula."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    book, file = Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    for number, row in enumerate((header, *rows), 1):
        for column, value in enumerate(row, 1):
            if isinstance(value, str):
                sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", value)).data_type = "s"
            else:
                sheet.cell(number, column, value)
    for title in sheet[1]:
        sheet.column_dimensions[title.column_letter].width = _COLUMN_WIDTH
    sheet.freeze_panes = "B2"
    book.save(file)
    return file.getvalue()


def unguarded(cell: str) -> str:
    """The text that `csv_bytes` was given for this cell."""
    return cell[1:] if cell.startswith(_GUARD) and _FORMULA_LIKE.match(cell) else cell


def _guarded(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = str(cell)
    return _GUARD + text if _FORMULA_LIKE.match(text) else text
