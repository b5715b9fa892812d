"""A passage among its neighbours, and on its page where it came from a PDF."""

import streamlit as st

from retrieval.errors import HoplightError, PasswordRequiredError
from retrieval.records.documents import Passage
from retrieval.records.search import Hit
from retrieval.workbench import Workbench
from ui.documents.entities import entity_links
from ui.documents.view import Searched
from ui.text import citation_html, marked_html, plain, text_html


@st.dialog("In context", width="large")
def read_in_context(searched: Searched, passage: Passage) -> None:
    library = searched.library
    st.html(citation_html(passage.citation))
    text = st.container()
    if passage.page and library.browse.original_pdf(passage.document_id):
        page, text = st.columns([3, 2], gap="medium")
        with page:
            _on_its_page(library, passage)
    with text:
        _among_neighbours(library, passage)
        st.html(text_html("Entities of this passage", "hl-heading"))
        entity_links(searched, library.browse.passage_entities([passage.id], searched.filters)[passage.id], "read")


def _among_neighbours(library: Workbench, passage: Passage) -> None:
    marked = marked_html(passage.content, passage.highlights if isinstance(passage, Hit) else ())
    pieces = {passage.position: f'<div class="hl-text hl-here" dir="auto">{marked}</div>'}
    for other in library.browse.around(passage):
        if other.position != passage.position:
            side = "Before" if other.position < passage.position else "After"
            where = side if other.source == passage.source else f"{side}: {other.source.replace(' > ', ' › ')}"
            pieces[other.position] = text_html(where, "hl-heading") + text_html(other.content, "hl-text hl-beside")
    st.html("".join(pieces[position] for position in sorted(pieces)))


def _on_its_page(library: Workbench, passage: Passage) -> None:
    key = f"password_{passage.document_id}"
    try:
        with st.spinner("Drawing the page"):
            picture = library.page_picture(passage, st.session_state.get(key) or None)
    except PasswordRequiredError:
        st.text_input("This PDF's page can be shown only with its password", key=key, type="password")
    except HoplightError as error:
        st.warning(plain(str(error)))
    else:
        st.image(picture, f"Page {passage.page}, with the passage marked", width="stretch")
