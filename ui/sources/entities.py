"""Browsing entities, correcting the graph, and taking corrections back."""

from collections.abc import Callable
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from retrieval.records.base import Progress, stable_id
from retrieval.records.edits import Edit
from retrieval.records.graph import Entity
from retrieval.workbench import Workbench
from ui.dialogs import dialog
from ui.links import to_graph
from ui.sources.jobs import Report, done_in_dialog, jobs_of
from ui.text import citation_html, counted, plain, text_html
from ui.widgets import once_button

_ENTITIES_LISTED = 300
_CANDIDATES = 8
_ROWS_A_PAGE = 15
_PIXELS = 480
_DONE = "{}. The Edits tab can undo it."


def show_entities(library: Workbench) -> None:
    listing, details = st.columns([2, 3], gap="medium")
    hint = "Find an entity by any of its names"
    text = listing.text_input(hint, placeholder=hint, label_visibility="collapsed", key="entity_search", live=True)
    limit = st.session_state.get("entities_listed", _ENTITIES_LISTED)
    if not (entities := library.browse.entities(text, limit=limit)):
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
    if len(entities) == limit:
        with listing, st.container(horizontal=True, vertical_alignment="center"):
            more = {"entities_listed": 2 * limit}
            st.button("Show more", icon=":material/expand_more:", on_click=st.session_state.update, args=(more,))
            among = "that match" if text else f"of {library.browse.counts().entities:,}"
            st.caption(f"These are the {limit:,} most mentioned {among}.")
    with details:
        _show_entity(library, entities[next(iter(event.selection.rows), 0)])


def show_edits(library: Workbench) -> None:
    edits = library.curate.edits()[::-1]
    if not edits:
        st.info("Nothing has been merged, renamed or hidden. Each such edit is listed here, and can be undone.")
    for edit in _page_of(edits, "edits"):
        with st.container(horizontal=True, vertical_alignment="center"):
            if not library.read_only:
                undo, title = partial(library.curate.undo, edit.id), f"Undoing: {edit.summary}"
                _edit_button(library, "Undo", str(edit.id), title, undo, "Undone: {}", icon=":material/undo:")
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
    if once_button("Rename", f"rename_{entity.id}", icon=":material/edit:"):
        _rename(library, entity)
    if once_button("Merge", f"merge_{entity.id}", icon=":material/merge:"):
        _merge(library, entity)
    hide, about = partial(library.curate.hide_entity, entity.id), "Leave it and its relations out of the graph."
    _edit_button(
        library, "Hide", entity.id, f"Hiding “{entity.name}”", hide, icon=":material/visibility_off:", help=about
    )


def _edit_button(
    library: Workbench, label: str, target: str, title: str, change: Callable[[], Edit], done: str = _DONE, **look: Any
) -> None:
    """The edit runs in the background, since it waits its turn behind any indexing. Meanwhile the button rests."""
    jobs = jobs_of(library)
    is_under_way = any(job.title == title for job in jobs.unfinished())
    start = partial(jobs.start, title, _reported(change, done))
    once_button(label, f"edit_{target}", on_click=start, disabled=is_under_way, **look)


def _reported(change: Callable[[], Edit], done: str = _DONE) -> Callable[[Progress], Report]:
    return lambda _: Report(done.format(change().summary))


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
        with action:
            hide, look = partial(library.curate.hide_relation, relation.id), ":material/link_off:"
            _edit_button(library, "Hide relation", relation.id, f"Hiding “{stated}”", hide, type="tertiary", icon=look)


def _page_of[T](rows: list[T], key: str) -> list[T]:
    if len(rows) <= _ROWS_A_PAGE:
        return rows
    pages = -(-len(rows) // _ROWS_A_PAGE)
    first = (st.pagination(pages, key=f"page_{key}") - 1) * _ROWS_A_PAGE
    return rows[first : first + _ROWS_A_PAGE]


@dialog("Rename the entity")
def _rename(library: Workbench, entity: Entity) -> None:
    with st.form("rename", border=False):
        name = st.text_input("New name", entity.name)
        if st.form_submit_button("Save", type="primary"):
            rename = partial(library.curate.rename, entity.id, name)
            done_in_dialog(library, f"Renaming “{entity.name}” to “{name}”", _reported(rename))


@dialog("Merge two entities")
def _merge(library: Workbench, entity: Entity) -> None:
    text = st.text_input(plain(f"Find the entity that “{entity.name}” is another name for"), live=True)
    found = library.browse.entities(text or max(entity.name.split(), key=len), limit=_CANDIDATES + 1)
    labels = {e.id: plain(f"{e.name} ({e.type}, {counted(e.passages, 'passage')})") for e in found if e.id != entity.id}
    if not labels:
        st.caption("No other entity has that in its name." if text else "Type part of its name.")
        return
    into = st.radio("Merge into", list(labels), index=None, format_func=labels.__getitem__)
    if once_button("Merge them", "merge_them", type="primary", disabled=into is None) and into:
        done_in_dialog(library, f"Merging “{entity.name}”", _reported(partial(library.curate.merge, entity.id, into)))
