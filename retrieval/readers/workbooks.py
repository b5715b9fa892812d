"""The visible sheets of an Excel or OpenDocument workbook, with each cell as its program shows it."""

import io
import re
import struct
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import batched, pairwise
from typing import Any, NamedTuple

import openpyxl
import xlrd
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.rich_text import CellRichText
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import column_index_from_string, coordinate_to_tuple, range_boundaries
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.worksheet._reader import WorkSheetParser

from retrieval import limits
from retrieval.readers.decoding import clean_line
from retrieval.readers.file import OLE_SIGNATURE, File, check_count
from retrieval.readers.grids import SpanningCell
from retrieval.readers.metadata import without_placeholders
from retrieval.readers.number_formats import shown, with_sign
from retrieval.readers.office import Content, Element, count_elements, parse_xml, xml_parts, zipped
from retrieval.readers.opendocument import attributes, open_package
from retrieval.readers.sheet_cells import SheetCells, hidden_by_hand
from retrieval.readers.sheets import Sheet
from retrieval.readers.typography import in_font, lowered, raised

_FORMULA_WITHOUT_VALUE = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_CELLS_A_BATCH = 20_000
_LAST_ROW, _LAST_COLUMN = 2**20, 2**14
# A record of an XLSB file starts with its type and its size, each in as many bytes as it needs.
_RECORD = re.compile(rb"([\x80-\xff]?[\x00-\x7f])([\x80-\xff]{0,3}[\x00-\x7f])")
_ROW, _COLUMNS, _FILTER, _FILTER_COLUMN = b"\x00", b"\x3c", b"\xa1\x01", b"\xa3\x01"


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
    elif "xl/workbook.bin" in file.archive().namelist():
        sheets, fields = _binary_excel(file), {}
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

    found = SheetCells(sheet.title)
    with sheet._get_source() as source:
        parser = WorkSheetParser(source, sheet._shared_strings, data_only=True, rich_text=True)
        filled = (cell for _, row in parser.parse() for cell in row if cell["value"] is not None)
        for batch in batched(filled, _CELLS_A_BATCH):
            values = ((c["value"], style(c["style_id"] or 0)[1]) for c in batch)
            texts = shown((("" if isinstance(v, list) else v, p) for v, p in values), sheet.parent.epoch == MAC_EPOCH)
            for cell, text in zip(batch, texts, strict=True):
                value, (font, _, indent) = cell["value"], style(cell["style_id"] or 0)
                runs = [run(part, font) for part in value] if isinstance(value, CellRichText) else [(text, font)]
                found.put(cell["row"], cell["column"], _cell(runs, font, 2 * indent, file))
    merged = parser.merged_cells.mergeCell if parser.merged_cells else []
    found.merged = [(m.min_row, m.max_row, m.min_col, m.max_col) for m in merged]
    parts = [parse_xml(part) for part in _parts_of(sheet.parent._archive, sheet._worksheet_path)]
    _add_hidden(found, parser, parts)
    # A thread's comments are also saved as one plain comment, after a notice for older versions of Excel.
    for tag, text_tag in (("{*}comment", "{*}t"), ("{*}threadedComment", "{*}text")):
        said: dict[tuple[int, int], str] = {}
        for comment in (comment for part in parts for comment in part.iter(tag)):
            place = coordinate_to_tuple(comment.get("ref").partition(":")[0])
            said[place] = said.get(place, "") + " " + "".join(each.text or "" for each in comment.iter(text_tag))
        found.comments |= said
    return found.sheet(file)


def _parts_of(archive: zipfile.ZipFile, sheet: str) -> list[bytes]:
    """A sheet's tables and comments."""
    names = archive.namelist()
    related = get_dependents(archive, get_rels_path(sheet)) if get_rels_path(sheet) in names else ()
    wanted = (each.target for each in related if each.Type.endswith(("/table", "/comments", "/threadedComment")))
    return [archive.read(name) for name in wanted if name in names]


