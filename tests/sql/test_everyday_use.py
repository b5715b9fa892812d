"""What people really type, and rows that only look like totals."""

import pytest

from retrieval import Settings
from retrieval.sql.sheets import Sheets
from retrieval.sql.sources import add_upload, uploads_folder
from tests.sql.databases import create, stored

HOSPITAL = """
    CREATE TABLE unit (id INTEGER PRIMARY KEY, name TEXT);
    CREATE TABLE patient (id INTEGER PRIMARY KEY, name TEXT, card TEXT, neuro TEXT, unit_id REFERENCES unit (id));
    CREATE TABLE cardiac_scan (id INTEGER PRIMARY KEY, patient_id REFERENCES patient (id), taken DATE);
    INSERT INTO unit VALUES (1, 'Cardiology'), (2, 'Neurology'), (3, 'Outpatient Clinic for Rheumatology');
    INSERT INTO patient VALUES (1, 'Cy Orr', 'A1', 'clear', 1), (2, 'Di Fox', 'B2', 'due', 2);
"""
CASHIERS = "How many cashiers work in Portland?"


@pytest.mark.parametrize(
    ("right", "slip"),
    [
        ("Cardiology", "Cardiolgy"),
        ("cardiology", "cardiolgy"),
        ("neurology", "neurolgy"),
        ("rheumatology", "rhumatology"),
    ],
)
def test_a_misspelt_value_brings_the_table_that_the_right_spelling_does(ask, tmp_path, right, slip):
    path = create(tmp_path / "hospital.db", HOSPITAL)
    for question in ("Which patients are in {}?", "How many scans were taken in {}?"):
        assert "unit" in ask(path, question.format(right)).tables
        assert "unit" in ask(path, question.format(slip)).tables
        after = [ask(path, "Show their names", conversation=[question.format(word)]) for word in (right, slip)]
        assert set(after[0].tables) == set(after[1].tables)


@pytest.mark.parametrize(
    ("turns", "follow_up", "whole"),
    [
        ([CASHIERS], "And in Munich?", "How many cashiers work in Munich?"),
        ([CASHIERS, "And in Munich?"], "what about Seattle", "How many cashiers work in Seattle?"),
    ],
)
def test_a_follow_up_that_only_changes_a_value_is_the_whole_question_with_it(ask, turns, follow_up, whole):
    found = ask("sample", follow_up, conversation=turns)
    assert (found.question, found.rewritten_question, found.conversation) == (follow_up, whole, ())
    assert f"\nQuestion: {whole}\n" in found.block
    assert "Portland" not in found.block
    assert stored(found) == stored(ask("sample", whole))


@pytest.mark.parametrize(
    ("earlier", "follow_up"),
    [
        (CASHIERS, "And outside Munich?"),
        (CASHIERS, "And not in Munich?"),
        (CASHIERS, "Is that more than in Munich?"),
        ("Which cashiers moved from Portland to Seattle?", "And Munich?"),
        ("Which gold customers bought a Dawn Flask?", "And in Munich?"),
    ],
)
def test_any_other_follow_up_comes_with_the_questions_before_it(ask, earlier, follow_up):
    found = ask("sample", follow_up, conversation=[earlier])
    assert f"\nEarlier turn: {earlier}\nQuestion: {follow_up}\n" in found.block
    assert found.rewritten_question == ""


@pytest.mark.parametrize(
    ("last", "rows"),
    [
        ("Total Energies,France,75", 4),
        ("Total,France,450", 4),
        ("Total Quality,,80", 4),
        ("Total,,450", 3),
        ("Grand total,,450.4", 3),
        ("Total spend,,450", 3),
    ],
)
def test_a_row_is_a_total_only_if_it_adds_up_and_is_no_record(tmp_path, last, rows):
    path = tmp_path / "suppliers.csv"
    path.write_text(f"Supplier,Country,Spend\nAsh,Norway,100\nBirch,Italy,200\nCedar,Spain,150\n{last}\n")
    with Sheets("suppliers", path).opened() as reader:
        assert (reader.schema().tables[0].rows, len(reader.schema().notices)) == (rows, 4 - rows)


def test_subtotals_and_their_total_are_left_out(tmp_path):
    path = tmp_path / "costs.csv"
    path.write_text("Item,Cost\nFruit:,\nPear,2\nFig,3\nSubtotal,5\nTools:,\nSaw,10\nSubtotal,10\nGrand total,15\n")
    with Sheets("costs", path).opened() as reader:
        assert [row[0] for row in reader.schema().tables[0].sample_rows] == ["Pear", "Fig", "Saw"]
        assert reader.schema().tables[0].rows == 3


def test_no_other_user_can_read_an_upload(tmp_path):
    settings = Settings(home=tmp_path)
    uploads_folder(settings).mkdir(0o755, parents=True)
    add_upload([("pay.csv", b"name,pay\nAsh,3\n")], settings)
    assert uploads_folder(settings).stat().st_mode & 0o077 == 0
