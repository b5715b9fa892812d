"""The app's navigation."""

import streamlit as st

from ui.shell import navigate

navigate(
    [
        st.Page("pages/home.py", title="Home", icon=":material/home:", default=True),
        st.Page("pages/ask.py", title="Ask", icon=":material/forum:"),
        st.Page("pages/knowledge_graph.py", title="Knowledge Graph", icon=":material/hub:"),
        st.Page("pages/document_library.py", title="Document Library", icon=":material/library_books:"),
        st.Page("pages/database.py", title="Database", icon=":material/database:"),
        st.Page("pages/findings.py", title="Findings", icon=":material/bookmarks:"),
        st.Page("pages/judge.py", title="Judge", icon=":material/rule:"),
        st.Page("pages/evaluate.py", title="Evaluate", icon=":material/leaderboard:"),
        st.Page("pages/sources.py", title="Sources", icon=":material/upload_file:"),
    ]
)
