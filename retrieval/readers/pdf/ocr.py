"""Reading the print in a picture of a PDF's page with the optional `ocr` extra, whose models come with it."""

import re
import threading
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import cache
from importlib.util import find_spec
from statistics import median
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray

from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line
from retrieval.readers.pdf.access import locked_page, render_scale
from retrieval.readers.pdf.drawings import Rules
from retrieval.readers.pdf.lines import Frame, PageText, TextLine
from retrieval.readers.pdf.order import page_columns
from retrieval.records.tables import Box

OCR_REMEDY = "Install text recognition with `pip install rapidocr` and add it again."

_SCALE = 2.5
# The engine's confidence. Upright print scores above the first; print on its head, or in another script, far below.
_SURE, _LEGIBLE = 0.9, 0.7
_engine_lock = threading.Lock()

type Pixels = NDArray[np.uint8]


class PagePicture(NamedTuple):
    """A page as a viewer shows it."""

    pixels: Pixels
    scale: float
    turn: int
    paper: Box

    def region(self, box: Box) -> tuple[slice, slice]:
        """The rows and columns of a box of the page."""
        x, y, _, _ = Frame(self.turn).upright(self.paper)
        left, top, right, bottom = Frame(self.turn).upright(box)
        edges = [max(round(edge * self.scale), 0) for edge in (top - y, bottom - y, left - x, right - x)]
        return slice(*edges[:2]), slice(*edges[2:])


class _Piece(NamedTuple):
    text: str
    score: float
    # Clockwise from the top left, in pixels.
    corners: NDArray[np.float64]

    @property
    def width(self) -> float:
        return float(np.linalg.norm(self.corners[1] - self.corners[0]))

    @property
    def height(self) -> float:
        return float(np.linalg.norm(self.corners[3] - self.corners[0]))


def ocr_is_installed() -> bool:
    return find_spec("rapidocr") is not None


def page_picture(document: pdfium.PdfDocument, number: int, scale: float = _SCALE) -> PagePicture:
    with locked_page(document, number) as page:
        scale = render_scale(page, scale)
        with closing(page.render(scale=scale, grayscale=True)) as bitmap:
            pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width).copy()
        return PagePicture(pixels, scale, page.get_rotation() // 90, page.get_bbox())


def recognise(picture: PagePicture) -> PageText:
    """The words in a picture, whichever way up it was scanned."""
    turns, pieces = _upright(picture.pixels)
    frame = Frame((picture.turn + turns) % 4)
    x, y, _, end = frame.upright(picture.paper)
    placed = [piece._replace(corners=piece.corners / picture.scale + (x, y)) for piece in pieces]
    lines = list(_lines([piece for piece in placed if piece.text and piece.score >= _LEGIBLE], frame.turn))
    # Column by column, as a narrow gutter would pass for a space.
    words = [word for column in page_columns(lines) for line in column for word in _words(line)]
    return PageText(words, Rules([], []), frame, (y, end))


def _upright(pixels: Pixels) -> tuple[int, list[_Piece]]:
    """The quarter turns clockwise that a picture needs, and its text. The engine finds lines at any turn."""
    first = _pieces(pixels)
    is_sideways = sum(piece.height - piece.width for piece in first) > 0
    if not first or (_confidence(first) >= _SURE and not is_sideways):
        return 0, first
    # It reads a tall line from the top down, which is right for a page that needs three turns.
    likely = (3, 1) if _confidence(first) >= _SURE else (1, 3)
    tried = {} if is_sideways else {0: first}
    for turns in likely if is_sideways else (2,):
        tried[turns] = _pieces(np.rot90(pixels, -turns))
        if _confidence(tried[turns]) >= _SURE:
            break
    return max(tried.items(), key=lambda each: _confidence(each[1]))


def _confidence(pieces: list[_Piece]) -> float:
    lengths = [max(piece.width, piece.height) for piece in pieces]
    return float(np.average([piece.score for piece in pieces], weights=lengths)) if pieces else 0


def _pieces(pixels: Pixels) -> list[_Piece]:
    with _engine_lock:
        result = _engine()(np.ascontiguousarray(pixels), use_cls=False, text_score=0)
    found = zip(result.txts, result.scores, result.boxes, strict=True) if result.txts else ()
    return [_Piece(clean_line(text), score, corners.astype(float)) for text, score, corners in found]


def _lines(pieces: list[_Piece], turn: int) -> Iterator[TextLine]:
    """Lines that were scanned askew are set level."""
    if not pieces:
        return
    usual = median(piece.height for piece in pieces)
    runs = [piece.corners[1] - piece.corners[0] for piece in pieces if piece.width > 5 * piece.height]
    slope = median(down / across for across, down in runs) if runs else 0
    x, y = np.mean([piece.corners for piece in pieces], axis=(0, 1)).tolist()
    for piece in pieces:
        centre, middle = piece.corners.mean(axis=0).tolist()
        centre, middle = centre + slope * (middle - y), middle - slope * (centre - x)
        # Boxes vary with the letters in them, so only a much taller one means larger type.
        size = piece.height if piece.height > 1.45 * usual else usual
        left, right = centre - piece.width / 2, centre + piece.width / 2
        yield TextLine(
            piece.text, left, middle - 0.4 * size, right, middle + 0.4 * size, round(0.85 * size, 1), turn=turn
        )


def _words(line: TextLine) -> Iterator[TextLine]:
    letter = (line.right - line.left) / len(line.text)
    for word in re.finditer(r"\S+", line.text):
        left, right = line.left + letter * (word.start() - 0.3), line.left + letter * (word.end() + 0.3)
        yield replace(line, text=word[0], left=max(left, line.left), right=min(right, line.right))


@cache
def _engine() -> Any:
    try:
        from rapidocr import RapidOCR
    except ImportError as error:
        raise InputError(
            f"Text recognition is installed but cannot start ({error}). Reinstall the `ocr` extra."
        ) from error
    return RapidOCR(params={"Global.log_level": "error"})
