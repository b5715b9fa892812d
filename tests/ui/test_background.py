"""Work beside the page."""

import threading
from concurrent.futures import CancelledError

import pytest

from ui.background import Job


def test_a_job_tells_its_progress_and_one_that_is_overtaken_ends_at_its_next_step():
    reached, go_on, begun = threading.Event(), threading.Event(), []

    def slow(job):
        job.report("Downloading", 1, 4)
        reached.set()
        go_on.wait()
        job.report("Reading", 0, 1)

    first = Job(slow)
    reached.wait()
    assert (first.stages, first.done, first.total, first.outcome.done()) == (["Downloading"], 1, 4, False)
    first.stop()
    skipped = Job(begun.append, first)
    skipped.stop()
    last = Job(lambda _: "read", skipped)
    go_on.set()
    assert last.outcome.result() == "read"
    assert begun == []
    with pytest.raises(CancelledError):
        first.outcome.result()
