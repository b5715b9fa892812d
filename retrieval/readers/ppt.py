"""Slides of PowerPoint 97 to 2003 ([MS-PPT]). anydoc gives their text, but not which slide, cell or place it has."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from retrieval.errors import InputError
from retrieval.readers.file import File
from retrieval.readers.grids import SpanningCell, make_table
from retrieval.readers.labels import Label
from retrieval.readers.office import open_compound, summary_properties
from retrieval.readers.slides import NOTES, Shape, in_reading_order, shape, slides_document
from retrieval.readers.unstyled import Paragraph
from retrieval.records.documents import ParsedDocument

_SLIDE_ATOM, _SLIDE_ENTRY, _SHOW_SETTINGS, _SLIDE_LIST, _EDIT, _DIRECTORY = 0x3EF, 0x3F3, 0x3F9, 0xFF0, 0xFF5, 0x1772
_TEXT_REFERENCE, _TEXT_KIND, _WIDE_TEXT, _NARROW_TEXT, _COMMENT, _STRING = 0xF9E, 0xF9F, 0xFA0, 0xFA8, 0x2EE0, 0xFBA
_GROUP, _SHAPE, _CHILD_ANCHOR, _ANCHOR, _MORE_OPTIONS = 0xF003, 0xF004, 0xF00F, 0xF010, 0xF122
_TAG_DATA, _TABLE_OPTION, _HIDDEN = 0x138B, 0x39F, 0x4
_TITLES, _NOTES_TEXT = (0, 6), 2


class _Record(NamedTuple):
    kind: int
    instance: int
    holds_records: bool
    data: memoryview

    def all(self, *kinds: int) -> Iterator["_Record"]:
        """At any depth, but not inside one another."""
        for record in _records(self.data) if self.holds_records else ():
            yield from [record] if record.kind in kinds else record.all(*kinds)

    def number(self, at: int = 0) -> int:
        return int.from_bytes(self.data[at : at + 4], "little")


# A text's kind, such as a title, and its words.
_Text = tuple[int, str]


def read(file: File) -> Iterator[ParsedDocument]:
    compound = open_compound(file)
    if compound.exists("EncryptedSummary"):
        raise InputError(f"{file.name} has a password. Save a copy without one and add that.")
    stream = memoryview(compound.openstream("PowerPoint Document").read())
    # A quick save appends what has changed, so the last directory to name an object says where it is.
    places, root = dict[int, int](), 0
    for record in _records(stream):
        root, at = record.number(16) if record.kind == _EDIT else root, 0
        while record.kind == _DIRECTORY and at < len(record.data):
            count, first = divmod(record.number(at), 2**20)
            places |= {first + each: record.number(at + 4 + 4 * each) for each in range(count)}
            at += 4 + 4 * count

    def stored(key: int) -> _Record:
        return next(_records(stream[places[key] :]))

    lists = {each.instance: list(_entries(each)) for each in stored(root).all(_SLIDE_LIST)}
    notes = {entry.number(12): (entry.number(), texts) for entry, texts in lists.get(2, ())}
    slides = {}
    for number, (entry, texts) in enumerate(lists.get(0, ()), 1):
        slide = stored(entry.number())
        if any(settings.data[10] & _HIDDEN for settings in slide.all(_SHOW_SETTINGS)):
            continue
        found = [paragraph for group in slide.all(_GROUP) for paragraph in _group(group, texts).item]
        if note := notes.get(next(slide.all(_SLIDE_ATOM)).number(16)):
            said = (text for kind, text in _texts(stored(note[0]), note[1]) if kind == _NOTES_TEXT and text.strip())
            found += (Paragraph(f"{NOTES} {text}") for text in said)
        strings = (each for comment in slide.all(_COMMENT) for each in comment.all(_STRING) if each.instance == 1)
        found += (Paragraph(f"Comment: {str(each.data, 'utf-16-le', 'replace')}") for each in strings)
        slides[number] = sorted(found, key=lambda paragraph: not paragraph.label)
    yield slides_document(file, slides, len(lists.get(0, ())), summary_properties(compound))


def _records(data: memoryview) -> Iterator[_Record]:
    at = 0
    while at + 8 <= len(data):
        head, kind, size = struct.unpack_from("<HHI", data, at)
        yield _Record(kind, head >> 4, head & 0xF == 0xF or kind == _TAG_DATA, data[at + 8 : (at := at + 8 + size)])


def _entries(slides: _Record) -> Iterator[tuple[_Record, list[_Text]]]:
    """Each slide of a list, with the texts of its placeholders, which follow it there."""
    records = list(_records(slides.data))
    starts = [at for at, record in enumerate(records) if record.kind == _SLIDE_ENTRY]
    for start, end in zip(starts, [*starts[1:], None], strict=False):
        yield records[start], _read_texts(records[start:end], [])


def _texts(holder: _Record, listed: list[_Text]) -> list[_Text]:
    return _read_texts(list(holder.all(_TEXT_REFERENCE, _TEXT_KIND, _WIDE_TEXT, _NARROW_TEXT)), listed)


def _read_texts(records: list[_Record], listed: list[_Text]) -> list[_Text]:
    texts: list[_Text] = []
    for record in records:
        if record.kind == _TEXT_REFERENCE:
            texts += listed[record.number() :][:1]
        elif record.kind == _TEXT_KIND:
            texts.append((record.number(), ""))
        elif record.kind in (_WIDE_TEXT, _NARROW_TEXT):
            text = str(record.data, "utf-16-le" if record.kind == _WIDE_TEXT else "latin-1", "replace")
            # A star stands in for a slide's number or date.
            texts[-1] = texts[-1][0], "" if text == "*" else text
    return texts


def _group(group: _Record, listed: list[_Text]) -> Shape:
    """A shape whose item is its paragraphs. A group's first shape is its own frame."""
    frame, *members = group.all(_GROUP, _SHAPE)
    shapes = [_group(each, listed) if each.kind == _GROUP else _box(each, listed) for each in members]
    options = (each.data[: 6 * each.instance] for each in frame.all(_MORE_OPTIONS))
    if any(key == _TABLE_OPTION and value for each in options for key, value in struct.iter_unpack("<HI", each)):
        paragraphs = [Paragraph("", table=make_table(_grid(members, listed)))]
    else:
        paragraphs = [paragraph for item in in_reading_order(shapes) for paragraph in item]
    return shape(paragraphs, "\n".join(each.text for each in shapes), *_place(frame))


