"""Giving a document that an earlier release read all that today's readers would, without its file."""

import tempfile
from dataclasses import replace
from pathlib import Path, PurePosixPath

from retrieval.ingest.drafts import Draft
from retrieval.ingest.extractors import IMPORTED, Extracted
from retrieval.ingest.passages import stored_chunks
from retrieval.ingest.sources import Source, read_sources
from retrieval.readers.cover import described
from retrieval.readers.fields import with_fields
from retrieval.records.documents import AddOutcome, ParsedDocument
from retrieval.stores.tables import Tables
from retrieval.stores.tables.documents import StoredDocument


def read_again(tables: Tables, document: StoredDocument) -> Draft:
    """A PDF is read from its stored bytes. Any other document has only its text to go by."""
    inner_name = PurePosixPath(path).name if (path := document.origin.partition("#/")[2].partition("#")[0]) else ""
    parsed = _described_again(with_fields(document.parsed))
    if document.extractor == IMPORTED:
        chunks, extractions = stored_chunks(tables, document.id)
        kept = replace(document, parsed=document.parsed.model_copy(update={"metadata": parsed.metadata}))
        source = Source(document.origin, document.file_name, kept.parsed)
        return Draft(kept, "updated", source, chunks=chunks, extracted=Extracted(extractions, IMPORTED))
    if pdf := tables.documents.original(document.id):
        parsed = _read_pdf(pdf, inner_name or document.file_name, parsed)
    source = Source(document.origin, document.file_name, parsed, inner_name=inner_name)
    return Draft(replace(document, parsed=parsed, fingerprint=source.fingerprint), "updated", source, pdf)


def _read_pdf(pdf: bytes, name: str, stored: ParsedDocument) -> ParsedDocument:
    with tempfile.TemporaryDirectory(prefix="hoplight-upload-") as folder:
        (path := Path(folder) / "stored").write_bytes(pdf)
        item = next(read_sources(path, name, name, None))
    if isinstance(item, Source):
        return item.document
    reason = item.reason if isinstance(item, AddOutcome) else ""
    warning = f"Its fields come from its stored text. Add the PDF again to have its pages read. {reason}"
    return stored.model_copy(update={"warnings": (*stored.warnings, warning)})


def _described_again(parsed: ParsedDocument) -> ParsedDocument:
    """The file itself may have stated its subject and period, so they are only ever made more exact."""
    old = parsed.metadata
    new = described(old.model_copy(update={"subject": "", "period": "", "period_end": None}), parsed.blocks, old.title)
    update: dict[str, object] = {}
    if new.subject and (not old.subject or old.subject.startswith(new.subject)):
        update["subject"] = new.subject
    if new.period and old.period in ("", new.period):
        update |= {"period": new.period, "period_end": new.period_end}
    return parsed.model_copy(update={"metadata": old.model_copy(update=update)})
