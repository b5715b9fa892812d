"""Exports imported into their own library, and into another that has the same files."""

import pytest

from retrieval.judging.files import source_at
from retrieval.records.evaluation import EvaluationOptions
from retrieval.records.exchange import RowsError
from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.judging.rivers import add_questions, import_bytes, passages_of
from tests.support import copy_home, hoplight, write_book

ASKED = "Who roasts the coffee?"
SHARED = "All prices in this guide are examples."
BOOKS = {"North": "Tidewren Coffee acquired Harbour Roasters.", "South": "Price skimming starts with a high price."}
GRADES = {("North", BOOKS["North"]): 3, ("North", SHARED): 2, ("South", SHARED): 0}
NAMES = {"csv": "a.csv", "qrels": "a.zip", "quepid": "a.zip", "beir": "a.zip"}


@pytest.fixture(scope="module")
def books_home(tmp_path_factory):
    """The library `first` has the files from a folder, and judgments. `second` has them as uploads."""
    folder = tmp_path_factory.mktemp("books")
    files = [write_book(folder / f"{t}.md", t, f"## Note\n\n{SHARED}\n\n## Story\n\n{s}") for t, s in BOOKS.items()]
    with Workbench("second", Settings(home=folder / "home")) as second:
        for file in files:
            second.upload(file.name, file.read_bytes())
    with Workbench("first", Settings(home=folder / "home")) as first:
        first.add(*files)
        (question,) = add_questions(first, f"{ASKED} | A firm")
        for title in BOOKS:
            for passage in passages_of(first, title):
                grade = GRADES.get((title, passage.content))
                judge, role = ("a model", "model") if grade is None else ("Judge A", "person")
                first.judging.grades.give(question, passage, judge, 1 if grade is None else grade, role=role)
        fact = first.connect("Tidewren Coffee", "Harbour Roasters").paths[0]
        first.judging.grades.give(question, fact, "Judge A", 2)
        first.judging.runs.save(
            "before", *first.judging.runs.named(["semantic"], "passages"), [question], "passages", 4
        )
    return folder / "home"


@pytest.fixture
def libraries(books_home, tmp_path):
    settings = Settings(home=copy_home(books_home, tmp_path))
    with Workbench("first", settings) as first, Workbench("second", settings) as second:
        yield first, second


def grades(library):
    (graded,) = library.judging.grades.ledger().qrels("passages").grades.values()
    passages = (passage for book in library.documents() for passage in passages_of(library, book.title))
    return {(p.original_document, p.content): graded[p.id] for p in passages if p.id in graded}


def exported(library, format_, **options):
    export = library.judging.export(format_, EvaluationOptions(**options))
    return export.data if format_ == "csv" else export.archive


@pytest.mark.parametrize("format_", NAMES)
def test_every_export_carries_over_with_its_set_and_adds_no_second_judge(libraries, format_):
    first, second = libraries
    data = exported(first, format_, with_model=True)
    imported = import_bytes(second, data, NAMES[format_])
    assert (grades(second), second.judging.grades.ledger().stale) == (GRADES, [])
    assert imported.summary.endswith("4 of 5." if format_ == "csv" else "Grades that count: 3 of 4.")
    assert [question[1:] for question in second.judging.questions.all("mine").values()] == [(ASKED, "A firm")]

    first.judging.grades.give(first.judging.questions.named(ASKED), passages_of(first, "North")[0], "Judge A", 1)
    for library in libraries:
        judges = library.judging.review().judges
        assert import_bytes(library, data, NAMES[format_], on_conflict="keep").judgments == 0
        assert (library.judging.review().judges, library.judging.questions.sets()) == (judges, ["mine"])


def test_facts_and_runs_carry_over(libraries):
    first, second = libraries
    assert import_bytes(second, exported(first, "qrels", ranked="facts"), "a.zip").counting == 1
    import_bytes(second, exported(first, "csv"))
    assert import_bytes(second, first.judging.export_run("before").archive, "a.zip").runs == ["before"]
    here, there = (
        j.evaluate(j.runs.named(["before"], "passages"), EvaluationOptions()) for j in (first.judging, second.judging)
    )
    assert here.means() == there.means()


def test_a_file_without_its_key_is_known_at_home_and_refused_elsewhere(libraries):
    first, second = libraries
    data = first.judging.export("quepid", EvaluationOptions()).data
    assert (import_bytes(first, data).judgments, first.judging.questions.sets()) == (0, ["mine"])
    assert import_bytes(first, data, judge="Judge B").judgments == 3
    with pytest.raises(RowsError, match="needs its key") as refused:
        import_bytes(second, data)
    assert "--" not in str(refused.value)


def test_the_command_writes_the_key_where_an_import_finds_it(libraries, tmp_path):
    first, second = libraries
    assert (
        hoplight(first.settings.home, "judgments", "export", tmp_path / "q.txt", "--library", "first").returncode == 0
    )
    second.remove("South")
    second.judging.import_(source_at(tmp_path / "q.txt"))
    assert grades(second) == {place: grade for place, grade in GRADES.items() if place[0] == "North"}


def test_an_import_says_which_grades_do_not_count(libraries, library):
    imported = import_bytes(library, exported(libraries[0], "qrels"), "a.zip")
    assert imported.summary == "Imported 3 judgments and 1 questions in the set 'mine'. Grades that count: 0 of 3."
    assert imported.notices == ["Grades that are stale, because this library lacks their text: 3."]
