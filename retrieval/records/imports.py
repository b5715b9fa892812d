"""Another system's index, in this library's terms."""

from retrieval.records.base import Record
from retrieval.records.documents import ParsedDocument
from retrieval.records.extraction import Extraction


class ImportedDocument(Record):
    """A document with a block for each of the other system's chunks, and an extraction for each block."""

    origin: str
    document: ParsedDocument
    extractions: tuple[Extraction, ...]


class ImportedIndex(Record):
    documents: tuple[ImportedDocument, ...]
    warnings: tuple[str, ...] = ()
