"""What the overview's views share: their style, a cited sentence, and entities as links to their profiles."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import streamlit as st

from retrieval.records.filters import Filters
from retrieval.records.overview import CitedSentence
from ui.links import Link, to_documents, to_graph
from ui.text import citation_html, plain, quote_html, shortened

_LONGEST_NAME = 40


def load_style() -> None:
    st.html(Path(__file__).with_name("overview.css"))


def to_profile(entity_id: str, filters: Filters) -> Link:
    return to_graph("", filters, mode="entities", entity=entity_id)


def to_sentences(sentences: Sequence[CitedSentence]) -> Link:
    """The Document Library on their passages, with the sentences marked."""
    ids = list(dict.fromkeys(sentence.citation.passage_id for sentence in sentences))
    return to_documents("", ids=ids, marks=[sentence.text for sentence in sentences])


def cited_html(sentence: CitedSentence, marked: Iterable[str] = ()) -> str:
    return quote_html(sentence.text, marked) + citation_html(sentence.citation)


def profile_links(entities: Iterable[tuple[str, str]], filters: Filters, key: str) -> None:
    """Each is an id and a name."""
    with st.container(horizontal=True, gap="xxsmall", key=f"entities_{key}"):
        for id_, name in entities:
            to_profile(id_, filters).show(plain(shortened(name, _LONGEST_NAME)))
