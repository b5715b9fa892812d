"""The tables of a PDF page that have no ruling lines, and are known by cells that line up.

pdfplumber and Camelot parse each page again at several times the cost of this whole reader, and on unruled tables
they lose the headers or take prose for a table.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median

from retrieval.readers.grids import SpanningCell, make_table, stated_unit
from retrieval.readers.labels import LIST_ITEM, SENTENCE_END, opens_in_lower_case
from retrieval.readers.pdf.cells import (
    Cells,
    FoundTable,
    grid_cell,
    indents,
    is_amount_cell,
    is_year,
    level_rows,
    reads_as_table,
    split_cells,
    with_wrapped_rows_joined,
)
from retrieval.readers.pdf.headers import Extent, column_headers
from retrieval.readers.pdf.headings import SERIES
from retrieval.readers.pdf.lines import PageText, TextLine, joined
from retrieval.records.tables import DataTable
from retrieval.text.dates import find_dates

type _Row = list[TextLine]

_MAX_HEADER_LINES = 18
_MAX_COLUMNS = 40
_MAX_RETRIES = 8
_MAX_ROWS_WITHOUT_FIGURES = 6
# In font sizes, from one baseline to the next.
_WIDEST_ROW_STEP = 3.8
_WIDEST_HEADER_STEP = 2.3


def unruled_tables(words: list[TextLine], page: PageText, number: int) -> Iterator[FoundTable]:
    """Among the words of one of a page's columns."""
    return _TableFinder([split_cells(row) for row in level_rows(words)], page, number).tables()


