"""Work beside the page."""

import gc
import threading
import weakref
from concurrent.futures import CancelledError

import pytest

from retrieval.errors import InputError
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


@pytest.mark.parametrize("ending", [CancelledError, InputError])
def test_a_job_that_was_stopped_or_refused_keeps_nothing_that_it_worked_on(ending):
    references = []

    def work(_):
        search = threading.Event()
        references.append(weakref.ref(search))
        raise ending("No more.")

    job = Job(work)
    assert isinstance(job.outcome.exception(), ending)
    gc.collect()
    assert references[0]() is None
