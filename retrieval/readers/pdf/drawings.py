"""What a PDF page shows besides its text: straight lines, pictures, struck-out stretches and filled-in fields."""

import ctypes
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from retrieval.readers.typography import TICKED, UNTICKED
from retrieval.records.tables import Box

# In points: anything thicker is a shape, and lines that are nearer than this touch.
THIN = 2.5
_WIDEST_BREAK = 4
# A path of more segments is a picture.
_MAX_SEGMENTS = 2000
_MAX_NESTING = 8
_HIDDEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PASSWORD_FIELD = 1 << 13


class Rule(NamedTuple):
    """A straight line: it stands `at` a height and runs from `start` to `end`, or the other way about if upright."""

    at: float
    start: float
    end: float


class Rules(NamedTuple):
    across: list[Rule]
    down: list[Rule]
    # The upper and lower edges of shaded areas, which may part a header from its rows.
    shades: Sequence[Rule] = ()


class Annotations(NamedTuple):
    typed: list[tuple[str, Box]]
    strikes: list[Box]


@dataclass
class Drawings:
    paper: Box = (0, 0, 0, 0)
    # Straight lines and filled rectangles.
    lines: list[Box] = field(default_factory=list)
    # The rectangles that are not white.
    shades: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)
    paths: int = 0


def read_drawings(page: pdfium.PdfPage) -> Drawings:
    found = Drawings(page.get_bbox())
    _add_drawings(found, page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject, pdfium.PdfMatrix(), 0)
    return found


def as_rules(boxes: list[Box]) -> Rules:
    """Lines that continue each other are one rule: a table's border is often drawn cell by cell."""
    shades = [Rule(y, box[0], box[2]) for box in boxes if not _is_line(box) for y in box[1::2]]
    boxes = list(filter(_is_line, boxes))
    across = [Rule((y0 + y1) / 2, x0, x1) for x0, y0, x1, y1 in boxes if x1 - x0 > y1 - y0]
    down = [Rule((x0 + x1) / 2, y0, y1) for x0, y0, x1, y1 in boxes if x1 - x0 <= y1 - y0]
    return Rules(_joined(across), _joined(down), _joined(shades))


def read_annotations(page: pdfium.PdfPage) -> Annotations:
    found = Annotations([], [])
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        try:
            if not raw.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
                _add_annotation(page, annotation, found)
        finally:
            raw.FPDFPage_CloseAnnot(annotation)
    return found


def _add_annotation(page: pdfium.PdfPage, annotation: Any, found: Annotations) -> None:
    kind, rect = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, rect)
    box = (rect.left, min(rect.bottom, rect.top), rect.right, max(rect.bottom, rect.top))
    if kind == raw.FPDF_ANNOT_WIDGET and page.formenv:
        found.typed.append((_field_value(page.formenv.raw, annotation), box))
    elif kind == raw.FPDF_ANNOT_FREETEXT:
        found.typed.append((_wide_text(raw.FPDFAnnot_GetStringValue, annotation, b"Contents"), box))
    elif kind == raw.FPDF_ANNOT_STRIKEOUT:
        quad = raw.FS_QUADPOINTSF()
        count = raw.FPDFAnnot_CountAttachmentPoints(annotation)
        found.strikes.extend([] if count else [box])
        for index in range(count):
            raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            found.strikes.append((min(xs), min(ys), max(xs), max(ys)))


def _field_value(form: Any, annotation: Any) -> str:
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON):
        return TICKED if raw.FPDFAnnot_IsChecked(form, annotation) else UNTICKED
    if kind in (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX):
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        if chosen := [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)]:
            return ", ".join(_wide_text(raw.FPDFAnnot_GetOptionLabel, form, annotation, index) for index in chosen)
    elif kind != raw.FPDF_FORMFIELD_TEXTFIELD or raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD_FIELD:
        return ""
    return _wide_text(raw.FPDFAnnot_GetFormFieldValue, form, annotation)


def _wide_text(getter: Callable[..., int], *arguments: object) -> str:
    buffer = ctypes.create_string_buffer(max(getter(*arguments, None, 0), 2))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw[:-2].decode("utf-16-le", "replace")


def _add_drawings(
    found: Drawings,
    parent: Any,
    count: Callable[..., int],
    child: Callable[..., Any],
    outer: pdfium.PdfMatrix,
    depth: int,
) -> None:
    edges, matrix = [ctypes.c_float() for _ in range(4)], raw.FS_MATRIX()
    fill, stroke, colour = ctypes.c_int(), ctypes.c_int(), [ctypes.c_uint() for _ in range(4)]

    def placement(item: Any) -> pdfium.PdfMatrix:
        raw.FPDFPageObj_GetMatrix(item, matrix)
        return pdfium.PdfMatrix.from_raw(matrix).multiply(outer)

    for index in range(count(parent)):
        item = child(parent, index)
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_FORM and depth < _MAX_NESTING:
            inner = raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject
            _add_drawings(found, item, *inner, placement(item), depth + 1)
        elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE) and raw.FPDFPageObj_GetBounds(item, *edges):
            left, bottom, right, top = (edge.value for edge in edges)
            box = outer.on_rect(left, bottom, right, top) if depth else (left, bottom, right, top)
            if kind == raw.FPDF_PAGEOBJ_IMAGE:
                found.pictures.append(box)
                continue
            found.paths += 1
            raw.FPDFPath_GetDrawMode(item, fill, stroke)
            segments = raw.FPDFPath_CountSegments(item)
            if stroke.value and segments <= _MAX_SEGMENTS:
                found.lines += filter(_is_line, _pieces(item, placement(item), stroked=True))
            elif fill.value and segments <= 5 and max(right - left, top - bottom) > THIN:
                found.lines.append(box)
                if not _is_line(box) and raw.FPDFPageObj_GetFillColor(item, *colour):
                    found.shades += [box] * (min(part.value for part in colour[:3]) < 250)
            elif fill.value and segments <= _MAX_SEGMENTS:
                found.lines += filter(_is_line, _pieces(item, placement(item), stroked=False))


def _pieces(path: Any, matrix: pdfium.PdfMatrix, stroked: bool) -> Iterator[Box]:
    """Each straight stroke of a path, or each shape of a filled one."""
    x, y = ctypes.c_float(), ctypes.c_float()
    points: list[tuple[float, float]] = []
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO and not stroked:
            return
        if kind == raw.FPDF_SEGMENT_MOVETO and points and not stroked:
            yield _around(points)
            points = []
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        points.append(matrix.on_point(x.value, y.value))
        if stroked and kind == raw.FPDF_SEGMENT_LINETO:
            yield _around(points[-2:])
    if points and not stroked:
        yield _around(points)


def _around(points: list[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def _is_line(box: Box) -> bool:
    width, height = box[2] - box[0], box[3] - box[1]
    return min(width, height) <= THIN < max(width, height)


def _joined(rules: list[Rule]) -> list[Rule]:
    joined: list[Rule] = []
    for _, level in groupby(sorted(rules), key=lambda rule: round(rule.at)):
        first = len(joined)
        for rule in sorted(level, key=lambda rule: rule.start):
            if len(joined) > first and rule.start <= joined[-1].end + _WIDEST_BREAK:
                joined[-1] = joined[-1]._replace(end=max(rule.end, joined[-1].end))
            else:
                joined.append(rule)
    return joined
