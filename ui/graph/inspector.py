"""What is known about the entity, passage or relation that was clicked, and what can be done with it."""

from collections import Counter

import streamlit as st

from retrieval.records.documents import Passage
from retrieval.records.graph import Entity, GraphTrace, Hop, Relation
from ui.evidence import evidence_button, open_evidence
from ui.graph.view import NOTHING_CHOSEN, Asked
from ui.links import to_documents
from ui.network.argument import claim_html, evidence_html
from ui.network.conclusion import Conclusion, Evidence
from ui.network.scene import FAN, spoke
from ui.overview.parts import to_profile
from ui.shell import showing_errors
from ui.state import update
from ui.text import bars_html, citation_html, counted, passage_html, percent, plain, quote_html, shortened, text_html
from ui.widgets import cut_list, once_button

_LISTED = 5
_SOURCES_READ = 500


def inspect(asked: Asked, question: str, trace: GraphTrace | None = None) -> bool:
    """False when nothing is chosen. Without a trace, there is no heat to explain and no search to steer."""
    view, browse = asked.view, asked.library.browse
    if view.node in ("", FAN) and not view.edge:
        return False
    with st.container(key="inspector", gap="xsmall"):
        st.button(
            "Back", icon=":material/arrow_back:", type="tertiary", on_click=update, kwargs={"node": "", "edge": ""}
        )
        if trace and (part := _in_fan(trace, view.node or view.edge)):
            st.html(text_html(part.name, "hl-title") + text_html(part.value) + evidence_html(part))
            evidence_button(asked.library, question, part, "inspected")
        elif entity := browse.entities_by_id([view.node], asked.filters).get(view.node):
            _entity(asked, question, entity, trace)
        elif passage := browse.passages([view.node]).get(view.node):
            _passage(asked, question, passage, trace)
        elif relations := _relations_beside(asked, view.edge):
            _relations(asked, question, relations, trace)
        elif trace and (words := next((node for node in trace.nodes if node.id == view.node), None)):
            _answer_words(question, words)
        elif trace and (step := _drawn_hop(trace, view.edge)):
            _hop(asked, question, step)
        else:
            st.info("What was chosen is no longer in this library, or the filters leave it out.")
    return True


def _entity(asked: Asked, question: str, entity: Entity, trace: GraphTrace | None) -> None:
    is_document = entity.type == "document"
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
    with st.container(horizontal=True):
        to_profile(entity.id, asked.filters).show("Profile", ":material/badge:", "All that the library says about it.")
        carried = asked.carried([entity.id])
        is_field = carried.fields != asked.filters.fields
        words = "Read it" if is_document else "Documents with this value" if is_field else "Passages that mention it"
        to_documents("", carried).show(words, ":material/library_books:")
    with st.container(horizontal=True, gap="xsmall", key="actions"):
        if trace:
            _steering(asked, trace, entity.id)
        else:
            changes = {"mode": None, "q": entity.name, "pinned": entity.id, **NOTHING_CHOSEN}
            st.button("Start here", icon=":material/play_arrow:", on_click=update, kwargs=changes)
        _connecting(asked, entity.id)
        label = "Deselect" if entity.id in asked.view.selection else "Select"
        tip = "Gather nodes to carry to the Document Library. Shift and a click does the same."
        once_button(label, f"{label}_{entity.id}", help=tip, on_click=asked.select, args=(entity.id,))
    if is_document:
        _fields(asked, question, carried.books[0])
    if trace:
        _heat_sources(trace, entity.id)
    if not is_document:
        _sources(asked, entity)


def _fields(asked: Asked, question: str, document_id: str) -> None:
    """Those in passages that pass the filters. Each opens on its page."""
    browse = asked.library.browse
    passages = {passage.id: passage for passage in browse.document_passages(document_id)}
    passing = browse.passing(asked.filters, passages)
    lines = {line: passages[id_] for id_ in passages if id_ in passing for line in passages[id_].content.splitlines()}
    fields = [field for field in asked.library.document(document_id).fields if field.value and field.text in lines]
    for number, field in enumerate(cut_list(fields, f"fields_{document_id}", 2 * _LISTED, "field")):
        label = f":gray[{plain(field.label)}] **{plain(shortened(field.value, 80))}**"
        if once_button(label, f"row_field_{document_id}_{number}", width="stretch"):
            stated = Evidence(field.label, field.value, field.text, lines[field.text].citation, None)
            open_evidence(asked.library, question, stated)


