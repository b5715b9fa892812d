"""A workbook's visible sheets as rows, with the cells shown as the document reader shows them."""

import warnings
from contextlib import closing

from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.tables import Row
from retrieval.ingest.readers.xlsx import _DEFAULT_SHEET_NAME, _formula_warning, _load, _rows


def read_workbook(file: File) -> tuple[dict[str, list[Row]], list[str]]:
    """Rows by table name, and notices. A lone sheet that nobody named takes the file's name."""
    notices = list(_formula_warning(file.archive()))
    with warnings.catch_warnings(action="ignore", category=UserWarning), closing(_load(file)) as workbook:
        hidden = [sheet.title for sheet in workbook if sheet.sheet_state != "visible"]
        sheets = {sheet.title: rows for sheet in workbook if sheet.title not in hidden and (rows := _rows(sheet))}
    notices += [f'The hidden sheet "{title}" was left out. Unhide it to have it read.' for title in hidden]
    if len(sheets) == 1 and _DEFAULT_SHEET_NAME.fullmatch(only := next(iter(sheets))):
        return {file.stem: sheets[only]}, notices
    return sheets, notices
