"""The whole facade: `Library`, and all else that the app and the command line need. Only `Library` is kept stable."""

import logging
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from retrieval.errors import HoplightError, InputError
from retrieval.files import saving_as
from retrieval.index.contents import Contents
from retrieval.index.context import open_search
from retrieval.ingest.failures import dismiss_failures, list_failures, note_outcomes
from retrieval.ingest.removal import removed_and_quoted
from retrieval.library import Library
from retrieval.records.base import Progress, no_progress, valid_text
from retrieval.records.documents import AddOutcome, Document, Failure, Passage
from retrieval.records.filters import Filters
from retrieval.records.judging import Quotes
from retrieval.records.tables import TableCell
from retrieval.records.upkeep import Checkup, LlmEstimate, Storage, Upload
from retrieval.resources import Resources
from retrieval.settings import Settings
from retrieval.stores.preferences import Preferences
from retrieval.upkeep.backups import back_up
from retrieval.upkeep.curation import Curator
from retrieval.upkeep.sample import SAMPLE_LIBRARY, form_questions, sample_forms, sample_questions

if TYPE_CHECKING:
    from retrieval.judging.facade import Judging
    from retrieval.overview.facade import Overview
    from retrieval.providers.llm import Llm
    from retrieval.sql.facade import Databases

log = logging.getLogger(__name__)


