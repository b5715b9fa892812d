"""An open library's stores and models, each started on first use."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Literal, Self

from retrieval.errors import IndexFailedError, InputError, ReadOnlyError, StoreError
from retrieval.providers import bm25
from retrieval.providers.embedder import Embedder, EmbedderSpec
from retrieval.providers.llm import Llm, make_llm
from retrieval.providers.local_embedder import canonical_model, load_local_embedder
from retrieval.records.base import Progress
from retrieval.settings import LlmProvider, Settings
from retrieval.stores import locks
from retrieval.stores.catalog import Catalog
from retrieval.stores.connections import Connector
from retrieval.stores.folder import LibraryFolder
from retrieval.stores.indexes import Indexes
from retrieval.stores.tables import Tables
from retrieval.text.words import TOKENISER_VERSION

TOKENISER = {"version": TOKENISER_VERSION, "average_lengths": bm25.AVERAGE_LENGTHS}
OTHER_TOKENISER = "This library's keywords were made by another version of Hoplight. Run `hoplight reindex`."


def refuse_if_read_only(settings: Settings) -> None:
    if settings.read_only:
        raise ReadOnlyError


class Resources:
    def __init__(self, name: str, settings: Settings) -> None:
        self.settings = settings
        self.folder = folder = LibraryFolder.named(settings.home, name)
        if settings.read_only and not folder.catalog.exists():
            raise InputError(f"There is no library called {name!r}, and none is made while Hoplight is read-only.")
        try:
            self._open_lock = folder.hold_open()
        except OSError as error:
            raise StoreError(f"Cannot use the folder {folder.path}: {error.strerror}. Check HOPLIGHT_HOME.") from error
        try:
            # Two processes must not both create or migrate the catalog.
            with locks.acquire(folder.start_lock):
                self.catalog = Catalog(folder.catalog, read_only=settings.read_only)
                # Indexes are mended even when read-only: that changes nothing that the library says.
                self._indexes_catalog = Catalog(folder.catalog) if settings.read_only else self.catalog
            with self.catalog.reading() as tables:
                connector = Connector(folder, settings, tables.meta.get("uid"))
            self.indexes = Indexes(folder, self._indexes_catalog, connector)
        except BaseException:
            self._open_lock.close()
            raise
        self._remote_embedders: dict[EmbedderSpec | None, Embedder] = {}

    def close(self) -> None:
        self.indexes.connector.close()
        self.catalog.close()
        self._indexes_catalog.close()
        self._open_lock.close()

    def using_llm(self, provider: LlmProvider) -> Self:
        """The same stores with another choice of LLM."""
        twin = copy.copy(self)
        twin.settings = self.settings.model_copy(update={"llm": provider})
        vars(twin).pop("llm", None)
        return twin

    def using_extractor(self, extractor: Literal["local", "llm"]) -> Self:
        twin = copy.copy(self)
        twin.settings = self.settings.model_copy(update={"extractor": extractor})
        return twin

    @cached_property
    def llm(self) -> Llm | None:
        return make_llm(self.settings)

    def embedder(self, tables: Tables) -> Embedder:
        """The one that the library was built with, whatever the settings now name."""
        recorded = tables.meta.get("embedder")
        if recorded is None:
            return self.configured_embedder()
        spec = EmbedderSpec.model_validate(recorded)
        if spec.provider == "local":
            return load_local_embedder(spec.model)
        if spec.provider != self.settings.embedder:
            raise InputError(
                f"This library was embedded by {spec.provider} ({spec.model}), which the settings do not choose. "
                f"Set HOPLIGHT_EMBEDDER={spec.provider}, or run `hoplight reindex` to move it to the current embedder."
            )
        return self._remote_embedder(spec)

    def configured_embedder(self) -> Embedder:
        if self.settings.embedder == "local":
            return load_local_embedder(canonical_model(self.settings.embedding_model))
        return self._remote_embedder(None)

    def embedder_notices(self, tables: Tables) -> list[str]:
        """Says so when the settings name an embedder that this library does not use, or its tokeniser is another."""
        recorded, settings = tables.meta.get("embedder"), self.settings
        if recorded is None:
            return []
        notices = [] if tables.meta.get("tokeniser") == TOKENISER else [OTHER_TOKENISER]
        model = settings.embedding_model
        if model and settings.embedder == "local":
            model = canonical_model(model)
        asked = {"provider": settings.embedder, "model": model, "dimension": settings.embedding_dimension}
        if all(value in (None, recorded[name]) for name, value in asked.items()):
            return notices
        return [
            *notices,
            f"This library keeps the embedder that built it ({recorded['model']}). "
            "Run `hoplight reindex` to move it to the one in the settings.",
        ]

    @contextmanager
    def turn(self, progress: Progress, *, to_look: bool = False) -> Iterator[None]:
        """Wait until no other thread or process is changing the library."""
        if not to_look:
            refuse_if_read_only(self.settings)
        try:
            with locks.queued(self.folder.writer_lock, lambda: progress("Waiting for another writer", 0, 1)):
                yield
        except IndexFailedError as error:
            raise IndexFailedError(
                f"{error} Nothing is lost: whatever was saved is indexed when the store works again."
            ) from error
        except OSError as error:
            raise StoreError(f"Cannot write to {self.folder.path}: {error}. Check that the disk has room.") from error

    @contextmanager
    def writer(self, progress: Progress) -> Iterator[None]:
        """Wait for the turn to change the library. The indexes catch up when the block ends."""
        with self.turn(progress):
            yield
            self.indexes.catch_up(progress)

    def _remote_embedder(self, spec: EmbedderSpec | None) -> Embedder:
        from retrieval.providers.remote_embedders import make_remote_embedder

        if spec not in self._remote_embedders:
            self._remote_embedders[spec] = make_remote_embedder(self.settings, spec)
        return self._remote_embedders[spec]
