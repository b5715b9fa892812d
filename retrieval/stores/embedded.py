"""Attaching to the host of a library's embedded stores, and starting it when there is none."""

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from typing import IO

from retrieval.errors import StoreError
from retrieval.stores import locks
from retrieval.stores.folder import LibraryFolder

MILVUS_SOCKET = "milvus:0"
FALKORDB_SOCKET = "falkordb"
_START_SECONDS = 180
_POLL_SECONDS = 0.02
_ENDED_FROM_OUTSIDE = (0, -signal.SIGKILL, -signal.SIGTERM)


class EmbeddedStores:
    def __init__(self, folder: LibraryFolder) -> None:
        self._folder = folder
        self._membership: IO[bytes] | None = None
        # The host that this process started, until it answers.
        self._spawned: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """See that a host is running or starting, without waiting for it."""
        folder = self._folder
        if self._membership is None:
            self._membership = locks.acquire(folder.clients_lock, shared=True)
        with locks.acquire(folder.start_lock):
            if (ownership := locks.try_acquire(folder.host_lock)) is not None:
                with ownership:
                    self._spawn_host(ownership)

    def sockets(self) -> Path:
        """The folder of a running host's sockets. It is another folder after each restart."""
        deadline = time.monotonic() + _START_SECONDS
        # The first host found may be shutting down, and the second may be unable to open its data.
        for _ in range(3):
            self.start()
            while self.host_runs() and time.monotonic() < deadline:
                if (sockets := self._answering()) is not None:
                    self._spawned = None
                    return sockets
                time.sleep(_POLL_SECONDS)
            if self._spawned and not self.host_runs() and self._spawned.wait() not in _ENDED_FROM_OUTSIDE:
                self.discard()
        last_lines = self._folder.host_log.read_text(encoding="utf-8", errors="replace").strip().splitlines()[-1:]
        raise StoreError(
            f"The embedded stores did not start. {''.join(last_lines)} Check that the disk has room, then run "
            f"`hoplight doctor`. The log is {self._folder.host_log}."
        )

    def discard(self) -> None:
        """Have the stores start again, empty."""
        self._folder.discard_mark.touch()

    def leave(self) -> None:
        """Detach. The last to leave waits for the host to end, so that nothing outlives it."""
        if self._membership is None:
            return
        self._membership.close()
        self._membership = None
        if not self._folder.run.is_dir():
            return
        while self.host_runs() and not locks.is_held(self._folder.clients_lock):
            time.sleep(_POLL_SECONDS)
        locks.acquire(self._folder.clients_lock, shared=True).close()

    def _answering(self) -> Path | None:
        sockets = self._folder.address.resolve()
        stale = self._folder.discard_mark.exists() or not self._folder.indexes.exists()
        return sockets if not stale and (sockets / FALKORDB_SOCKET).exists() else None

    def host_runs(self) -> bool:
        # Under the start lock, or this test of the host's lock could pass for a host to someone else.
        with locks.acquire(self._folder.start_lock):
            return locks.is_held(self._folder.host_lock)

    def _spawn_host(self, ownership: IO[bytes]) -> None:
        address = self._folder.address
        if address.is_symlink():
            if address.resolve().name.startswith("hoplight-"):
                shutil.rmtree(address.resolve(), ignore_errors=True)
            address.unlink()
        search_path = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        # Thread pools fight on a small machine, and the host answers one request at a time anyway.
        environment = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "PYTHONPATH": os.pathsep.join(search_path)}
        with self._folder.host_log.open("wb") as log:
            # The host inherits the lock. In its own session, it outlives a Ctrl-C meant for one client.
            host = self._spawned = subprocess.Popen(
                [sys.executable, "-P", "-m", "retrieval.stores.host", str(self._folder.path)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self._folder.run,
                env=os.environ | environment,
                pass_fds=[ownership.fileno()],
                start_new_session=True,
            )
        threading.Thread(target=host.wait, daemon=True).start()
