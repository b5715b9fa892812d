"""The list of results: one strategy's, two side by side, or the passages that the filters leave."""

from collections.abc import Sequence

import streamlit as st

from retrieval.records.graph import GraphOptions
from retrieval.records.search import Hit, SearchResult, Strategy
from retrieval.text.spreadsheet import csv_bytes
from ui.asking import show_notices
from ui.chains import chain_html
from ui.documents.cards import show_cards
from ui.documents.view import CARDS_AT_A_TIME, STRATEGIES, Searched
from ui.filters import nothing_found
from ui.holdings import holdings
from ui.judging.controls import keep_view
from ui.links import DOCUMENT_LIBRARY, current_parameters, to_graph
from ui.state import remembered, update
from ui.text import counted, plain

_CSV_COLUMNS = ("score", "raw_score", "original_document", "source", "author", "content", "id", "document_id")


def show_results(searched: Searched) -> None:
    result = _search(searched, searched.options.strategy, "result")
    if searched.view.versus:
        _side_by_side(searched, result, _search(searched, searched.view.versus, "versus"))
        return
    if _explained(searched, result):
        _summary(searched, [result], f"{counted(len(result.hits), 'passage')} in {result.seconds * 1000:,.0f} ms")
        _chains(searched, result)
        show_cards(searched, result.hits)
        _more(searched, len(result.hits))


def show_filtered(searched: Searched) -> None:
    passages, total = searched.library.browse.filtered_passages(searched.filters, searched.view.shown)
    if not passages:
        nothing_found(holdings(searched.library), searched.filters, searched.filters.active, "")
        return
    st.caption(f"The filters leave {counted(total, 'passage')}, here in reading order. Ask a question to rank them.")
    show_cards(searched, passages)
    _more(searched, total)


def _search(searched: Searched, strategy: Strategy, slot: str) -> SearchResult:
    search = (searched.view.q, searched.filters, searched.options.model_copy(update={"strategy": strategy}))
    return remembered(searched.library, slot, search, lambda: searched.library.search(*search), "Searching")


def _explained(searched: Searched, result: SearchResult) -> bool:
    """Shows what the search has to say, and tells whether it found anything."""
    show_notices(result.notices)
    if searched.options.expand:
        st.caption(plain(f"Also searched for: {', '.join(result.expansions) or 'nothing more was found to add'}"))
    if not result.hits:
        advice = "No passage matches. Try other words, or another strategy."
        nothing_found(holdings(searched.library), searched.filters, result.emptied_by, advice)
    return bool(result.hits)


def _side_by_side(searched: Searched, one: SearchResult, other: SearchResult) -> None:
    if not one.hits and not other.hits:
        _explained(searched, one)
        return
    shared = {hit.id for hit in one.hits} & {hit.id for hit in other.hits}
    _summary(searched, [one, other], f"{counted(len(shared), 'passage')} found by both")
    for side, column, result, rival in zip(("left_", "right_"), st.columns(2), (one, other), (other, one), strict=True):
        name, rival_name = STRATEGIES[result.strategy], STRATEGIES[rival.strategy]
        notes = dict.fromkeys((hit.id for hit in result.hits), f":orange-badge[Only {name} found this]")
        notes |= {hit.id: f":gray-badge[Number {rank} for {rival_name}]" for rank, hit in enumerate(rival.hits, 1)}
        with column:
            st.subheader(f"{name} alone found {len(result.hits) - len(shared)} of its {len(result.hits)}", anchor=False)
            show_notices(result.notices)
            show_cards(searched, result.hits, side, notes)
    _more(searched, max(len(one.hits), len(other.hits)))


def _summary(searched: Searched, results: Sequence[SearchResult], words: str) -> None:
    question, options = searched.view.q, searched.options
    rows = [(result.strategy, rank, hit) for result in results for rank, hit in enumerate(result.hits, 1)]
    with st.container(horizontal=True, vertical_alignment="center", key="actions_summary"):
        st.caption(words, width="stretch")
        same_heat = GraphOptions(hops=options.depth, damping=options.damping, relation_types=options.edge_types)
        graph = to_graph(question, searched.filters, same_heat if results[0].strategy == "graph" else None)
        graph.show("See it in the graph", ":material/hub:")
        st.download_button(
            "CSV",
            lambda: _csv(rows),
            "hoplight-passages.csv",
            "text/csv",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
        with st.container(width="content"):
            keep_view(searched.library, question, DOCUMENT_LIBRARY, current_parameters(), hits=results[0].hits)


def _csv(rows: Sequence[tuple[str, int, Hit]]) -> bytes:
    cells = ([strategy, rank, *(getattr(hit, name) for name in _CSV_COLUMNS)] for strategy, rank, hit in rows)
    return csv_bytes(("strategy", "rank", *_CSV_COLUMNS), cells)


def _chains(searched: Searched, result: SearchResult) -> None:
    if not result.chains:
        return
    options = searched.given.model_dump(exclude_unset=True, exclude={"strategy"})
    tabs = st.container(border=True, key="chains").tabs([f"Chain {n}" for n in range(1, len(result.chains) + 1)])
    for number, (tab, chain) in enumerate(zip(tabs, result.chains, strict=True), 1):
        with tab, st.container(gap="xxsmall"):
            st.html(chain_html(chain))
            drawn = to_graph(searched.view.q, searched.filters, mode="chain", path=number, **options)
            drawn.show("Draw this chain", ":material/hub:")


def _more(searched: Searched, total: int) -> None:
    if total > searched.view.shown:
        st.button("Show more", on_click=update, kwargs={"shown": searched.view.shown + CARDS_AT_A_TIME})
