"""Choosing a strategy, and its options."""

from typing import get_args

import streamlit as st

from retrieval.limits import MAX_TOP_K
from retrieval.records.search import KeywordField, SearchOptions
from retrieval.workbench import Workbench
from ui.documents.view import STRATEGIES, Searched
from ui.holdings import holdings
from ui.state import bound, showing, update

_FUSIONS = {"score": "Scores", "rrf": "Ranks (RRF)"}
_RERANKERS = {"none": "Off", "cross-encoder": "Cross-encoder", "mmr": "Variety (MMR)", "llm": "LLM"}
_EXPANSIONS = {"synonyms": "Synonyms", "graph": "Related concepts", "llm": "LLM"}
_SCALES = {"minmax": "Min-max", "softmax": "Softmax"}


def heading(searched: Searched) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Document Library", anchor=False)
        _one_of("View", "view", searched.view.view, {"search": "Search", "changes": "What changed"}, hide_label=True)


def strategy_row(searched: Searched) -> None:
    options = searched.options
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _one_of("Strategy", "strategy", options.strategy, STRATEGIES, hide_label=True)
        st.selectbox(
            "Compare with",
            list(STRATEGIES),
            index=None,
            format_func=lambda name: f"vs {STRATEGIES[name]}",
            placeholder="Compare with…",
            label_visibility="collapsed",
            width=165,
            **bound("versus", searched.view.versus),
        )
        st.space("stretch")
        switch = showing("reranking", options.rerank != "none")
        st.toggle(
            "Rerank",
            key=switch,
            help="A cross-encoder reads the best passages again: slower, and often better. Options has other ways.",
            on_change=lambda: update(rerank="cross-encoder" if st.session_state[switch] else "none"),
        )
        with st.popover("Options", icon=":material/tune:"), st.container(width=640):
            general, particular = st.columns(2, gap="medium")
            with general:
                _general_options(options)
            with particular:
                _strategy_options(searched, options)
            if searched.given.model_fields_set - {"strategy"}:
                defaults = dict.fromkeys(searched.given.model_fields_set - {"strategy"})
                st.button("Reset the options", type="tertiary", on_click=update, kwargs=defaults)
        with st.popover("Synonyms"), st.container(width=360):
            _synonyms(searched.library, options)


def _general_options(options: SearchOptions) -> None:
    st.number_input("Passages", 1, MAX_TOP_K, step=5, help="Top k.", **bound("top_k", options.top_k))
    st.pills(
        "Widen the question with",
        list(_EXPANSIONS),
        format_func=_EXPANSIONS.__getitem__,
        selection_mode="multi",
        help="Query expansion.",
        **bound("expand", options.expand),
    )
    st.selectbox("Rerank by", list(_RERANKERS), format_func=_RERANKERS.__getitem__, **bound("rerank", options.rerank))
    _one_of("Scale scores by", "normalisation", options.normalisation, _SCALES)
    st.toggle("Favour the subject and period that the question names", **bound("focus", options.focus))
    st.slider("Favour recent documents", 0.0, 1.0, step=0.05, **bound("recency_boost", options.recency_boost))
    st.slider("Favour authoritative ones", 0.0, 1.0, step=0.05, **bound("authority_boost", options.authority_boost))


def _strategy_options(searched: Searched, options: SearchOptions) -> None:
    in_use = {options.strategy, searched.view.versus}
    in_use |= set(STRATEGIES) if "auto" in in_use else set()
    if "hybrid" in in_use:
        _one_of("Combine meaning and words by", "fusion", options.fusion, _FUSIONS)
        with st.container(horizontal=True):
            for field, label in (("semantic_weight", "Semantic weight"), ("keyword_weight", "Keyword weight")):
                st.number_input(
                    label, 0.0, 1.0, None, 0.1, placeholder="Default", **bound(field, getattr(options, field))
                )
    if in_use & {"semantic", "hybrid"}:
        threshold = bound("min_similarity", options.min_similarity)
        st.number_input("Minimum similarity", -1.0, 1.0, None, 0.05, placeholder="Any", help="Cosine.", **threshold)
        if searched.library.settings.vector_index == "hnsw":
            st.number_input("Search breadth", 1, 32_768, None, help="HNSW's ef.", **bound("ef", options.ef))
    if in_use & {"keyword", "hybrid"}:
        fields_help = 'Put a phrase in "quotes" to match it exactly.'
        fields = bound("fields", options.fields)
        st.pills("Match words in", get_args(KeywordField), selection_mode="multi", help=fields_help, **fields)
    if "graph" in in_use:
        st.slider("Depth", 1, 4, help="Hops from the seeds.", **bound("depth", options.depth))
        st.slider("How far heat spreads", 0.01, 0.95, help="PageRank's damping.", **bound("damping", options.damping))
        types = list(dict.fromkeys([*options.edge_types, *holdings(searched.library).facets.relation_types]))
        st.multiselect("Relation types", types, placeholder="Any", **bound("edge_types", options.edge_types))
    if "multihop" in in_use:
        st.slider("Most hops", 1, 5, **bound("max_hops", options.max_hops))
        st.slider("Passages a hop", 1, 20, **bound("passages_per_hop", options.passages_per_hop))


def _synonyms(library: Workbench, options: SearchOptions) -> None:
    with st.form("synonyms", border=False):
        text = st.text_area(
            "Words that mean the same: one group a line, with commas",
            "\n".join(", ".join(group) for group in library.preferences.synonyms()),
            placeholder="churn, attrition, customer loss",
            help="Kept with this library. Its entities' own aliases count as synonyms too.",
            height=160,
            disabled=library.read_only,
        )
        if st.form_submit_button("Save and use", disabled=library.read_only):
            library.preferences.set_synonyms(line.replace("，", ",").split(",") for line in text.splitlines())
            update(expand=list(dict.fromkeys([*options.expand, "synonyms"])))
            st.rerun()


def _one_of[T: str](label: str, field: str, value: T, names: dict[T, str], *, hide_label: bool = False) -> None:
    st.segmented_control(
        label,
        list(names),
        format_func=names.__getitem__,
        required=True,
        label_visibility="collapsed" if hide_label else "visible",
        **bound(field, value),
    )
