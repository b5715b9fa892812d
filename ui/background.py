"""Work that a page does not wait for, such as reading for an answer: the page stays in use, and shows how far it is."""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import CancelledError, Future, wait
from typing import Any, cast

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from retrieval.errors import HoplightError
from retrieval.workbench import Workbench
from ui.dialogs import dialog_is_open
from ui.state import rerun_unasked
from ui.text import text_html

_NO_END = "<progress></progress>"
_JOBS = "background_jobs"
# What is ready this soon is shown at once, with no progress before it.
_MOMENT_SECONDS = 0.15
_SECONDS_BETWEEN_LOOKS = 0.4
_SECONDS_FOR_A_RELOAD = 5


class _TabClosedError(CancelledError):
    pass


class Job[T]:
    """Runs `work` in a thread of its own, which must not call Streamlit. It begins once the job `after` has ended.

    It is dropped when its tab closes, or others would wait behind it, unless the user agreed that it `is_long`.
    """

    def __init__(self, work: Callable[["Job[T]"], T], after: "Job[Any] | None" = None, is_long: bool = False) -> None:
        self.outcome: Future[T] = Future()
        # The stages so far, how far the last one is, and HTML of what there is to show already.
        self.stages: list[str] = []
        self.done = self.total = 0
        self.html = ""
        self._is_stopped, self._is_long = False, is_long
        self.note_look()
        threading.Thread(target=self._run, args=(work, after and after.outcome), daemon=True).start()
        wait([self.outcome], _MOMENT_SECONDS)

    def report(self, stage: str, done: int, total: int) -> None:
        """The work's `Progress`."""
        self.check()
        if stage not in self.stages:
            self.stages.append(stage)
        self.done, self.total = done, total

    def check(self) -> None:
        """Ends work that nobody waits for any more."""
        if self._is_stopped:
            raise CancelledError
        session, looked = self._last_look
        is_unwatched = session and not self._is_long and time.monotonic() - looked > _SECONDS_FOR_A_RELOAD
        if is_unwatched and runtime.exists() and not runtime.get_instance().is_active_session(session):
            raise _TabClosedError

    def note_look(self) -> None:
        context = get_script_run_ctx(suppress_warning=True)
        self._last_look = context.session_id if context else "", time.monotonic()

    @property
    def was_dropped(self) -> bool:
        """A tab that comes back starts it again."""
        return self.outcome.done() and isinstance(self.outcome.exception(), _TabClosedError)

    def stop(self) -> None:
        self._is_stopped = True

    def _run(self, work: Callable[["Job[T]"], T], before: Future[Any] | None) -> None:
        wait([before] if before else [])
        try:
            self.check()
            self.outcome.set_result(work(self))
        except (CancelledError, HoplightError) as error:
            # A chat keeps it for a day, and its traceback would keep the search, with that version's whole cache.
            error.__cause__ = error.__context__ = None
            self.outcome.set_exception(error.with_traceback(None))
        except Exception as error:  # noqa: BLE001  It is raised again in the page that takes the outcome.
            self.outcome.set_exception(error)


def job_for[T](
    library: Workbench, slot: str, asked: Hashable, work: Callable[[Job[T]], T], is_long: bool = False
) -> tuple[Job[T], bool]:
    """This tab's job in `slot`, and whether it has ended. It is started anew when `asked` or the library changes.

    Its outcome is first shown once, or a library that is being added to would never give any.
    """
    jobs = st.session_state.setdefault(_JOBS, {})
    key, version = (library.version[0], library.settings.llm, asked), library.version
    job, job_key, job_version, was_shown = jobs.get(slot, (None, None, None, False))
    if job is None or job.was_dropped or job_key != key or (was_shown and job_version != version):
        if job:
            job.stop()
        job, job_version = Job(work, job, is_long), version
    has_ended = job.outcome.done() and not job.was_dropped
    jobs[slot] = job, key, job_version, has_ended
    return cast(Job[T], job), has_ended


def forget_jobs() -> None:
    jobs = st.session_state.get(_JOBS, {})
    jobs.update({slot: (job, None, None, False) for slot, (job, *_) in jobs.items()})


@st.fragment(run_every=_SECONDS_BETWEEN_LOOKS)
def watch(job: Job[Any], doing: str) -> None:
    """Shows the job's steps as they come, and runs the page again when it has ended and no dialog is open."""
    job.note_look()
    if job.outcome.done() and not dialog_is_open():
        rerun_unasked()
    steps = "".join(text_html(stage, "hl-muted") for stage in job.stages[-3:])
    done, total = job.done, job.total
    bar = f'<progress value="{done}" max="{total}"></progress>{done:,} of {total:,}' if done else _NO_END
    waiting = (
        f'<div class="hl-conclusion none"><div class="hl-verdict"><b>{doing}</b>{bar}</div>'
        f'<div class="hl-grounds">{steps}</div></div>'
    )
    st.html(f'<div class="hl-waiting" role="status">{job.html or waiting}</div>')
