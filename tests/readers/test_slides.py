"""Slides are read as they are seen, in each of their formats."""

import random
import struct

import pptx
import pytest

from tests.readers.blocks import texts
from tests.readers.samples import compound_file, edited, opendocument, saved

# In reading order: text, left, top, width and height, in points.
LAYOUTS = {
    "one column": [("Closing", 50, 100, 300, 40), ("Hull", 50, 140, 300, 40), ("Staying", 50, 250, 300, 40)],
    "figures over labels": [
        box
        for left, figure, label in ((30, "412", "drivers"), (230, "37", "lorries"), (430, "9", "depots"))
        for box in ((figure, left, 150, 190, 50), (label, left, 230, 190, 30))
    ],
    "labels beside figures": [
        box
        for top, label, figure in ((100, "Drivers", "412"), (145, "Lorries", "37"), (190, "Depots", "9"))
        for box in ((label, 30, top, 150, 40), (figure, 400, top, 150, 40))
    ],
    "two columns under a line": [
        ("Decided in May", 30, 90, 600, 30),
        ("Closing", 30, 125, 300, 30),
        ("Hull and Bath", 30, 200, 302, 200),
        ("Staying", 330, 125, 300, 30),
        ("Leeds and York", 330, 200, 300, 200),
        ("Source: the board", 30, 420, 600, 20),
    ],
}


def new_slides(boxes):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for text, *place in boxes:
        shapes.add_textbox(*(12_700 * each for each in place)).text = text
    return saved(deck)


def open_page(boxes, style=""):
    frame = '<draw:frame svg:x="{1}pt" svg:y="{2}pt" svg:width="{3}pt" svg:height="{4}pt"><draw:text-box>'
    frame += "<text:p>{0}</text:p></draw:text-box></draw:frame>"
    svg = 'xmlns:svg="urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0"'
    return f'<draw:page {svg} draw:style-name="{style}">{"".join(frame.format(*box) for box in boxes)}</draw:page>'


def record(kind, *content, instance=0):
    """A container if it is given a list."""
    is_container = isinstance(content[0], list)
    data = b"".join(content[0] if is_container else content)
    return struct.pack("<HHI", instance << 4 | 0xF * is_container, kind, len(data)) + data


def old_text(text, kind=4):
    return [record(0xF9F, struct.pack("<I", kind)), record(0xFA0, text.encode("utf-16-le"))]


def old_box(text, left, top, width, height):
    words = old_text(text) if isinstance(text, str) else [record(0xF9E, struct.pack("<I", text))]
    place = struct.pack("<4h", top, left, left + width, top + height)
    return record(0xF004, [record(0xF010, place), record(0xF00D, words)])


def old_slide(shapes, is_hidden=False):
    settings = record(0x3F9, struct.pack("<10xH4x", 4 * is_hidden))
    return record(0x3EE, [record(0x3EF, bytes(24)), settings, record(0xF003, [record(0xF004, []), *shapes])])


def old_slides(*slides, listed=()):
    entries = [record(0x3F3, struct.pack("<I16x", key)) for key in range(2, len(slides) + 2)]
    objects = [record(0x3E8, [record(0xFF0, [entries[0], *listed, *entries[1:]])]), *slides]
    places = [sum(map(len, objects[:at])) for at in range(len(objects))]
    directory = record(0x1772, struct.pack(f"<{len(places) + 1}I", len(places) << 20 | 1, *places))
    stream = b"".join([*objects, directory, record(0xFF5, struct.pack("<16xI8x", 1))])
    return compound_file({"PowerPoint Document": stream})


MAKERS = {
    "a.pptx": new_slides,
    "a.odp": lambda boxes: opendocument(open_page(boxes), "presentation"),
    "a.ppt": lambda boxes: old_slides(old_slide([old_box(*box) for box in boxes])),
}


@pytest.mark.parametrize("name", MAKERS)
@pytest.mark.parametrize("boxes", LAYOUTS.values(), ids=LAYOUTS)
def test_boxes_are_read_by_place_and_not_by_age(read, name, boxes):
    shuffled = random.Random(1).sample(boxes, len(boxes))
    assert shuffled != boxes
    assert texts(read(name, MAKERS[name](shuffled))) == [box[0] for box in boxes]


def test_a_placeholder_has_the_place_of_its_layout_and_a_hidden_shape_none(read):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[4])
    for placeholder, text in zip(slide.placeholders, ("Plan", "For", "Cheap", "Against", "Slow"), strict=True):
        placeholder.text = text
    slide.shapes._spTree.append(slide.placeholders[1]._element)
    (hidden := slide.shapes.add_textbox(0, 0, 9, 9)).text = "Unsaid"
    hidden._element.nvSpPr.cNvPr.set("hidden", "1")
    assert texts(read("a.pptx", saved(deck))) == ["For", "Cheap", "Against", "Slow"]


def test_old_slides_with_a_title_a_table_and_a_hidden_one(read):
    cells = [
        old_box(text, 90 * (at % 2), 20 * (at // 2), 90, 20) for at, text in enumerate("Work Cost Piles 40".split())
    ]
    table = record(0xF003, [record(0xF004, [record(0xF122, struct.pack("<HI", 0x39F, 1), instance=1)]), *cells])
    content = old_slides(
        old_slide([old_box(1, 0, 50, 99, 99), old_box(0, 0, 200, 99, 20)]),
        old_slide([old_box("Unsaid", 0, 0, 9, 9)], is_hidden=True),
        old_slide([table]),
        listed=[*old_text("Harbour plan", 0), *old_text("Dredge\rRepave", 1)],
    )
    document = read("a.ppt", content)
    assert [(block.page, block.headings, block.text) for block in document.blocks] == [
        (1, ("Harbour plan",), "Dredge"),
        (1, ("Harbour plan",), "Repave"),
        (3, (), "Work: Piles; Cost: 40"),
    ]
    assert "Hidden slides were left out: 2" in document.warnings[0]


def test_a_hidden_opendocument_slide(read):
    pages = open_page([("Unsaid", 0, 0, 9, 9)], "off") + open_page([("Said", 0, 0, 9, 9)])
    hidden = b'<style:drawing-page-properties xmlns:p="urn:p" p:visibility="hidden"/>'
    content = edited(opendocument(pages, "presentation"), b'<style:table-properties table:display="false"/>', hidden)
    assert [(block.page, block.text) for block in read("a.odp", content).blocks] == [(2, "Said")]
