"""The library's documents and entities, and keeping them current."""

import streamlit as st

from ui.shell import open_page, showing_errors
from ui.sources.documents import show_documents
from ui.sources.entities import show_edits, show_entities
from ui.sources.upkeep import library_buttons, offer_better_graph, show_upkeep
from ui.sources.upload import upload_box
from ui.text import counted

library = open_page("Sources")

with showing_errors():
    counts = library.browse.counts()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Sources", width="content")
        st.caption(
            f"{counted(counts.documents, 'document')} · {counted(counts.passages, 'passage')} · "
            f"{counted(counts.entities, 'entity', 'entities')} · {counted(counts.relations, 'relation')}"
        )
        if not library.read_only:
            library_buttons(library)

    # One container, so that the tabs keep their place while questions and progress come and go.
    with st.container():
        offer_better_graph(library)
        upload_box(library)

    views = {"Documents": show_documents, "Entities": show_entities, "Edits": show_edits}
    if not library.read_only:
        views["Upkeep"] = show_upkeep
    for tab, show in zip(st.tabs(list(views), key="sources_tab", on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                show(library)
