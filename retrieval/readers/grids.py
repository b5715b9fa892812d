"""From a grid of cells, as a reader finds it, to a table: its caption, headers, groups of rows and totals."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, takewhile, zip_longest
from typing import NamedTuple

from retrieval import limits
from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line
from retrieval.readers.fields import COLONS, bare_label, form_table, is_label
from retrieval.readers.header_rows import (
    SAMPLE_ROWS,
    count_header_rows,
    holds_figures,
    is_figure,
    lists_properties,
)
from retrieval.records.tables import Box, DataTable, TableRow, row_text
from retrieval.text.dates import find_dates

# Labels and merged cells are repeated in every row, so one of any length could multiply a file's size.
MAX_REPEATED_CHARACTERS = 300
_MAX_REPEATED_CELLS = 30
_MAX_HEADER_ROWS = 6
_MAX_GROUP_DEPTH = 6
_MAX_LABEL_COLUMNS = 3

_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?(?:totals?|totale|summe|gesamt|合计|总计)\b:? ?(.*)|(.*),? totals?", re.IGNORECASE
)
_SCALE = r"(?:thousand|million|billion|trillion)s?\b"
_UNIT = re.compile(
    rf"(?:[\w$€£¥.]+ ){{0,4}}in (?:\S+ )?{_SCALE}.{{0,160}}"
    rf"|(?:[$€£¥]|(?-i:[A-Z]{{3}})) ?(?:{_SCALE}|m|mn|bn|k|['’]?000s?)",
    re.IGNORECASE,
)


class SpanningCell(NamedTuple):
    """As in HTML, a cell that spans is given once, in its first row, and left out of the places that it covers."""

    text: str
    # Marked as a header, or set in bold.
    is_header: bool = False
    columns: int = 1
    rows: int = 1
    # Of a row's label, in any unit. Labels at one depth must have the same.
    indent: float = 0
    box: Box | None = None


_EMPTY = SpanningCell("")


def make_table(
    grid: Sequence[Sequence[SpanningCell]],
    *,
    caption: str = "",
    unit: str = "",
    page: int | None = None,
    header_rows: int | None = None,
    is_sheet: bool = False,
) -> DataTable:
    """The table of a grid. Without `header_rows`, title rows and header rows are told by their marks and contents.

    A sheet's table keeps every column of its grid, and is taken to have a header unless there is a sign against it.
    """
    rows = [row for row in _spread(grid, is_sheet) if any(cell.text for cell in row)]
    if header_rows is None and (pairs := _form_pairs(rows)):
        if not is_sheet or len(rows[0]) == 2:
            return form_table(pairs, page).model_copy(update={"caption": caption, "unit": unit})
        header_rows = 0
    titles = [caption]
    if header_rows is None:
        above = sum(1 for _ in takewhile(_stands_alone, rows[: min(len(rows) - 1, _MAX_HEADER_ROWS)]))
        header_rows = _header_depth(rows[above:], is_sheet)
        has_groups = above and (rows[above - 1][0].text.endswith(":") or any(map(_stands_alone, rows[above:-1])))
        if has_groups and not header_rows:
            # With no header between them, the last title is the first of the groups' labels.
            above -= 1
        titles += [row[0].text for row in rows[:above]]
        rows = rows[above:]
    head, body = rows[:header_rows], rows[header_rows:]
    if head and body[1:] and _stands_alone(body[0]) and stated_unit(body[0][0].text):
        titles.append(body.pop(0)[0].text)
    columns = _column_headers(head, len(rows[0]) if rows else 0)
    if columns and columns[0] and stated_unit(columns[0][-1]):
        titles.append(columns[0][-1])
        columns[0] = columns[0][:-1]
    units = [unit, *map(stated_unit, titles)]
    header_boxes = tuple(cell.box for cell in head[-1]) if head else ()
    return DataTable(
        columns=tuple(columns),
        rows=tuple(_grouped_rows(body, columns)),
        label_columns=_label_columns(body),
        caption=" — ".join(
            clean_line(title).removeprefix("# ") for title in titles if title and not stated_unit(title)
        ),
        unit=next(filter(None, units), ""),
        page=page,
        header_boxes=header_boxes if any(header_boxes) else (),
    )


def unstacked(table: DataTable) -> list[DataTable]:
    """Tables of figures are often set one under another, as one grid with its header repeated for another period."""
    known = {header for headers in table.columns[1:] for header in headers}
    if len(table.rows) > SAMPLE_ROWS or not known or len(table.columns) < 3:
        return [table]
    parts = [table.model_copy(update={"rows": ()})]
    runs = [list(run) for _, run in groupby(table.rows, lambda row: _may_head(row, known))]
    for run, following in pairwise([*runs, []]):
        repeats = _may_head(run[0], known) and any(cell in known for row in run for cell in row.cells[1:])
        if repeats and parts[-1].rows and any(is_figure(cell) for row in following for cell in row.cells[1:]):
            columns = _column_headers([list(map(SpanningCell, row.cells)) for row in run], len(table.columns))
            columns[0] = tuple(header for header in columns[0] if not stated_unit(header))
            parts.append(table.model_copy(update={"columns": tuple(columns), "rows": (), "header_boxes": ()}))
        else:
            parts[-1] = parts[-1].model_copy(update={"rows": (*parts[-1].rows, *run)})
    return parts


def _may_head(row: TableRow, known: set[str]) -> bool:
    values = [cell for cell in row.cells[1:] if cell]
    return bool(values) and all(not is_figure(cell) and (cell in known or find_dates(cell)) for cell in values)


def table_in_a_line(table: DataTable) -> str:
    """For a table inside another's cell."""
    rows = [row_text(table.column_names, row)[0] for row in table.rows] or ["; ".join(table.column_names)]
    return " ".join([table.title, *(f"[{row}]" for row in rows)])


