"""Tuning for a process that is Hoplight's own, which a program that imports the library is spared."""

import gc
import logging
import os


def collect_garbage_less_often() -> None:
    """Searches and indexing make records by the ten thousand. The default rate pauses them for up to half a second."""
    gc.set_threshold(50_000, 20, 20)


def log_from(level: int) -> None:
    """Write Hoplight's log to standard error, from this level up, or all of it with HOPLIGHT_DEBUG."""
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("retrieval").setLevel(logging.DEBUG if os.environ.get("HOPLIGHT_DEBUG") else level)
