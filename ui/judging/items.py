"""An item as HTML."""

from retrieval.records.graph import Hop
from retrieval.records.judging import Item
from ui.network import path_figure
from ui.text import citation_html, link_words, shortened, text_html

_LONGEST_TEXT = 3_000


def item_html(item: Item, length: int = _LONGEST_TEXT) -> str:
    if item.fact is None:
        return text_html(item.citation, "hl-muted") + text_html(shortened(item.text.replace("\n\n", "\n"), length))
    edges = (step.edge for step in item.fact.steps)
    return path_figure(item.fact) + "".join(
        text_html(edge.description, "hl-quote") + citation_html(edge.citation) for edge in edges
    )


def hop_words(step: Hop) -> str:
    return f"{step.from_name} {link_words(step.edge.type, step.edge.directed, step.forward)} {step.to_name}"