class _TableFinder:
    """Tables of figures are found first, from the figures outwards. What lines up in the rest is a table of text."""

    def __init__(self, rows: list[_Row], page: PageText, number: int) -> None:
        self._rows, self._page, self._number = rows, page, number
        self._taken = {at for at, row in enumerate(rows) if any(word.table for cell in row for word in cell.words)}
        self._tried = range(0)
        self._dots = [word for word in page.words if not word.text.strip(".·…_")]

    def tables(self) -> Iterator[FoundTable]:
        for starts, table_from in ((_has_figures, self._of_figures), (_has_cells, self._of_text)):
            self._tried = range(0)
            for at, row in enumerate(self._rows):
                # A long run that is no table is not looked through again from each of its rows.
                is_hopeless = at in self._tried[_MAX_RETRIES:-_MAX_RETRIES]
                if at not in self._taken and not is_hopeless and starts(row) and (found := table_from(at)):
                    table, span = found
                    self._taken.update(span)
                    yield FoundTable(table, self._words_of(span))

    def _try(self, first: int, end: int) -> None:
        self._tried = range(self._tried.start if first in self._tried else first, end)

    def _words_of(self, span: range) -> list[TextLine]:
        """With the leading dots, which no cell holds."""
        cells = [cell for at in span for cell in self._rows[at]]
        whole, top, bottom = joined(cells), min(cell.top for cell in cells), max(cell.bottom for cell in cells)
        dots = (word for word in self._dots if top < word.middle < bottom)
        return [*whole.words, *(word for word in dots if whole.left < word.centre < whole.right)]

    def _follows(self, above: int, below: int, widest: float, size: float = 0) -> bool:
        """Whether two rows are near, and alike in size. Given the `size` of a table, its headers may be any smaller."""
        if above < 0 or below >= len(self._rows) or above in self._taken or below in self._taken:
            return False
        first, second = self._rows[above][0], self._rows[below][0]
        sizes = sorted((max(first.size, size), max(second.size, size)))
        return second.middle - first.middle <= widest * sizes[1] and sizes[1] < 1.45 * sizes[0]

    def _of_figures(self, first: int) -> tuple[DataTable, range] | None:
        rows = self._rows
        end = self._end_of_figures(first)
        self._try(first, end)
        columns = _columns([row for row in rows[first:end] if len(row) > 1])
        if not 1 < len(columns) <= _MAX_COLUMNS:
            return None
        top, start = self._header_lines(first, columns)
        head, body = rows[top:start], rows[start:end]
        while _is_record(head, body[0]):
            body.insert(0, head.pop())
        unit = _take_unit(head, body)
        columns = _columns([row for row in body if len(row) > 1], head[-1] if head else [])
        count = sum(map(_has_figures, body))
        is_headed = any(len(row) > 1 or find_dates(row[0].text) for row in head) and len(columns) > 2
        if len(columns) < 2 or count < (1 if is_headed else 2) or _is_prose(body):
            return None
        if _is_contents(head, body):
            self._taken.update(range(top, end))
            return None
        headers = _with_dates_whole(column_headers(head, columns, self._page.rules.across))
        depth = max(map(len, headers))
        padded = [[None] * (depth - len(stack)) + list(stack) for stack in headers]
        grid = [[grid_cell(stack[level], self._page.frame) for stack in padded] for level in range(depth)]
        grid += self._grid(body, columns)
        if not reads_as_table(grid) or sum(len(row) > 1 for row in head) > 3 * count + 2:
            return None
        return make_table(grid, unit=unit, page=self._number, header_rows=depth), range(top, end)

    def _end_of_figures(self, first: int) -> int:
        """The body ends before prose, or before the headers of the next table."""
        rows, end, at = self._rows, first + 1, first + 1
        columns = _columns([rows[first]])
        figures = _columns([[cell for cell in rows[first][1:] if is_amount_cell(cell.text)]])
        while self._follows(at - 1, at, _WIDEST_ROW_STEP) and at - end < _MAX_ROWS_WITHOUT_FIGURES:
            row, label = rows[at], rows[at][0]
            over = [cell for cell in row if any(figure.overlap(cell) > 0 for figure in figures)]
            if _has_figures(row) or all(is_amount_cell(cell.text) and not is_year(cell.text) for cell in over or row):
                if _crossings(row[1:], columns[1:]) or (
                    label.left < columns[0].right and label.right > figures[-1].right
                ):
                    break
                end = at + 1
                columns = _columns([row], known=columns)
                figures = _columns([[cell for cell in row[1:] if is_amount_cell(cell.text)]], known=figures)
            elif _has_cells(row) and columns[0].overlap(label) > 0 and not _crossings(row, columns):
                is_header = (label.bold and row[-1].bold) or sum(bool(find_dates(cell.text)) for cell in over) > 1
                is_like_last = at == end and rows[end - 1][0].bold == label.bold and _has_years(rows[end - 1])
                if is_header and not is_like_last:
                    break
                end = at + 1
            elif over and not (len(row) == 1 and label.text.endswith(":") and len(label.text) < 60):
                break
            elif at == end and self._follows(at - 1, at, 1.5) and _runs_on(label, rows[at - 1][0], columns):
                end = at + 1
            at += 1
        return end

    def _header_lines(self, first: int, columns: list[Extent]) -> tuple[int, int]:
        """Where the header begins and ends. Labels of groups may stand between it and the first figures."""
        rows, start = self._rows, first
        values = min(cell.words[0].left for cell in rows[first][1:])
        values = min(values, columns[1].left)

        def is_label(row: _Row) -> bool:
            is_inside = row[0].left > columns[0].left - 4 * row[0].size and row[0].right < values
            return len(row) == 1 and is_inside and not stated_unit(row[0].text) and not _is_sentence(row[0])

        while first - start < 4 and self._follows(start - 1, start, _WIDEST_ROW_STEP) and is_label(rows[start - 1]):
            start -= 1
        top = start
        while start - top < _MAX_HEADER_LINES:
            # Headers that repeat, as "2031, 2030, 2031, 2030" do, must have others above them, however far.
            is_open = top == start or len({cell.text for cell in rows[top]}) < len(rows[top])
            is_open = is_open or all(is_year(cell.text) for cell in rows[top])
            widest = _WIDEST_ROW_STEP if is_open else _WIDEST_HEADER_STEP
            is_near = self._follows(top - 1, top, widest, rows[first][0].size)
            if not is_near or not self._is_header(top - 1, columns, rows[top:start]):
                break
            top -= 1
        if top < start:
            return top, start
        is_group = start < first and re.fullmatch(r"[A-Z][^(]{1,40}:", rows[first - 1][0].text) is not None
        return (first - is_group,) * 2

    def _is_header(self, at: int, columns: list[Extent], beneath: list[_Row]) -> bool:
        row = self._rows[at]
        last = row[-1]
        if _has_figures(row) or len(last.text) > 80 or _is_sentence(last) or SERIES.match(row[0].text + " "):
            return False
        if len(row) == 1 and beneath and last.text[0] == "(" and last.size > 1.1 * beneath[0][0].size:
            return False
        if len(row) > 1:
            is_form = _is_form(row) and row[0].left < columns[0].right
            return not is_form and last.right > columns[1].left - 3 * last.size and row[0].right < columns[-1].left
        if _is_title(last, columns, beneath):
            return False
        known = [cell.left for row in beneath for cell in row if cell.left > columns[0].right]
        edge = min([columns[1].left - (0 if known else 6 * last.size), *known])
        underlined = (rule for rule in self._page.rules.across if 0 < rule.at - last.middle < 1.2 * last.size)
        is_wrapped_stub = beneath and last.right < edge and last.middle > beneath[0][0].middle - 0.9 * last.size
        return bool(
            (last.left > max(edge - 1.5 * last.size, columns[0].right) and last.left < columns[-1].right)
            or any(columns[0].right < rule.start < last.left and last.right < rule.end for rule in underlined)
            or (is_wrapped_stub and last.left < columns[0].right)
            or (stated_unit(last.text) and not beneath)
        )

    def _of_text(self, first: int) -> tuple[DataTable, range] | None:
        rows, end = self._rows, first + 1
        columns = _columns([rows[first]])
        while self._follows(end - 1, end, 3.0) and _is_aligned(rows[end], rows, range(first, end), columns):
            is_close = self._follows(end - 1, end, 1.5)
            if len(rows[end]) == 1 and not (
                is_close and (rows[end][0].left > columns[0].right or opens_in_lower_case(rows[end][0].text))
            ):
                break
            end += 1
            columns = _columns([rows[end - 1]], known=columns)
        self._try(first, end)
        body = rows[first:end]
        full = [row for row in body if _has_cells(row)]
        is_marked = all(cell.bold for cell in body[0]) and not body[-1][-1].bold
        cells = [cell for row in body for cell in row]
        is_worded = sum(bool(re.search(r"[^\W\d_]{3}|\d{4}", cell.text)) for cell in cells) > len(cells) / 2
        if len(full) < (2 if is_marked else 3) or not is_worded or _is_prose(body) or len(columns) > _MAX_COLUMNS:
            return None
        grid = self._grid(body, columns)
        is_pairs = len(columns) == 2 and not is_marked
        if len(grid) < 2 or not reads_as_table(grid) or (is_pairs and self._are_two_lists(full)):
            return None
        if not is_marked and self._heads_values(first - 1, columns):
            head = [grid_cell(cell, self._page.frame) for cell in _placed(rows[first - 1], columns)]
            return make_table([head, *grid], page=self._number, header_rows=1), range(first - 1, end)
        return make_table(grid, page=self._number, header_rows=0 if is_pairs else None), range(first, end)

    def _heads_values(self, at: int, columns: list[Extent]) -> bool:
        """A header in bold over each column but that of the labels."""
        if not self._follows(at, at + 1, _WIDEST_HEADER_STEP) or len(self._rows[at]) != len(columns) - 1:
            return False
        pairs = zip(self._rows[at], columns[1:], strict=True)
        return all(cell.bold and cell.left > columns[0].right and column.overlap(cell) > 0 for cell, column in pairs)

    def _are_two_lists(self, rows: list[_Row]) -> bool:
        """Lists that stand side by side, as in an index, are drawn one after the other."""
        drawn = {id(word): at for at, word in enumerate(self._page.words)}
        return drawn[id(rows[-1][0].words[0])] < drawn[id(rows[0][-1].words[0])] and not rows[0][0].text.endswith(":")

    def _grid(self, body: list[_Row], columns: list[Extent]) -> list[list[SpanningCell]]:
        rows = [_placed(row, columns) for row in body]
        limit = min((cell.words[0].left for row in rows for cell in row[1:] if cell), default=columns[1].left)
        across = [rule.at for rule in self._page.rules.across if rule.start < columns[0].centre < rule.end]
        rows = with_wrapped_rows_joined(rows, limit, across)
        depths = indents([row[0] for row in rows])
        frame = self._page.frame
        return [[grid_cell(cell, frame, depth) for cell in row] for row, depth in zip(rows, depths, strict=True)]


