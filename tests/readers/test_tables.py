"""The table model: headers, groups, merged cells, and what a passage keeps of them."""

import pytest

from retrieval.ingest.chunking import split_into_chunks
from retrieval.readers.file import File
from retrieval.readers.grids import SpanningCell, make_table
from retrieval.readers.outline import Outline
from retrieval.records.documents import ParsedDocument
from tests.readers.blocks import outline, texts


def grid(*lines):
    """Cells between bars. Spaces indent a label, and "2*" makes a cell span two columns."""

    def cell(text):
        span, _, words = text.rpartition("*")
        return SpanningCell(words, columns=int(span or 1), indent=len(words) - len(words.lstrip()))

    return [[cell(text) for text in line.split("|")] for line in lines]


def document(*parts):
    collected = Outline()
    for part in parts:
        collected.paragraph(part) if isinstance(part, str) else collected.table(make_table(part))
    return collected.document(File("a.html", "html", b""), {})


STATEMENT = grid(
    "Harbour accounts",
    "(in thousands)",
    "|2*Half year",
    "|2031|2030",
    "Income:",
    " Moorings|$410|$380",
    " Fuel||12",
    "  Total income|410|392",
    "  Margin|9%|8%",
    "Costs",
    " Dredging|(77)|(70)",
    "Surplus|333|322",
)


def test_a_value_knows_its_row_group_headers_and_unit():
    cells = list(make_table(STATEMENT, page=4).cells())
    assert [(cell.group, cell.label, cell.headers[-1], cell.value, cell.is_total) for cell in cells[1:4]] == [
        (("Income",), "Moorings", "2030", "$380", False),
        (("Income",), "Fuel", "2030", "12", False),
        (("Income",), "Total income", "2031", "410", True),
    ]
    assert {(c.caption, c.unit, c.page, c.headers[0]) for c in cells} == {
        ("Harbour accounts", "in thousands", 4, "Half year")
    }
    assert {cell.label: cell.group for cell in cells[5:]} == {"Margin": (), "Dredging": ("Costs",), "Surplus": ()}


@pytest.mark.parametrize(
    ("lines", "first_row"),
    [
        (["Shop|2031||2032|", "|In|Out|In|Out", "Ely|1|2|3|4"], "Shop: Ely; 2031 In: 1; 2031 Out: 2; 2032 In: 3; 2032"),
        (["Weight|5|10|20", "Near|3|4|7", "Far|6|8|14"], "Weight: Near; 5: 3; 10: 4; 20: 7"),
        (["Near|3|4|7", "Far|6|8|14"], "Near; 3; 4; 7"),
        (["Ada Moss|Hull|welder", "Ian Roe|Bath|cook", "Eve Lund|Ely|nurse"], "Ada Moss; Hull; welder"),
        (["Name|Town|Job", "Ada|Hull|Cook", "Ian|Bath|Nurse"], "Name: Ada; Town: Hull; Job: Cook"),
        (["Keeper|Ada Moss", "Built|1932", "Paint|white"], "Keeper: Ada Moss"),
        (["Term|Meaning", "Berth|a place to moor", "Draught|depth of a hull"], "Term: Berth; Meaning: a place"),
        (["Ada|2019", "Ian|2021"], "Ada: 2019"),
        (["Pass|Mon|Sun", "Gold|2*free", "Day|4|6"], "Pass: Gold; Mon: free; Sun: free"),
        (["2*See also:", "Rule 4|Lights"], "See also > Rule 4: Lights"),
        (["Name|Age", "Ada|", "Ian|40"], "Name: Ada"),
        (["1000*Name|1000*Age", "1000*Ian|1000*40"], "Name: Ian; Age: 40"),
    ],
)
def test_values_get_their_own_labels(lines, first_row):
    assert texts(document(grid(*lines)))[0].startswith(first_row)


def test_years_beside_the_first_column_are_values():
    cells = make_table(grid("Light|Lit|Dark|Keepers", "Ness|1890|1971|2", "Rock|1902||3")).cells()
    assert [(cell.label, cell.headers, cell.value) for cell in cells][1] == ("Ness", ("Dark",), "1971")


def test_a_cell_merged_downwards_stands_in_each_row():
    rows = [
        [SpanningCell("Coast"), SpanningCell("Port")],
        [SpanningCell("North", rows=2), SpanningCell("Hull")],
        [SpanningCell("Tyne")],
    ]
    assert texts(document(rows)) == ["Coast: North; Port: Hull", "Coast: North; Port: Tyne"]


def test_the_lines_above_a_table_are_its_caption_and_unit():
    read = document("Table 2 shows tolls.", "Table 2: Tolls", "(in millions)", grid("Road|2031", "A1|4"))
    assert outline(read) == [((), "Table 2 shows tolls."), (("Table 2: Tolls (in millions)",), "Road: A1; 2031: 4")]
    assert ParsedDocument.model_validate_json(read.model_dump_json()) == read


def test_every_chunk_of_a_table_has_its_headers_and_its_own_rows():
    read = document("Before.", grid("Quay|Berths", *(f"Quay no. {n}|{n}" for n in range(60))), "After.")
    before, *chunks, after = split_into_chunks(read, lambda text: len(text.split()), 40)
    assert (before.table, after.table, len(chunks) > 5) == (None, None, True)
    for chunk in chunks:
        assert chunk.content == "\n\n".join(f"Quay: {c.label}; {c.headers[0]}: {c.value}" for c in chunk.table.cells())


def test_a_row_too_long_for_a_chunk_keeps_its_label_in_each():
    days = range(100, 160)
    read = document(grid("Quay|" + "|".join(f"day {n}" for n in days), "East|" + "|".join(f"{n}.5" for n in days)))
    chunks = split_into_chunks(read, lambda text: len(text.split()), 40)
    cells = [(cell.label, cell.value, cell.value in chunk.content) for chunk in chunks for cell in chunk.table.cells()]
    assert len(chunks) > 3
    assert cells == [("East", f"{n}.5", True) for n in days]
