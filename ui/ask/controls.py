"""The switch of views, and the row above the question box: what to answer from, the filters, and the budgets."""

from functools import partial

import streamlit as st

from retrieval.records.filters import Filters
from retrieval.workbench import Workbench
from ui.ask.transcript import transcript
from ui.ask.view import FORMS, MODES, MOST_FOUND, MOST_TOKENS, AskView, Chat, remarks_on
from ui.filters import filter_chips, filter_widgets
from ui.holdings import holdings
from ui.state import bound

_MODE_HELP = "What the answer draws on. To programs, these are the modes " + ", ".join(f"`{name}`" for name in MODES)
_VIEWS = {"chat": "Chat", "grid": "Grid: ask each document"}
_BUDGETS = {
    "max_total_tokens": ("Tokens in all", 1),
    "max_entity_tokens": ("Tokens for entities", 0),
    "max_relation_tokens": ("Tokens for relations and paths", 0),
}


def heading(view: AskView) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.title("Ask", anchor=False)
        st.segmented_control(
            "View",
            list(_VIEWS),
            format_func=_VIEWS.__getitem__,
            required=True,
            label_visibility="collapsed",
            **bound("view", view.view),
        )


def controls(library: Workbench, view: AskView, filters: Filters, chat: Chat) -> None:
    held = holdings(library)
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", key="chips"):
        filter_chips(held, filters)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Answer from", help=f"{_MODE_HELP}.", width="content")
        mode = bound("mode", view.mode)
        st.selectbox(
            "Answer from", list(MODES), format_func=MODES.__getitem__, label_visibility="collapsed", width=200, **mode
        )
        with st.popover("Filters", icon=":material/filter_alt:"), st.container(width=400):
            filter_widgets(held, filters)
        with st.popover("Tune", icon=":material/tune:"), st.container(width=320):
            _tuning(view, has_llm=library.llm is not None)
        st.space("stretch")
        if chat.exchanges:
            _download(library, chat)
            st.button("New chat", icon=":material/add_comment:", on_click=chat.clear)


def _download(library: Workbench, chat: Chat) -> None:
    exchanges = list(chat.exchanges)
    st.download_button(
        "Download",
        lambda: transcript(library.name, exchanges, partial(remarks_on, library)),
        "hoplight-conversation.md",
        "text/markdown",
        help="The conversation as Markdown, with its references.",
        icon=":material/download:",
        on_click="ignore",
    )


def _tuning(view: AskView, *, has_llm: bool) -> None:
    if has_llm:
        st.selectbox(
            "Form of the answer", list(FORMS), format_func=lambda form: FORMS[form] or "Any", **bound("form", view.form)
        )
    st.slider("Entities and relations to look for", 1, MOST_FOUND, help="`top_k`", **bound("top_k", view.top_k))
    st.slider("Passages to read", 1, MOST_FOUND, help="`chunk_top_k`", **bound("chunk_top_k", view.chunk_top_k))
    for field, (label, least) in _BUDGETS.items():
        st.number_input(label, least, MOST_TOKENS, step=1_000, **bound(field, getattr(view, field)))
    st.toggle(
        "Take a second look at the passages", help="Rerank with the cross-encoder.", **bound("rerank", view.rerank)
    )
