"""What a workbook shows, hides and notes in its margins."""

import struct

import pytest
import xlwt
from openpyxl.comments import Comment
from openpyxl.worksheet.filters import AutoFilter, FilterColumn, Filters
from openpyxl.worksheet.table import Table

from tests.readers.blocks import texts
from tests.readers.samples import opendocument, saved, workbook, zipped
from tests.readers.test_sheets import ods_table

CREW = [["Name", "Pay", "Age"], ["Ada", 70, 41], ["Ian", 55, 29], ["Zoe", 61, 35], ["Max", 48, 52]]
WHOLE = [f"name: {name}; pay: {pay}; age: {age}" for name, pay, age in CREW[1:]]
WITHOUT_IAN_AND_PAY = ["name: Ada; age: 41", "name: Zoe; age: 35", "name: Max; age: 52"]


@pytest.mark.parametrize(
    ("value", "pattern", "shown"),
    [
        (-500, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "-500"),
        (2_500_000, '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0', "2.5M"),
        (-5000, r"[>=100000]##\,##\,##0;##,##0", "-5,000"),
        (-12.5, "$0.00;[Red]$0.00", "-$12.50"),
        (-12.5, "0.0_);[Red](0.0)", "(12.5)"),
        (20240305, "yyyy-mm-dd", "20240305"),
        (-3, "d mmm yy", "-3"),
        (0.75, "h:mm AM/PM", "18:00"),
        (7, ";;;", "7"),
    ],
)
def test_a_number_keeps_its_sign_and_an_odd_date_its_digits(read, value, pattern, shown):
    def style(sheet):
        sheet["B2"].number_format = pattern

    assert read("a.xlsx", workbook(["Unit", "Result"], ["North", value], edit=style)).text.endswith(f": {shown}")


def test_a_loss_that_is_only_red_in_opendocument(read):
    table = ods_table("A", [["Unit", "Result"], ["North", "5.00"]])
    table = table.replace("<table:table-cell><text:p>5", '<table:table-cell office:value="-5"><text:p>5')
    assert read("a.ods", opendocument(table, "spreadsheet")).text == "unit: North; result: -5.00"


def hide(sheet):
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True


def old_workbook(level=0):
    sheet = (book := xlwt.Workbook()).add_sheet("Sheet1")
    for number, row in enumerate(CREW):
        for column, value in enumerate(row):
            sheet.write(number, column, value)
    for line in (sheet.row(2), sheet.col(1)):
        line.hidden, line.level = True, level
    return saved(book)


def open_workbook(row='<table:table-row table:visibility="collapse">{}</table:table-row>', column="collapse"):
    start, *rows = ods_table("Sheet1", CREW).split("<table:table-row>")
    rows = [f"<table:table-row>{each}" for each in rows]
    rows[2] = row.format(rows[2].removeprefix("<table:table-row>").removesuffix("</table:table-row>"))
    columns = f'<table:table-column/><table:table-column table:visibility="{column}"/><table:table-column/>'
    return opendocument(start + columns + "".join(rows), "spreadsheet")


