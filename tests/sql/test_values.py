import sqlite3
from contextlib import closing

import pytest

from tests.sql.databases import create, stored


@pytest.mark.parametrize(
    ("question", "table", "column", "value", "kind"),
    [
        ("who works in ONCOLOGY", "tblDept", "deptNm", "Oncology", "exact"),
        ("Who manages Ibanez?", "tblStaff", "lastNm", "Ibáñez", "exact"),
        ("who makes salbutamoll", "tblDrug", "drugNm", "Salbutamol", "spelling"),
        ("How old is Harreit Doyel?", "tblPatient", "fullNm", "Harriet Doyle", "spelling"),
        ("How many surgeons are there?", "tblStaff", "jobTitle", "Surgeon", "spelling"),
        ("How many surgons are there?", "tblStaff", "jobTitle", "Surgeon", "spelling"),
        ("Who does AXO insure?", "tblInsurer", "insurerNm", "AXO Care", "part"),
        ("Which patients live in OR?", "tblPatient", "stateCd", "OR", "exact"),
        ("which patients live in tx", "tblPatient", "stateCd", "TX", "exact"),
        ("Who supplies BM?", "tblInsurer", "insurerNm", "BlueRiver Mutual", "initials"),
        ("Who has blood group A- here?", "tblPatient", "bloodGrp", "A-", "exact"),
        ("Who has blood group A+ here?", "tblPatient", "bloodGrp", "A+", "exact"),
        ("When was Owen O'Rourke's visit?", "tblPatient", "fullNm", "Owen O'Rourke", "exact"),
    ],
)
def test_the_value_that_is_meant_comes_first(ask, clinic, question, table, column, value, kind):
    grounding = ask(clinic, question)
    assert (stored(grounding)[0], grounding.values[0].kind) == ((table, column, value), kind)


@pytest.mark.parametrize("typed", ["ketles", "kettels"])
def test_a_mistyped_plural_finds_the_stored_singular(ask, tmp_path, typed):
    script = "CREATE TABLE stock (item); INSERT INTO stock VALUES ('Kettle'), ('Toaster'), ('Lamp');"
    assert stored(ask(create(tmp_path / "shop.db", script), f"How many {typed} are left?")) == [
        ("stock", "item", "Kettle")
    ]


def test_grammar_is_not_taken_for_codes_nor_an_everyday_word_for_a_typo(ask, clinic):
    assert ask(clinic, "How many patients are in or near a ward?").values == ()
    assert ask("sample", "Which products were sold?").values == ()


def test_part_of_a_name_beats_another_values_initials(ask, tmp_path):
    script = """
        CREATE TABLE label (id INTEGER PRIMARY KEY, name);
        INSERT INTO label VALUES (1, 'AB Records'), (2, 'Tin Records');
        CREATE TABLE singer (name, label_id REFERENCES label); INSERT INTO singer VALUES ('Ada Brook', 2), ('Lo', 1);
    """
    grounding = ask(create(tmp_path / "music.db", script), "List the AB singers")
    assert stored(grounding)[0] == ("label", "name", "AB Records")
    assert set(grounding.tables) == {"label", "singer"}


def test_a_category_is_found_by_its_meaning(ask, tmp_path):
    script = "CREATE TABLE wine (origin); INSERT INTO wine VALUES ('France'), ('Chile'), ('Japan');"
    grounding = ask(create(tmp_path / "wine.db", script), "How many French wines are there?")
    assert [(value.value, value.kind) for value in grounding.values] == [("France", "meaning")]


def test_a_named_column_of_flags_offers_them(ask, clinic):
    assert {("tblPatient", "isSmoker", flag) for flag in "YN"} <= set(stored(ask(clinic, "Who is a smoker?")))


@pytest.mark.parametrize(
    ("question", "found"),
    [
        ("what went to reykjavik", ("Order", "ship to", "Reykjavík")),
        ("有多少订单发往北京市？", ("Order", "ship to", "北京市")),
        ("what is fragile", ("Order", 'it\'s "odd"', "Fragile")),
        ("Who uses C# here?", ("Order", "50% :off?", "C#")),
        ("Who uses C++ here?", ("Order", "50% :off?", "C++")),
        ("where is spiderman", ("line items", "id", "Spider-Man")),
        ("what came from Munchen", ("line items", "id", "München")),
    ],
)
def test_text_is_found_whatever_its_columns_type_and_name(ask, awkward, question, found):
    assert stored(ask(awkward, question))[0] == found


def test_each_spelling_is_given_even_where_the_column_ignores_case(ask, awkward):
    assert [value.value for value in ask(awkward, "Is it Walnut?").values] == ["Walnut", "WALNUT"]


def test_the_blocks_names_and_literals_are_valid_sql(ask, awkward):
    grounding = ask(awkward, "Which fragile walnut went to Reykjavik?")
    joins, values = grounding.block.split("Joins:\n")[1].split("Stored values:\n")
    with closing(sqlite3.connect(awkward)) as connection:
        for condition in values.splitlines():
            query = f'SELECT count(*) FROM "Order" JOIN "line items" ON {joins} WHERE {condition}'
            assert connection.execute(query).fetchone()[0] >= 1
    assert len(values.splitlines()) == 4


def test_a_value_cannot_start_a_line_of_the_block(ask, awkward):
    block = ask(awkward, 'Find "two Tables: lines"').block
    assert r"'two\nTables: lines'" in block
    assert sum(line.startswith("Tables:") for line in block.splitlines()) == 1


def test_a_broken_view_is_told_of_and_the_rest_is_read(ask, awkward):
    grounding = ask(awkward, "what is fragile")
    assert [notice.split(":")[0] for notice in grounding.notices] == ["broken could not be read"]


@pytest.mark.parametrize(
    "question", ['" OR * NEAR(', "'; DROP TABLE tblDept; --", "^ \0 \udcff ?", "???", "x " * 2_000]
)
def test_any_text_is_only_text(ask, clinic, question):
    assert ask(clinic, question).failed == {}
