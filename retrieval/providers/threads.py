"""The threads on which local models and sums over vectors run."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache

CORES = min(os.cpu_count() or 1, 8)


def threads_for(job: str) -> ThreadPoolExecutor:
    """All users share them, since a model keeps the memory of the most runs that it ever had at once."""
    return _threads(job, os.getpid())


@cache
def _threads(job: str, _process_id: int) -> ThreadPoolExecutor:
    """A forked process needs its own."""
    return ThreadPoolExecutor(CORES, job)
