"""An unruled PDF table of figures: its body, found from the figures outwards, and the headers above it."""

import re
from dataclasses import replace

from retrieval.readers.grids import make_table, stated_unit
from retrieval.readers.labels import opens_in_lower_case
from retrieval.readers.pdf.cells import (
    grid_cell,
    is_amount_cell,
    is_year,
    reads_as_table,
)
from retrieval.readers.pdf.headers import Extent, column_headers
from retrieval.readers.pdf.headings import SERIES
from retrieval.readers.pdf.lines import TextLine
from retrieval.readers.pdf.rows import (
    MAX_COLUMNS,
    PageRows,
    Row,
    columns_of,
    crossings,
    has_cells,
    has_figures,
    is_prose,
    names_entries,
)
from retrieval.records.tables import DataTable
from retrieval.text.dates import find_dates

_MAX_HEADER_LINES = 18
_MAX_ROWS_WITHOUT_FIGURES = 6
# In font sizes, from one baseline to the next.
_WIDEST_ROW_STEP = 3.8
WIDEST_HEADER_STEP = 2.3


def table_of_figures(area: PageRows, first: int) -> tuple[DataTable, range] | None:
    rows = area.rows
    end = _end_of_figures(area, first)
    area.note_tried(first, end)
    columns = columns_of([row for row in rows[first:end] if len(row) > 1])
    if not 1 < len(columns) <= MAX_COLUMNS:
        return None
    top, start = _header_lines(area, first, columns)
    head, body = rows[top:start], rows[start:end]
    while _is_record(head, body[0]):
        body.insert(0, head.pop())
    unit = _take_unit(head, body)
    columns = columns_of([row for row in body if len(row) > 1], head[-1] if head else [])
    count = sum(map(has_figures, body))
    is_headed = any(len(row) > 1 or find_dates(row[0].text) for row in head) and len(columns) > 2
    if len(columns) < 2 or count < (1 if is_headed else 2) or is_prose(body):
        return None
    if _is_contents(head, body):
        area.taken.update(range(top, end))
        return None
    headers = _with_dates_whole(column_headers(head, columns, area.page.rules.across))
    depth = max(map(len, headers))
    padded = [[None] * (depth - len(stack)) + list(stack) for stack in headers]
    grid = [[grid_cell(stack[level], area.page.frame) for stack in padded] for level in range(depth)]
    grid += area.grid(body, columns)
    if not reads_as_table(grid):
        return None
    return make_table(grid, unit=unit, page=area.number, header_rows=depth), range(top, end)


def _end_of_figures(area: PageRows, first: int) -> int:
    """The body ends before prose, or before the headers of the next table."""
    rows, end, at = area.rows, first + 1, first + 1
    columns = columns_of([rows[first]])
    figures = columns_of([[cell for cell in rows[first][1:] if is_amount_cell(cell.text)]])
    while area.follows(at - 1, at, _WIDEST_ROW_STEP) and at - end < _MAX_ROWS_WITHOUT_FIGURES:
        row, label = rows[at], rows[at][0]
        over = [cell for cell in row if any(figure.overlap(cell) > 0 for figure in figures)]
        if has_figures(row) or all(is_amount_cell(cell.text) and not is_year(cell.text) for cell in over or row):
            if crossings(row[1:], columns[1:]):
                break
            end = at + 1
            columns = columns_of([row], known=columns)
            figures = columns_of([[cell for cell in row[1:] if is_amount_cell(cell.text)]], known=figures)
        elif has_cells(row) and columns[0].overlap(label) > 0 and not crossings(row, columns):
            is_header = (label.bold and row[-1].bold) or sum(bool(find_dates(cell.text)) for cell in over) > 1
            is_like_last = at == end and rows[end - 1][0].bold == label.bold and _has_years(rows[end - 1])
            if is_header and not is_like_last:
                break
            end = at + 1
        elif over and not (len(row) == 1 and label.text.endswith(":") and len(label.text) < 60):
            break
        elif at == end and area.follows(at - 1, at, 1.5) and _runs_on(label, rows[at - 1][0], columns):
            end = at + 1
        at += 1
    return end