def check_table_size(rows: int, columns: int) -> None:
    if rows * columns > limits.MAX_TABLE_CELLS:
        raise InputError(
            f"A table has {rows:,} rows of {columns:,} columns, over the limit of {limits.MAX_TABLE_CELLS:,} cells. "
            "Split it, or open it on the Database page."
        )


def stated_unit(line: str) -> str:
    """The unit that a line consists of, such as "(in millions)" or "£m", without its brackets; or ""."""
    bare = line[1:-1] if line[:1] + line[-1:] in ("()", "[]") else line
    is_sentence = bare is line and re.search(r"\d{4}|[.:]$", line)
    return bare if _UNIT.fullmatch(bare) and not is_sentence else ""


def _spread(grid: Sequence[Sequence[SpanningCell]], every_column: bool) -> Iterator[list[SpanningCell]]:
    """Each row with a spanning cell in every place that it covers. Columns that no cell's edge parts are one."""
    placed: list[list[tuple[int, SpanningCell]]] = []
    hanging: list[tuple[int, SpanningCell, int]] = []
    width = 0
    for number, cells in enumerate(grid):
        hanging = sorted((each for each in hanging if number < each[2]), key=lambda each: each[0])
        row = [
            (start, cell)
            for start, cell, _ in hanging[:_MAX_REPEATED_CELLS]
            if len(cell.text) <= MAX_REPEATED_CHARACTERS
        ]
        column, waiting = 0, hanging[::-1]
        for cell in cells:
            while waiting and waiting[-1][0] <= column:
                start, above, _ = waiting.pop()
                column = max(column, start + above.columns)
            # Forms set the colon between a name and its value in a cell of its own.
            if cell.text not in ("", ":"):
                # A new object each, since a repeated object is how a merged cell is known.
                cell = SpanningCell(clean_line(cell.text), *cell[1:])
                row.append((column, cell))
            if cell.rows > 1:
                hanging.append((column, cell, number + cell.rows))
            column += cell.columns
        placed.append([(start, cell) for start, cell in row if cell.text])
        width = max(width, column)
        check_table_size(len(grid), max(len(row), len(hanging)))
    starts = range(width) if every_column else sorted({start for row in placed for start, _ in row})
    check_table_size(len(grid), len(starts))
    for row in placed:
        spread = [_EMPTY] * len(starts)
        for start, cell in row:
            first, end = bisect_left(starts, start), bisect_left(starts, start + cell.columns)
            spread[first:end] = [cell] * (end - first)
        yield spread


