"""Tables as people lay them out on sheets and in documents."""

import docx
import pytest
import xlwt
from openpyxl.styles import Alignment, Font, PatternFill

from retrieval.sql.sheets import Sheets
from tests.readers.blocks import outline, texts
from tests.readers.samples import opendocument, rtf, saved, workbook

SUFFIXES = ["csv", "xlsx", "xls", "ods"]


def sheet_file(suffix, rows):
    if suffix == "csv":
        return "\n".join(",".join(map(str, row)) for row in rows)
    if suffix == "xlsx":
        return workbook(*rows)
    if suffix == "xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Sheet1")
        for number, row in enumerate(rows):
            for column, value in enumerate(row):
                sheet.write(number, column, value)
        return saved(book)
    return opendocument(ods_table("Sheet1", rows), "spreadsheet")


def ods_table(name, rows, style=""):
    cells = (
        "".join(f"<table:table-cell><text:p>{value}</text:p></table:table-cell>" for value in row or [""])
        for row in rows
    )
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in cells)
    return f'<table:table table:name="{name}" table:style-name="{style}">{body}</table:table>'


BOATS = [["Boat", "Length"], ["Tern", 12], ["Skua", 9]]
CREW = [["Sailor", "Age"], ["Ada", 41], ["Ian", 29]]
BOTH = ["boat: Tern; length: 12", "boat: Skua; length: 9", "sailor: Ada; age: 41", "sailor: Ian; age: 29"]
LAYOUTS = {
    "one under another": ([*BOATS, [], *CREW], BOTH),
    "side by side": ([[*boat, "", *sailor] for boat, sailor in zip(BOATS, CREW, strict=True)], BOTH),
    "a gap in one table": ([*BOATS[:2], [], BOATS[2], ["Gull", 7]], [*BOTH[:2], "boat: Gull; length: 7"]),
    "a repeated header": ([*BOATS[:2], BOATS[0], BOATS[2]], BOTH[:2]),
    "a note below": ([*BOATS, [], ["Measured in May"]], [*BOTH[:2], "Measured in May"]),
    "words under figures": (
        [*BOATS, [], ["Flag", "Meaning"], ["Q", "healthy"]],
        [*BOTH[:2], "flag: Q; meaning: healthy"],
    ),
    "a spacer column": (
        [["Boat", "Flag", "", 2030, 2031], ["Tern", "UK", "", 4, 5]],
        ["boat: Tern; flag: UK; 2030: 4; 2031: 5"],
    ),
    "two header rows": (
        [["", 2030, "", 2031, ""], ["Port", "In", "Out", "In", "Out"], ["Hull", 1, 2, 3, 4]],
        ["port: Hull; 2030 in: 1; 2030 out: 2; 2031 in: 3; 2031 out: 4"],
    ),
    "headers over words and figures": (
        [["Boat", "", "Size", ""], ["Name", "Flag", "Rig", "Length"], ["Tern", "UK", "sloop", 12]],
        ["boat name: Tern; boat flag: UK; size rig: sloop; size length: 12"],
    ),
    "a row of units": (
        [["Boat", "Length", "Crew"], ["-", "m", "-"], ["Tern", 12, 3]],
        ["boat: Tern; length m: 12; crew: 3"],
    ),
    "numbers as headers": (
        [["Nights", 1, 3, 7], ["Cabin", 40, 99, 180], ["Deck", 11, 28, 54]],
        ["nights: Cabin; 1: 40; 3: 99; 7: 180", "nights: Deck; 1: 11; 3: 28; 7: 54"],
    ),
    "no header": (
        [["Ada Moss", "Hull", "pilot"], ["Ian Roe", "Bath", "cook"]],
        ["Ada Moss; Hull; pilot", "Ian Roe; Bath; cook"],
    ),
    "a unit in a header": ([["Lamp", "Draw (mW)"], ["Port", 4]], ["lamp: Port; draw (mW): 4"]),
}


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize(("rows", "expected"), LAYOUTS.values(), ids=LAYOUTS)
def test_values_stay_under_their_own_headers(read, suffix, rows, expected):
    assert texts(read(f"a.{suffix}", sheet_file(suffix, rows))) == expected


def test_each_table_on_a_sheet_has_its_own_title_and_unit(read):
    document = read("a.xlsx", workbook(["Fleet"], *BOATS, [], ["Wages"], ["(in thousands)"], [], *CREW))
    assert [headings for headings, _ in outline(document)] == [("Fleet",)] * 2 + [("Wages (in thousands)",)] * 2


def test_one_column_of_sentences_is_not_split_at_its_commas(read):
    notices = ["If it rains, the ferry waits", "At dusk, lamps are lit", "No dogs"]
    assert texts(read("a.csv", "\n".join(["Notice", *notices]))) == [f"notice: {notice}" for notice in notices]


def test_bold_and_indented_labels_make_groups(read):
    def style(sheet):
        sheet["A2"].font = Font(bold=True)
        sheet["A3"].alignment = Alignment(indent=1)

    document = read("a.xlsx", workbook(["", 2030], ["Income"], ["Tolls", 5], ["Surplus", 2], edit=style))
    assert texts(document) == ["Income > Tolls; 2030: 5", "Surplus; 2030: 2"]


