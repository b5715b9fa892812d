"""The page's two pictures, each with its panel: a search's trace, and the library at a glance."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from retrieval.errors import HoplightError
from retrieval.records.graph import GraphTrace
from ui.ask.view import chat_of
from ui.asking import focus_choices, questions_to_click, show_failure, show_notices
from ui.background import Job, job_for, watch
from ui.evidence import evidence_button
from ui.filters import chip, nothing_found
from ui.graph import controls
from ui.graph.inspector import inspect
from ui.graph.story import tell_step
from ui.graph.view import NOTHING_CHOSEN, Asked, ask
from ui.holdings import holdings
from ui.judging.answers import judge_answer
from ui.judging.controls import keep_view
from ui.links import KNOWLEDGE_GRAPH, Link, current_parameters, to_graph
from ui.network.argument import conclusion_html
from ui.network.component import show_network
from ui.network.conclusion import Conclusion, Evidence
from ui.network.drawing import Drawing, draw
from ui.network.scene import Scene, open_routes, overview_scene, trace_scene
from ui.network.slides import talk
from ui.state import remembered, update
from ui.widgets import once_button

_OVERVIEW_SIZE = 70
_AGREED = "long_reading_agreed"


def show_trace(asked: Asked, steps: DeltaGenerator, tools: DeltaGenerator, chips: DeltaGenerator) -> None:
    """The heat is drawn at once. The answer and its path take its place when they have been read."""
    library, view = asked.library, asked.view
    search = (view.mode, view.q, view.start, view.end, view.count, asked.filters, asked.options)
    trace = remembered(library, "trace", search, lambda: _search(asked), "Searching the graph")
    job, has_ended, failure = None, True, None
    if view.mode == "ask":
        # Never from the URL: opening a link must not start hours of reading.
        go_ahead = st.session_state.get(_AGREED) == (library.name, view.q, asked.filters)
        job, has_ended = job_for(library, "trace", (search, go_ahead), partial(_read, asked, go_ahead), go_ahead)
        try:
            trace = job.outcome.result() if has_ended else trace
        except HoplightError as error:
            failure = error
    if not has_ended and "step" not in view.model_fields_set:
        asked = replace(asked, view=view.model_copy(update={"step": "heat"}))
    with steps:
        controls.stepper(asked, is_reading=not has_ended)
    if trace.focus:
        with chips:
            chip(f"Only the documents on {trace.focus.label}", "focus", {"focus": False, **NOTHING_CHOSEN})
    conclusion = Conclusion.of(trace)
    with st.container(key="notices"):
        show_notices(trace.notices if has_ended else ())
        focus_choices(trace.focus, "graph", lambda id_: update(books=id_, **NOTHING_CHOSEN))
        if view.mode == "ask" and library.overview.is_overview_question(view.q, asked.filters):
            _offer_summary(asked)
    if has_ended and not (trace.nodes or trace.facts or trace.short_answer or trace.closest or failure):
        nothing_found(holdings(library), asked.filters, trace.emptied_by, "No entity matches. Try other words.")
        return
    drawn = (search, has_ended and job, view.size, view.passages)
    drawing = _drawn(asked, drawn, lambda: trace_scene(trace, view.size, passages=view.passages))
    with tools:
        controls.download_popover(asked, trace, drawing)
    with st.container(key="result", gap="xsmall"):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            if job and not has_ended:
                watch(job, "Reading for the answer")
            elif failure:
                agreed = {_AGREED: (library.name, view.q, asked.filters)}
                show_failure(failure, "graph", lambda: st.session_state.update(agreed))
            else:
                st.html(conclusion_html(conclusion))
            if conclusion.last_reading:
                evidence_button(library, trace.question, Evidence.of(conclusion.last_reading), "graph")
        with _picture_and_panel(asked, drawing, trace):
            if not inspect(asked, trace.question, trace):
                tell_step(asked, trace)
    with st.container(horizontal=True, vertical_alignment="center"):
        if cited := [edge for fact in (*trace.paths, *trace.facts) for step in fact.steps for edge in step.told]:
            whole = asked.passages_of(trace.question, cited)
            whole.show("Passages behind the whole result", ":material/library_books:")
        keep_view(library, trace.question, KNOWLEDGE_GRAPH, current_parameters(), trace)
        if job and has_ended and not failure:
            judge_answer(library, view.q, trace, asked.filters, "graph")


def show_overview(asked: Asked) -> None:
    library, filters = asked.library, asked.filters
    drawing = _drawn(asked, filters, lambda: overview_scene(*library.browse.key_entities(_OVERVIEW_SIZE, filters)))
    if not drawing["nodes"]:
        nothing_found(holdings(library), filters, (), "No entities were found in these documents.")
        return
    with _picture_and_panel(asked, drawing):
        if inspect(asked, ""):
            return
        if asked.view.mode == "connect":
            st.subheader("Connect two entities", anchor=False)
            st.caption("Pick two above, or click one in the picture. Hoplight finds the best paths between them.")
        else:
            st.subheader("Try a question", anchor=False)
            st.caption("The picture shows what this library is about. Click an entity to read about it, or ask:")
            questions_to_click(library, ask)


def _offer_summary(asked: Asked) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.info("This question asks for an overview, which no single path can give.", icon=":material/summarize:")
        if once_button("Get a summary on Ask", "summary", type="primary"):
            chat_of(asked.library).ask(asked.view.q)
            Link("ask", to_graph("", asked.filters).parameters).open()


def _search(asked: Asked) -> GraphTrace:
    view = asked.view
    if view.mode == "connect":
        # An end that cannot be found is refused by its name.
        found = asked.library.browse.entities_by_id([view.start, view.end], asked.filters)
        start, end = (end if end in found else asked.name(end) for end in (view.start, view.end))
        return asked.library.connect(start, end, asked.filters, asked.options, view.count)
    # With no LLM, which would be slower, and be paid twice.
    unread = asked.options.model_copy(update={"answer": False})
    return asked.library.with_settings(llm="none").graph(view.q, asked.filters, unread)


def _read(asked: Asked, go_ahead: bool, job: Job[GraphTrace]) -> GraphTrace:
    options = asked.options.model_copy(update={"go_ahead": go_ahead})
    return asked.library.graph(asked.view.q, asked.filters, options, progress=job.report)


def _drawn(asked: Asked, key: Hashable, scene: Callable[[], Scene]) -> Drawing:
    return remembered(asked.library, "drawing", key, lambda: draw(scene()), "Drawing")


def _picture_and_panel(asked: Asked, drawing: Drawing, trace: GraphTrace | None = None) -> DeltaGenerator:
    """Shows the picture, and gives the panel beside it."""
    view = asked.view
    step, chosen = (view.step, asked.chosen(trace)) if trace else ("heat", [])
    routes = open_routes(Conclusion.of(trace), chosen) if trace else []
    slides = talk(trace, chosen, asked.objection) if trace and routes else None
    picture, panel = st.columns([16, 9] if trace else [2, 1])
    with picture:
        selected = view.node or view.edge
        show_network(
            drawing, asked.pick, step=step, route=routes, selected=selected, ringed=view.selection, talk=slides
        )
    # A new key gives a new panel, scrolled to its top.
    return panel.container(key=f"panel_{drawing['id']}{step}{view.path}{view.node}{view.edge}", gap="xsmall")
