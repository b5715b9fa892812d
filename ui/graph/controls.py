"""The rows above the picture: what to ask, the stepper, and the popovers that tune and download."""

from collections.abc import Mapping, Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from retrieval.interfaces.markdown import trace_markdown
from retrieval.records.graph import Fact, GraphTrace
from retrieval.text.markdown import inline
from ui.asking import entity_box, question_box
from ui.filters import chip, filter_chips, filter_widgets
from ui.graph.view import TYPES, Asked, ask
from ui.holdings import holdings
from ui.links import to_documents
from ui.network import offline_html
from ui.network.drawing import Drawing
from ui.network.scene import STEPS
from ui.state import bound
from ui.text import plain
from ui.widgets import once_button

_MODES = {"ask": "Ask a question", "connect": "Connect two entities", "entities": "Entities"}
_SIZES = (25, 50, 100, 200, 500, 1_000)
_WHOLE = 20_000


def heading(asked: Asked) -> None:
    view = asked.view
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Knowledge Graph", anchor=False)
        mode = bound("mode", view.mode)
        mode["on_change"] = lambda: asked.switch(st.session_state[mode["key"]])
        st.segmented_control(
            "Mode", list(_MODES), format_func=_MODES.__getitem__, required=True, label_visibility="collapsed", **mode
        )
    if view.mode == "connect":
        _entity_pickers(asked)
    elif view.mode == "ask":
        question_box(view.q, ask)


def stepper(asked: Asked, *, is_reading: bool) -> None:
    labels = {step: f"{number} · {words}" for number, (step, words) in enumerate(STEPS.items(), 1)}
    st.segmented_control(
        "Step",
        list(labels),
        default=asked.view.step,
        format_func=labels.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound("step", asked.view.step, version=is_reading, node=None, edge=None),
    )


def filter_popover(asked: Asked) -> None:
    held = holdings(asked.library)
    with st.popover("Filters", icon=":material/filter_alt:"), st.container(width=400):
        filter_widgets(held, asked.filters)
        for field, label in TYPES.items() if asked.view.mode != "entities" else ():
            counts, chosen = getattr(held.facets, field), getattr(asked.options, field)
            _type_picker(field, label, counts, chosen, held.version[1])


def tuning_popover(asked: Asked) -> None:
    view, options = asked.view, asked.options
    with st.popover("Tune", icon=":material/tune:"), st.container(width=320):
        st.slider("Hops", 1, 4, help="How far the sub-graph reaches from the seeds.", **bound("hops", options.hops))
        if view.mode == "ask":
            st.slider("Starting points", 1, 50, help="The most seeds.", **bound("max_seeds", options.max_seeds))
            destinations = bound("destinations", options.destinations)
            st.slider("Destinations", 0, 30, help="The hottest entities that get a path.", **destinations)
        damping_help = "PageRank's damping: the share of heat that moves on at each step."
        st.slider("How far heat spreads", 0.01, 0.95, help=damping_help, **bound("damping", options.damping))
        st.select_slider(
            "Entities drawn",
            sorted({*_SIZES, _WHOLE, view.size}),
            format_func=lambda size: "All" if size == _WHOLE else f"{size:,}",
            help="The hottest. Every path is drawn as well.",
            **bound("size", view.size),
        )
        st.toggle("Draw passages", help="Heat flows through passages too.", **bound("passages", view.passages))


def download_popover(asked: Asked, trace: GraphTrace, drawing: Drawing) -> None:
    chosen, conditions, objection = asked.chosen(trace), asked.conditions(trace), asked.objection

    def page() -> str:
        return offline_html(trace, drawing, chosen=chosen, conditions=conditions, objection=objection)

    def markdown(facts: Sequence[Fact], short_answer: str | None) -> str:
        hops = (step for fact in facts for step in fact.steps if objection(step))
        objected = dict.fromkeys(f"{step.from_name} to {step.to_name}: {objection(step)}" for step in hops)
        shown = {"facts": facts, "short_answer": short_answer, "notices": (*trace.notices, *conditions, *objected)}
        return f"# {inline(trace.question)}\n\n{trace_markdown(trace.model_copy(update=shown))}\n"

    files = {"Network, as a page that works offline": ("network.html", "text/html", page)}
    if chosen:
        answer = trace.short_answer if chosen[0].answers else None
        files["The open path, with its sentences"] = "path.md", "text/markdown", lambda: markdown(chosen, answer)
    files |= {
        "All facts, as Markdown": ("facts.md", "text/markdown", lambda: markdown(trace.facts, trace.short_answer)),
        "Trace, as JSON": ("trace.json", "application/json", lambda: trace.model_dump_json(indent=2)),
    }
    with st.popover("Download", icon=":material/download:"):
        for label, (name, mime, content) in files.items():
            st.download_button(label, content, f"hoplight-{name}", mime, on_click="ignore", type="tertiary")


def chips(asked: Asked) -> DeltaGenerator:
    """Everything that restricts or steers the search, each removable. Gives the row, for the result to add to."""
    held = holdings(asked.library)
    with (row := st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="chips")):
        filter_chips(held, asked.filters)
        for field, value, words in asked.steering() if asked.view.mode != "entities" else ():
            chip(
                words, f"{field}_{value}", {field: [other for other in getattr(asked.options, field) if other != value]}
            )
        if not asked.options.focus:
            chip("All documents, whichever the question names", "no_focus", {"focus": None})
        _selection(asked)
        _undo_offer(asked)
    return row


def _selection(asked: Asked) -> None:
    if selection := asked.view.selection:
        for id_ in selection:
            chip(f"Selected: {asked.name(id_)}", f"selected_{id_}", {"selection": [i for i in selection if i != id_]})
        link = to_documents("", asked.carried(selection))
        link.show("Search the documents by these", ":material/library_books:", "They become its filters.")


def _undo_offer(asked: Asked) -> None:
    library, hidden = asked.library, st.session_state.get("hidden_relation")
    if hidden is None or hidden not in library.curate.edits():
        return
    if once_button(plain(f"{hidden.summary}. Undo"), f"offer_undo_{hidden.id}", icon=":material/undo:"):
        library.curate.undo(hidden.id)
        st.rerun()


def _entity_pickers(asked: Asked) -> None:
    view = asked.view
    with st.container(horizontal=True, vertical_alignment="center"):
        entity_box(
            asked.library, asked.filters, "From", lambda id_: asked.switch("connect", start=id_), asked.name(view.start)
        )
        entity_box(
            asked.library, asked.filters, "To", lambda id_: asked.switch("connect", end=id_), asked.name(view.end)
        )
        st.selectbox(
            "Paths",
            range(1, 11),
            format_func=lambda count: f"Best {count}",
            label_visibility="collapsed",
            width=110,
            **bound("count", view.count),
        )


def _type_picker(field: str, label: str, counts: Mapping[str, int], chosen: tuple[str, ...], revision: int) -> None:
    st.multiselect(
        label,
        list(dict.fromkeys([*chosen, *counts])),
        format_func=lambda name: f"{name} ({counts.get(name, 0):,})",
        placeholder="Any",
        select_all=False,
        **bound(field, chosen, version=revision),
    )
