"""The Knowledge Graph page: where a question's relevance flowed, and the sentence behind each hop."""

import streamlit as st

from retrieval.bundle import BUNDLE
from ui.asking import stop_if_empty
from ui.graph import controls, modes
from ui.graph.view import read_asked
from ui.overview.entities import show_entities
from ui.shell import open_page, showing_errors

library = open_page("Knowledge Graph", resume=True)
with showing_errors():
    st.html(BUNDLE / "ui" / "network" / "argument.css")
    st.html(BUNDLE / "ui" / "graph" / "graph.css")
    with st.container(key="link_problems"):
        asked = read_asked(library)
    controls.heading(asked)
    stop_if_empty(library)
    has_trace = asked.view.is_asked

    tools = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with tools:
        steps = st.container(width="content")
        st.space("stretch")
        controls.filter_popover(asked)
        if has_trace:
            controls.tuning_popover(asked)
    chips = controls.chips(asked)

    if has_trace:
        modes.show_trace(asked, steps, tools, chips)
    elif asked.view.mode == "entities":
        show_entities(library, asked.filters)
    else:
        modes.show_overview(asked)