def binary_workbook(level=0, is_filtered=False):
    def record(kind, data=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def relations(kind, target):
        return (
            '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="a" '
            f'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
            "</Relationships>"
        )

    sheet = record(60, struct.pack("<4I2B", 1, 1, 2000, 0, not is_filtered, level)) + record(145)
    for number, row in enumerate(CREW):
        sheet += record(0, struct.pack("<2IH3BI", number, 0, 300, 0, 0x10 | level if number == 2 else 0, 0, 0))
        sheet += b"".join(record(6, struct.pack("<2I", at, 0) + wide(str(value))) for at, value in enumerate(row))
    sheet += record(146) + (record(161, struct.pack("<4I", 0, 4, 0, 2)) + record(163, bytes(6))) * is_filtered
    return zipped(
        {
            "_rels/.rels": relations("officeDocument", "xl/workbook.bin"),
            "xl/workbook.bin": record(156, struct.pack("<2I", 0, 1) + wide("a") + wide("Sheet1")),
            "xl/_rels/workbook.bin.rels": relations("worksheet", "worksheets/sheet1.bin"),
            "xl/worksheets/sheet1.bin": sheet,
        }
    )


HIDING = {
    "a.xlsx": workbook(*CREW, edit=hide),
    "a.xls": old_workbook(),
    "a.ods": open_workbook(),
    "a.xlsb": binary_workbook(),
}


@pytest.mark.parametrize("name", HIDING)
def test_hidden_rows_and_columns_are_left_out_with_a_warning(read, name):
    document = read(name, HIDING[name])
    assert texts(document) == WITHOUT_IAN_AND_PAY
    assert "Hidden rows" in document.warnings[0]


def fold(sheet):
    sheet.row_dimensions.group(3, 4, hidden=True)


def filter_sheet(sheet):
    sheet.auto_filter.ref, sheet.row_dimensions[3].hidden = "A1:C5", True
    sheet.auto_filter.add_filter_column(0, ["Ada", "Zoe", "Max"])


def filter_table(sheet):
    chosen = AutoFilter("A1:C5", [FilterColumn(0, filters=Filters(filter=["Ada", "Zoe", "Max"]))])
    sheet.add_table(Table(displayName="Crew", ref="A1:C5", autoFilter=chosen))
    sheet.row_dimensions[3].hidden = True


GROUP = (
    '<table:table-row-group><table:table-row table:visibility="collapse">{}</table:table-row></table:table-row-group>'
)
TIDIED = {
    "folded.xlsx": workbook(*CREW, edit=fold),
    "filtered.xlsx": workbook(*CREW, edit=filter_sheet),
    "table.xlsx": workbook(*CREW, edit=filter_table),
    "folded.xls": old_workbook(level=1),
    "folded.ods": open_workbook(GROUP, "visible"),
    "filtered.ods": open_workbook('<table:table-row table:visibility="filter">{}</table:table-row>', "visible"),
    "folded.xlsb": binary_workbook(level=1),
    "filtered.xlsb": binary_workbook(is_filtered=True),
}


@pytest.mark.parametrize("name", TIDIED)
def test_what_only_a_filter_or_a_folded_group_hides_is_read(read, name):
    document = read(name, TIDIED[name])
    assert (texts(document), document.warnings) == (WHOLE, ())


def test_an_open_group_or_an_unused_filter_does_not_excuse_a_hidden_row(read):
    def edit(sheet):
        sheet.auto_filter.ref = "A1:C5"
        sheet.row_dimensions.group(2, 4)
        hide(sheet)

    assert texts(read("a.xlsx", workbook(*CREW, edit=edit))) == WITHOUT_IAN_AND_PAY


def test_comments_follow_their_sheet_unless_their_cells_are_hidden(read):
    def edit(sheet):
        sheet["C2"].comment, sheet["B2"].comment = Comment("Not\nchecked", "A"), Comment("Too low", "A")
        hide(sheet)

    note = "<office:annotation><text:p>Not checked</text:p></office:annotation><text:p>41"
    in_ods = opendocument(ods_table("Sheet1", CREW).replace("<text:p>41", note), "spreadsheet")
    comment = "Comment on cell C2 (Ada, 41): Not checked"
    assert texts(read("a.xlsx", workbook(*CREW, edit=edit))) == [*WITHOUT_IAN_AND_PAY, comment]
    assert texts(read("a.ods", in_ods)) == [*WHOLE, comment]


@pytest.mark.parametrize(
    ("header", "first"),
    [
        ("Site,Sales,,\n,2030,2031,2032", "site: North; sales 2030: 14; sales 2031: 27; sales 2032: 8"),
        ("Site,Sales,Sales,Staff\nSite,2030,2031,2031", "site: North; sales 2030: 14; sales 2031: 27; staff 2031: 8"),
        (",Sales,Costs,Tax\nSite,EUR,EUR,EUR", "site: North; sales eur: 14; costs eur: 27; tax eur: 8"),
    ],
)
def test_a_header_of_two_rows_keeps_every_label(read, header, first):
    assert texts(read("a.csv", f"{header}\nNorth,14,27,8\nSouth,31,6,12"))[0] == first
