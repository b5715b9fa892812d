"""Adding sources to a library: new ones, new versions, and those that it has already."""

from collections.abc import Iterable

from retrieval.ingest.drafts import Draft, index_drafts
from retrieval.ingest.failures import note_outcomes
from retrieval.ingest.identity import Identity, identify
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
    with resources.turn(progress):
        intake = _Intake(resources, progress)
        for reading in readings:
            if isinstance(reading, Source):
                intake.take(reading)
            elif isinstance(reading, WholeFile):
                intake.whole_files.append(reading.file)
            else:
                intake.outcomes.append(reading)
        intake.finish()
        note_outcomes(resources.catalog, intake.outcomes)
        resources.indexes.catch_up_if_worth_it(progress)
    return intake.outcomes


class _Intake:
    """Sorts sources into new, changed and known, and indexes them a batch at a time."""

    def __init__(self, resources: Resources, progress: Progress) -> None:
        self._resources, self._progress = resources, progress
        self.outcomes: list[AddOutcome] = []
        self.whole_files: list[str] = []
        self._drafts: list[Draft] = []
        self._moves: dict[str, Source] = {}
        # The fingerprints, origins and ids that the next commit brings or changes.
        self._waiting: set[str] = set()
        self._characters = 0
        self._met: set[str] = set()
        # Settled last, since the document that each is a copy of may yet change or leave its file.
        self._copies: list[Source] = []

    def take(self, source: Source) -> None:
        identity = self._identify(source)
        if identity.copy:
            self._copies.append(source)
        else:
            self._accept(source, identity)

    def finish(self) -> None:
        with self._resources.catalog.reading() as tables:
            held = {id_: title for file in self.whole_files for id_, title in tables.documents.from_file(file).items()}
        for source in self._copies:
            identity = self._identify(source)
            left_its_file = identity.document_id in held and identity.document_id not in self._met
            self._accept(source, identity._replace(moved=identity.moved or left_its_file))
        self._commit({id_: title for id_, title in held.items() if id_ not in self._met})

    def _identify(self, source: Source) -> Identity:
        with self._resources.catalog.reading() as tables:
            identity = identify(tables, source)
        # The catalog can recognise a repeat only once the first is in it.
        repeats = not self._waiting.isdisjoint((source.fingerprint, source.origin, identity.document_id))
        if repeats or self._characters > _CHARACTERS_A_COMMIT:
            self._commit({})
            return self._identify(source)
        return identity

    def _accept(self, source: Source, identity: Identity) -> None:
        document_id = identity.document_id
        self._met.add(document_id)
        if identity.status == "unchanged":
            title = source.document.metadata.title
            self.outcomes.append(AddOutcome(name=title, status="unchanged", document_id=document_id, file=source.file))
            if not identity.moved:
                return
            self._moves[document_id] = source
        else:
            self._drafts.append(Draft(self._stored(source, document_id), identity.status, source))
        self._waiting |= {source.fingerprint, source.origin, document_id}
        self._characters += len(source.document.text)

    def _stored(self, source: Source, document_id: str) -> StoredDocument:
        with self._resources.catalog.reading() as tables:
            old = tables.documents.stored(document_id)
        return StoredDocument(
            id=document_id,
            origin=source.origin,
            file=source.file or source.origin,
            file_name=source.file_name,
            fingerprint=source.fingerprint,
            parsed=source.document,
            overrides=old.overrides if old else {},
            extractor=old.extractor if old else "",
            warnings=(),
        )

    def _commit(self, removals: dict[str, str]) -> None:
        """`removals` are titles by id."""
        if self._moves:
            with self._resources.catalog.writing() as tables:
                for document_id, source in self._moves.items():
                    tables.documents.move(document_id, source.origin, source.file or source.origin, source.file_name)
                tables.meta.touch()
        if self._drafts or removals:
            self.outcomes += index_drafts(self._resources, self._drafts, self._progress, list(removals))
            self.outcomes += [
                AddOutcome(name=title, status="removed", document_id=id_, reason="it is no longer in its file")
                for id_, title in removals.items()
            ]
        self._drafts, self._moves, self._waiting, self._characters = [], {}, set(), 0