def _box(box: _Record, listed: list[_Text]) -> Shape:
    texts, paragraphs = _texts(box, listed), []
    for kind, text in texts:
        lines = [Paragraph(text, Label(2, text, False))] if kind in _TITLES else map(Paragraph, text.split("\r"))
        paragraphs += [line for line in lines if line.text.strip()]
    return shape(paragraphs, "\n".join(paragraph.text for paragraph in paragraphs), *_place(box))


def _place(box: _Record) -> tuple[int, int, int, int]:
    """Left, top, width and height."""
    for anchor in box.all(_ANCHOR, _CHILD_ANCHOR):
        first, second, right, bottom = struct.unpack("<4h" if len(anchor.data) == 8 else "<4i", anchor.data)
        left, top = (second, first) if anchor.kind == _ANCHOR else (first, second)
        return left, top, right - left, bottom - top
    return 0, 0, 0, 0


def _grid(members: list[_Record], listed: list[_Text]) -> list[list[SpanningCell]]:
    """A table is a group of boxes, and of the lines between them."""
    cells = sorted((place, _box(each, listed).text) for each in members if all((place := _place(each))[2:]))
    lefts, tops = ({place[axis] for place, _ in cells} for axis in (0, 1))
    rows: dict[int, list[SpanningCell]] = {top: [] for top in sorted(tops)}
    for (left, top, width, height), text in cells:
        spans = sum(left <= x < left + width - 1 for x in lefts), sum(top <= y < top + height - 1 for y in tops)
        rows[top].append(SpanningCell(text, False, *spans))
    return list(rows.values())
