"""Editing, replacing and removing a library's documents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

from pydantic import ValidationError

from retrieval.errors import InputError, describe_invalid
from retrieval.ingest.drafts import Draft, index_drafts
from retrieval.ingest.extractors import LOCAL, Extracted, extract_by_parser
from retrieval.ingest.passages import stored_chunks
from retrieval.ingest.pipeline import add_sources
from retrieval.ingest.removal import remove, removed_and_quoted
from retrieval.ingest.sources import Incoming, Source, WholeFile, read_path
from retrieval.limits import MAX_NAME_CHARACTERS
from retrieval.records.base import Progress, one_line
from retrieval.records.documents import AddOutcome, Document, Metadata
from retrieval.resources import Resources
from retrieval.stores.change import changing
from retrieval.stores.tables.documents import StoredDocument
from retrieval.text.dates import find_dates

# The fields that the indexes hold.
_INDEXED = {"title", "authors", "tags"}


def remove_documents(
    resources: Resources, wanted: Sequence[str], progress: Progress, *, with_quotes: bool = False
) -> tuple[list[Document], tuple[str, ...]]:
    """All of them, or none if one is not found; and notes. With none named, `with_quotes` is for earlier removals."""
    with resources.writer(progress):
        with resources.catalog.snapshot() as tables:
            documents = list(dict.fromkeys(map(tables.documents.find, wanted)))
            ids = [document.id for document in documents] or (removed_and_quoted(tables) if with_quotes else [])
        progress("Saving", 0, 1)
        return documents, remove(resources, ids, with_quotes=with_quotes) if ids else ()


def edit_document(resources: Resources, wanted: str, changes: Mapping[str, object], progress: Progress) -> Document:
    """Override fields of `Metadata`. The edit outlives new versions of the file."""
    with resources.writer(progress):
        with resources.catalog.snapshot() as tables:
            document = tables.documents.find(wanted)
            stored = tables.documents.stored(document.id)
            assert stored is not None
        edited = replace(stored, overrides=stored.overrides | _valid_changes(stored.metadata, changes))
        old, new = stored.metadata, edited.metadata
        retitled = (old.title, old.subject) != (new.title, new.subject)
        if retitled or old.model_dump(include=_INDEXED) != new.model_dump(include=_INDEXED):
            _index_again(resources, edited, retitled, progress)
        else:
            with changing(resources.catalog) as change:
                change.tables.documents.put(edited, (document.passages, document.entities, document.relations), None)
        with resources.catalog.snapshot() as tables:
            return tables.documents.all()[document.id]


def replace_document(
    resources: Resources, wanted: str, path: Path, password: str | None, progress: Progress, *, sync: bool = False
) -> list[AddOutcome]:
    """Make a file the new version of a document, which keeps its id and its edits."""

    def incoming() -> Iterator[Incoming]:
        progress("Reading", 0, 1)
        yield from as_replacement(resources, wanted, list(read_path(path.expanduser(), password)))

    return add_sources(resources, incoming(), progress, sync=sync)


def as_replacement(resources: Resources, wanted: str, read: Sequence[Incoming]) -> list[Incoming]:
    """What a file gave, to take a document's place. A file of several documents replaces the file of its name."""
    if failures := [item for item in read if isinstance(item, AddOutcome) and item.status == "failed"]:
        return [*failures]
    sources = [item for item in read if isinstance(item, Source)]
    name = sources[0].file_name
    with resources.catalog.snapshot() as tables:
        document, id_at = tables.documents.find(wanted), tables.documents.id_by_origin
        old_file = tables.origins.of(document.id).file
        if name == document.file_name and (len(sources) > 1 or old_file != document.origin):
            places = [old_file + source.origin.removeprefix(source.file) for source in sources]
            replaced, ending = [id_at(place) for place in places], [WholeFile(old_file)]
            sources = [replace(source, earlier_file=old_file) for source in sources]
        elif len(sources) == 1:
            replaced, ending = [document.id], []
        else:
            raise InputError(f"{name} holds {len(sources):,} documents, so it cannot replace one. Add it instead.")
        for source, document_id in zip(sources, replaced, strict=True):
            if (holder := id_at(source.origin)) not in (None, document_id):
                label = tables.documents.all()[str(holder)].label
                raise InputError(f"{name} is already in the library, as “{label}”. Remove one of the two.")
    return [*(replace(source, replaces=id_) for source, id_ in zip(sources, replaced, strict=True)), *ending]


def _index_again(resources: Resources, document: StoredDocument, retitled: bool, progress: Progress) -> None:
    with resources.catalog.snapshot() as tables:
        chunks, extractions = stored_chunks(tables, document.id)
    # The local extractor reads the title and the subject. Any other graph was paid for, and is kept.
    if retitled and document.extractor.startswith(LOCAL):
        (extracted,) = extract_by_parser(resources, [(document.metadata, chunks)], progress)
    else:
        extracted = Extracted(extractions, document.extractor, document.warnings)
    (outcome,) = index_drafts(resources, [Draft(document, "updated", chunks=chunks, extracted=extracted)], progress)
    if outcome.status == "failed":
        raise InputError(f"{outcome.name} was not changed: {outcome.reason}")


def _valid_changes(current: Metadata, changes: Mapping[str, object]) -> dict[str, object]:
    if "fields" in changes:
        raise InputError("A document's fields are read from its text, and cannot be edited.")
    changes = {name: _cleaned(new) for name, new in changes.items()}
    if "period" in changes and "period_end" not in changes:
        changes = {**changes, "period_end": _last_day(str(changes["period"]))}
    try:
        edited = Metadata.model_validate(current.model_dump() | dict(changes))
    except ValidationError as error:
        raise InputError(f"The document was not changed: {describe_invalid(error)}") from error
    if not edited.title:
        raise InputError("A document's title cannot be empty.")
    return edited.model_dump(mode="json", include=set(changes))


def _last_day(period: str) -> date | None:
    named = find_dates(period)
    if period and not named:
        raise InputError(f"“{period}” names no time. Write a period such as 2023, Q2 2023 or March 2024.")
    return named[-1].last_date if named else None


def _cleaned(value: object) -> object:
    if isinstance(value, list | tuple):
        return [cleaned for item in value if (cleaned := _cleaned(item))]
    if isinstance(value, str) and len(value) > MAX_NAME_CHARACTERS:
        raise InputError(f"“{value[:40]}…” has {len(value):,} characters, and the limit is {MAX_NAME_CHARACTERS}.")
    return one_line(value) if isinstance(value, str) else value
