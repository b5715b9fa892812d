"""The words of a PDF page as rows of cells, and the columns in which those cells line up."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from retrieval.readers.grids import SpanningCell, stated_unit
from retrieval.readers.labels import LIST_ITEM, SENTENCE_END, opens_in_lower_case
from retrieval.readers.pdf.cells import (
    Cells,
    grid_cell,
    indents,
    is_amount_cell,
    is_year,
    level_rows,
    split_cells,
    with_wrapped_rows_joined,
)
from retrieval.readers.pdf.headers import Extent
from retrieval.readers.pdf.lines import PageText, TextLine, joined

type Row = list[TextLine]

MAX_COLUMNS = 40


class PageRows:
    """One of a page's columns of text, as it is searched for tables. Rows are known by their place in it."""

    def __init__(self, words: list[TextLine], page: PageText, number: int) -> None:
        self.rows, self.page, self.number = [split_cells(row) for row in level_rows(words)], page, number
        # Rows that are in a table already, and the latest run of rows that was tried for one.
        self.taken = {at for at, row in enumerate(self.rows) if any(word.table for cell in row for word in cell.words)}
        self.tried = range(0)
        self._dots = [word for word in page.words if not word.text.strip(".·…_")]

    def note_tried(self, first: int, end: int) -> None:
        self.tried = range(self.tried.start if first in self.tried else first, end)

    def words_of(self, span: range) -> list[TextLine]:
        """With the leading dots, which no cell holds."""
        cells = [cell for at in span for cell in self.rows[at]]
        whole, top, bottom = joined(cells), min(cell.top for cell in cells), max(cell.bottom for cell in cells)
        dots = (word for word in self._dots if top < word.middle < bottom)
        return [*whole.words, *(word for word in dots if whole.left < word.centre < whole.right)]

    def follows(self, above: int, below: int, widest: float, size: float = 0) -> bool:
        """Whether two rows are near, and alike in size. Given the `size` of a table, its headers may be any smaller."""
        if above < 0 or below >= len(self.rows) or above in self.taken or below in self.taken:
            return False
        first, second = self.rows[above][0], self.rows[below][0]
        sizes = sorted((max(first.size, size), max(second.size, size)))
        return second.middle - first.middle <= widest * sizes[1] and sizes[1] < 1.45 * sizes[0]

    def grid(self, body: list[Row], columns: list[Extent]) -> list[list[SpanningCell]]:
        rows = [placed(row, columns) for row in body]
        limit = min((cell.words[0].left for row in rows for cell in row[1:] if cell), default=columns[1].left)
        across = [rule.at for rule in self.page.rules.across if rule.start < columns[0].centre < rule.end]
        rows = with_wrapped_rows_joined(rows, limit, across)
        depths = indents([row[0] for row in rows])
        frame = self.page.frame
        return [[grid_cell(cell, frame, depth) for cell in row] for row, depth in zip(rows, depths, strict=True)]


def has_cells(row: Row) -> bool:
    """A bullet or a number beside its text makes no table."""
    if names_entries(row):
        return False
    is_item = len(row) == 2 and (
        len(row[0].text) == 1
        or LIST_ITEM.fullmatch(row[0].text + " ")
        or re.fullmatch(r"[\d.]{1,6}|\[\d+\]", row[0].text)
    )
    return len(row) > 1 and not (is_item and not is_amount_cell(row[1].text))


def has_figures(row: Row) -> bool:
    return any(is_amount_cell(cell.text) and not is_year(cell.text) for cell in row[1:])


def names_entries(row: Row) -> bool:
    """What stands in brackets beneath each entry of a form names the entry."""
    return len(row) > 1 and all(re.match(r"\([A-Z]", cell.text) and not stated_unit(cell.text) for cell in row)


def is_prose(rows: list[Row]) -> bool:
    """Sentences that run on from line to line in the first column, or justified text with wide spaces."""
    firsts = [row[0] for row in rows if len(row) > 1]
    running = sum(a.text[-1] not in SENTENCE_END and opens_in_lower_case(b.text) for a, b in pairwise(firsts))
    is_long = median(len(cell.text) for cell in firsts) > 25 if firsts else True
    return is_long and running >= max(1, (len(firsts) - 1) / 2) and not all(map(has_figures, rows[-2:]))


def crossings(cells: list[TextLine], columns: list[Extent]) -> int:
    return sum(sum(column.overlap(cell) > 0 for column in columns) > 1 for cell in cells)


def columns_of(rows: list[Row], header: Row | None = None, known: Sequence[Extent] = ()) -> list[Extent]:
    """Cells that overlap share a column. So do neighbours that no row fills both of, unless each has a header."""
    columns = list(known)
    for row in sorted(rows, key=len, reverse=True):
        for cell in row:
            touched = [at for at, column in enumerate(columns) if column.overlap(cell) > 0]
            if not touched:
                columns.append(Extent(cell.left, cell.right))
            elif len(touched) == 1:
                columns[touched[0]] = columns[touched[0]].widened(cell)
    columns.sort()
    if header is None:
        return columns
    cells = [placed(row, columns) for row in [*rows, header or []]]
    filled = [{number for number, row in enumerate(cells) if row[at]} for at in range(len(columns))]
    while apart := [at for at in range(len(columns) - 1) if not filled[at] & filled[at + 1]]:
        at = max(apart, key=lambda at: columns[at].overlap(columns[at + 1]))
        columns[at : at + 2], filled[at : at + 2] = (
            [columns[at].widened(columns[at + 1])],
            [filled[at] | filled[at + 1]],
        )
    if header and len(header) > len(columns):
        columns += [Extent(c.left, c.right) for c in header if all(column.overlap(c) < 0 for column in columns)]
    return sorted(columns)


def placed(row: Row, columns: list[Extent]) -> Cells:
    cells: Cells = [None] * len(columns)
    for cell in row:
        at = max(range(len(columns)), key=lambda at: columns[at].overlap(cell))
        is_at_left = columns[0].overlap(cell) > 0 or (len(columns) > 1 and cell.right < columns[1].left)
        if len(row) == 1 and is_at_left and not is_amount_cell(cell.text):
            at = 0
        cells[at] = joined([before, cell]) if (before := cells[at]) else cell
    return cells
