"""Connections to Milvus and FalkorDB. Embedded and server stores differ only in their URL."""

import threading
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


class Connection(NamedTuple):
    vectors: VectorIndex
    graph: GraphIndex


class Connector:
    """Connects on first use, and again after a store has failed or the embedded host has been replaced."""

    def __init__(self, folder: LibraryFolder, settings: Settings, library_uid: str) -> None:
        self._settings, self._uid = settings, library_uid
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
        settings, suffix = self._settings, f"_{self._uid}"
        graph = GraphIndex(
            self._falkordb_url or f"unix://{sockets}/{FALKORDB_SOCKET}",
            "hoplight" + (suffix if self._falkordb_url else ""),
            self._falkordb_place,
        )
        vectors = VectorIndex(
            settings.milvus_url or f"unix:{sockets}/{MILVUS_SOCKET}",
            settings.milvus_token.get_secret_value() if settings.milvus_token and settings.milvus_url else "",
            suffix if settings.milvus_url else "",
            settings.vector_index == "hnsw",
            self._milvus_place,
        )
        return Connection(vectors, graph)

    def _disconnect(self) -> None:
        if self._held is not None:
            _, connection = self._held
            self._held = None
            connection.graph.close()
            connection.vectors.close()


def _place(url: str | None, setting: str, schemes: tuple[str, ...]) -> str:
    if url is None:
        return _EMBEDDED
    parts = urlsplit(url)
    if parts.scheme not in schemes:
        raise InputError(
            f"The setting {setting} must be a URL that starts with {' or '.join(s + '://' for s in schemes)}"
        )
    return f"at {parts.netloc.rpartition('@')[2]}{parts.path}"
