"""A library with all that the app and the command line need. Internal: only `Library` is kept stable."""

import copy
import hashlib
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from retrieval.errors import InputError
from retrieval.ingest.sources import UPLOADED, read_sources
from retrieval.library import Library
from retrieval.records.base import Progress, no_progress, valid_text
from retrieval.records.documents import AddOutcome, Document
from retrieval.resources import Resources
from retrieval.search.browsing import Browser
from retrieval.settings import LlmProvider
from retrieval.upkeep import documents
from retrieval.upkeep.curation import Curator
from retrieval.upkeep.preferences import Preferences


class Workbench(Library):
    @property
    def resources(self) -> Resources:
        return self._resources

    @property
    def browse(self) -> Browser:
        return Browser(self._resources.catalog)

    @property
    def curate(self) -> Curator:
        return Curator(self._resources)

    @property
    def preferences(self) -> Preferences:
        return self._preferences

    def using_llm(self, provider: LlmProvider) -> Self:
        """The same open library with another choice of LLM, such as one browser tab's. Closing either closes both."""
        if provider == self._resources.settings.llm:
            return self
        twin = copy.copy(self)
        twin._resources = self._resources.using_llm(provider)
        # The library closes when this object is collected, so the twin keeps it alive.
        vars(twin)["_original"] = self
        return twin

    def document(self, wanted: str) -> Document:
        with self._resources.catalog.reading() as tables:
            return documents.find_document(tables, wanted)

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
        from retrieval.ingest.pipeline import add_sources

        name = valid_text(name)
        origin = f"{UPLOADED}{name}@{hashlib.sha256(data).hexdigest()[:12]}"
        with _as_file(data) as path:
            if replaces is not None:
                return documents.replace_document(self._resources, replaces, path, name, origin, password, progress)
            return add_sources(self._resources, read_sources(path, name, origin, password), progress)

    def replace(
        self, document: str, path: Path, *, password: str | None = None, progress: Progress = no_progress
    ) -> list[AddOutcome]:
        name, origin = valid_text(path.name), valid_text(str(path.resolve()))
        return documents.replace_document(self._resources, document, path, name, origin, password, progress)

    def edit(self, document: str, changes: Mapping[str, object], progress: Progress = no_progress) -> Document:
        """Change fields of a document's `Metadata`."""
        return documents.edit_document(self._resources, document, changes, progress)

    def export_graph(self, path: Path) -> None:
        from retrieval.graph.graphml import write_graphml

        try:
            with self._resources.catalog.reading() as tables, path.open("wb") as file:
                write_graphml(tables, file)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def _as_file(data: bytes) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="hoplight-upload-") as folder:
        path = Path(folder) / "upload"
        path.write_bytes(data)
        yield path
