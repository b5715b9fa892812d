"""Review tables, and verdicts on their cells and on short answers."""

import asyncio
import json
from datetime import date

import pytest
from fastapi.testclient import TestClient

from retrieval.errors import InputError
from retrieval.interfaces import overview_tools
from retrieval.interfaces.http.api import make_api
from retrieval.interfaces.mcp_server import make_server
from retrieval.judging.answers import is_right
from retrieval.overview.cells import as_type, empty_cell
from retrieval.overview.grid import grid_table
from retrieval.records.filters import Filters
from retrieval.records.grid import Column, Verdict
from retrieval.records.workload import LongJobError, Workload
from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.support import copy_home, hoplight, write_book

FOUNDER = "Who founded the company?"
FIRMS = {
    "Alder": ("Alder Boats Ltd was founded by Mira Holt. The company is run by Peter Vance.", "12", "3 March 2019"),
    "Birch": ("Birch Ropes Ltd was founded by Omar Reyes. The company makes rope.", "7", "9 May 2004"),
    "Cedar": ("The harbour wall is made of granite.", "30", "1 June 2011"),
}


def write_firm(folder, name, text=None):
    about, staff, day = FIRMS[name]
    return write_book(folder / f"{name}.md", name, f"Staff: {staff}\nRegistered: {day}\nPort: Leith\n\n{text or about}")


@pytest.fixture(scope="module")
def firms_home(tmp_path_factory):
    """With the founders read."""
    folder = tmp_path_factory.mktemp("firms")
    with Workbench("default", Settings(home=folder / "home")) as library:
        library.add(*(write_firm(folder, name) for name in FIRMS))
        library.grid([FOUNDER])
    return folder / "home"


@pytest.fixture
def firms(firms_home, tmp_path):
    with Workbench("default", Settings(home=copy_home(firms_home, tmp_path))) as library:
        yield library


def column(library, question=FOUNDER, **filters):
    return {cell.document: cell for cell in library.grid([question], Filters(**filters))}


def said(library, question=FOUNDER, **filters):
    return {name: cell.short_answer for name, cell in column(library, question, **filters).items()}


def unread(library, *questions):
    return [(document.label, each.question) for document, each in library.overview.grid(questions).unread]


def test_only_what_is_new_is_read_and_a_stopped_fill_goes_on(firms, tmp_path):
    assert said(firms) == {"Alder": "Mira Holt", "Birch": "Omar Reyes", "Cedar": None}
    firms.reindex()
    firms.replace("Birch", write_firm(tmp_path, "Birch", "Birch Ropes Ltd was founded by Ines Falk."))
    assert unread(firms, FOUNDER) == [("Birch", FOUNDER)]
    with firms.resources.catalog.snapshot() as tables:
        assert "Omar" not in str(tables.cells._column("SELECT cell FROM cells"))
    first = next(firms.overview.grid([FOUNDER, "Who runs the company?"]).read())
    assert (first.short_answer, len(unread(firms, FOUNDER, "Who runs the company?"))) == ("Ines Falk", 3)


def test_fields_are_columns_with_their_own_types_and_need_no_reading(firms):
    assert {"Staff": 3, "Registered": 3}.items() <= firms.overview.fields().items()
    assert unread(firms, "field: Staff", "field: registered") == []
    staff, registered = (column(firms, f"field: {label}")["Birch"] for label in ("Staff", "Registered"))
    assert (staff.value, staff.sentence, registered.day) == (7, "Staff: 7", date(2004, 5, 9))
    assert staff.citation.document_id == staff.document_id
    with pytest.raises(InputError, match="No document has a field"):
        firms.grid(["field: Turnover"])


@pytest.mark.parametrize(
    ("type_", "answer", "typed"),
    [
        ("number", "a fleet of about 12 small ferries", ("a fleet of about 12 small ferries", 12, None)),
        ("number", "Oslo", (None, None, None)),
        ("date", "March 1966", ("March 1966", None, date(1966, 3, 1))),
        ("date", "Mira Holt", (None, None, None)),
        ("yes or no", "No", ("No", None, None)),
        ("yes or no", "Norway", (None, None, None)),
        ("text", "$4.2 million", ("$4.2 million", 4.2e6, None)),
    ],
)
def test_an_answer_has_its_columns_type_or_is_left_out(type_, answer, typed):
    cell = as_type(empty_cell("Q", None).model_copy(update={"short_answer": answer}), type_)
    assert (cell.short_answer, cell.value, cell.day) == typed


@pytest.mark.parametrize("given", [Column("Date: when?"), Column("Rent", "number"), Column("Note: why?")])
def test_a_column_comes_back_from_its_text(given):
    assert Column.of(given.text) == given