def _connecting(asked: Asked, entity_id: str) -> None:
    view = asked.view
    completes = view.mode == "connect" and view.start not in ("", entity_id) and not view.end
    ends = {"end": entity_id} if completes else {"start": entity_id, "end": ""}
    st.button(
        "Connect to this" if completes else "Connect",
        help="Find the best paths between it and another entity.",
        on_click=asked.switch,
        args=("connect",),
        kwargs=ends,
    )


def _steering(asked: Asked, trace: GraphTrace, entity_id: str) -> None:
    actions = {
        "expanded": ("Expand", "Collapse", "Draw all of its neighbours."),
        "pinned": ("Pin", "Unpin", "Add a path to it, and make it a starting point: a seed."),
        "excluded": ("Leave out", "Put back", "Search again without it, so that paths go another way."),
    }
    if asked.view.mode == "connect":
        del actions["pinned"]
    if entity_id in asked.ends(trace):
        del actions["excluded"]
    for field, (do, undo, tip) in actions.items():
        label = undo if entity_id in getattr(asked.options, field) else do
        once_button(label, f"{label}_{entity_id}", help=tip, on_click=asked.steer, args=(field, entity_id))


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
    st.html(citation_html(passage.citation) + passage_html(passage))
    to_documents(question, asked.filters, ids=passage.id).show("Read it in context", ":material/library_books:")
    if trace:
        _heat_sources(trace, passage.id)


def _answer_words(question: str, words: Entity) -> None:
    st.html(text_html(words.name, "hl-title") + text_html("The answer's own words. They name no entity.", "hl-muted"))
    if source := words.description_source:
        st.html(quote_html(words.description, [words.name]) + citation_html(source))
        cited = to_documents(question, ids=source.passage_id, marks=words.description)
        cited.show("The passage that says so", ":material/library_books:")


def _in_fan(trace: GraphTrace, id_: str) -> Evidence | None:
    return next((part for part in Conclusion.of(trace).fan if id_ in (part.id, spoke(part))), None)


def _drawn_hop(trace: GraphTrace, edge_id: str) -> Hop | None:
    return next((s for path in trace.paths for s in path.steps if s.edge.id == edge_id and not s.edge.weight), None)


def _hop(asked: Asked, question: str, step: Hop) -> None:
    names = {step.from_id: step.from_name, step.to_id: step.to_name}
    origin = "The library holds no relation for this hop. It was drawn from this passage, for this search only."
    st.html(claim_html(step.edge, names, step.marks, basis=step.basis) + text_html(origin, "hl-muted"))
    asked.passages_of(question, [step.edge]).show("Passages behind this hop", ":material/arrow_outward:")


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
    names = {id_: entity.name for id_, entity in ends.items()}
    for number, relation in enumerate(cut_list(relations, relations[0].id, _LISTED, "relation")):
        if number == 1:
            st.html(text_html(f"{counted(len(relations) - 1, 'more relation')} between the two", "hl-heading"))
        figures = f"Confidence {relation.confidence:.2f}"
        if relation.id in similarities:
            figures += f" · similarity to the question {similarities[relation.id]:.2f}"
        st.html(claim_html(relation, names) + text_html(figures, "hl-muted"))
        with st.container(horizontal=True, vertical_alignment="center"):
            carried = asked.passages_of(question, [relation])
            carried.show("Passages behind this hop", ":material/arrow_outward:")
            tip = "Hide this relation from every search of this library. It can be undone."
            if not library.read_only and once_button(
                "Hide as wrong", f"hide_{relation.id}", help=tip, type="tertiary", icon=":material/visibility_off:"
            ):
                with showing_errors(), st.spinner("Hiding the relation"):
                    st.session_state["hidden_relation"] = library.curate.hide_relation(relation.id)
                update(**NOTHING_CHOSEN)
                st.rerun()
