import pytest

from retrieval.readers.fields import form_table, with_fields
from retrieval.records.documents import Block, DocumentField, Metadata, ParsedDocument
from retrieval.records.tables import DataTable, TableRow, row_text


def pairs(document):
    document = with_fields(document)
    assert with_fields(document) == document
    assert all(any(line.endswith(f.text) for line in document.text.split("\n")) for f in document.metadata.fields)
    return [(field.label, field.value) for field in document.metadata.fields]


def of_lines(*lines, fields=()):
    return ParsedDocument(metadata=Metadata(title="a", fields=fields), blocks=[Block(text=line) for line in lines])


def of_table(header, *rows):
    table = DataTable(columns=[(name,) if name else () for name in header], rows=[TableRow(cells=row) for row in rows])
    blocks = [Block(text=row_text(header, row)[0], row=(0, at)) for at, row in enumerate(table.rows)]
    return ParsedDocument(metadata=Metadata(title="a"), blocks=blocks, tables=[table])


def test_lines_are_fields_and_one_among_them_may_be_empty_or_a_sentence():
    lines = [
        "Vessel: Grey Heron\nBerth:",
        "• Time of sailing: 09:30",
        "Aim: To cross the bar.",
        "We found:",
        "It sank.",
    ]
    assert pairs(of_lines(*lines)) == [
        ("Vessel", "Grey Heron"),
        ("Berth", ""),
        ("Time of sailing", "09:30"),
        ("Aim", "To cross the bar."),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["There was one problem: money"],
        ["She said: come aboard."],
        ["Tea: A Short History"],
        ["Figure 3: Sales in 2031"],
        ["Bring these:", "rope", "chalk"],
        ["See https://example.org/a at 10:30"],
        ["Chapter 1: Locks", "Chapter 2: Weirs", "Chapter 3: Bridges"],
        ["KEEPER: Who goes there?", "MASTER: A friend.", "KEEPER: Then pass."],
        ["INFO: started", "WARN: slow"] * 6,
        ["[quoted] Berth: 4", "[quoted] Fee: 30 euros"],
    ],
)
def test_prose_with_a_colon_is_no_field(lines):
    assert pairs(of_lines(*lines)) == []


def test_fields_that_a_reader_knew_come_first_and_once():
    known = (DocumentField(label="Fee", value="30 euros"),)
    assert pairs(of_lines("Berth: 4", "Fee: 30 euros", fields=known)) == [("Fee", "30 euros"), ("Berth", "4")]


BOAT = [("Vessel", "Grey Heron"), ("Built", "1932"), ("Home port", "Aldwick"), ("Length", "12 m")]


@pytest.mark.parametrize("table", [(("", ""), *BOAT), (("Item", "Details"), *BOAT), BOAT])
def test_two_columns_of_names_and_values(table):
    assert pairs(of_table(*table)) == BOAT


def test_a_stored_form_whose_first_row_was_taken_for_a_header():
    table = of_table(("Vessel", "Grey Heron", "Built", "1932"), ("Home port:", "Aldwick", "Berth:", ""))
    assert pairs(table) == [*BOAT[:3], ("Berth", "")]


def test_four_columns_whose_labels_have_no_mark():
    more = [("Owner", "Ada Moss"), ("Berth", "B-14"), ("Crew", "3"), ("Flag", "Norway")]
    rows = [(*left, *right) for left, right in zip(BOAT, more, strict=True)]
    assert sorted(pairs(of_table(*rows))) == sorted([*BOAT, *more])
    fleet = of_table(
        ("Vessel", "Built", "Owner", "Berth"), ("Heron", "1932", "Ada", "B-1"), ("Tern", "1950", "Ivo", "4")
    )
    assert with_fields(fleet) == fleet


def test_a_table_set_under_another_has_its_own_header(read):
    rows = ["| Pier | May 2031 | Added | May 2032 |", "|-|-|-|-|", "| East | 5 | 2 | 7 |", "| West | 1 | 1 | 2 |"]
    rows += ["| Pier | May 2030 | Added | May 2031 |", "| East | 4 | 1 | 5 |"]
    assert read("a.md", "\n".join(rows)).blocks[-1].text == "Pier: East; May 2030: 4; Added: 1; May 2031: 5"


def test_a_column_of_like_values_stays_a_table():
    table = of_table(("Lock", "Rise"), ("Upper", "2.5"), ("Middle", "1.5"), ("Lower", "3"))
    assert with_fields(table) == table


def test_a_typed_form_with_several_fields_in_a_line(read):
    text = "Vessel:  Grey Heron      Built: 1932\nHome port: Aldwick\tLength:\t12 m\n"
    assert pairs(read("a.txt", text)) == BOAT


@pytest.mark.parametrize(
    ("printed", "value"),
    [("☐ Yes ☒ No", "No"), ("Sail ☑ Oars ☐ Steam ☒", "Sail, Steam"), ("☐ Yes ☐ No", "☐ Yes ☐ No"), ("☒", "☒")],
)
def test_a_choice_has_the_value_that_is_ticked(printed, value):
    assert form_table([("Power:", printed, None, None)], None).rows[0].cells == ("Power:", value)


def test_a_line_to_write_on_is_an_empty_field():
    assert pairs(of_lines("Signed: ________", "Berth: 4")) == [("Signed", ""), ("Berth", "4")]


def test_a_list_deep_in_a_book_is_none_of_its_fields():
    terms, prose = ["Lock: a chamber with gates", "Weir: a low dam", "Race: a channel"], ["It flows."] * 300
    assert pairs(of_lines("Edition: 2", "Year: 2031", *prose, *terms)) == [("Edition", "2"), ("Year", "2031")]
