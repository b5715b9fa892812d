"""Finding, editing, replacing and removing a library's documents."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from retrieval.errors import InputError, describe_invalid
from retrieval.ingest.drafts import Draft, index_drafts
from retrieval.ingest.extractors import LOCAL, Extracted, extract_locally
from retrieval.ingest.passages import stored_chunks
from retrieval.ingest.pipeline import add_sources
from retrieval.ingest.sources import Reading, Source, read_sources
from retrieval.records.base import Progress, valid_text
from retrieval.records.documents import AddOutcome, Document, Metadata
from retrieval.resources import Resources
from retrieval.stores.change import changing
from retrieval.stores.tables import Tables


def find_document(tables: Tables, wanted: str) -> Document:
    """By id, or else by title, label or outside id, if that names just one."""
    documents, wanted = tables.documents.all(), _clean(wanted)
    if wanted in documents:
        return documents[wanted]
    found = [d for d in documents.values() if wanted in (d.title, d.label)]
    found = found or [d for d in documents.values() if wanted == d.external_id]
    if not found:
        raise InputError(f"No document has the id or title {wanted!r}. `hoplight list` shows them.")
    if len(found) > 1:
        choices = "; ".join(f"{document.id} ({document.origin})" for document in found)
        raise InputError(f"{len(found)} documents are called {wanted!r}. Give one of their ids: {choices}")
    return found[0]


def remove_documents(resources: Resources, wanted: Sequence[str], progress: Progress) -> list[Document]:
    """All of them, or none if one is not found."""
    with resources.writer(progress), changing(resources.catalog) as change:
        documents = [find_document(change.tables, name) for name in wanted]
        for document in documents:
            change.delete_document(document.id)
        change.tables.vectors.drop_unused()
    return documents


def edit_document(resources: Resources, wanted: str, changes: Mapping[str, object], progress: Progress) -> Document:
    """Override fields of `Metadata`. The edit outlives new versions of the file."""
    with resources.writer(progress):
        with resources.catalog.reading() as tables:
            document_id = find_document(tables, wanted).id
            stored = tables.documents.stored(document_id)
            assert stored is not None
            chunks, extractions = stored_chunks(tables, document_id)
        edited = replace(stored, overrides=stored.overrides | _valid_changes(stored.metadata, changes))
        # The local extractor reads the title. Any other graph was paid for, and is kept.
        if stored.extractor.startswith(LOCAL) and edited.metadata.title != stored.metadata.title:
            extracted = extract_locally(edited.metadata.title, chunks)
        else:
            extracted = Extracted(extractions, stored.extractor, stored.warnings)
        (outcome,) = index_drafts(resources, [Draft(edited, "updated", chunks=chunks, extracted=extracted)], progress)
        if outcome.status == "failed":
            raise InputError(f"{outcome.name} was not changed: {outcome.reason}")
        with resources.catalog.reading() as tables:
            return tables.documents.all()[document_id]


def replace_document(
    resources: Resources, wanted: str, path: Path, name: str, origin: str, password: str | None, progress: Progress
) -> list[AddOutcome]:
    """Make a file the new version of a document, which keeps its id and its edits."""

    def readings() -> Iterator[Reading]:
        read = list(read_sources(path, name, origin, password))
        if failures := [reading for reading in read if isinstance(reading, AddOutcome)]:
            yield from failures
            return
        sources = [reading for reading in read if isinstance(reading, Source)]
        if len(sources) != 1:
            raise InputError(f"{name} holds {len(sources)} documents, so it cannot replace one. Add it instead.")
        with resources.catalog.reading() as tables:
            document_id, holder = find_document(tables, wanted).id, tables.documents.id_by_origin(sources[0].origin)
        if holder not in (None, document_id):
            raise InputError(f"{name} is already in the library as the document {holder}. Remove one of the two.")
        yield replace(sources[0], replaces=document_id)

    return add_sources(resources, readings(), progress)


def _valid_changes(current: Metadata, changes: Mapping[str, object]) -> dict[str, object]:
    try:
        edited = Metadata.model_validate(current.model_dump() | {name: _cleaned(new) for name, new in changes.items()})
    except ValidationError as error:
        raise InputError(f"The document was not changed: {describe_invalid(error)}") from error
    if not edited.title:
        raise InputError("A document's title cannot be empty.")
    return edited.model_dump(mode="json", include=set(changes))


def _cleaned(value: object) -> object:
    if isinstance(value, list | tuple):
        return [cleaned for item in value if (cleaned := _cleaned(item))]
    return " ".join(_clean(value).split()) if isinstance(value, str) else value


def _clean(text: str) -> str:
    return unicodedata.normalize("NFC", valid_text(text))
