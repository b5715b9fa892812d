"""How Hoplight reads the question, and what it suggests."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from ui.asking import show_notices
from ui.documents.view import STRATEGIES, Searched, search_for
from ui.filters import offer_filters
from ui.holdings import holdings
from ui.state import remembered, update
from ui.text import plain, text_html


def show_analysis(searched: Searched, chips: DeltaGenerator) -> None:
    """Filters that the question names are offered among the `chips`."""
    library, asked = searched.library, (searched.view.q, searched.filters)
    analysis = remembered(library, "analysis", asked, lambda: library.analyse(*asked), "Reading the question")
    with chips:
        offer_filters(holdings(library), analysis.suggested_filters, searched.filters)
    st.subheader("About the question", anchor=False, help="Query analysis.")
    show_notices(analysis.notices)
    lines = {"Intent": (analysis.intent,), "Entities": analysis.entities, "Keywords": analysis.keywords}
    st.markdown("  \n".join(f":gray[{label}] {plain(', '.join(words))}" for label, words in lines.items() if words))
    if len(analysis.sub_questions) > 1:
        st.html(text_html("Its parts", "hl-heading"))
        for number, part in enumerate(analysis.sub_questions):
            st.button(plain(part), f"row_part_{number}", width="stretch", on_click=search_for, args=(part,))
    name = STRATEGIES[analysis.strategy]
    st.caption(f"{name} search suits it, because {analysis.reason}.")
    if searched.options.strategy not in (analysis.strategy, "auto"):
        st.button(f"Use {name}", on_click=update, kwargs={"strategy": analysis.strategy})
