"""Excel workbooks: each visible sheet under its name, with the values that Excel last worked out."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from typing import Any

import openpyxl

from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.metadata import without_placeholders
from retrieval.ingest.readers.outline import Outline
from retrieval.ingest.readers.sheets import Sheet
from retrieval.ingest.readers.tables import Row
from retrieval.records.documents import AddOutcome, ParsedDocument

_FORMULA_WITHOUT_VALUE = re.compile(rb'<c (?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_DEFAULT_SHEET_NAME = re.compile(r"(?:sheet|tabelle|feuil|hoja|工作表) ?\d*", re.IGNORECASE)


def read(file: File) -> Iterator[ParsedDocument | AddOutcome]:
    problems = list(_formula_warning(file.archive()))
    # openpyxl warns of styles and extensions that it could not write back, which reading never needs.
    with warnings.catch_warnings(action="ignore", category=UserWarning), closing(_load(file)) as workbook:
        tables = {sheet.title: rows for sheet in workbook if sheet.sheet_state == "visible" and (rows := _rows(sheet))}
        problems += [
            f'The hidden sheet "{sheet.title}" was left out. Unhide it to have it read.'
            for sheet in workbook
            if sheet.sheet_state != "visible"
        ]
        fields = without_placeholders({"title": workbook.properties.title, "author": workbook.properties.creator})
    sheets = {name: Sheet(rows) for name, rows in tables.items()}
    only = next(iter(sheets.values())) if len(sheets) == 1 else None
    if only and only.lists_documents and not problems:
        yield from only.documents(file)
        return
    outline = Outline()
    for name, sheet in sheets.items():
        if not (only and _DEFAULT_SHEET_NAME.fullmatch(name)):
            outline.heading(1, name)
        sheet.add_to(outline, with_title=not only or "title" in fields)
    yield outline.document(file, fields, title=only.title if only else "", warnings=problems)


def _load(file: File) -> Any:
    return openpyxl.load_workbook(io.BytesIO(file.data), read_only=True, data_only=True, keep_links=False)


def _formula_warning(archive: zipfile.ZipFile) -> Iterator[str]:
    sheets = (name for name in archive.namelist() if name.startswith("xl/worksheets/"))
    if any(_FORMULA_WITHOUT_VALUE.search(archive.read(name)) for name in sheets):
        yield "Some formulas have no saved result and were left out. Open the workbook in Excel and save it."


def _rows(sheet: Any) -> list[Row]:
    # Some programs state a sheet's size wrongly, and rows beyond it would be lost.
    sheet.reset_dimensions()
    rows = ((number, [_shown(cell) for cell in cells]) for number, cells in enumerate(sheet.iter_rows(), 1))
    return [(number, cells) for number, cells in rows if any(cells)]


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ", "seconds")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).strip()
    pattern = cell.number_format or ""
    if pattern.endswith("%"):
        return f"{value * 100:.12g}%"
    if re.fullmatch("0{2,}", pattern):
        return f"{value:0{len(pattern)}.0f}"
    currency = re.search("[$€£¥₫₹]", pattern.replace("[$", "["))
    return (currency[0] if currency else "") + (str(value) if isinstance(value, int) else f"{value:.15g}")
