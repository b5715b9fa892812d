import pytest

from retrieval import AnswerOptions, Filters, Library, SearchOptions, Settings
from retrieval.index.context import open_search
from retrieval.question.focus import meant

SUIT = "Skerry Line has sued the company over the use of the east pier, and the court will hear the case in spring."
REPORT = """# {name} {quarter} 2031 report

For the three months ended {day}, 2031

## Income

(In millions, except per share amounts)

| | Three months ended {day}, 2031 | Three months ended {day}, 2030 | Six months ended {day}, 2031 |
| --- | --- | --- | --- |
| Net sales | ${sales} | $380 | $900 |
| Deferred revenue | 17 | 16 | 30 |
| Rent recognized during the period | 7 | 6 | 13 |
| {special} | 55 | 44 | 99 |
| Dredging expenses | 21 | 20 | 40 |
| Other income | (12) | — | 3 |
| Earnings per share | $1.05 | $0.95 | $2.00 |
| Vouchers | 11 | 10 | 20 |
| Accumulated hull wear | 300 | 280 | 300 |
| Harbour costs: | | | |
| Pilotage | 48 | 41 | 90 |
| Towage | 33 | 31 | 60 |

## Pensions

(In millions)

| | Three months ended {day}, 2031 | Three months ended {day}, 2030 |
| --- | --- | --- |
| Pilotage | $4 | $3 |
| Towage | 2 | 1 |

## Cash flow

(In millions)

| | Six months ended {day}, 2031 | Six months ended {day}, 2030 |
| --- | --- | --- |
| Hull wear | $19 | $18 |
| Dividends | 5 | 5 |
| Vouchers redeemed | 3 | 2 |

## Ticket discounts

(In millions)

| | Three months ended {day}, 2031 | Three months ended {day}, 2030 |
| --- | --- | --- |
| Children | $6 | $5 |
| Students | 2 | 2 |
| Total | $8 | $7 |

We have given indemnities for matters such as tax, cargo, and crew liabilities.

## Segments

(In millions)

| | Three months ended {day}, 2031 | Three months ended {day}, 2030 |
| --- | --- | --- |
| Segment income | $70 | $60 |
| Dredging expense | (21) | (20) |

## Lawsuits

{suit}

## Signature

The directors of {name} have signed this report of {name} in the name of {name}. /s/ The company secretary
"""
PIERS = "".join(f"\n## Pier {n}\n\nThe walls of pier {n} were painted and its lamps were replaced.\n" for n in range(8))


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    home = tmp_path_factory.mktemp("reports")
    (files := home / "files").mkdir()
    for name, quarter, day, sales, special, suit in (
        ("Fjord Ferries", "Q1", "March 29", 410, "Catering sales", SUIT),
        ("Fjord Ferries", "Q2", "June 28", 490, "Catering sales", SUIT + PIERS),
        ("Tundra Air", "Q2", "June 30", 777, "Cargo sales", "Nobody has taken the airline to court."),
    ):
        text = REPORT.format(name=name, quarter=quarter, day=day, sales=sales, special=special, suit=suit)
        (files / f"{name} {quarter}.md").write_text(text)
    (files / "mines.csv").write_text("Mine,Depth (m),Shafts\nHope,310,2\nLuck,125,1\n")
    (files / "notes.txt").write_text("Ticket BA-2490 for 3,400,000 crowns was raised on 9 July 2031.")
    with Library("reports", Settings(home=home)) as library:
        library.add(files)
        yield library


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What was Fjord's revenue in Q1 2031?", "$410 million"),
        ("Fjord Ferries net sales, latest quarter", "$490 million"),
        ("What were Fjord's net sales in the second quarter of 2030?", "$380 million"),
        ("What were Tundra Air's net sales in the six months ended June 30, 2031?", "$900 million"),
        ("What was Fjord's other income in Q2 2031?", "-$12 million"),
        ("What was Fjord's EPS in Q2 2031?", "$1.05"),
        ("What was Fjord's dredging expense in Q2 2031?", "$21 million"),
        ("What was Fjord's pilotage in Q2 2031?", "$48 million"),
        ("What was Fjord's pilotage for pensions in Q2 2031?", "$4 million"),
        ("What were cargo sales?", "$55 million"),
        ("What is the depth of Luck?", "125 m"),
        ("What were Fjord's cargo sales?", None),
        ("What was Fjord's rent?", None),
        ("How much did Fjord redeem in vouchers in the six months ended June 28, 2031?", "$3 million"),
        ("What were Fjord's ticket discounts in Q2 2031?", "$8 million"),
        ("How many tickets did Fjord refund in Q2 2031?", None),
        ("What were Fjord Ferries' warranty liabilities?", None),
        ("What was Fjord's hull wear in the three months ended June 28, 2031?", None),
        ("What was Fjord's hull wear in the six months ended June 28, 2031?", "$19 million"),
        ("What was Fjord's revenue in Q3 2031?", None),
        ("What was Fjord's other income in Q2 2030?", None),
        ("What was revenue in Q2 2031?", None),
    ],
)
def test_a_figure_is_that_of_the_subject_and_period_or_none(reports, question, expected):
    assert reports.ask(question).short_answer == expected


def test_a_figure_comes_with_its_cell_and_its_documents(reports):
    question = "What was Fjord's revenue in Q1 2031?"
    answer = reports.ask(question)
    (reading,) = answer.readings
    assert (reading.cell.label, reading.cell.headers) == ("Net sales", ("Three months ended March 29, 2031",))
    assert reading.sentence[reading.start : reading.end] == "$410"
    assert answer.focus.label == "Fjord Ferries · Q1 2031"
    assert {passage.document_id for passage in answer.context.passages} == set(answer.focus.document_ids)
    widened = reports.ask(question, options=AnswerOptions(focus=False))
    assert (widened.focus, widened.short_answer) == (None, "$410 million")
    assert len({passage.document_id for passage in widened.context.passages}) > 1


def test_within_one_report_a_figure_is_that_of_its_own_quarter(reports):
    only = Filters(books=["Fjord Ferries Q1 2031 report"])
    assert reports.ask("What were total net sales?", only).short_answer == "$410 million"


def test_repeats_are_one_hit_of_the_document_named_and_signatures_follow(reports):
    result = reports.search("Who has sued Fjord Ferries in Q2 2031?", options=SearchOptions(top_k=30))
    (suit,) = (hit for hit in result.hits if hit.content == SUIT)
    assert suit.original_document == "Fjord Ferries Q2 2031 report"
    assert [cited.original_document for cited in suit.also_in] == ["Fjord Ferries Q1 2031 report"]
    assert result.focus.document_ids == (suit.document_id,)
    own = [hit.headings[-1] for hit in result.hits if hit.document_id == suit.document_id and hit.headings]
    assert own.index("Lawsuits") < own.index("Signature")


@pytest.mark.parametrize(
    ("query", "marked"), [("2031-07-09", "9 July 2031"), ("3400000", "3,400,000"), ("BA2490", "BA-2490")]
)
def test_keyword_search_marks_another_spelling(reports, query, marked):
    hit = reports.search(query, options=SearchOptions(strategy="keyword")).hits[0]
    assert [hit.content[start:end] for start, end in hit.highlights] == [marked]


@pytest.mark.parametrize("noun", ["income", "increase", "sales"])
def test_a_word_that_reports_open_with_is_not_cut_from_the_question(reports, noun):
    name = reports.documents()[0].subject
    with open_search(reports._resources, Filters()) as search:
        assert meant(search, f"What drove the {noun} in {name}'s towage?").asked.endswith("the company's towage?")
