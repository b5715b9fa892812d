"""The collection of findings, their notes, and the buttons for their report."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import streamlit as st

from retrieval.judging.facade import Judging
from retrieval.records.judging import Doubts, Finding
from ui import links
from ui.judging.identity import current_judge
from ui.judging.report import OUTDATED, heading, html_report, markdown_report, view_figure
from ui.judging.widgets import item_html, refusing
from ui.text import counted, plain, text_html
from ui.widgets import announce, confirmed_button

_GIST = 200
_REPORTS: dict[str, tuple[Callable[[str, Sequence[Finding], Doubts], str], str, str]] = {
    "HTML report": (html_report, "html", "text/html"),
    "Markdown report": (markdown_report, "md", "text/markdown"),
}


def report_buttons(judging: Judging, title: str) -> None:
    def report(label: str) -> str:
        findings = judging.findings.all()
        return _REPORTS[label][0](title, findings, judging.findings.doubts(findings))

    for label, (_, suffix, mime) in _REPORTS.items():
        name, icon = f"findings.{suffix}", ":material/download:"
        st.download_button(label, partial(report, label), name, mime, f"report_{suffix}", icon=icon, on_click="ignore")


def report_title(judging: Judging, library_name: str, *, read_only: bool) -> str:
    key, usual = f"report_title_{library_name}", f"Findings: {library_name}"
    store = None if read_only else refusing()(lambda: judging.findings.set_title(st.session_state[key]))
    st.session_state.setdefault(key, judging.findings.title() or usual)
    return st.text_input("Title of the report", key=key, width=280, on_change=store, live=True) or usual


def keep_drafts() -> None:
    """A note that is being typed outlives a reload of the page."""
    code = Path(__file__).with_name("drafts.js").read_text(encoding="utf-8")
    st.html(
        f"<script>if (!window.hasDrafts) {{ window.hasDrafts = true;\n{code}}}</script>", unsafe_allow_javascript=True
    )


def show_finding(judging: Judging, finding: Finding, *, read_only: bool) -> None:
    def remove() -> str:
        judging.findings.remove(finding.id)
        return "Removed the finding."

    doubts, card = judging.findings.doubts([finding]), st.container(border=True)
    if finding.id in doubts.outdated:
        card.warning(OUTDATED, icon=":material/history:")
    if finding.kind == "view" and (facts := [item.fact for item in finding.items if item.fact]):
        card.html(view_figure(facts, doubts))
    evidence, remarks = card.columns([5, 2], gap="large")
    with evidence:
        _evidence(finding, doubts)
    with remarks:
        _note(judging, finding, read_only=read_only)
        with st.container(horizontal=True, vertical_alignment="center"):
            _link(finding).show("Open", ":material/open_in_new:", "Search again, in the library as it is now.")
            if not read_only:
                question = f"Remove this finding for “{finding.question}”, with its note? {heading(finding)}."
                confirmed_button(
                    "Remove", finding.id, question, "Remove", remove, icon=":material/delete:", type="tertiary"
                )


def store_note(judging: Judging, finding: Finding, note: str, seen: str) -> str:
    if (stored := judging.findings.write_note(finding.id, note, current_judge(), seen)) != note.strip():
        announce("Someone else changed this note meanwhile. It now holds both their text and yours.")
    return stored


def _note(judging: Judging, finding: Finding, *, read_only: bool) -> None:
    """The box never takes another person's text while it is on screen, as that could wipe what is being typed."""
    key, seen = f"finding-{finding.id}", f"finding-{finding.id}-seen"

    @refusing()
    def store() -> None:
        stored = store_note(judging, finding, st.session_state[key], st.session_state[seen])
        st.session_state[key] = st.session_state[seen] = stored

    if key not in st.session_state:
        st.session_state[key] = st.session_state[seen] = finding.note
    label = plain(heading(finding))
    st.text_area(label, key=key, height="content", placeholder="Why it matters", disabled=read_only, on_change=store)
    if finding.note != st.session_state[seen]:
        st.html(text_html("Someone else has since changed it to:", "hl-muted") + text_html(finding.note))


def _evidence(finding: Finding, doubts: Doubts) -> None:
    if not finding.items:
        st.caption("Open the view to see it.")
    elif finding.kind != "view":
        st.html(item_html(finding.items[0], doubts=doubts))
    else:
        if not (first := finding.items[0]).fact:
            st.html(item_html(first, _GIST))
        with st.expander(f"The {counted(len(finding.items), 'fact' if first.fact else 'passage')} that it showed"):
            st.html("".join(item_html(item, doubts=doubts) for item in finding.items))


def _link(finding: Finding) -> links.Link:
    if finding.page in (links.DOCUMENT_LIBRARY, links.KNOWLEDGE_GRAPH, "ask"):
        return links.Link(finding.page, finding.parameters)
    if finding.items and (fact := finding.items[0].fact):
        return links.to_graph(finding.question, path=fact.id)
    return links.to_documents(finding.question)
