"""Dialogs that stay open, with what was typed, when work ends in the background."""

from collections.abc import Callable
from functools import wraps
from typing import Literal

import streamlit as st

_IS_OPEN = "dialog_is_open"


def dialog[**P](
    title: str, width: Literal["small", "large"] = "small"
) -> Callable[[Callable[P, None]], Callable[P, None]]:
    """`st.dialog`, which the page knows to be open. Dismissing it runs the page, to show what happened meanwhile."""

    def decorate(show: Callable[P, None]) -> Callable[P, None]:
        @st.dialog(title, width=width, on_dismiss="rerun")
        @wraps(show)
        def shown(*arguments: P.args, **options: P.kwargs) -> None:
            st.session_state[_IS_OPEN] = True
            show(*arguments, **options)

        return shown

    return decorate


def note_page_run() -> None:
    """A run of the whole page closes any dialog."""
    st.session_state[_IS_OPEN] = False


def dialog_is_open() -> bool:
    return bool(st.session_state.get(_IS_OPEN))
