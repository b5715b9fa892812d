"""Tables as lines: a line is the cells that have one name and differ only in their time, such as a row across years."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby, takewhile

from retrieval.index.context import SearchContext
from retrieval.reading.figures.times import ORDINALS, Time, read_times, time_of
from retrieval.reading.figures.units import SCALE, Quantity, quantity_of, without_units
from retrieval.records.documents import BLOCK_SEPARATOR, Document, Passage
from retrieval.records.graph import Reading
from retrieval.records.tables import DataTable, TableCell, row_text
from retrieval.text.sentences import sentences
from retrieval.text.words import terms

# A table of more passages than this is a list of records. It is read a passage at a time, and never summed.
_MOST_PASSAGES = 25
_MOST_CELLS = 8_000
_LONGEST_VALUE = 60
_PROSE_BEFORE = 3
_ROUNDING = 0.01


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table put together again from its passages, with the words around it."""

    passages: Sequence[Passage]
    document: Document
    is_whole: bool
    prose: str

    @cached_property
    def table(self) -> DataTable:
        assert self.passages[0].table is not None
        return self.passages[0].table

    @cached_property
    def corner(self) -> str:
        return " ".join(self.table.column_names[: self.table.label_columns])

    @cached_property
    def lead_in(self) -> str:
        return "".join(last for last in sentences(self.prose)[-1:] if last.endswith(":") or "table" in terms(last))

    @cached_property
    def titles(self) -> list[str]:
        """The nearest first."""
        headings = [heading for heading in self.passages[0].headings if heading != f"({self.table.unit})"]
        return [title for title in (self.corner, self.table.caption, *headings[:-3:-1]) if title]

    @cached_property
    def context(self) -> str:
        over = self.headers if self.is_by_time else []
        shared = [text for text in over if sum(read_times(text).rest == read_times(o).rest for o in over) > 1]
        return " ; ".join(read_times(text).rest for text in (*self.titles, *shared[-1:], self.lead_in))

    @cached_property
    def unit(self) -> str:
        notes = re.findall(r"\([^()]*\)", " ".join((*self.table.column_names, self.lead_in)))
        return self.table.unit or next(filter(SCALE.search, notes), "")

    @cached_property
    def lines(self) -> list["Line"]:
        cells = [(cell, passage) for passage in self.passages if passage.table for cell in passage.table.cells()]
        columns: dict[int, list[str]] = {}
        for cell, _ in cells:
            columns.setdefault(cell.column, []).append(cell.value)
        lines: list[Line] = []
        latest: dict[tuple[object, ...], Line] = {}
        for cell, passage in cells:
            if len(cell.value) <= _LONGEST_VALUE:
                quantity = quantity_of(cell, self.headers[cell.column].startswith("%"), self.unit, columns[cell.column])
                new = self._line(cell, passage, quantity)
                line = latest.get(new.key)
                if line and all(figure.time != new.figures[0].time for figure in line.figures):
                    line.figures.extend(new.figures)
                else:
                    lines.append(new)
                    latest[new.key] = new
        return lines

    @cached_property
    def is_dated(self) -> bool:
        return any(figure.time.is_dated for line in self.lines for figure in line.figures)

    @cached_property
    def blocks(self) -> list["Line"]:
        """Each run of a column's rows that stand under one label or add up to a total, and each row that adds up."""
        amounts = [line for line in self.lines if self.is_whole and line.figures[0].quantity]
        by_column = sorted(amounts, key=lambda line: line.header)
        runs = groupby(by_column, lambda line: (line.header, line.group))
        rows = [list(row) for _, row in groupby(amounts, lambda line: (line.group, line.label))]
        across = [
            replace(row[-1], parts=row[:-1]) for row in rows if _adds_up(row[:-1], row[-1]) and not row[-1].is_total
        ]
        return [*(block for _, run in runs for block in _blocks(list(run))), *across]

    @cached_property
    def headers(self) -> list[str]:
        names = [without_units(name) for name in self.table.column_names]
        are_quarters = set(ORDINALS) <= {name.lower() for name in names}
        names = [f"{name} quarter" if are_quarters and name.lower() in ORDINALS else name for name in names]
        # One header may span an amount and its percentage.
        first = next((row.cells for row in self.table.rows if any(row.cells[1:])), [""] * len(names))
        are_percent = (name.endswith("%") or (name in names[:at] and "%" in first[at]) for at, name in enumerate(names))
        # The sign goes first, since "2031 %" is no year.
        return [f"% {name.rstrip('% ')}" if mark else name for name, mark in zip(names, are_percent, strict=True)]

    @cached_property
    def is_by_time(self) -> bool:
        """Whether its dated columns differ in their times. Then "Final" or "Unaudited" over one names no other line."""
        times = [each[0][:4] for header in self.headers if len(each := read_times(header).each) == 1]
        return len(set(times)) == len(times) > 1

    def _line(self, cell: TableCell, passage: Passage, quantity: Quantity | None) -> "Line":
        assert passage.table is not None
        row = passage.table.rows[cell.row].cells[self.table.label_columns :]
        beside = [text for text in row if text != cell.value and _is_a_name(text)]
        names = [self.headers[cell.column], cell.label, *reversed(cell.group)]
        time = time_of((*names, *beside, *self.titles[:2], self.lead_in), self.document)
        # Only the name that gave the time loses it: "Notes due 2040" stay what they are under "2031".
        dated = next((name for name in names if read_times(name).each), None)
        header, label, *group = (
            read_times(name).rest if name in (dated, names[0]) or not read_times(name).rest else name for name in names
        )
        if self.is_by_time and len(read_times(names[0]).each) == 1:
            header = ""
        if own := "|".join(map(re.escape, self.document.subject.replace(",", "").split())):
            # "Attributable to Fjord" narrows nothing in Fjord's own report.
            label = re.sub(rf"(?<=\S) \w+(?:able|ed) to(?:,? (?:{own})(?!\w))+", "", label)
        is_total = cell.is_total or (not cell.label and self.table.label_columns > 0)
        figures = [Figure(cell, passage, self, time, quantity)]
        return Line(label, tuple(filter(None, reversed(group))), header, self, figures, is_total, " ; ".join(beside))


