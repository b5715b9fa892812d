"""What is known about the entity, passage or relation that was clicked, and what can be done with it."""

from collections import Counter

import streamlit as st

from retrieval.records.documents import Passage
from retrieval.records.graph import Entity, GraphTrace, Relation
from ui.graph.view import NOTHING_CHOSEN, Asked
from ui.network.scene import QUESTION
from ui.shell import showing_errors
from ui.state import update
from ui.text import bars_html, citation_html, counted, hop_html, percent, quote_html, text_html

_LISTED = 5
_SOURCES_READ = 500


def inspect(asked: Asked, question: str, trace: GraphTrace | None = None) -> bool:
    """False when nothing is chosen. Without a trace, there is no heat to explain and no search to steer."""
    view, browse = asked.view, asked.library.browse
    if not view.node and not view.edge:
        return False
    with st.container(key="inspector", gap="xsmall"):
        st.button(
            "Back", icon=":material/arrow_back:", type="tertiary", on_click=update, kwargs={"node": "", "edge": ""}
        )
        if view.node == QUESTION:
            st.html(text_html(question, "hl-title"))
        elif entity := browse.entities_by_id([view.node], asked.filters).get(view.node):
            _entity(asked, question, entity, trace)
        elif passage := browse.passages([view.node]).get(view.node):
            _passage(asked, question, passage, trace)
        elif relations := _relations_beside(asked, view.edge):
            _relations(asked, question, relations, trace)
        else:
            st.info("What was chosen is no longer in this library, or the filters leave it out.")
    return True


def _entity(asked: Asked, question: str, entity: Entity, trace: GraphTrace | None) -> None:
    heat = next((node.heat for node in trace.nodes if node.id == entity.id), None) if trace else None
    facts = [
        entity.type,
        f"in {counted(entity.passages, 'passage')}",
        *([f"{percent(heat)} of the heat"] if heat else []),
    ]
    aliases = [f"also {', '.join(entity.aliases[:_LISTED])}"] if entity.aliases else []
    st.html(text_html(entity.name, "hl-title") + text_html(" · ".join([*facts, *aliases]), "hl-muted"))
    if entity.description_source:
        st.html(quote_html(entity.description, [entity.name]) + citation_html(entity.description_source))
    carried = asked.passages_naming(question or entity.name, entity.id)
    carried.show("Passages that mention it", ":material/library_books:")
    with st.container(horizontal=True, gap="xsmall", key="actions"):
        if trace:
            _steering(asked, entity.id)
        else:
            changes = {"mode": None, "q": entity.name, "pinned": entity.id, **NOTHING_CHOSEN}
            st.button("Start here", icon=":material/play_arrow:", on_click=update, kwargs=changes)
        _connecting(asked, entity.id)
    if trace:
        _heat_sources(trace, entity.id)
    _sources(asked, entity)


def _connecting(asked: Asked, entity_id: str) -> None:
    view = asked.view
    completes = view.mode == "connect" and view.start not in ("", entity_id) and not view.end
    ends = {"end": entity_id} if completes else {"start": entity_id, "end": ""}
    st.button(
        "Connect to this" if completes else "Connect",
        help="Find the best paths between it and another entity.",
        on_click=update,
        kwargs={"mode": "connect", **ends, **NOTHING_CHOSEN},
    )


def _steering(asked: Asked, entity_id: str) -> None:
    actions = {
        "expanded": ("Expand", "Collapse", "Draw all of its neighbours."),
        "pinned": ("Pin", "Unpin", "Make it a starting point: a seed."),
        "excluded": ("Leave out", "Put back", "Search again without it, so that paths go another way."),
    }
    if asked.view.mode == "connect":
        del actions["pinned"]
    for field, (do, undo, tip) in actions.items():
        # An entity is pinned or left out, never both.
        changes: dict[str, object] = {
            other: [id_ for id_ in getattr(asked.options, other) if id_ != entity_id]
            for other in actions
            if other == field or "excluded" in (field, other)
        }
        is_done = entity_id in getattr(asked.options, field)
        if not is_done:
            changes[field] = (*getattr(asked.options, field), entity_id)
        if field == "excluded":
            changes |= NOTHING_CHOSEN
        st.button(undo if is_done else do, help=tip, on_click=update, kwargs=changes)


def _heat_sources(trace: GraphTrace, node_id: str) -> None:
    if sources := trace.heat_sources(node_id)[:_LISTED]:
        places = {node.citation.passage_id: node.citation for node in trace.passages}
        rows = []
        for source in sources:
            place = places[source.id] if source.kind == "passage" else None
            name = f"Passage: {(place.original_document, *place.headings)[-1]}" if place else source.name
            rows.append((name, source.share, f"{source.share:.0%}"))
        st.html(text_html("Where its heat came from", "hl-heading") + bars_html(rows))


def _sources(asked: Asked, entity: Entity) -> None:
    filters = asked.filters.model_copy(update={"entities": (entity.id,)})
    passages, _ = asked.library.browse.filtered_passages(filters, _SOURCES_READ)
    places = Counter(" · ".join([*passage.headings[:1], passage.original_document]) for passage in passages)
    rows = [(place, count / len(passages), str(count)) for place, count in places.most_common(_LISTED)]
    st.html(text_html("Where it is mentioned most", "hl-heading") + bars_html(rows))


def _passage(asked: Asked, question: str, passage: Passage, trace: GraphTrace | None) -> None:
    st.html(citation_html(passage.citation) + text_html(passage.content))
    asked.passages_of(question, [passage.citation]).show("Passages of its section", ":material/library_books:")
    if trace:
        _heat_sources(trace, passage.id)


def _relations_beside(asked: Asked, relation_id: str) -> list[Relation]:
    """The relation, then the others between the same two entities, as far as the filters allow."""
    if not (chosen := asked.library.browse.relation(relation_id)):
        return []
    around = asked.library.browse.relations_of(chosen.source, asked.filters)
    between = [relation for relation in around if chosen.target in (relation.source, relation.target)]
    return sorted(between, key=lambda relation: relation.id != chosen.id)


def _relations(asked: Asked, question: str, relations: list[Relation], trace: GraphTrace | None) -> None:
    library = asked.library
    ends = library.browse.entities_by_id([relations[0].source, relations[0].target], asked.filters)
    similarities = {edge.id: edge.similarity for edge in trace.edges} if trace else {}
    for number, relation in enumerate(relations[:_LISTED]):
        if number == 1:
            st.html(text_html(f"{counted(len(relations) - 1, 'more relation')} between the two", "hl-heading"))
        source, target = ends[relation.source].name, ends[relation.target].name
        figures = f"Confidence {relation.confidence:.2f}"
        if relation.id in similarities:
            figures += f" · similarity to the question {similarities[relation.id]:.2f}"
        st.html(hop_html(source, target, relation, forward=True) + text_html(figures, "hl-muted"))
        with st.container(horizontal=True, vertical_alignment="center"):
            carried = asked.passages_of(question or f"{source} {target}", [relation.citation])
            carried.show("Passages behind this hop", ":material/arrow_outward:")
            tip = "Hide this relation from every search of this library. It can be undone."
            if st.button(
                "Hide as wrong", f"hide_{relation.id}", tip, type="tertiary", icon=":material/visibility_off:"
            ):
                with showing_errors(), st.spinner("Hiding the relation"):
                    st.session_state["hidden_relation"] = library.curate.hide_relation(relation.id)
                update(**NOTHING_CHOSEN)
                st.rerun()
