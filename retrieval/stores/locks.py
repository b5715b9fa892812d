"""Locks between processes. The system frees them when their holder dies, even by kill -9."""

import fcntl
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO


def open_privately(path: Path, mode: str) -> IO[bytes]:
    """A file that this creates can be read by its owner alone."""
    return open(path, mode, opener=lambda name, flags: os.open(name, flags, 0o600))


def acquire(path: Path, *, shared: bool = False) -> IO[bytes]:
    """Wait for the lock. Closing the returned file frees it."""
    file = open_privately(path, "ab")
    try:
        fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    except BaseException:
        file.close()
        raise
    return file


def try_acquire(path: Path, *, shared: bool = False) -> IO[bytes] | None:
    file = open_privately(path, "ab")
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        file.close()
        return None
    return file


def is_held(path: Path, *, exclusively: bool = False) -> bool:
    file = try_acquire(path, shared=exclusively)
    if file is not None:
        file.close()
    return file is None


@contextmanager
def queued(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold the lock, calling `on_wait` first if someone else has it."""
    file = try_acquire(path)
    if file is None:
        on_wait()
        file = acquire(path)
    with file:
        yield
