import pytest

from retrieval import Filters, Settings
from retrieval.index.context import open_search
from retrieval.question.focus import focused
from retrieval.question.question import understand
from retrieval.reading.figures.answer import answer_from_figures
from retrieval.reading.outcome import Outcome
from retrieval.workbench import Workbench

RELEASE = """---
title: "Larkspur Stores fourth quarter fiscal 2030 results"
subject: Larkspur Stores
period: Q4 FY2030
period_end: 2031-02-01
---

Net income attributable to Larkspur was $120 thousand.

## Statements of income

(In thousands, except per share data)

| | 13 Weeks Ended February 1, 2031 | 13 Weeks Ended February 2, 2030 \
| 52 Weeks Ended February 1, 2031 | 52 Weeks Ended February 2, 2030 |
| --- | --- | --- | --- | --- |
| Net sales | $300 | $250 | $1,000 | $800 |
| Cost of sales | 180 | 160 | 600 | 520 |
| Gross profit | 120 | 90 | 400 | 280 |
| Selling, general and administrative expenses | 70 | 60 | 250 | 200 |
| Interest expense | (4) | (6) | (15) | (20) |
| Net income (loss) | 47 | 25 | 135 | 60 |
| Net income attributable to Larkspur Stores | 41 | 24 | 120 | 64 |
| Net income per common share: | | | | |
| Basic | $0.52 | $0.31 | $1.52 | $0.81 |
| Diluted | $0.51 | $0.30 | $1.50 | $0.80 |

## Net sales by segment

(In thousands)

| | 52 Weeks Ended February 1, 2031 | 52 Weeks Ended February 2, 2030 |
| --- | --- | --- |
| Garden | $550 | $500 |
| Kitchen | 300 | 200 |
| Pets | 150 | 100 |
| | $1,000 | $800 |

## Net sales by country

(In thousands)

| | 52 Weeks Ended February 1, 2031 |
| --- | --- |
| U.S. | $700 |
| Canada | 300 |

## Outlook

| | FY31 Outlook |
| --- | --- |
| Net sales | $1.1 million to $1.2 million |
| Store openings | 4 to 6 |

## Cash flows

(In thousands)

| | 52 Weeks Ended February 1, 2031 | 52 Weeks Ended February 2, 2030 |
| --- | --- | --- |
| Repurchases of common stock | $(45) | $(30) |
| Net increase in cash | 12 | 9 |
"""
RIVAL = """---
title: "{name} annual report"
subject: {name}
period: Q4 FY2030
period_end: 2030-12-31
---

## Income

| {unit} | 2030 | 2029 |
| --- | --- | --- |
| Net sales | {sales} | 1.1 |
| Wages | 0.4 | 0.3 |
"""
ORCHARD = """The harvest is weighed at the gate.

|  |  | Year ended June 30, |  |
| --- | --- | --- | --- |
|  | 2031 | 2030 | 2029 |
| (in thousands) |  |  |  |
| Harvest |  |  |  |
| Apples | $60 | $50 | $10 |
| Pears | 30 | 40 | 20 |
| Plums | 10 | — | 5 |
| Outlay |  |  |  |
| Pruning | 7 | 6 | 5 |
| Average crate rent | 3 | 2 | 1 |
| Spoilage rate | 4.0% | 5.0% | 2.5% |
"""
FERRY = "The ferry carried 1,200 cars in 2029.\n\nAfter the new ramp opened, the ferry carried 1,500 cars in 2030."


@pytest.fixture(scope="module")
def figures(tmp_path_factory):
    home = tmp_path_factory.mktemp("figures")
    (files := home / "files").mkdir()
    (files / "larkspur.md").write_text(RELEASE)
    (files / "bramble.md").write_text(RIVAL.format(name="Bramble Mart", unit="($ in millions)", sales=2.5))
    (files / "osier.md").write_text(RIVAL.format(name="Osier Markets", unit="(€ in millions)", sales=3.5))
    (files / "orchard.md").write_text(ORCHARD)
    (files / "ferry.txt").write_text(FERRY)
    (files / "wells.csv").write_text("Well,Keeper,Depth (m)\nNorth,Ada Moss,31\nSouth,Ivo Reed,12\n")
    with Workbench("figures", Settings(home=home)) as library:
        library.add(files)
        yield library


