"""JSONL, CSV and XLSX."""

import io
import json
from datetime import datetime

import openpyxl
import pytest

from retrieval.readers.delimited import read_rows
from tests.readers.blocks import outline, texts

ROWS = ["city: Lyon; river: Rhône; people: 522250", "city: Washington, D.C.; river: Potomac; people: 689545"]


def test_a_records_hard_wrapped_lines_are_rejoined_and_a_list_keeps_its_own(read):
    wrapped = "The ferry left the island at dawn with a load of\nwool, and came to the port of Ansby\nat noon."
    assert read("a.jsonl", json.dumps({"text": wrapped})).text == wrapped.replace("\n", " ")
    assert read("b.jsonl", json.dumps({"text": "Wool\nSalt\nTea"})).text == "Wool\nSalt\nTea"


def test_jsonl_goes_on_after_a_bad_line(read_all):
    first, broken, untitled, shapeless, title_only = read_all(
        "c.jsonl",
        '{"_id": 0, "title": "A", "text": "One\\ud800\\u0000.\u2028Two.", "metadata": {"author": "Acme"}}\n\n'
        '{"_id": \n{"_id": "b", "text": "B.", "tags": ["x"]}\n[1]\n{"_id": "c", "title": "C", "text": ""}',
    )
    assert (first.external_id, first.metadata.author, first.text) == ("0", "Acme", "One\ufffd.\nTwo.")
    assert [(bad.status, bad.name) for bad in (broken, shapeless)] == [
        ("failed", "c.jsonl, line 3"),
        ("failed", "c.jsonl, line 5"),
    ]
    assert (untitled.metadata.title, untitled.metadata.tags, title_only.text) == ("b", ("x",), "C")


@pytest.mark.parametrize(
    "content",
    [
        'city,river,people\nLyon,Rhône,522250\n"Washington, D.C.",Potomac,689545\n',
        "CITY;River;People\r\n;;\r\nLyon;Rhône;522250\r\n\r\nWashington, D.C.;Potomac;689545",
        "Cities, by river;;\n\ncity;river;people\nLyon;Rhône;522250\nWashington, D.C.;Potomac;689545",
        "```csv\ncity;river;people\n\x1b[32mLyon\x1b[0m;Rhône;522250\nWashington, D.C.;Potomac;689545\n```\n",
        "sep=|\ncity|river|people\nLyon|Rhône|522250\nWashington, D.C.|Potomac|689545",
        "city\triver\tpeople\nLyon\tRhône\t522250\nWashington, D.C.\tPotomac\t689545".encode("utf-16"),
    ],
)
def test_csv_as_people_save_it(read, content):
    assert texts(read("cities.csv", content)) == ROWS


def test_jsonl_comments_and_null_text(read):
    assert read("a.jsonl", '# exported today\n{"_id": "a", "title": "Tea", "text": null}').text == "Tea"


def test_a_title_row_is_the_title(read):
    assert read("a.csv", "Rivers\n\ncity,river\nLyon,Rhône\n").metadata.title == "Rivers"


def test_a_first_row_of_figures_is_data(read):
    assert texts(read("a.csv", "Lyon,522250\nNice,342669")) == ["Lyon: 522250", "Nice: 342669"]


def test_rows_keep_their_line_numbers_and_survive_an_open_quote():
    assert read_rows('a,b\n\n"x\ny",1\n"open,2\nlast,3') == [
        (1, ["a", "b"]),
        (3, ["x\ny", "1"]),
        (5, ['"open', "2"]),
        (6, ["last", "3"]),
    ]


def test_a_csv_of_titles_and_texts_is_a_document_a_row(read_all):
    documents = read_all("a.csv", "_ID;Title;Text;Region\n7;Lyon;A city.;Rhône\n8;Nice;A resort.;")
    assert [(each.external_id, each.metadata.title, texts(each)) for each in documents] == [
        ("7", "Lyon", ["A city.", "region: Rhône"]),
        ("8", "Nice", ["A resort.", "region:"]),
    ]


def test_xlsx(read):
    workbook = openpyxl.Workbook()
    sales = workbook.active
    sales.title = "Sales"
    for row in (["Report"], [], ["Day", "Share", "Total", "Sum"], [datetime(2024, 3, 1), 0.07, 0.1 + 0.2, "=1+1"]):
        sales.append(row)
    sales["B4"].number_format = "0%"
    workbook.create_sheet("Notes").append(["Prices rose."])
    workbook.create_sheet("Secret").sheet_state = "hidden"
    workbook.save(saved := io.BytesIO())
    document = read("a.xlsx", saved.getvalue())
    assert outline(document) == [
        (("Sales", "Report"), "day: 2024-03-01; share: 7%; total: 0.3"),
        (("Notes",), "Prices rose."),
    ]
    assert ["formulas" in document.warnings[0], "Secret" in document.warnings[1]] == [True, True]
    assert document.metadata.authors == ()
