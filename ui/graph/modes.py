"""The page's three pictures, each with its panel: a trace, chains of passages, and the library at a glance."""

from collections.abc import Callable, Hashable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from retrieval.records.graph import GraphTrace
from retrieval.records.search import SearchOptions
from ui.asking import questions_to_click, show_notices
from ui.filters import nothing_found
from ui.graph import controls
from ui.graph.inspector import inspect
from ui.graph.story import tell_chains, tell_step
from ui.graph.view import Asked, ask, pick
from ui.holdings import holdings
from ui.judging.controls import keep_view
from ui.links import KNOWLEDGE_GRAPH, current_parameters
from ui.network.component import show_network
from ui.network.drawing import Drawing, draw
from ui.network.scene import Scene, chains_scene, overview_scene, trace_scene
from ui.state import read, remembered

_OVERVIEW_SIZE = 70


def show_trace(asked: Asked, tools: DeltaGenerator) -> None:
    library, view = asked.library, asked.view
    search = (view.mode, view.q, view.start, view.end, view.count, asked.filters, asked.options)
    trace = remembered(library, "trace", search, lambda: _search(asked), "Searching the graph")
    with st.container(key="notices"):
        show_notices(trace.notices)
    if not trace.nodes and not trace.facts:
        nothing_found(holdings(library), asked.filters, trace.emptied_by, "No entity matches. Try other words.")
        return
    drawing = _drawn(
        asked, (search, view.size, view.passages), lambda: trace_scene(trace, view.size, passages=view.passages)
    )
    with tools:
        controls.download_popover(trace, drawing)
    with _picture_and_panel(asked, drawing, view.step):
        if not inspect(asked, trace.question, trace):
            tell_step(asked, trace)
    with st.container(horizontal=True, vertical_alignment="center"):
        if cited := [citation for fact in (*trace.paths, *trace.facts) for citation in fact.sources]:
            asked.passages_of(trace.question, cited).show(
                "Passages behind the whole result", ":material/library_books:"
            )
        keep_view(library, trace.question, KNOWLEDGE_GRAPH, current_parameters(), trace)


def show_chains(asked: Asked) -> None:
    library, view = asked.library, asked.view
    options = read(SearchOptions).model_copy(update={"strategy": "multihop"})
    search = (view.q, asked.filters, options)
    result = remembered(library, "chains", search, lambda: library.search(*search), "Following chains")
    with st.container(key="notices"):
        show_notices(result.notices)
    if not result.chains:
        nothing_found(holdings(library), asked.filters, result.emptied_by, "No chain was found. Try other words.")
        return
    cited = list(dict.fromkeys(link.citation.passage_id for chain in result.chains for link in chain.links))
    drawing = _drawn(
        asked,
        search,
        lambda: chains_scene(view.q, result.chains, library.browse.passage_entities(cited, asked.filters)),
    )
    with _picture_and_panel(asked, drawing):
        if not inspect(asked, view.q):
            tell_chains(asked, result.chains)
    keep_view(library, view.q, KNOWLEDGE_GRAPH, current_parameters())


def show_overview(asked: Asked) -> None:
    library, filters = asked.library, asked.filters
    drawing = _drawn(asked, filters, lambda: overview_scene(*library.browse.key_entities(_OVERVIEW_SIZE, filters)))
    if not drawing["nodes"]:
        nothing_found(holdings(library), filters, (), "No entities were found in these documents.")
        return
    with _picture_and_panel(asked, drawing, "heat"):
        if inspect(asked, ""):
            return
        if asked.view.mode == "connect":
            st.subheader("Connect two entities", anchor=False)
            st.caption("Pick two above, or click one in the picture. Hoplight finds the best paths between them.")
        else:
            st.subheader("Try a question", anchor=False)
            st.caption("The picture shows what this library is about. Click an entity to read about it, or ask:")
            questions_to_click(library, ask)


def _search(asked: Asked) -> GraphTrace:
    view = asked.view
    if view.mode == "connect":
        return asked.library.connect(view.start, view.end, asked.filters, asked.options, view.count)
    return asked.library.graph(view.q, asked.filters, asked.options)


def _drawn(asked: Asked, key: Hashable, scene: Callable[[], Scene]) -> Drawing:
    return remembered(asked.library, "drawing", key, lambda: draw(scene()), "Drawing")


def _picture_and_panel(asked: Asked, drawing: Drawing, step: str = "paths") -> DeltaGenerator:
    """Shows the picture, and gives the panel beside it."""
    view = asked.view
    picture, panel = st.columns([2, 1])
    with picture:
        show_network(drawing, pick, step=step, route=view.path, selected=view.node or view.edge)
    # A new key gives a new panel, scrolled to its top.
    return panel.container(key=f"panel_{step}{view.path}{view.node}{view.edge}", gap="xsmall")
