"""The visible sheets of an Excel or OpenDocument workbook, with each cell as its program shows it."""

import io
import re
import warnings
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache, lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import openpyxl
import xlfmt
import xlrd
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from openpyxl.worksheet._reader import WorkSheetParser

from retrieval import limits
from retrieval.ingest.readers.file import OLE_SIGNATURE, File, check_count
from retrieval.ingest.readers.grids import MAX_REPEATED_CHARACTERS, SpanningCell
from retrieval.ingest.readers.metadata import without_placeholders
from retrieval.ingest.readers.office import Content, count_elements, xml_parts, zipped
from retrieval.ingest.readers.opendocument import attributes, open_package
from retrieval.ingest.readers.sheets import Sheet, SheetRow
from retrieval.ingest.readers.typography import in_font, lowered, raised

_FORMULA_WITHOUT_VALUE = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_LITERALS = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_LAST_DAY = 2_958_466

# By row and column, counted from 1; and merged ranges, as their first and last row and first and last column.
_Cells = dict[int, dict[int, SpanningCell]]
_Range = tuple[int, int, int, int]


class _Font(NamedTuple):
    name: str = ""
    is_bold: bool = False
    is_struck: bool = False
    position: str | None = None


def read_workbook(file: File) -> tuple[list[Sheet], dict[str, object]]:
    """Its sheets that are visible and not empty, and its properties. What is left out is in the file's warnings."""
    if file.format == "ods":
        sheets, fields = _opendocument(file)
    elif file.format == "xls" and file.data.startswith(OLE_SIGNATURE):
        sheets, fields = list(_old_excel(file)), {}
    else:
        # openpyxl warns of styles and extensions that it could not write back, which reading never needs.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            sheets, fields = _excel(file)
    return [sheet for sheet in sheets if sheet.rows], fields


def _note_hidden(file: File, name: str) -> None:
    file.warnings.append(f'The hidden sheet "{name}" was left out. Unhide it to have it read.')


def _excel(file: File) -> tuple[list[Sheet], dict[str, object]]:
    archive = file.archive()
    check_count(file.name, count_elements(archive), 3 * limits.MAX_SHEET_CELLS, "XML elements")
    if any(_FORMULA_WITHOUT_VALUE.search(archive.read(name)) for name in archive.namelist() if "worksheets/" in name):
        file.warnings.append(
            "Some formulas have no saved result and were left out. Open the workbook in Excel and save it."
        )
    data = zipped(xml_parts(archive)) if b"purl.oclc.org" in archive.read("_rels/.rels") else file.data
    sheets = []
    with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, keep_links=False, rich_text=True)) as book:
        for sheet in book:
            if sheet.sheet_state == "visible":
                sheets.append(_excel_sheet(sheet, file))
            else:
                _note_hidden(file, sheet.title)
        return sheets, without_placeholders({"title": book.properties.title, "author": book.properties.creator})


def _excel_sheet(sheet: Any, file: File) -> Sheet:
    """Through openpyxl's parser: its public rows know no merged cells, and pad a coloured row to 16,384 of them."""

    @cache
    def style(number: int) -> tuple[_Font, str, float]:
        cell = ReadOnlyCell(sheet, 1, 1, None, style_id=number)
        font = _Font(cell.font.name or "", cell.font.b, bool(cell.font.strike), cell.font.vertAlign)
        return font, cell.number_format, cell.alignment.indent

    def run(part: Any, font: _Font) -> tuple[str, _Font]:
        if isinstance(part, str):
            return part, font
        return part.text, _Font(part.font.rFont or "", False, bool(part.font.strike), part.font.vertAlign)

    cells: _Cells = {}
    from_1904 = sheet.parent.epoch == MAC_EPOCH
    with sheet._get_source() as source:
        parser = WorkSheetParser(source, sheet._shared_strings, data_only=True, rich_text=True)
        for cell in (cell for _, row in parser.parse() for cell in row if cell["value"] is not None):
            value, (font, pattern, indent) = cell["value"], style(cell["style_id"] or 0)
            is_rich = isinstance(value, CellRichText)
            runs = [run(part, font) for part in value] if is_rich else [(_shown(value, pattern, from_1904), font)]
            _put(cells, cell["row"], cell["column"], _cell(runs, font, 2 * indent, file))
    merged = parser.merged_cells.mergeCell if parser.merged_cells else []
    return _sheet(file, sheet.title, cells, [(m.min_row, m.max_row, m.min_col, m.max_col) for m in merged])


