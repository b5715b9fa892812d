"""How an answer was found: each step's counts and time, the keywords, and what was cut."""

import streamlit as st

from retrieval.records.answer import Answer
from ui.text import bars_html, counted, text_html

_ONE = {"entities": "entity"}


def funnel_popover(answer: Answer) -> None:
    total = sum(step.seconds for step in answer.funnel)
    label = f"How it was found · {total:.1f} s"
    with st.popover(label, type="tertiary", icon=":material/conversion_path:"), st.container(width=440):
        steps = (
            bars_html([(step.name, step.seconds / (total or 1), f"{1000 * step.seconds:,.0f} ms")])
            + text_html(_counts(step.counts), "hl-muted")
            for step in answer.funnel
        )
        cut = {kind: len(ids) for kind, ids in answer.context.cut if ids}
        notes = {
            "Entities were matched by": "; ".join(answer.keywords.low_level),
            "Relations were matched by": "; ".join(answer.keywords.high_level),
            "Cut for want of room": _counts(cut),
        }
        st.html(
            "".join(f'<div class="hl-step">{step}</div>' for step in steps)
            + "".join(text_html(f"{name}: {text}", "hl-muted") for name, text in notes.items() if text)
        )


def _counts(counts: dict[str, int]) -> str:
    return " · ".join(counted(n, _ONE.get(what, what.removesuffix("s")), what) for what, n in counts.items())