def test_a_long_job_says_how_long_it_would_take_and_waits(firms, monkeypatch):
    assert [Workload(reads).duration for reads in (5, 600, 9_000)] == [
        "a minute or less",
        "about 20 minutes",
        "about 5.0 hours",
    ]
    monkeypatch.setattr("retrieval.overview.grid.MOST_CELLS_UNASKED", 0)
    asked = ["What does the company make?"], Filters(books=("Birch",))
    assert len(firms.grid([FOUNDER])) == 3
    with pytest.raises(LongJobError, match="would take"):
        firms.grid(*asked)
    assert len(unread(firms, *asked[0])) == 3
    assert len(firms.grid(*asked, go_ahead=True)) == 1


def test_a_correction_outlives_a_reindex_and_lapses_with_its_text(firms, tmp_path):
    firms.answers.correct(FOUNDER, "Peter Vance", "Alder", judge="Judge A")
    firms.answers.correct(FOUNDER, "A cooperative", "Cedar", judge="Judge A")
    firms.answers.confirm(FOUNDER, "Birch", judge="Judge A")
    firms.answers.confirm(FOUNDER, "Alder", judge="Judge B")
    firms.reindex()
    cells = column(firms)
    assert {name: (cell.short_answer, cell.status, cell.sentence) for name, cell in cells.items()} == {
        "Alder": ("Peter Vance", "corrected by Judge B", "The company is run by Peter Vance."),
        "Birch": ("Omar Reyes", "confirmed by Judge A", "Birch Ropes Ltd was founded by Omar Reyes."),
        "Cedar": ("A cooperative", "corrected by Judge A", ""),
    }
    header, rows = grid_table(list(cells.values()))
    assert sorted(row[header.index("Status")] for row in rows) == sorted(cell.status for cell in cells.values())

    firms.replace("Alder", write_firm(tmp_path, "Alder", f"{FIRMS['Alder'][0]} It is thriving."))
    firms.replace("Cedar", write_firm(tmp_path, "Cedar", "Cedar Stone Ltd was founded by Lena Voss."))
    assert said(firms) == {"Alder": "Peter Vance", "Birch": "Omar Reyes", "Cedar": "Lena Voss"}
    assert (len(firms.answers.verdicts()), len(firms.answers.in_force())) == (4, 2)
    for judge in ("judge a", "Judge B"):
        firms.answers.withdraw(FOUNDER, "Alder", judge=judge)
    assert said(firms, books=("Alder",)) == {"Alder": "Mira Holt"}


def test_a_correction_shows_wherever_the_answer_does_and_never_past_a_filter(firms):
    asked, alder = "Who founded Alder Boats?", Filters(books=("Alder",))
    assert firms.graph(asked).short_answer == "Mira Holt"
    firms.answers.correct(FOUNDER, "Peter Vance", "Alder")
    firms.answers.correct(asked, "Peter Vance")
    for found in (firms.ask(FOUNDER.lower(), alder), firms.ask(asked), firms.graph(asked)):
        assert (found.short_answer, any("Analyst" in notice for notice in found.notices)) == ("Peter Vance", True)
    assert said(firms, asked, books=("Alder",)) == {"Alder": "Peter Vance"}
    assert firms.ask(asked, Filters(books=("Birch", "Cedar"))).short_answer != "Peter Vance"
    firms.answers.correct(asked, None)
    assert firms.ask(asked).short_answer is None


def test_a_corrected_field_counts_in_a_sum(firms):
    firms.answers.correct("staff", "9", "Birch")
    assert column(firms, "field: Staff")["Birch"].value == 9
    assert firms.answers.to_score() == []
    assert firms.ask("What is the average staff?").short_answer == "17"


def test_a_reader_is_scored_without_the_corrections(firms):
    firms.answers.correct(FOUNDER, "Peter Vance", "Alder")
    firms.answers.confirm(FOUNDER, "Birch")
    firms.answers.correct(FOUNDER, "A cooperative", "Cedar")
    firms.answers.confirm("Who founded Alder Boats?")
    (score,) = firms.answers.evaluate()
    assert (score.right, score.wrong, score.silent) == (2, 1, 1)
    assert {(verdict.answer, answer) for verdict, answer in score.misses} == {
        ("Peter Vance", "Mira Holt"),
        ("A cooperative", None),
    }
    with pytest.raises(InputError, match="no reader called"):
        firms.answers.evaluate(["gemini"])


@pytest.mark.parametrize(
    ("answer", "right", "expected"),
    [
        ("Holt", "Mira Holt", True),
        ("Mira Vance", "Mira Holt", False),
        ("$4,200,000", "$4.2 million", True),
        ("£4.2 million", "$4.2 million", False),
        ("$4.2 billion", "$4.2 million", False),
        ("3 March 1966", "March 1966", True),
        ("1966", "March 1966", False),
        ("Yes, with consent", "Yes", True),
        ("No", "Yes", False),
        ("Mira Holt", None, False),
        (None, None, True),
    ],
)
def test_an_answer_is_right_however_it_is_spelled(answer, right, expected):
    assert is_right(answer, Verdict(question="Q", answer=right, given="other", judge="A", made="")) == expected


