import pytest
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Paragraph, Spacer, Table

from retrieval.readers.fields import with_fields
from tests.readers.blocks import texts
from tests.readers.pdfs import column, flowed, pdf

PERMIT = [
    ("Holder", "Marsh Boats Ltd"),
    ("Permit number", "HB-2031/07"),
    ("Date of the last hull inspection", "3 May 2031"),
    ("Conditions", "Daylight only, with a pilot aboard above the second weir"),
    ("Berth", ""),
    ("Length", "12.5 m"),
    ("Purpose", "Class 2: hire"),
    ("Crew", "4"),
]
BOLD, SMALL = ParagraphStyle("bold", fontName="Helvetica-Bold"), ParagraphStyle("small", fontSize=7, leading=9)
GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
PROSE = "The harbour master may withdraw this permit at any time, and need give no reason for doing so."


@pytest.fixture
def fields(read):
    def of(data):
        document = with_fields(read("a.pdf", data))
        assert {field.text for field in document.metadata.fields} <= set(texts(document))
        return [(field.label, field.value) for field in document.metadata.fields]

    return of


def in_rows(cells, width):
    return [cells[at : at + width] for at in range(0, len(cells), width)]


def on_a_page(table):
    return flowed(Paragraph(PROSE), Spacer(1, 14), table, Spacer(1, 14), Paragraph(PROSE))


@pytest.mark.parametrize("align", ["TOP", "MIDDLE", "BOTTOM"])
@pytest.mark.parametrize("rules", [[], GRID], ids=["bare", "ruled"])
@pytest.mark.parametrize("pairs", [1, 2])
@pytest.mark.parametrize("label", ["<b>{}:</b>", "<b>{}</b>", "{}:"])
def test_values_beside_their_labels(fields, label, pairs, rules, align):
    cells = [Paragraph(text) for name, value in PERMIT for text in (label.format(name), value)]
    table = Table(in_rows(cells, 2 * pairs), [105, 130] * pairs, style=[*rules, ("VALIGN", (0, 0), (-1, -1), align)])
    assert fields(on_a_page(table)) == PERMIT


@pytest.mark.parametrize("rules", [[], GRID], ids=["bare", "ruled"])
@pytest.mark.parametrize("style", [BOLD, SMALL], ids=["bold", "small"])
def test_values_beneath_their_captions(fields, style, rules):
    cells = [[Paragraph(name, style), Paragraph(value)] for name, value in PERMIT]
    table = Table(in_rows(cells, 2), 200, style=[*rules, ("VALIGN", (0, 0), (-1, -1), "TOP")])
    assert fields(on_a_page(table)) == PERMIT


def test_several_pairs_in_a_line_of_text(fields):
    lines = ["<b>Vessel:</b> Grey Heron <b>Home port:</b> Aldwick", "<b>Master:</b> none <b>Built:</b> 1932"]
    assert fields(flowed(*map(Paragraph, lines))) == [
        ("Vessel", "Grey Heron"),
        ("Home port", "Aldwick"),
        ("Master", "none"),
        ("Built", "1932"),
    ]


def test_lines_of_equal_length_are_a_field_each(fields):
    lines = ["Sponsor: Fen Hospital", "Design: open, one arm", "Aim: To see if it helps.", "Sites: 3 in the north"]
    assert fields(pdf(column(72, lines))) == [tuple(line.split(": ")) for line in lines]


def test_colons_in_a_column_and_lines_to_write_on(fields):
    page = column(72, ["Vessel", "Home port", "Built"]) + column(160, [": Grey Heron", ": Aldwick", ": 1932"])
    page += [(72, 600, "Signed: ______________"), (115, 601, "The master"), (300, 600, "Witness: ______________")]
    assert fields(pdf(page)) == [
        ("Vessel", "Grey Heron"),
        ("Home port", "Aldwick"),
        ("Built", "1932"),
        ("Signed", "The master"),
        ("Witness", ""),
    ]


def test_an_address_beside_a_block_of_fields_is_no_value(fields, read):
    page = column(72, ["Marsh Boats Ltd", "4 Quay Street", "Aldwick"])
    page += column(350, ["Invoice:", "Order:", "Due:"]) + column(430, ["A-17", "", "2 June 2031"])
    assert fields(pdf(page)) == [("Invoice", "A-17"), ("Order", ""), ("Due", "2 June 2031")]
    assert "4 Quay Street" in read("a.pdf", pdf(page)).text


