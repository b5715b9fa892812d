"""A passage as a card: its source, why it scored as it did, and where to go from it."""

from collections.abc import Sequence
from html import escape

import streamlit as st

from retrieval.records.documents import Passage
from retrieval.records.graph import Entity
from retrieval.records.search import Hit
from retrieval.text.sentences import sentence_spans
from ui.documents.reader import entity_links, highlights, read_in_context
from ui.documents.view import Searched
from ui.holdings import holdings
from ui.judging.controls import grade_and_keep
from ui.state import update
from ui.text import citation_html, counted, marked_html, passage_html, shortened, spans_of, text_html
from ui.widgets import copy_button, once_button

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_PART_COLOURS = {
    "semantic": "#0072b2",
    "keyword": "#e69f00",
    "graph": "#009e73",
    "rerank": "#cc79a7",
    "diversity": "#8b95a5",
    "recency": "#56b4e9",
    "authority": "#d55e00",
    "focus": "#f0e442",
}
_LINKED_ENTITIES = 7
_OPENING = 420
_SMALLEST_PART = 0.005


def show_cards(
    searched: Searched, passages: Sequence[Passage], side: str = "", notes: dict[str, str] | None = None
) -> None:
    """`side` tells two lists on one page apart, and `notes` has a badge's Markdown for each passage."""
    shown = passages[: searched.view.shown]
    entities = searched.library.browse.passage_entities([passage.id for passage in shown], searched.filters)
    for rank, passage in enumerate(shown, 1):
        key = f"{side}{passage.id}"
        with st.container(border=True, key=f"card_{key}", gap="xsmall"):
            if notes:
                st.markdown(notes[passage.id])
            book = holdings(searched.library).book(passage.document_id)
            st.html(_heading_html(rank, passage, book) + _body_html(searched, passage, entities[passage.id]))
            entity_links(searched, entities[passage.id][:_LINKED_ENTITIES], key)
            _actions(searched, passage, key)


def _heading_html(rank: int, passage: Passage, book: str) -> str:
    title = passage.headings[-1] if passage.headings else book
    source = " · ".join(filter(None, (book, passage.source.replace(" > ", " › "), passage.author)))
    score = _score_html(passage) if isinstance(passage, Hit) else ""
    heading = f'<div class="hl-title"><span class="hl-rank">{rank}</span>{escape(title)}</div>'
    return f'<div class="hl-card-top">{heading}{score}</div>' + text_html(source, "hl-muted")


def _score_html(hit: Hit) -> str:
    parts = {name: part for name, part in hit.explanation.parts.items() if abs(part) >= _SMALLEST_PART}
    segments = "".join(
        f'<i style="width:{max(part, 0):.1%};background:{_PART_COLOURS[name]}"></i>' for name, part in parts.items()
    )
    legend = "".join(
        f'<span><i style="background:{_PART_COLOURS[name]}"></i>{name} {part:.2f}</span>'
        for name, part in parts.items()
    )
    tip = f"Raw score {hit.raw_score:.4g}. Matched terms: {', '.join(hit.explanation.matched_terms) or 'none'}."
    return (
        f'<div class="hl-score" title="{escape(tip)}"><div class="parts">{legend}</div>'
        f'<div class="track">{segments}</div><b>{hit.score:.2f}</b></div>'
    )


def _body_html(searched: Searched, passage: Passage, entities: Sequence[Entity]) -> str:
    """The part that the reader came for: a cited sentence, else the filter's entity, else the search's snippets."""
    wanted = set(searched.filters.entities)
    spellings = [(entity.id, entity.name, *entity.aliases) for entity in entities]
    names = [name for spelled in spellings if not wanted.isdisjoint(spelled) for name in spelled[1:]]
    spans = spans_of(searched.view.marks, passage.content) or spans_of(names, passage.content)
    if passage.table:
        return passage_html(passage, spans or highlights(passage), "hl-body")
    if spans:
        pieces = _around(passage.content, spans)
    elif isinstance(passage, Hit) and passage.snippets:
        pieces = [marked_html(snippet.text, snippet.highlights) for snippet in passage.snippets]
    else:
        pieces = [escape(shortened(passage.content, _OPENING))]
    return f'<div class="hl-text hl-body" dir="auto">{" … ".join(pieces)}</div>'


def _around(text: str, spans: Sequence[tuple[int, int]]) -> list[str]:
    """HTML of each run of sentences that holds a span."""
    runs: list[tuple[int, int]] = []
    was_marked = False
    for start, end in sentence_spans(text):
        is_marked = any(first < end and start < last for first, last in spans)
        if is_marked:
            runs.append((runs.pop()[0] if was_marked else start, end))
        was_marked = is_marked
    return [
        marked_html(text[start:end], [(first - start, last - start) for first, last in spans if start <= first < end])
        for start, end in runs
    ]


def _actions(searched: Searched, passage: Passage, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key=f"actions_{key}"):
        label = "Read in context" if passage.page is None else f"Read on page {passage.page}"
        if st.button(label, key=f"read_{key}", type="tertiary", icon=":material/menu_book:"):
            read_in_context(searched, passage)
        with st.popover("Cite", type="tertiary", icon=":material/format_quote:"):
            st.code(passage.citation.text, language=None, wrap_lines=True, width=460)
            copy_button(passage.citation.text, "Copy the citation")
        if isinstance(passage, Hit) and passage.also_in:
            documents = counted(len({citation.document_id for citation in passage.also_in}), "document")
            with st.popover(f"Also in {documents}", type="tertiary", icon=":material/file_copy:"):
                st.html("".join(map(citation_html, passage.also_in)), width=460)
        changes = {"exclude_ids": (*searched.filters.exclude_ids, passage.id)}
        once_button(
            "Leave out", f"omit_{key}", type="tertiary", icon=":material/block:", on_click=update, kwargs=changes
        )
        if searched.view.q:
            grade_and_keep(searched.library, searched.view.q, passage, key=f"hit_{key}")
