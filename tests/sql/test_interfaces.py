"""The command, the agent's tool, and uploads."""

import asyncio
import json

import pytest

from retrieval import HoplightError, Settings, ground_question
from retrieval.interfaces.sql_tool import ground_known
from retrieval.sql.sources import add_upload, delete_upload, known_names
from tests.support import hoplight


def test_the_command_keeps_its_contract_and_starts_no_store(tmp_path, clinic):
    home = tmp_path / "home"
    done = hoplight(home, "ground", clinic, "How many are there?", "--hint", "there means cardiology", "--json")
    result = json.loads(done.stdout)
    assert result["tables"][0] == "tblDept"
    assert {"table": "tblDept", "column": "deptNm", "value": "Cardiology"}.items() <= result["values"][0].items()
    assert {"table": "tblDept", "column": "deptNm"}.items() <= result["columns"][0].items()
    assert [keyword["text"] for keyword in result["keywords"]] == ["cardiology"]
    for ranked in (result["columns"], result["values"]):
        assert [one["score"] for one in ranked] == sorted((one["score"] for one in ranked), reverse=True)
    assert "Indexing values" in done.stderr
    assert [path.name for path in home.iterdir()] == [".databases"]

    again = hoplight(home, "ground", clinic, "How many are there?", "--hint", "there means cardiology")
    assert (again.stdout.strip(), again.stderr) == (result["block"], "")
    assert "Indexing values" in hoplight(home, "ground", clinic, "Who?", "--turn", "Nurses", "--refresh").stderr


def test_the_command_fails_with_its_cause(tmp_path):
    done = hoplight(tmp_path / "home", "ground", "nowhere.db", "Who?")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: nowhere.db cannot be opened: No such file")


def test_the_tool_answers_in_words_and_only_of_known_databases(monkeypatch, settings, clinic):
    def tool(*arguments):
        return asyncio.run(ground_question(*arguments))

    monkeypatch.setenv("HOPLIGHT_HOME", str(settings.home))
    assert tool("Who is a nurse?") == "Error: Name the database. Choose one of: sample."
    monkeypatch.setenv("HOPLIGHT_DATABASES", json.dumps({"hospital": str(clinic)}))
    assert '"tblStaff"."jobTitle" = \'Nurse\'' in tool("Who is a nurse?")
    assert tool(" ", "hospital").startswith("Error: The question is empty")
    for address in (str(clinic), f"sqlite:///{clinic}", "../indexes", "."):
        assert tool("Who?", address) == "Error: There is no database of that name. Choose one of: hospital, sample."


def test_uploads_become_known_and_go_without_a_trace(tmp_path, clinic):
    settings = Settings(home=tmp_path)
    description = b"original_column_name,column_description\nmfr,The maker\n"
    names = [
        add_upload([("../../Sample.DB", clinic.read_bytes()), ("tblDrug.csv", description)], settings),
        add_upload([("birds.csv", b"name\nAvocet\n"), ("trees.csv", b"name\nRowan\n")], settings),
    ]
    assert known_names(settings) == ["Sample 2", "birds and others", "sample"]
    assert ground_known("Which maker?", names[0], settings=settings).columns[0].description == "The maker"
    assert ground_known("Rowan", names[1], settings=settings).tables == ("trees",)
    for name in names:
        delete_upload(name, settings)
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == [".lock"]
    with pytest.raises(HoplightError, match="Only an uploaded"):
        delete_upload("..", settings)


@pytest.mark.parametrize(
    ("files", "read_only", "told"),
    [
        ([("a.db", b"Not a database at all. " * 20)], False, "cannot be read as a SQLite database"),
        ([("a.db", b"")], False, "has no tables"),
        ([("a.db", b""), ("b.db", b"")], False, "one SQLite file at a time"),
        ([("a.csv", b"x\n1"), ("a.CSV", b"y\n2")], False, "the same name"),
        ([("a.pdf", b"%PDF-")], False, "a type that is not read"),
        ([("a.csv", b"x\n1")], True, "read-only"),
    ],
)
def test_a_refused_upload_leaves_nothing(tmp_path, files, read_only, told):
    settings = Settings(home=tmp_path, read_only=read_only)
    with pytest.raises(HoplightError, match=told):
        add_upload(files, settings)
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []
