"""Who is judging in this browser. The name is a label that people choose, and no login."""

from urllib.parse import quote, unquote

import streamlit as st

from retrieval.records.judging import one_line

DEFAULT_JUDGE = "Analyst"
_NAME, _COOKIE = "judge_name", "hoplight_judge"
_YEAR = 365 * 24 * 3600


def current_judge() -> str:
    if _NAME not in st.session_state:
        st.session_state[_NAME] = one_line(unquote(str(st.context.cookies.get(_COOKIE, "")))) or DEFAULT_JUDGE
    return str(st.session_state[_NAME])


def choose_judge(name: str) -> None:
    st.session_state[_NAME] = one_line(name) or DEFAULT_JUDGE


def judge_input(key: str, label: str = "Judging as") -> str:
    """A field for the name, which a cookie remembers over a reload."""
    st.session_state[key] = current_judge()
    st.text_input(
        label,
        key=key,
        max_chars=80,
        on_change=lambda: choose_judge(st.session_state[key]),
        help="Each grade is stored under this name, so that several people can judge and be compared.",
    )
    cookie = f"{_COOKIE}={quote(current_judge(), safe='')}; max-age={_YEAR}; path=/; samesite=strict"
    st.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)
    return current_judge()
