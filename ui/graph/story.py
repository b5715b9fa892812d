"""The panel beside the picture: each step of the search in words, ending with the paths and their sentences."""

from collections.abc import Sequence

import streamlit as st

from retrieval.records.graph import Fact, GraphTrace, Hop
from retrieval.records.search import Chain
from ui.chains import chain_html, chain_in_brief
from ui.graph.view import Asked
from ui.judging.controls import grade_and_keep
from ui.network.scene import global_facts
from ui.state import update
from ui.text import citation_html, counted, hop_html, link_words, percent, plain, shortened, text_html

_REASONS = {"named": "named in the question", "matched": "close to the question", "pinned": "chosen by you"}
_HOTTEST_LISTED = 10


def tell_step(asked: Asked, trace: GraphTrace) -> None:
    tellers = {"seeds": _seeds, "subgraph": _subgraph, "heat": _heat, "paths": _paths}
    tellers[asked.view.step](asked, trace)


def tell_chains(asked: Asked, chains: Sequence[Chain]) -> None:
    numbered = {str(number): chain for number, chain in enumerate(chains, 1)}
    if chosen := numbered.get(asked.view.path):
        _route_switch(list(numbered), asked.view.path)
        st.html(chain_html(chosen))
        carried = asked.passages_of(asked.view.q, [link.citation for link in chosen.links])
        carried.show("Passages behind this chain", ":material/library_books:")
        return
    st.subheader("Chains", anchor=False, help="The multi-hop strategy of the Document Library.")
    st.caption("Each passage names a bridge entity, which leads to the next passage.")
    for number, chain in numbered.items():
        _route_row(number, f":primary-badge[**{number}**] {chain_in_brief(chain)}")


def _seeds(asked: Asked, trace: GraphTrace) -> None:
    st.subheader("Starting points", anchor=False, help="Seeds: where personalised PageRank restarts.")
    st.caption("The search starts at the entities that the question names or resembles.")
    for seed in trace.seeds:
        _entity_row(seed.id, f"**{plain(seed.name)}** :gray[· {_REASONS[seed.reason]}]")
    for label, texts in (("Entities", trace.sub_queries.entities), ("Themes", trace.sub_queries.themes)):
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


def _paths(asked: Asked, trace: GraphTrace) -> None:
    found = global_facts(trace)
    if chosen := next((fact for fact in (*trace.paths, *found) if fact.id == asked.view.path), None):
        _route_switch([path.id for path in trace.paths], chosen.id)
        _fact(asked, trace, chosen)
        return
    st.subheader("Paths", anchor=False, help="The cheapest routes, by Dijkstra. A hop costs less the more it weighs.")
    if not trace.paths:
        st.caption("No path was found. More hops or fewer filters may give one.")
    elif asked.view.path:
        st.caption("The path that was chosen is no longer in this result. These are.")
    else:
        st.caption("Choose one to read the sentence behind each hop.")
    for number, path in enumerate(trace.paths, 1):
        _route_row(path.id, f":primary-badge[**{number}**] {_in_brief(path)}")
    if found:
        st.subheader(
            "Found by theme", anchor=False, help="Global search: relations whose sentences match the question."
        )
    for fact in found:
        sentence = plain(shortened(fact.steps[0].edge.description, 130))
        _route_row(fact.id, f"{_in_brief(fact)}  \n:gray[{sentence}]")


def _entity_row(entity_id: str, label: str) -> None:
    changes = {"node": entity_id, "edge": None}
    st.button(label, key=f"row_entity_{entity_id}", width="stretch", on_click=update, kwargs=changes)


def _route_row(route_id: str, label: str) -> None:
    st.button(label, key=f"row_path_{route_id}", width="stretch", on_click=update, kwargs={"path": route_id})


def _route_switch(route_ids: Sequence[str], chosen: str) -> None:
    """The way back to the list, and on to any other route."""
    with st.container(horizontal=True, gap="xxsmall", key="switch"):
        st.button("All", icon=":material/arrow_back:", on_click=update, kwargs={"path": None})
        for number, id_ in enumerate(route_ids, 1):
            st.button(
                str(number), type="primary" if id_ == chosen else "secondary", on_click=update, kwargs={"path": id_}
            )


def _fact(asked: Asked, trace: GraphTrace, fact: Fact) -> None:
    st.html(text_html(_why(fact), "hl-muted"))
    for number, step in enumerate(fact.steps):
        with st.container(border=True, gap=None, key=f"hop_{number}"):
            st.html(_hop_html(step))
            cited = [edge.citation for edge in step.told]
            asked.passages_of(trace.question, cited).show("Passages behind this hop", ":material/arrow_outward:")
    if fact.hops > 1:
        whole = asked.passages_of(trace.question, fact.sources)
        whole.show("Passages behind the whole path", ":material/library_books:")
    with st.container(key="actions_fact"):
        grade_and_keep(asked.library, trace.question, fact, key=f"fact_{fact.id}")


def _in_brief(fact: Fact) -> str:
    pieces = [f"**{plain(fact.nodes[0])}**"]
    for step in fact.steps:
        name = plain(step.to_name)
        link = plain(link_words(step.edge.type, step.edge.directed, step.forward)) if step.edge.directed else "—"
        pieces += [f":gray[{link}]", f"**{name}**" if step is fact.steps[-1] else name]
    return " ".join(pieces)


def _hop_html(step: Hop) -> str:
    edges = step.told
    return "".join(hop_html(step.from_name, step.to_name, edge, forward=edge.source == step.from_id) for edge in edges)


def _why(fact: Fact) -> str:
    match = f"Similarity to the question: {fact.semantic_score:.2f}."
    if fact.kind == "global":
        return f"Why this fact: its sentence matches a theme of the question. {match}"
    if fact.connects_named:
        return f"Why this path: it joins two entities that you asked about. {match}"
    heat = percent(fact.ppr_score)
    return f"Why this path: it is the best way to {fact.nodes[-1]}, which has {heat} of the heat. {match}"
