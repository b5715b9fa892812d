import pytest

from tests.readers.blocks import outline
from tests.readers.pdfs import pdf

BOLD = "Helvetica-Bold"
PROSE = "The trial compares two ways of washing a wound, in adults who come to a clinic with a cut."


def page(*lines, top=740):
    """A line that begins with * is set in bold."""
    return [
        (72, top - 22 * row, line.lstrip("*"), 11, BOLD if line[0] == "*" else "Helvetica")
        for row, line in enumerate(lines)
    ]


CRITERIA = [
    "3.1.1 Age over 18 years",
    "3.1.2 Patients must be able to come to the clinic on each of five days.",
    "3.1.3 Written consent",
    "3.1.4 The cut must be less than one day old and not have been washed before.",
    "3.1.5 No fever",
    "3.1.6 Patients must not be taking any other drug that is under trial.",
]


@pytest.mark.parametrize("name", ["a.pdf", "a.txt"])
def test_short_items_among_numbered_sentences_are_no_headings(read, name):
    lines = ["3.1 Who may take part", *CRITERIA, "3.2 Treatment", PROSE]
    document = read(name, pdf(page(*lines)) if name == "a.pdf" else "\n\n".join(lines))
    assert outline(document) == [
        *((("3.1 Who may take part",), line) for line in CRITERIA),
        (("3.2 Treatment",), PROSE),
    ]


def test_numbered_lines_with_a_line_each_beneath_them_are_one_section(read):
    items = [line for n in range(1, 6) for line in (f"*2.{n} Visit number {n}", "The nurse looks at the wound.")]
    document = read("a.pdf", pdf(page("*1 Aim", PROSE, "*2 Visits", *items, "*3 Results", PROSE)))
    assert [block.headings for block in document.blocks] == [("1 Aim",), *[("2 Visits",)] * 10, ("3 Results",)]


def test_bold_lines_over_short_entries_are_fields(read):
    entries = {"Sponsor": "Fen Hospital", "Phase": "Phase 2", "Enrolment": "120 adults", "Masking": "None"}
    lines = [line for label, value in entries.items() for line in (f"*{label}", value)]
    document = read("a.pdf", pdf(page(PROSE, "*Summary", PROSE, *lines)))
    assert {field.label: field.value for field in document.metadata.fields} == entries
    assert [block.headings for block in document.blocks] == [(), ("Summary",), (), (), (), ()]


def test_short_articles_stay_sections(read):
    text = "\n\n".join(f"Article {number}\n\nThe river is free to all." for number in range(1, 6))
    assert len({block.headings for block in read("a.txt", text).blocks}) == 5


def centred(y, text, size=11):
    return lambda canvas: (canvas.setFont(BOLD, size), canvas.drawCentredString(290, y, text))


def test_the_lines_under_a_title_head_nothing_and_an_annex_is_not_under_the_last_heading(read):
    deck = [centred(760 - 25 * row, text) for row, text in enumerate(["Sales Up", "Costs Down", "Two New Boats"])]
    first = [
        centred(785, "A Good Year", 20),
        *deck,
        *page(PROSE, "*Outlook", PROSE, top=660),
        (72, 560, "Contacts", 14, BOLD),
        (72, 530, PROSE),
    ]
    document = read("a.pdf", pdf(first, [centred(740, "Balance Sheet"), (72, 700, PROSE)]))
    assert [block.headings for block in document.blocks if block.text == PROSE] == [
        (),
        ("Outlook",),
        ("Contacts",),
        ("Balance Sheet",),
    ]
