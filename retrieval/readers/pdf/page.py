"""A picture of a PDF page with a passage or a table's cell marked on it."""

import io
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageDraw

from retrieval.errors import InputError
from retrieval.readers.pdf import ocr
from retrieval.readers.pdf.access import PDFIUM_LOCK, locked_page, open_pdf, render_scale
from retrieval.readers.pdf.headings import squeezed
from retrieval.readers.pdf.lines import join_words, page_characters
from retrieval.readers.pdf.order import in_reading_order
from retrieval.records.tables import Box, DataTable, TableCell

_Colour = tuple[int, int, int]

_SCALE = 2.0
_MARKER_COLOUR = (255, 235, 120)
_LABEL_COLOUR = (190, 220, 255)
_MIN_MATCH_CHARACTERS = 16


def render_page(
    data: bytes, page: int, mark: str, password: str | None = None, *, table: DataTable | None = None
) -> bytes:
    """A PNG of a page, counted from 1, with as much of `mark` highlighted as stands on it, or the rows of `table`."""
    rows = [_around(row.boxes) for row in table.rows if any(row.boxes)] if table else []
    return _render(data, page, password, "" if rows else mark, [(box, _MARKER_COLOUR) for box in rows])


def render_cell(data: bytes, cell: TableCell, password: str | None = None) -> bytes:
    """A PNG of the page that holds a table's cell, with the cell, its row's label and its column's header marked."""
    marks = [(cell.label_box, _LABEL_COLOUR), (cell.header_box, _LABEL_COLOUR), (cell.box, _MARKER_COLOUR)]
    return _render(data, cell.page or 1, password, "", [(box, colour) for box, colour in marks if box])


def _render(data: bytes, number: int, password: str | None, text: str, marks: list[tuple[Box, _Colour]]) -> bytes:
    with open_pdf(data, "The PDF", password) as document:
        with PDFIUM_LOCK:
            count = len(document)
        if not 1 <= number <= count:
            raise InputError(f"The PDF has no page {number}. Choose one from 1 to {count}.")
        try:
            marks = marks + [(box, _MARKER_COLOUR) for box in (_boxes_of(text, document, number) if text else ())]
            image = _marked_picture(document, number, marks)
        except pdfium.PdfiumError as error:
            raise InputError(f"Page {number} of the PDF is damaged. Download or export it again.") from error
    output = io.BytesIO()
    image.save(output, "PNG")
    return output.getvalue()


def _marked_picture(document: pdfium.PdfDocument, number: int, marks: list[tuple[Box, _Colour]]) -> Image.Image:
    with locked_page(document, number) as page, closing(page.render(scale=render_scale(page, _SCALE))) as bitmap:
        image, to_pixels = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
        marker = Image.new("RGB", image.size, "white")
        for (left, bottom, right, top), colour in marks:
            (x0, y0), (x1, y1) = to_pixels(left, top), to_pixels(right, bottom)
            ImageDraw.Draw(marker).rectangle(
                (min(x0, x1) - 3, min(y0, y1) - 3, max(x0, x1) + 3, max(y0, y1) + 3), colour
            )
    return ImageChops.multiply(image, marker)


def _boxes_of(mark: str, document: pdfium.PdfDocument, number: int) -> list[Box]:
    with locked_page(document, number) as page, closing(page.get_textpage()) as text_page:
        characters = page_characters(text_page)
        boxes: list[Box] = []
        for first, last in _matches(list(characters), mark):
            boxes += map(text_page.get_rect, range(text_page.count_rects(first, last - first + 1)))
    if not boxes and ocr.ocr_is_installed():
        recognised = ocr.recognise(ocr.page_picture(document, number))
        lines = in_reading_order(join_words(recognised.words))
        for first, last in _matches([line.text for line in lines], mark):
            boxes += map(recognised.frame.on_page, lines[first : last + 1])
    return boxes


def _around(boxes: tuple[Box | None, ...]) -> Box:
    lefts, bottoms, rights, tops = zip(*filter(None, boxes), strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def _matches(parts: list[str], mark: str) -> Iterator[tuple[int, int]]:
    """The first and last part of each stretch of the mark: a page may draw a passage in another order."""
    letters = [squeezed(part) for part in parts]
    owners = [index for index, text in enumerate(letters) for _ in text]
    page, wanted = "".join(letters), squeezed(mark)
    done = 0
    while done < len(wanted):
        length = _longest_prefix(wanted[done:], page)
        if length >= min(_MIN_MATCH_CHARACTERS, len(wanted)):
            start = page.find(wanted[done : done + length])
            yield owners[start], owners[start + length - 1]
            done += length
        else:
            done += 1


def _longest_prefix(text: str, page: str) -> int:
    low, high = 0, len(text)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if text[:middle] in page else (low, middle - 1)
    return low
