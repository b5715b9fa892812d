"""Adding sources to a library: new ones, new versions, and those that it has already."""

from collections.abc import Iterable

from retrieval.ingest.drafts import Draft, index_drafts
from retrieval.ingest.identity import identify
from retrieval.ingest.sources import Reading, Source, WholeFile
from retrieval.records.base import Progress, no_progress
from retrieval.records.documents import AddOutcome
from retrieval.resources import Resources
from retrieval.stores.tables.documents import StoredDocument

# Small documents share a commit, since each commit ends with a flush of both indexes.
_CHARACTERS_A_COMMIT = 2_000_000


def add_sources(
    resources: Resources, readings: Iterable[Reading], progress: Progress = no_progress
) -> list[AddOutcome]:
    """Add what is new, and say what became of everything."""
    with resources.writer(progress):
        intake = _Intake(resources, progress)
        for reading in readings:
            if isinstance(reading, Source):
                intake.take(reading)
            elif isinstance(reading, WholeFile):
                intake.prune(reading.file)
            else:
                intake.outcomes.append(reading)
        intake.flush()
    return intake.outcomes


class _Intake:
    """Sorts sources into new, changed and known, and indexes them a batch at a time."""

    def __init__(self, resources: Resources, progress: Progress) -> None:
        self._resources, self._progress = resources, progress
        self.outcomes: list[AddOutcome] = []
        self._drafts: list[Draft] = []
        self._removals: dict[str, str] = {}
        self._waiting: set[str] = set()
        self._characters = 0
        self._met: set[str] = set()

    def take(self, source: Source) -> None:
        fingerprint = source.fingerprint
        # The catalog can recognise a repeat only once the first is in it.
        if not self._waiting.isdisjoint((fingerprint, source.origin)) or self._characters > _CHARACTERS_A_COMMIT:
            self.flush()
        with self._resources.catalog.reading() as tables:
            identity = identify(tables, source)
            old = tables.documents.stored(identity.document_id) if identity.status == "updated" else None
        self._met.add(identity.document_id)
        if identity.status == "unchanged":
            if identity.moved:
                with self._resources.catalog.writing() as tables:
                    tables.documents.move(identity.document_id, source.origin, source.file, source.file_name)
                    tables.meta.touch()
            title = source.document.metadata.title
            self.outcomes.append(AddOutcome(name=title, status="unchanged", document_id=identity.document_id))
            return
        document = StoredDocument(
            id=identity.document_id,
            origin=source.origin,
            file=source.file or source.origin,
            file_name=source.file_name,
            fingerprint=fingerprint,
            parsed=source.document,
            overrides=old.overrides if old else {},
            extractor="",
            warnings=(),
        )
        self._drafts.append(Draft(document, identity.status, source))
        self._waiting |= {fingerprint, source.origin}
        self._characters += len(source.document.text)

    def prune(self, file: str) -> None:
        with self._resources.catalog.reading() as tables:
            titles = tables.documents.from_file(file)
        self._removals |= {id_: title for id_, title in titles.items() if id_ not in self._met}

    def flush(self) -> None:
        # A document that left one file may have turned up in another since.
        removals = {id_: title for id_, title in self._removals.items() if id_ not in self._met}
        if self._drafts or removals:
            self.outcomes += index_drafts(self._resources, self._drafts, self._progress, list(removals))
            self.outcomes += [
                AddOutcome(name=title, status="removed", document_id=id_, reason="it is no longer in its file")
                for id_, title in removals.items()
            ]
        self._drafts, self._removals, self._waiting, self._characters = [], {}, set(), 0