def _has_cells(row: _Row) -> bool:
    """A bullet or a number beside its text makes no table."""
    if _is_form(row):
        return False
    is_item = len(row) == 2 and (
        len(row[0].text) == 1
        or LIST_ITEM.fullmatch(row[0].text + " ")
        or re.fullmatch(r"[\d.]{1,6}|\[\d+\]", row[0].text)
    )
    return len(row) > 1 and not (is_item and not is_amount_cell(row[1].text))


def _is_title(line: TextLine, columns: list[Extent], beneath: list[_Row]) -> bool:
    """A line centred over the whole table, labels and all, and set off from its headers."""
    right = max([columns[-1].right, *(row[-1].right for row in beneath)])
    is_centred = abs(line.centre - (columns[0].left + right) / 2) < 1.5 * line.size
    is_set_off = bool(beneath) and beneath[0][0].middle - line.middle > 1.4 * line.size
    return is_centred and is_set_off and not (find_dates(line.text) or stated_unit(line.text))


def _is_form(row: _Row) -> bool:
    """What stands in brackets beneath each entry of a form names the entry."""
    return len(row) > 1 and all(re.match(r"\([A-Z]", cell.text) and not stated_unit(cell.text) for cell in row)


def _is_contents(head: list[_Row], body: list[_Row]) -> bool:
    """Titles with page numbers that only grow. As a table, they would give page numbers for figures."""
    rows = list(filter(_has_figures, body))
    if any(not row[-1].text.isdecimal() or any(is_amount_cell(cell.text) for cell in row[1:-1]) for row in rows):
        return False
    pages = [int(row[-1].text) for row in rows]
    is_headed = head and len(head[-1]) > 1 and head[-1][-1].text.lower() != "page"
    return len(pages) > 2 and pages == sorted(pages) and not is_headed


