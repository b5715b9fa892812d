"""HTML as a tree whose text says all that a browser shows, and nothing that it hides."""

import re
from collections.abc import Mapping
from itertools import takewhile
from typing import Any

from lxml import etree, html

from retrieval.readers.decoding import clean_text
from retrieval.readers.file import File
from retrieval.readers.typography import (
    TICKED,
    UNTICKED,
    fraction,
    in_font,
    is_symbol_font,
    list_number,
    lowered,
    picture_text,
    plain_formula,
    raised,
)

# Of lxml, which has no types.
Node = Any

_SELF_CLOSED = re.compile(r"<(?!br\b|hr\b|img\b|meta\b|link\b|input\b)([\w:]+)((?:\s[^<>]*)?)/>", re.IGNORECASE)
_NAME = re.compile(r"[a-z][\w:.-]*", re.ASCII)
_UNSEEN = frozenset(
    "head script style noscript template iframe object canvas audio video button datalist rt rp annotation "
    "annotation-xml".split()
)
_PLAIN = frozenset("td tr p div span b i li br font".split())
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_STRUCK = re.compile(r"text-decoration[\w-]*\s*:[^;]*line-through", re.IGNORECASE)
_POSITION = re.compile(r"vertical-align\s*:\s*(sup|sub)", re.IGNORECASE)
_FONT = re.compile(r"(?<![\w-])font-family\s*:([^;,]*)", re.IGNORECASE)
_CLASS_SELECTOR = re.compile(r"\s*\w*\.([\w-]+)\s*")
_NO_TEXT_INPUTS = frozenset("hidden password submit button reset image file search".split())
# libxml2 silently stops at a depth of 2,048, which an old page of unclosed <font> tags soon reaches.
_MAX_DEPTH, _DEPTH_AFTER = 200, 60


def parse_markup(markup: str) -> Node:
    markup = _SELF_CLOSED.sub(r"<\1\2></\1>", re.sub(r"^\s*<\?xml[^>]*>", "", markup))
    parser = html.HTMLParser(encoding="utf-8", huge_tree=True, target=_ShallowTree())
    return etree.fromstring(markup.encode(), parser) if markup.strip() else html.Element("html")


class _ShallowTree:
    """A parser's target that closes elements early where they nest too deeply, as browsers do."""

    def __init__(self) -> None:
        self._builder = etree.TreeBuilder(parser=html.HTMLParser())
        self._builder.start("html", {})
        # For each element that the parser holds open, its tag here; and the places of those still open here.
        self._tags: list[str] = []
        self._open: list[int] = []

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) == _MAX_DEPTH:
            while len(self._open) > _DEPTH_AFTER:
                self._builder.end(self._tags[self._open.pop()])
        self._tags.append(tag.rpartition(":")[2] if _NAME.fullmatch(tag) and tag[-1] != ":" else "span")
        if tag != "html":
            self._open.append(len(self._tags) - 1)
            kept = {
                name.replace(":", "-"): clean_text(value) for name, value in attributes.items() if _NAME.fullmatch(name)
            }
            self._builder.start(self._tags[-1], kept)

    def end(self, _tag: str) -> None:
        if self._open[-1:] == [len(self._tags) - 1]:
            self._builder.end(self._tags[self._open.pop()])
        self._tags.pop()

    def data(self, text: str) -> None:
        self._builder.data(clean_text(text))

    def close(self) -> Node:
        while self._tags:
            self.end("")
        self._builder.end("html")
        return self._builder.close()


def write_out(root: Node, file: File) -> None:
    """Remove what is hidden or struck out; and make text of superscripts, formulas, icons, fields and list numbers."""
    rules = _class_rules(root)
    for element in list(root.iter("ol")):
        _number_items(element)
    # Innermost first, so that a fraction holds its finished parts.
    for element in reversed(list(root.iterdescendants())):
        tag, own_style = element.tag, element.get("style", "")
        if tag in _PLAIN and not element.attrib:
            continue
        style = ";".join([own_style, *(rules.get(name, "") for name in element.get("class", "").split())])
        is_hidden = element.get("hidden") not in (None, "until-found") or _HIDDEN.search(own_style)
        if tag in _UNSEEN or (is_hidden and tag != "body") or _is_note_mark(element):
            element.drop_tree()
        elif tag in ("del", "s", "strike") or _STRUCK.search(style):
            text = element.text_content()
            if text.strip():
                file.note_struck_text()
            _set_text(element, " " if text != text.strip() else "")
        elif (shown := _shown(element, style)) is not None:
            _set_text(element, shown)
    for term in list(root.iter("dt")):
        _label_definitions(term)


