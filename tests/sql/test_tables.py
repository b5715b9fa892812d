import re

import pytest

from benchmarks.sql import read_cases, table_row
from retrieval.bundle import BUNDLE
from retrieval.sql.database import open_database
from retrieval.sql.facade import made_up_questions
from retrieval.sql.sources import any_source, sample_database_questions
from tests.shared_data import shared
from tests.sql.databases import create, joined

FLIGHTS = """
    CREATE TABLE airport (code TEXT PRIMARY KEY, city TEXT);
    CREATE TABLE flight (c1 TEXT, c2 INT, origin_code REFERENCES airport, destination_code REFERENCES airport);
    CREATE TABLE memo (body TEXT);
    INSERT INTO airport VALUES ('OSL', 'Oslo'), ('LIS', 'Lisbon');
    INSERT INTO flight VALUES ('x', 1, 'OSL', 'LIS');
"""


def test_bridge_tables_are_brought_in(ask):
    grounding = ask("sample", "Which gold customers bought a Dawn Flask?")
    assert {reason.name: reason.is_bridge for reason in grounding.reasons} == {
        "customer": False,
        "product": False,
        "order": True,
        "order_line": True,
    }
    assert joined(grounding) == {
        ("order", ("customer_id",), "customer"),
        ("order_line", ("order_id",), "order"),
        ("order_line", ("product_id",), "product"),
    }
    assert sum(grounding.heat.values()) == pytest.approx(1)
    assert grounding.heat["customer"] > grounding.heat["order"] > grounding.heat["region"]
    columns = {(column.table, column.column) for column in grounding.columns[:12]}
    assert {("customer", "loyalty_tier"), ("product", "name"), ("order", "customer_id")} <= columns


@pytest.mark.parametrize(
    ("question", "tables"),
    [
        ("List the brands in alphabetical order.", {"brand"}),
        ("How many orders are there?", {"order"}),
        ("Which product is the heaviest?", {"product"}),
        ("Which suppliers make each product?", {"supplier", "product", "product_supplier"}),
        ("zzyzx qwfp", set()),
    ],
)
def test_only_the_tables_that_are_needed(ask, question, tables):
    assert set(ask("sample", question).tables) == tables


def test_keys_are_inferred_from_names_and_values(settings, clinic):
    keys = open_database(any_source(clinic, settings), settings.home).schema.keys
    assert not any(key.is_declared for key in keys)
    assert {(key.table[3:], *key.columns, key.to_table[3:]) for key in keys if key.table.startswith("tbl")} == {
        ("Staff", "deptCd", "Dept"),
        ("Staff", "mgrID", "Staff"),
        ("Ward", "deptCd", "Dept"),
        ("Patient", "insID", "Insurer"),
        ("Visit", "patID", "Patient"),
        ("Visit", "attendingStaffID", "Staff"),
        ("VisitDiag", "patID", "Patient"),
        ("VisitDiag", "diagCd", "Diagnosis"),
        ("VisitDiag", "patID", "visitNo", "Visit"),
        ("Rx", "patID", "Patient"),
        ("Rx", "drugID", "Drug"),
        ("Rx", "patID", "visitNo", "Visit"),
    }


def test_a_name_alone_makes_no_key(ask, tmp_path):
    script = """
        CREATE TABLE owner (id INTEGER PRIMARY KEY, name); INSERT INTO owner VALUES (1, 'Ann'), (2, 'Bo');
        CREATE TABLE boat (id INTEGER PRIMARY KEY, owner_id); INSERT INTO boat VALUES (1, 70), (2, 80);
    """
    grounding = ask(create(tmp_path / "boats.db", script), "Which boats does Ann have?")
    assert (set(grounding.tables), grounding.joins) == ({"owner", "boat"}, ())
    assert grounding.notices[0].startswith("No foreign key leads from")


def test_composite_keys_and_self_references_are_joined(ask, clinic):
    block = ask(clinic, "Which drugs were given in emergency visits?").block
    assert '"tblRx"."patID" = "tblVisit"."patID" AND "tblRx"."visitNo" = "tblVisit"."visitNo"  -- inferred' in block
    assert joined(ask(clinic, "Who is the manager of Zhao?")) == {("tblStaff", ("mgrID",), "tblStaff")}


def test_of_several_keys_between_two_tables_the_named_one_is_used(ask, tmp_path):
    path = create(tmp_path / "flights.db", FLIGHTS)
    assert joined(ask(path, "Flights whose destination is Lisbon")) == {("flight", ("destination_code",), "airport")}
    both = {("flight", (column,), "airport") for column in ("origin_code", "destination_code")}
    assert joined(ask(path, "Flights of Lisbon")) == both


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_description_files_explain_cryptic_columns(ask, tmp_path, encoding):
    path = create(tmp_path / "flights.db", FLIGHTS)
    question = "What is the longest delay?"
    assert ask(path, question).tables == ()
    (tmp_path / "database_description").mkdir()
    (tmp_path / "database_description" / "Flight.csv").write_text(
        "original_column_name,column_name,column_description,data_format,value_description\r\n"
        'C2 ,,"the delay on arrival, in minutes – négatif if early",integer,\r\n',
        encoding=encoding,
    )
    (tmp_path / "database_description" / "memo.csv").write_text("something,else\n1,2\n")
    grounding = ask(path, question)
    assert (grounding.columns[0].column, grounding.tables) == ("c2", ("flight",))
    assert grounding.columns[0].description == "the delay on arrival, in minutes – négatif if early"
    assert "memo.csv has no column called original_column_name" in grounding.notices[0]


def test_the_hint_and_the_conversation_count(ask):
    assert ask("sample", "Who is the top one?").values == ()
    hinted = ask("sample", "Who is the top one?", "top one refers to loyalty_tier = 'Gold'")
    assert (hinted.values[0].value, hinted.columns[0].column) == ("Gold", "loyalty_tier")
    following = ask("sample", "And in Seattle?", conversation=["How many cashiers work in Portland?"])
    assert [value.value for value in following.values[:2]] == ["Seattle", "Cashier"]
    assert "Portland" not in following.block
    assert set(following.tables) == {"store", "employee"}


def test_questions_to_click_are_sentences_that_find_the_value_they_name(ask, settings, clinic):
    made = made_up_questions(open_database(any_source(clinic, settings), settings.home))
    assert len(made) == 4
    for question in made:
        named = re.fullmatch(r"Which [a-z ]+ (?:belongs to|has) the [a-z ]+ “(.+)”\?", question)
        assert named, question
        assert ask(clinic, question).values[0].value == named[1]
    for question in sample_database_questions():
        best = ask("sample", question).values[0]
        assert best.matched in question and best.score > 0.7


# Each floor is just below the measured figure: literals, table recall and precision, column recall.
@pytest.mark.parametrize(
    ("data", "count", "floors"),
    [
        (lambda: BUNDLE / "benchmarks/databases", 30, (1.0, 0.96, 0.9, 0.98)),
        (lambda: shared("sql"), 191, (0.97, 0.995, 0.925, 0.99)),
    ],
    ids=["own", "public"],
)
def test_the_benchmarks_figures_hold(ask, tmp_path, data, count, floors):
    cases = [case for file in data().glob("*/questions.jsonl") for case in read_cases(file.parent, tmp_path)]
    row = table_row("", [(case, ask(case.database, case.question)) for case in cases])
    asked, literals, *shares = row.strip("| ").split(" | ")
    figures = (float(literals.split("%")[0]) / 100, *map(float, shares))
    assert int(asked) == count
    assert all(figure >= floor for figure, floor in zip(figures, floors, strict=True)), row
