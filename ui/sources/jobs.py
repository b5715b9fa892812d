"""Changes to a library that run in the background, so that they go on when the user leaves the page."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from retrieval.errors import HoplightError
from retrieval.records.base import Progress
from retrieval.records.upkeep import Upload
from retrieval.workbench import Workbench

log = logging.getLogger(__name__)


class Report(NamedTuple):
    summary: str
    notes: tuple[str, ...] = ()
    failed: bool = False


@dataclass(eq=False)
class Job:
    title: str
    # Names by origin, of the files that it is adding.
    files: dict[str, str]
    # Steps done and steps in all, by stage. The last is the current one.
    stages: dict[str, tuple[int, int]] = field(default_factory=dict)
    report: Report | None = None
    ended: threading.Event = field(default_factory=threading.Event)

    def progress(self, stage: str, done: int, total: int) -> None:
        # A new dict, since pages read it from other threads.
        self.stages = {name: steps for name, steps in self.stages.items() if name != stage} | {stage: (done, total)}


class Jobs:
    """One library's jobs, run in turn. Every browser tab sees the same ones."""

    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._lock = threading.Lock()
        # Uploads that wait for a password, by origin.
        self.locked: dict[str, Upload] = {}

    def start(self, title: str, work: Callable[[Progress], Report], files: dict[str, str] | None = None) -> None:
        job = Job(title, files or {})
        with self._lock:
            earlier = self.unfinished()
            self._jobs = [*earlier, job]
        # A daemon, so that Ctrl-C ends the app at once. The library is safe to stop at any point.
        threading.Thread(target=_run, args=(job, work, earlier), daemon=True).start()

    def unfinished(self) -> list[Job]:
        return [job for job in self._jobs if job.report is None]

    def reports(self) -> list[Report]:
        return [job.report for job in self._jobs if job.report]

    def clear_reports(self) -> None:
        with self._lock:
            self._jobs = self.unfinished()


_by_library: dict[str, Jobs] = {}


def jobs_of(library: Workbench) -> Jobs:
    return _by_library.setdefault(library.name, Jobs())


def forget_jobs(library_name: str) -> None:
    _by_library.pop(library_name, None)


def failure_message(error: Exception) -> str:
    if isinstance(error, HoplightError):
        return str(error)
    return f"Hoplight failed unexpectedly ({type(error).__name__}: {error}). The app's log shows where."


def _run(job: Job, work: Callable[[Progress], Report], earlier: list[Job]) -> None:
    for other in earlier:
        other.ended.wait()
    try:
        job.report = work(job.progress)
    # No page is there to catch it, so it becomes the job's report.
    except Exception as error:
        if not isinstance(error, HoplightError):
            log.exception("%s failed", job.title)
        job.report = Report(f"{job.title} stopped. {failure_message(error)}", failed=True)
    finally:
        job.ended.set()
