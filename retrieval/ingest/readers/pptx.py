"""Slides with their tables, charts, notes and comments. A slide is a page, and its title a heading."""

import posixpath
from collections.abc import Iterator

from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.office import Content, Element, Package, parse_xml
from retrieval.ingest.readers.outline import Outline
from retrieval.ingest.readers.typography import in_font, lowered, raised
from retrieval.ingest.readers.unstyled import Paragraph, add_paragraphs
from retrieval.records.documents import ParsedDocument

_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
# anydoc does not say where a slide starts, so each gets a first shape with this text.
_NEW_SLIDE = "\U000f0001"
_MARK_SHAPE = f"""<sp xmlns="http://schemas.openxmlformats.org/presentationml/2006/main" xmlns:a="{_A[1:-1]}">
    <txBody><a:p><a:r><a:t>{_NEW_SLIDE}</a:t></a:r></a:p></txBody></sp>""".encode()


def read(file: File) -> Iterator[ParsedDocument]:
    package = Package(file)
    slides = _visible_slides(package, file)
    for name in package.names(r"ppt/(?:slides|notesSlides|diagrams)/[^/]+\.xml"):
        _write_out(package.part(name))
    comments = {number: list(_comments(package, name)) for number, name in slides.items()}
    fields = package.properties()
    # Slides that name no author have their template's date.
    fields = fields if "author" in fields else fields | {"created": None}
    content = Content(file, package.save(), "pptx")
    pages: list[list[Paragraph]] = []
    for block in content.blocks:
        for at, paragraph in enumerate(content.paragraphs([block])):
            if paragraph.text == _NEW_SLIDE:
                pages.append([])
            elif block.kind == "block_quote" and not at:
                pages[-1].append(Paragraph(f"Speaker's notes: {paragraph.text}"))
            else:
                pages[-1].append(paragraph)
    outline = Outline()
    for number, paragraphs in zip(slides, pages, strict=True):
        outline.close()
        add_paragraphs((_on_page(each, number) for each in (*paragraphs, *comments[number])), outline)
    title = next((paragraph.text for page in pages[:1] for paragraph in page if paragraph.label), "")
    yield outline.document(file, fields, title=title)


def _related(package: Package, name: str) -> dict[str, str]:
    """The parts that a part refers to, by the id of the reference."""
    folder, base = posixpath.split(name)
    return {
        relation.get("Id"): posixpath.normpath(posixpath.join(folder, relation.get("Target"))).lstrip("/")
        for relation in package.part(f"{folder}/_rels/{base}.rels")
    }


def _visible_slides(package: Package, file: File) -> dict[int, str]:
    """Their parts by slide number, each marked and with its title first. The others are taken out of the package."""
    parts, slides, hidden = _related(package, "ppt/presentation.xml"), {}, []
    for number, entry in enumerate(package.part("ppt/presentation.xml").findall("{*}sldIdLst/{*}sldId"), 1):
        name = parts[entry.get(_RELATION_ID)]
        if package.part(name).get("show") in ("0", "false"):
            hidden.append(str(number))
            entry.getparent().remove(entry)
            continue
        slides[number] = name
        shapes = package.part(name).find("{*}cSld/{*}spTree")
        titles = shapes.xpath("*[*/*/*[local-name() = 'ph' and (@type = 'title' or @type = 'ctrTitle')]]")
        for shape in (*titles, parse_xml(_MARK_SHAPE)):
            shapes.insert(0, shape)
    if hidden:
        file.warnings.append(f"Hidden slides were left out: {', '.join(hidden)}. Unhide them to have them read.")
    return slides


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


def _on_page(paragraph: Paragraph, page: int) -> Paragraph:
    return paragraph._replace(page=page, table=paragraph.table and paragraph.table.model_copy(update={"page": page}))
