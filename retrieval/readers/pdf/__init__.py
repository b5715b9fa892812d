"""PDF. Pages are numbered as a viewer counts them, blank ones included."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

import pypdfium2 as pdfium

from retrieval.errors import InputError
from retrieval.readers.fields import is_form
from retrieval.readers.file import File
from retrieval.readers.grids import stated_unit
from retrieval.readers.labels import Label, section_label
from retrieval.readers.metadata import RUNNING_TEXT, without_placeholders
from retrieval.readers.outline import Outline
from retrieval.readers.pdf import ocr
from retrieval.readers.pdf.access import PDFIUM_LOCK, locked_page, open_pdf
from retrieval.readers.pdf.breaks import across_pages
from retrieval.readers.pdf.drawings import Rules
from retrieval.readers.pdf.headings import (
    SERIES,
    Bookmark,
    Piece,
    read_bookmarks,
    split_at_bookmarks,
    with_styled_headings,
)
from retrieval.readers.pdf.layout import lines_and_tables
from retrieval.readers.pdf.lines import Frame, PageText, TextLine, read_page
from retrieval.readers.pdf.margins import without_running_text
from retrieval.readers.pdf.order import in_reading_order
from retrieval.readers.pdf.paragraphs import Vocabulary, group_paragraphs
from retrieval.readers.pdf.scans import Fault, Shown, as_shown
from retrieval.readers.unstyled import Paragraph, add_styled, add_unstyled
from retrieval.records.documents import ParsedDocument
from retrieval.records.tables import DataTable
from retrieval.text.values import BRACKETED


class UnreadScanError(InputError):
    """The file is only pictures, and no text could be read in them."""


@dataclass
class _Pages:
    lines: list[list[TextLine]] = field(default_factory=list)
    edges: list[tuple[float, float]] = field(default_factory=list)
    struck: list[int] = field(default_factory=list)
    recognised: list[int] = field(default_factory=list)
    faults: dict[int, Fault] = field(default_factory=dict)
    damaged: list[int] = field(default_factory=list)
    has_pictures: bool = False


def read(file: File) -> Iterator[ParsedDocument]:
    with open_pdf(file.data, file.name, file.password) as document:
        fields, bookmarks, pages = _properties(document), read_bookmarks(document), _read_pages(document)
    _require_text(pages, file.name)
    body_size = _body_size(pages.lines)
    lines, running = without_running_text(pages.lines, pages.edges, body_size)
    fields[RUNNING_TEXT] = running
    lines = [in_reading_order(page) for page in lines]
    vocabulary = Vocabulary(line for page in lines for line in page)
    pieces = across_pages(list(_pieces(lines, bookmarks, vocabulary)), vocabulary, body_size)
    title = _printed_title(pieces, body_size)
    if not bookmarks:
        styled = with_styled_headings(pieces, body_size)
        title = title or _opening_heading(styled)
        pieces = [piece._replace(level=None) if piece.text == title else piece for piece in styled]
    yield _outline(pieces).document(file, fields, title=title, warnings=_warnings(pages))


def _properties(document: pdfium.PdfDocument) -> dict[str, object]:
    with PDFIUM_LOCK:
        stated = document.get_metadata_dict()
    created = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", stated["CreationDate"])
    fields = without_placeholders({"title": stated["Title"], "author": stated["Author"]})
    return {**fields, "tags": stated["Keywords"], "created": "-".join(created.groups()) if created else None}


def _read_pages(document: pdfium.PdfDocument) -> _Pages:
    with PDFIUM_LOCK:
        count = len(document)
    pages = _Pages()
    for number in range(1, count + 1):
        try:
            with locked_page(document, number) as page:
                text = read_page(page)
            shown = as_shown(document, number, text)
        except pdfium.PdfiumError:
            text = PageText([], Rules([], []), Frame(), (0, 0))
            shown = Shown([text])
            pages.damaged.append(number)
        if shown.fault:
            pages.faults[number] = shown.fault
        if shown.is_recognised:
            pages.recognised.append(number)
        if text.has_struck_text:
            pages.struck.append(number)
        pages.has_pictures |= bool(text.drawings.pictures)
        pages.lines.append([line for part in shown.parts for line in lines_and_tables(part, number)])
        pages.edges.append(shown.parts[0].edges)
    return pages


def _require_text(pages: _Pages, name: str) -> None:
    has_own_text = any(lines for number, lines in enumerate(pages.lines, 1) if pages.faults.get(number) != Fault.SCAN)
    if pages.faults and not has_own_text and not ocr.ocr_is_installed():
        raise UnreadScanError(f"{name} has only scanned images and no text, so it needs OCR. {ocr.OCR_REMEDY}")
    if (pages.faults or pages.has_pictures) and not any(pages.lines):
        raise UnreadScanError(f"{name} has only images, and OCR found no text in them. Add a sharper scan.")


def _warnings(pages: _Pages) -> Iterator[str]:
    if pages.damaged:
        yield f"Damaged and left out: {_listed(pages.damaged)}. Download or export the file again."
    if pages.struck:
        yield f"Text that is struck out was left out: {_listed(pages.struck)}."
    if pages.recognised:
        yield f"Read by OCR, which can misread names and figures: {_listed(pages.recognised)}."
    remedy = "OCR found no text there that it can read." if ocr.ocr_is_installed() else ocr.OCR_REMEDY
    for fault in Fault:
        if numbers := [number for number, found in pages.faults.items() if found is fault]:
            yield f"{fault.value}: {_listed(numbers)}. {remedy}"


def _listed(numbers: list[int]) -> str:
    """Every page, as in "pages 2–5, 9"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda each: each[1] - each[0])]
    return f"page{'s' * (len(numbers) > 1)} " + ", ".join(
        f"{run[0]}–{run[-1]}" if run[1:] else f"{run[0]}" for run in runs
    )


