"""Connections to Milvus and FalkorDB. Embedded and server stores differ only in their URL."""

import re
import threading
from contextlib import closing
from typing import NamedTuple
from urllib.parse import urlsplit

from retrieval.errors import InputError
from retrieval.settings import Settings
from retrieval.stores.embedded import FALKORDB_SOCKET, MILVUS_SOCKET, EmbeddedStores
from retrieval.stores.falkor import GraphIndex
from retrieval.stores.folder import LibraryFolder
from retrieval.stores.milvus import VectorIndex
from retrieval.stores.milvus_client import import_pymilvus

_EMBEDDED = "embedded"
_SERVER = re.compile(r"(?:Milvus|FalkorDB) at \S+")


class Connection(NamedTuple):
    vectors: VectorIndex
    graph: GraphIndex


class Connector:
    """Connects on first use, and again after a store has failed or the embedded host has been replaced."""

    def __init__(self, folder: LibraryFolder, settings: Settings, library_uid: str) -> None:
        self._folder, self._settings, self._uid = folder, settings, library_uid
        self._falkordb_url = settings.falkordb_url.get_secret_value() if settings.falkordb_url else None
        self._milvus_place = _place(settings.milvus_url, "milvus_url", ("http", "https", "tcp"))
        self._falkordb_place = _place(
            self._falkordb_url, "falkordb_url", ("falkor", "falkors", "redis", "rediss", "unix")
        )
        self._embedded = EmbeddedStores(folder)
        self._lock = threading.Lock()
        self._held: tuple[str, Connection] | None = None

    @property
    def location(self) -> str:
        """Where the indexes are and of what kind, with no credentials."""
        return f"Milvus {self._milvus_place} ({self._settings.vector_index}), FalkorDB {self._falkordb_place}"

    @property
    def graph_is_embedded(self) -> bool:
        return self._falkordb_place == _EMBEDDED

    @property
    def vectors_are_embedded(self) -> bool:
        return self._milvus_place == _EMBEDDED

    @property
    def is_embedded(self) -> bool:
        return self.graph_is_embedded and self.vectors_are_embedded

    @property
    def host_runs(self) -> bool:
        return self._embedded.host_runs()

    def discard_embedded(self) -> None:
        """Empty the embedded stores, even if they are too damaged to be asked to. Hold the writer lock."""
        if self._uses_host:
            self._embedded.discard()
        else:
            self._folder.remove_indexes()

    def drop_from_servers(self) -> None:
        """Delete this library's collections and graph from the servers in the settings."""
        if not self.vectors_are_embedded:
            with closing(self._vectors("")) as vectors:
                vectors.drop()
        if not self.graph_is_embedded:
            with closing(self._graph("")) as graph:
                graph.drop()

    def servers_left_behind(self, location: str) -> list[str]:
        """The servers of an earlier `location` that the settings no longer name."""
        return [server for server in _SERVER.findall(location) if server not in _SERVER.findall(self.location)]

    def warm_up(self) -> None:
        """Let the embedded stores start while the caller does something else."""
        if self._uses_host:
            with self._lock:
                self._embedded.start()

    def connection(self) -> Connection:
        with self._lock:
            if self._held is None:
                # Slow, so it is done while the host starts.
                if self._uses_host:
                    self._embedded.start()
                import_pymilvus()
            sockets = str(self._embedded.sockets()) if self._uses_host else ""
            if self._held is None or self._held[0] != sockets or any(store.failed for store in self._held[1]):
                self._disconnect()
                self._held = (sockets, self._connect(sockets))
            return self._held[1]

    def close(self) -> None:
        with self._lock:
            self._disconnect()
            self._embedded.leave()

    @property
    def _uses_host(self) -> bool:
        return _EMBEDDED in (self._milvus_place, self._falkordb_place)

    def _connect(self, sockets: str) -> Connection:
        graph = self._graph(sockets)
        try:
            return Connection(self._vectors(sockets), graph)
        except BaseException:
            graph.close()
            raise

    def _graph(self, sockets: str) -> GraphIndex:
        if self._falkordb_url:
            return GraphIndex(self._falkordb_url, f"hoplight_{self._uid}", self._falkordb_place)
        return GraphIndex(f"unix://{sockets}/{FALKORDB_SOCKET}", "hoplight", _EMBEDDED)

    def _vectors(self, sockets: str) -> VectorIndex:
        settings, hnsw = self._settings, self._settings.vector_index == "hnsw"
        if settings.milvus_url:
            token = settings.milvus_token.get_secret_value() if settings.milvus_token else ""
            return VectorIndex(settings.milvus_url, token, f"_{self._uid}", hnsw, self._milvus_place)
        return VectorIndex(f"unix:{sockets}/{MILVUS_SOCKET}", "", "", hnsw, _EMBEDDED)

    def _disconnect(self) -> None:
        if self._held is not None:
            _, connection = self._held
            self._held = None
            connection.graph.close()
            connection.vectors.close()


def _place(url: str | None, setting: str, schemes: tuple[str, ...]) -> str:
    if url is None:
        return _EMBEDDED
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
