"""The tables of a PDF page that have no ruling lines, and are known by cells that line up.

pdfplumber and Camelot parse each page again at several times the cost of this whole reader, and on unruled tables
they lose the headers or take prose for a table.
"""

import re
from collections.abc import Iterator

from retrieval.readers.grids import make_table
from retrieval.readers.labels import opens_in_lower_case
from retrieval.readers.pdf.cells import (
    FoundTable,
    grid_cell,
    reads_as_table,
)
from retrieval.readers.pdf.figure_tables import WIDEST_HEADER_STEP, table_of_figures
from retrieval.readers.pdf.headers import Extent
from retrieval.readers.pdf.lines import PageText, TextLine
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
    placed,
)
from retrieval.records.tables import DataTable

_MAX_RETRIES = 8


def unruled_tables(words: list[TextLine], page: PageText, number: int) -> Iterator[FoundTable]:
    """Among the words of one of a page's columns. Tables of figures are found first, then those of text."""
    area = PageRows(words, page, number)
    for starts, table_from in ((has_figures, table_of_figures), (has_cells, _table_of_text)):
        area.tried = range(0)
        for at, row in enumerate(area.rows):
            # A long run that is no table is not looked through again from each of its rows.
            is_hopeless = at in area.tried[_MAX_RETRIES:-_MAX_RETRIES]
            if at not in area.taken and not is_hopeless and starts(row) and (found := table_from(area, at)):
                table, span = found
                area.taken.update(span)
                yield FoundTable(table, area.words_of(span))


def _table_of_text(area: PageRows, first: int) -> tuple[DataTable, range] | None:
    rows, end = area.rows, first + 1
    columns = columns_of([rows[first]])
    while area.follows(end - 1, end, 3.0) and _is_aligned(rows[end], rows, range(first, end), columns):
        is_close = area.follows(end - 1, end, 1.5)
        if len(rows[end]) == 1 and not (
            is_close and (rows[end][0].left > columns[0].right or opens_in_lower_case(rows[end][0].text))
        ):
            break
        end += 1
        columns = columns_of([rows[end - 1]], known=columns)
    area.note_tried(first, end)
    body = rows[first:end]
    full = [row for row in body if has_cells(row)]
    is_marked = all(cell.bold for cell in body[0]) and not body[-1][-1].bold
    cells = [cell for row in body for cell in row]
    is_worded = sum(bool(re.search(r"[^\W\d_]{3}|\d{4}", cell.text)) for cell in cells) > len(cells) / 2
    if len(full) < (2 if is_marked else 3) or not is_worded or is_prose(body) or len(columns) > MAX_COLUMNS:
        return None
    grid = area.grid(body, columns)
    is_pairs = len(columns) == 2 and not is_marked
    if len(grid) < 2 or not reads_as_table(grid) or (is_pairs and _are_two_lists(area, full)):
        return None
    if not is_marked and _heads_values(area, first - 1, columns):
        head = [grid_cell(cell, area.page.frame) for cell in placed(rows[first - 1], columns)]
        return make_table([head, *grid], page=area.number, header_rows=1), range(first - 1, end)
    return make_table(grid, page=area.number, header_rows=0 if is_pairs else None), range(first, end)


def _heads_values(area: PageRows, at: int, columns: list[Extent]) -> bool:
    """A header in bold over each column but that of the labels."""
    if not area.follows(at, at + 1, WIDEST_HEADER_STEP) or len(area.rows[at]) != len(columns) - 1:
        return False
    pairs = zip(area.rows[at], columns[1:], strict=True)
    return all(cell.bold and cell.left > columns[0].right and column.overlap(cell) > 0 for cell, column in pairs)


def _are_two_lists(area: PageRows, rows: list[Row]) -> bool:
    """Lists that stand side by side, as in an index, are drawn one after the other."""
    drawn = {id(word): at for at, word in enumerate(area.page.words)}
    return drawn[id(rows[-1][0].words[0])] < drawn[id(rows[0][-1].words[0])] and not rows[0][0].text.endswith(":")


def _is_aligned(row: Row, rows: list[Row], above: range, columns: list[Extent]) -> bool:
    known = [cell for at in (above[0], *above[-3:]) for cell in rows[at]]
    return not (names_entries(row) or crossings(row, columns)) and all(
        any(min(abs(c.left - k.left), abs(c.right - k.right), abs(c.centre - k.centre)) < 0.4 * c.size for k in known)
        or (len(above) == 1 and len(row) == len(rows[above[0]]) > 2 and any(k.overlap(c) > 0 for k in columns))
        for c in row
    )
