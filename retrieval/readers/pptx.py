"""Slides with their tables, charts, notes and comments."""

import posixpath
from collections.abc import Iterator
from itertools import chain, islice

from retrieval.readers.file import File
from retrieval.readers.office import Content, Element, Package, parse_xml
from retrieval.readers.slides import NEW_SLIDE, Shape, in_reading_order, marked_slides, shape, slides_document
from retrieval.readers.typography import in_font, lowered, raised
from retrieval.readers.unstyled import Paragraph
from retrieval.records.documents import ParsedDocument

_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_MARK_SHAPE = f"""<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:a="{_A[1:-1]}">
    <txBody><a:p><a:r><a:t>{NEW_SLIDE}</a:t></a:r></a:p></txBody></sp>""".encode()


def read(file: File) -> Iterator[ParsedDocument]:
    package = Package(file)
    parts, comments = _related(package, "ppt/presentation.xml"), {}
    entries = package.part("ppt/presentation.xml").findall("{*}sldIdLst/{*}sldId")
    for number, entry in enumerate(entries, 1):
        slide = package.part(name := parts[entry.get(_RELATION_ID)])
        if slide.get("show") in ("0", "false"):
            entry.getparent().remove(entry)
            continue
        comments[number] = list(_comments(package, name))
        _arrange(shapes := slide.find("{*}cSld/{*}spTree"), list(_templates(package, name)))
        shapes.insert(0, parse_xml(_MARK_SHAPE))
    for name in package.names(r"ppt/(?:slides|notesSlides|diagrams)/[^/]+\.xml"):
        _write_out(package.part(name))
    fields = package.properties()
    found = zip(comments, marked_slides(Content(file, package.save(), "pptx")), strict=True)
    yield slides_document(file, {number: slide + comments[number] for number, slide in found}, len(entries), fields)


def _related(package: Package, name: str) -> dict[str, str]:
    """The parts that a part refers to, by the id of the reference."""
    folder, base = posixpath.split(name)
    return {
        relation.get("Id"): posixpath.normpath(posixpath.join(folder, relation.get("Target"))).lstrip("/")
        for relation in package.part(f"{folder}/_rels/{base}.rels")
    }


def _templates(package: Package, name: str) -> Iterator[Element]:
    """The shapes of a slide's layout, then those of its master."""
    for folder in ("ppt/slideLayouts/", "ppt/slideMasters/"):
        name = next((part for part in _related(package, name).values() if part.startswith(folder)), "")
        yield from package.part(name).iterfind("{*}cSld/{*}spTree/{*}sp")


def _arrange(group: Element, templates: list[Element]) -> None:
    """Without hidden shapes, and the rest in reading order, the title first."""
    for hidden in group.xpath("*[*/*[local-name() = 'cNvPr' and (@hidden = '1' or @hidden = 'true')]]"):
        group.remove(hidden)
    for inner in group.iterfind("{*}grpSp"):
        _arrange(inner, templates)
    items = in_reading_order(_shape(each, templates) for each in group)
    for item in sorted(items, key=lambda item: _placeholder(item, "type") not in ("title", "ctrTitle"))[::-1]:
        group.insert(0, item)


def _placeholder(element: Element, setting: str) -> str | None:
    found = element.find("*/*/{*}ph")
    return None if found is None else str(found.get(setting, "body" if setting == "type" else "0"))


def _shape(element: Element, templates: list[Element]) -> Shape:
    """A placeholder that was never moved has the place that its template gives it."""
    alike = (
        each
        for setting in ("idx", "type")
        for each in templates
        if _placeholder(each, setting) == (_placeholder(element, setting) or "none")
    )
    places = (place for each in chain([element], alike) for place in each.iterfind(f".//{{*}}xfrm[{_A}off]"))
    stated = {name: float(value) for place in islice(places, 1) for part in place[:2] for name, value in part.items()}
    text = "\n".join("".join(paragraph.itertext()) for paragraph in element.iter(_A + "p"))
    # A chart's or a diagram's text is in a part of its own.
    text = text or "graphic" * element.tag.endswith("graphicFrame")
    return shape(element, text, *(stated.get(name, 0) for name in ("x", "y", "cx", "cy")))


def _write_out(root: Element) -> None:
    for run in root.iter(_A + "r"):
        settings, text = run.find(_A + "rPr"), run.find(_A + "t")
        if settings is None or text is None or not text.text:
            continue
        fonts = {font.tag: font.get("typeface", "") for font in settings}
        # The symbol font of a run draws only its private-use characters.
        shown = "".join(in_font(c, fonts.get(_A + "sym", "")) if c >= "\uf000" else c for c in text.text)
        shown = in_font(shown, fonts.get(_A + "latin", "")) if shown == text.text else shown
        shift = float(settings.get("baseline", "0").rstrip("%"))
        text.text = raised(shown) if shift > 0 else lowered(shown) if shift < 0 else shown


def _comments(package: Package, slide: str) -> Iterator[Paragraph]:
    for name in _related(package, slide).values():
        for body in package.part(name).iter("{*}text", _A + "p") if name.startswith("ppt/comments/") else ():
            if text := "".join(body.itertext()).strip():
                yield Paragraph(f"Comment: {text}")
