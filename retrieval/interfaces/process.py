"""Tuning for a process that is Hoplight's own, which a program that imports the library is spared."""

import atexit
import ctypes
import gc
import logging
import os
import platform

_M_ARENA_MAX = -8
_OLDEST = 2


def tune_memory() -> None:
    """Fewer garbage collections and fewer heaps. Heaps that threads have already made stay."""
    # Searches and indexing make records by the ten thousand. The default rate pauses them for up to half a second.
    gc.set_threshold(50_000, 20, 20)
    # The collections of an interpreter that is ending take a quarter of a second, and free nothing of use.
    atexit.register(gc.freeze)
    # glibc gives threads heaps of their own, and each keeps what it has freed, so a busy server swells.
    if platform.libc_ver()[0] == "glibc" and "MALLOC_ARENA_MAX" not in os.environ:
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 2)


def give_memory_back() -> None:
    """For the app. A closed tab's results are old and refer to each other, so only a full collection frees them."""
    gc.set_threshold(gc.get_threshold()[0], 1, 1)
    if platform.libc_ver()[0] == "glibc":
        trim = ctypes.CDLL(None).malloc_trim
        gc.callbacks.append(lambda phase, about: phase == "stop" and about["generation"] == _OLDEST and trim(0))


def log_from(level: int) -> None:
    """Write Hoplight's log to standard error, from this level up, or all of it with HOPLIGHT_DEBUG."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("retrieval").setLevel(logging.DEBUG if os.environ.get("HOPLIGHT_DEBUG") else level)
