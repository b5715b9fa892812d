"""Collecting a document's blocks under their headings."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from retrieval import limits
from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line, clean_text
from retrieval.readers.file import File
from retrieval.readers.grids import stated_unit, unstacked
from retrieval.readers.metadata import describe, other_fields
from retrieval.records.documents import Block, DocumentField, ParsedDocument
from retrieval.records.tables import DataTable, row_text

# Anything longer is a paragraph in a heading's style.
_MAX_HEADING_CHARACTERS = 300
_CAPTION = re.compile(
    r"(?:Table|TABLE|Tabelle|Tableau|Tabla|Exhibit|表) ?[A-Z]?[\dIVX][\d.IVX-]*(?:$|[.:]? *[^a-z ].*)"
)
_OUTSIDE_BRACKETS = re.compile(r"(?:^|[)\]])[^(\[]*")


class _Heading(NamedTuple):
    level: int
    text: str
    page: int | None
    blocks_before: int


class Outline:
    """Readers call `heading`, `paragraph` and `table` in reading order, then `document`."""

    def __init__(self) -> None:
        self._open: list[_Heading] = []
        self._blocks: list[Block] = []
        self._tables: list[DataTable] = []
        self._fields: list[DocumentField] = []

    def heading(self, level: int, text: str, page: int | None = None) -> None:
        text = clean_line(text)
        if len(text) > _MAX_HEADING_CHARACTERS:
            self.paragraph(text, page)
        elif text:
            self.close(level)
            self._open.append(_Heading(level, text, page, len(self._blocks)))

    def paragraph(self, text: str, page: int | None = None) -> None:
        if text := clean_text(text).strip():
            self._blocks.append(Block(text=text, headings=self._headings(), page=page))

    def fields(self, pairs: Iterable[tuple[str, str]]) -> None:
        """Labels and values that the format itself marks as such."""
        self._fields += (found := stated_fields(pairs))
        self.paragraph("\n".join(field.text for field in found))

    def table(self, table: DataTable, *, lower_case: bool = False) -> None:
        """A block for each row, with the table's caption and unit as their last heading."""
        for part in unstacked(table):
            self._table(part, lower_case)

    def _table(self, table: DataTable, lower_case: bool) -> None:
        if not table.rows:
            for text in (table.title, "; ".join(filter(None, table.column_names))):
                self.paragraph(text, table.page)
            return
        if len(table.rows) > limits.MAX_TABLE_ROWS:
            raise InputError(
                f"A table has {len(table.rows):,} rows, over the limit of {limits.MAX_TABLE_ROWS:,}. "
                "Split it, or open it on the Database page."
            )
        if later := table.rows[limits.MAX_GRAPH_ROWS :]:
            marked = (row.model_copy(update={"is_past_limit": True}) for row in later)
            table = table.model_copy(update={"rows": (*table.rows[: limits.MAX_GRAPH_ROWS], *marked)})
        table = self._with_lines_above(table)
        if len(table.caption) > _MAX_HEADING_CHARACTERS:
            self.paragraph(table.caption, table.page)
            table = table.model_copy(update={"caption": ""})
        headings = self._headings()
        title = table.title.removeprefix(table.caption).strip() if table.caption in headings else table.title
        headings += (title,) if title else ()
        names = [lower_case_label(name) if lower_case else name for name in table.column_names]
        self._blocks += (
            Block(text=row_text(names, row)[0], headings=headings, page=table.page, row=(len(self._tables), number))
            for number, row in enumerate(table.rows)
        )
        self._tables.append(table)

    def close(self, level: int = 0) -> None:
        """End the sections at this level and below. A heading with nothing under it is kept as text."""
        while self._open and self._open[-1].level >= level:
            heading = self._open.pop()
            if heading.blocks_before == len(self._blocks):
                self.paragraph(heading.text, heading.page)

    def document(
        self, file: File, fields: Mapping[str, object], *, title: str = "", warnings: Iterable[str] = ()
    ) -> ParsedDocument:
        """The finished document. Its title is that of `fields`, else `title`, else the file's name."""
        self.close()
        if others := stated_fields(other_fields(fields)):
            self._fields[:0] = others
            self._blocks.insert(0, Block(text="\n".join(field.text for field in others)))
        if not self._blocks:
            raise InputError(f"{file.name} has no text. Check that it is the file you meant, and is complete.")
        metadata, problems = describe(
            fields, self._blocks, title=clean_line(title), file_stem=file.stem, type=file.format
        )
        if any(len(table.rows) > limits.MAX_GRAPH_ROWS for table in self._tables):
            problems.append(
                f"Only the first {limits.MAX_GRAPH_ROWS:,} rows of a table are in the graph. Search finds every row, "
                "and the Database page can count them."
            )
        metadata = metadata.model_copy(update={"fields": tuple(self._fields)})
        return ParsedDocument(
            metadata=metadata, blocks=tuple(self._blocks), warnings=(*warnings, *problems), tables=tuple(self._tables)
        )

    def _headings(self) -> tuple[str, ...]:
        return tuple(heading.text for heading in self._open)

    def _with_lines_above(self, table: DataTable) -> DataTable:
        """A paragraph such as "Table 2: Prices" or "(in millions)" right above a table is part of it."""
        while len(self._blocks) > (self._open[-1].blocks_before if self._open else 0):
            above = self._blocks[-1]
            if above.row or above.page != table.page or len(above.text) > _MAX_HEADING_CHARACTERS:
                break
            closes_another = len(self._blocks) > 1 and self._blocks[-2].row and not self._tables[-1].caption
            if not table.unit and (unit := stated_unit(above.text)):
                table = table.model_copy(update={"unit": unit})
            elif not table.caption and _CAPTION.fullmatch(above.text) and not closes_another:
                table = table.model_copy(update={"caption": above.text})
            else:
                break
            self._blocks.pop()
        return table


def stated_fields(pairs: Iterable[tuple[str, str]]) -> list[DocumentField]:
    named = ((clean_line(label.replace("_", " ")).rstrip(":"), value) for label, value in pairs)
    return [DocumentField(label=label, value=clean_line(value)) for label, value in named if label]


def lower_case_label(name: str) -> str:
    """A spreadsheet reads alike whatever the case of its headers. A unit in brackets keeps its own: mW is not MW."""
    lowered = _OUTSIDE_BRACKETS.sub(lambda match: match[0].lower(), name)
    return lowered if len(lowered) == len(name) else name
