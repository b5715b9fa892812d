"""How many rows head a table, where its format does not say: a header is unlike the values under it."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise

from retrieval.text.words import has_digit

SAMPLE_ROWS = 200

_FIGURE = re.compile(
    r"[-+−–(<>≤≥~ ]*(?:[A-Z]{0,3}[$€£¥₹₫] ?|(?:[A-Z]{3}|kr) (?!\d\d(?:\d\d)?$))?[-−(]?\.?\d[\d.,'/: -]*"
    r"(?:[eE][-+]?\d+)? ?(?:[%$€£)]{1,2}|(?<= )[a-zµ°][a-zA-Z/²³]{0,2})?"
)
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-/–]\d\d?){0,2}|(?:19|20)\d\d[-/–]\d{4}|(?:\d\d?[./]){1,2}(?:19|20)\d\d")
NO_FIGURE = re.compile(r"n/?a|nan|null|-?inf(?:inity)?|[-–—$ ]+|#[\w/]+[!?]?", re.IGNORECASE)
# What stands first in a row of units.
_NO_LABEL = re.compile(r"-|units?|\[.{0,12}\]|\(.{0,12}\)", re.IGNORECASE)
_ADDRESS = re.compile(r"\S+@\S+\.\w+|https?://\S+")
_LONGEST_HEADER = 200
_MAX_PROPERTIES = 30

_Rows = Sequence[Sequence[str]]


def is_figure(text: str) -> bool:
    """Years and dates are not: they head columns and name rows."""
    return len(text) < 40 and bool(_FIGURE.fullmatch(text)) and not _PERIOD.fullmatch(text)


def holds_figures(column: Sequence[str], *, or_dates: bool = False) -> bool:
    values = [text for text in column if text and not NO_FIGURE.fullmatch(text)]
    return 2 * sum(is_figure(text) or (or_dates and bool(_PERIOD.fullmatch(text))) for text in values) > len(values)


def lists_properties(rows: _Rows, is_sheet: bool) -> bool:
    """Whether two unmarked columns are names and their values, such as "Built | 1932" and "Owner | Ada Moss"."""
    names, values = (
        [text for text in column if not NO_FIGURE.fullmatch(text)] for column in zip(*rows[1:], strict=True)
    )
    if not rows[0][0] or len(set(names)) < len(names) or all(map(_has_number, names)):
        return False
    numbers = [_has_number(value) for value in values if value]
    if is_sheet:
        return (
            len(rows) <= _MAX_PROPERTIES and len(numbers) / 5 <= sum(numbers) <= len(numbers) * 4 / 5 and any(numbers)
        )
    # "Term | Meaning" is written in one way, and its second word is unlike all that stands under it.
    is_header = _shape(rows[0][0]) == _shape(rows[0][1]) and not _is_like(rows[0][1], values) and not any(numbers)
    return not (all(numbers) or is_header)


def _has_number(text: str) -> bool:
    return bool(re.match(r"\W*[A-Z]{0,3}\W*\d", text))


def count_header_rows(rows: _Rows, marked: int = 0, spanning: Sequence[bool] = ()) -> int:
    """`marked` rows are set as headers, and `spanning` says which of the top rows have a cell over several columns."""
    if len(rows) < 2 or not (marked or any(spanning[:1]) or _is_header(rows[0], rows[1:])):
        return 0
    # A first row of figures is often in bold too.
    depth = next((at for at in range(1, marked) if any(map(is_figure, rows[at])) and rows[at][0]), max(marked, 1))
    while depth < min(len(spanning), len(rows) - 1) and _continues_header(rows, depth, spanning[depth - 1]):
        depth += 1
    return depth


def heads_new_table(row: Sequence[str], before: _Rows, after: _Rows) -> bool:
    """Whether a row that follows a gap is the header of the rows after it, and not one more of those before it."""
    if not after or not _is_header(row, after):
        return False
    if any(map(is_figure, row)):
        return _is_scale(row, after) and not _is_like(row[0], [cells[0] for cells in before])
    filled = [(text, at) for at, text in enumerate(row) if text]
    unlike = [max(not _is_like(text, [cells[at] for cells in rows]) for rows in (before, after)) for text, at in filled]
    heads_figures = any(not NO_FIGURE.fullmatch(text) and holds_figures([c[at] for c in after]) for text, at in filled)
    return heads_figures or 2 * sum(unlike) >= len(unlike)


def _continues_header(rows: _Rows, at: int, is_under_span: bool) -> bool:
    above, row, body = rows[at - 1], rows[at], rows[at + 1 :]
    if not any(row[1:]) or len(set(row)) == 1:
        return False
    # Where cells cannot be merged, a header may be written over each of its columns.
    is_under_span = is_under_span or (at == 1 and any(a == b != "" for a, b in pairwise(above[1:])))
    has_no_label = not row[0] or bool(_NO_LABEL.fullmatch(row[0])) or (is_under_span and row[0] == above[0])
    if any(map(is_figure, row)):
        return is_under_span and has_no_label and all(each[0] for each in body[:1])
    columns = list(zip(row, zip(*body, strict=True), strict=True))
    heads_figures = [
        holds_figures(column, or_dates=not row[0]) for text, column in columns if text and not NO_FIGURE.fullmatch(text)
    ]
    if not row[0] and set(row) <= {"", "$", "€", "£"}:
        return True
    gaps_filled = sum(bool(text and not upper) for text, upper in zip(row[1:], above[1:], strict=True))
    if is_under_span:
        is_among_values = any(text in column for text, column in columns if text)
        return has_no_label or any(heads_figures) or (at == 1 and not above[0] and not is_among_values)
    if gaps_filled and (any(heads_figures) or (gaps_filled > 1 and all(row[1:]) and any(above[1:]))):
        return True
    return (has_no_label or (at == 1 and not above[0])) and sum(heads_figures) > len(heads_figures) / 2


def _is_header(first: Sequence[str], body: _Rows) -> bool:
    columns = list(zip(*body, strict=True))
    if any(len(text) > _LONGEST_HEADER or _ADDRESS.fullmatch(text) for text in first):
        return False
    pairs = [(text, column) for text, column in zip(first, columns, strict=True) if text]
    if not first[0] and all(first[1:]) and all(columns[0]):
        return True
    if any(not is_figure(text) and not _is_like(text, column) and holds_figures(column) for text, column in pairs):
        return sum(is_figure(text) for text in first) <= len(first) / 2 or _is_scale(first, body)
    if any(map(is_figure, first)):
        return _is_scale(first, body)
    is_sparse = 2 * len(pairs) < sum(map(any, columns))
    if is_sparse and len(body) > 1:
        return _continues_header([first, *body], 1, is_under_span=False)
    if is_sparse or (len(first) == 2 and first[0].endswith(":")):
        return False
    if not all(_is_like(text, column) for text, column in pairs):
        return True
    # All of it looks like the rows below. Headers are still written in one style, and are not among their own values.
    styles = {_shape(text)[0] for text, _ in pairs}
    is_coded = any(map(has_digit, first))
    is_repeated = any(text in column for text, column in pairs) and list(first) not in map(list, body)
    is_prose = any(text.endswith((".", "!")) and text.count(" ") > 3 for text in first)
    are_names = any(" " in text and all(_shape(each) == _shape(text) for each in column) for text, column in pairs)
    return not (len(styles) > 1 or is_coded or is_repeated or is_prose or (are_names and len(body) > 1))


def _is_scale(first: Sequence[str], body: _Rows) -> bool:
    """Numbers head columns as the steps of a scale, such as 1, 2 and 5 kg, beside a name for the rows' labels."""
    steps = {at: size for at, text in enumerate(first) if (size := _size(text)) is not None}
    gaps = [after - before for before, after in pairwise(steps.values())]
    if 0 in steps or len(steps) < 3 or min(gaps) <= 0:
        return False
    is_round = len(set(gaps)) == 1 or all(step in (0.5, 1, 2, 3) or step % 5 == 0 for step in steps.values())
    is_far_off = all(not 0.5 <= (_size(row[at]) or 0) / (step or 1) <= 2 for row in body for at, step in steps.items())
    return is_round or (is_far_off and len(body) > 1) or not _is_like(first[0], [row[0] for row in body])


def _size(text: str) -> float | None:
    match = re.search(r"\d+(\.\d+)?", text.replace(",", "")) if is_figure(text) else None
    return float(match[0]) if match else None


def _is_like(text: str, column: Sequence[str]) -> bool:
    if NO_FIGURE.fullmatch(text):
        return True
    if _PERIOD.fullmatch(text):
        return 2 * sum(map(bool, map(_PERIOD.fullmatch, column))) > sum(map(bool, column))
    return _shape(text) in map(_shape, column)


def _shape(text: str) -> str:
    """The same for "Alder Farm" and "Old Birch Mill", and for "AB-12" and "XYZ-3"."""
    kinds = ("A" if c.isupper() else "9" if c.isdigit() else "a" if c.isalpha() else c for c in text[:60])
    words = "".join(kind for kind, _ in groupby(kinds)).split()
    return " ".join(words[:1] + [word for word, _ in groupby(words[1:])])