def from_tables(library, text, file=None):
    """With nothing sure in prose."""
    ids = [document.id for document in library.documents() if document.file_name == file]
    with open_search(library.resources, Filters(books=ids)) as search:
        return answer_from_figures(*focused(search, understand(search, text))[:2], lambda *_: Outcome())


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What was Larkspur's revenue in fiscal 2030?", "$1,000 thousand ($1.0 million)"),
        ("What were Larkspur's net sales in fiscal 2029?", "$800 thousand"),
        ("What were Larkspur's net sales for the full year?", "$1,000 thousand ($1.0 million)"),
        ("Larkspur Q4 diluted EPS", "$0.51"),
        ("What was Larkspur's SG&A in the fourth quarter of fiscal 2029?", "$60 thousand"),
        ("How much did Larkspur spend on buybacks in fiscal 2030?", "-$45 thousand"),
        ("What were Larkspur's Kitchen sales in fiscal 2030?", "$300 thousand"),
        ("What was Larkspur's net increase in cash in fiscal 2030?", "$12 thousand"),
        ("What is Larkspur's net sales guidance?", "$1.1 million to $1.2 million"),
        ("What was the depth of the South well?", "12 m"),
        ("What were Larkspur's Kitchen sales in Q4 fiscal 2030?", None),
        ("What were Larkspur's net sales in Q3 fiscal 2030?", None),
        ("What were Larkspur's net sales in fiscal 2031?", None),
        ("Larkspur store openings in Q4", None),
        ("What was Larkspur's comparable sales growth in Q4?", None),
        ("What were Larkspur's online sales in fiscal 2030?", None),
        ("What was Larkspur's adjusted gross profit in fiscal 2030?", None),
        ("What were net sales in fiscal 2030?", None),
        ("What were Larkspur's net sales in Q4 last year?", "$250 thousand"),
        ("What was Larkspur's net income in fiscal 2030?", "$120 thousand"),
        ("Who is Larkspur's SOO?", None),
        ("What were Larkspur's US sales in fiscal 2030?", "$700 thousand"),
    ],
)
def test_a_cell_is_of_the_line_and_period_asked_for_or_none(figures, question, expected):
    assert (from_tables(figures, question) or Outcome()).short_answer == expected


@pytest.mark.parametrize(
    ("question", "expected", "working"),
    [
        ("How much did Larkspur's net sales grow in fiscal 2030?", "25%", "1,000 / 800 − 1"),
        ("How much did Larkspur's net sales grow in Q4?", "20%", "300 / 250 − 1"),
        ("By how much did Larkspur's interest expense fall in fiscal 2030?", "-$5 thousand", "15 − 20"),
        ("What share of Larkspur's net sales came from Pets in fiscal 2030?", "15%", "150 / 1,000"),
        (
            "What was Larkspur's gross margin in fiscal 2030?",
            "40%",
            "gross margin = Gross profit / Net sales = 400 / 1,000",
        ),
        ("Which Larkspur segment had the lowest net sales in fiscal 2030?", "Pets", "150 < 300 < 550"),
        (
            "What is the difference between Bramble's and Larkspur's net sales in fiscal 2030?",
            "$1.5 million",
            "2,500 − 1,000",
        ),
        ("Which had higher net sales in fiscal 2030, Larkspur or Bramble?", "Bramble Mart", "2,500 > 1,000"),
    ],
)
def test_a_sum_shows_its_working(figures, question, expected, working):
    outcome = from_tables(figures, question)
    assert (outcome.short_answer, outcome.working) == (expected, working)
    assert len(outcome.ways) > 1 and all(reading.cell for reading in outcome.readings)


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("What was the change in pears from 2030 to 2031?", "-$10 thousand"),
        ("What was the change in plums between 2030 and 2031?", "$10 thousand"),
        ("What was the percentage change in apples between 2030 and 2031?", "20%"),
        ("What was the change in the spoilage rate between 2030 and 2031?", "-1.0 percentage points"),
        ("What was the average of apples for 2029-2031?", "$40 thousand"),
        ("What was the average of apples in 2029 and 2031?", "$35 thousand"),
        ("What was the total pruning in 2030 and 2031?", "$13 thousand"),
        ("What is the difference between the average apples and the average pears?", "$10 thousand"),
        ("What was the ratio of apples to pears in 2031?", "2"),
        ("What was the average crate rent in 2030?", "$2 thousand"),
        ("What was the pruning in 2029 and 2031 respectively?", "$5 thousand; $7 thousand"),
        ("In which year were pears highest?", "2030"),
        ("In which years did apples exceed $40 thousand?", "2031; 2030"),
        ("How many years were pears less than $25,000?", "1"),
        ("How many components of the harvest exceeded $20 thousand in 2031?", "2"),
        ("Which years does the table show?", "2031; 2030; 2029"),
        ("What are the components of the harvest?", "Apples; Pears; Plums"),
    ],
)
def test_operations_over_a_plain_table(figures, question, expected):
    assert from_tables(figures, question, "orchard.md").short_answer == expected


@pytest.mark.parametrize(
    "question",
    [
        "What is the difference between Osier's and Bramble's net sales in 2030?",
        "What was the change in pears from 2027 to 2031?",
        "What was the percentage change in plums from 2030 to 2031?",
        "What was the change in cherries from 2030 to 2031?",
    ],
)
def test_there_is_no_result_from_two_currencies_or_a_missing_operand(figures, question):
    assert from_tables(figures, question).short_answer is None


@pytest.mark.parametrize(
    "question",
    [
        "Why did Larkspur's net sales grow in fiscal 2030?",
        "What led to the increase in Larkspur's gross profit in fiscal 2030?",
        "What's pushing up Larkspur's gross profit in fiscal 2030?",
        "What is gross profit?",
        "Where is the harvest weighed?",
        "What is the difference between a ramp and a pier?",
    ],
)
def test_a_question_about_prose_is_left_to_prose(figures, question):
    assert from_tables(figures, question) is None


def test_operands_are_read_from_prose(figures):
    answer = figures.ask("What was the increase in the number of cars that the ferry carried from 2029 to 2030?")
    assert (answer.short_answer, answer.working) == ("300", "1,500 − 1,200")
    assert ["2030" in reading.sentence for reading in answer.readings] == [True, False]