def _has_figures(row: _Row) -> bool:
    return any(is_amount_cell(cell.text) and not is_year(cell.text) for cell in row[1:]) and not _is_dated_header(row)


def _is_dated_header(row: _Row) -> bool:
    """ "3 months" is an amount too, but not in a row with nothing else."""
    return all(re.search(r"(?i)\d (?:days|weeks|months|years?)$", cell.text) and cell.bold for cell in row[1:])


def _is_sentence(cell: TextLine) -> bool:
    return len(cell.words) > 4 and re.search(r"[a-z\d)]{2}\.$", cell.text) is not None


def _has_years(row: _Row) -> bool:
    return any(find_dates(cell.text) for cell in row[1:])


def _runs_on(cell: TextLine, above: TextLine, columns: list[Extent]) -> bool:
    """Whether a line without figures is the rest of a cell of the row above."""
    is_beneath = -0.5 * cell.size < cell.left - above.left < 2.5 * cell.size
    is_tight = cell.middle - above.middle < 0.8 * cell.size
    return cell.left > columns[0].right or is_tight or (is_beneath and opens_in_lower_case(cell.text))


def _with_dates_whole(headers: list[list[TextLine]]) -> list[list[TextLine]]:
    """ "Year to June 30," over the labels is the beginning of each year's header, as its comma shows."""
    stub, *others = headers
    dated = [len(stack) == 1 and is_year(stack[0].text) for stack in others]
    if not (stub and stub[-1].text.endswith(",") and any(dated)):
        return headers
    return [
        stub[:-1],
        *(
            [replace(stack[0], text=f"{stub[-1].text} {stack[0].text}")] if is_dated else stack
            for stack, is_dated in zip(others, dated, strict=True)
        ),
    ]


