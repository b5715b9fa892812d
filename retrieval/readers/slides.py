"""What all formats of slides share: a slide is a page, its title a heading, and its boxes are read as they stand."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from retrieval.readers.file import File
from retrieval.readers.office import Content
from retrieval.readers.outline import Outline
from retrieval.readers.unstyled import Paragraph, add_paragraphs
from retrieval.records.documents import ParsedDocument
from retrieval.text.words import has_digit

# anydoc does not say where a slide starts, so each gets a first shape with this text.
NEW_SLIDE = "\U000f0001"
NOTES = "Speaker's notes:"
# Boxes are drawn by hand, and often reach a little into their neighbours.
_OVERLAP = 0.15
_LONGEST_LABEL = 40
_MOST_CUTS = 50


class Shape(NamedTuple):
    item: Any
    text: str
    # Left and right, then top and bottom.
    sides: tuple[tuple[float, float], tuple[float, float]]


def shape(item: object, text: str, left: float, top: float, width: float, height: float) -> Shape:
    margin = _OVERLAP * min(width, height)
    return Shape(item, text.strip(), ((left + margin, left + width - margin), (top + margin, top + height - margin)))


def in_reading_order(shapes: Iterable[Shape]) -> list[Any]:
    """The items of the shapes that have text, found by cutting the slide into rows and columns."""
    return [each.item for each in _ordered([each for each in shapes if each.text], _MOST_CUTS)]


def _ordered(shapes: list[Shape], cuts: int) -> list[Shape]:
    columns, rows = _strips(shapes, 0), _strips(shapes, 1)
    if not cuts or (len(columns) < 2 and len(rows) < 2):
        return sorted(shapes, key=lambda each: each.sides[::-1])
    if len(columns) == 1:
        # Under a line that spans the slide, rows that share their columns stay together.
        parts = rows[:1]
        for row in rows[1:]:
            if len(_strips(parts[-1], 0)) > 1 and len(_strips(parts[-1] + row, 0)) > 1:
                parts[-1] = parts[-1] + row
            else:
                parts.append(row)
    else:
        parts = columns if len(rows) == 1 or _evidence(columns, 0) > _evidence(rows, 1) else rows
    return [each for part in parts for each in _ordered(part, cuts - 1)]


def _strips(shapes: list[Shape], axis: int) -> list[list[Shape]]:
    strips: list[list[Shape]] = []
    end = -math.inf
    for each in sorted(shapes, key=lambda each: each.sides[axis]):
        if each.sides[axis][0] > end:
            strips.append([])
        strips[-1].append(each)
        end = max(end, each.sides[axis][1])
    return strips


def _evidence(strips: list[list[Shape]], axis: int) -> tuple[bool, bool, float]:
    """Strips are units if each repeats one pattern, such as a figure and its label, or else if they stand apart."""

    def kind(each: Shape) -> tuple[bool, bool]:
        return has_digit(each.text[:3]), len(each.text) > _LONGEST_LABEL or "\n" in each.text

    def size(each: Shape) -> tuple[int, ...]:
        return tuple(round(4 * math.log2(1 + abs(end - start))) for start, end in each.sides)

    gaps = (
        min(each.sides[axis][0] for each in after) - max(each.sides[axis][1] for each in before)
        for before, after in pairwise(strips)
    )
    kinds, sizes = ({tuple(sorted(map(look, strip))) for strip in strips} for look in (kind, size))
    return len(kinds) == 1, len(sizes) == 1, max(gaps)


def marked_slides(content: Content) -> list[list[Paragraph]]:
    slides: list[list[Paragraph]] = []
    for block in content.blocks:
        for at, paragraph in enumerate(content.paragraphs([block])):
            if paragraph.text == NEW_SLIDE:
                slides.append([])
            elif block.kind == "block_quote" and not at:
                slides[-1].append(Paragraph(f"{NOTES} {paragraph.text}"))
            else:
                slides[-1].append(paragraph)
    return slides


def slides_document(
    file: File, slides: Mapping[int, Sequence[Paragraph]], count: int, fields: Mapping[str, object]
) -> ParsedDocument:
    """`slides` are those of the `count` that are not hidden, by their numbers."""
    if hidden := [str(number) for number in range(1, count + 1) if number not in slides]:
        file.note_hidden("slides", hidden)
    outline = Outline()
    for page, paragraphs in slides.items():
        outline.close()
        add_paragraphs(
            (p._replace(page=page, table=p.table and p.table.model_copy(update={"page": page})) for p in paragraphs),
            outline,
        )
    title = next((paragraph.text for paragraph in next(iter(slides.values()), ()) if paragraph.label), "")
    # Slides that name no author have their template's date.
    return outline.document(file, fields if "author" in fields else {**fields, "created": None}, title=title)
