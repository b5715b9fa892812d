"""Files as other programs name, pack and export them."""

from pathlib import Path

import pytest

from retrieval.ingest.sources import Source, read_paths
from retrieval.records.base import no_progress
from tests.readers.blocks import outline, texts
from tests.readers.samples import rtf, slide, word, workbook, zipped

SAID = "Tolls rose."
MISNAMED = {
    "rtf.doc": rtf(SAID),
    "rtf.txt": rtf(SAID),
    "word.doc": word(SAID),
    "word.pdf": word(SAID),
    "word.zip": word(SAID),
    "word": word(SAID),
    "slides.ppt": slide(SAID),
    "sheet.csv": workbook([SAID]),
    "page.doc": f"<!DOCTYPE html>\n<html><p>{SAID}",
    "archive.doc": f"MIME-Version: 1.0\nContent-Type: text/html\n\n<p>{SAID}",
}


@pytest.mark.parametrize("name", MISNAMED)
def test_content_tells_the_format_where_the_name_misleads(read, name):
    assert read(name, MISNAMED[name]).text == SAID


def test_an_old_word_document_without_its_hidden_and_struck_text(read):
    document = read("a.doc", (Path(__file__).parents[1] / "fixtures" / "pump-report.doc").read_bytes())
    assert (document.metadata.title, document.metadata.author) == ("Pump report", "Ada Moss")
    assert outline(document)[1:3] == [(("Scope",), "Area 10 m²"), (("Scope",), "Location: Wausau")]


@pytest.mark.parametrize(
    ("title", "codec"),
    [
        ("仓库安全规定", "gbk"),
        ("Prüfbericht Kühlhaus", "utf-8"),
        ("Prüfbericht Kühlhaus", "cp850"),
        ("Отчёт за май", "cp866"),
    ],
)
def test_names_in_an_archive_that_does_not_mark_them(read, title, codec):
    stand_in = "x" * len(name := title.encode(codec))
    assert read("a.zip", zipped({f"{stand_in}.txt": SAID}).replace(stand_in.encode(), name)).metadata.title == title


def test_recycle_bins_and_snapshots_are_passed_over(read, tmp_path):
    files = {"plan.txt": SAID, "#recycle/a.txt": "x", "$RECYCLE.BIN/S-1/$R1.txt": "x", "b/@Recycle/a.txt": "x"}
    for name, text in files.items():
        (path := tmp_path / "drive" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    found = [each for each in read_paths([tmp_path / "drive"], None, no_progress) if isinstance(each, Source)]
    assert [each.document.text for each in found] == [read("a.zip", zipped(files)).text] == [SAID]


def test_a_note_reads_as_obsidian_shows_it(read):
    note = (
        "Run by [[Firms/Tessaly Marine|Tessaly]] at [[Pellam Quay#North wall]]. ^a1b2c3\n\n"
        "%%It leaks.\n\nBadly.%%\n\n> [!warning]- Winter\n> Not in ==force 8==%% or 7%%.\n\n![[hull.png|300]]\n\n"
        "Use `[[x]]` if a == b == c.\n\n```\n%%time\nx = 1 %% 2\n```"
    )
    assert texts(read("a.md", note)) == [
        "Run by Tessaly at Pellam Quay > North wall.",
        "Winter",
        "Not in force 8.",
        "Use [[x]] if a == b == c.",
        "%%time\nx = 1 %% 2",
    ]


def test_a_page_from_notion(read):
    page = "Owner: Office\nStatus: Live\n\n<aside>\nKeys are at the **desk**.\n\n</aside>"
    document = read(f"Handbook {'3f9c' * 8}.md", page)
    assert (document.metadata.title, texts(document)) == (
        "Handbook",
        ["Owner: Office\nStatus: Live", "Keys are at the desk."],
    )


def test_a_terminals_colours(read):
    assert (
        read("a.txt", "\x1b[1;32mPASS\x1b(B\x1b[m pump\n\n\x1b[2K\x1b[31mFAIL\x1b[0m valve").text
        == "PASS pump\n\nFAIL valve"
    )


def test_a_list_of_links_in_the_text_is_no_menu(read):
    def links(*names):
        return "<ul>" + "".join(f'<li><a href="/{name}">{name}</a>' for name in names) + "</ul>"

    prose = "The harbour has taken coasters for two hundred years, and lets its sheds to three firms."
    page = f"{links('Home', 'News', 'Help')}<div><p>{prose}</p>{links('Ice', 'Nets', 'Fuel')}</div>{links(*'XYZ')}"
    assert texts(read("a.html", page)) == [prose, "Ice", "Nets", "Fuel"]


def test_a_table_in_a_cell_keeps_its_rows(read):
    inner = "<table><tr><th>Berth<th>Depth<tr><td>North<td>9<tr><td>South<td>4</table>"
    assert texts(read("a.html", f"<table><tr><th>Port<th>Berths<tr><td>Hull<td>{inner}</table>")) == [
        "Port: Hull; Berths: [Berth: North; Depth: 9] [Berth: South; Depth: 4]"
    ]