def _take_unit(head: list[_Row], body: list[_Row]) -> str:
    """A unit that is stated once holds for the table, and leaves the header. Those of single columns stay there."""
    units = [(at, cell) for at, row in enumerate(head) for cell in row if stated_unit(cell.text)]
    if len(units) != 1:
        return ""
    at, cell = units[0]
    if (
        at == len(head) - 1 > 0
        and len(head[at]) == 2
        and cell is head[at][1]
        and head[at][0].right < body[0][-1].left / 2 + body[0][0].left / 2
    ):
        body.insert(0, head.pop()[:1])
    else:
        head[at] = [other for other in head[at] if other is not cell]
    head[:] = filter(None, head)
    return stated_unit(cell.text)


def _is_record(head: list[_Row], below: _Row) -> bool:
    """Whether the last line above the figures is a row that has none, beneath the true header."""
    if len(head) < 2 or len(head[-1]) < 2:
        return False
    *above, row = head
    label = row[0]
    full = [
        other
        for other in above
        if len(other) >= max(len(row), 2) and Extent(label.left, label.right).overlap(other[0]) > 0
    ]
    is_plain = not label.bold and not opens_in_lower_case(label.text) and not label.text.startswith("(")
    is_plain = is_plain or row[-1].text == below[-1].text
    return (
        bool(full)
        and is_plain
        and label.left < below[0].right
        and not stated_unit(label.text)
        and not any(map(stated_unit, (c.text for c in row)))
    )


def _is_prose(rows: list[_Row]) -> bool:
    """Sentences that run on from line to line in the first column, or justified text with wide spaces."""
    firsts = [row[0] for row in rows if len(row) > 1]
    running = sum(a.text[-1] not in SENTENCE_END and opens_in_lower_case(b.text) for a, b in pairwise(firsts))
    is_long = median(len(cell.text) for cell in firsts) > 25 if firsts else True
    return is_long and running >= max(1, (len(firsts) - 1) / 2) and not all(map(_has_figures, rows[-2:]))


def _crossings(cells: list[TextLine], columns: list[Extent]) -> int:
    return sum(sum(column.overlap(cell) > 0 for column in columns) > 1 for cell in cells)


def _is_aligned(row: _Row, rows: list[_Row], above: range, columns: list[Extent]) -> bool:
    known = [cell for at in (above[0], *above[-3:]) for cell in rows[at]]
    return not (_is_form(row) or _crossings(row, columns)) and all(
        any(min(abs(c.left - k.left), abs(c.right - k.right), abs(c.centre - k.centre)) < 0.4 * c.size for k in known)
        or (len(above) == 1 and len(row) == len(rows[above[0]]) > 2 and any(k.overlap(c) > 0 for k in columns))
        for c in row
    )


def _columns(rows: list[_Row], header: _Row | None = None, known: Sequence[Extent] = ()) -> list[Extent]:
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
    placed = [_placed(row, columns) for row in [*rows, header or []]]
    filled = [{number for number, row in enumerate(placed) if row[at]} for at in range(len(columns))]
    while apart := [at for at in range(len(columns) - 1) if not filled[at] & filled[at + 1]]:
        at = max(apart, key=lambda at: columns[at].overlap(columns[at + 1]))
        columns[at : at + 2], filled[at : at + 2] = (
            [columns[at].widened(columns[at + 1])],
            [filled[at] | filled[at + 1]],
        )
    if header and len(header) > len(columns):
        columns += [Extent(c.left, c.right) for c in header if all(column.overlap(c) < 0 for column in columns)]
    return sorted(columns)


def _placed(row: _Row, columns: list[Extent]) -> Cells:
    cells: Cells = [None] * len(columns)
    for cell in row:
        at = max(range(len(columns)), key=lambda at: columns[at].overlap(cell))
        if (
            len(row) == 1
            and not is_amount_cell(cell.text)
            and (
                columns[0].overlap(cell) > 0
                or (len(columns) > 1 and cell.right < columns[1].left)
                or cell.text.endswith(":")
            )
        ):
            at = 0
        cells[at] = joined([before, cell]) if (before := cells[at]) else cell
    return cells
