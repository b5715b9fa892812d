"""Users' text as text: in Markdown labels, and in the HTML that pages build."""

import re
from collections.abc import Iterable
from decimal import Decimal
from html import escape

from retrieval.records.documents import Citation, display_source
from retrieval.records.graph import Relation

_MARKUP = re.compile(r"[\\`*_{}\[\]<>#$|~&!:]|^[-+=]|(?<=\d)[.)](?= |$)")
# Streamlit finds emoji, icons, addresses and arrows after escapes are undone. An empty span keeps them apart.
_FOUND_LATE = re.compile(r"(?<=:)(?=\S)|(?<=\S)(?=@)|(?<=www)(?=\.)|(?<=[-<])(?=-|\\>)|(?<=[<>~])(?==)", re.IGNORECASE)
_EMPTY_SPAN = ":gray[]"
_MOST_HEADINGS = 3


def plain(text: str) -> str:
    """For `st.markdown` and any label that renders Markdown. The result is one line."""
    return _FOUND_LATE.sub(_EMPTY_SPAN, _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def text_html(text: str, style: str = "hl-text") -> str:
    """A block for `st.html`. `style` is a class of style.css: hl-text, hl-title, hl-heading, hl-quote, hl-muted."""
    return f'<div class="{style}" dir="auto">{escape(text)}</div>'


def marked_html(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with each (start, end) span highlighted."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [escape(text[done:start]), f"<mark>{escape(text[start:end])}</mark>"]
            done = end
    return "".join([*pieces, escape(text[done:])])


def citation_html(citation: Citation) -> str:
    """A deep heading path loses its middle, and is whole in the tooltip."""
    headings = citation.headings
    if len(headings) > _MOST_HEADINGS:
        headings = (*headings[: _MOST_HEADINGS - 1], "…", headings[-1])
    source = display_source(headings, citation.page).replace(" > ", " › ")
    rest = "".join(f" · {escape(part)}" for part in (source, citation.author) if part)
    book = escape(citation.original_document)
    return f'<div class="hl-muted hl-source" dir="auto" title="{escape(citation.text)}"><b>{book}</b>{rest}</div>'


def quote_html(sentence: str, names: Iterable[str]) -> str:
    """An evidence sentence, with the entities that it joins marked."""
    patterns = (rf"(?<!\w){re.escape(name)}s?(?!\w)" for name in sorted(filter(None, names), key=len, reverse=True))
    spans = [match.span() for match in re.finditer("|".join(patterns), sentence, re.IGNORECASE) if match[0]]
    return f'<div class="hl-quote" dir="auto">{marked_html(sentence, spans)}</div>'


def link_words(relation_type: str, directed: bool, forward: bool) -> str:
    """A relation as read from one of its ends. The arrow points the way that it was stated."""
    if not directed:
        return f"— {relation_type} —"
    return f"— {relation_type} →" if forward else f"← {relation_type} —"


def percent(share: float) -> str:
    """To two significant digits."""
    return f"{Decimal(f'{100 * share:.2g}'):f}%"


def hop_html(here: str, there: str, relation: Relation, *, forward: bool) -> str:
    link = link_words(relation.type, relation.directed, forward)
    heading = f'<div class="hl-hop"><b>{escape(here)}</b> <span>{escape(link)}</span> <b>{escape(there)}</b></div>'
    return heading + quote_html(relation.description, (here, there)) + citation_html(relation.citation)


def bars_html(rows: Iterable[tuple[str, float, str]]) -> str:
    """Each row is a name, a share from 0 to 1, and the figure to print."""
    return "".join(
        f'<div class="hl-bar" style="--share:{share:.1%}" title="{escape(name)}">'
        f"<span>{escape(name)}</span><span>{escape(figure)}</span></div>"
        for name, share, figure in rows
    )
