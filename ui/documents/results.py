"""The list of results: one strategy's, two side by side, the passages that the filters leave, or those cited."""

from collections.abc import Callable, Sequence

import streamlit as st

from retrieval.limits import MAX_TOP_K
from retrieval.records.documents import Passage
from retrieval.records.filters import Filters
from retrieval.records.focus import Focus
from retrieval.records.graph import GraphOptions
from retrieval.records.search import Hit, SearchResult, Strategy
from retrieval.text.spreadsheet import csv_bytes
from ui.asking import focus_choices, show_notices
from ui.chains import chain_html
from ui.documents.cards import show_cards
from ui.documents.view import CARDS_AT_A_TIME, STRATEGIES, Searched
from ui.filters import nothing_found
from ui.holdings import holdings
from ui.judging.controls import grade_and_keep, keep_view
from ui.links import DOCUMENT_LIBRARY, current_parameters, to_graph
from ui.state import remembered, update
from ui.text import counted, plain
from ui.widgets import more_button

_CSV_COLUMNS = ("original_document", "source", "author", "content", "id", "document_id")


def show_results(searched: Searched) -> None:
    result = _search(searched, searched.options.strategy, "result")
    if searched.view.versus:
        _side_by_side(searched, result, _search(searched, searched.view.versus, "versus"))
        return
    if _explained(searched, result):
        _summary(searched, [result], f"{counted(len(result.hits), 'passage')} in {result.seconds * 1000:,.0f} ms")
        _chains(searched, result)
        show_cards(searched, result.hits)
        _more_hits(searched, len(result.hits))


def show_filtered(searched: Searched) -> None:
    browse = searched.library.browse
    passages, total = browse.filtered_passages(searched.filters, searched.view.shown)
    if not passages:
        nothing_found(holdings(searched.library), searched.filters, searched.filters.active, "")
        return
    with st.container(horizontal=True, vertical_alignment="center", key="actions_summary"):
        words = f"The filters leave {counted(total, 'passage')}, here in reading order. Ask a question to rank them."
        st.caption(words, width="stretch")
        _csv_button(lambda: _listing_csv(browse.filtered_passages(searched.filters, total)[0]))
    show_cards(searched, passages)
    _more(searched, total)


def show_cited(searched: Searched) -> None:
    """Every passage that another page cited, in its order."""
    ids = [id_ for id_ in dict.fromkeys(searched.view.ids) if id_ not in searched.filters.exclude_ids]
    found = searched.library.browse.passages(ids)
    cited = [found[id_] for id_ in ids if id_ in found]
    passing = searched.library.browse.passing(searched.filters, found)
    passages = [passage for passage in cited if passage.id in passing]
    if gone := len(ids) - len(cited):
        st.warning(f"The library no longer holds {counted(gone, 'cited passage')}.", icon=":material/warning:")
    with st.container(horizontal=True, vertical_alignment="center", key="actions_summary"):
        hidden = f" The filters hide {len(cited) - len(passages):,} more." if len(passages) < len(cited) else ""
        st.caption(f"{counted(len(passages), 'cited passage')}.{hidden}", width="stretch")
        sections = Filters.from_citations(passage.citation for passage in passages).sections
        st.button(
            "Search their sections" if searched.view.q else "Read their sections",
            type="tertiary",
            icon=":material/unfold_more:",
            on_click=update,
            kwargs={"ids": None, "sections": sections},
        )
        _csv_button(lambda: _listing_csv(passages))
    show_cards(searched, passages)
    _more(searched, len(passages))


def _search(searched: Searched, strategy: Strategy, slot: str) -> SearchResult:
    search = (searched.view.q, searched.filters, searched.options.model_copy(update={"strategy": strategy}))
    return remembered(searched.library, slot, search, lambda: searched.library.search(*search), "Searching")


def _explained(searched: Searched, result: SearchResult) -> bool:
    """Shows what the search has to say, and tells whether it found anything."""
    _notices(result)
    if result.focus:
        _offer_focus(result.focus)
    if searched.options.expand:
        st.caption(plain(f"Also searched for: {', '.join(result.expansions) or 'nothing more was found to add'}"))
    if not result.hits:
        advice = "No passage matches. Try other words, or another strategy."
        nothing_found(holdings(searched.library), searched.filters, result.emptied_by, advice)
    return bool(result.hits)