def _stands_alone(row: list[SpanningCell]) -> bool:
    return len(row) > 1 and bool(row[0].text) and all(cell is row[0] or not cell.text for cell in row)


def _header_depth(rows: list[list[SpanningCell]], is_sheet: bool) -> int:
    top, sample = rows[: min(_MAX_HEADER_ROWS, len(rows) - 1)], rows[:SAMPLE_ROWS]
    are_marked = [all(cell.is_header for cell in row if cell.text) and not _stands_alone(row) for row in sample]
    marked = 0 if all(are_marked) else min(are_marked.index(False), len(top))
    texts = [[cell.text for cell in row] for row in sample]
    if all(are_marked) and rows and "" in texts[0] and not any(is_figure(text) for row in texts for text in row):
        # A letterhead.
        return 0
    if not marked and len(rows) > 1 and len(rows[0]) == 2:
        names_are_marked = all(row[0].is_header for row in sample) and not all(are_marked)
        if names_are_marked or lists_properties(texts, is_sheet):
            return 0
    return count_header_rows(texts, marked, [any(a is b and a.text for a, b in pairwise(row)) for row in top])


def _form_pairs(rows: list[list[SpanningCell]]) -> list[tuple[str, str, Box | None, Box | None]]:
    """Of a form, whose every other cell is a label: one with a colon, or in bold beside a plain value."""
    pairs = []
    for row in rows:
        cells = [cell for at, cell in enumerate(row) if cell is _EMPTY or not at or cell is not row[at - 1]]
        if len(cells) == 1:
            # A section's title, merged across.
            pairs.append((cells[0].text, "", cells[0].box, cells[0].box))
            continue
        for label, value in zip_longest(cells[::2], cells[1::2], fillvalue=_EMPTY):
            if not (label.text or value.text):
                continue
            is_marked = label.text.endswith(COLONS) or (label.is_header and not value.is_header)
            if not (is_marked and is_label(bare_label(label.text))) or value.text.endswith(COLONS):
                return []
            pairs.append((label.text.rstrip(" :：") + ":", value.text, label.box, value.box))
    return pairs if len(pairs) > 1 and any(pair[1] for pair in pairs) else []


def _column_headers(head: list[list[SpanningCell]], width: int) -> list[tuple[str, ...]]:
    texts = [[cell.text.rstrip(":")[:MAX_REPEATED_CHARACTERS] for cell in row] for row in head]
    # Where cells cannot be merged, as in CSV, a header is written once, over the first of its columns.
    for row, upper in zip(head[:-1], texts, strict=False):
        lowest = texts[-1]
        is_drawn = any(cell.columns > 1 or cell.box for cell in row)
        for at in range(1, 0 if is_drawn else width):
            # A year after a column of another kind begins something new.
            begins_anew = lowest[at].isdigit() and not lowest[at - 1].isdigit()
            if not upper[at] and lowest[at] and lowest[at - 1] and not begins_anew:
                upper[at] = upper[at - 1]
        # "Year ended June 30," is centred over all its years.
        is_their_time = find_dates(max(upper[1:], default="")) and not any(map(find_dates, lowest))
        if not is_drawn and len(set(upper[1:]) - {""}) == 1 and (all(map(str.isdigit, lowest[1:])) or is_their_time):
            upper[1:] = [max(upper[1:])] * (width - 1)
    return [
        tuple(text for text, _ in groupby(row[at] for row in texts if row[at] not in ("", "-"))) for at in range(width)
    ]


