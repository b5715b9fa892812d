"""Word documents, as they read with tracked changes accepted. Page headers, footers and comments are left out."""

import io
from collections.abc import Iterator
from itertools import dropwhile, takewhile
from typing import Any

import docx
from docx.oxml import parse_xml

from retrieval.ingest.readers.decoding import clean_line
from retrieval.ingest.readers.docx_styles import Element, Styles, W, value
from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.labels import CHAPTER_LEVEL, Label, looks_like_title, section_label
from retrieval.ingest.readers.metadata import without_placeholders
from retrieval.ingest.readers.outline import Outline
from retrieval.ingest.readers.tables import Cell, grid_texts
from retrieval.ingest.readers.unstyled import Paragraph, add_unstyled
from retrieval.records.documents import ParsedDocument

_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_CHARACTERS = {W + "tab": " ", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
_COVER_PARAGRAPHS = 12


def read(file: File) -> Iterator[ParsedDocument]:
    file.archive()
    document = docx.Document(io.BytesIO(file.data))
    body = document.element.body
    _drop_unseen(body)
    styles = Styles(document.styles.element, _part(document, "numbering"))
    has_headings = any(styles.heading_level(paragraph) for paragraph in body.iter(W + "p"))
    paragraphs = [each for each in _paragraphs(body, styles, _notes(document), has_headings) if each.text]
    outline = Outline()
    if has_headings:
        for text, label, _ in paragraphs:
            if label:
                outline.heading(label.level, text)
            else:
                outline.paragraph(text)
    else:
        add_unstyled(paragraphs, outline)
    stated = document.core_properties
    fields = without_placeholders({"title": stated.title, "author": stated.author})
    # Where the author is a template's, so is the date.
    from_template = stated.author and "author" not in fields
    fields |= {"tags": stated.keywords, "created": None if from_template else stated.created}
    yield outline.document(file, fields, title=_printed_title(body, styles))


def _part(document: Any, name: str) -> Element | None:
    relations = document.part.rels.values()
    return next((parse_xml(rel.target_part.blob) for rel in relations if rel.reltype.endswith(f"/{name}")), None)


def _drop_unseen(body: Element) -> None:
    """Deleted and hidden text, and the second copy that a text box keeps for older programs."""
    hidden = [run for run in body.iter(W + "r") if value(run, "rPr/vanish") in ("", "1", "true")]
    for element in [*body.iter(_FALLBACK, W + "del", W + "moveFrom"), *hidden]:
        element.getparent().remove(element)


def _notes(document: Any) -> dict[tuple[str, str], str]:
    """The text of each footnote and endnote, by the tag and id that refer to it."""
    notes = {}
    for kind in ("footnote", "endnote"):
        part = _part(document, f"{kind}s")
        for note in [] if part is None else part.iter(W + kind):
            notes[f"{W}{kind}Reference", note.get(W + "id")] = _all_text(note)
    return notes


def _paragraphs(
    parent: Element, styles: Styles, notes: dict[tuple[str, str], str], has_headings: bool
) -> Iterator[Paragraph]:
    for element in parent:
        if element.tag == W + "p":
            yield from _paragraph(element, styles, has_headings)
            for box in element.iter(W + "txbxContent"):
                yield Paragraph(_all_text(box))
        elif element.tag == W + "tbl" and len(element.findall(f"{W}tr")) > 1:
            yield from map(Paragraph, grid_texts(_grid(element)))
        else:
            # Content controls, and one-row tables that frame ordinary text.
            yield from _paragraphs(element, styles, notes, has_headings)
            continue
        for reference in element.iter(W + "footnoteReference", W + "endnoteReference"):
            yield Paragraph(notes.get((reference.tag, reference.get(W + "id")), ""))


def _paragraph(element: Element, styles: Styles, has_headings: bool) -> Iterator[Paragraph]:
    number, text = styles.next_number(element), _own_text(element)
    if not text or styles.name(element).startswith("toc "):
        return
    text = f"{number} {text}".strip()
    if has_headings:
        level = styles.heading_level(element)
        yield Paragraph(text, Label(level, text, False) if level else None)
    elif label := section_label(text):
        yield Paragraph(text, label)
    else:
        is_heading = _is_bold(element) and looks_like_title(text)
        yield Paragraph(text, Label(CHAPTER_LEVEL + 3, text, False) if is_heading else None)


def _own_text(paragraph: Element) -> str:
    pieces = []
    for element in paragraph.iter(W + "t", _MATH_TEXT, *_CHARACTERS):
        if next(element.iterancestors(W + "p")) is paragraph:
            pieces.append(_CHARACTERS.get(element.tag) or element.text or "")
    return "\n".join(filter(None, map(clean_line, "".join(pieces).split("\n"))))


def _all_text(element: Element) -> str:
    return clean_line(" ".join(map(_own_text, element.iter(W + "p"))))


def _runs(element: Element) -> list[Element]:
    return [run for run in element.iter(W + "r") if (run.findtext(W + "t") or "").strip()]


def _is_bold(element: Element) -> bool:
    runs = _runs(element)
    return bool(runs) and all(value(run, "rPr/b") in ("", "1", "true") for run in runs)


def _grid(table: Element) -> list[list[Cell]]:
    grid: list[list[Cell]] = []
    above: dict[int, str] = {}
    for row in (row for row in table.iter(W + "tr") if next(row.iterancestors(W + "tbl")) is table):
        cells, column = [], 0
        for cell in (cell for cell in row.iter(W + "tc") if next(cell.iterancestors(W + "tr")) is row):
            if value(cell, "tcPr/vMerge") not in ("", "continue"):
                above[column] = _all_text(cell)
            is_header = value(row, "trPr/tblHeader") is not None or _is_bold(cell)
            cells.append(Cell(above.get(column, ""), is_header, min(int(value(cell, "tcPr/gridSpan") or 1), 64)))
            column += cells[-1].columns
        grid.append(cells)
    return grid


def _printed_title(body: Element, styles: Styles) -> str:
    """The paragraph in the Title style, or else the lines of the cover that are in the largest type."""
    cover = [paragraph for paragraph in body.findall(W + "p")[:200] if _own_text(paragraph)][:_COVER_PARAGRAPHS]
    if titles := [paragraph for paragraph in cover if styles.name(paragraph) == "title"]:
        return _own_text(titles[0])

    def half_points(paragraph: Element) -> float:
        return max(
            (float(size) for run in _runs(paragraph) if (size := value(run, "rPr/sz") or "").isdigit()), default=0
        )

    largest = max(map(half_points, cover), default=0)
    lines = takewhile(lambda p: half_points(p) == largest, dropwhile(lambda p: half_points(p) < largest, cover))
    title = " ".join(map(_own_text, lines))
    return title if largest >= 32 and len(title) < 200 and not section_label(title) else ""
