"""Controls that pages share. page.js is the browser's side of them.

It also holds back a click on any button until the page has taken the text that was typed, so nobody needs Enter.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import streamlit as st

from retrieval.errors import HoplightError
from retrieval.records.base import stable_id
from ui.dialogs import dialog
from ui.text import counted, plain

_ANNOUNCED = "announced"


def prepare_page() -> None:
    """The shell's call: the browser's script, and what the last run had to announce."""
    with st.container(key="script"):
        st.html(_script(), unsafe_allow_javascript=True)
    for text in st.session_state.pop(_ANNOUNCED, ()):
        st.toast(plain(text), duration="long")


def announce(*texts: str) -> None:
    """Say what was done when the page next runs. For callbacks, and before `st.rerun`."""
    st.session_state.setdefault(_ANNOUNCED, []).extend(texts)


def once_button(label: str, key: str, **options: Any) -> bool:
    """`st.button` that ignores the second half of a double click.

    `key` must name what the button acts on, so that a click on a page that is out of date never reaches another thing.
    """
    return st.button(label, f"{key}_once", **options)


def confirmed_button(
    label: str, key: str, question: str, verb: str, action: Callable[[], str | None], **options: Any
) -> None:
    """For what cannot be undone. `question` names the object, and `action` may return what to announce."""

    @dialog(f"{label} for good?")
    def confirm() -> None:
        st.markdown(plain(question))
        if once_button(verb, f"confirm_{key}", type="primary"):
            try:
                done = action()
            except HoplightError as error:
                st.error(plain(str(error)), icon=":material/error:")
                return
            announce(*filter(None, [done]))
            st.rerun()

    if once_button(label, key, **options):
        confirm()


def cut_list[T](items: Sequence[T], key: str, first: int, one: str, many: str | None = None) -> Iterator[T]:
    """The first few to draw. After the loop over them comes a button that says how many more there are."""
    state = f"shown_{key}"
    shown = st.session_state.get(state, first)
    yield from items[:shown]
    more_button(shown, len(items), key, lambda count: st.session_state.update({state: count}), one, many)


def more_button(
    shown: int, total: int, key: str, on_more: Callable[[int], None], one: str, many: str | None = None
) -> None:
    """For a list whose length is kept elsewhere, such as in the URL. `on_more` gets the new length."""
    if (rest := total - shown) > 0:
        step = min(rest, max(shown, 20))
        more = counted(step, f"more {one}", f"more {many or one + 's'}")
        label = f"Show {more}" if step == rest else f"Show {more}, of {rest:,} left"
        st.button(label, f"more_{key}", icon=":material/expand_more:", on_click=on_more, args=(shown + step,))


def copy_button(text: str, label: str = "Copy") -> None:
    encoded = quote(text, errors="replace")
    st.html(f'<button class="hl-copy" data-text="{encoded}">{escape(label)}</button>', width="content")


def scroll_to_top(moment: str) -> None:
    """The browser runs the script again only when `moment` changes, so other clicks leave the page where it is."""
    scroll = "document.querySelector('[data-testid=stMain]')?.scrollTo(0, 0)"
    with st.container(key="script_scroll"):
        st.html(f"<script>/* {stable_id(moment)} */ {scroll}</script>", unsafe_allow_javascript=True)


@cache
def _script() -> str:
    code = Path(__file__).with_name("page.js").read_text(encoding="utf-8")
    return f"<script>if (!window.hasHoplight) {{ window.hasHoplight = true;\n{code}}}</script>"
