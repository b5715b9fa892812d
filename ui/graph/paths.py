"""The panel's last step: the open path as an argument, hop by hop, and the others to choose from."""

from collections.abc import Sequence

import streamlit as st

from retrieval.records.graph import Fact, GraphTrace, Strength
from ui.evidence import show_evidence
from ui.graph.view import ALL_PATHS, Asked
from ui.judging.controls import grade_and_keep
from ui.links import current_parameters
from ui.network.argument import STRENGTHS, hop_html, is_worded, reason_html
from ui.network.conclusion import Conclusion
from ui.network.scene import global_facts
from ui.state import update
from ui.text import link_words, percent, plain, shortened, text_html
from ui.widgets import copy_button, once_button

_BADGES: dict[Strength, str] = {"stated": "primary", "suggested": "orange", "weak": "gray"}
_HELP = "The cheapest routes, by Dijkstra. A hop costs less when a sentence states it, and fits the question."


def tell_paths(asked: Asked, trace: GraphTrace) -> None:
    chosen, numbers = asked.chosen(trace), {path.id: number for number, path in enumerate(trace.paths, 1)}
    conclusion = Conclusion.of(trace)
    if not (asked.view.path and chosen):
        with st.container(key="evidence_graph", gap="xsmall"):
            show_evidence(asked.library, trace.question, conclusion, asked.filters, "graph")
    if trace.paths or not (conclusion.fan or conclusion.closest):
        _switch(numbers, chosen, "Result" if conclusion.fan else "All")
    if not (trace.paths or conclusion.fan or conclusion.closest):
        st.caption("No path was found. More hops or fewer filters may give one.")
    if asked.view.path not in ("", ALL_PATHS, *(fact.id for fact in chosen)):
        st.warning("The path that was chosen is no longer in this result.", icon=":material/link_off:")
    for fact in chosen:
        with st.container(key=f"open_{fact.id}", gap="xsmall"):
            _row(fact, numbers, ALL_PATHS)
            _argument(asked, trace, fact)
    # The paths from the parts of a fan say again what its rows do.
    others = [path for path in trace.paths if path not in chosen and not (conclusion.fan and path.answers)]
    groups = {
        "Other paths" if chosen or conclusion.fan else "": [path for path in others if path.strength != "weak"],
        "Weak links": [path for path in others if path.strength == "weak"],
        "Found by topic": [fact for fact in global_facts(trace) if fact not in chosen],
    }
    for heading, facts in groups.items():
        if heading and facts:
            st.html(text_html(heading, "hl-heading"))
        for fact in facts:
            _row(fact, numbers, fact.id)


def _switch(numbers: dict[str, int], chosen: Sequence[Fact], whole: str) -> None:
    open_ids = {fact.id for fact in chosen} or {ALL_PATHS}
    with st.container(horizontal=True, vertical_alignment="center", gap="xxsmall", key="switch"):
        st.subheader("Paths", anchor=False, help=_HELP, width="content")
        for id_, label in {**numbers, ALL_PATHS: whole}.items() if numbers else ():
            st.button(
                str(label),
                f"switch_{id_}",
                type="primary" if id_ in open_ids else "secondary",
                on_click=update,
                kwargs={"path": id_},
            )


def _row(fact: Fact, numbers: dict[str, int], leads_to: str) -> None:
    pieces = [f":{_BADGES[fact.strength]}-badge[**{numbers[fact.id]}**]"] if fact.id in numbers else []
    pieces.append(f"**{plain(fact.nodes[0])}**")
    for step in fact.steps:
        link = link_words(step.edge.wording, step.edge.directed, step.forward) if is_worded(step.edge) else "—"
        name = plain(step.to_name)
        pieces += [f":gray[{plain(link)}]", f"**{name}**" if step is fact.steps[-1] else name]
    if leads_to != ALL_PATHS:
        pieces.append(f":{_BADGES[fact.strength]}[·\N{NO-BREAK SPACE}{STRENGTHS[fact.strength].lower()}]")
        if fact.id not in numbers:
            pieces.append(f" \n:gray[{plain(shortened(fact.steps[0].edge.description, 130))}]")
    st.button(" ".join(pieces), f"row_path_{fact.id}", width="stretch", on_click=update, kwargs={"path": leads_to})


def _argument(asked: Asked, trace: GraphTrace, fact: Fact) -> None:
    st.html(reason_html(fact))
    for number, step in enumerate(fact.steps):
        with st.container(gap=None, key=f"step_{fact.id}_{number}"):
            st.html(hop_html(fact, number, Conclusion.of(trace), asked.objection))
            asked.passages_of(trace.question, step.told).show("Passages behind this hop", ":material/arrow_outward:")
    with st.container(key=f"tools_{fact.id}", gap="xsmall"):
        st.html(text_html(_why(fact), "hl-muted"))
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            copy_button(f"{fact.text}\n{STRENGTHS[fact.strength]}: {fact.reason}", "Copy with sources")
            for step in fact.steps[:-1]:
                if step.to_id not in asked.ends(trace):
                    once_button(
                        plain(f"Leave out {shortened(step.to_name, 30)}"),
                        f"around_{fact.id}_{step.to_id}",
                        help="Search again without it, to see whether there is another way.",
                        on_click=asked.steer,
                        args=("excluded", step.to_id),
                    )
        if fact.hops > 1:
            whole = asked.passages_of(trace.question, [edge for step in fact.steps for edge in step.told])
            whole.show("Passages behind the whole path", ":material/library_books:")
        reopening = current_parameters() | {"path": [fact.id]}
        grade_and_keep(asked.library, trace.question, fact, f"fact_{fact.id}", reopening)


def _why(fact: Fact) -> str:
    if fact.kind == "global":
        return "Why this fact: its sentence matches a topic of the question."
    if fact.answers:
        return "Why this path: it leads from what you asked about to the answer."
    if fact.connects_named:
        return "Why this path: it joins two entities that you named or pinned."
    return f"Why this path: it is the best way to {fact.nodes[-1]}, which has {percent(fact.ppr_score)} of the heat."
