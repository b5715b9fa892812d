from datetime import date

import pytest

from tests.readers.pdfs import column, pdf

PROSE = "Fjord carried more cars than ever, and Fjord Ferries expects the same of the coming year."


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.md",
            f"# Annual Report\n\nFJORD FERRIES PLC\n\nFor the year ended 31 March 2031\n\n{PROSE} Fjord Ferries plc.",
            ("Fjord Ferries plc Annual Report, Year ended 31 March 2031", "Fjord Ferries plc", date(2031, 3, 31)),
        ),
        (
            "a.md",
            f"# Fjord Ferries Q2 2031 results\n\n{PROSE}",
            ("Fjord Ferries Q2 2031 results", "Fjord Ferries", date(2031, 6, 30)),
        ),
        (
            "a.md",
            "# Safety Report 2031\n\nWe care about safety. Safety is first.",
            ("Safety Report 2031", "", date(2031, 12, 31)),
        ),
        (
            "a.md",
            f"# Fjord reports Q2 2031 results and provides outlook\n\nGAAP results for 2031\n\nGAAP rose. {PROSE}",
            ("Fjord reports Q2 2031 results and provides outlook", "Fjord", date(2031, 6, 30)),
        ),
        (
            "a.md",
            "# Costs\n\nThey rose for the year ended May 31, 2031 from $4 for the year ended May 31, 2030.",
            ("Costs", "", None),
        ),
        ("a.md", "# Board minutes\n\nDate: 5 March 2031\n\nAll agreed.", ("Board minutes", "", date(2031, 3, 5))),
        ("sales_2031_Q1.csv", "pier,cars\nEast,4\n", ("sales_2031_Q1", "", date(2031, 3, 31))),
        ("a.md", "# The Fire of 1666\n\nQuill Press Ltd\n\nIt began at night.", ("The Fire of 1666", "", None)),
        ("a.md", "# Tides\n\nThe quarter ended 30 June 2031 was calm.", ("Tides", "", None)),
        ("scan00412.txt", "Lease of the East Pier\n\nThe rent is due.", ("Lease of the East Pier", "", None)),
        (
            "a.md",
            "---\ntitle: Notes\nsubject: Skerry Line\nperiod: H1 2031\n---\nCalm.",
            ("Notes", "Skerry Line", date(2031, 6, 30)),
        ),
    ],
)
def test_title_subject_and_period(read, name, text, expected):
    metadata = read(name, text).metadata
    assert (metadata.title, metadata.subject, metadata.period_end) == expected


def with_properties(title, *lines):
    def state(canvas):
        canvas.setTitle(title)
        canvas.setAuthor("Filing Service")

    return pdf([state, (72, 750, lines[0], 20), *column(72, lines[1:])])


def test_a_numbered_file_is_called_after_its_cover(read):
    said = "In the first quarter of fiscal 2032 Fjord did better than in the first quarter of fiscal 2031."
    lines = ["Fjord, Inc.", "INTERIM REPORT", "For the three months ended June 28, 2031", said]
    metadata = read("a.pdf", with_properties("0042-31-000077", *lines)).metadata
    assert (metadata.title, metadata.authors) == ("Fjord, Inc. INTERIM REPORT, Q1 FY2032", ())
    assert (metadata.subject, metadata.period, metadata.period_end) == ("Fjord, Inc.", "Q1 FY2032", date(2031, 6, 28))


@pytest.mark.parametrize(
    ("stated", "expected"),
    [
        ("Corporate letterhead", "Pier Survey 2031"),
        ("Pier Survey 2030", "Pier Survey 2031"),
        ("Survey of the piers", "Survey of the piers"),
    ],
)
def test_the_title_of_a_template_gives_way_to_the_printed_one(read, stated, expected):
    assert read("a.pdf", with_properties(stated, "Pier Survey 2031", PROSE)).metadata.title == expected
