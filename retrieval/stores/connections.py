"""Where a library's indexes are, and the connections to them. Embedded and server stores differ only in their URL."""

import logging
import re
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from retrieval.errors import IndexFailedError, InputError
from retrieval.settings import Settings
from retrieval.stores.catalog import Catalog
from retrieval.stores.deadlines import Deadlines
from retrieval.stores.embedded import FALKORDB_SOCKET, MILVUS_SOCKET, EmbeddedStores, falkordb_runs_here
from retrieval.stores.falkor import GraphIndex
from retrieval.stores.folder import LibraryFolder
from retrieval.stores.graph_store import GraphStore
from retrieval.stores.milvus import EMBEDDED, VectorIndex
from retrieval.stores.milvus_client import messages

log = logging.getLogger(__name__)

NOT_USED = "not used"
NO_FALKORDB = (
    "The embedded FalkorDB is not available on this machine, so the graph is read from the catalog, with the same "
    "results. HOPLIGHT_GRAPH_STORE=catalog hides this note."
)
_LOCATION = re.compile(r"Milvus (.+) \((\w+)\), FalkorDB (.+)")
_DYING_SECONDS, _POLL_SECONDS = 2, 0.05


class Location(NamedTuple):
    """Where the indexes are and of what kind, with no credentials. The catalog records it as text."""

    milvus: str
    vector_index: str
    falkordb: str

    def __str__(self) -> str:
        return f"Milvus {self.milvus} ({self.vector_index}), FalkorDB {self.falkordb}"

    @classmethod
    def parse(cls, text: str) -> "Location":
        return cls(*_LOCATION.findall(text)[0])

    @property
    def servers(self) -> list[str]:
        places = {"Milvus": self.milvus, "FalkorDB": self.falkordb}
        return [f"{store} {place}" for store, place in places.items() if place not in (EMBEDDED, NOT_USED)]


def own_uid(catalog: Catalog) -> str:
    """The id that ends the names of a library's indexes on a server. A copy of its folder gets another."""
    place = [str(catalog.path.resolve()), catalog.path.stat().st_ino]
    with catalog.snapshot() as tables:
        uid, recorded = str(tables.meta.get("uid")), tables.meta.get("place")
    if recorded is not None and any(old == new for old, new in zip(recorded, place, strict=True)):
        return uid
    with catalog.writing() as tables:
        if recorded is not None:
            tables.meta.set("uid", uid := uuid.uuid4().hex)
            if (indexed := tables.meta.get("indexed")) and Location.parse(indexed["location"]).servers:
                tables.meta.set("indexed", None)
        tables.meta.set("place", place)
    return uid


class Connection(NamedTuple):
    """The stores as a search reads them."""

    vectors: VectorIndex
    graph: GraphStore


class _Reconnecting[Store: (VectorIndex, GraphIndex)]:
    """One store's connection: made on first use, and again after it has failed or its host has been replaced."""

    def __init__(self, connect: Callable[[Path | None], Store], host: EmbeddedStores | None) -> None:
        self._connect: Callable[[Path | None], Store] = connect
        self._host, self._lock = host, threading.Lock()
        self._held: Store | None = None
        self._sockets: Path | None = None
        self._refusal: tuple[float, IndexFailedError] | None = None

    def get(self) -> Store:
        asked = time.monotonic()
        with self._lock:
            if self._held and not self._held.failed and self._has_same_host():
                return self._held
            # Threads that queued behind a failed attempt share its error, and do not each wait for their own.
            if self._refusal and self._refusal[0] > asked:
                raise IndexFailedError(str(self._refusal[1]))
            self.close()
            try:
                self._held = self._connect_anew()
            except IndexFailedError as error:
                self._refusal = (time.monotonic(), error)
                raise
            return self._held

    def beside(self, other: "_Reconnecting[Any]") -> Store:
        """As `get`, with no look at the host if it is the one that `other` has just found."""
        held = self._held
        return held if held and not held.failed and self._sockets == other._sockets else self.get()

    def _connect_anew(self) -> Store:
        self._sockets = self._host.sockets() if self._host else None
        try:
            return self._connect(self._sockets)
        except IndexFailedError:
            # A host that was killed, or has lost a store, takes a moment to end. The next one will answer.
            deadline = time.monotonic() + _DYING_SECONDS
            while self._host and self._has_same_host() and time.monotonic() < deadline:
                time.sleep(_POLL_SECONDS)
            if self._host is None or self._has_same_host():
                raise
        self._sockets = self._host.sockets()
        return self._connect(self._sockets)

    def _has_same_host(self) -> bool:
        """Told from its files and its lock, with no request."""
        return self._host is None or (self._host.answering() == self._sockets and self._host.host_runs())

    def close(self) -> None:
        held, self._held = self._held, None
        if held:
            held.close()


