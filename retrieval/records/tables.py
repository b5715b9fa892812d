"""A table of a document, whatever its format: what each value is called by its row and its column."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from retrieval.records.base import Record

# Left, bottom, right and top on a PDF's page, in points.
Box = tuple[float, float, float, float]

_LONGEST_NAME = 60


class TableRow(Record):
    """One value a column, "" where the cell is empty. A merged cell stands in every place that it covers."""

    cells: tuple[str, ...]
    # The labels of the rows that it stands under, outermost first: ("Assets", "Current assets").
    group: tuple[str, ...] = ()
    is_total: bool = False
    # So far down a long table that it is searched, but is not in the graph.
    is_past_limit: bool = Field(default=False, exclude_if=lambda is_past: not is_past)
    # One a cell, or none at all.
    boxes: tuple[Box | None, ...] = ()


class TableCell(Record):
    """A value with all that says what it is."""

    value: str
    label: str
    group: tuple[str, ...]
    headers: tuple[str, ...]
    caption: str
    unit: str
    is_total: bool
    page: int | None
    # Its place among the `rows` and `columns` of the table that gave it.
    row: int
    column: int
    box: Box | None
    label_box: Box | None
    header_box: Box | None


class DataTable(Record):
    """A whole table, or the rows of it that one passage holds."""

    # Each column's headers from the top down, such as ("2023", "Sales"); none where it has no header.
    columns: tuple[tuple[str, ...], ...]
    rows: tuple[TableRow, ...]
    # How many columns on the left name the rows.
    label_columns: int = 0
    caption: str = ""
    # In the document's own words: "in millions, except per share amounts".
    unit: str = ""
    page: int | None = None
    # Of each column's lowest header, or none at all.
    header_boxes: tuple[Box | None, ...] = ()

    @property
    def column_names(self) -> list[str]:
        return [" ".join(headers) for headers in self.columns]

    @property
    def is_past_limit(self) -> bool:
        return bool(self.rows) and self.rows[0].is_past_limit

    @property
    def title(self) -> str:
        return " ".join(filter(None, (self.caption, self.unit and f"({self.unit})")))

    def cells(self) -> Iterator[TableCell]:
        """Every value that is not empty and is no row's label, row by row."""
        for number, row in enumerate(self.rows):
            label = ", ".join(dict.fromkeys(filter(None, row.cells[: self.label_columns])))
            for column in range(self.label_columns, len(self.columns)):
                if row.cells[column]:
                    yield TableCell(
                        value=row.cells[column],
                        label=label,
                        group=row.group,
                        headers=self.columns[column],
                        caption=self.caption,
                        unit=self.unit,
                        is_total=row.is_total,
                        page=self.page,
                        row=number,
                        column=column,
                        box=row.boxes[column] if row.boxes else None,
                        label_box=row.boxes[0] if row.boxes and label else None,
                        header_box=self.header_boxes[column] if self.header_boxes else None,
                    )


def row_text(names: Sequence[str], row: TableRow) -> tuple[str, list[int]]:
    """A row that can be read without its table, "Fruit > kind: Pear; price: 2", and where each value starts in it."""
    pieces = [f"{label} > " for label in row.group]
    length = sum(map(len, pieces))
    starts: list[int] = []
    last: tuple[str, str] | None = None
    # Two columns without headers are names and their values.
    separator = ": " if len(names) == 2 and not any(names) and len(row.cells[0]) < _LONGEST_NAME else "; "
    for name, value in zip(names, row.cells, strict=True):
        if value and (name, value) != (last if name else None):
            joint = "" if last is None else " " if last[1].endswith(":") and not name else separator
            pieces.append(f"{joint}{name}: {value}" if name else joint + value)
            length += len(pieces[-1])
            last = name, value
        starts.append(length - len(value))
    return "".join(pieces), starts
