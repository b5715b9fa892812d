"""Entities with no question asked: the cast of a type as a list and a map, and one entity's profile."""

from collections.abc import Mapping

import streamlit as st
from pydantic import Field

from retrieval.records.base import Record
from retrieval.records.extraction import VALUE_TYPES
from retrieval.records.filters import Filters
from retrieval.records.graph import Entity, GraphOptions, Relation
from retrieval.records.overview import CitedSentence, EntityProfile, FactGroup
from retrieval.workbench import Workbench
from ui.asking import entity_box
from ui.holdings import holdings
from ui.links import to_documents, to_graph
from ui.network.component import show_network
from ui.network.drawing import draw
from ui.network.scene import overview_scene
from ui.overview.parts import cited_html, load_style, profile_links, to_profile, to_sentences
from ui.state import bound, read, remembered, update
from ui.text import counted, plain, shortened, text_html
from ui.widgets import announce, cut_list, more_button, once_button

_PLURALS = {
    "person": "People",
    "organisation": "Organisations",
    "place": "Places",
    "concept": "Concepts",
    "name": "Other names",
}
_DRAWN = 40


class EntitiesView(Record):
    # The entity whose profile is open, by id or name; or else the type that is listed.
    entity: str = ""
    cast: str = ""
    listed: int = Field(default=_DRAWN, ge=1, le=5_000)


def show_entities(library: Workbench, filters: Filters) -> None:
    load_style()
    view = read(EntitiesView)
    if view.entity:
        st.button("All entities", icon=":material/arrow_back:", type="tertiary", on_click=lambda: update(entity=None))
        asked = view.entity, filters
        profile = remembered(library, "profile", asked, lambda: library.profile(*asked), "Gathering its facts")
        _show_profile(library, profile, filters)
    else:
        _show_cast(library, view, filters)


