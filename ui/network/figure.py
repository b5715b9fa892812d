"""One path as a small picture that needs no script and no style sheet."""

from html import escape

from retrieval.records.graph import Fact
from ui.text import link_words

_ROW = "display:flex;flex-wrap:wrap;align-items:center;gap:6px 2px;margin:4px 0"
_ENTITY = "padding:2px 10px;border-radius:14px;font-weight:600;border:1.5px solid #1795ab;background:#1795ab1f"
_RELATION = "font-size:0.82em;padding:0 3px;opacity:0.8"


def path_figure(fact: Fact) -> str:
    pieces = [_entity(fact.steps[0].from_name)]
    for step in fact.steps:
        link = link_words(step.edge.type, step.edge.directed, step.forward)
        pieces += [f'<span style="{_RELATION}">{escape(link)}</span>', _entity(step.to_name)]
    return f'<div style="{_ROW}">{"".join(pieces)}</div>'


def _entity(name: str) -> str:
    return f'<span style="{_ENTITY}">{escape(name)}</span>'
