"""The lines of a PDF page, with their place and type, in the order in which they were drawn."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from retrieval.ingest.readers.decoding import clean_line

# pdfium reports a hyphen at the end of a line as one of these, with no line break after it.
_HYPHENS = "\ufffe\x02"
_WORD = re.compile(rf"[^\s{_HYPHENS}]+[{_HYPHENS}]?")
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi\b|-mediital|bx\d|sfbx|sfsx", re.IGNORECASE)
# TeX draws an accent apart from its letter.
_LOOSE_ACCENTS = "¨´¯˘˙˚ˇ˜ˆ"
_SUPERSCRIPT = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
# In font sizes. Justified text stays below it; gutters and table cells are beyond it.
_WIDEST_SPACE = 1.3


@dataclass(frozen=True, slots=True)
class Line:
    """Text on one baseline. Coordinates are in points, with the text upright and y growing downwards."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    size: float
    bold: bool = False
    # Quarter turns of the text on its page.
    turn: int = 0
    # It was put together across wide gaps, as a table's row is.
    has_cells: bool = False

    def is_level_with(self, other: "Line") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return self.turn == other.turn and shared > 0.4 * min(self.bottom - self.top, other.bottom - other.top)

    def joined(self, other: "Line", joint: str) -> "Line":
        main = self if len(self.text) >= len(other.text) else other
        return replace(
            main,
            text=self.text + joint + other.text,
            left=min(self.left, other.left),
            right=max(self.right, other.right),
            bold=self.bold and other.bold,
        )


def page_lines(page: pdfium.PdfPage) -> list[Line]:
    lines: list[Line] = []
    with closing(page.get_textpage()) as text_page:
        for word in _words(text_page):
            last = lines[-1] if lines else None
            if last and last.is_level_with(word) and -last.size < word.left - last.right < _WIDEST_SPACE * last.size:
                lines[-1] = last.joined(word, " ")
            else:
                lines.append(word)
    return lines


def page_characters(text_page: pdfium.PdfTextPage) -> str:
    """One character for each of pdfium's indexes."""
    text: str = text_page.get_text_range()
    count = text_page.count_chars()
    if len(text) == count:
        return text
    return "".join(chr(min(raw.FPDFText_GetUnicode(text_page, index), 0x10FFFF)) for index in range(count))


def _words(text_page: pdfium.PdfTextPage) -> Iterator[Line]:
    handle, matrix, font = text_page.raw, raw.FS_MATRIX(), ctypes.create_string_buffer(128)
    box, x, y = raw.FS_RECTF(), ctypes.c_double(), ctypes.c_double()

    def size_at(index: int) -> float:
        raw.FPDFText_GetMatrix(handle, index, matrix)
        return float(abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d))

    for match in _WORD.finditer(page_characters(text_page)):
        start, end, text = match.start(), match.end(), match[0]
        size = size_at(start)
        turn = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
        if text[-1] in _HYPHENS + "\xad":
            text = text[:-1] + "-"
        elif text[-1].isdigit() and not text.isdigit():
            body = len(text)
            while body > 1 and text[body - 1].isdigit() and size_at(start + body - 1) < 0.8 * size:
                body -= 1
            text = _with_small_digits(text[:body], text[body:])
        text = clean_line(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
        if not text.strip(_LOOSE_ACCENTS):
            continue
        raw.FPDFText_GetCharOrigin(handle, start, x, y)
        raw.FPDFText_GetLooseCharBox(handle, end - 1, box)
        raw.FPDFText_GetFontInfo(handle, start, font, len(font), None)
        left, baseline = _upright(x.value, y.value, turn)
        right = max(_upright(box.left, box.top, turn)[0], _upright(box.right, box.bottom, turn)[0], left)
        size = round(size, 1) or 1.0
        bold = bool(_BOLD_FONT.search(font.value))
        yield Line(text, left, baseline - 0.8 * size, right, baseline + 0.2 * size, size, bold, turn)


def _with_small_digits(body: str, digits: str) -> str:
    """A footnote's mark after punctuation would hide the end of its sentence; an exponent must not join its base."""
    if body[-1] in ".,;:”" and len(body) > 3:
        return body
    return body + (digits.translate(_SUPERSCRIPT) if body[-1].isdigit() else digits)


def _upright(x: float, y: float, turn: int) -> tuple[float, float]:
    return ((x, -y), (y, x), (-x, y), (-y, -x))[turn]
