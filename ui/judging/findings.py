"""The collection of findings, and its report."""

from collections.abc import Callable, Sequence

import streamlit as st

from retrieval.judging.findings import Findings
from retrieval.records.judging import Finding
from ui import links
from ui.judging.items import item_html
from ui.judging.report import OUTDATED, heading, html_report, markdown_report
from ui.judging.view_figure import view_figure
from ui.judging.widgets import delete_button
from ui.text import counted, plain, text_html

_GIST = 200
_Writer = Callable[[str, Sequence[Finding], set[str]], str]
_REPORTS: dict[str, tuple[_Writer, str, str]] = {
    "HTML report": (html_report, "html", "text/html"),
    "Markdown report": (markdown_report, "md", "text/markdown"),
}


def report_buttons(kept: Findings, title: str) -> None:
    def written(write: _Writer) -> Callable[[], str]:
        def report() -> str:
            findings = kept.all()
            return write(title, findings, {finding.id for finding in findings if kept.is_outdated(finding)})

        return report

    for label, (write, suffix, mime) in _REPORTS.items():
        st.download_button(
            label, written(write), f"findings.{suffix}", mime, icon=":material/download:", on_click="ignore"
        )


def show_finding(kept: Findings, finding: Finding, *, read_only: bool) -> None:
    evidence, remarks = st.container(border=True).columns([5, 2], gap="large")
    with evidence:
        if kept.is_outdated(finding):
            st.warning(OUTDATED, icon=":material/history:")
        _evidence(finding)
    with remarks:
        key = f"finding-{finding.id}"
        st.text_area(
            plain(heading(finding)),
            finding.note,
            key=key,
            height=90,
            placeholder="Why it matters",
            disabled=read_only,
            on_change=lambda: kept.keep(finding, st.session_state[key]),
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            _link(finding).show("Open", ":material/open_in_new:", "Search again, in the library as it is now.")
            if not read_only and delete_button("Remove", "The finding and its note go.", f"{key}-remove"):
                kept.remove(finding.id)
                st.rerun()


def _evidence(finding: Finding) -> None:
    if finding.kind != "view":
        st.html(item_html(finding.items[0]))
        return
    if facts := [item.fact for item in finding.items if item.fact]:
        st.image(view_figure(facts))
    else:
        st.html("".join(item_html(item, _GIST) for item in finding.items[:1]) or text_html("Open the view to see it."))
    if finding.items:
        with st.expander(f"The {counted(len(finding.items), 'fact' if facts else 'passage')} that it showed"):
            for item in finding.items:
                st.html(item_html(item))


def _link(finding: Finding) -> links.Link:
    if finding.page in (links.DOCUMENT_LIBRARY, links.KNOWLEDGE_GRAPH):
        return links.Link(finding.page, finding.parameters)
    if finding.kind == "fact":
        return links.to_graph(finding.question)
    return links.to_documents(finding.question)
