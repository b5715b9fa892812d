"""Comma-, semicolon- and tab-separated tables."""

from collections.abc import Iterator

from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.outline import Outline
from retrieval.ingest.readers.sheets import Sheet
from retrieval.ingest.readers.tables import read_rows
from retrieval.records.documents import AddOutcome, ParsedDocument


def read(file: File) -> Iterator[ParsedDocument | AddOutcome]:
    sheet = Sheet(read_rows(file.text()))
    if sheet.lists_documents:
        yield from sheet.documents(file)
    else:
        outline = Outline()
        sheet.add_to(outline, with_title=False)
        yield outline.document(file, {}, title=sheet.title)
