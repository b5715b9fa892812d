"""Tuning for a process that is Hoplight's own, which a program that imports the library is spared."""

import gc


def collect_garbage_less_often() -> None:
    """Searches and indexing make records by the ten thousand. The default rate pauses them for up to half a second."""
    gc.set_threshold(50_000, 20, 20)
