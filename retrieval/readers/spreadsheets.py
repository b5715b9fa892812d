"""CSV files and workbooks as documents: a sheet holds tables of facts, or is a list of documents."""

import re
from collections.abc import Iterator

from retrieval import limits
from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line
from retrieval.readers.delimited import read_rows
from retrieval.readers.file import OLE_SIGNATURE, File, check_count
from retrieval.readers.jsonl import record_document, with_other_fields
from retrieval.readers.outline import Outline
from retrieval.readers.sheets import Sheet, SheetRow, SheetTable, find_tables
from retrieval.records.documents import AddOutcome, ParsedDocument

_DEFAULT_SHEET_NAME = re.compile(r"(?:sheet|tabelle|feuil|feuille|hoja|工作表) ?\d*", re.IGNORECASE)
_MAX_TITLE_CHARACTERS = 200


def read(file: File) -> Iterator[ParsedDocument | AddOutcome]:
    sheets, fields = read_sheets(file)
    found = [(sheet.name, table) for sheet in sheets for table in _with_comments(find_tables(sheet), sheet)]
    if found and all(_lists_documents(table) for _, table in found):
        yield from (item for _, table in found for item in _documents(table, file))
        return
    outline, title, heading = Outline(), "", ""
    for name, source in found:
        if name != heading:
            outline.heading(1, heading := name)
        table = source.table()
        if len(found) == 1 and "title" not in fields and len(table.caption) <= _MAX_TITLE_CHARACTERS:
            title, table = table.caption, table.model_copy(update={"caption": ""})
        for note in source.notes_above:
            outline.paragraph(note)
        if table.columns == ((),) and not table.title:
            for row in source.rows:
                outline.paragraph(row.text)
        else:
            outline.table(table, lower_case=True)
        for note in source.notes_below:
            outline.paragraph(note)
    yield outline.document(file, fields, title=title)


def read_sheets(file: File) -> tuple[list[Sheet], dict[str, object]]:
    """The sheets that have rows, and the file's properties. A lone sheet that nobody named has no name."""
    if _is_markup(file):
        raise InputError(f"{file.name} is a web page or XML, not a workbook. Open it in Excel and save it as XLSX.")
    if file.format == "csv" or (file.format == "xls" and not file.data.startswith((OLE_SIGNATURE, b"PK"))):
        text = file.text()
        rows = [SheetRow(*row) for row in read_rows(text)] if text.strip(',;|"\t\n ') else []
        check_count(
            file.name, len(rows) * max((len(row.cells) for row in rows), default=0), 5 * limits.MAX_SHEET_CELLS, "cells"
        )
        return [Sheet("", rows)] if rows else [], {}
    from retrieval.readers.workbooks import read_workbook

    sheets, fields = read_workbook(file)
    if len(sheets) == 1 and _DEFAULT_SHEET_NAME.fullmatch(sheets[0].name):
        return [sheets[0]._replace(name="")], fields
    return sheets, fields


def _with_comments(tables: list[SheetTable], sheet: Sheet) -> list[SheetTable]:
    tables[-1].notes_below.extend(sheet.comments)
    return tables


def _is_markup(file: File) -> bool:
    return file.format == "xls" and file.data[:1000].lstrip(b"\xef\xbb\xbf \r\n").startswith(b"<")


def _header(table: SheetTable) -> list[str]:
    return next(([clean_line(cell).lower() for cell in row.cells] for row in table.rows if not row.stands_alone), [])


def _lists_documents(table: SheetTable) -> bool:
    header = _header(table)
    return len(table.rows) > 1 and "text" in header and ("title" in header or "_id" in header)


def _documents(table: SheetTable, file: File) -> Iterator[ParsedDocument | AddOutcome]:
    header = _header(table)
    for line, cells, _ in table.rows[1 + table.rows[0].stands_alone :]:
        fields = dict(zip(header, cells, strict=True))
        try:
            yield with_other_fields(record_document(fields, file, f"line {line}"), fields)
        except InputError as error:
            place = f"{file.name}, line {line}"
            yield AddOutcome(name=place, status="failed", reason=f"{place} {error}. Fill it in or remove it.")
