"""An open library's stores and models, each started on first use."""

import threading
import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property

from retrieval.errors import IndexFailedError, InputError, ReadOnlyError, StoreError
from retrieval.providers.embedder import Embedder, EmbedderSpec
from retrieval.providers.llm import Llm, make_llm
from retrieval.providers.local_embedder import canonical_model, load_local_embedder
from retrieval.records.base import Progress
from retrieval.settings import Settings
from retrieval.stores import locks
from retrieval.stores.catalog import Catalog
from retrieval.stores.connections import Connector, own_uid
from retrieval.stores.folder import PRIVATE_FILE, LibraryFolder
from retrieval.stores.indexes import Indexes
from retrieval.stores.scratch import RESTORING, remove_abandoned
from retrieval.stores.tables import Tables


def refuse_if_read_only(settings: Settings) -> None:
    if settings.read_only:
        raise ReadOnlyError


class _Errand:
    """Work in the background. Closing waits for it, so that it never reopens what was closed."""

    def __init__(self) -> None:
        self._lock, self._is_due = threading.Lock(), True
        self._thread: threading.Thread | None = None

    def start(self, work: Callable[[], bool]) -> None:
        """Does nothing while it runs, or once it has said that it is done."""

        def run() -> None:
            try:
                if work():
                    self._is_due = False
            except RuntimeError:
                # A program that is ending can start no thread, and no longer needs the work.
                if threading.main_thread().is_alive():
                    raise

        with self._lock:
            if self._is_due and not (self._thread and self._thread.is_alive()):
                self._thread = threading.Thread(target=run, name="warm-up", daemon=False)
                self._thread.start()

    def close(self) -> None:
        with self._lock:
            self._is_due = False
        if self._thread and self._thread is not threading.current_thread():
            self._thread.join()


class Stores:
    """A library's folder, catalog and indexes. They stay open until they are closed or nothing holds them."""

    def __init__(self, name: str, settings: Settings) -> None:
        self.folder = folder = LibraryFolder.named(settings.home, name)
        if settings.read_only and not folder.catalog.exists():
            raise InputError(f"There is no library called {name!r}, and none is made while Hoplight is read-only.")
        remove_abandoned(settings.home, RESTORING)
        with ExitStack() as opened:
            try:
                opened.enter_context(folder.hold_open())
            except OSError as error:
                raise StoreError(
                    f"Cannot use the folder {folder.path}: {error.strerror}. Check HOPLIGHT_HOME."
                ) from error
            # Two processes must not both create or migrate the catalog.
            with locks.acquire(folder.start_lock):
                if not folder.catalog.exists():
                    folder.catalog.touch(PRIVATE_FILE)
                self.catalog = writable = Catalog(folder.catalog, read_only=settings.read_only)
                opened.callback(self.catalog.close)
                if settings.read_only:
                    # A lost index is rebuilt even then: that changes nothing that the library says.
                    writable = opened.enter_context(closing(Catalog(folder.catalog)))
                connector = opened.enter_context(closing(Connector(folder, settings, own_uid(writable))))
            self.indexes = Indexes(folder, writable, connector)
            self.warming = opened.enter_context(closing(_Errand()))
            self.reading_graph = opened.enter_context(closing(_Errand()))
            self.erasing = opened.enter_context(closing(_Errand()))
            self.close = weakref.finalize(self, opened.pop_all().close)


class Resources:
    """What the engine works with: open stores, and the settings that choose its models."""

    def __init__(self, stores: Stores, settings: Settings) -> None:
        self.stores, self.settings = stores, settings
        self.folder, self.catalog, self.indexes = stores.folder, stores.catalog, stores.indexes
        self._remote_embedders: dict[EmbedderSpec | None, Embedder] = {}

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
        """Says so when the settings name an embedder that this library does not use."""
        recorded, settings = tables.meta.get("embedder"), self.settings
        if recorded is None:
            return []
        model = settings.embedding_model
        if model and settings.embedder == "local":
            model = canonical_model(model)
        asked = {"provider": settings.embedder, "model": model, "dimension": settings.embedding_dimension}
        if all(value in (None, recorded[name]) for name, value in asked.items()):
            return []
        return [
            f"This library keeps the embedder that built it ({recorded['model']}). "
            "Run `hoplight reindex` to move it to the one in the settings."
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
            self.indexes.scrub(progress)

    def _remote_embedder(self, spec: EmbedderSpec | None) -> Embedder:
        from retrieval.providers.remote_embedders import make_remote_embedder

        if spec not in self._remote_embedders:
            self._remote_embedders[spec] = make_remote_embedder(self.settings, spec)
        return self._remote_embedders[spec]
