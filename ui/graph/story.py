"""The panel beside the picture: each step of the search in words."""

import streamlit as st

from retrieval.records.graph import GraphTrace
from ui.graph.paths import tell_paths
from ui.graph.view import Asked
from ui.state import update
from ui.text import citation_html, counted, percent, plain, text_html

_REASONS = {"named": "named in the question", "matched": "close to the question", "pinned": "chosen by you"}
_HOTTEST_LISTED = 10


def tell_step(asked: Asked, trace: GraphTrace) -> None:
    tellers = {"seeds": _seeds, "subgraph": _subgraph, "heat": _heat, "paths": tell_paths}
    tellers[asked.view.step](asked, trace)


def _seeds(asked: Asked, trace: GraphTrace) -> None:
    st.subheader("Starting points", anchor=False, help="Seeds: where personalised PageRank restarts.")
    st.caption("The search starts at the entities that the question names or resembles.")
    for seed in trace.seeds:
        _entity_row(seed.id, f"**{plain(seed.name)}** :gray[· {_REASONS[seed.reason]}]")
    for label, texts in (("Entities", trace.sub_queries.entities), ("Topics", trace.sub_queries.topics)):
        if texts:
            st.html(text_html(f"{label} looked up: {' · '.join(texts)}", "hl-muted"))


def _subgraph(asked: Asked, trace: GraphTrace) -> None:
    st.subheader(
        "Sub-graph", anchor=False, help="Each relation weighs the cosine between its sentence and the question."
    )
    st.caption(
        f"What is relevant within {counted(trace.options.hops, 'hop')} of the starting points. "
        "The closer a relation's sentence is to the question, the more it weighs."
    )
    with st.container(horizontal=True):
        for label, items in (("Entities", trace.nodes), ("Relations", trace.edges), ("Passages", trace.passages)):
            st.metric(label, f"{len(items):,}")
    st.markdown("**The sentences that weigh most**")
    heaviest = {edge.description: edge for edge in sorted(trace.edges, key=lambda edge: -edge.similarity)[:50]}
    for edge in list(heaviest.values())[:4]:
        st.html(text_html(edge.description, "hl-quote") + citation_html(edge.citation))


def _heat(asked: Asked, trace: GraphTrace) -> None:
    st.subheader("Heat", anchor=False, help=f"Personalised PageRank, with damping {trace.options.damping:g}.")
    st.caption(
        "Heat flows out from the starting points and the best-matching passages, and gathers where routes meet. "
        "These got the most, without being starting points."
    )
    seeds = {seed.id for seed in trace.seeds}
    hottest = [node for node in trace.nodes if node.id not in seeds][:_HOTTEST_LISTED]
    for node in hottest:
        badge = " :primary-badge[destination]" if node.id in trace.destinations else ""
        _entity_row(node.id, f"**{plain(node.name)}** :gray[· {percent(node.heat)}]{badge}")


def _entity_row(entity_id: str, label: str) -> None:
    changes = {"node": entity_id, "edge": None}
    st.button(label, key=f"row_entity_{entity_id}", width="stretch", on_click=update, kwargs=changes)
