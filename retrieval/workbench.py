"""A library with all that the app and the command line need. Internal: only `Library` is kept stable."""

import copy
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from retrieval.errors import InputError
from retrieval.index.browsing import Browser
from retrieval.index.context import open_search
from retrieval.ingest.failures import dismiss_failures, list_failures
from retrieval.ingest.pipeline import add_sources
from retrieval.library import Library
from retrieval.records.base import Progress, no_progress, valid_text
from retrieval.records.documents import AddOutcome, Document, Failure
from retrieval.records.filters import Filters
from retrieval.records.upkeep import Checkup
from retrieval.resources import Resources
from retrieval.settings import LlmProvider
from retrieval.upkeep import documents
from retrieval.upkeep.curation import Curator
from retrieval.upkeep.outline import OutlineSection, sections_of
from retrieval.upkeep.preferences import Preferences
from retrieval.upkeep.uploads import Upload, read_uploads

if TYPE_CHECKING:
    from retrieval.judging.facade import Judging


class Workbench(Library):
    @property
    def resources(self) -> Resources:
        return self._resources

    @property
    def read_only(self) -> bool:
        return self._resources.settings.read_only

    @property
    def browse(self) -> Browser:
        return Browser(self._resources.catalog)

    @property
    def curate(self) -> Curator:
        return Curator(self._resources)

    @property
    def preferences(self) -> Preferences:
        return self._preferences

    @property
    def judging(self) -> "Judging":
        from retrieval.judging.facade import Judging

        return Judging(self._resources, self)

    def using_llm(self, provider: LlmProvider) -> Self:
        """The same open library with another choice of LLM, such as one browser tab's. Closing either closes both."""
        if provider == self._resources.settings.llm:
            return self
        return self._twin(self._resources.using_llm(provider))

    def using_extractor(self, extractor: Literal["local", "llm"]) -> Self:
        """The same open library, finding entities and relations another way."""
        return self._twin(self._resources.using_extractor(extractor))

    def _twin(self, resources: Resources) -> Self:
        twin = copy.copy(self)
        twin._resources = resources
        # The library closes when this object is collected, so the twin keeps it alive.
        vars(twin)["_original"] = self
        return twin

    def get_ready(self) -> None:
        """Start the stores and the embedder, and fail as a search would if one is down."""
        with open_search(self._resources, Filters()):
            pass

    def document(self, wanted: str) -> Document:
        with self._resources.catalog.reading() as tables:
            return documents.find_document(tables, wanted)

    def files_named(self, file_name: str) -> dict[str, list[Document]]:
        """The documents of each file of this name, by the file's origin."""
        with self._resources.catalog.reading() as tables:
            return tables.documents.files_named(valid_text(file_name))

    def upload(
        self,
        name: str,
        data: bytes,
        *,
        replaces: str | None = None,
        password: str | None = None,
        progress: Progress = no_progress,
    ) -> list[AddOutcome]:
        """Add a file's bytes. With no path to go by, it is a new version only of the document that it `replaces`."""
        return self.upload_all([Upload(name, data, replaces, password)], progress)

    def upload_all(self, uploads: Sequence[Upload], progress: Progress = no_progress) -> list[AddOutcome]:
        return add_sources(self._resources, read_uploads(self._resources, uploads, progress), progress)

    def failures(self) -> list[Failure]:
        """Files that could not be added, and have not been added or dismissed since."""
        with self._resources.catalog.reading() as tables:
            return list_failures(tables)

    def dismiss(self, *failures: Failure) -> None:
        dismiss_failures(self._resources.catalog, {failure.file for failure in failures})

    def replace(
        self, document: str, path: Path, *, password: str | None = None, progress: Progress = no_progress
    ) -> list[AddOutcome]:
        return documents.replace_document(self._resources, document, path, password, progress)

    def edit(self, document: str, changes: Mapping[str, object], progress: Progress = no_progress) -> Document:
        """Change fields of a document's `Metadata`."""
        return documents.edit_document(self._resources, document, changes, progress)

    def reindex(self, *, extract: bool = False, progress: Progress = no_progress) -> list[str]:
        """Rebuild the indexes with the embedder and in the stores that the settings name. Says what was done."""
        from retrieval.upkeep.reindexing import reindex

        return reindex(self._resources, progress, extract=extract)

    def doctor(self, *, repair: bool = True, progress: Progress = no_progress) -> Checkup:
        from retrieval.upkeep.doctor import examine

        return examine(self._resources, progress, repair=repair)

    def outline(self, document_id: str) -> list[OutlineSection]:
        return sections_of(self.browse.document_passages(document_id))

    def export_graph(self, path: Path) -> None:
        from retrieval.graph.graphml import write_graphml

        try:
            with self._resources.catalog.reading() as tables, path.open("wb") as file:
                write_graphml(tables, file)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error
