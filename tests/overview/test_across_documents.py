import csv
import io
import json

import pytest
from openpyxl import load_workbook

from retrieval.errors import InputError
from retrieval.overview.grid import grid_table
from retrieval.records.filters import Filters
from retrieval.text.spreadsheet import csv_bytes, xlsx_bytes
from tests.support import hoplight, write_book

PROFIT = "What was the net profit?"


def test_the_grid_reads_each_document_in_date_order_and_leaves_a_cell_empty(reports):
    cells = reports.grid([PROFIT])
    assert [(cell.document, cell.short_answer, cell.value) for cell in cells] == [
        ("Winter report", "$4.2 million", 4.2e6),
        ("Spring report", "$5.6 million", 5.6e6),
        ("A family history", None, None),
    ]
    assert [cell.citation and cell.citation.document_id for cell in cells] == [
        *(c.document_id for c in cells[:2]),
        None,
    ]
    assert [cell.document for cell in reports.grid([PROFIT], Filters(created_after="2031-04-01"))] == ["Spring report"]


def test_the_command_prints_the_grid_and_writes_its_file(reports, tmp_path):
    file = tmp_path / "grid.xlsx"
    printed = hoplight(reports.settings.home, "grid", PROFIT, "--json", "--output", str(file), "--library", "reports")
    assert json.loads(printed.stdout) == [cell.model_dump(mode="json") for cell in reports.grid([PROFIT])]
    assert [cell.value for cell in load_workbook(file).active["D"]] == ["Figure", 4.2e6, 5.6e6, None]


def test_text_stays_text_in_both_downloads(reports):
    formula = '=HYPERLINK("x")'
    header, rows = grid_table([reports.grid([PROFIT])[0].model_copy(update={"short_answer": formula})])
    cell = load_workbook(io.BytesIO(xlsx_bytes(header, rows))).active["C2"]
    assert (cell.value, cell.data_type) == (formula, "s")
    assert list(csv.reader(io.StringIO(csv_bytes(header, rows).decode("utf-8-sig"))))[1][2] == f"'{formula}"


@pytest.mark.parametrize("questions", [[], [" "], [f"Who is number {n}?" for n in range(21)]])
def test_a_bad_grid_is_refused_before_any_cell_is_read(reports, questions):
    with pytest.raises(InputError):
        reports.grid(questions)


def told(found):
    return [(c.kind, c.figures_only, (c.after or c.before).text.split()[1]) for c in found.changes]


def test_changes_are_in_reading_order_with_their_words_marked(reports):
    found = reports.changes("Winter report", "Spring report")
    assert told(found) == [
        ("reworded", True, "Ferries"),
        ("reworded", True, "fleet"),
        ("reworded", False, "storms"),
        ("removed", False, "strike"),
        ("removed", False, "company"),
        ("added", False, "emission"),
    ]
    assert found.unchanged == 2
    storms = found.changes[2].after
    assert [storms.text[start:end] for start, end in storms.marks] == ["and western routes", "weeks"]


def test_a_topic_keeps_the_paragraphs_and_sections_that_name_it(reports):
    def on(topic):
        return [word for *_, word in told(reports.changes("Winter report", "Spring report", topic))]

    assert on("dock workers") == ["strike", "company"]
    assert on("risks") == ["storms", "strike", "company", "emission"]
    assert on("volcanoes") == []
    with pytest.raises(InputError, match="two different"):
        reports.changes("Winter report", "Winter report")


def test_a_profile_groups_facts_and_orders_the_timeline(reports):
    profile = reports.profile("nora lindqvist")
    founded = next(group for group in profile.groups if group.outgoing and "found" in group.wording)
    assert {"Harbour Ferries", "Skerry Shipping Company"} <= {fact.other for fact in founded.facts}
    assert [fact.date for fact in profile.timeline] == ["1998", "2004", "2011-03"]
    assert (profile.documents[0].document, len(profile.documents)) == ("A family history", 3)
    filtered = reports.profile("Nora Lindqvist", Filters(books=("Winter report",)))
    assert (filtered.timeline, [each.document for each in filtered.documents]) == ((), ["Winter report"])
    with pytest.raises(InputError, match="no entity"):
        reports.profile("Nobody Atall")


def test_the_cast_is_cut_to_the_most_mentioned(reports):
    cast = reports.cast("person", limit=1)
    assert ([entity.name for entity in cast.entities], cast.total) == (["Nora Lindqvist"], 2)


def test_a_name_spelled_almost_alike_is_offered_until_it_is_merged(library, tmp_path):
    for number, name in enumerate(["Nora Lindqvist", "Nora Lindquist", "Nora Berg"]):
        library.add(write_book(tmp_path / f"{number}.md", f"Note {number}", f"{name} founded a ferry line in 1998."))
    assert [entity.name for entity in library.profile("Nora Lindqvist").duplicates] == ["Nora Lindquist"]
    library.curate.merge("Nora Lindquist", "Nora Lindqvist")
    assert library.profile("Nora Lindqvist").duplicates == ()
