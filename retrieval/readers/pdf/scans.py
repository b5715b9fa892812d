"""Pages that show other text than they hold: scans, pictures of print among text, and garbled text layers."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from enum import Enum
from functools import lru_cache
from statistics import median
from string import ascii_lowercase
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium

from retrieval.readers.pdf import ocr
from retrieval.readers.pdf.lines import Frame, PageText
from retrieval.records.tables import Box
from retrieval.text.words import fold

_MAX_STAMP_CHARACTERS = 80
_MIN_OUTLINED_LETTERS = 100
# In points. A smaller picture is an icon or an ornament.
_SMALLEST_PICTURE = (100, 20)
_WIDEST_LOGO = 260
_GLANCE_SCALE = 1.5
_UNSPEAKABLE = re.compile(r"^[b-df-hj-np-tv-xz]{3,}$|[b-df-hj-np-tv-xz]{5}|^[b-df-hj-np-tv-xz]{4}|q[^u]")
# Signs inside a word, capitals that come and go, or another script's bytes read as Latin.
_JUMBLED = re.compile(r"[!\"#$%&*;<>?@\[\\\]^`{|}~]\S\S|[a-z][A-Z]+[a-z]*[A-Z]|^[a-z]+[A-Z]$|^\d[A-Z]{2,}$|[À-ÿ]{4}")
_EDGE_PUNCTUATION = "\"'.,:;!?()[]“”‘’*$"
_ENOUGH_LETTERS = 100


class Fault(Enum):
    """Why a page's own text will not do, in the words of a warning."""

    SCAN = "Scanned images that were not read"
    PICTURE = "Pictures of text that were not read"
    GARBLED = "Text that seems garbled, and may not be what the page shows"


class Shown(NamedTuple):
    """A page's text, in parts that are laid out apart from each other, and what is still wrong with it."""

    parts: list[PageText]
    fault: Fault | None = None
    is_recognised: bool = False


def as_shown(document: pdfium.PdfDocument, number: int, text: PageText) -> Shown:
    is_garbled = _is_garbled(text.characters)
    if not (is_garbled or _is_scan(text)):
        return _with_pictures(document, number, text)
    fault = Fault.GARBLED if is_garbled else Fault.SCAN
    if not ocr.ocr_is_installed():
        return Shown([text], fault)
    picture = ocr.page_picture(document, number)
    seen = ocr.recognise(picture)
    if not seen.words:
        return Shown([text], fault if is_garbled or _is_print(picture.pixels, picture.scale) else None)
    is_better = not _agree(text, seen) if is_garbled else _letters(seen) > _letters(text)
    return Shown([seen], is_recognised=True) if is_better else Shown([text])


def _with_pictures(document: pdfium.PdfDocument, number: int, text: PageText) -> Shown:
    printed = _pictures_of_print(document, number, text)
    if not printed or not ocr.ocr_is_installed():
        return Shown([text], Fault.PICTURE if printed else None)
    seen = ocr.recognise(_only(ocr.page_picture(document, number), printed, text))
    if not seen.words:
        return Shown([text], Fault.PICTURE)
    if not _is_covered(text):
        # Large type in a figure is no heading of the document's.
        size = median(word.size for word in text.words)
        words = [replace(word, size=min(word.size, size)) for word in seen.words]
        return Shown([text, seen._replace(words=words)], is_recognised=True)
    # A stamp on a scan, or the entries in a scanned form.
    main = seen if seen.frame != text.frame and _letters(seen) > _letters(text) else text
    return Shown([main._replace(words=seen.words + text.words)], is_recognised=True)


def _letters(text: PageText) -> int:
    return sum(len(word.text) + 1 for word in text.words)


def _is_scan(text: PageText) -> bool:
    """A page that is a picture, with at most a stamp or a page number as text; or whose letters are drawings."""
    if not text.words:
        return bool(text.drawings.pictures) or text.drawings.paths > _MIN_OUTLINED_LETTERS
    is_drawn = _is_covered(text) or text.drawings.paths > 5 * _MIN_OUTLINED_LETTERS
    return is_drawn and _letters(text) <= _MAX_STAMP_CHARACTERS


