"""SQLite, CSV and XLSX files: only ever read, indexed once, and again after a change."""

import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import openpyxl
import pytest

from retrieval import HoplightError, Settings, ground
from retrieval.stores.folder import library_names
from tests.sql.databases import create, joined, stored

BIRDS = "CREATE TABLE bird (name TEXT); INSERT INTO bird VALUES ('Avocet');"
GROUND = """
import os, signal, sys
from retrieval import ground

def progress(stage, done, total):
    print(stage, flush=True)
    if stage == sys.argv[2]:
        os.kill(os.getpid(), signal.SIGKILL)

print(ground(sys.argv[1], "Is there an avocet?", progress=progress).values[0].value)
"""


def birds(ask, path):
    return {value.value for value in ask(path, "Avocet, Bittern or Curlews?").values}


def state(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def in_a_process(home, path, die_at=""):
    command = [sys.executable, "-c", GROUND, path, die_at]
    return subprocess.run(command, env=os.environ | {"HOPLIGHT_HOME": str(home)}, capture_output=True, text=True)


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_nothing_is_written_in_or_beside_the_database(ask, settings, tmp_path, mode):
    path = create(tmp_path / "birds.db", f"PRAGMA journal_mode = {mode}; {BIRDS}")
    before, touched = state(tmp_path), tmp_path.stat().st_mtime_ns
    tmp_path.chmod(0o555)
    try:
        assert birds(ask, path) == {"Avocet"}
    finally:
        tmp_path.chmod(0o755)
    # The folder's time would show a file that came and went, which permissions do not keep root from making.
    assert (state(tmp_path), tmp_path.stat().st_mtime_ns) == (before, touched)
    assert library_names(settings.home) == []


@pytest.mark.parametrize("mode", ["DELETE", "WAL"])
def test_the_index_is_built_once_and_follows_the_data(ask, tmp_path, mode):
    path, stages = create(tmp_path / "birds.db", f"PRAGMA journal_mode = {mode}; {BIRDS}"), []
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("INSERT INTO bird VALUES ('Bittern')")
        ask(path, "Which birds?", progress=lambda stage, *_: stages.append(stage))
        assert birds(ask, path) == {"Avocet", "Bittern"}
        ask(path, "Any other birds?", progress=lambda stage, *_: stages.append(stage))
        assert stages.count("Writing the index") == 1
        writer.execute("UPDATE bird SET name = 'Curlew' WHERE name = 'Avocet'")
        assert birds(ask, path) == {"Bittern", "Curlew"}


def test_a_copied_log_without_its_index_is_read_and_left_alone(ask, tmp_path):
    path, copy = create(tmp_path / "birds.db", f"PRAGMA journal_mode = WAL; {BIRDS}"), tmp_path / "copy"
    copy.mkdir()
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.execute("INSERT INTO bird VALUES ('Bittern')")
        for name in ("birds.db", "birds.db-wal"):
            shutil.copy(tmp_path / name, copy)
    before = state(copy)
    assert birds(ask, copy / "birds.db") == {"Avocet", "Bittern"}
    assert state(copy) == before


def test_after_a_kill_two_processes_build_one_index_between_them(tmp_path):
    path, home = create(tmp_path / "birds.db", BIRDS), tmp_path / "home"
    assert in_a_process(home, path, "Writing the index").returncode == -signal.SIGKILL
    with ThreadPoolExecutor() as pool:
        outputs = [done.stdout for done in pool.map(lambda _: in_a_process(home, path), range(2))]
    assert [output.splitlines()[-1] for output in outputs] == ["Avocet", "Avocet"]
    assert "".join(outputs).count("Writing the index") == 1
    assert list(home.rglob("*.unfinished")) == []


def test_a_damaged_index_is_built_again(tmp_path):
    path, home = create(tmp_path / "birds.db", BIRDS), tmp_path / "home"
    in_a_process(home, path)
    for file in (*home.rglob("values.sqlite"), *home.rglob("*.npz"), *home.rglob("*.json")):
        file.write_bytes(b"rubbish" * 100)
    assert in_a_process(home, path).stdout.endswith("Avocet\n")


def test_a_folder_of_sheets_is_a_database(ask, tmp_path):
    (tmp_path / "Sales 2024.csv").write_bytes(
        b"Sales export;;\r\n\r\nRef;Client ID;Amount;Amount\r\n007;2;1.234,50;1\r\n008;1;20,00;2\r\n009;2;3,10\r\n"
    )
    workbook = openpyxl.Workbook()
    for row in (("Client ID", "Name"), (1, "Müller & Söhne"), (2, "Oak Ltd")):
        workbook.active.append(row)
    workbook.create_sheet("Secret").sheet_state = "hidden"
    workbook.save(tmp_path / "clients.xlsx")
    (tmp_path / "~$clients.xlsx").write_bytes(b"lock")
    (tmp_path / "damaged.xlsx").write_bytes(b"not a workbook")

    grounding = ask(tmp_path, "What amount did Muller buy in sale 008?")
    assert set(stored(grounding)) == {("clients", "Name", "Müller & Söhne"), ("Sales 2024", "Ref", "008")}
    assert joined(grounding) == {("Sales 2024", ("Client ID",), "clients")}
    assert {(c.column, c.type) for c in grounding.columns} >= {("Amount", "REAL"), ("Amount 2", "INTEGER")}
    assert [notice.split()[0] for notice in grounding.notices] == ["clients.xlsx:", "damaged.xlsx"]

    (tmp_path / "towns.csv").write_bytes("town\nBesançon\n".encode("cp1252"))
    assert stored(ask(tmp_path, "Besancon")) == stored(ask(tmp_path / "towns.csv", "Besancon"))
    assert stored(ask(tmp_path, "Besancon")) == [("towns", "town", "Besançon")]


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("missing.db", None, "missing.db cannot be opened: No such file"),
        ("notes.db", b"Just some notes. " * 50, "notes.db cannot be read as a SQLite database: file is not a database"),
        ("empty.csv", b"", "empty.csv is empty"),
        ("blank.csv", b",,\n\n", "blank.csv has no rows"),
        ("", None, "must hold CSV or XLSX files, or one SQLite file"),
    ],
)
def test_a_bad_file_gets_a_clear_error(ask, tmp_path, name, content, told):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(HoplightError, match=told):
        ask(tmp_path / name, "anything")
    assert (tmp_path / "missing.db").exists() is False


def test_an_empty_database_is_an_empty_result(ask, tmp_path):
    (tmp_path / "new.db").touch()
    grounding = ask(f"sqlite:///{tmp_path / 'new.db'}", "anything")
    assert (grounding.tables, grounding.failed) == ((), {})
    assert grounding.notices == ("This database has no tables that can be read.",)


def test_a_home_that_cannot_be_written_is_told_of(tmp_path):
    (tmp_path / "home").touch()
    with pytest.raises(HoplightError, match="Check HOPLIGHT_HOME"):
        ground(create(tmp_path / "birds.db", BIRDS), "birds", settings=Settings(home=tmp_path / "home"))
