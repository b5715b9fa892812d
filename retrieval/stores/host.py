"""The process that owns one library's embedded stores, since only one process can open Milvus Lite's folder.

It serves on Unix sockets in a private folder, and ends when the last client has left or died.
"""

import ctypes
import gc
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec, module_from_spec
from pathlib import Path
from typing import Any

from retrieval.errors import IndexFailedError
from retrieval.stores import lite_socket, locks
from retrieval.stores.deadlines import Deadlines
from retrieval.stores.embedded import FALKORDB_SOCKET, MILVUS_SOCKET, falkordb_binaries
from retrieval.stores.folder import LibraryFolder
from retrieval.stores.scratch import SOCKETS, scratch_folder

_PR_SET_PDEATHSIG = 1
# A socket's whole path must fit in about 100 bytes.
_LONGEST_TEMPORARY_FOLDER = 60
_MILVUS_FOLDER = "milvus.db"
_DEADLINES = Deadlines(10)


def serve(folder: LibraryFolder, *, with_falkordb: bool) -> None:
    """Fails if either store cannot open its data. The client then has the next host start afresh."""
    os.umask(0o077)
    gc.set_threshold(50_000)
    done = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: done.set())
    _stop_orphaned_falkordb(folder)
    _tidy(folder)
    parent = tempfile.gettempdir()
    short = len(os.fsencode(parent)) < _LONGEST_TEMPORARY_FOLDER and re.fullmatch(r"[\w/.-]+", parent, re.ASCII)
    with scratch_folder(Path(parent if short else "/tmp"), SOCKETS) as sockets:
        _serve_on(sockets, folder, done, with_falkordb)


def _serve_on(sockets: Path, folder: LibraryFolder, done: threading.Event, with_falkordb: bool) -> None:
    falkordb = _start_falkordb(folder, sockets) if with_falkordb else None
    try:
        stop_milvus = _start_milvus(folder, sockets)
        if falkordb and not _answers(falkordb, sockets):
            raise RuntimeError("FalkorDB stopped as it started; the lines above say why.")
        folder.address.with_suffix(".new").write_text(str(sockets))
        folder.address.with_suffix(".new").replace(folder.address)
        threading.Thread(target=_wait_for_last_client, args=(folder, done), daemon=True).start()
        while (falkordb is None or falkordb.poll() is None) and _data_is_wanted(folder) and not done.wait(0.1):
            # Something that tidies the temporary folder has cut this host off. The next one makes new sockets.
            if not all((sockets / name).exists() for name in (MILVUS_SOCKET, lite_socket.SOCKET)):
                break
        folder.address.unlink(missing_ok=True)
        if _data_is_wanted(folder):
            stop_milvus()
            if falkordb and falkordb.poll() is None:
                _save(sockets)
    finally:
        if falkordb:
            falkordb.kill()
            falkordb.wait()


def _save(sockets: Path) -> None:
    try:
        state = _ask_falkordb(sockets, "INFO persistence", _DEADLINES.greeting)
        # Redis's client takes as long to import as all the rest of ending, and most hosts have only been read.
        if b"rdb_changes_since_last_save:0\r" in state:
            return
        from retrieval.stores.falkor import GraphIndex

        GraphIndex(f"unix://{sockets / FALKORDB_SOCKET}", "", "embedded", _DEADLINES).save(wait=True)
    except (OSError, IndexFailedError) as error:
        print(f"FalkorDB could not save ({error}). What it lacks will be rebuilt from the catalog.", flush=True)


def _tidy(folder: LibraryFolder) -> None:
    if folder.discard_mark.exists():
        folder.remove_indexes()
        folder.discard_mark.unlink()
    folder.indexes.mkdir(exist_ok=True)
    for unfinished_save in folder.indexes.glob("temp-*.rdb"):
        unfinished_save.unlink()


def _data_is_wanted(folder: LibraryFolder) -> bool:
    """False once the indexes have been deleted from under this host, or found to be damaged."""
    return (folder.indexes / _MILVUS_FOLDER / "LOCK").exists() and not folder.discard_mark.exists()


def _wait_for_last_client(folder: LibraryFolder, done: threading.Event) -> None:
    # Held to the end, so that a new client waits for this host to be gone before it starts the next.
    with locks.acquire(folder.clients_lock):
        done.set()
        threading.Event().wait()


