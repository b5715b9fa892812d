"""OpenDocument text, and what its spreadsheets share with it."""

import re
from collections.abc import Iterator

from lxml import etree

from retrieval.errors import InputError
from retrieval.readers.file import File
from retrieval.readers.office import Content, Element, Package
from retrieval.readers.typography import TICKED, UNTICKED, in_font, lowered, raised
from retrieval.records.documents import ParsedDocument


def read(file: File) -> Iterator[ParsedDocument]:
    package = open_package(file)
    styles = _text_styles(package)
    titles = (
        "".join(paragraph.itertext())
        for paragraph in package.part("content.xml").iter("{*}p", "{*}h")
        if "Title" in (name := attributes(paragraph).get("style-name", ""), styles.get(name, {}).get("parent"))
    )
    if package.part("content.xml").find(".//{*}annotation") is not None:
        file.note_comments()
    fields, title = package.properties(), next(titles, "")
    yield Content(file, package.save(), "odt").outline().document(file, fields, title=title)


def open_package(file: File) -> Package:
    """With superscripts, symbols and check boxes written out as text, and without hidden text."""
    package = Package(file)
    if package.part("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise InputError(f"{file.name} has a password. Save a copy without one and add that.")
    content, styles = package.part("content.xml"), _text_styles(package)
    for span in content.iter("{*}span"):
        style = styles.get(attributes(span).get("style-name", ""), {})
        span.text = _shown(span.text or "", style)
        for child in span:
            child.tail = _shown(child.tail or "", style)
    boxes = {box.get("id"): box for box in map(attributes, content.iter("{*}checkbox", "{*}radio"))}
    for control in list(content.iter("{*}control")):
        if box := boxes.get(attributes(control).get("control")):
            ticked = box.get("current-state") == "checked" or box.get("current-selected") == "true"
            control.tail = f"{TICKED if ticked else UNTICKED} {box.get('label', '')} {control.tail or ''}"
    return package


def attributes(element: Element) -> dict[str, str]:
    """By their names without namespaces."""
    return {etree.QName(name).localname: value for name, value in element.items()}


def _text_styles(package: Package) -> dict[str, dict[str, str]]:
    styles: dict[str, dict[str, str]] = {}
    for style in (style for name in ("styles.xml", "content.xml") for style in package.part(name).iter("{*}style")):
        own = attributes(style)
        parent = own.get("parent-style-name", "")
        settings = {
            key: value for each in style.iterfind("{*}text-properties") for key, value in attributes(each).items()
        }
        styles[own.get("name", "")] = styles.get(parent, {}) | settings | {"parent": parent}
    return styles


def _shown(text: str, style: dict[str, str]) -> str:
    if style.get("display") == "none":
        return ""
    # A font that is declared twice gets a number after its name.
    text = in_font(text, re.sub(r"(?<=[a-z])\d+$", "", style.get("font-name", "")))
    position = style.get("text-position", "0")
    return text if position.startswith("0") else lowered(text) if position.startswith(("sub", "-")) else raised(text)
