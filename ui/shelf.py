"""A library's documents as links."""

from collections.abc import Iterable

import streamlit as st

from retrieval.records.filters import Filters
from ui.holdings import Holdings
from ui.links import to_documents
from ui.text import counted, plain, shortened, text_html
from ui.widgets import cut_list

_LISTED = 5


def show_documents(held: Holdings, ids: Iterable[str] | None = None) -> None:
    """The largest first. Without `ids`, all of them."""
    documents = held.documents.values() if ids is None else [held.documents[id_] for id_ in ids]
    with st.container(key="shelf", gap="xsmall"):
        for document in cut_list(sorted(documents, key=lambda d: (-d.passages, d.label)), "shelf", _LISTED, "document"):
            with st.container(gap=None):
                link = to_documents("", Filters(books=(document.id,)))
                link.show(f"**{plain(shortened(document.label, 80))}**", ":material/book_2:")
                about = filter(None, (document.author, counted(document.passages, "passage")))
                st.html(text_html(" · ".join(about), "hl-muted"))
