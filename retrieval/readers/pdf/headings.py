"""A PDF's headings: from its outline where it has one, otherwise from the size and weight of its type."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import pypdfium2 as pdfium

from retrieval.readers.decoding import clean_line
from retrieval.readers.labels import looks_like_title, section_label
from retrieval.readers.pdf.access import PDFIUM_LOCK
from retrieval.readers.pdf.lines import TextLine
from retrieval.records.tables import DataTable
from retrieval.text.words import fold

SERIES = re.compile(r"([A-Z][A-Za-z]{2,11}) (\d{1,2}[A-Z]?|[IVX]{1,4})(?:$|[.:] | ?[–—-] )")
_NUMBERING = re.compile(r"((?:\d{1,2}|[A-Z]|[IVX]+)(?:\.\d{1,2})*)\.? +[^\W\d]")
_CAPTION = re.compile(r"(?:fig(?:ure|\.)?|table|exhibit|chart) ?\d", re.IGNORECASE)
_MAX_HEADING_LINES = 3
_MAX_NUMBERING_CHARACTERS = 12


class Bookmark(NamedTuple):
    level: int
    title: str
    page: int
    top: float | None


class Piece(NamedTuple):
    """A paragraph, a table, or a heading if it has a level."""

    text: str
    page: int
    size: float = 0
    bold: bool = False
    italic: bool = False
    is_centred: bool = False
    # The size of most text on its page. An annex may be set larger or smaller than the report.
    page_size: float = 0
    level: int | None = None
    table: DataTable | None = None
    # Of a single line with wide gaps in it.
    cells: tuple[TextLine, ...] = ()
    # Its last line reaches the margin, as a line in the middle of a paragraph does.
    fills_line: bool = False


class _Style(NamedTuple):
    """Sorts from the outermost heading to the innermost."""

    size: int
    depth: int


def read_bookmarks(document: pdfium.PdfDocument) -> list[Bookmark]:
    bookmarks = []
    with PDFIUM_LOCK:
        for entry in document.get_toc():
            destination = entry.get_dest()
            index = destination.get_index() if destination else None
            if index is not None and (title := clean_line(entry.get_title())):
                mode, view = destination.get_view()
                top = -view[1] if mode == pdfium.raw.PDFDEST_VIEW_XYZ and len(view) > 1 and view[1] else None
                bookmarks.append(Bookmark(entry.level + 1, title, index + 1, top))
    # Scanners and mergers write a bookmark for each page or file, and some programs one for the title: no outline.
    if len(bookmarks) == 1:
        return []
    return [mark for mark in bookmarks if not re.fullmatch(r"(?:page|slide|scan)? ?\d+|.*\.pdf", mark.title, re.I)]


def split_at_bookmarks(lines: list[TextLine], bookmarks: list[Bookmark]) -> Iterator[Bookmark | list[TextLine]]:
    """A page's lines, with each of its bookmarks in place of the lines that print it."""
    places = [(*_place(lines, bookmark), bookmark) for bookmark in bookmarks]
    done = 0
    for start, end, bookmark in sorted(places, key=lambda place: place[0]):
        yield lines[done:start]
        printed = " ".join(line.text for line in lines[start:end])
        yield bookmark._replace(title=printed) if len(squeezed(printed)) > len(squeezed(bookmark.title)) else bookmark
        done = max(done, end)
    yield lines[done:]


def squeezed(text: str) -> str:
    """Letters and digits alone, which survive any difference of spacing, case and hyphenation."""
    return "".join(filter(str.isalnum, fold(text)))


def _place(lines: list[TextLine], bookmark: Bookmark) -> tuple[int, int]:
    title, texts = squeezed(bookmark.title), ["|" if line.table else squeezed(line.text) for line in lines]
    found = []
    for start, line in enumerate(lines):
        for end in range(start + 1, min(start + _MAX_HEADING_LINES, len(lines)) + 1):
            text = "".join(texts[start:end])
            extra = len(text) - len(title)
            is_numbered = _NUMBERING.match(line.text) or section_label(line.text)
            if title and text.endswith(title) and (not extra or (is_numbered and extra <= _MAX_NUMBERING_CHARACTERS)):
                distance = abs(line.top - bookmark.top) // 60 if bookmark.top is not None else 0
                found.append((distance, -line.size, start, end))
    if found:
        return min(found)[2:]
    beneath = (index for index, line in enumerate(lines) if bookmark.top is None or line.bottom > bookmark.top)
    start = next(beneath, len(lines))
    return start, start