FORMATS = [
    (7, "[$kr-414] #,##0.00", "kr 7.00"),
    (1250, '#,##0" t"', "1,250 t"),
    (-0.04, "0%;(0%)", "(4%)"),
    (2 / 3, "0%", "67%"),
    (2.25, "[h]:mm", "54:00"),
    (42, "00000", "00042"),
    (45000, "m/d/yy", "2023-03-15"),
    (45000.75, "d/m/yyyy h:mm", "2023-03-15 18:00"),
    (45000, "mmm-yy", "March 2023"),
    (123456789012, "General", "123456789012"),
]


def test_numbers_read_as_their_formats_show_them(read):
    def style(sheet):
        for (cell,), (_, pattern, _) in zip(sheet.iter_rows(), FORMATS, strict=True):
            cell.number_format = pattern

    old_sheet = (old := xlwt.Workbook()).add_sheet("Sheet1")
    for row, (value, pattern, _) in enumerate(FORMATS):
        old_sheet.write(row, 0, value, xlwt.easyxf(num_format_str=pattern))
    shown = [text for _, _, text in FORMATS]
    assert texts(read("a.xlsx", workbook(*([value] for value, _, _ in FORMATS), edit=style))) == shown
    assert texts(read("a.xls", saved(old))) == shown


PASSES = [["Pass", "May", "June"], ["Gold", "free"], ["Day", 4, 6]]


def word_with_merged_cells():
    table = (document := docx.Document()).add_table(3, 3)
    table.cell(1, 1).merge(table.cell(1, 2))
    for row, values in zip(table.rows, PASSES, strict=True):
        for cell, value in zip(row.cells, values, strict=False):
            cell.text = str(value)
    return saved(document)


def rtf_row(values):
    edges = [1000, 3000] if len(values) == 2 else [1000, 2000, 3000]
    return (
        r"\trowd"
        + "".join(rf"\cellx{edge}" for edge in edges)
        + "".join(rf"\intbl {value}\cell" for value in values)
        + r"\row"
    )


MERGED_ODF = ods_table("Sheet1", PASSES).replace(
    "<table:table-cell><text:p>free</text:p></table:table-cell>",
    '<table:table-cell table:number-columns-spanned="2"><text:p>free</text:p></table:table-cell>'
    "<table:covered-table-cell/>",
)
MERGED = {
    "a.docx": word_with_merged_cells(),
    "a.xlsx": workbook(*PASSES, merged=["B2:C2"]),
    "a.odt": opendocument(MERGED_ODF),
    "a.ods": opendocument(MERGED_ODF, "spreadsheet"),
    "a.rtf": rtf("".join(map(rtf_row, PASSES)) + r"\pard"),
    "a.html": "<table><tr><td>Pass<td>May<td>June<tr><td>Gold<td colspan=2>free<tr><td>Day<td>4<td>6</table>",
}


@pytest.mark.parametrize("name", MERGED)
def test_a_merged_value_holds_under_each_of_its_headers(read, name):
    assert [text.lower() for text in texts(read(name, MERGED[name]))] == [
        "pass: gold; may: free; june: free",
        "pass: day; may: 4; june: 6",
    ]


def test_opendocument_sheets_have_their_names_and_hidden_ones_are_left_out(read):
    sheets = ods_table("Pay", CREW, "off") + ods_table("Fleet", BOATS) + ods_table("Crew", CREW)
    document = read("a.ods", opendocument(sheets, "spreadsheet"))
    assert outline(document) == list(zip([("Fleet",)] * 2 + [("Crew",)] * 2, BOTH, strict=True))
    assert '"Pay"' in document.warnings[0]


@pytest.mark.parametrize(
    "content",
    ["Boat\tLength\nTern\t12", "<table><tr><th>boat<th>length<tr><td>Tern<td>12</table>", workbook(*BOATS[:2])],
    ids=["text", "page", "xlsx"],
)
def test_an_export_that_is_only_named_xls(read, content):
    assert texts(read("a.xls", content)) == BOTH[:1]


def test_colouring_the_last_column_changes_nothing(read):
    def colour(sheet):
        for row in range(1, 200):
            sheet.cell(row, 16_384).fill = PatternFill("solid", fgColor="FFFF00")

    document = read("a.xlsx", workbook(*BOATS, edit=colour))
    assert (texts(document), len(document.tables[0].columns)) == (BOTH[:2], 2)


def test_the_database_page_finds_the_same_tables(tmp_path):
    rows = [["Port", 2030, "", 2031], ["", "In", "Out", "In"], ["Hull", 1, 2, 3], ["Tyne", 4, 5, 6], ["Total", 5, 7, 9]]
    (tmp_path / "trade.xlsx").write_bytes(workbook(["Calls"], *rows, [], *CREW, merged=["B2:C2"]))
    with Sheets("trade", tmp_path / "trade.xlsx").opened() as reader:
        schema = reader.schema()
    assert [
        (table.name, table.description, table.rows, [column.name for column in table.columns])
        for table in schema.tables
    ] == [
        ("trade", "Calls", 2, ["Port", "2030 In", "2030 Out", "2031 In"]),
        ("trade 2", "", 2, ["Sailor", "Age"]),
    ]
    assert "totals" in schema.notices[0]
