"""Judgments whose text has changed or gone."""

import streamlit as st

from retrieval.workbench import Workbench
from ui.judging.agreement import judgment_words
from ui.judging.controls import grade
from ui.judging.items import item_html
from ui.judging.widgets import announce, delete_button, one_page
from ui.text import counted, plain, text_html

_A_PAGE = 10
_REASONS = {
    "split differently": "The document still has this text, but in other passages.",
    "changed": "The library no longer says this in these words.",
    "removed": "Its document is no longer in the library.",
}


def show_stale(library: Workbench) -> None:
    judging = library.judging
    if not (cases := judging.grades.ledger().stale):
        st.info("No judgment is stale. One becomes so when its text changes or goes, and is then listed here.")
        return
    st.subheader(counted(len(cases), "stale item"), anchor=False)
    st.caption("Their grades are kept but left out of the figures, and count again if the same text comes back.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = one_page(cases, _A_PAGE, "stale")
        warning = "Their copies of the judged text go too."
        if not library.read_only and delete_button("Delete all stale judgments", warning, "delete-stale"):
            judging.grades.delete(cases)
            announce("Deleted the stale judgments.")
    questions, items = judging.questions.all(), judging.grades.items(case.place.target for case in shown)
    for case in shown:
        question, item = questions[case.question_id], items[case.place.target]
        then, now = st.container(border=True).columns(2, gap="large")
        then.html(text_html(question.text, "hl-title") + item_html(item))
        then.markdown("  \n".join(plain(judgment_words(judgment, item)) for judgment in case.judgments))
        with now:
            st.caption(_REASONS[case.place.state])
            for successor in judging.grades.successors(item):
                st.html(item_html(successor))
                grade(library, question, successor, f"successor-{item.id}")
