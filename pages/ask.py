"""The Ask page: a conversation with the library, with a passage behind every claim."""

import streamlit as st

from retrieval.bundle import BUNDLE
from retrieval.limits import MAX_QUERY_CHARACTERS
from retrieval.records.filters import Filters
from ui.ask.controls import controls, heading
from ui.ask.messages import answer_waiting, show_chat
from ui.ask.view import AskView, chat_of, recover_chats
from ui.asking import questions_to_click, stop_if_empty
from ui.overview.grid import show_grid
from ui.shell import open_page, showing_errors
from ui.state import read

library = open_page("Ask", resume=True)
with showing_errors():
    with st.container(key="link_problems"):
        view, filters = read(AskView), read(Filters)
    heading(view)
    stop_if_empty(library)
    if view.view == "grid":
        show_grid(library, filters)
        st.stop()
    st.html(BUNDLE / "ui" / "network" / "argument.css")
    st.html(BUNDLE / "ui" / "ask" / "ask.css")
    recover_chats()
    chat = chat_of(library)
    chat.collect()
    with st.bottom:
        controls(library, view, filters, chat)
        st.chat_input(
            "Ask a question, or follow one up",
            key="asked",
            max_chars=MAX_QUERY_CHARACTERS,
            on_submit=lambda: chat.ask(st.session_state["asked"]),
        )

    with st.container(gap="xsmall"):
        if not (chat.exchanges or chat.waiting or chat.failure):
            st.write(
                "The language model writes each answer from your documents, and every citation is checked."
                if library.llm
                else "You get a few words where they are enough, and the sentences of your documents that back them."
            )
            st.subheader("Try a question", anchor=False)
            questions_to_click(library, chat.ask)
        show_chat(library, chat, filters)
        if chat.waiting:
            answer_waiting(library, chat, view, filters)