class Workbench(Library):
    def __init__(
        self, name: str | None = None, settings: Settings | None = None, *, resources: Resources | None = None
    ) -> None:
        """Works with the `resources` that it is handed, or else opens its own."""
        if resources is None:
            super().__init__(name, settings)
        else:
            self._work_with(resources)

    def with_settings(self, **changes: object) -> Self:
        """The same open stores with another choice of models, such as `llm="none"`. Closing either closes both."""
        settings = self.settings.model_copy(update=changes)
        return self if settings == self.settings else type(self)(resources=Resources(self._resources.stores, settings))

    @property
    def resources(self) -> Resources:
        """For the engine's own interfaces, benchmarks and tests. Pages never reach in."""
        return self._resources

    @property
    def settings(self) -> Settings:
        return self._resources.settings

    @property
    def llm(self) -> "Llm | None":
        return self._resources.llm

    @property
    def version(self) -> tuple[str, int]:
        """A key for whatever is worked out from the library. It changes when the library does, or is restored."""
        with self._resources.catalog.snapshot() as tables:
            return tables.meta.get("uid"), tables.meta.revision

    @property
    def read_only(self) -> bool:
        return self._resources.settings.read_only

    @property
    def browse(self) -> Contents:
        return Contents(self._resources.catalog)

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

    @cached_property
    def overview(self) -> "Overview":
        return self._overview()

    @property
    def databases(self) -> "Databases":
        from retrieval.sql.facade import Databases

        return Databases(self.settings)

    @property
    def is_sample(self) -> bool:
        return self.name == SAMPLE_LIBRARY

    def sample_questions(self) -> list[str]:
        """Those that come with the sample. Any other library has none."""
        if not self.is_sample:
            return []
        has_forms = any(self.files_named(form.name) for form in sample_forms())
        return [*(question.text for question in sample_questions()), *(form_questions() if has_forms else ())]

    def warm_up(self) -> None:
        """Load in the background, once the library has documents, all that a first question would wait for."""

        def load() -> bool:
            from retrieval.graph.search import preload

            try:
                with open_search(self._resources, Filters()) as search:
                    if not search.is_empty:
                        preload(search)
                    return not search.is_empty
            except HoplightError as error:
                log.info("Could not warm up, so the first question will say why. %s", error)
                return True

        self._resources.stores.warming.start(load)

    def get_ready(self) -> None:
        """Start the stores and the embedder, and fail as a search would if one is down."""
        with open_search(self._resources, Filters()):
            pass

    def document(self, wanted: str) -> Document:
        with self._resources.catalog.snapshot() as tables:
            return tables.documents.find(wanted)

    def page_picture(self, passage: Passage, password: str | None = None, cell: TableCell | None = None) -> bytes:
        """A PDF's page, with the passage marked on it, or else one cell of its table."""
        from retrieval.readers.pdf.page import render_cell, render_page

        pdf = self.browse.original_pdf(passage.document_id)
        if pdf is None or passage.page is None:
            raise InputError("The library does not hold this passage's page.")
        if cell and cell.box:
            return render_cell(pdf, cell, password)
        return render_page(pdf, passage.page, passage.content, password, table=passage.table)

    def gone(self) -> list[Document]:
        """Documents that their file or folder no longer held when it was last added."""
        with self._resources.catalog.snapshot() as tables:
            gone = tables.origins.gone()
            return [document for id_, document in tables.documents.all().items() if id_ in gone]

    def keep(self, *gone: Document) -> None:
        """Stop listing them as gone."""
        with self._resources.catalog.writing() as tables:
            tables.origins.unmark_gone(document.id for document in gone)

    def quotes(self, *document_ids: str) -> Quotes:
        """What quotes these documents; with none given, those that have been removed."""
        with self._resources.catalog.snapshot() as tables:
            ids = document_ids or removed_and_quoted(tables)
            return tables.quotes.of(ids) if ids else Quotes()

    def files_named(self, file_name: str) -> dict[str, list[Document]]:
        """The documents of each file of this name, by the file's origin."""
        with self._resources.catalog.snapshot() as tables:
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
        from retrieval.ingest.pipeline import add_sources
        from retrieval.upkeep.uploads import read_uploads

        return add_sources(self._resources, read_uploads(self._resources, uploads, progress), progress)

    def note_unfinished(self, uploads: Sequence[Upload], reason: str) -> None:
        """Record the uploads as failed, until adding them says otherwise."""
        note_outcomes(self._resources.catalog, [upload.failed(reason) for upload in uploads])

    def estimate_uploads(self, uploads: Sequence[Upload]) -> LlmEstimate:
        """What adding them with the LLM as the extractor would send."""
        from retrieval.ingest.estimate import estimate_adding
        from retrieval.upkeep.uploads import read_uploads

        return estimate_adding(self._resources, read_uploads(self._resources, uploads, no_progress))

    def estimate_extracting(self) -> LlmEstimate:
        """What extracting the whole library again with the LLM would send."""
        from retrieval.upkeep.reindexing import estimate_extracting

        return estimate_extracting(self._resources)

    def failures(self) -> list[Failure]:
        """Files that could not be added, and have not been added or dismissed since."""
        with self._resources.catalog.snapshot() as tables:
            return list_failures(tables)

    def dismiss(self, *failures: Failure) -> None:
        dismiss_failures(self._resources.catalog, {failure.file for failure in failures})

    def replace(
        self,
        document: str,
        path: Path,
        *,
        password: str | None = None,
        sync: bool = False,
        progress: Progress = no_progress,
    ) -> list[AddOutcome]:
        from retrieval.upkeep.documents import replace_document

        return replace_document(self._resources, document, path, password, progress, sync=sync)

    def edit(self, document: str, changes: Mapping[str, object], progress: Progress = no_progress) -> Document:
        """Change fields of a document's `Metadata`."""
        from retrieval.upkeep.documents import edit_document

        return edit_document(self._resources, document, changes, progress)

    def reindex(
        self, *, extract: bool = False, replace_llm: bool = False, progress: Progress = no_progress
    ) -> list[str]:
        """Rebuild the indexes with the embedder and in the stores that the settings name. Says what was done.

        Extracting locally keeps a graph that an LLM made, unless `replace_llm`.
        """
        from retrieval.upkeep.reindexing import reindex

        return reindex(self._resources, progress, extract=extract, replace_llm=replace_llm)

    def old_graphs(self) -> int:
        """How many documents `upgrade_graph` would extract again."""
        from retrieval.upkeep.reindexing import with_old_graph

        with self._resources.catalog.snapshot() as tables:
            return len(with_old_graph(tables))

    def upgrade_graph(self, progress: Progress) -> list[str]:
        """Extract again the documents whose graph an earlier version made. Says what was done."""
        from retrieval.upkeep.reindexing import upgrade_graph

        return upgrade_graph(self._resources, progress)

    def catch_up(self, progress: Progress) -> None:
        """Index whatever the catalog holds and the indexes do not, as after a restore."""
        with self._resources.writer(progress):
            pass

    def doctor(self, *, repair: bool = True, progress: Progress = no_progress) -> Checkup:
        from retrieval.upkeep.doctor import examine

        return examine(self._resources, progress, repair=repair)

    def storage(self) -> Storage:
        resources = self._resources
        with resources.catalog.snapshot() as tables:
            embedder, notices = tables.meta.get("embedder"), resources.embedder_notices(tables)
        return Storage(
            folder=str(resources.folder.path),
            indexes=str(resources.indexes.connector.location),
            embedder=f"{embedder['model']} ({embedder['dimension']} dimensions)" if embedder else "",
            notices=tuple(notices),
        )

    def back_up(self, path: Path, *, overwrite: bool = False) -> None:
        back_up(self._resources, path, overwrite=overwrite)

    def export_graph(self, path: Path) -> None:
        from retrieval.graph.graphml import write_graphml

        with saving_as(path), self._resources.catalog.snapshot() as tables, path.open("wb") as file:
            write_graphml(tables, file)