def _notices(result: SearchResult) -> None:
    for notice in result.notices:
        if notice.kind == "strategy":
            st.info(plain(notice), icon=":material/alt_route:")
        else:
            show_notices([notice])


def _offer_focus(focus: Focus) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="actions_focus"):
        documents = counted(len(focus.document_ids), "document")
        st.caption(plain(f"Preferring {focus.label} ({documents}), which your question names."), width="content")
        only = {"books": focus.document_ids}
        st.button("Only these", type="tertiary", icon=":material/filter_alt:", on_click=update, kwargs=only)
        st.button("No preference", type="tertiary", icon=":material/close:", on_click=update, kwargs={"focus": False})
    focus_choices(focus, "documents", lambda id_: update(books=id_))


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
            own = len(result.hits) - len(shared)
            words = f"found {len(result.hits)}, {own} of them alone" if result.hits else "found nothing"
            st.subheader(f"{name} {words}", anchor=False)
            _notices(result)
            show_cards(searched, result.hits, side, notes)
    _more_hits(searched, max(len(one.hits), len(other.hits)))


def _summary(searched: Searched, results: Sequence[SearchResult], words: str) -> None:
    question, options = searched.view.q, searched.options
    rows = [(result.strategy, rank, hit) for result in results for rank, hit in enumerate(result.hits, 1)]
    with st.container(horizontal=True, vertical_alignment="center", key="actions_summary"):
        st.caption(words, width="stretch")
        same_heat = GraphOptions(hops=options.depth, damping=options.damping, relation_types=options.edge_types)
        graph = to_graph(question, searched.filters, same_heat if results[0].strategy == "graph" else None)
        graph.show("See it in the graph", ":material/hub:")
        _csv_button(lambda: _csv(rows))
        with st.container(width="content"):
            keep_view(searched.library, question, DOCUMENT_LIBRARY, current_parameters(), hits=results[0].hits)


def _csv_button(make: Callable[[], bytes]) -> None:
    st.download_button(
        "CSV", make, "hoplight-passages.csv", "text/csv", on_click="ignore", type="tertiary", icon=":material/download:"
    )


def _listing_csv(passages: Sequence[Passage]) -> bytes:
    return csv_bytes(_CSV_COLUMNS, ([getattr(passage, name) for name in _CSV_COLUMNS] for passage in passages))


def _csv(rows: Sequence[tuple[str, int, Hit]]) -> bytes:
    columns = ("score", "raw_score", *_CSV_COLUMNS)
    cells = ([strategy, rank, *(getattr(hit, name) for name in columns)] for strategy, rank, hit in rows)
    return csv_bytes(("strategy", "rank", *columns), cells)


def _chains(searched: Searched, result: SearchResult) -> None:
    if not result.chains:
        return
    box = st.container(border=True, key="chains")
    tabs = box.tabs([f"Chain {n}" for n in range(1, len(result.chains) + 1)])
    for number, (tab, chain) in enumerate(zip(tabs, result.chains, strict=True)):
        with tab:
            st.html(chain_html(chain))
            grade_and_keep(searched.library, searched.view.q, chain, f"chain_{number}", current_parameters())
    with box:
        to_graph(searched.view.q, searched.filters).show("Draw the path to the answer", ":material/hub:")


def _more(searched: Searched, total: int) -> None:
    more_button(searched.view.shown, total, "cards", lambda count: update(shown=count), "passage")


def _more_hits(searched: Searched, found: int) -> None:
    """A search that filled its list is offered a longer one."""
    top_k = searched.options.top_k
    if found > searched.view.shown or found < top_k:
        _more(searched, found)
        return
    total = searched.library.browse.filtered_passages(searched.filters, 0)[1]
    if found < min(total, MAX_TOP_K):
        count = min(found + max(found, CARDS_AT_A_TIME), total, MAX_TOP_K)
        among = "that pass the filters" if searched.filters.active else "in the library"
        with st.container(horizontal=True, vertical_alignment="center"):
            more = {"top_k": count, "shown": count}
            st.button("Show more", icon=":material/expand_more:", on_click=update, kwargs=more)
            st.caption(f"These are the best {found:,} of the {total:,} passages {among}.")
