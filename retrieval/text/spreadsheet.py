"""CSV that opens properly in a spreadsheet, where text stays text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# Text that already has the guard gets one more, so that taking one off always gives the text back.
_FORMULA_LIKE = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_GUARD = "'"


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with the byte-order mark that Excel needs. Numbers stay numbers, and None is an empty cell."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_guarded, header))
    writer.writerows(map(_guarded, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def unguarded(cell: str) -> str:
    """The text that `csv_bytes` was given for this cell."""
    return cell[1:] if cell.startswith(_GUARD) and _FORMULA_LIKE.match(cell) else cell


def _guarded(cell: object) -> object:
    if cell is None or isinstance(cell, int | float):
        return cell
    text = str(cell)
    return _GUARD + text if _FORMULA_LIKE.match(text) else text