def _add_hidden(found: SheetCells, parser: Any, parts: list[Element]) -> None:
    def state(line: dict[str, str], size: str) -> tuple[bool, int]:
        return line.get("hidden") in ("1", "true") or line.get(size) == "0", int(line.get("outlineLevel", 0))

    areas = [each.get("ref") for part in parts for each in part.iterfind("{*}autoFilter[{*}filterColumn]")]
    own, settings = getattr(parser, "auto_filter", None), getattr(parser, "sheet_properties", None)
    if own and own.filterColumn:
        areas.append(own.ref)
    elif settings and settings.filterMode and not areas:
        # An advanced filter.
        areas.append("A:A")
    filtered = (range(top or 1, (end or _LAST_ROW) + 1) for _, top, _, end in map(range_boundaries, areas))
    rows = {int(number): state(row, "ht") for number, row in parser.row_dimensions.items()}
    columns = {
        at: state(run, "width")
        for letter, run in parser.column_dimensions.items()
        for at in range(column_index_from_string(letter), min(int(run["max"]), _LAST_COLUMN) + 1)
    }
    found.hidden_rows, found.hidden_columns = hidden_by_hand(rows, filtered), hidden_by_hand(columns)


def _old_excel(file: File) -> Iterator[Sheet]:
    book = xlrd.open_workbook(file_contents=file.data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    positions = {1: "superscript", 2: "subscript"}
    fonts = [_Font(f.name, f.weight >= 700, bool(f.struck_out), positions.get(f.escapement)) for f in book.font_list]

    def value(cell: Any) -> tuple[object, str]:
        pattern = getattr(book.format_map.get(book.xf_list[cell.xf_index].format_key), "format_str", "") or "General"
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value], pattern
        return bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value, pattern

    for sheet in book.sheets():
        if sheet.visibility:
            _note_hidden(file, sheet.name)
            continue
        found = SheetCells(sheet.name)
        filled = ((r, c, cell) for r in range(sheet.nrows) for c, cell in enumerate(sheet.row(r)) if cell.value != "")
        for batch in batched(filled, _CELLS_A_BATCH):
            texts = shown((value(cell) for _, _, cell in batch), bool(book.datemode))
            for (row, column, cell), text in zip(batch, texts, strict=True):
                style = book.xf_list[cell.xf_index]
                starts = [(0, style.font_index), *sheet.rich_text_runlist_map.get((row, column), ()), (len(text), 0)]
                runs = [(text[start:end], fonts[font]) for (start, font), (end, _) in pairwise(starts)]
                found.put(row + 1, column + 1, _cell(runs, runs[0][1], 2 * style.alignment.indent_level, file))
        found.merged = [(top + 1, end, left + 1, right) for top, end, left, right in sheet.merged_cells]
        found.comments = {(row + 1, column + 1): note.text for (row, column), note in sheet.cell_note_map.items()}
        rows, columns = (
            {at + 1: (bool(line.hidden), line.outline_level) for at, line in lines.items()}
            for lines in (sheet.rowinfo_map, sheet.colinfo_map)
        )
        filters = [name.area2d(False) for name in book.name_map.get("_filterdatabase", ()) if _is_area(name, sheet)]
        found.hidden_rows = hidden_by_hand(rows, (range(top + 1, end + 1) for _, top, end, _, _ in filters))
        found.hidden_columns = hidden_by_hand(columns)
        yield found.sheet(file)


def _is_area(name: Any, sheet: Any) -> bool:
    result = name.result
    return bool(name.scope == sheet.number and result and result.kind == xlrd.oREF and len(result.value or ()) == 1)


def _binary_excel(file: File) -> list[Sheet]:
    """anydoc leaves out all that is hidden, so what a filter or a folded group hides is first made visible."""
    archive = file.archive()
    parts = {name: archive.read(name) for name in archive.namelist() if name.endswith((".bin", ".rels", ".xml"))}
    for name in [name for name in parts if re.fullmatch(r"xl/worksheets/[^/]+\.bin", name)]:
        parts[name] = _unfolded(parts[name], _parts_of(archive, name), file)
    content = Content(file, zipped(parts), "xlsx")
    return [found.sheet(file) for found in _anydoc_sheets(content, "")]


def _unfolded(sheet: bytes, tables: list[bytes], file: File) -> bytes:
    rows, columns, filtered, area = {}, dict[int, tuple[bool, int]](), [], range(0)
    flags: dict[tuple[bytes, int], int] = {}
    data, at = bytearray(b"".join([sheet, *tables])), 0
    while record := _RECORD.match(data, at):
        kind, start = bytes(record[1]), record.end()
        at = start + sum((byte & 0x7F) << 7 * place for place, byte in enumerate(record[2]))
        first, last = struct.unpack_from("<2i", data, start) if kind in (_ROW, _COLUMNS, _FILTER) else (0, 0)
        if kind == _ROW:
            rows[first], flags[kind, first] = (bool(data[start + 11] & 0x10), data[start + 11] & 7), start + 11
        elif kind == _COLUMNS:
            run = range(first, min(last, _LAST_COLUMN) + 1)
            columns |= dict.fromkeys(run, (bool(data[start + 16] & 1), data[start + 17] & 7))
            flags[kind, first] = start + 16
        elif kind == _FILTER:
            area = range(first, last + 1)
        elif kind == _FILTER_COLUMN:
            filtered.append(area)
    hidden = {(_ROW, at) for at in hidden_by_hand(rows, filtered)} | {(_COLUMNS, at) for at in hidden_by_hand(columns)}
    for line in flags.keys() - hidden:
        data[flags[line]] &= ~(0x10 if line[0] == _ROW else 1)
    if hidden:
        file.warnings.append("Hidden rows or columns were left out. Unhide them to have them read.")
    return bytes(data[: len(sheet)])