def test_the_commands_save_reuse_and_judge_a_table(firms):
    def run(*arguments):
        done = hoplight(firms.settings.home, *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("grid", FOUNDER, "field: Staff", "--book", "Alder", "--save", "Firms")
    assert "Corrected by Analyst" in run("answers", "correct", FOUNDER, "--not-said", "--document", "Birch")
    reused = json.loads(run("grid", "--table", "Firms", "--book", "Birch", "--json"))
    assert [(cell["short_answer"], cell["is_corrected"]) for cell in reused] == [(None, True), ("7", False)]
    assert firms.tables.get("Firms").filters.books == ("Alder",)
    with pytest.raises(InputError, match="Another table"):
        firms.tables.save("Firms", ["Why?"])
    assert "No review table" in run("tables", "--delete", "Firms")


def test_the_api_and_the_agent_tools_write_only_where_that_is_switched_on(firms, monkeypatch):
    correction = {"question": FOUNDER, "document": "Alder", "answer": "Peter Vance"}
    accepting = firms.with_settings(accept_judging=True)
    with TestClient(make_api(firms), base_url="http://127.0.0.1") as client:
        assert client.post("/answers/correct", json=correction).status_code == 403
        assert client.post("/answers/evaluate", json={"readers": ["google/flan-t5-small"]}).status_code == 400
    with TestClient(make_api(accepting), base_url="http://127.0.0.1") as client:
        assert client.post("/answers/correct", json=correction).json() == client.get("/answers").json()[0]
        table = {"name": "Firms", "columns": [FOUNDER], "filters": {"books": ["Alder"]}}
        assert client.post("/tables/save", json=table).json() == client.get("/tables").json()[0]
        assert [cell["short_answer"] for cell in client.post("/grid", json={"table": "Firms"}).json()] == [
            "Peter Vance"
        ]
        assert client.post("/answers/evaluate", json={}).json()[0]["wrong"] == 1

    def writing(library):
        tools = asyncio.run(make_server(library.settings).list_tools())
        return [tool.name for tool in tools if not tool.annotations.read_only_hint]

    assert (writing(firms), writing(accepting)) == ([], ["save_review_table", "judge_answer"])
    monkeypatch.setenv("HOPLIGHT_HOME", str(firms.settings.home))
    assert "Corrected by Agent" in asyncio.run(overview_tools.judge_answer(FOUNDER, "M. Holt", "Alder"))
    assert "M. Holt (corrected by Agent)" in asyncio.run(overview_tools.ask_each_document([], table="Firms"))


def test_a_corrected_figure_counts_in_a_sum_unless_only_its_column_was_wrong(library, tmp_path):
    table = "| $ in millions | 2031 | 2030 |\n| --- | --- | --- |\n| Net sales | 120 | 100 |\n| Wages | 44 | 40 |"
    library.add(write_book(tmp_path / "accounts.md", "Accounts", table))
    (sales,), growth = library.grid(["What were the net sales?"]), "By how much did net sales grow from 2030 to 2031?"
    assert (sales.value, "120" in library.grid([growth])[0].working) == (120e6, True)
    library.answers.correct(sales.question, "$150 million", "Accounts")
    assert ["150" in each.working for each in (library.ask(growth), *library.grid([growth]))] == [True, True]
    assert library.ask("What were net sales in 2031?").short_answer == "$150 million"
    library.answers.correct("What were the wages?", "$40 million", "Accounts")
    assert "44" in library.ask("By how much did wages grow from 2030 to 2031?").working


def test_a_question_is_answered_though_every_document_has_its_words(library, tmp_path):
    trades = "Tools Foods Marine Glass Optics Paper Timber Wool".split()
    for trade in trades:
        text = f"Staff: 9\nCounty: Fife\nSector: {trade}\n\nAmber {trade} Ltd was founded by Ivo Brekke in 1981."
        write_book(tmp_path / "in" / f"{trade}.md", f"Amber {trade} Ltd", text)
    library.add(tmp_path / "in")
    assert set(said(library, books=("Amber Glass Ltd", "Amber Marine Ltd")).values()) == {"Ivo Brekke"}


def test_a_stored_cell_follows_a_rename_and_the_others_are_not_read_again(firms):
    firms.curate.rename("Mira Holt", "Mira Holt-Vance")
    reads = []
    cells = firms.grid([FOUNDER], progress=lambda stage, done, total: reads.append((stage, total)))
    assert {cell.document: cell.short_answer for cell in cells}["Alder"] == "Mira Holt-Vance"
    assert [total for stage, total in reads if stage == "Reading"] == [1]