def _label_definitions(term: Node) -> None:
    label = " ".join(term.text_content().split()).rstrip(": ")
    values = list(takewhile(lambda each: each.tag == "dd", term.itersiblings()))
    if values and label and not label.endswith(("?", ".")):
        for value in values:
            value.set("data-marker", f"{label}:")
        if not any(value.text_content().strip() for value in values):
            values[0].text = values[0].attrib.pop("data-marker")
        term.drop_tree()


def _class_rules(root: Node) -> dict[str, str]:
    """Word processors export a style as a class. Only rules for one plain class are followed."""
    rules: dict[str, str] = {}
    for sheet in root.iter("style"):
        for rule in (sheet.text or "").split("}"):
            selectors, _, settings = re.sub(r"(?s)^.*(?:\*/|<!--)", "", rule).partition("{")
            for match in filter(None, map(_CLASS_SELECTOR.fullmatch, selectors.split(","))):
                rules[match[1]] = f"{rules.get(match[1], '')};{settings}"[-2000:]
    return rules


def _is_note_mark(element: Node) -> bool:
    return element.tag == "sup" and bool(element.xpath(".//a[contains(@href, '#')]"))


def _set_text(element: Node, text: str) -> None:
    element.text = text
    del element[:]


def _number_items(ordered: Node) -> None:
    def stated(element: Node, name: str, default: int) -> int:
        value = element.get(name, "").strip()
        return int(value) if re.fullmatch(r"-?\d{1,9}", value) else default

    items, step = ordered.xpath("li"), 1 if ordered.get("reversed") is None else -1
    if re.search(r"list-style[\w-]*\s*:\s*none", ordered.get("style", "")):
        return
    number = stated(ordered, "start", 1 if step > 0 else len(items))
    for item in items:
        number = stated(item, "value", number)
        item.set("data-marker", list_number(number, ordered.get("type", "1")))
        number += step


def _shown(element: Node, style: str) -> str | None:
    """The text that stands for an element, or None if its own text does."""
    children: list[str] = [child.text_content().strip() for child in element] if element.tag[0] == "m" else []
    match element.tag, children:
        case "mfrac", [above, below]:
            return fraction(above, below)
        case "msup", [base, power]:
            return base + raised(power)
        case "msub", [base, index]:
            return base + lowered(index)
        case "msubsup", [base, index, power]:
            return base + lowered(index) + raised(power)
        case "msqrt", parts:
            return f"√({''.join(parts)})"
        case "input" | "select", _:
            return f" {_field_value(element)} "
        case "img" | "svg", _:
            return _picture(element)
    label = element.get("aria-label") or element.get("title")
    if label and element.tag in ("i", "span") and not len(element) and not (element.text or "").strip():
        return _picture(element) if element.xpath("ancestor::td") else None
    position = match[1].lower() if (match := _POSITION.search(style)) and element.tag == "span" else element.tag
    font = match[1] if (match := _FONT.search(style)) else element.get("face", "")
    if position not in ("sup", "sub") and not (is_symbol_font(font) and not len(element)):
        return None
    text = in_font(element.text_content(), font)
    return raised(text) if position == "sup" else lowered(text) if position == "sub" else text


def _field_value(field: Node) -> str:
    kind = field.get("type", "").lower()
    if kind in ("checkbox", "radio"):
        return UNTICKED if field.get("checked") is None else TICKED
    if field.tag == "select":
        return ", ".join(option.text_content() for option in field.xpath(".//option[@selected]"))
    return "" if kind in _NO_TEXT_INPUTS else str(field.get("value", ""))


def _picture(element: Node) -> str:
    """Only in a cell or among words does a picture stand for its description."""
    description = element.get("alt") or element.get("aria-label") or element.findtext("title") or ""
    description = description or (element.get("title", "") if element.tag != "img" else "")
    if "\\" in description:
        return f" {plain_formula(description.replace(r'\displaystyle', ''))} "
    parent = element.getparent()
    is_among_words = (parent.text or "").strip() or (element.tail or "").strip()
    cell = next(element.iterancestors("td", "th"), None)
    fills_cell = cell is not None and len(cell) < 3 and cell.text_content().strip() == element.text_content().strip()
    return f" {picture_text(description)} " if is_among_words or fills_cell else ""
