"""A picture of a PDF page with a passage marked on it."""

import io
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
from PIL import Image, ImageChops, ImageDraw

from retrieval.errors import InputError
from retrieval.ingest.readers import ocr
from retrieval.ingest.readers.pdf_access import PDFIUM_LOCK, locked_page, open_pdf, render_scale
from retrieval.ingest.readers.pdf_headings import squeezed
from retrieval.ingest.readers.pdf_lines import page_characters
from retrieval.ingest.readers.pdf_order import in_reading_order

_Box = tuple[float, float, float, float]

_SCALE = 2.0
_MARKER_COLOUR = (255, 235, 120)
_MIN_MATCH_CHARACTERS = 16


def render_page(data: bytes, page: int, mark: str, password: str | None = None) -> bytes:
    """A PNG of a page, counted from 1, with as much of `mark` highlighted as stands on it."""
    with open_pdf(data, "The PDF", password) as document:
        with PDFIUM_LOCK:
            count = len(document)
        if not 1 <= page <= count:
            raise InputError(f"The PDF has no page {page}. Choose one from 1 to {count}.")
        try:
            image, boxes = _picture_and_boxes(document, page, mark)
        except pdfium.PdfiumError as error:
            raise InputError(f"Page {page} of the PDF is damaged. Download or export it again.") from error
    marker = Image.new("RGB", image.size, "white")
    for box in boxes:
        ImageDraw.Draw(marker).rectangle(box, fill=_MARKER_COLOUR)
    output = io.BytesIO()
    ImageChops.multiply(image, marker).save(output, "PNG")
    return output.getvalue()


def _picture_and_boxes(document: pdfium.PdfDocument, number: int, mark: str) -> tuple[Image.Image, list[_Box]]:
    with locked_page(document, number) as page, closing(page.get_textpage()) as text_page:
        scale = render_scale(page, _SCALE)
        characters = page_characters(text_page)
        with closing(page.render(scale=scale)) as bitmap:
            image, to_pixels = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page).to_bitmap
            boxes: list[_Box] = []
            for first, last in _matches(list(characters), mark):
                for index in range(text_page.count_rects(first, last - first + 1)):
                    left, bottom, right, top = text_page.get_rect(index)
                    (x0, y0), (x1, y1) = to_pixels(left, top), to_pixels(right, bottom)
                    boxes.append((min(x0, x1) - 3, min(y0, y1) - 3, max(x0, x1) + 3, max(y0, y1) + 3))
        is_scan = not boxes and ocr.is_scan(page, len(characters))
    if is_scan and mark and ocr.ocr_is_installed():
        lines = in_reading_order(ocr.recognise(document, number))
        for first, last in _matches([line.text for line in lines], mark):
            for line in lines[first : last + 1]:
                boxes.append((line.left * scale, line.top * scale, line.right * scale, line.bottom * scale))
    return image, boxes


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
