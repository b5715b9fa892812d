"""The interactive picture on a page. Clicks on it reach Python."""

from collections.abc import Callable, Mapping
from functools import cache

import streamlit as st

from ui.network.drawing import Drawing, asset, script

_KEY = "network"


@cache
def _component() -> Callable[..., object]:
    return st.components.v2.component(
        "hoplight_network", html=asset("network.html"), css=asset("network.css"), js=script("component.js")
    )


def show_network(
    drawing: Drawing,
    on_pick: Callable[[Mapping[str, str]], None],
    *,
    step: str = "paths",
    route: str = "",
    selected: str = "",
    words: Mapping[str, str] | None = None,
) -> None:
    """`on_pick` gets the id of what was clicked under "node", "edge" or "route", or nothing for the background.

    `words` are the legend's, by symbol, for a picture of other things than entities.
    """

    def picked() -> None:
        if (what := st.session_state[_KEY].get("picked")) is not None:
            on_pick(what)

    view = {"step": step, "route": route, "selected": selected}
    _component()(key=_KEY, data={"drawing": drawing | {"words": words}, "view": view}, on_picked_change=picked)
