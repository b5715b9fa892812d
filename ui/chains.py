"""A chain of passages in words: sub-question, passage, bridge entity, next passage."""

from html import escape

from retrieval.records.search import Chain
from ui.text import citation_html, quote_html, text_html


def chain_html(chain: Chain) -> str:
    pieces = []
    for number, link in enumerate(chain.links):
        following = chain.links[number + 1 : number + 2]
        bridges = [link.bridge, *(after.bridge for after in following)]
        departure = [after.bridge_sentence for after in following]
        sentences = dict.fromkeys([link.arrival_sentence, link.sentence, *departure])
        if link.bridge:
            pieces.append(f'<div class="hl-bridge"><span>Bridge</span><b>{escape(link.bridge)}</b></div>')
        elif number:
            pieces.append('<div class="hl-bridge"><span>Also needed</span></div>')
        pieces += [
            '<div class="hl-link">',
            text_html(f"Hop {number + 1} asks: {link.sub_question}", "hl-heading"),
            *(quote_html(sentence, bridges) for sentence in sentences if sentence),
            citation_html(link.citation),
            "</div>",
        ]
    return f'<div class="hl-chain">{"".join(pieces)}</div>'
