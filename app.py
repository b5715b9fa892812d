"""The app's navigation."""

from pathlib import Path

import streamlit as st

from ui.shell import navigate

PAGES = Path(__file__).parent / "pages"

navigate(
    [
        st.Page(PAGES / "home.py", title="Home", icon=":material/home:", default=True),
        st.Page(PAGES / "ask.py", title="Ask", icon=":material/forum:"),
        st.Page(PAGES / "knowledge_graph.py", title="Knowledge Graph", icon=":material/hub:"),
        st.Page(PAGES / "document_library.py", title="Document Library", icon=":material/library_books:"),
        st.Page(PAGES / "database.py", title="Database", icon=":material/database:"),
        st.Page(PAGES / "findings.py", title="Findings", icon=":material/bookmarks:"),
        st.Page(PAGES / "judge.py", title="Judge", icon=":material/rule:"),
        st.Page(PAGES / "evaluate.py", title="Evaluate", icon=":material/leaderboard:"),
        st.Page(PAGES / "sources.py", title="Sources", icon=":material/upload_file:"),
    ]
)
