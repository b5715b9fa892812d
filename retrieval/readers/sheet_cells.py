"""The cells of a workbook's sheet, in whatever format, and the rows that they make once hidden ones are gone."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise

from openpyxl.utils import get_column_letter

from retrieval import limits
from retrieval.readers.file import File, check_count
from retrieval.readers.grids import MAX_REPEATED_CHARACTERS, SpanningCell
from retrieval.readers.sheets import Sheet, SheetRow

# Of rows or of columns: whether each is hidden, and how many groups it is in.
Lines = Mapping[int, tuple[bool, int]]


def hidden_by_hand(lines: Lines, filtered: Iterable[range] = ()) -> list[int]:
    """A filter or a folded group only tidies the view. A group is folded if all of it is hidden."""
    spans = list(filtered)
    hidden = {at for at, (is_hidden, _) in lines.items() if is_hidden and not any(at in span for span in spans)}
    for level in {level for _, level in lines.values() if level}:
        grouped = enumerate(sorted(at for at, (_, depth) in lines.items() if depth >= level))
        for _, run in groupby(grouped, key=lambda pair: pair[1] - pair[0]):
            group = [at for _, at in run]
            if all(lines[at][0] for at in group):
                hidden.difference_update(group)
    return sorted(hidden)


@dataclass
class SheetCells:
    """Rows and columns count from 1."""

    name: str
    cells: dict[int, dict[int, SpanningCell]] = field(default_factory=dict)
    # Each as its first and last row, and its first and last column.
    merged: list[tuple[int, int, int, int]] = field(default_factory=list)
    comments: dict[tuple[int, int], str] = field(default_factory=dict)
    hidden_rows: list[int] = field(default_factory=list)
    hidden_columns: list[int] = field(default_factory=list)

    def put(self, row: int, column: int, cell: SpanningCell) -> None:
        if cell.text:
            self.cells.setdefault(row, {})[column] = cell

    def sheet(self, file: File) -> Sheet:
        """With each run of empty columns as one, and a merged cell in all the rows and columns that it covers."""
        used = sorted({column for row in self.cells.values() for column in row})
        joined = self._spread_merged(file, sorted(self.cells), used)
        off_rows, off_columns = set(self.hidden_rows), set(self.hidden_columns)
        self._note_hidden(file, "rows", [str(line) for line in self.hidden_rows if line in self.cells])
        self._note_hidden(file, "columns", [get_column_letter(column) for column in used if column in off_columns])
        columns = [column for column in used if column not in off_columns]
        steps = (
            1 if before in joined or all(between in off_columns for between in range(before + 1, after)) else 2
            for before, after in pairwise(columns)
        )
        place = dict(zip(columns, accumulate(steps, initial=0), strict=False))
        comments = [
            self._comment(line, column, columns, text)
            for (line, column), text in sorted(self.comments.items())
            if text.strip() and line not in off_rows and column not in off_columns
        ]
        rows = []
        for line in sorted(self.cells.keys() - off_rows):
            if row := {place[column]: cell for column, cell in self.cells.pop(line).items() if column in place}:
                marks = {
                    at: c
                    for at, c in row.items()
                    if c.is_header or c.indent or c is row.get(at - 1) or c is row.get(at + 1)
                }
                texts = [row[at].text if at in row else "" for at in range(max(row) + 1)]
                # A hidden row leaves no gap, which would part a table.
                rows.append(SheetRow(line - bisect_left(self.hidden_rows, line), texts, marks))
        return Sheet(self.name, rows, comments)

    def _spread_merged(self, file: File, lines: list[int], columns: list[int]) -> set[int]:
        """Gives the columns that a merged cell joins to the next."""
        check_count(file.name, len(lines) * len(columns), limits.MAX_SHEET_CELLS, f"cells on the sheet {self.name}")
        joined, places = set[int](), 0
        for top, bottom, left, right in self.merged:
            if (cell := self.cells.get(top, {}).get(left)) is None:
                continue
            across = columns[bisect_left(columns, left) : bisect_right(columns, right)]
            down = lines[bisect_left(lines, top) : bisect_right(lines, bottom)]
            check_count(file.name, places := places + len(across) * len(down), limits.MAX_SHEET_CELLS, "merged cells")
            joined.update(column for column in across if column < right)
            for line in down if len(cell.text) <= MAX_REPEATED_CHARACTERS else down[:1]:
                self.cells[line].update(dict.fromkeys(across, cell))
        return joined

    def _note_hidden(self, file: File, kind: str, names: list[str]) -> None:
        if names:
            file.note_hidden(f'{kind} of the sheet "{self.name}"', names)

    def _comment(self, line: int, column: int, visible: list[int], text: str) -> str:
        row = self.cells.get(line, {})
        about = dict.fromkeys(row[at].text for at in (*[at for at in visible if at in row][:1], column) if at in row)
        label = f" ({', '.join(about)[:MAX_REPEATED_CHARACTERS]})" if about else ""
        return f"Comment on cell {get_column_letter(column)}{line}{label}: {' '.join(text.split())}"
