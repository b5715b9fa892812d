"""The passages, paths and views that were kept, and the report made from them."""

import streamlit as st

from ui import links
from ui.judging.findings import keep_drafts, report_buttons, report_title, show_finding
from ui.judging.report import NO_QUESTION, by_question
from ui.shell import open_page, showing_errors
from ui.text import plain
from ui.widgets import cut_list

FIRST_SHOWN = 20

library = open_page("Findings")
judging = library.judging

with showing_errors():
    findings = judging.findings.all()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.title("Findings", anchor=False)
        if findings:
            report_buttons(judging, report_title(judging, library.name, read_only=library.read_only))
    if not findings and library.read_only:
        st.info("No findings were kept in this library, and none can be while Hoplight is read-only.")
    elif not findings:
        st.write("Choose **Keep** under a passage, a path or a whole view. It is then listed here, for a cited report.")
        links.to_graph("").show("Explore the knowledge graph", ":material/hub:")
        links.to_documents("").show("Search the documents", ":material/library_books:")
    groups = by_question(findings[::-1])
    for finding in cut_list([one for group in groups.values() for one in group], "findings", FIRST_SHOWN, "finding"):
        if finding is groups[finding.question or NO_QUESTION][0]:
            st.subheader(plain(finding.question or NO_QUESTION), anchor=False)
        show_finding(judging, finding, read_only=library.read_only)
    keep_drafts()