@dataclass(frozen=True, eq=False)
class Figure:
    cell: TableCell
    passage: Passage
    sheet: Sheet
    time: Time
    # None for words.
    quantity: Quantity | None

    @property
    def is_blank(self) -> bool:
        return not any(map(str.isalnum, self.cell.value))

    @property
    def text(self) -> str:
        is_plain = self.quantity and (self.quantity.unit or self.quantity.scale or self.quantity.number < 0)
        return str(self.quantity) if is_plain else self.cell.value

    def reading(self, question: str, sureness: float) -> Reading:
        cell, table = self.cell, self.passage.table
        assert table is not None
        text, starts = row_text(table.column_names, table.rows[cell.row])
        # A spreadsheet's passage has its headers in lower case.
        rows = self.passage.content.split(BLOCK_SEPARATOR)
        return Reading(
            question=question,
            answer=self.text,
            sentence=next((row for row in rows if row.lower() == text.lower()), text),
            start=starts[cell.column],
            end=starts[cell.column] + len(cell.value),
            citation=self.passage.citation,
            cell=cell,
            sureness=sureness,
        )


@dataclass(frozen=True, eq=False)
class Line:
    """Its names are without their times. A block is a line whose `parts` are its rows."""

    label: str
    group: tuple[str, ...]
    header: str
    sheet: Sheet
    figures: list[Figure]
    is_total: bool = False
    # The row's other words, by which a record can be found too.
    beside: str = ""
    parts: Sequence["Line"] = field(default=())

    @cached_property
    def key(self) -> tuple[object, ...]:
        return tuple(terms(self.label)), self.group, tuple(terms(self.header)), "%" in self.header, self.beside

    @cached_property
    def name(self) -> str:
        """As one would say it. A bare total is known by its table."""
        is_bare = not self.group and set(terms(self.label)) <= {"total"}
        title = [read_times(title).rest for title in self.sheet.titles[:1] if is_bare]
        return ", ".join(part for part in (*title, *self.group[-1:], self.label, self.header) if terms(part))


