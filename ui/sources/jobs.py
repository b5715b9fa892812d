"""Changes to a library that run in the background, so that leaving the page is safe, and their progress."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import streamlit as st
from streamlit import runtime
from streamlit.runtime import RuntimeState

from retrieval.errors import HoplightError, InputError
from retrieval.records.base import Progress
from retrieval.records.upkeep import Upload
from retrieval.workbench import Workbench
from ui.dialogs import dialog_is_open, note_page_run
from ui.links import Link
from ui.text import counted, plain

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.7
_SECONDS_IN_A_DIALOG = 20
_FIRST_NOTES = 6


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
    # Why the library would not take the change.
    refusal: str = ""
    ended: threading.Event = field(default_factory=threading.Event)

    def progress(self, stage: str, done: int, total: int) -> None:
        stop_with_the_app()
        # A new dict, since pages read it from other threads.
        self.stages = {name: steps for name, steps in self.stages.items() if name != stage} | {stage: (done, total)}


class Jobs:
    """One library's jobs, run in turn. Every browser tab sees the same ones."""

    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._lock = threading.Lock()
        # Uploads by origin: those that wait for an answer before they are added, and for a password.
        self.undecided: dict[str, Upload] = {}
        self.locked: dict[str, Upload] = {}

    def start(self, title: str, work: Callable[[Progress], Report], files: dict[str, str] | None = None) -> Job:
        job = Job(title, files or {})
        with self._lock:
            earlier = self.unfinished()
            # What went wrong stays on show until it is closed.
            failed = [one for one in self._jobs if one.report and one.report.failed and not one.files]
            self._jobs = [*failed, *earlier, job]
        # A daemon, so that Ctrl-C ends the app at once. The library is safe to stop at any point.
        threading.Thread(target=_run, args=(job, work, earlier), daemon=True).start()
        return job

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


def stop_with_the_app() -> None:
    """End this thread if the app is ending: that breaks a job in ways that would tell the user nothing."""
    if runtime.exists() and runtime.get_instance().state in (RuntimeState.STOPPING, RuntimeState.STOPPED):
        raise SystemExit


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
        job.refusal = str(error) if isinstance(error, InputError) else ""
        job.report = Report(f"{job.title} stopped. {failure_message(error)}", failed=True)
    finally:
        job.ended.set()


def done_in_dialog(library: Workbench, title: str, work: Callable[[Progress], Report]) -> None:
    """Close the dialog, unless the change is refused: then it stays open, with what was typed."""
    jobs = jobs_of(library)
    is_queued, job = bool(jobs.unfinished()), jobs.start(title, work)
    with st.spinner(plain(title)):
        job.ended.wait(0 if is_queued else _SECONDS_IN_A_DIALOG)
    if job.refusal:
        jobs.clear_reports()
        st.error(plain(job.refusal), icon=":material/error:")
    else:
        st.rerun()


def show_waiting(library: Workbench) -> None:
    """For the sidebar, so that what waits on the Sources page is seen from any other."""
    jobs = jobs_of(library)
    if count := len(jobs.undecided) + len(jobs.locked):
        Link("sources", {}).show(f"{counted(count, 'file waits', 'files wait')} for you", ":material/pending:")
    if not jobs.unfinished() and library.old_graphs():
        Link("sources", {}).show("Get a better graph", ":material/upgrade:")


def show_activity(library: Workbench) -> None:
    note_page_run()
    jobs = jobs_of(library)
    # Asked first, so that a job that ends in between is not missed by both.
    unfinished = jobs.unfinished()
    _show_reports(jobs)
    if unfinished:
        _watch(unfinished)


@st.fragment(run_every=_SECONDS_BETWEEN_LOOKS)
def _watch(unfinished: list[Job]) -> None:
    current, *queued = unfinished
    if current.report:
        if not dialog_is_open():
            st.rerun()
        st.caption(plain(current.report.summary))
        return
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{plain(current.title)}**")
        *passed, (stage, (done, total)) = list(current.stages.items()) or [("Starting", (0, 1))]
        steps = [f":material/check: {plain(name)}" for name, _ in passed]
        steps.append(f"**{plain(stage)}**" + (f" {done:,} of {total:,}" if total > 1 else ""))
        st.progress(min(done / max(total, 1), 1.0), " · ".join(steps))
        then = "".join(f" Next: {job.title}." for job in queued)
        st.caption(plain(f"This goes on if you leave the page, and searches keep working.{then}"))


def _show_reports(jobs: Jobs) -> None:
    if not (reports := jobs.reports()):
        return
    with st.container(horizontal=True, vertical_alignment="top"):
        with st.container(gap="xsmall"):
            for report in reports:
                notes = [f"- {plain(note)}" for note in report.notes]
                text = "\n".join([plain(report.summary), *notes[:_FIRST_NOTES]])
                if report.failed:
                    st.warning(text, icon=":material/error:")
                else:
                    st.success(text, icon=":material/check_circle:")
                if rest := notes[_FIRST_NOTES:]:
                    with st.expander(counted(len(rest), "more note"), type="compact"):
                        st.markdown("\n".join(rest))
        st.button("Close", icon=":material/close:", type="tertiary", on_click=jobs.clear_reports, key="close_reports")
