"""The headings, paragraphs and tables of HTML, for web pages, EPUB chapters, e-mail and HTML inside Markdown."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from lxml import etree

from retrieval.readers.decoding import clean_line
from retrieval.readers.file import File
from retrieval.readers.grids import SpanningCell, make_table, table_in_a_line
from retrieval.readers.html_tree import Node, parse_markup, write_out
from retrieval.readers.outline import Outline
from retrieval.readers.typography import starts_field
from retrieval.records.tables import DataTable

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLOCKS = frozenset(
    (
        "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer "
        "form header hr legend li main nav ol p pre section summary table td th tr ul"
    ).split()
)
# Source line breaks are only spaces, so a <br> needs a mark of its own.
_BREAK = "\ue000"
_INDENT = re.compile(r"(?:padding-left|margin-left|text-indent)\s*:\s*(-?\d+(?:\.\d+)?)", re.IGNORECASE)
_BOLD = re.compile(r"font-weight\s*:\s*(?:bold|[6-9]00)", re.IGNORECASE)
_MAX_SPAN = 1000
# An attribute that marks an element as a quotation.
QUOTED = "data-quoted"


class PageItem(NamedTuple):
    """A paragraph, a heading if it has a level, or a table; with the ids that point to it."""

    text: str
    level: int | None = None
    anchors: tuple[str, ...] = ()
    table: DataTable | None = None
    is_quoted: bool = False


def add_markup(markup: str, outline: Outline, file: File) -> None:
    root = parse_markup(markup)
    write_out(root, file)
    add_items(items(root), outline)


def text_of(element: Node) -> str:
    return clean_line(" ".join(item.text for item in _walk(element, inside=True)))


def items(root: Node) -> Iterator[PageItem]:
    return _walk(root, inside=False)


def add_items(found: Iterable[PageItem], outline: Outline) -> None:
    for item in found:
        if item.table:
            outline.table(item.table)
        elif item.level:
            outline.heading(item.level, item.text)
        else:
            outline.paragraph(item.text)


def _walk(root: Node, inside: bool) -> Iterator[PageItem]:
    pieces: list[str] = []
    anchors: list[str] = []
    marker, quotes = "", 0
    walker = etree.iterwalk(root, events=("start", "end"))
    for event, element in walker:
        tag = element.tag
        if tag in _BLOCKS or tag in _HEADINGS:
            if text := _paragraph(pieces):
                yield PageItem(f"{marker} {text}".lstrip(), None, tuple(anchors), is_quoted=quotes > 0)
                anchors, marker = [], ""
            pieces = []
        if element.get(QUOTED):
            quotes += 1 if event == "start" else -1
        if tag in ("li", "dd"):
            marker = "" if event == "end" else element.get("data-marker", marker or "•" * (inside and tag == "li"))
        if event == "end":
            pieces.append("" if element is root else element.tail or "")
            continue
        anchors += filter(None, (element.get("id"), element.get("name")))
        if inside and tag == "table" and (whole := _whole_item(element)) and whole.table:
            walker.skip_subtree()
            pieces.append(table_in_a_line(whole.table))
        elif not inside and (whole := _whole_item(element)):
            walker.skip_subtree()
            yield whole._replace(anchors=(*anchors, *element.xpath(".//@id")), is_quoted=quotes > 0)
            anchors = []
        else:
            is_label = tag in ("b", "strong") and starts_field(pieces, element.text_content(), element.tail or "")
            pieces.append(_BREAK * (tag == "br" or is_label) + (element.text or ""))
    if text := _paragraph(pieces):
        yield PageItem(text, None, tuple(anchors))


def _paragraph(pieces: list[str]) -> str:
    return "\n".join(filter(None, map(clean_line, "".join(pieces).split(_BREAK))))


def _whole_item(element: Node) -> PageItem | None:
    """Of an element that is read in one piece."""
    if element.tag in _HEADINGS:
        return PageItem(text_of(element), _HEADINGS[element.tag])
    if element.tag == "pre":
        return PageItem(element.text_content())
    if element.tag != "table" or element.get("role") == "presentation":
        return None
    # A table's foot may be written before its body.
    rows = [row.xpath("td|th") for row in (*element.xpath("tr|*[not(self::tfoot)]/tr"), *element.xpath("tfoot/tr"))]
    has_headers = any(cell.tag == "th" for row in rows for cell in row)
    frames_text = element.xpath(".//td//h1|.//td//h2|.//td//h3") or (
        not has_headers and (element.xpath(".//table|.//td[count(p) > 2]") or all(len(row) < 2 for row in rows))
    )
    if frames_text or len(rows) < 2:
        return None
    caption = " ".join(map(text_of, element.xpath("caption")))
    return PageItem("", table=make_table([[_cell(cell) for cell in row] for row in rows], caption=caption))


def _cell(cell: Node) -> SpanningCell:
    def span(name: str) -> int:
        value = cell.get(name, "").strip()
        if value == "0" and name == "rowspan":
            return 1 + len(cell.xpath("../following-sibling::tr"))
        return min(max(int(value[:9]), 1), _MAX_SPAN) if value.isdecimal() else 1

    if not len(cell) and not cell.attrib:
        return SpanningCell(cell.text or "", cell.tag == "th" or cell.getparent().getparent().tag == "thead")
    text, styles = text_of(cell), [each.get("style", "") for each in cell.iter()]
    bold = (each for each in cell.iter() if each.tag in ("th", "b", "strong") or _BOLD.search(each.get("style", "")))
    is_header = cell.getparent().getparent().tag == "thead" or any(text_of(each) == text for each in bold)
    indent = sum(map(float, _INDENT.findall(";".join(styles))))
    return SpanningCell(text, is_header, span("colspan"), span("rowspan"), indent)