def with_styled_headings(pieces: list[Piece], body_size: float) -> list[Piece]:
    """Larger type outranks smaller. Within one size "2.1" lies under "2", and both above what has no number."""
    series = _series(pieces)
    styles = {
        index: style
        for index, (piece, following) in enumerate(pairwise([*pieces, Piece("", 0)]))
        if (style := _heading_style(piece, following, body_size, series))
    }
    styles = _without_decks(_without_display_type(styles, pieces), pieces)
    ranks = {style: rank for rank, style in enumerate(sorted(set(styles.values())), 1)}
    marked: list[Piece] = []
    for index, piece in enumerate(pieces):
        last = marked[-1] if marked else None
        level = ranks[styles[index]] if index in styles else None
        label = section_label(last.text) if last and last.level and last.page == piece.page else None
        if last and last.level and level and label and label.is_bare and not _NUMBERING.match(piece.text):
            marked[-1] = last._replace(text=f"{last.text} {piece.text}", level=min(level, last.level))
        else:
            marked.append(piece._replace(level=level))
    return _with_page_titles_raised(marked)


def _with_page_titles_raised(pieces: list[Piece]) -> list[Piece]:
    """A title centred at the top of a page, as an annex has, is no part of the side heading before it."""
    above: list[Piece] = []
    raised: list[Piece] = []
    levels: dict[int, int] = {}
    for at, piece in enumerate(pieces):
        if piece.level:
            style = piece.level
            if piece.is_centred and all(other.page < piece.page for other in pieces[max(at - 3, 0) : at][:1]):
                sides = [each for each in above if not (each.is_centred or _is_numbered(each.text))]
                if sides and sides == above[-len(sides) :] and sides[0].level and sides[0].level < style:
                    levels[style] = sides[0].level
            piece = piece._replace(level=levels.get(style, style))
            above = [*(each for each in above if (each.level or 0) < (piece.level or 0)), piece]
        raised.append(piece)
    return raised


def _is_numbered(text: str) -> bool:
    return bool(SERIES.match(text) or _NUMBERING.match(text) or section_label(text))


def _series(pieces: list[Piece]) -> list[str]:
    """The words that number headings, such as "Part" and "Note". The one that a document begins with is the outer."""
    found = [match for piece in pieces if piece.bold and (match := SERIES.match(piece.text))]
    counts = Counter(word for word, _ in dict.fromkeys((match[1].lower(), match[2]) for match in found))
    return [word for word, count in counts.items() if count > 1]


def _heading_style(piece: Piece, following: Piece, body_size: float, series: list[str]) -> _Style | None:
    text = piece.text
    is_wordy = sum(map(str.isalpha, text)) >= max(2, len(text) / 2)
    numbered = SERIES.match(text)
    is_in_series = numbered is not None and numbered[1].lower() in series
    # A bold title may be long, and end in a full stop after its number or an abbreviation.
    core = text[:100].rstrip(".,") if is_in_series or (piece.bold and len(text) < 200 and text[-1:] != ".") else text
    if not is_wordy or not looks_like_title(core.removesuffix(":")) or _CAPTION.match(text) or "@" in text:
        return None
    if text[0] in "☐☑☒" or re.fullmatch(r"(?:\([^()]*\) ?)+", text):
        return None
    is_marked = piece.bold or (piece.italic and len(text) < 80 and not following.italic)
    least, most = sorted((body_size, piece.page_size or body_size))
    # A page with little but its heading has that heading's size.
    is_larger = piece.size >= 1.14 * (most if following.size >= 0.97 * most or text.endswith(":") else body_size)
    if not (is_larger or (is_marked and piece.size >= 0.97 * least)):
        return None
    size = -round(piece.size if is_larger or piece.size >= 1.05 * most else body_size)
    if numbered and is_in_series:
        return _Style(size, series.index(numbered[1].lower()) - len(series))
    if (numbering := _NUMBERING.match(text)) or section_label(text):
        return _Style(size, numbering[1].count(".") if numbering else 0)
    if is_larger:
        return _Style(size, 0)
    return _Style(size, 9 + (not piece.is_centred) + piece.italic + (not piece.bold))


def _without_decks(styles: dict[int, _Style], pieces: list[Piece]) -> dict[int, _Style]:
    """Three centred lines in one style, as under a press release's title, are no three sections."""
    deck = {
        at + step
        for at, style in styles.items()
        if all(styles.get(at + step) == style and pieces[at + step].is_centred for step in range(3))
        and pieces[at].page == pieces[0].page
        for step in range(3)
    }
    return {index: style for index, style in styles.items() if index not in deck}


def _without_display_type(styles: dict[int, _Style], pieces: list[Piece]) -> dict[int, _Style]:
    """A style that a long document uses on its cover alone would make all the rest a part of the cover."""
    if not pieces or pieces[-1].page - pieces[0].page < 3:
        return styles
    cover = [index for index, piece in enumerate(pieces) if piece.page == pieces[0].page]
    if sum(index in styles for index in cover) > max(5, len(cover) / 3):
        styles = {index: style for index, style in styles.items() if index > cover[-1]}
    later = {style.size for index, style in styles.items() if pieces[index].page > pieces[0].page}
    return {index: style for index, style in styles.items() if style.size in later or not later}
