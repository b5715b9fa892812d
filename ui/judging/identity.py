"""Who is judging in this browser. The name is a label that people choose, and no login."""

from urllib.parse import unquote

import streamlit as st

from retrieval.records.base import one_line
from retrieval.records.judging import DEFAULT_JUDGE

# desk.js and page.js find the field by this key, and page.js writes the cookie.
_FIELD, _COOKIE = "judge_name", "hoplight_judge"


def current_judge() -> str:
    """From the field itself, which has a new name before any callback runs."""
    return one_line(st.session_state.get(_FIELD, _remembered())) or DEFAULT_JUDGE


def judge_field() -> None:
    """The name is kept in a cookie and never in the URL, where a shared link would pass it on."""
    st.text_input(
        "Judging as",
        _remembered(),
        key=_FIELD,
        max_chars=80,
        placeholder=DEFAULT_JUDGE,
        persist_state="session",
        help="Your grades and findings are stored under this name, so that several people can be told apart.",
    )


def _remembered() -> str:
    return one_line(unquote(str(st.context.cookies.get(_COOKIE, "")))) or DEFAULT_JUDGE
