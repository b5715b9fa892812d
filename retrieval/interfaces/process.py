"""Tuning for a process that is Hoplight's own, which a program that imports the library is spared."""

import gc


def collect_garbage_less_often() -> None:
    """A graph search makes tens of thousands of records. The default rate pauses it for up to half a second."""
    gc.set_threshold(50_000, 20, 20)
