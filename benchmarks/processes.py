"""Hoplight's own processes: starting its servers, and weighing their memory and CPU time."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import psutil

HOPLIGHT = str(Path(sys.executable).with_name("hoplight"))


@contextmanager
def running(
    home: Path, *command: str, environment: Mapping[str, str] | None = None, niceness: int = 0
) -> Iterator[tuple[str, int]]:
    """A server's address and process id."""
    # The app would otherwise begin by building the sample.
    (home / ".sample-done").touch()
    port, log = free_port(), home / f"{command[0]}.log"
    arguments = ["nice", "-n", str(niceness), HOPLIGHT, *command, "--port", str(port)]
    with log.open("wb") as out, subprocess.Popen(arguments, stdout=out, stderr=out, env=environment) as server:
        try:
            wait_until_it_listens(server, port, log)
            yield f"http://127.0.0.1:{port}", server.pid
        finally:
            server.terminate()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def wait_until_it_listens(server: subprocess.Popen[bytes], port: int, log: Path) -> None:
    while server.poll() is None:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.05)
    raise click.ClickException(f"The server stopped: {log.read_text()}")


def cpu_seconds(process_id: int | None) -> float:
    """So far: of every child that has ended, and of this one and its own, among which are the embedded stores."""
    total = os.times().children_user + os.times().children_system
    for parent in [psutil.Process(process_id)] if process_id else []:
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])
    return total


def megabytes(process_ids: list[int]) -> float:
    """Of the processes and their children, among which are the embedded stores. Shared pages count once."""
    total = 0
    for parent in map(psutil.Process, process_ids):
        for process in (parent, *parent.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
    return total / 1e6
