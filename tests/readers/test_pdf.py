import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from retrieval import limits
from retrieval.errors import InputError, PasswordRequiredError
from retrieval.ingest.readers import ocr
from retrieval.ingest.readers.pdf_page import render_page
from tests.readers.blocks import block_with, outline, texts

LEFT = [
    "Tea reached Europe by sea in the",
    "seventeenth century, and the mer-",
    "chants of Amsterdam sold it at",
    "prices that few could pay.",
]
RIGHT = [
    "Coffee came overland somewhat",
    "earlier, and was served in self-",
    "service rooms, as self-service was",
    "cheaper for their owners.",
]


def pdf(*pages, **options):
    """A page is a list of (x, y, text) with an optional size and font, or of functions that draw."""
    canvas = Canvas(saved := io.BytesIO(), pagesize=(600, 800), **options)
    for page in pages:
        for item in page:
            if callable(item):
                item(canvas)
            else:
                x, y, text, size, font = (*item, *(11, "Helvetica")[len(item) - 3 :])
                canvas.setFont(font, size)
                canvas.drawString(x, y, text)
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def column(x, lines, top=700):
    return [(x, top - 14 * row, line) for row, line in enumerate(lines)]


def scan(canvas):
    image = Image.new("RGB", (900, 200), "white")
    ImageDraw.Draw(image).text((30, 60), "Invoice total 4200 euros", "black", ImageFont.load_default(56))
    canvas.drawImage(ImageReader(image), 50, 600, 450, 100)


def test_a_blank_page_counts(read):
    document = read("a.pdf", pdf([(72, 700, "Tea is on page 1.")], [], [(72, 700, "Tea is on page 3.")]))
    assert [(block.page, block.text) for block in document.blocks] == [
        (1, "Tea is on page 1."),
        (3, "Tea is on page 3."),
    ]
    assert (document.metadata.title, document.metadata.authors) == ("a", ())


@pytest.mark.parametrize("order", ["columns", "rows", "backwards"])
def test_two_columns_in_any_order_of_drawing(read, order):
    left, right = column(60, LEFT), column(320, RIGHT)
    rows = [line for pair in zip(left, right, strict=True) for line in pair]
    document = read("a.pdf", pdf({"columns": left + right, "rows": rows, "backwards": right + left}[order]))
    assert texts(document) == [
        "Tea reached Europe by sea in the seventeenth century, and the merchants of Amsterdam sold it at prices that "
        "few could pay.",
        "Coffee came overland somewhat earlier, and was served in self-service rooms, as self-service was cheaper for "
        "their owners.",
    ]


def test_a_heading_beneath_two_columns_comes_after_both(read):
    wide = [
        (60, 620, "Outlook"),
        (60, 600, "Both drinks are now grown, shipped and sold on every inhabited continent."),
    ]
    document = read("a.pdf", pdf(column(60, LEFT) + wide + column(320, RIGHT)))
    assert [text.split()[0] for text in texts(document)] == ["Tea", "Coffee", "Outlook", "Both"]


def test_a_table_is_read_by_rows(read):
    rows = [("Green", "5"), ("Black", "7"), ("White", "9"), ("Oolong", "8")]
    cells = [(x, 700 - 14 * n, cell) for n, row in enumerate(rows) for x, cell in zip((60, 320), row, strict=True)]
    assert texts(read("a.pdf", pdf(cells))) == [" ".join(row) for row in rows]


def test_running_text_goes_and_similar_facts_stay(read):
    facts = [f"Sales in year {number} rose." for number in range(1, 6)]
    pages = [
        [(72, 770, "Acme annual report"), (72, 700, fact), (280, 30, f"Page {number} of 5")]
        for number, fact in enumerate(facts, 1)
    ]
    assert texts(read("a.pdf", pdf(*pages))) == facts


def test_a_pages_only_line_is_not_its_header(read):
    lines = ["Notes for week 1", "Notes for week 2", "Tea sold out"]
    assert texts(read("a.pdf", pdf(*([(72, 700, line)] for line in lines)))) == lines


def test_headings_from_type(read):
    page = [(72, 750, "Tea Trade", 24), (72, 710, "Origins", 16), (72, 680, "Ports", 11, "Helvetica-Bold")]
    document = read("a.pdf", pdf(page + column(72, LEFT, 660), [(72, 750, "Rivals", 16), *column(72, RIGHT)]))
    assert document.metadata.title == "Tea Trade"
    assert [block.headings for block in document.blocks] == [(), ("Origins", "Ports"), ("Rivals",)]


def test_headings_from_the_outline(read):
    def bookmarks(canvas):
        for level, title in enumerate(("Tea", "Ports")):
            canvas.bookmarkPage(title)
            canvas.addOutlineEntry(title, title, level)

    document = read("a.pdf", pdf([bookmarks, *column(72, ["Tea", "It is old.", "1.1 Ports", "Ships came."])]))
    assert outline(document) == [(("Tea",), "It is old."), (("Tea", "1.1 Ports"), "Ships came.")]


def test_sideways_page(read):
    document = read("a.pdf", pdf([lambda canvas: (canvas.translate(800, 0), canvas.rotate(90)), *column(72, LEFT)]))
    assert "the merchants of Amsterdam sold it at prices" in document.text


@pytest.mark.parametrize("password", [None, "meant for another file"])
def test_a_copy_restricted_file_is_read(read, password):
    data = pdf([(72, 700, "Open.")], encrypt=StandardEncryption("", "owner", canCopy=0))
    assert read("a.pdf", data, password=password).text == "Open."


def test_a_password_is_asked_for(read):
    data = pdf([(72, 700, "Secret.")], encrypt="sesame")
    for password, message in ((None, "protected by a password"), ("guess", "is wrong")):
        with pytest.raises(PasswordRequiredError, match=message):
            read("a.pdf", data, password=password)
    assert read("a.pdf", data, password="sesame").text == "Secret."


def test_scans_without_ocr(read, monkeypatch):
    monkeypatch.setattr(ocr, "ocr_is_installed", lambda: False)
    with pytest.raises(InputError, match="pip install rapidocr"):
        read("a.pdf", pdf([scan]))
    assert "not read: page 2" in read("a.pdf", pdf([(72, 700, "Typed.")], [scan])).warnings[0]


def test_scans_with_ocr(read):
    pytest.importorskip("rapidocr")
    document = read("a.pdf", pdf([(72, 700, "Typed.")], [scan]))
    assert block_with(document, "Invoice total 4200 euros").page == 2
    assert "OCR" in document.warnings[0]


def test_page_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 2)
    with pytest.raises(InputError, match="3 pages, over the limit of 2"):
        read("a.pdf", pdf([], [], []))


def marked_area(png):
    """Left, top, right and bottom of the yellow pixels, in points."""
    pixels = np.asarray(Image.open(io.BytesIO(png))).astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 2] > 100)
    return [edge / 2 for edge in (columns.min(), rows.min(), columns.max(), rows.max())]


def test_the_passage_is_marked_on_its_page_from_any_thread():
    data = pdf([], column(60, LEFT) + column(320, RIGHT))
    with ThreadPoolExecutor(4) as pool:
        (png,) = set(pool.map(lambda _: render_page(data, 2, "seventeenth century, and the merchants"), range(4)))
    assert marked_area(png) == pytest.approx([60, 105, 225, 130], abs=6)
    with pytest.raises(InputError, match="no page 3"):
        render_page(data, 3, "")