def _start_falkordb(folder: LibraryFolder, sockets: Path) -> subprocess.Popen[bytes]:
    """Run falkordblite's server as a child. Its own launcher detaches it, which leaves it running after a kill."""
    # Run from the data folder, so that no user's path has to survive Redis's quoting.
    return subprocess.Popen(
        [
            falkordb_binaries() / "redis-server",
            *("--port", "0", "--unixsocket", str(sockets / FALKORDB_SOCKET)),
            *("--save", "", "--loglevel", "warning", "--locale-collate", "C"),
            # Its log of queries would keep the names of removed entities.
            *("--loadmodule", falkordb_binaries() / "falkordb.so", "CMD_INFO", "no"),
        ],
        cwd=folder.indexes,
        preexec_fn=_die_with_parent if sys.platform == "linux" else None,
    )


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def _stop_orphaned_falkordb(folder: LibraryFolder) -> None:
    """Outside Linux, a server outlives a host that was killed."""
    if sys.platform != "linux":
        import psutil

        for process in psutil.process_iter(["name", "cwd"]):
            if process.info["name"] == "redis-server" and process.info["cwd"] == str(folder.indexes):
                process.kill()


def _ask_falkordb(sockets: Path, command: str, seconds: float) -> bytes:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(seconds)
        connection.connect(str(sockets / FALKORDB_SOCKET))
        connection.sendall(f"{command}\r\nQUIT\r\n".encode())
        with connection.makefile("rb") as reply:
            return reply.read()


def _answers(falkordb: subprocess.Popen[bytes], sockets: Path) -> bool:
    while falkordb.poll() is None:
        with suppress(ConnectionError, FileNotFoundError):
            if _ask_falkordb(sockets, "PING", _DEADLINES.write).startswith(b"+PONG"):
                return True
        time.sleep(0.01)
    return False


class _WithoutPandas:
    def find_spec(self, name: str, *_: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name)


def _import_less() -> None:
    """Milvus Lite needs only pymilvus's messages, and Arrow does without pandas. It halves the start."""
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    sys.meta_path.insert(0, _WithoutPandas())
    if package := find_spec("pymilvus"):
        sys.modules["pymilvus"] = module_from_spec(package)


class _OneAtATime(ThreadPoolExecutor):
    """Overlapping writes and flushes lose rows."""

    turn = threading.Lock()

    def submit(self, work: Any, /, *arguments: Any, **options: Any) -> Any:
        def in_turn() -> Any:
            with self.turn:
                return work(*arguments, **options)

        return super().submit(in_turn)


def _start_milvus(folder: LibraryFolder, sockets: Path) -> Callable[[], None]:
    _import_less()
    import grpc
    from milvus_lite import MilvusLite
    from milvus_lite.adapter.grpc.servicer import MilvusServicer
    from pymilvus.grpc_gen import milvus_pb2, milvus_pb2_grpc

    from retrieval.stores.lite_collection import use_quick_collections

    use_quick_collections()
    database = MilvusLite(str(folder.indexes / _MILVUS_FOLDER))
    for collection in database.list_collections():
        database.get_collection(collection).load()
    servicer, worker = MilvusServicer(database), _OneAtATime(1)
    server = grpc.server(worker, options=[("grpc.max_receive_message_length", -1)])
    milvus_pb2_grpc.add_MilvusServiceServicer_to_server(servicer, server)
    server.add_insecure_port(f"unix:{sockets / MILVUS_SOCKET}")
    server.start()

    def answer(method: str, request: bytes) -> bytes:
        asked = getattr(milvus_pb2, f"{method}Request").FromString(request)
        with worker.turn:
            return bytes(getattr(servicer, method)(asked, None).SerializeToString())

    lite_socket.serve(sockets / lite_socket.SOCKET, answer)

    def stop() -> None:
        server.stop(grace=5).wait()
        # Kept to the end, so that no late request opens a collection again.
        worker.turn.acquire()
        database.close()

    return stop


if __name__ == "__main__":
    # Leaves at once: a departing client waits for this exit, and the stores' threads would hold up a usual one.
    try:
        serve(LibraryFolder(Path(sys.argv[1])), with_falkordb="falkordb" in sys.argv[2:])
    except BaseException:  # noqa: BLE001 - the client reads it from the log.
        traceback.print_exc()
        os._exit(1)
    os._exit(0)
