"""Reading scanned pages with the optional `ocr` extra, whose models come with it."""

import threading
from contextlib import closing
from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any

import pypdfium2 as pdfium

from retrieval.errors import InputError
from retrieval.ingest.readers.decoding import clean_line
from retrieval.ingest.readers.pdf_access import locked_page, render_scale
from retrieval.ingest.readers.pdf_drawings import Rules
from retrieval.ingest.readers.pdf_lines import Frame, PageText, TextLine

OCR_REMEDY = "Install text recognition with `pip install rapidocr` and add it again."

_SCALE = 2.5
_MIN_OUTLINED_LETTERS = 100
_engine_lock = threading.Lock()


def ocr_is_installed() -> bool:
    return find_spec("rapidocr") is not None


def is_scan(page: pdfium.PdfPage, characters: int) -> bool:
    """A page that is a picture, with at most a stamp or a page number as text; or whose letters are drawings."""
    if characters > 80:
        return False
    width, height = page.get_size()
    covered, drawings = 0.0, 0
    for item in page.get_objects():
        drawings += item.type == pdfium.raw.FPDF_PAGEOBJ_PATH
        if item.type == pdfium.raw.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds()
            covered += (right - left) * (top - bottom) / (width * height)
    return covered > 0.6 if characters else covered > 0 or drawings > _MIN_OUTLINED_LETTERS


def recognise(document: pdfium.PdfDocument, number: int) -> PageText:
    """The text of a page, in pieces of up to a line."""
    with locked_page(document, number) as page:
        scale, frame = render_scale(page, _SCALE), Frame(page.get_rotation() // 90)
        x, y, _, end = frame.upright(page.get_bbox())
        with closing(page.render(scale=scale)) as bitmap:
            image = bitmap.to_numpy().copy()
    with _engine_lock:
        result = _engine()(image)
    found = PageText([], Rules([], []), frame, (y, end))
    if not result.txts:
        return found
    boxes = [[*box.min(axis=0).tolist(), *box.max(axis=0).tolist()] for box in result.boxes / scale + (x, y)]
    usual = median(bottom - top for _, top, _, bottom in boxes)
    for text, (left, top, right, bottom) in zip(map(clean_line, result.txts), boxes, strict=True):
        # Boxes vary with the letters in them, so only a much taller one means larger type.
        size = bottom - top if bottom - top > 1.45 * usual else usual
        middle = (top + bottom) / 2
        if text:
            top, bottom = middle - 0.4 * size, middle + 0.4 * size
            found.words.append(TextLine(text, left, top, right, bottom, round(0.85 * size, 1), turn=frame.turn))
    return found


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise InputError(
            f"Text recognition is installed but cannot start ({error}). Reinstall the `ocr` extra."
        ) from error
    return RapidOCR(params={"Global.log_level": "error"})