def _show_cast(library: Workbench, view: EntitiesView, filters: Filters) -> None:
    held = holdings(library)
    known = held.facets.entity_types
    types = [name for name in dict.fromkeys([*_PLURALS, *known]) if name in known and name not in VALUE_TYPES]
    if not types:
        st.info("No entities were found in this library.", icon=":material/search_off:")
        return
    chosen = view.cast if view.cast in types else types[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.pills(
            "Type",
            types,
            format_func=lambda name: plain(_PLURALS.get(name, name.capitalize())),
            label_visibility="collapsed",
            **bound("cast", chosen, listed=None),
        )
        entity_box(library, filters, "Find an entity", lambda entity: update(entity=entity), width=320)
    cast = library.cast(chosen, filters=filters, limit=view.listed)
    if not cast.entities:
        st.info("No passage that passes the filters has an entity of this type.", icon=":material/filter_alt_off:")
        return

    def pick(picked: Mapping[str, str]) -> None:
        if "node" in picked:
            update(entity=picked["node"])

    picture, names = st.columns([11, 6], gap="medium")
    with picture, st.container(key="cast_map"):
        scene = overview_scene(cast.entities[:_DRAWN], cast.relations)
        show_network(remembered(library, "cast", (chosen, filters), lambda: draw(scene), "Drawing"), pick, step="heat")
    with names, st.container(key="panel_cast", gap="xxsmall"):
        for entity in cast.entities:
            label = f"**{plain(entity.name)}** :gray[{counted(entity.passages, 'passage')}]"
            st.button(label, f"row_cast_{entity.id}", type="tertiary", on_click=update, kwargs={"entity": entity.id})
            st.html(text_html(shortened(entity.description, 150), "hl-muted"))
        more_button(len(cast.entities), cast.total, "cast", lambda count: update(listed=count), "entity", "entities")


def _show_profile(library: Workbench, profile: EntityProfile, filters: Filters) -> None:
    entity = profile.entity
    st.subheader(plain(entity.name), anchor=False)
    about = [entity.type.capitalize(), counted(entity.passages, "passage")]
    about += [f"Also called {', '.join(entity.aliases)}"] if entity.aliases else []
    st.html(text_html(" · ".join(about), "hl-muted") + _description_html(entity))
    naming = filters.model_copy(update={"entities": (entity.id,)})
    with st.container(horizontal=True, gap="xsmall"):
        to_documents("", naming).show("Read its passages", ":material/library_books:")
        around = to_graph(entity.name, filters, GraphOptions(pinned=(entity.id,)), node=entity.id)
        around.show("See it in the graph", ":material/hub:")
    facts, aside = st.columns([3, 2], gap="large")
    with facts, st.container(gap="xsmall"):
        _show_facts(profile, filters)
    with aside, st.container(gap="xsmall"):
        st.subheader("Where it appears", anchor=False)
        for each in cut_list(profile.documents, f"documents_{entity.id}", 6, "document"):
            link = to_documents("", naming.model_copy(update={"books": (each.document_id,)}))
            link.show(f"{plain(each.document)} :gray[{counted(each.passages, 'passage')}]", ":material/book_2:")
        if len(profile.documents) > 1 and not library.read_only:
            _offer_split(library, profile)
        if profile.timeline:
            st.subheader("Timeline", anchor=False)
            for fact in cut_list(profile.timeline, f"timeline_{entity.id}", 8, "dated fact"):
                st.html(text_html(fact.when, "hl-heading") + cited_html(fact, [fact.when]))
        if profile.duplicates and not library.read_only:
            _offer_merges(library, profile)


def _offer_split(library: Workbench, profile: EntityProfile) -> None:
    entity, labels = profile.entity, {each.document_id: each.document for each in profile.documents}
    with st.expander("Split off a namesake", type="compact"):
        question = "Documents in which the name means something else"
        chosen = st.multiselect(question, labels, format_func=labels.__getitem__, key=f"namesake_{entity.id}")
        if once_button("Split", f"split_{entity.id}", disabled=not 0 < len(chosen) < len(labels)):
            announce(f"{library.curate.split(entity.id, chosen).summary}. You can undo this on Sources.")
            st.rerun()


def _offer_merges(library: Workbench, profile: EntityProfile) -> None:
    entity = profile.entity
    st.subheader("Possibly the same", anchor=False)
    for other in cut_list(profile.duplicates, f"duplicates_{entity.id}", 3, "likely duplicate"):
        st.html(
            text_html(f"{other.name} · {counted(other.passages, 'passage')}", "hl-heading") + _description_html(other)
        )
        if once_button(plain(f"Merge into {shortened(entity.name, 40)}"), f"merge_{other.id}_{entity.id}"):
            announce(f"{library.curate.merge(other.id, entity.id).summary}. You can undo this on Sources.")
            st.rerun()


def _description_html(entity: Entity) -> str:
    if entity.description_source is None:
        return ""
    sentence = CitedSentence(text=entity.description, citation=entity.description_source)
    return cited_html(sentence, (entity.name, *entity.aliases))


def _show_facts(profile: EntityProfile, filters: Filters) -> None:
    entity, worded = profile.entity, [group for group in profile.groups if group.worded]
    st.subheader("Facts", anchor=False)
    if not worded:
        st.write("No sentence states a relation between it and another entity.")
    for number, group in enumerate(cut_list(worded, f"groups_{entity.id}", 12, "kind of fact", "kinds of fact")):
        others = plain(shortened(", ".join(fact.other for fact in group.facts), 70))
        one, other = (plain(entity.name), others)[:: 1 if group.outgoing else -1]
        with st.expander(f"{one} **{plain(group.wording)}** {other}", expanded=number < 2):
            _show_group(entity, group, filters, f"{entity.id}_{number}")
    for group in profile.groups:
        if not group.worded:
            st.html(text_html("Named in the same sentence", "hl-heading"))
            shown = list(cut_list(group.facts, f"beside_{entity.id}", 15, "entity", "entities"))
            profile_links(((fact.other_id, fact.other) for fact in shown), filters, "beside")


def _show_group(entity: Entity, group: FactGroup, filters: Filters, key: str) -> None:
    for fact in cut_list(group.facts, f"facts_{key}", 3, "fact"):
        sentences = list(map(_sentence, fact.relations))
        st.html(cited_html(sentences[0], (entity.name, *entity.aliases, fact.other)))
        with st.container(horizontal=True, gap="xsmall"):
            to_profile(fact.other_id, filters).show(plain(shortened(fact.other, 40)), ":material/badge:")
            label = "In context" if len(sentences) == 1 else f"All {len(sentences):,} sentences"
            ids = list(dict.fromkeys(sentence.citation.passage_id for sentence in sentences))
            (to_sentences(sentences) if len(ids) < 10 else to_documents("", ids=ids)).show(
                label, ":material/menu_book:"
            )


def _sentence(relation: Relation) -> CitedSentence:
    return CitedSentence(text=relation.description, citation=relation.citation)
