"""A sheet of a workbook or a CSV file, and the tables on it: side by side, one under another, with titles and notes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby, pairwise, takewhile
from typing import NamedTuple

from retrieval.readers.grids import SpanningCell, check_table_size, make_table, stated_unit
from retrieval.readers.header_rows import SAMPLE_ROWS, heads_new_table, holds_figures, is_figure
from retrieval.records.tables import DataTable

_MAX_TITLE_ROWS = 10
_NEARBY_ROWS = 20


class SheetRow(NamedTuple):
    """A row that is not empty. `marks` has the cells that are bold or indented, or merged: those are one object."""

    line: int
    cells: list[str]
    marks: Mapping[int, SpanningCell] = {}

    @property
    def filled(self) -> list[int]:
        return [at for at, text in enumerate(self.cells) if text]

    @property
    def stands_alone(self) -> bool:
        if self.marks:
            return len({id(self.marks[at]) if at in self.marks else at for at in self.filled}) == 1
        return len(self.cells) - self.cells.count("") == 1

    @property
    def is_bold(self) -> bool:
        return bool(self.marks) and all(at in self.marks and self.marks[at].is_header for at in self.filled)

    @property
    def text(self) -> str:
        return "; ".join(text for text, _ in groupby(filter(None, self.cells))).replace(":; ", ": ")

    def grid_cells(self) -> list[SpanningCell]:
        cells = (self.marks.get(at) or SpanningCell(text) for at, text in enumerate(self.cells))
        runs = (list(run) for _, run in groupby(list(cells), key=id))
        return [run[0] if len(run) == 1 else run[0]._replace(columns=len(run)) for run in runs]


class Sheet(NamedTuple):
    name: str
    rows: list[SheetRow]
    comments: Sequence[str] = ()


class SheetTable(NamedTuple):
    """The rows of one table, all of one length, with the lines around it."""

    titles: list[str]
    notes_above: list[str]
    rows: list[SheetRow]
    notes_below: list[str]

    def table(self, first_rows: int | None = None) -> DataTable:
        rows = self.rows[:first_rows]
        check_table_size(len(rows), len(rows[0].cells) if rows else 0)
        caption = " — ".join(title.removeprefix("# ") for title in self.titles if not stated_unit(title))
        unit = next(filter(None, map(stated_unit, self.titles)), "")
        return make_table([row.grid_cells() for row in rows], caption=caption, unit=unit, is_sheet=True)


def find_tables(sheet: Sheet) -> list[SheetTable]:
    width = max(len(row.cells) for row in sheet.rows)
    for row in sheet.rows:
        row.cells.extend([""] * (width - len(row.cells)))
    return [
        _with_lines_around(rows)
        for strip in _side_by_side(sheet.rows)
        for band in _stacked(strip)
        for rows in _side_by_side(band)
    ]


def _used_columns(rows: Sequence[SheetRow]) -> list[int]:
    return [at for at in range(len(rows[0].cells) if rows else 0) if any(row.cells[at] for row in rows)]


def _in_columns(rows: list[SheetRow], columns: Sequence[int]) -> list[SheetRow]:
    if not rows or len(columns) == len(rows[0].cells):
        return rows
    return [
        SheetRow(line, kept, {place: marks[at] for place, at in enumerate(columns) if at in marks})
        for line, cells, marks in rows
        if any(kept := [cells[at] for at in columns])
    ]


def _side_by_side(rows: list[SheetRow]) -> Iterator[list[SheetRow]]:
    full = [row for row in rows if not row.stands_alone]
    runs = [
        [at for _, at in run] for _, run in groupby(enumerate(_used_columns(full)), key=lambda pair: pair[1] - pair[0])
    ]
    starts = [right[0] for left, right in pairwise(runs) if _are_apart(full[:SAMPLE_ROWS], left, right)]
    for start, end in pairwise([0, *starts, len(rows[0].cells)]):
        yield _in_columns(rows, range(start, end))


def _are_apart(rows: list[SheetRow], left: list[int], right: list[int]) -> bool:
    """An empty column may also be only a space between the columns of one table."""
    on_right = [row for row in rows if any(row.cells[at] for at in right)]
    if len(left) < 2 or len(right) < 2 or len(on_right) < 2:
        return False
    beside = [[row.cells[at] for at in left] for row in on_right]
    has_figures = [holds_figures([row.cells[at] for row in on_right[1:]]) for at in (*left, *right)]
    has_own_labels = any(has_figures[: len(left)]) and any(has_figures[len(left) :]) and not has_figures[len(left)]
    starts_lower = any(map(is_figure, beside[0])) and not any(is_figure(on_right[0].cells[at]) for at in right)
    ends_elsewhere = not any(beside[-1]) or (not has_figures[len(left)] and on_right[-1] is not rows[-1])
    repeats_header = beside[0] == [on_right[0].cells[at] for at in right] and not has_figures[len(left)]
    return has_own_labels or starts_lower or ends_elsewhere or repeats_header


def _stacked(rows: list[SheetRow]) -> Iterator[list[SheetRow]]:
    """Empty rows also part the rows of one table, so a new table takes a header of its own, or other columns."""
    start = 0
    full: list[int] = []
    for at, row in enumerate(rows):
        if row.stands_alone:
            continue
        if full and _starts_table(rows, at, full):
            # Lone cells go with the table that they touch, and those between two gaps with the one below.
            between = range(full[-1] + 1, at + 1)
            end = next((each for each in between if rows[each].line > rows[each - 1].line + 1), between[0])
            yield rows[start:end]
            start, full = end, []
        full.append(at)
    yield rows[start:]


def _starts_table(rows: list[SheetRow], at: int, full: list[int]) -> bool:
    row, last = rows[at], rows[full[-1]]
    if len(full) > 1 and row.cells == rows[full[0]].cells:
        return True
    follows_gap = row.line > last.line + 1
    if not follows_gap and not row.is_bold and any(a and b for a, b in zip(row.cells, last.cells, strict=True)):
        return False
    before = [rows[each] for each in full[-_NEARBY_ROWS:]]
    adjacent = takewhile(lambda pair: pair[1].line == pair[0].line + 1, pairwise(rows[at : at + _NEARBY_ROWS]))
    after = [following for _, following in adjacent if not following.stands_alone]
    old, new = set(_used_columns(before)), set(_used_columns([row, *after]))
    if after and (not old & new or (follows_gap and 2 * len(old & new) <= len(old | new) and len(full) > 1)):
        return True
    if (
        follows_gap
        and rows[at - 1].stands_alone
        and len(full) > 1
        and len(_layout(row) - set().union(*map(_layout, before))) > 1
    ):
        return True
    if len(full) < 2 or not after or not (follows_gap or row.is_bold):
        return False
    if row.is_bold and not last.is_bold and not after[0].is_bold and not any(map(is_figure, row.cells)):
        return follows_gap or any(map(is_figure, after[0].cells))
    columns = sorted(new)
    old_rows, (header,), new_rows = (
        [[each.cells[c] for c in columns] for each in part] for part in (before[1:], [row], after)
    )
    return follows_gap and heads_new_table(header, old_rows, new_rows)


def _layout(row: SheetRow) -> set[int]:
    """The columns in which its cells start."""
    return {at for at in row.filled if at not in row.marks or row.marks[at] is not row.marks.get(at - 1)}


def _with_lines_around(rows: list[SheetRow]) -> SheetTable:
    widths = Counter(1 if row.stands_alone else len(row.filled) for row in rows[:SAMPLE_ROWS])
    usual = max(widths.items(), key=lambda item: (item[0] > 1, item[1], item[0]))[0]
    first, end = 0, len(rows)
    while first < min(_MAX_TITLE_ROWS, end - 1) and _is_above_table(rows[first], rows[first + 1], usual):
        first += 1
    if first and rows[first - 1].filled[0] == rows[first].filled[0] and rows[first - 1].line + 1 == rows[first].line:
        # Only the table can tell its title from the label of its first group of rows.
        first -= rows[first - 1].stands_alone
    if usual > 1:
        lone = len(list(takewhile(lambda row: row.stands_alone, reversed(rows))))
        end = next((at for at in range(max(end - lone, first + 1), end) if _is_note(rows[at], rows[at - 1])), end)
    above, table = rows[:first], rows[first:end]
    columns = _used_columns([row for row in table if not row.stands_alone]) + [
        row.filled[0] for row in table if row.stands_alone
    ]
    return SheetTable(
        titles=[row.text for row in above if row.stands_alone],
        notes_above=[row.text for row in above if not row.stands_alone],
        rows=_in_columns(table, sorted(set(columns))),
        notes_below=[row.text for row in rows[end:]],
    )


def _is_above_table(row: SheetRow, following: SheetRow, usual_width: int) -> bool:
    has_gap = following.line > row.line + 1
    if usual_width == 1:
        return False
    if row.stands_alone:
        return has_gap or (row.filled[0] <= following.filled[0] and (row.filled[0] == 0 or not following.cells[0]))
    # A short row is a note such as "Exported | 3 May", unless it heads some of the columns below.
    return 2 * len(row.filled) <= usual_width and (has_gap or (row.filled == [0, 1] and bool(following.cells[0])))


def _is_note(row: SheetRow, above: SheetRow) -> bool:
    return row.line > above.line + 1 or len(row.filled) > 1 or ": " in row.text or row.text.count(" ") > 5
