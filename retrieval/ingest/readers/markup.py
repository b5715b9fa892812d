"""The headings and paragraphs of HTML, for web pages, EPUB chapters and HTML inside Markdown."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lxml import etree, html

from retrieval.ingest.readers.decoding import clean_line, clean_text, decode_text
from retrieval.ingest.readers.outline import Outline
from retrieval.ingest.readers.tables import Cell, grid_texts

Element = Any

_DECLARED_ENCODING = re.compile(rb"""(?:<meta[^>]+charset|<\?xml[^>]+encoding)=["']?([\w-]+)""", re.IGNORECASE)
_SELF_CLOSED = re.compile(r"<(?!br\b|hr\b|img\b|meta\b|link\b)([\w:]+)((?:\s[^<>]*)?)/>", re.IGNORECASE)
_UNSEEN = ("head script style noscript template svg iframe object canvas audio video button select textarea rt").split()
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    (
        "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer "
        "form header hr li main nav ol p pre section summary table td th tr ul"
    ).split()
)
_SUPERSCRIPT = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
# Source line breaks are only spaces, so a <br> needs a mark of its own.
_BREAK = "\ue000"


class Item(NamedTuple):
    """A paragraph, or a heading if it has a level, with the ids that point to it."""

    text: str
    level: int | None = None
    anchors: tuple[str, ...] = ()


def decode_markup(data: bytes, name: str) -> str:
    """Editors re-save a page without correcting its declaration, so valid UTF-8 overrules it."""
    declared = _DECLARED_ENCODING.search(data[:4096])
    try:
        data.decode()
    except UnicodeDecodeError:
        encoding = declared[1].decode().lower() if declared else "utf-8"
        if not encoding.startswith(("utf", "iso-8859-1", "us-ascii", "latin")):
            try:
                return clean_text(data.decode(encoding))
            except (LookupError, UnicodeDecodeError):
                return decode_text(data, name)
    return decode_text(data, name)


def parse_markup(markup: str) -> Element:
    markup = _SELF_CLOSED.sub(r"<\1\2></\1>", re.sub(r"^\s*<\?xml[^>]*>", "", markup))
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(markup.encode(), parser) if markup.strip() else None
    return html.Element("html") if root is None else root


def drop_unseen(root: Element) -> None:
    for element in list(root.iterdescendants()):
        is_hidden = element.get("hidden") not in (None, "until-found") or _HIDDEN_STYLE.search(element.get("style", ""))
        if element.tag in _UNSEEN or (is_hidden and element.tag != "body"):
            element.drop_tree()


def text_of(element: Element) -> str:
    return clean_line(" ".join(item.text for item in _walk(element, inside=True)))


def items(root: Element) -> Iterator[Item]:
    return _walk(root, inside=False)


def add_items(found: list[Item], outline: Outline) -> None:
    for item in found:
        if item.level:
            outline.heading(item.level, item.text)
        else:
            outline.paragraph(item.text)


def _walk(root: Element, inside: bool) -> Iterator[Item]:
    """Not recursive: a page whose tags are never closed nests thousands deep."""
    pieces: list[str] = []
    anchors: list[str] = []
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        tag = element.tag
        if tag in _BLOCKS or tag in _HEADINGS:
            if text := _paragraph(pieces):
                yield Item(text, None, tuple(anchors))
                anchors = []
            pieces = []
        if event == "end":
            pieces.append("" if element is root else element.tail or "")
            continue
        anchors += filter(None, (element.get("id"), element.get("name")))
        if not inside and (whole := _whole_items(element)) is not None:
            walker.skip_subtree()
            anchors += element.xpath(".//@id")
            for item in whole:
                yield item._replace(anchors=tuple(anchors))
                anchors = []
        elif tag == "sup" and re.fullmatch(r"-?\d+", element.text or "") and "".join(pieces[-2:])[-1:].isdigit():
            pieces.append(element.text.translate(_SUPERSCRIPT))
        else:
            pieces.append(_BREAK if tag == "br" else element.text or "")
    if text := _paragraph(pieces):
        yield Item(text, None, tuple(anchors))


def _paragraph(pieces: list[str]) -> str:
    return "\n".join(filter(None, map(clean_line, "".join(pieces).split(_BREAK))))


def _whole_items(element: Element) -> list[Item] | None:
    """The items of an element that is read in one piece."""
    if element.tag in _HEADINGS:
        return [Item(text_of(element), _HEADINGS[element.tag])]
    if element.tag == "pre":
        return [Item(element.text_content())]
    if element.tag != "table" or element.get("role") == "presentation":
        return None
    rows = [row.xpath("td|th") for row in element.xpath("tr|*/tr")]
    is_layout = element.xpath(".//table|.//h1|.//h2|.//h3|.//td[count(p) > 2]") or len(rows) < 2
    if is_layout:
        return None
    grid = [[_cell(cell) for cell in row] for row in rows]
    return [Item(text) for text in (*map(text_of, element.xpath("caption")), *grid_texts(grid))]


def _cell(cell: Element) -> Cell:
    def span(name: str) -> int:
        value = cell.get(name, "")
        return min(max(int(value), 1), 1000) if value.isdecimal() else 1

    is_header = cell.tag == "th" or cell.getparent().getparent().tag == "thead"
    return Cell(text_of(cell), is_header, span("colspan"), span("rowspan"))
