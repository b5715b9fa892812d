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


def linked_judge_input() -> str:
    """With the name in the URL too, so that two tabs of one browser stay two judges over a reload or a restart."""
    if _NAME not in st.session_state and (linked := st.query_params.get("judge")):
        choose_judge(linked)
    with st.container(width=200, gap=None):
        judge = judge_input("judge_field")
    if st.query_params.get("judge") != judge:
        st.query_params["judge"] = judge
    return judge


def judge_input(key: str) -> str:
    """A field for the name, which a cookie remembers over a reload."""
    st.session_state[key] = current_judge()
    st.text_input(
        "Judging as",
        key=key,
        max_chars=80,
        on_change=lambda: choose_judge(st.session_state[key]),
        help="Each grade is stored under this name, so that several people can judge and be compared.",
    )
    cookie = f"{_COOKIE}={quote(current_judge(), safe='')}; max-age={_YEAR}; path=/; samesite=strict"
    st.html(f"<script>document.cookie = '{cookie}'</script>", unsafe_allow_javascript=True)
    return current_judge()
