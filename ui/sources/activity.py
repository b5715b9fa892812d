"""The progress of background jobs, and what became of them."""

import streamlit as st

from retrieval.workbench import Workbench
from ui.sources.jobs import Job, Jobs, jobs_of
from ui.text import plain

_SECONDS_BETWEEN_LOOKS = 0.7


def show_activity(library: Workbench) -> None:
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
        st.rerun()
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
                text = "\n".join([plain(report.summary), *(f"- {plain(note)}" for note in report.notes)])
                if report.failed:
                    st.warning(text, icon=":material/error:")
                else:
                    st.success(text, icon=":material/check_circle:")
        st.button("Close", icon=":material/close:", type="tertiary", on_click=jobs.clear_reports, key="close_reports")
