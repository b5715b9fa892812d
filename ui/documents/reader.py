"""A passage among its neighbours, on its page where it came from a PDF, and its entities as links to the graph."""

from collections.abc import Sequence

import streamlit as st

from retrieval.errors import HoplightError, PasswordRequiredError
from retrieval.records.documents import Passage
from retrieval.records.graph import Entity, GraphOptions
from retrieval.records.search import Hit
from retrieval.records.tables import TableCell
from retrieval.workbench import Workbench
from ui.dialogs import dialog
from ui.documents.view import Searched
from ui.links import to_graph
from ui.text import citation_html, passage_html, plain, shortened, spans_of, text_html

_LONGEST_NAME = 40


@dialog("In context", width="large")
def read_in_context(searched: Searched, passage: Passage, cell: TableCell | None = None) -> None:
    library = searched.library
    st.html(citation_html(passage.citation))
    text = st.container()
    if passage.page and library.browse.original_pdf(passage.document_id):
        page, text = st.columns([3, 2], gap="medium")
        with page:
            _on_its_page(library, passage, cell or _field_marked(searched, passage))
    with text:
        _among_neighbours(library, passage, spans_of(searched.view.marks, passage.content) or highlights(passage))
        st.html(text_html("Entities of this passage", "hl-heading"))
        entity_links(searched, library.browse.passage_entities([passage.id], searched.filters)[passage.id], "read")


def entity_links(searched: Searched, entities: Sequence[Entity], key: str) -> None:
    # What the graph carried over would shrink it to a few sentences on the way back.
    filters = searched.filters.without("sections").without("entities")
    with st.container(horizontal=True, gap="xxsmall", key=f"entities_{key}"):
        for entity in entities:
            link = to_graph(searched.view.q or entity.name, filters, GraphOptions(pinned=(entity.id,)), node=entity.id)
            link.show(plain(shortened(entity.name, _LONGEST_NAME)))


def highlights(passage: Passage) -> Sequence[tuple[int, int]]:
    return passage.highlights if isinstance(passage, Hit) else ()


def _among_neighbours(library: Workbench, passage: Passage, spans: Sequence[tuple[int, int]]) -> None:
    pieces = {passage.position: passage_html(passage, spans, "hl-here")}
    for other in library.browse.around(passage):
        if other.position != passage.position:
            side = "Before" if other.position < passage.position else "After"
            where = side if other.source == passage.source else f"{side}: {other.source.replace(' > ', ' › ')}"
            pieces[other.position] = text_html(where, "hl-heading") + passage_html(other, style="hl-beside")
    st.html("".join(pieces[position] for position in sorted(pieces)))


def _field_marked(searched: Searched, passage: Passage) -> TableCell | None:
    """The field whose line is marked. On the page it is a cell, with its label for a row."""
    for field in searched.library.document(passage.document_id).fields:
        if field.text in searched.view.marks and field.text in passage.content and field.page == passage.page:
            return TableCell(
                value=field.value,
                label=field.label,
                group=(),
                headers=(),
                caption="",
                unit="",
                is_total=False,
                page=field.page,
                row=0,
                column=1,
                box=field.box,
                label_box=None,
                header_box=None,
            )
    return None


def _on_its_page(library: Workbench, passage: Passage, cell: TableCell | None) -> None:
    key = f"password_{passage.document_id}"
    # A field that is a line of text has no box, so its line is looked for as a passage's text is.
    line = f"{cell.label}: {cell.value}" if cell and not cell.box else ""
    is_line = bool(line) and line in passage.content
    sought = passage.model_copy(update={"content": line, "table": None}) if is_line else passage
    try:
        with st.spinner("Drawing the page"):
            picture = library.page_picture(sought, st.session_state.get(key) or None, cell)
    except PasswordRequiredError:
        st.text_input("This PDF's page can be shown only with its password", key=key, type="password")
    except HoplightError as error:
        st.warning(plain(str(error)))
    else:
        marked = "the figure, its row and its column" if cell and cell.header_box else "the value"
        marked = marked if is_line or (cell and cell.box) else "the passage"
        st.image(picture, f"Page {passage.page}, with {marked} marked", width="stretch")
