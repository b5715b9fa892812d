"""An import never replaces a grade unasked, and never makes a second judge of one person's grades."""

import pytest

from retrieval.judging.merging import ConflictError
from retrieval.records.evaluation import EvaluationOptions
from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.judging.rivers import RIVERS, add_questions, exported, import_bytes, passages_of
from tests.support import copy_home, hoplight

ASKED = "Which river?"


@pytest.fixture
def colleague(rivers_home, tmp_path):
    with Workbench("default", Settings(home=copy_home(rivers_home, tmp_path / "theirs"))) as library:
        with library.resources.catalog.writing() as tables:
            tables.meta.set("uid", "another library")
        yield library


def give(library, judge="Analyst", note="", **grades):
    for river, grade in grades.items():
        passage = passages_of(library, river)[0]
        library.judging.grades.give(library.judging.questions.named(ASKED), passage, judge, grade, note=note)


def said(library):
    return sorted((j.judge, j.grade, j.note) for case in library.judging.grades.ledger().cases for j in case.judgments)


def judges(library):
    return [name for name, _ in library.judging.review().judges]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"judge": "Judge B"}, [("Analyst", 3, "Mine"), ("Judge B", 0, "Theirs"), ("Judge B", 2, "Theirs")]),
        ({"on_conflict": "keep"}, [("Analyst", 2, "Theirs"), ("Analyst", 3, "Mine")]),
        ({"on_conflict": "replace"}, [("Analyst", 0, "Theirs"), ("Analyst", 2, "Theirs")]),
    ],
)
def test_a_colleague_of_the_same_name_replaces_nothing_unasked(rivers, colleague, options, expected):
    give(rivers, note="Mine", Po=3)
    give(colleague, note="Theirs", Po=0, Nile=2)
    with pytest.raises(ConflictError, match=r"1 of the judgments.*Analyst"):
        import_bytes(rivers, exported(colleague, "csv"))
    assert said(rivers) == [("Analyst", 3, "Mine")]
    import_bytes(rivers, exported(colleague, "csv"), **options)
    assert said(rivers) == expected


def test_the_commands_name_wins_and_several_people_stay_several(rivers, colleague, tmp_path):
    give(rivers, Po=3)
    give(colleague, Po=0)
    give(colleague, "Judge C", Po=1)
    (file := tmp_path / "theirs.csv").write_bytes(exported(colleague, "csv"))
    refused = hoplight(rivers.settings.home, "judgments", "import", file)
    assert (refused.returncode, "--replace" in refused.stderr) == (1, True)
    assert hoplight(rivers.settings.home, "judgments", "import", file, "--judge", "Leeds").returncode == 0
    assert said(rivers) == [("Analyst", 3, ""), ("Leeds: Analyst", 0, ""), ("Leeds: Judge C", 1, "")]


def test_a_note_and_a_need_outlive_a_file_that_lacks_or_rewords_them(rivers):
    add_questions(rivers, f"{ASKED} | My need")
    give(rivers, note="Mine", Po=3)
    import_bytes(rivers, f"query,docid,rating,judge,need\n{ASKED},d9,3,analyst,Their need\n")
    assert (said(rivers), rivers.judging.questions.named(ASKED).need) == ([("Analyst", 3, "Mine")], "My need")
    with pytest.raises(ConflictError):
        import_bytes(rivers, f"query,docid,rating,judge,note\n{ASKED},d9,3,Analyst,Theirs\n")


@pytest.mark.parametrize("keyed", [True, False])
def test_a_later_export_under_another_name_is_the_same_judge(rivers, colleague, keyed):
    def bring(name, **options):
        export = colleague.judging.export("quepid", EvaluationOptions())
        import_bytes(rivers, *((export.archive, f"{name}.zip") if keyed else (export.data, f"{name}.csv")), **options)

    give(colleague, **dict.fromkeys(list(RIVERS)[:10], 2))
    bring("march")
    give(colleague, Loire=3)
    bring("april")
    give(colleague, Po=0)
    with pytest.raises(ConflictError):
        bring("may")
    bring("may", on_conflict="replace")
    assert said(rivers) == [("march", grade, "") for grade in (0, *[2] * 9, 3)]


def test_an_old_export_of_this_library_is_no_second_judge_and_other_grades_are_one(rivers):
    give(rivers, **dict.fromkeys(list(RIVERS)[:10], 2))
    old = exported(rivers, "quepid")
    give(rivers, Po=0)
    with pytest.raises(ConflictError):
        import_bytes(rivers, old, "old.csv")
    assert import_bytes(rivers, old, "old.csv", on_conflict="keep").judgments == 0
    import_bytes(rivers, old.replace(b",2", b",3", 5), "second.csv")
    assert judges(rivers) == ["Analyst", "second"]
