"""A library at a glance: its counts, its key entities, and its documents as links."""

import heapq
from collections.abc import Mapping

import streamlit as st

from retrieval.records.filters import Filters
from retrieval.workbench import Workbench
from ui.holdings import Holdings, holdings
from ui.links import to_documents, to_graph
from ui.network.component import show_network
from ui.network.drawing import draw
from ui.network.scene import overview_scene
from ui.state import remembered
from ui.text import counted, plain, shortened, text_html

_LISTED = 6


def show_counts(held: Holdings) -> None:
    with st.container(horizontal=True):
        for name, count in held.counts:
            st.metric(name.capitalize(), f"{count:,}")


def show_map(library: Workbench) -> None:
    """A click opens the Knowledge Graph on what was clicked."""

    def note(picked: Mapping[str, str]) -> None:
        st.session_state["picked_on_map"] = picked

    if picked := st.session_state.pop("picked_on_map", None):
        to_graph("", node=picked.get("node"), edge=picked.get("edge")).open()
    entities, relations = holdings(library).key_entities
    if entities:
        drawing = remembered(library, "map", (), lambda: draw(overview_scene(entities, relations)), "Drawing")
        show_network(drawing, note, step="heat")


def show_documents(held: Holdings) -> None:
    """The largest few."""
    with st.container(key="shelf", gap="xsmall"):
        for document in heapq.nlargest(_LISTED, held.documents.values(), key=lambda document: document.passages):
            with st.container(gap=None):
                link = to_documents("", Filters(books=(document.id,)))
                link.show(f"**{plain(shortened(document.label, 80))}**", ":material/book_2:")
                about = filter(None, (document.author, counted(document.passages, "passage")))
                st.html(text_html(" · ".join(about), "hl-muted"))
        if (rest := len(held.documents) - _LISTED) > 0:
            st.caption(f"And {counted(rest, 'more document')}.")
