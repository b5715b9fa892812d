"""The interactive picture on a page. Clicks on it reach Python."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import streamlit as st

from ui.network.drawing import Drawing, asset, script, style
from ui.network.slides import Talk

_KEY = "network"


@cache
def _component() -> Callable[..., object]:
    return st.components.v2.component(
        "hoplight_network", html=asset("network.html"), css=style(), js=script("component.js")
    )


def show_network(
    drawing: Drawing,
    on_pick: Callable[[Mapping[str, str]], None],
    *,
    step: str = "paths",
    route: str | Sequence[str] = "",
    selected: str = "",
    ringed: Sequence[str] = (),
    words: Mapping[str, str] | None = None,
    talk: Talk | None = None,
) -> None:
    """`on_pick` gets the id of what was clicked under "node", "edge" or "route", or nothing for the background.
    It also has "adding" if Shift was held. `ringed` nodes are marked, as the selected one is.

    `words` are the legend's, by symbol, for a picture of other things than entities. With a `talk`, the picture
    offers the presenter's view.
    """

    def picked() -> None:
        if (what := st.session_state[_KEY].get("picked")) is not None:
            on_pick(what)

    routes = [route] if isinstance(route, str) else route
    view = {"step": step, "routes": routes, "selected": selected, "ringed": ringed, "talk": talk}
    _component()(key=_KEY, data={"drawing": drawing | {"words": words}, "view": view}, on_picked_change=picked)