def _label_columns(body: list[list[SpanningCell]]) -> int:
    columns = zip(*(row for row in body[:SAMPLE_ROWS] if not _stands_alone(row)), strict=True)
    texts = [[cell.text for cell in column] for column in columns]
    # Years name the rows only in the first column.
    are_figures = [holds_figures(column, or_dates=at > 0) for at, column in enumerate(texts)]
    first = are_figures.index(True) if True in are_figures else 1
    return 0 if len(are_figures) < 2 else first if first <= _MAX_LABEL_COLUMNS else 1


class _Group(NamedTuple):
    label: str
    indent: float
    # Whether its rows are set further in than its label, so that the first one that is not ends it.
    is_indented: bool


def _grouped_rows(body: list[list[SpanningCell]], columns: list[tuple[str, ...]]) -> Iterator[TableRow]:
    totalled = {name for row in body if (name := _total_of(row[0].text))}
    groups: list[_Group] = []
    follows_label = False
    # Plain text marks no label. Figures that open under a lone one are grouped by such labels throughout.
    is_by_labels = (
        len(body) > 2
        and _stands_alone(body[0])
        and any(is_figure(cell.text) for cell in body[1][1:])
        and not any(row[0].indent or row[0].box for row in body)
    )
    for row, following in zip(body, [*body[1:], None], strict=False):
        first = row[0]
        total_of = _total_of(first.text)
        closed = next((at for at, group in enumerate(groups) if group.label.casefold() == total_of), None)
        while first.text and closed is None and groups and groups[-1].is_indented and first.indent <= groups[-1].indent:
            groups.pop()
        if following and _is_group_label(row, following, totalled, is_by_labels):
            while groups and not follows_label and first.indent <= groups[-1].indent:
                if (ended := groups.pop()).indent == first.indent and ended.label.casefold() not in totalled:
                    break
            label = first.text.rstrip(": ")
            groups.append(_Group(label, first.indent, following[0].indent > first.indent))
            follows_label = True
            continue
        follows_label = False
        is_grand_total = total_of is not None and closed is None and first.text.casefold().startswith("grand")
        if is_grand_total or (total_of and closed is None and groups and not groups[-1].is_indented):
            # The total of something else may be that of several groups.
            groups.clear()
        path = groups if closed is None else groups[: closed + 1]
        yield _table_row(row, columns, tuple(group.label for group in path[-_MAX_GROUP_DEPTH:]), total_of is not None)
        if closed is not None:
            del groups[closed:]
        elif total_of == "" and groups:
            groups.pop()


def _total_of(label: str) -> str | None:
    """What a row is the total of, in lower case; "" for a bare "Total", and None for any other row."""
    match = _TOTAL.fullmatch(label) if len(label) <= MAX_REPEATED_CHARACTERS else None
    return (match[1] or match[2] or "").casefold() if match else None


def _is_group_label(row: list[SpanningCell], following: list[SpanningCell], totalled: set[str], is_usual: bool) -> bool:
    """A row with one cell filled may also be a record whose other values are missing, so it takes a further sign."""
    first = row[0]
    if not _stands_alone(row) or len(first.text) > MAX_REPEATED_CHARACTERS:
        return False
    is_marked = first.text.endswith(":") or first is row[1] or (first.is_header and not following[0].is_header)
    is_marked = is_marked or is_usual
    is_sentence = first.text.endswith(".") and len(first.text.split()) > 4
    return (is_marked and not is_sentence) or following[0].indent > first.indent or first.text.casefold() in totalled


def _table_row(
    row: list[SpanningCell], columns: list[tuple[str, ...]], group: tuple[str, ...], is_total: bool
) -> TableRow:
    cells = [cell.text for cell in row]
    for at in range(1, len(row)):
        # A merged value holds under each of its headers; a merged label or note is said once.
        is_once = row[at] is row[0] or not columns[at] or len(cells[at]) > MAX_REPEATED_CHARACTERS
        if row[at] is row[at - 1] and is_once:
            cells[at] = ""
    boxes = tuple(cell.box for cell in row)
    return TableRow(cells=tuple(cells), group=group, is_total=is_total, boxes=boxes if any(boxes) else ())
