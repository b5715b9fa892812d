"""What interrupts a PDF's text: the ends of pages, footnotes and line numbers."""

import pytest
from reportlab.platypus import PageBreak, Table

from tests.readers.blocks import texts
from tests.readers.pdfs import column, flowed, pdf

GRID = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
OPENING = [
    "The trustees met in the autumn and walked the whole length of the old towpath.",
    "After some debate they agreed that the lease of the mill should be awarded to",
]
LEASE = [
    "The keeper shall open the sluice when the river stands above the",
    "second mark, and shall give notice to the mill not later than 48",
    "hours before he does so. The miller shall keep the race free of",
    "weed and timber, and shall pay for any harm that his wheel does",
    "to the bank or to the boats that are moored along it. Either of",
] * 3


@pytest.mark.parametrize("rest", ["Fen Millers for nine years.", "the miller for nine years."])
@pytest.mark.parametrize("notes", [[], [(72, 60, "1 Marsh Boats withdrew.", 8)], [(72, 60, "* Marsh Boats withdrew.")]])
def test_a_sentence_runs_over_the_page_and_past_its_footnotes(read, notes, rest):
    document = read("a.pdf", pdf(column(72, OPENING, 120) + notes, [(72, 700, f"{rest} Nobody objected.")]))
    assert [(block.page, block.text) for block in document.blocks] == [
        (1, " ".join([*OPENING, rest])),
        *((1, note[2]) for note in notes),
        (2, "Nobody objected."),
    ]


def test_a_short_last_line_does_not_run_on(read):
    pages = [column(72, [OPENING[0], "Signed for the trustees"]), [(72, 700, "The mill was built in stone.")]]
    assert texts(read("a.pdf", pdf(*pages)))[-1] == "The mill was built in stone."


@pytest.mark.parametrize(("x", "first", "step"), [(40, 1, 1), (54, 98, 1), (540, 1, 1), (40, 1, 5)])
def test_line_numbers_are_no_text(read, x, first, step):
    numbers = [str(number) * (number % step == 0) for number in range(first, first + len(LEASE))]
    assert read("a.pdf", pdf(column(x, numbers) + column(76, LEASE))).text == " ".join(LEASE)


def test_the_numbers_of_pleading_paper_go_whatever_stands_beside_them(read):
    ruler = [(40, 740 - 24 * row, str(row + 1)) for row in range(28)]
    assert read("a.pdf", pdf(ruler + column(76, LEASE))).text == " ".join(LEASE)


def test_the_numbers_of_a_list_stay(read):
    steps = ["Open the upper sluice", "Wait for the level", "Open the gate", "Take the boat in", "Shut the gate"]
    text = read("a.pdf", pdf(sorted(column(60, list("12345")) + column(76, steps), key=lambda cell: -cell[1]))).text
    assert all(f"{number} {step}" in text for number, step in enumerate(steps, 1))


FIGURES = [["Lock", "Staff", "Boats", "Tolls"]] + [
    [f"{name} Lock", f"{5 * n}", f"{105 * n}", f"{1005 * n:,}"]
    for n, name in enumerate(["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel"], 1)
]
WORDS = [["Lock", "Keeper", "State"]] + [
    [f"{name} Lock", keeper, state]
    for name, keeper, state in zip(
        ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel"],
        ["Works", "Port"] * 3,
        ["Open", "Shut", "Dry"] * 2,
        strict=True,
    )
]


def table(rows, rules, is_headed=True):
    return Table(rows, 90, style=rules + [("FONT", (0, 0), (-1, 0), "Helvetica-Bold")] * is_headed)


@pytest.mark.parametrize("rules", [[], GRID], ids=["bare", "ruled"])
@pytest.mark.parametrize("rows", [FIGURES, WORDS], ids=["figures", "words"])
@pytest.mark.parametrize("cut", [1, 4, 6])
def test_a_table_keeps_its_header_wherever_the_page_ends(read, rows, rules, cut):
    document = read("a.pdf", flowed(table(rows[:cut], rules), PageBreak(), table(rows[cut:], rules, False)))
    assert texts(document) == ["; ".join(map(": ".join, zip(rows[0], row, strict=True))) for row in rows[1:]]


def test_another_table_on_the_next_page_keeps_its_own_header(read):
    other = [["Weir", "Owner", "Gate"], *WORDS[1:4]]
    document = read("a.pdf", flowed(table(WORDS, GRID), PageBreak(), table(other, GRID)))
    assert [each.column_names for each in document.tables] == [WORDS[0], other[0]]


def test_a_page_number_in_larger_type_than_the_text_goes(read):
    facts = [f"Pier {name} is open to all boats on every day of the week." for name in "ABC"]
    pages = [[(72, 700, fact, 8), (72, 30, f"Page {n} of 3"), (480, 30, "HB31")] for n, fact in enumerate(facts, 1)]
    assert texts(read("a.pdf", pdf(*pages))) == facts