def _header_lines(area: PageRows, first: int, columns: list[Extent]) -> tuple[int, int]:
    """Where the header begins and ends. Labels of groups may stand between it and the first figures."""
    rows, start = area.rows, first
    values = min(cell.words[0].left for cell in rows[first][1:])
    values = min(values, columns[1].left)

    def is_label(row: Row) -> bool:
        is_inside = row[0].left > columns[0].left - 4 * row[0].size and row[0].right < values
        return len(row) == 1 and is_inside and not stated_unit(row[0].text) and not _is_sentence(row[0])

    while first - start < 4 and area.follows(start - 1, start, _WIDEST_ROW_STEP) and is_label(rows[start - 1]):
        start -= 1
    top = start
    while start - top < _MAX_HEADER_LINES:
        # Headers that repeat, as "2031, 2030, 2031, 2030" do, must have others above them, however far.
        is_open = top == start or len({cell.text for cell in rows[top]}) < len(rows[top])
        is_open = is_open or all(is_year(cell.text) for cell in rows[top])
        widest = _WIDEST_ROW_STEP if is_open else WIDEST_HEADER_STEP
        is_near = area.follows(top - 1, top, widest, rows[first][0].size)
        if not is_near or not _is_header(area, top - 1, columns, rows[top:start]):
            break
        top -= 1
    if top < start:
        return top, start
    is_group = start < first and re.fullmatch(r"[A-Z][^(]{1,40}:", rows[first - 1][0].text) is not None
    return (first - is_group,) * 2


def _is_header(area: PageRows, at: int, columns: list[Extent], beneath: list[Row]) -> bool:
    row = area.rows[at]
    last = row[-1]
    if has_figures(row) or len(last.text) > 80 or _is_sentence(last) or SERIES.match(row[0].text + " "):
        return False
    if len(row) == 1 and beneath and last.text[0] == "(" and last.size > 1.1 * beneath[0][0].size:
        return False
    if len(row) > 1:
        is_form = names_entries(row) and row[0].left < columns[0].right
        return not is_form and last.right > columns[1].left - 3 * last.size and row[0].right < columns[-1].left
    if _is_title(last, columns, beneath):
        return False
    known = [cell.left for row in beneath for cell in row if cell.left > columns[0].right]
    edge = min([columns[1].left - (0 if known else 6 * last.size), *known])
    underlined = (rule for rule in area.page.rules.across if 0 < rule.at - last.middle < 1.2 * last.size)
    is_wrapped_stub = beneath and last.right < edge and last.middle > beneath[0][0].middle - 0.9 * last.size
    return bool(
        (last.left > max(edge - 1.5 * last.size, columns[0].right) and last.left < columns[-1].right)
        or any(columns[0].right < rule.start < last.left and last.right < rule.end for rule in underlined)
        or (is_wrapped_stub and last.left < columns[0].right)
        or (stated_unit(last.text) and not beneath)
    )


def _is_title(line: TextLine, columns: list[Extent], beneath: list[Row]) -> bool:
    """A line centred over the whole table, labels and all, and set off from its headers."""
    right = max([columns[-1].right, *(row[-1].right for row in beneath)])
    is_centred = abs(line.centre - (columns[0].left + right) / 2) < 1.5 * line.size
    is_set_off = bool(beneath) and beneath[0][0].middle - line.middle > 1.4 * line.size
    return is_centred and is_set_off and not (find_dates(line.text) or stated_unit(line.text))


def _is_contents(head: list[Row], body: list[Row]) -> bool:
    """Titles with page numbers that only grow. As a table, they would give page numbers for figures."""
    rows = list(filter(has_figures, body))
    if any(not row[-1].text.isdecimal() or any(is_amount_cell(cell.text) for cell in row[1:-1]) for row in rows):
        return False
    pages = [int(row[-1].text) for row in rows]
    is_headed = head and len(head[-1]) > 1 and head[-1][-1].text.lower() != "page"
    return len(pages) > 2 and pages == sorted(pages) and not is_headed


def _is_sentence(cell: TextLine) -> bool:
    return len(cell.words) > 4 and re.search(r"[a-z\d)]{2}\.$", cell.text) is not None


def _has_years(row: Row) -> bool:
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


def _take_unit(head: list[Row], body: list[Row]) -> str:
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


def _is_record(head: list[Row], below: Row) -> bool:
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