def _body_size(pages: list[list[TextLine]]) -> float:
    sizes: Counter[float] = Counter()
    for line in (line for lines in pages for line in lines):
        sizes[line.size] += 1 if line.table else len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _pieces(pages: list[list[TextLine]], bookmarks: list[Bookmark], vocabulary: Vocabulary) -> Iterator[Piece]:
    for number, lines in enumerate(pages, 1):
        left, right = min((line.left for line in lines), default=0), max((line.right for line in lines), default=0)
        page_size = _body_size([lines])
        for part in split_at_bookmarks(lines, [bookmark for bookmark in bookmarks if bookmark.page == number]):
            if isinstance(part, Bookmark):
                yield Piece(part.title, number, level=part.level)
                continue
            for paragraph in group_paragraphs(part):
                first, last = paragraph[0], paragraph[-1]
                if first.table:
                    yield Piece("", number, bold=first.bold, table=first.table)
                    continue
                yield Piece(
                    vocabulary.join(line.text for line in paragraph),
                    number,
                    # A stamp up the margin is neither title nor heading, however large.
                    first.size if first.turn == lines[0].turn else 0,
                    all(line.bold and (not line.has_cells or SERIES.match(line.text)) for line in paragraph),
                    all(line.italic for line in paragraph),
                    first.left - left > 2 * first.size and abs(first.centre - (left + right) / 2) < 2 * first.size,
                    page_size,
                    cells=first.words if first.has_cells and first is last else (),
                    fills_line=len(last.text) > 30 and last.right > right - 0.15 * (last.right - last.left),
                )


def _printed_title(pieces: list[Piece], body_size: float) -> str:
    """The text in the largest type, if it is on the first page and no later heading is as large."""
    largest = max(pieces, key=lambda piece: piece.size, default=None)
    if largest is None or largest.page != pieces[0].page or largest.size < 1.2 * body_size:
        return ""
    is_unique = sum(piece.size > 0.97 * largest.size for piece in pieces) == 1
    return largest.text if is_unique and 3 < len(largest.text) < 200 and not section_label(largest.text) else ""


def _opening_heading(pieces: list[Piece]) -> str:
    """The first line, if it is a heading in a style of its own."""
    first = pieces[0] if pieces else Piece("", 0)
    is_alone = first.level and all(piece.level != first.level for piece in pieces[1:])
    return first.text if is_alone and first.text[0].isalpha() and not section_label(first.text) else ""


def _outline(pieces: list[Piece]) -> Outline:
    outline = Outline()
    pieces = _with_tables_explained(pieces)
    if any(piece.level for piece in pieces):
        labels = [Label(piece.level, piece.text, False) if piece.level else None for piece in pieces]
        add = add_styled
    else:
        labels, add = [section_label(piece.text) for piece in pieces], add_unstyled
    add(
        [Paragraph(each.text, label, each.page, each.table) for each, label in zip(pieces, labels, strict=True)],
        outline,
    )
    return outline


def _with_tables_explained(pieces: list[Piece]) -> list[Piece]:
    """A table gets its unit from the lines that lead up to it, or from the table that it continues."""
    explained: list[Piece] = []
    page_units: dict[int, str] = {}
    for piece in pieces:
        if re.search(r"\btables\b", piece.text):
            page_units[piece.page] = _unit_in(piece.text)
        if (table := piece.table) and not is_form(table):
            unit = table.unit or _unit_above(table, explained) or page_units.get(piece.page, "")
            piece = piece._replace(table=table.model_copy(update={"unit": unit}))
        explained.append(piece)
    return explained


def _unit_above(table: DataTable, above: list[Piece]) -> str:
    for piece in reversed(above[-3:]):
        if piece.table:
            return piece.table.unit if piece is above[-1] and len(piece.table.columns) == len(table.columns) else ""
        if unit := _unit_in(piece.text):
            return unit
        if len(piece.text) > 100:
            break
    return ""


def _unit_in(text: str) -> str:
    return next(filter(None, map(stated_unit, [text, *BRACKETED.findall(text[-300:])])), "")
