import io

import numpy as np
import pytest
from PIL import Image
from reportlab.platypus import PageBreak, Paragraph, Spacer, Table

from retrieval.readers.pdf.page import render_cell
from tests.readers.blocks import texts
from tests.readers.pdfs import column, flowed, pdf

GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
BOLD_HEADER = [("FONT", (0, 0), (-1, 0), "Helvetica-Bold")]
RIGHT = [("ALIGN", (1, 0), (-1, -1), "RIGHT")]
STYLES = {
    "bare": [],
    "ruled": GRID,
    "underlined": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black"), *BOLD_HEADER, *RIGHT],
    "banded": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightblue", "white"]), ("ALIGN", (1, 0), (-1, -1), "CENTER")],
    "framed": [("BOX", (0, 0), (-1, -1), 0.5, "black"), ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black"), *RIGHT],
}
HARVEST = [
    ["", "North", "", "South", ""],
    ["", "2030", "2031", "2030", "2031"],
    ["Apples", "1,200", "1,350", "(40)", "75"],
    ["Pears", "310", "—", "220", "260"],
]
SPANS = [("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0)), ("ALIGN", (1, 0), (-1, 0), "CENTER")]


def values(table):
    return {(*cell.group, cell.label, *cell.headers): cell.value for cell in table.cells()}


@pytest.mark.parametrize("style", STYLES)
def test_headers_that_span(read, style):
    spans = Table(HARVEST, [120, 70, 70, 70, 70], style=STYLES[style] + SPANS)
    document = read("a.pdf", flowed(Paragraph("The harvest was as follows (in thousands):"), Spacer(1, 10), spans))
    (table,) = document.tables
    assert table.columns[1:] == (("North", "2030"), ("North", "2031"), ("South", "2030"), ("South", "2031"))
    assert [list(row.cells) for row in table.rows] == HARVEST[2:]
    assert (table.unit, texts(document)[0]) == ("in thousands", "The harvest was as follows (in thousands):")


@pytest.mark.parametrize("style", STYLES)
def test_an_empty_cell_keeps_its_place(read, style):
    rows = [
        ["Mine", "Sunk", "Shut", "Shafts"],
        ["Hope", "1901", "", ""],
        ["Luck", "", "1955", "2"],
        ["Joy", "1920", "1931", "1"],
    ]
    document = read("a.pdf", flowed(Table(rows, 90, style=STYLES[style])))
    assert texts(document)[:2] == ["Mine: Hope; Sunk: 1901", "Mine: Luck; Shut: 1955; Shafts: 2"]


@pytest.mark.parametrize("style", ["bare", "ruled", "underlined"])
def test_a_table_of_wrapped_text(read, style):
    rows = [
        ["Risk", "Owner", "Remedy"],
        ["Flooding of the lower yard in spring", "Works", "Raise the wall by one metre and clear the drains"],
        ["Theft", "Stores", "Lock the gate"],
        ["Fire", "Works", "Drill twice a year with the county brigade"],
    ]
    cells = rows[:1] + [[Paragraph(text) for text in row] for row in rows[1:]]
    made = Table(cells, [110, 70, 130], style=[*STYLES[style][:2], ("VALIGN", (0, 0), (-1, -1), "TOP")])
    (table,) = read("a.pdf", flowed(made)).tables
    assert [table.column_names, *(list(row.cells) for row in table.rows)] == rows


STATEMENT = [
    *[(400, 700, "Year to"), (492, 700, "Year to"), (395, 688, "May 2031"), (487, 688, "May 2030")],
    (72, 670, "Income:"),
    *[(84, 656, "Tolls . . . . . . . . . . ."), (380, 656, "$"), (420, 656, "410"), (470, 656, "$"), (512, 656, "380")],
    (84, 642, "Rents from the sheds and"),
    *[(84, 630, "the yard"), (426, 630, "25"), (514, 630, "(30)")],
    *[(72, 616, "Margin"), (420, 616, "9.5"), (442, 616, "%"), (512, 616, "8.0"), (534, 616, "%")],
    (72, 580, "The board thinks that these results are sound, and it expects the next year to be like them."),
]


def test_a_statement_with_groups_signs_and_a_wrapped_label(read):
    document = read("a.pdf", pdf(STATEMENT))
    assert values(document.tables[0]) == {
        ("Income", "Tolls", "Year to May 2031"): "$410",
        ("Income", "Tolls", "Year to May 2030"): "$380",
        ("Income", "Rents from the sheds and the yard", "Year to May 2031"): "25",
        ("Income", "Rents from the sheds and the yard", "Year to May 2030"): "(30)",
        ("Margin", "Year to May 2031"): "9.5%",
        ("Margin", "Year to May 2030"): "8.0%",
    }
    assert texts(document)[3:] == [STATEMENT[-1][2]]


def test_repeated_headers_reach_across_a_blank_line(read):
    places = (250, 320, 420, 490)
    page = [(262, 740, "First half"), (428, 740, "Second half"), (72, 690, "Tolls"), (72, 676, "Rents")]
    for y, row in (
        (710, ["2031", "2030"] * 2),
        (690, ["5.1", "4.2", "6.3", "7.4"]),
        (676, ["1.5", "2.6", "3.7", "4.8"]),
    ):
        page += zip(places, [y] * 4, row, strict=True)
    assert values(read("a.pdf", pdf(page)).tables[0])["Rents", "Second half", "2031"] == "3.7"


def test_a_cell_is_marked_on_its_page(read):
    data = pdf([], STATEMENT)
    cell = next(cell for cell in read("a.pdf", data).tables[0].cells() if cell.value == "(30)")
    pixels = np.asarray(Image.open(io.BytesIO(render_cell(data, cell)))).astype(int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 2] > 100)
    assert [edge / 2 for edge in (columns.min(), rows.min(), columns.max(), rows.max())] == pytest.approx(
        [514, 161, 534, 172], abs=3
    )


@pytest.mark.parametrize("style", ["bare", "ruled"])
def test_headers_carry_over_a_page_break(read, style):
    rows = [
        ["Lock", "Rise", "Boats"],
        *([f"Lock {name}", "2.5", f"{len(name) * 17}"] for name in ("Alpha", "Mu", "Beta", "Pi")),
    ]
    parts = [Table(part, 90, style=STYLES[style]) for part in (rows[:3], rows[3:])]
    document = read("a.pdf", flowed(parts[0], PageBreak(), parts[1]))
    assert (document.blocks[-1].page, document.blocks[-1].text) == (2, "Lock: Lock Pi; Rise: 2.5; Boats: 34")


def test_lists_and_contents_are_not_tables(read):
    steps = column(72, ["1.", "2.", "3."]) + column(110, ["Open the sluice", "Wait for the level", "Open the gate"])
    contents = column(72, ["Locks", "Weirs", "Bridges"], 500) + column(400, ["3", "9", "14"], 500)
    assert read("a.pdf", pdf(steps + contents)).tables == ()


@pytest.mark.parametrize("font", ["Helvetica", "Courier"])
@pytest.mark.parametrize("style", ["bare", "ruled"])
def test_thousands_set_apart_by_spaces(read, style, font):
    rows = [["", "2031", "2030"], ["Tolls", "12 480,5", "1 011 902"], ["Fuel", "-7 115,2", "988,3"]]
    (table,) = read("a.pdf", flowed(Table(rows, 110, style=[*STYLES[style], ("FONT", (0, 0), (-1, -1), font)]))).tables
    assert [table.column_names, *(list(row.cells) for row in table.rows)] == rows


FIGURES = [
    (x, y, text)
    for y, row in ((670, ("Tolls", "410", "380", "8%")), (656, ("Rents", "25", "20", "25%")))
    for x, text in zip((72, 350, 430, 510), row, strict=True)
]


def test_a_header_in_several_sizes_whose_date_begins_over_the_labels(read):
    head = [(72, 700, "Year to May 31,"), (346, 700, "2031"), (426, 700, "2030"), (514, 702, "%", 6)]
    head += [(506, 696, "Change", 6), (370, 685, "(in thousands)", 7)]
    (table,) = read("a.pdf", pdf(head + FIGURES)).tables
    assert table.column_names == ["", "Year to May 31, 2031", "Year to May 31, 2030", "% Change"]
    assert table.unit == "in thousands"


def test_a_row_of_remarks_in_brackets_is_part_of_the_header(read):
    head = [(346, 700, "2031"), (426, 700, "2030"), (500, 700, "Change"), (335, 687, "(Draft)"), (415, 687, "(Final)")]
    assert values(read("a.pdf", pdf(head + FIGURES)).tables[0])["Rents", "2030 (Final)"] == "20"


def test_a_lone_header_over_a_column_of_text_is_kept_and_its_rows_are_no_fields(read):
    page = column(72, ["Tolls", "New boats", "Margin"]) + column(350, ["up to $4 million", "two or three", "4% to 5%"])
    document = read(
        "a.pdf", pdf([(350, 714, "Outlook", 11, "Helvetica-Bold"), *sorted(page, key=lambda cell: -cell[1])])
    )
    assert (texts(document)[0], document.metadata.fields) == ("Tolls; Outlook: up to $4 million", ())
