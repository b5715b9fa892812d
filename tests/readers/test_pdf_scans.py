import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader

from retrieval.readers.pdf import ocr
from retrieval.readers.pdf.page import render_page
from tests.readers.blocks import texts
from tests.readers.pdfs import column, pdf

needs_ocr = pytest.mark.skipif(not ocr.ocr_is_installed(), reason="needs the ocr extra")

LINES = ["The sluice must be greased in", "autumn, before the river rises", "above the second mark."]
SENTENCE = " ".join(LINES)
STAMP = "Received by the registry of the northern district on 4 March 2031 and filed as document 17 of 40"
TYPED = ["The depots had the staff and the vans that the table shows,", "as counted at the end of the year."]


def printed(rows=tuple((line,) for line in LINES), background="white", mode="RGB"):
    image = Image.new(mode, (750, 60 + 44 * len(rows)), background)
    for row, cells in enumerate(rows):
        for at, text in enumerate(cells):
            ImageDraw.Draw(image).text((30 + 250 * at, 30 + 44 * row), text, "black", ImageFont.load_default(32))
    return image


def placed(image, x=60, y=400):
    return lambda canvas: canvas.drawImage(ImageReader(image), x, y, image.width / 2.5, image.height / 2.5)


def stamped_scan():
    page = Image.new("RGB", (1500, 2000), "white")
    page.paste(printed(), (100, 300))
    return [placed(page, 0, 0), (20, 780, STAMP, 8)]


def garbled(shift):
    """The letters are drawn as a picture, under a text layer in which each stands for another."""

    def layer(canvas):
        text = canvas.beginText(72, 455)
        text.setTextRenderMode(3)
        text.textLines(["".join(c if c == " " else chr(ord(c) + shift) for c in line) for line in LINES])
        canvas.drawText(text)

    return [placed(printed()), layer]


@needs_ocr
@pytest.mark.parametrize("angle", [90, 180, 270, 2])
def test_a_scan_is_read_the_right_way_up(read, angle):
    image = printed().rotate(angle, Image.BICUBIC, expand=True, fillcolor="white")
    assert read("a.pdf", pdf([placed(image)])).text == SENTENCE


@needs_ocr
def test_a_scan_under_a_long_stamp_is_read_with_it(read):
    assert texts(read("a.pdf", pdf(stamped_scan()))) == [STAMP, SENTENCE]


@needs_ocr
def test_a_table_that_is_a_picture_is_read_in_its_place_and_can_be_marked(read):
    table = printed([("Depot", "Staff", "Vans"), ("Alder", "47", "12"), ("Birch", "30", "15")])
    data = pdf([*column(72, TYPED), placed(table), (72, 300, "No depot closed.")])
    document = read("a.pdf", data)
    assert texts(document)[1:] == [
        "Depot: Alder; Staff: 47; Vans: 12",
        "Depot: Birch; Staff: 30; Vans: 15",
        "No depot closed.",
    ]
    assert document.warnings == ("Read by OCR, which can misread names and figures: page 1.",)
    pixels = np.asarray(Image.open(io.BytesIO(render_page(data, 1, "", table=document.tables[0])))).astype(int)
    rows, _ = np.nonzero(pixels[..., 0] - pixels[..., 2] > 100)
    assert 330 < rows.min() / 2 < rows.max() / 2 < 400


@needs_ocr
def test_a_garbled_text_layer_gives_way_to_what_the_page_shows(read):
    assert read("a.pdf", pdf(garbled(-29))).text == SENTENCE


@needs_ocr
def test_codes_that_the_page_does_show_stay(read):
    codes = ["XKCD TRPV BRCD MTHFR", "CFTR NTRK PDGFR FGFR"]
    document = read("a.pdf", pdf(column(72, codes)))
    assert (document.text.split(), document.warnings) == (" ".join(codes).split(), ())


def test_without_ocr_each_page_that_was_not_read_is_named(read, monkeypatch):
    monkeypatch.setattr(ocr, "ocr_is_installed", lambda: False)
    among_text = [*column(72, TYPED), placed(printed())]
    pages = [*[[placed(printed())]] * 12, among_text, stamped_scan(), garbled(-29), garbled(1), [placed(printed())]]
    assert [warning.removesuffix(f". {ocr.OCR_REMEDY}") for warning in read("a.pdf", pdf(*pages)).warnings] == [
        "Scanned images that were not read: pages 1–12, 17",
        "Pictures of text that were not read: pages 13–14",
        "Text that seems garbled, and may not be what the page shows: pages 15–16",
    ]


@pytest.mark.parametrize("shift", [-20, -8, 4, 10])
def test_letters_that_stand_for_others_are_noticed(read, monkeypatch, shift):
    monkeypatch.setattr(ocr, "ocr_is_installed", lambda: False)
    lines = ["".join(c if c == " " else chr(min(ord(c) + shift, 126)) for c in line) for line in LINES + TYPED]
    assert "garbled" in read("a.pdf", pdf(column(72, lines))).warnings[0]


def test_a_photograph_a_logo_and_a_scan_that_has_its_text_are_not_reported(read, monkeypatch):
    monkeypatch.setattr(ocr, "ocr_is_installed", lambda: False)
    noise = np.random.default_rng(1).integers(0, 255, (40, 80), dtype=np.uint8)
    photograph = Image.fromarray(noise).resize((800, 400), Image.BICUBIC)
    logo = printed([("Marsh Boats Limited",)]).crop((0, 0, 400, 100))
    layer = [(72, 452 - 17.6 * row, line, 13.5) for row, line in enumerate(LINES)]
    pages = [
        [*column(72, TYPED), *more] for more in ([placed(photograph)], [placed(logo)], [placed(printed()), *layer])
    ]
    assert read("a.pdf", pdf(*pages)).warnings == ()


@needs_ocr
def test_a_scanned_form_has_its_fields(read):
    form = printed([("Vessel:", "Grey Heron"), ("Berth:",), ("Home port:", "Aldwick"), ("Year built: 1932",)])
    assert [field.text for field in read("a.pdf", pdf([placed(form)])).metadata.fields] == [
        "Vessel: Grey Heron",
        "Berth:",
        "Home port: Aldwick",
        "Year built: 1932",
    ]