def _opendocument(file: File) -> tuple[list[Sheet], dict[str, object]]:
    package = open_package(file)
    root = package.part("content.xml")
    settings = root.iterfind(".//{*}table-properties")
    hidden = {
        attributes(each.getparent()).get("name") for each in settings if attributes(each).get("display") == "false"
    }
    described: dict[str, SheetCells] = {}
    for table in root.findall(".//{*}spreadsheet/{*}table"):
        name = clean_line(attributes(table).get("name", ""))
        if attributes(table).get("style-name", "") in hidden:
            _note_hidden(file, name)
            table.getparent().remove(table)
        else:
            described[name] = _described(table, name)
    fields, sheets = package.properties(), []
    for found in _anydoc_sheets(Content(file, package.save(), "ods"), next(iter(described), "")):
        whole = described[found.name]
        whole.cells, whole.merged = found.cells, found.merged
        sheets.append(whole.sheet(file))
    return sheets, fields


def _described(table: Element, name: str) -> SheetCells:
    """What anydoc does not give of an OpenDocument sheet."""

    def placed(elements: Iterable[Element], kind: str, most: int) -> Iterator[tuple[range, Element]]:
        run = range(1, 1)
        for element in elements:
            count = int(attributes(element).get(f"number-{kind}s-repeated", 1))
            yield (run := range(run.stop, min(run.stop + count, most + 1))), element

    def hidden(kind: str, most: int) -> list[int]:
        lines: dict[int, tuple[bool, int]] = {}
        for run, line in placed(table.iter(f"{{*}}table-{kind}"), kind, most):
            depth = len(list(line.iterancestors(f"{{*}}table-{kind}-group")))
            if (is_hidden := attributes(line).get("visibility") == "collapse") or depth:
                lines |= dict.fromkeys(run, (is_hidden, depth))
        return hidden_by_hand(lines)

    found = SheetCells(name, hidden_rows=hidden("row", _LAST_ROW), hidden_columns=hidden("column", _LAST_COLUMN))
    for rows, row in placed(table.iter("{*}table-row"), "row", _LAST_ROW):
        for columns, cell in placed(row, "column", _LAST_COLUMN):
            if (note := cell.find("{*}annotation")) is not None:
                found.comments[rows.start, columns.start] = " ".join("".join(p.itertext()) for p in note.iter("{*}p"))
            if attributes(cell).get("value", "").startswith("-") and (text := cell.find("{*}p")) is not None:
                text.text = with_sign(-1, "".join(text.itertext()))
                del text[:]
    return found


def _anydoc_sheets(content: Content, name: str) -> Iterator[SheetCells]:
    for block in content.blocks:
        if not block.table:
            # Where there are several sheets, each follows its name.
            name = next((paragraph.text for paragraph in content.paragraphs([block]) if paragraph.label), name)
            continue
        found = SheetCells(name)
        for row, slots in enumerate(block.table.grid, 1):
            for column, cell in ((at, content.cell(slot.cell)) for at, slot in enumerate(slots, 1) if slot.cell):
                found.put(row, column, cell._replace(columns=1, rows=1))
                if cell.rows * cell.columns > 1:
                    found.merged.append((row, row + cell.rows - 1, column, column + cell.columns - 1))
        yield found


def _cell(runs: Iterable[tuple[str, _Font]], font: _Font, indent: float, file: File) -> SpanningCell:
    text = ""
    for words, (name, _, is_struck, position) in runs:
        if is_struck and words.strip():
            file.note_struck_text()
        elif not is_struck:
            words = in_font(words, name)
            text += raised(words) if position == "superscript" else lowered(words) if position == "subscript" else words
    return SpanningCell(text.strip(), font.is_bold, indent=indent + len(text) - len(text.lstrip()))
