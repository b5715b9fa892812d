"""Users' text as text: in Markdown labels, and in the HTML that pages build."""

import re
from collections.abc import Iterable
from html import escape

from retrieval.records.documents import Citation

_MARKUP = re.compile(r"[\\`*_{}\[\]<>#$|~&!:]|^[-+=]|(?<=\d)[.)](?= |$)")
# Streamlit finds emoji, icons, addresses and arrows after escapes are undone. An empty span keeps them apart.
_FOUND_LATE = re.compile(r"(?<=:)(?=\S)|(?<=\S)(?=@)|(?<=www)(?=\.)|(?<=[-<])(?=-|\\>)|(?<=[<>~])(?==)", re.IGNORECASE)
_EMPTY_SPAN = ":gray[]"


def plain(text: str) -> str:
    """For `st.markdown` and any label that renders Markdown. The result is one line."""
    return _FOUND_LATE.sub(_EMPTY_SPAN, _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1].rstrip()}…"


def counted(count: int, one: str, many: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def text_html(text: str, style: str = "hl-text") -> str:
    """A block for `st.html`. `style` is a class of style.css: hl-text, hl-title, hl-quote or hl-muted."""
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
    rest = "".join(f" · {escape(part)}" for part in (citation.source.replace(" > ", " › "), citation.author) if part)
    return f'<div class="hl-muted" dir="auto"><b>{escape(citation.original_document)}</b>{rest}</div>'