def sheets_of(search: SearchContext, passage_ids: Sequence[str]) -> list[Sheet]:
    """The tables that these passages are of, in that order, as far as `_MOST_CELLS` reach."""
    sheets: list[Sheet] = []
    seen: set[str] = set()
    long: set[object] = set()
    cells = 0
    for passage in search.tables.passages.get(passage_ids).values():
        if passage.id in seen or cells > _MOST_CELLS:
            continue
        document = search.tables.documents.all()[passage.document_id]
        sheet = None if _layout(passage) in long else _whole_sheet(search, passage, document)
        if not (sheet and sheet.is_whole and all(each.id in search.scope for each in sheet.passages)):
            long.add(_layout(passage))
            sheet = Sheet([passage], document, False, "")
        sheets.append(sheet)
        seen.update(each.id for each in sheet.passages)
        cells += sum(len(each.table.rows) * len(each.table.columns) for each in sheet.passages if each.table)
    return sheets


def lines_of(sheets: Sequence[Sheet]) -> list[Line]:
    """A line runs on through the reports on one subject that have the same table."""
    lines: dict[object, Line] = {}
    for sheet in sheets:
        subject, context = sheet.document.subject, tuple(terms(sheet.context))
        for line in sheet.lines:
            key = subject, context, line.key
            known = lines.get(key)
            if known and subject and all(f.sheet.document.id != sheet.document.id for f in known.figures):
                lines[key] = replace(known, figures=[*known.figures, *line.figures])
            else:
                lines[line if known else key] = line
    return list(lines.values())


def _whole_sheet(search: SearchContext, passage: Passage, document: Document) -> Sheet:
    def load() -> Sheet:
        around = search.tables.passages.around(passage, _MOST_PASSAGES + _PROSE_BEFORE)
        runs = [list(run) for _, run in groupby(around, _layout)]
        run = next(run for run in runs if run[0].position <= passage.position <= run[-1].position)
        before = takewhile(lambda each: not each.table, reversed(around[: around.index(run[0])][-_PROSE_BEFORE:]))
        prose = BLOCK_SEPARATOR.join(each.content for each in reversed(list(before)))
        return Sheet(run, document, len(run) <= _MOST_PASSAGES, prose)

    return search.tables.cache.get(("sheet", passage.id), load, lambda sheet: 40_000 * len(sheet.passages))


def _layout(passage: Passage) -> object:
    table = passage.table
    return table and (passage.document_id, passage.headings, table.columns, table.caption)


def _is_a_name(text: str) -> bool:
    return len(text) <= _LONGEST_VALUE and bool(re.search(r"[^\W\d]{4}|\d{4}-\d\d", text))


def _blocks(lines: Sequence[Line]) -> Iterator[Line]:
    """Rows that follow a total only adjust it, unless they add up to one of their own."""
    parts: list[Line] = []
    for line in lines:
        if not (line.is_total or _adds_up(parts, line)):
            parts.append(line)
            continue
        if len(parts) > 1 and (parts[0] is lines[0] or _adds_up(parts, line)):
            yield replace(line, parts=parts)
        parts = []
    if len(parts) == len(lines) > 1:
        yield replace(parts[0], label="", parts=parts, beside="")


def _adds_up(parts: Sequence[Line], total: Line) -> bool:
    *numbers, whole = (float(q.number) if (q := line.figures[0].quantity) else 0.0 for line in (*parts, total))
    return len(numbers) > 1 and whole != 0 and abs(sum(numbers) - whole) <= _ROUNDING * abs(whole) / len(numbers)
