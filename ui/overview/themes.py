"""A library's themes: a map that opens into their parts and entities, a card for each, and one theme in full."""

from collections.abc import Mapping, Sequence
from itertools import batched

import streamlit as st

from retrieval.records.base import Record
from retrieval.records.filters import Filters
from retrieval.records.overview import Theme, ThemeMap
from retrieval.text.markdown import unescaped
from retrieval.workbench import Workbench
from ui.asking import show_notices
from ui.holdings import holdings
from ui.links import to_documents, to_graph
from ui.network.component import show_network
from ui.network.drawing import draw
from ui.network.scene import Dot, Line, Scene
from ui.overview.parts import cited_html, profile_links, to_profile, to_sentences
from ui.state import remembered, update
from ui.text import counted, plain, text_html
from ui.widgets import cut_list

_MAP_HEIGHT = 1.4
_CARDS_A_ROW = 3
_ENTITIES_ON_A_CARD = 5
_ENTITIES_ON_THE_MAP = 36
_WORDS = {"picture": "A map of the themes", "seed": "Theme", "entity": "Key entity", "size": "passages"}


class HomeView(Record):
    # The id of the theme that is open.
    theme: str = ""


def within(filters: Filters, theme: Theme | None) -> Filters:
    return filters.model_copy(update={"themes": (theme.id,)}) if theme else filters


def show_map(library: Workbench, found: ThemeMap, opened: Theme | None, filters: Filters) -> None:
    """A click opens a theme, or an entity's profile."""
    if entity_id := st.session_state.pop("entity_on_map", None):
        to_profile(entity_id, filters).open()
    scene = _theme_scene(opened) if opened else _library_scene(found)
    kinds = {dot.id: dot.kind for dot in scene.dots}

    def pick(picked: Mapping[str, str]) -> None:
        if (kind := kinds.get(node := picked.get("node", ""))) == "seed":
            update(theme=node)
        elif kind:
            st.session_state["entity_on_map"] = node

    drawing = remembered(library, "map", (filters, opened and opened.id), lambda: draw(scene), "Drawing")
    with st.container(key="map"):
        show_network(drawing, pick, step="heat", words=_WORDS)


def show_cards(themes: Sequence[Theme]) -> None:
    for row in batched(themes, _CARDS_A_ROW):
        for column, theme in zip(st.columns(_CARDS_A_ROW), row, strict=False):
            with column, st.container(border=True, gap="xsmall", height="stretch"):
                _opener(theme)
                about = [counted(theme.passages, "passage"), ", ".join(theme.entities[:_ENTITIES_ON_A_CARD])]
                quoted = "".join(map(cited_html, theme.sentences[:1]))
                st.html(text_html(" · ".join(filter(None, about)), "hl-muted") + quoted)


def show_theme(library: Workbench, theme: Theme, found: ThemeMap, filters: Filters) -> None:
    parent = next((top for top in found.themes if theme in top.themes), None)
    back = plain(parent.name) if parent else "All themes"
    st.button(
        back, "back", icon=":material/arrow_back:", type="tertiary", on_click=lambda: update(theme=parent and parent.id)
    )
    st.subheader(plain(theme.name), anchor=False)
    with st.container(horizontal=True, gap="xsmall"):
        to_documents("", within(filters, theme)).show("Search its passages", ":material/library_books:")
        to_graph("", within(filters, theme)).show("Search its graph", ":material/hub:")
    if library.llm:
        [theme] = remembered(library, "summary", theme, lambda: library.overview.written([theme]), "Writing a summary")
        show_notices(theme.notices)
    if theme.model:
        st.html(text_html(unescaped(theme.summary)) + text_html(f"Written by {theme.model}, from:", "hl-muted"))
    for number, sentence in enumerate(theme.sentences, 1):
        st.html((text_html(f"[{number}]", "hl-muted") if theme.model else "") + cited_html(sentence, theme.entities))
    to_sentences(theme.sentences).show("Read these in context", ":material/menu_book:")
    if theme.entities:
        st.html(text_html("Key entities", "hl-heading"))
        profile_links(zip(theme.entity_ids, theme.entities, strict=True), filters, "theme")
    st.html(text_html(f"{counted(theme.passages, 'passage')} in", "hl-heading"))
    for id_ in cut_list(theme.documents, f"documents_{theme.id}", 5, "document"):
        link = to_documents("", within(filters, theme).model_copy(update={"books": (id_,)}))
        link.show(plain(holdings(library).book(id_)), ":material/book_2:")


def _opener(theme: Theme) -> None:
    label = f"**{plain(theme.name)}**"
    st.button(label, f"row_theme_{theme.id}", type="tertiary", on_click=update, kwargs={"theme": theme.id})


def _library_scene(found: ThemeMap) -> Scene:
    """Themes that speak of the same entities are joined. Where there is room, each has its key entities around it."""
    lines = [
        Line(f"{link.source}>{link.target}", link.source, link.target, f"Both speak of {', '.join(link.entities)}")
        for link in found.links
    ]
    room = _ENTITIES_ON_THE_MAP - 2 * len(found.themes)
    return _scene(found.themes, lines, max(room, 0) // len(found.themes))


def _theme_scene(theme: Theme) -> Scene:
    lines = [Line(f"{theme.id}>{part.id}", theme.id, part.id) for part in theme.themes]
    return _scene([theme, *theme.themes], lines, _ENTITIES_ON_THE_MAP // (len(theme.themes) + 1))


def _scene(themes: Sequence[Theme], lines: Sequence[Line], entities_each: int) -> Scene:
    dots = {
        theme.id: Dot(theme.id, theme.name, f"{theme.name}\n{', '.join(theme.entities)}", "seed", theme.passages)
        for theme in themes
    }
    spokes = []
    for theme in themes:
        for id_, name in zip(theme.entity_ids[:entities_each], theme.entities, strict=False):
            dots.setdefault(id_, Dot(id_, name, f"{name}\nClick for its profile"))
            spokes.append(Line(f"{theme.id}>{id_}", theme.id, id_, is_relation=False))
    landmarks = [theme.id for theme in themes]
    return Scene("overview", list(dots.values()), [*lines, *spokes], landmarks=landmarks, height=_MAP_HEIGHT)
