"""A passage's entities, as links back to the graph."""

from collections.abc import Sequence

import streamlit as st

from retrieval.records.graph import Entity, GraphOptions
from ui.documents.view import Searched
from ui.links import to_graph
from ui.text import plain, shortened

_LONGEST_NAME = 40


def entity_links(searched: Searched, entities: Sequence[Entity], key: str) -> None:
    # What the graph carried over would shrink it to a few sentences on the way back.
    filters = searched.filters.without("sections").without("entities")
    with st.container(horizontal=True, gap="xxsmall", key=f"entities_{key}"):
        for entity in entities:
            link = to_graph(searched.view.q or entity.name, filters, GraphOptions(pinned=(entity.id,)), node=entity.id)
            link.show(plain(shortened(entity.name, _LONGEST_NAME)))