class Connector:
    def __init__(self, folder: LibraryFolder, settings: Settings, library_uid: str) -> None:
        self._folder, self._settings, self._uid = folder, settings, library_uid
        self._deadlines, self.read_only = Deadlines(settings.store_timeout), settings.read_only
        self._falkordb_url = settings.falkordb_url.get_secret_value() if settings.falkordb_url else None
        milvus = _place(settings.milvus_url, "milvus_url", ("http", "https", "tcp"))
        falkordb = _place(self._falkordb_url, "falkordb_url", ("falkor", "falkors", "redis", "rediss", "unix"))
        # For every graph search to show.
        self.graph_notices: tuple[str, ...] = ()
        if settings.graph_store == "catalog":
            falkordb = NOT_USED
        elif falkordb == EMBEDDED and not falkordb_runs_here():
            log.info(NO_FALKORDB)
            falkordb, self.graph_notices = NOT_USED, (NO_FALKORDB,)
        self.location = Location(milvus, settings.vector_index, falkordb)
        self._embedded = host = EmbeddedStores(folder, with_falkordb=falkordb != NOT_USED)
        self._vectors = _Reconnecting(self._connect_vectors, host if milvus == EMBEDDED else None)
        self._graph = _Reconnecting(self._connect_graph, host if falkordb == EMBEDDED else None)
        self._is_warm = False

    @property
    def is_embedded(self) -> bool:
        return not self.location.servers

    @property
    def host_runs(self) -> bool:
        return self._embedded.host_runs()

    def vectors(self) -> VectorIndex:
        # The import is slow, so it is done while the host starts.
        self.warm_up()
        messages()
        return self._vectors.get()

    def graph(self) -> GraphIndex | None:
        """None when the catalog serves the graph."""
        return None if self.location.falkordb == NOT_USED else self._graph.get()

    def graph_of_search(self) -> GraphIndex | None:
        """For a search, which began by asking for `vectors`."""
        return None if self.location.falkordb == NOT_USED else self._graph.beside(self._vectors)

    def warm_up(self) -> None:
        """Let the embedded stores start while the caller does something else."""
        if EMBEDDED in self.location and not self._is_warm:
            self._embedded.start()
            self._is_warm = True

    def discard_embedded(self) -> None:
        """Empty the embedded stores, even if they are too damaged to be asked to. Hold the writer lock."""
        if EMBEDDED in self.location:
            self._embedded.discard()
        else:
            self._folder.remove_indexes()

    def drop_from_servers(self) -> None:
        """Delete this library's collections and graph from the servers in the settings."""
        if self.location.milvus != EMBEDDED:
            with closing(self._connect_vectors(None)) as vectors:
                vectors.drop()
        if self.location.falkordb not in (EMBEDDED, NOT_USED):
            with closing(self._connect_graph(None)) as graph:
                graph.drop()

    def servers_left_behind(self, location: str) -> list[str]:
        """The servers of an earlier `location` that the settings no longer name."""
        return [server for server in Location.parse(location).servers if server not in self.location.servers]

    def close(self) -> None:
        self._graph.close()
        self._vectors.close()
        self._embedded.leave()

    def _connect_graph(self, sockets: Path | None) -> GraphIndex:
        if self._falkordb_url:
            return GraphIndex(self._falkordb_url, f"hoplight_{self._uid}", self.location.falkordb, self._deadlines)
        return GraphIndex(f"unix://{sockets}/{FALKORDB_SOCKET}", "hoplight", EMBEDDED, self._deadlines)

    def _connect_vectors(self, sockets: Path | None) -> VectorIndex:
        settings = self._settings
        if settings.milvus_url:
            token = settings.milvus_token.get_secret_value() if settings.milvus_token else ""
            return VectorIndex(settings.milvus_url, token, f"_{self._uid}", self.location.milvus, self._deadlines)
        return VectorIndex(f"unix:{sockets}/{MILVUS_SOCKET}", "", "", EMBEDDED, self._deadlines)


def _place(url: str | None, setting: str, schemes: tuple[str, ...]) -> str:
    if url is None:
        return EMBEDDED
    if url.partition("://")[0].lower() not in schemes:
        raise InputError(
            f"The setting {setting} must be a URL that starts with {' or '.join(s + '://' for s in schemes)}"
        )
    try:
        parts = urlsplit(url)
        # Part of a password would otherwise pass for the port or the path, and be shown in errors.
        if "@" in parts.path + parts.query + parts.fragment or parts.port == 0:
            raise ValueError
    except ValueError:
        raise InputError(
            f"The setting {setting} is not a valid URL. Check its port, and percent-encode / ? # or [ in a password."
        ) from None
    return f"at {parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
