"""What a browser tab keeps over a reload, which gives it a new session.

It stays in this process's memory. The tab holds only a random token, in its own storage, so no link leads to it.
"""

import secrets
import threading
from collections.abc import Callable
from functools import cache
from typing import Any

import streamlit as st
from cachetools import TTLCache

_TOKEN, _REPLACED, _KEY = "tab_token", "tab_replaced", "tab"
_KEPT_SECONDS = 24 * 3600
_SCRIPT = """export default function ({ data, setStateValue }) {
  const earlier = sessionStorage.getItem("hoplight_tab");
  if (!earlier || earlier === data.replaced) sessionStorage.setItem("hoplight_tab", data.token);
  else if (earlier !== data.token) setStateValue("earlier", earlier);
}"""

_kept: TTLCache[str, Any] = TTLCache(200, _KEPT_SECONDS)
_lock = threading.Lock()


def keep_over_reload[T](value: T) -> T | None:
    """Keeps `value`. Gives, once, the one that this tab kept before it was reloaded."""
    state = st.session_state
    token, earlier = state.setdefault(_TOKEN, secrets.token_urlsafe()), state.get(_KEY, {}).get("earlier")
    is_new = isinstance(earlier, str) and earlier != state.get(_REPLACED)
    if is_new:
        state[_REPLACED] = earlier
    with st.container(key="script_tab"):
        _component()(key=_KEY, data={"token": token, "replaced": state.get(_REPLACED)}, on_earlier_change=lambda: None)
    with _lock:
        _kept[token] = value
        return _kept.get(earlier) if is_new else None


def forget_tab() -> None:
    with _lock:
        _kept.pop(st.session_state.get(_TOKEN, ""), None)


@cache
def _component() -> Callable[..., object]:
    return st.components.v2.component("hoplight_tab", js=_SCRIPT)