def _old_excel(file: File) -> Iterator[Sheet]:
    book = xlrd.open_workbook(file_contents=file.data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    positions = {1: "superscript", 2: "subscript"}
    fonts = [_Font(f.name, f.weight >= 700, bool(f.struck_out), positions.get(f.escapement)) for f in book.font_list]
    for sheet in book.sheets():
        if sheet.visibility:
            _note_hidden(file, sheet.name)
            continue
        cells: _Cells = {}
        for row, column, cell in ((r, c, cell) for r in range(sheet.nrows) for c, cell in enumerate(sheet.row(r))):
            if cell.value == "":
                continue
            style = book.xf_list[cell.xf_index]
            value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
            value = xlrd.error_text_from_code[value] if cell.ctype == xlrd.XL_CELL_ERROR else value
            pattern = book.format_map[style.format_key].format_str if style.format_key in book.format_map else ""
            text = _shown(value, pattern or "General", bool(book.datemode))
            starts = [(0, style.font_index), *sheet.rich_text_runlist_map.get((row, column), ()), (len(text), 0)]
            runs = [(text[start:end], fonts[font]) for (start, font), (end, _) in pairwise(starts)]
            _put(cells, row + 1, column + 1, _cell(runs, runs[0][1], 2 * style.alignment.indent_level, file))
        yield _sheet(
            file, sheet.name, cells, [(top + 1, end, left + 1, right) for top, end, left, right in sheet.merged_cells]
        )


def _opendocument(file: File) -> tuple[list[Sheet], dict[str, object]]:
    package = open_package(file)
    root = package.part("content.xml")
    settings = root.iterfind(".//{*}table-properties")
    hidden = {
        attributes(each.getparent()).get("name") for each in settings if attributes(each).get("display") == "false"
    }
    name = ""
    for table in root.findall(".//{*}spreadsheet/{*}table"):
        if attributes(table).get("style-name", "") in hidden:
            _note_hidden(file, attributes(table).get("name", ""))
            table.getparent().remove(table)
        else:
            name = name or attributes(table).get("name", "")
    fields, sheets = package.properties(), []
    content = Content(file, package.save(), "ods")
    for block in content.blocks:
        if not block.table:
            # Where there are several sheets, each follows its name.
            name = next((paragraph.text for paragraph in content.paragraphs([block]) if paragraph.label), name)
            continue
        cells: _Cells = {}
        merged = []
        for row, slots in enumerate(block.table.grid, 1):
            for column, cell in ((at, content.cell(slot.cell)) for at, slot in enumerate(slots, 1) if slot.cell):
                _put(cells, row, column, cell._replace(columns=1, rows=1))
                if cell.rows * cell.columns > 1:
                    merged.append((row, row + cell.rows - 1, column, column + cell.columns - 1))
        sheets.append(_sheet(file, name, cells, merged))
    return sheets, fields


@lru_cache(maxsize=2**16, typed=True)
def _shown(value: object, pattern: str, from_1904: bool) -> str:
    """As Excel shows it, except that a plain number keeps its digits and a date cannot be misread: 2024-03-05."""
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        return str(value).removesuffix(" 00:00:00")
    if pattern in ("General", "@"):
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    codes = _LITERALS.sub("", pattern).lower()
    if is_date_format(pattern) and re.search("[dy]", codes) and 1 <= value < _LAST_DAY and codes.strip("dy"):
        moment = from_excel(value, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
        if "d" not in codes:
            return f"{moment:%B %Y}"
        clock = "" if "h" not in codes or value % 1 == 0 else " %H:%M:%S" if "s" in codes else " %H:%M"
        return str(moment.strftime(f"%Y-%m-%d{clock}"))
    # A format can hide a value, which is then still in the sheet.
    return " ".join(xlfmt.format_value(value, pattern, date1904=from_1904).split()) or f"{value:.15g}"


def _cell(runs: Iterable[tuple[str, _Font]], font: _Font, indent: float, file: File) -> SpanningCell:
    text = ""
    for words, (name, _, is_struck, position) in runs:
        if is_struck and words.strip():
            file.note_struck_text()
        elif not is_struck:
            words = in_font(words, name)
            text += raised(words) if position == "superscript" else lowered(words) if position == "subscript" else words
    return SpanningCell(text.strip(), font.is_bold, indent=indent + len(text) - len(text.lstrip()))


def _put(cells: _Cells, row: int, column: int, cell: SpanningCell) -> None:
    if cell.text:
        cells.setdefault(row, {})[column] = cell


def _sheet(file: File, name: str, cells: _Cells, merged: list[_Range]) -> Sheet:
    """With each run of empty columns as one, and a merged cell in all the rows and columns that it covers."""
    lines, columns = sorted(cells), sorted({column for row in cells.values() for column in row})
    check_count(file.name, len(lines) * len(columns), limits.MAX_SHEET_CELLS, f"cells on the sheet {name}")
    joined, places = set[int](), 0
    for top, bottom, left, right in merged:
        if (cell := cells.get(top, {}).get(left)) is None:
            continue
        across = columns[bisect_left(columns, left) : bisect_right(columns, right)]
        down = lines[bisect_left(lines, top) : bisect_right(lines, bottom)]
        check_count(file.name, places := places + len(across) * len(down), limits.MAX_SHEET_CELLS, "merged cells")
        joined.update(column for column in across if column < right)
        for line in down if len(cell.text) <= MAX_REPEATED_CHARACTERS else down[:1]:
            cells[line].update(dict.fromkeys(across, cell))
    steps = (1 if after == before + 1 or before in joined else 2 for before, after in pairwise(columns))
    place = dict(zip(columns, accumulate(steps, initial=0), strict=False))
    rows = []
    for line in lines:
        row = {place[column]: cell for column, cell in cells.pop(line).items()}
        marks = {
            at: c for at, c in row.items() if c.is_header or c.indent or c is row.get(at - 1) or c is row.get(at + 1)
        }
        rows.append(SheetRow(line, [row[at].text if at in row else "" for at in range(max(row) + 1)], marks))
    return Sheet(name, rows)
