"""Judging in bulk, with what belongs to it: questions, agreement, stale grades, import and export."""

import streamlit as st

from ui.judging.answers import show_answers
from ui.judging.desk import forget_sitting, show_sitting
from ui.judging.exchange import add_questions, show_exchange, show_question_sets
from ui.judging.review import show_agreement, show_stale
from ui.judging.widgets import section_picker
from ui.shell import open_page, showing_errors

library = open_page("Judge")
records = ["Questions", "Agreement", "Stale"]

with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
    st.title("Judge", anchor=False, width="content")
    section = section_picker(
        [*records, "Export"] if library.read_only else ["Grade", "Answers", *records, "Import and export"]
    )
if library.read_only:
    st.caption("Hoplight is read-only here, so judgments can be read but not given.")

with showing_errors():
    if section != "Grade":
        forget_sitting()
    if section == "Questions":
        show_question_sets(library)
    elif section == "Agreement":
        show_agreement(library.judging)
    elif section == "Stale":
        show_stale(library.judging)
    elif section in ("Import and export", "Export"):
        show_exchange(library)
    elif not library.browse.counts().passages:
        st.info("This library has no documents to judge yet.")
        st.page_link("pages/sources.py", label="Add documents", icon=":material/upload_file:")
    elif library.judging.questions.all():
        (show_answers if section == "Answers" else show_sitting)(library)
    else:
        st.write("Start with questions that you really ask. You then grade their results, one key press each.")
        with st.container(width=760):
            add_questions(library)
