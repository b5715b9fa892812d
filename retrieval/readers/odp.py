"""OpenDocument slides."""

import re
from collections.abc import Iterator

from lxml import etree

from retrieval.readers.file import File
from retrieval.readers.office import Content, Element
from retrieval.readers.opendocument import attributes, open_package
from retrieval.readers.slides import NEW_SLIDE, Shape, in_reading_order, marked_slides, shape, slides_document
from retrieval.readers.unstyled import Paragraph
from retrieval.records.documents import ParsedDocument

_DRAW, _TEXT = (f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("drawing", "text"))
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pt": 1, "pc": 12, "px": 0.75}
_LENGTH = re.compile(rf"(-?[\d.]+)({'|'.join(_POINTS)})")


def read(file: File) -> Iterator[ParsedDocument]:
    package = open_package(file)
    root = package.part("content.xml")
    settings = root.iterfind(".//{*}drawing-page-properties")
    hidden = {attributes(s.getparent()).get("name") for s in settings if attributes(s).get("visibility") == "hidden"}
    pages, comments = root.findall(".//{*}presentation/{*}page"), {}
    etree.strip_elements(root, _TEXT + "page-number", with_tail=False)
    for number, page in enumerate(pages, 1):
        if attributes(page).get("style-name", "") in hidden:
            page.getparent().remove(page)
            continue
        comments[number] = [Paragraph(f"Comment: {_text(note)}") for note in page.iterfind("{*}annotation")]
        _arrange(page)
        page.insert(0, mark := etree.Element(_DRAW + "frame", {_presentation("class"): "title"}))
        etree.SubElement(etree.SubElement(mark, _DRAW + "text-box"), _TEXT + "p").text = NEW_SLIDE
    fields = package.properties()
    found = zip(comments, marked_slides(Content(file, package.save(), "odp")), strict=True)
    yield slides_document(file, {number: slide + comments[number] for number, slide in found}, len(pages), fields)


def _presentation(name: str) -> str:
    return f"{{urn:oasis:names:tc:opendocument:xmlns:presentation:1.0}}{name}"


def _text(element: Element) -> str:
    return "\n".join("".join(paragraph.itertext()) for paragraph in element.iter(_TEXT + "p", _TEXT + "h"))


def _arrange(group: Element) -> None:
    for inner in group.iterfind(_DRAW + "g"):
        _arrange(inner)
    items = in_reading_order(map(_shape, group.iterfind(_DRAW + "*")))
    for item in sorted(items, key=lambda item: item.get(_presentation("class")) != "title")[::-1]:
        group.insert(0, item)


def _shape(element: Element) -> Shape:
    """A group states no place of its own, and a shape that is turned states it in its transform."""
    boxes = []
    for each in (attributes(each) for each in element.iter(_DRAW + "*")):
        stated = " ".join(each.get(name, "") for name in ("x", "y", "transform", "width", "height"))
        if len(box := [float(size) * _POINTS[unit] for size, unit in _LENGTH.findall(stated)]) == 4:
            boxes.append((box[0], box[1], box[0] + box[2], box[1] + box[3]))
    lefts, tops, rights, bottoms = zip(*boxes or [(0, 0, 0, 0)], strict=True)
    return shape(element, _text(element), min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))
