"""Browsing entities, correcting the graph, and taking corrections back."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from retrieval.records.base import stable_id
from retrieval.records.edits import Edit
from retrieval.records.graph import Entity
from retrieval.workbench import Workbench
from ui.links import to_graph
from ui.sources.jobs import Report, jobs_of
from ui.text import citation_html, counted, plain, text_html

_ENTITIES_LISTED = 300
_CANDIDATES = 8
_ROWS_A_PAGE = 15
_PIXELS = 480


def show_entities(library: Workbench) -> None:
    listing, details = st.columns([2, 3], gap="medium")
    hint = "Find an entity by any of its names"
    text = listing.text_input(hint, placeholder=hint, label_visibility="collapsed", key="entity_search")
    if not (entities := library.browse.entities(text, limit=_ENTITIES_LISTED)):
        listing.info("No entity has that in its name." if text else "Entities appear here once documents are added.")
        return
    event = listing.dataframe(
        pd.DataFrame([{"Entity": e.name, "Type": e.type, "Passages": e.passages} for e in entities]),
        hide_index=True,
        height=min(_PIXELS, 35 * (len(entities) + 1) + 3),
        on_select="rerun",
        selection_mode="single-row-required",
        key=f"entities_{stable_id(*(entity.id for entity in entities))}",
    )
    if len(entities) == _ENTITIES_LISTED:
        listing.caption(f"The {_ENTITIES_LISTED} most mentioned. Search to find others.")
    with details:
        _show_entity(library, entities[next(iter(event.selection.rows), 0)])


def show_edits(library: Workbench) -> None:
    edits = library.curate.edits()[::-1]
    if not edits:
        st.info("Nothing has been merged, renamed or hidden. Each such edit is listed here, and can be undone.")
    for edit in _page_of(edits, "edits"):
        with st.container(horizontal=True, vertical_alignment="center"):
            if not library.read_only and st.button("Undo", icon=":material/undo:", key=f"undo_{edit.id}"):
                _start(library, partial(library.curate.undo, edit.id), "Undone: {}")
            st.html(text_html(edit.summary) + text_html(f"{edit.made.astimezone():%d %b %Y, %H:%M}", "hl-muted"))


def _show_entity(library: Workbench, entity: Entity) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        about = [entity.type, f"in {counted(entity.passages, 'passage')}"]
        about += [f"also {', '.join(entity.aliases)}"] if entity.aliases else []
        st.html(text_html(entity.name, "hl-title") + text_html(" · ".join(about), "hl-muted"))
        if not library.read_only:
            _edit_buttons(library, entity)
    if entity.description_source:
        st.html(text_html(entity.description, "hl-quote") + citation_html(entity.description_source))
    to_graph(entity.name).show("See it in the graph", icon=":material/hub:")
    _show_relations(library, entity)


def _edit_buttons(library: Workbench, entity: Entity) -> None:
    if st.button("Rename", icon=":material/edit:"):
        _rename(library, entity)
    if st.button("Merge", icon=":material/merge:"):
        _merge(library, entity)
    if st.button("Hide", icon=":material/visibility_off:", help="Leave it and its relations out of the graph."):
        _start(library, partial(library.curate.hide_entity, entity.id))


def _show_relations(library: Workbench, entity: Entity) -> None:
    relations = library.browse.relations_of(entity.id)
    st.markdown(f"**{counted(len(relations), 'relation')}**" + (", the surest first" if len(relations) > 1 else ""))
    shown = _page_of(relations, entity.id)
    ends = library.browse.entities_by_id([end for relation in shown for end in (relation.source, relation.target)])
    for relation in shown:
        # Hidden or removed since the relations were read.
        if not ends.keys() >= {relation.source, relation.target}:
            continue
        arrow = "→" if relation.directed else "—"
        stated = f"{ends[relation.source].name} — {relation.type} {arrow} {ends[relation.target].name}"
        text, action = st.columns([4, 1])
        text.html(text_html(stated) + text_html(relation.description, "hl-quote") + citation_html(relation.citation))
        if library.read_only:
            continue
        if action.button("Hide relation", type="tertiary", icon=":material/link_off:", key=f"hide_{relation.id}"):
            _start(library, partial(library.curate.hide_relation, relation.id))


def _page_of[T](rows: list[T], key: str) -> list[T]:
    if len(rows) <= _ROWS_A_PAGE:
        return rows
    pages = -(-len(rows) // _ROWS_A_PAGE)
    first = (st.pagination(pages, key=f"page_{key}") - 1) * _ROWS_A_PAGE
    return rows[first : first + _ROWS_A_PAGE]


@st.dialog("Rename the entity")
def _rename(library: Workbench, entity: Entity) -> None:
    with st.form("rename", border=False):
        name = st.text_input("New name", entity.name)
        if st.form_submit_button("Save", type="primary"):
            _start(library, partial(library.curate.rename, entity.id, name))


@st.dialog("Merge two entities")
def _merge(library: Workbench, entity: Entity) -> None:
    text = st.text_input(plain(f"Find the entity that “{entity.name}” is another name for"))
    found = library.browse.entities(text or max(entity.name.split(), key=len), limit=_CANDIDATES + 1)
    labels = {e.id: plain(f"{e.name} ({e.type}, {counted(e.passages, 'passage')})") for e in found if e.id != entity.id}
    if not labels:
        st.caption("No other entity has that in its name." if text else "Type part of its name.")
        return
    into = st.radio("Merge into", list(labels), index=None, format_func=labels.__getitem__)
    if st.button("Merge them", type="primary", disabled=into is None) and into:
        _start(library, partial(library.curate.merge, entity.id, into))


def _start(library: Workbench, change: Callable[[], Edit], report: str = "{}. The Edits tab can undo it.") -> None:
    """In the background, since it waits its turn behind any indexing."""
    jobs_of(library).start("Editing the graph", lambda _: Report(report.format(change().summary)))
    st.rerun()
