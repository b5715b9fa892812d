"""Keeping Python's garbage collector out of a burst of records that hold no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collection_paused() -> Iterator[None]:
    """Otherwise a trace's tens of thousands of records set off a full collection, of half a second, every few searches.

    Only the thread that turned it off turns it on, so overlapping searches cannot keep it off.
    """
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