@pytest.mark.parametrize("place", ["beside", "beneath"])
def test_a_filled_in_form_needs_no_colons(fields, place):
    entries = [("Vessel", "Grey Heron"), ("Home port", "Aldwick"), ("Berth", ""), ("Built", "1932")]

    def draw(canvas):
        for number, (name, value) in enumerate(entries):
            x, y = 72 + 240 * (number % 2), 700 - (24 if place == "beside" else 40) * (number // 2)
            canvas.drawString(x, y, name)
            x, y = (x + 70, y - 5) if place == "beside" else (x, y - 22)
            canvas.acroForm.textfield(name=f"f{number}", value=value, x=x, y=y, height=18)

    assert fields(pdf([draw])) == entries


def test_a_field_knows_its_place(read):
    page = column(72, ["Vessel:", "Berth:"]) + column(160, ["Grey Heron"])
    vessel, berth = with_fields(read("a.pdf", pdf([], page))).metadata.fields
    assert (vessel.page, vessel.box) == (2, pytest.approx((160, 698, 217, 709), abs=1))
    assert berth.box == pytest.approx((72, 684, 102, 695), abs=1)


@pytest.mark.parametrize("rules", [[], GRID], ids=["bare", "ruled"])
@pytest.mark.parametrize(
    "rows",
    [
        [["", "2030", "2031"], ["Income:", "", ""], ["Tolls", "410", "380"], ["Costs:", "", ""], ["Fuel", "12", "9"]],
        [["Lock", "Keeper"], ["Upper", "Works"], ["Middle", "Stores"], ["Lower", "Works"]],
        [["Lock", "Keeper", "Rise"], ["Upper", "Works", "High"], ["Lower", "Stores", "Low"], ["Sea", "Port", "Low"]],
    ],
)
def test_a_table_with_a_bold_header_and_bold_labels_is_no_form(fields, rows, rules):
    bold = [("FONT", (0, 0), corner, "Helvetica-Bold") for corner in ((-1, 0), (0, -1))]
    assert fields(on_a_page(Table(rows, 110, style=rules + bold))) == []


GREY = ParagraphStyle("grey", textColor="grey")


@pytest.mark.parametrize("pairs", [1, 2])
@pytest.mark.parametrize("mark", ["grey", "shaded"])
def test_labels_that_differ_only_in_colour(fields, mark, pairs):
    cells = [
        each for name, value in PERMIT for each in (Paragraph(name, GREY if mark == "grey" else None), Paragraph(value))
    ]
    shades = [("BACKGROUND", (at, 0), (at, -1), "lightgrey") for at in range(0, 2 * pairs, 2)] * (mark == "shaded")
    table = Table(in_rows(cells, 2 * pairs), [105, 130] * pairs, style=[*shades, ("VALIGN", (0, 0), (-1, -1), "TOP")])
    assert fields(on_a_page(table)) == PERMIT


def test_grey_captions_over_their_values(fields):
    cells = [[Paragraph(name, GREY), Paragraph(value)] for name, value in PERMIT]
    assert fields(on_a_page(Table(in_rows(cells, 2), 200, style=[("VALIGN", (0, 0), (-1, -1), "TOP")]))) == PERMIT


def test_a_value_of_several_paragraphs(fields):
    aims = [Paragraph("First: to cross the bar."), Spacer(1, 10), Paragraph("Second: to come back.")]
    rows = [[Paragraph("Aims", BOLD), aims], [Paragraph("Crew", BOLD), "Four hands"]]
    assert fields(on_a_page(Table(rows, [100, 250], style=[("VALIGN", (0, 0), (-1, -1), "TOP")]))) == [
        ("Aims", "First: to cross the bar. Second: to come back."),
        ("Crew", "Four hands"),
    ]


def test_a_table_right_under_a_form_keeps_its_first_row(read):
    form = Table([["Invoice:", "A-17"], ["Due:", "2 June 2031"]], 110)
    items = [["Item", "Count", "Price"], ["Rope", "4", "18.00"], ["Tar", "2", "4.50"]]
    document = read("a.pdf", flowed(form, Table(items, 110, style=[("FONT", (0, 0), (-1, 0), "Helvetica-Bold")])))
    assert texts(document)[1:3] == ["Due: 2 June 2031", "Item: Rope; Count: 4; Price: 18.00"]


def test_the_heading_under_an_empty_field_is_not_its_value(fields):
    page = column(72, ["Vessel:", "Berth:"]) + column(160, ["Grey Heron"])
    page += [(72, 664, "Conditions", 13, "Helvetica-Bold"), (72, 640, PROSE)]
    assert fields(pdf([(72, 760, "Permit", 20), *page])) == [("Vessel", "Grey Heron"), ("Berth", "")]
