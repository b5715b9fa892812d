"""Adding sources to a library: new ones, new versions, and those that it has already. Adding never removes unasked."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from retrieval.ingest.drafts import Draft, index_drafts
from retrieval.ingest.failures import note_outcomes
from retrieval.ingest.identity import Identity, earlier_versions, has_vanished, identify, new_id
from retrieval.ingest.removal import remove
from retrieval.ingest.sources import Incoming, Source, WholeFile, WholeFolder
from retrieval.records.base import Progress, no_progress
from retrieval.records.documents import AddOutcome
from retrieval.resources import Resources
from retrieval.stores.tables import Tables
from retrieval.stores.tables.documents import StoredDocument
from retrieval.stores.tables.origins import Place

# Small documents share a commit, since each commit ends with a flush of both indexes.
_CHARACTERS_A_COMMIT = 2_000_000


def add_sources(
    resources: Resources, incoming: Iterable[Incoming], progress: Progress = no_progress, *, sync: bool = False
) -> list[AddOutcome]:
    """Add what is new, and say what became of everything. `sync` removes what a file or folder no longer holds."""
    with resources.turn(progress):
        intake = _Intake(resources, progress)
        for item in incoming:
            intake.take(item)
        intake.finish()
        outcomes = intake.outcomes + _settle_gone(resources, intake.find_gone(), sync)
        note_outcomes(resources.catalog, outcomes)
        resources.indexes.catch_up_if_worth_it(progress)
        resources.indexes.scrub(progress)
    return outcomes


def _settle_gone(resources: Resources, ids: list[str], sync: bool) -> list[AddOutcome]:
    if not ids:
        return []
    with resources.catalog.snapshot() as tables:
        documents = [tables.documents.all()[id_] for id_ in ids]
    notes = remove(resources, ids) if sync else ()
    return [
        AddOutcome(
            name=document.title,
            status="removed" if sync else "gone",
            document_id=document.id,
            reason="it is no longer in its file or folder",
            warnings=notes,
        )
        for document in documents
    ]


class _Intake:
    """Sorts sources into new, changed and known, and indexes them a batch at a time."""

    def __init__(self, resources: Resources, progress: Progress) -> None:
        self._resources, self._catalog, self._progress = resources, resources.catalog, progress
        self.outcomes: list[AddOutcome] = []
        self._drafts: list[Draft] = []
        # Content that the library has, at a place that is new for it.
        self._placed: list[tuple[Source, Identity]] = []
        # The fingerprints, origins and ids that the next commit brings or changes.
        self._waiting: set[str] = set()
        self._characters = 0
        self._wholes: list[WholeFile | WholeFolder] = []
        # By file: the ids of the documents that it held, by their keys in it; and the keys that it has now.
        self._held: dict[str, dict[str, str]] = {}
        self._keys: defaultdict[str, set[str]] = defaultdict(set)
        # A file's new version, by the origin of its earlier one.
        self._successors: dict[str, str] = {}
        # The ids of the documents that were met in their own place, and of those whose content was met anywhere.
        self._met: set[str] = set()
        self._same: set[str] = set()
        # Settled last, in this order, since each depends on all else that was read.
        self._changed_parts: defaultdict[str, list[Source]] = defaultdict(list)
        self._copied_updates: list[Source] = []
        self._copies: list[Source] = []

    def take(self, item: Incoming) -> None:
        if isinstance(item, Source):
            self._take(item)
        elif isinstance(item, AddOutcome):
            self.outcomes.append(item)
        else:
            self._wholes.append(item)

    def finish(self) -> None:
        for file, parts in self._changed_parts.items():
            self._settle_parts(file, parts)
        for source in (*self._copied_updates, *self._copies):
            self._accept(source, self._identify(source))
        self._commit()

    def find_gone(self) -> list[str]:
        """Mark the documents that have left their files. One with a copy elsewhere moves there instead."""
        with self._catalog.writing() as tables:
            origins, left = tables.origins, []
            for file in self._whole_files(tables):
                now = self._successors.get(file, file)
                kept = {file + key for key in self._keys[file]}
                origins.drop_copies(origin for origin in origins.copies_in(file) if origin not in kept)
                left += [(id_, now) for id_ in origins.in_file(file).values() if id_ not in self._met]
            gone = []
            for id_, file in left:
                old, copy = origins.of(id_), origins.copy_of(id_)
                # It follows its file to a new version, where it would be looked for if it came back.
                place = copy[0] if copy else Place(file + old.origin.removeprefix(old.file), file, old.file_name)
                if place != old and tables.documents.id_by_origin(place.origin) is None:
                    origins.move(id_, place)
                    tables.meta.touch()
                gone += [] if copy else [id_]
            origins.unmark_gone([*self._met, *(id_ for id_, _ in left)])
            origins.mark_gone(gone)
        return gone

    def _whole_files(self, tables: Tables) -> list[str]:
        """Those whose documents have all been met, which for a deleted file are none."""
        files = [whole.file for whole in self._wholes if isinstance(whole, WholeFile)]
        for folder in (whole.path for whole in self._wholes if isinstance(whole, WholeFolder)):
            files += filter(has_vanished, tables.origins.files_under(folder))
        return list(dict.fromkeys(files))

    def _take(self, source: Source) -> None:
        file, earlier = source.place.file, source.earlier_file or source.place.file
        self._successors[earlier] = file
        self._keys[file].add(source.origin.removeprefix(file))
        with self._catalog.snapshot() as tables:
            if file not in self._held:
                self._held[file] = {
                    at.removeprefix(earlier): id_ for at, id_ in tables.origins.in_file(earlier).items()
                }
            identity, was_copy_of = identify(tables, source), tables.origins.copied_at(source.origin)
            has_copies = identity.status == "updated" and tables.origins.copy_of(identity.document_id)
        if identity.status == "unchanged":
            self._same.add(identity.document_id)
        if was_copy_of not in (None, identity.document_id):
            with self._catalog.writing() as tables:
                tables.origins.drop_copies([source.origin])
        if identity.copy or (identity.status == "added" and (was_copy_of or source.fingerprint in self._waiting)):
            self._copies.append(source)
        elif identity.status != "unchanged" and source.place.is_part and self._held[file]:
            self._changed_parts[file].append(source)
        elif has_copies:
            self._copied_updates.append(source)
        else:
            self._accept(source, self._identify(source))

    def _settle_parts(self, file: str, parts: list[Source]) -> None:
        with self._catalog.snapshot() as tables:
            earlier = earlier_versions(tables, parts, self._held[file], self._keys[file], self._same)
            namesakes = [tables.documents.id_by_origin(part.origin) for part in parts]
        for part, old_id, namesake in zip(parts, earlier, namesakes, strict=True):
            if old_id is None and namesake and namesake not in self._met:
                with self._catalog.writing() as tables:
                    tables.origins.move(namesake, part.place._replace(origin=f"{part.origin}#{namesake}"))
                    tables.meta.touch()
            source = replace(part, replaces=old_id)
            self._accept(source, self._identify(source))

    def _identify(self, source: Source) -> Identity:
        with self._catalog.snapshot() as tables:
            identity = identify(tables, source)
        # The catalog can recognise a repeat only once the first is in it.
        repeats = not self._waiting.isdisjoint((source.fingerprint, source.origin, identity.document_id))
        if repeats or self._characters > _CHARACTERS_A_COMMIT:
            self._commit()
            return self._identify(source)
        return identity

    def _accept(self, source: Source, identity: Identity) -> None:
        document_id = identity.document_id
        if not identity.copy:
            self._met.add(document_id)
        if identity.status == "unchanged":
            title = source.document.metadata.title
            self.outcomes.append(AddOutcome(name=title, status="unchanged", document_id=document_id, file=source.file))
            if identity.moved or identity.copy:
                self._placed.append((source, identity))
            if not identity.moved:
                return
        else:
            # Copies that were only just met must be known before their text can be replaced.
            self._save_places()
            with self._catalog.snapshot() as tables:
                old = tables.documents.stored(document_id)
                kept = _left_to_its_copy(tables, old) if old else []
            self._drafts += kept
            self._waiting.update(name for draft in kept for name in (draft.document.fingerprint, draft.document.origin))
            self._met.update(draft.document.id for draft in kept)
            self._drafts.append(Draft(_stored(source, document_id, old), identity.status, source, source.original))
        self._waiting |= {source.fingerprint, source.origin, document_id}
        self._characters += len(source.document.text)

    def _save_places(self) -> None:
        if not self._placed:
            return
        with self._catalog.writing() as tables:
            for source, identity in self._placed:
                if identity.moved:
                    tables.origins.move(identity.document_id, source.place)
                    tables.origins.unmark_gone([identity.document_id])
                    tables.meta.touch()
                else:
                    tables.origins.put_copy(identity.document_id, source.place, source.document.metadata)
        self._placed = []

    def _commit(self) -> None:
        self._save_places()
        if self._drafts:
            self.outcomes += index_drafts(self._resources, self._drafts, self._progress)
        self._drafts, self._waiting, self._characters = [], set(), 0


def _stored(source: Source, document_id: str, old: StoredDocument | None) -> StoredDocument:
    return StoredDocument(
        id=document_id,
        **source.place._asdict(),
        fingerprint=source.fingerprint,
        parsed=source.document,
        overrides=old.overrides if old else {},
        extractor=old.extractor if old else "",
        warnings=(),
    )


def _left_to_its_copy(tables: Tables, old: StoredDocument) -> list[Draft]:
    """A text that is about to be replaced becomes a document of its own, if another place has it too."""
    if (copy := tables.origins.copy_of(old.id)) is None:
        return []
    place, parsed = copy[0], old.parsed.model_copy(update={"metadata": copy[1]})
    document = replace(old, id=new_id(tables, place.origin), parsed=parsed, **place._asdict())
    return [Draft(document, "added", original=tables.documents.original(old.id), locally=True, copy_of=old.id)]