def _is_covered(text: PageText) -> bool:
    return sum(map(_area, text.drawings.pictures)) > 0.6 * _area(text.drawings.paper)


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _is_garbled(characters: str) -> bool:
    """A font with no map from its glyphs to letters gives words that no language has, or no letters at all."""
    words = characters.split()
    length = sum(map(len, words))
    if length > 15 and sum(len(word) for word in words if _is_no_word(word)) > length / 3:
        return True
    # Letters that stand for other letters. Every language in this alphabet has many vowels, and few q's and x's.
    letters = Counter(fold("".join(word for word in words if len(word) > 2 and word.isalpha())))
    latin = sum(letters[letter] for letter in ascii_lowercase)
    vowels, rare = (sum(letters[letter] for letter in kind) for kind in ("aeiouy", "qx"))
    return latin > max(_ENOUGH_LETTERS, length / 2) and (vowels < 0.28 * latin or rare > 0.07 * latin)


@lru_cache(maxsize=8192)
def _is_no_word(word: str) -> bool:
    if not word.isprintable() or "\ufffd" in word:
        return sum(unicodedata.category(letter)[0] == "C" or letter == "\ufffd" for letter in word) > max(
            1, len(word) / 8
        )
    core = word.strip(_EDGE_PUNCTUATION)
    if len(set(core)) < 3:
        return len(set(word)) > 2 and not any(map(str.isalnum, word))
    is_code = sum(map(str.isdigit, core)) > len(core) / 3
    return "://" not in core and bool(_JUMBLED.search(core) or (not is_code and _UNSPEAKABLE.search(core.lower())))


def _agree(text: PageText, seen: PageText) -> bool:
    """Codes and formulas are no words either, but OCR sees the same."""
    own, other = (Counter(fold(word.text) for word in each.words) for each in (text, seen))
    return (own & other).total() > 0.3 * own.total()


def _pictures_of_print(document: pdfium.PdfDocument, number: int, text: PageText) -> list[Box]:
    """Those that hold print besides the page's own words, which lie over a scan that has had OCR before."""
    large = [
        box
        for box in text.drawings.pictures
        for sides in [(box[2] - box[0], box[3] - box[1])]
        if max(sides) >= _SMALLEST_PICTURE[0] and min(sides) >= _SMALLEST_PICTURE[1]
    ]
    if not (large and text.words):
        return []
    whole = ocr.page_picture(document, number, _GLANCE_SCALE)
    rest = _only(whole, large, text)
    regions = {box: whole.region(box) for box in large}
    return [
        box
        for box, region in regions.items()
        if _is_print(rest.pixels[region], rest.scale)
        and _ink(rest.pixels[region]).sum() > 0.25 * _ink(whole.pixels[region]).sum()
    ]


def _only(picture: ocr.PagePicture, boxes: list[Box], text: PageText) -> ocr.PagePicture:
    """The picture with nothing but these boxes in it, and without the words that are known."""
    pixels = np.full_like(picture.pixels, 255)
    for region in map(picture.region, boxes):
        pixels[region] = picture.pixels[region]
    for word in text.words:
        left, bottom, right, top = Frame(word.turn, text.frame.mirrored).on_page(word)
        if (place := pixels[picture.region((left - 2, bottom - 2, right + 2, top + 2))]).size:
            place[:] = np.median(place)
    return picture._replace(pixels=pixels)


def _ink(pixels: ocr.Pixels) -> np.ndarray:
    return np.asarray(np.abs(pixels.astype(np.int16) - int(np.median(pixels[::4, ::4]))) > 70)


def _is_print(pixels: ocr.Pixels, scale: float) -> bool:
    """Print is bands of many fine strokes, across or down, on plain paper. A photograph is not, and a logo is small."""
    if min(pixels.shape) < 8 or np.sort(np.bincount(pixels.ravel() // 16))[-3:].sum() < 0.7 * pixels.size:
        return False
    ink = _ink(pixels)
    for lines in (ink, ink.T):
        is_busy = (lines[:, 1:] != lines[:, :-1]).sum(axis=1) >= 20
        edges = np.flatnonzero(np.diff(is_busy, prepend=False, append=False))
        heights = (edges[1::2] - edges[::2]) / scale
        bands = heights[(heights > 2.5) & (heights < 25)]
        if len(bands) >= (1 if lines.shape[1] > _WIDEST_LOGO * scale else 3) and bands.sum() > 0.6 * heights.sum():
            return True
    return False
