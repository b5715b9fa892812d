import json
import sqlite3
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from retrieval.records.base import no_progress
from retrieval.records.filters import Filters
from retrieval.records.search import SearchOptions
from retrieval.settings import Settings
from retrieval.stores.scratch import RESTORING, scratch_folder
from retrieval.upkeep.backups import back_up, restore
from retrieval.workbench import Workbench
from tests.support import hoplight, write_book
from tests.upkeep.checks import assert_healthy, command, found, names, texts

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1.hoplight"
FORMAT_2 = FORMAT_1.with_name("format-2.hoplight")


def listed(home):
    return {row["name"]: row.get("documents") for row in command(home, "libraries", "--json")}


def test_libraries_are_created_listed_and_deleted(tmp_path):
    command(tmp_path, "libraries", "create", "Q3 (été)")
    assert "already" in command(tmp_path, "libraries", "create", "Q3 (été)", status=1)
    assert "cannot name a library" in command(tmp_path, "libraries", "delete", "..", "--yes", status=1)
    assert "--yes" in command(tmp_path, "libraries", "delete", "Q3 (été)", status=1)
    assert listed(tmp_path) == {"Q3 (été)": 0}
    (tmp_path / "Q3 (été)" / "notes.txt").write_text("A user's own file.")
    command(tmp_path, "libraries", "delete", "Q3 (été)", "--yes")
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["notes.txt"]
    assert "no library called" in command(tmp_path, "libraries", "delete", "Q3 (été)", "--yes", status=1)


def test_a_library_that_another_process_has_open_is_not_deleted(shelf, home):
    result = hoplight(home, "libraries", "delete", "default", "--yes", "--force")
    assert (result.returncode, "open in another program" in result.stderr) == (1, True)
    assert "open in another program" in command(
        home, "restore", FORMAT_1, "--library", "default", "--replace", status=1
    )


def test_a_newer_format_is_refused_and_left_as_it_is(tmp_path):
    command(tmp_path, "libraries", "create", "default")
    path = tmp_path / "default" / "catalog.sqlite"
    with closing(sqlite3.connect(path)) as catalog:
        catalog.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    for arguments in (["search", "tea"], ["doctor"], ["libraries", "delete", "default", "--yes"]):
        assert "newer Hoplight" in command(tmp_path, *arguments, status=1)
    assert (listed(tmp_path), path.read_bytes()) == ({"default": None}, before)


def test_a_backup_made_during_writes_is_of_one_moment(shelf, tmp_path):
    def version(number):
        return write_book(tmp_path / "a.md", "A", f"# One\n\nAcme has {number} shops.\n\n# Two\n\nOslo has {number}.")

    shelf.add(version(0))
    writer = threading.Thread(target=lambda: [shelf.add(version(number)) for number in range(1, 5)])
    writer.start()
    settings, seen = Settings(home=tmp_path / "restored"), set()
    while writer.is_alive():
        back_up(shelf.resources, tmp_path / "backup", overwrite=True)
        with Workbench(restore(settings, tmp_path / "backup", replace=True).name, settings) as copy:
            seen.add(tuple(texts(copy)["A"]))
    assert len(seen) > 1
    assert seen <= {(f"Acme has {number} shops.", f"Oslo has {number}.") for number in range(5)}


def test_nothing_is_overwritten_unasked(tmp_path):
    home = tmp_path / "home"
    command(home, "libraries", "create", "mine")
    command(home, "backup", tmp_path / "empty", "--library", "mine")
    assert "--force" in command(home, "backup", tmp_path / "empty", "--library", "mine", status=1)
    assert "Cannot write" in command(home, "backup", tmp_path / "no" / "b", "--library", "mine", status=1)
    assert "--replace" in command(home, "restore", FORMAT_1, "--library", "mine", status=1)
    assert listed(home) == {"mine": 0}
    (home / "mine" / "catalog.sqlite").write_bytes(b"damaged" * 1000)
    command(home, "restore", FORMAT_1, "--library", "mine", "--replace")
    assert listed(home) == {"mine": 1}


def repacked(path, manifest=None, catalog=lambda data: data):
    with zipfile.ZipFile(FORMAT_1) as old, zipfile.ZipFile(path, "w") as new:
        new.writestr("hoplight.json", json.dumps(json.loads(old.read("hoplight.json")) | (manifest or {})))
        new.writestr("catalog.sqlite", catalog(old.read("catalog.sqlite")))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: None, "No such file"),
        (lambda path: path.write_bytes(FORMAT_1.read_bytes()[:-100]), "damaged"),
        (lambda path: path.write_bytes((data := FORMAT_1.read_bytes())[:9000] + b"oops" + data[9004:]), "damaged"),
        (lambda path: zipfile.ZipFile(path, "w").close(), "not a Hoplight backup"),
        (lambda path: repacked(path, catalog=lambda data: data[: len(data) // 2]), "damaged"),
        (lambda path: repacked(path, catalog=lambda data: b""), "damaged"),
        (lambda path: repacked(path, {"format": 99}), "newer Hoplight"),
        (lambda path: repacked(path, {"library": "../out"}), "cannot name a library"),
    ],
)
def test_a_bad_backup_is_refused_and_leaves_nothing(tmp_path, spoil, message):
    spoil(tmp_path / "backup")
    assert message in command(tmp_path / "home", "restore", tmp_path / "backup", status=1)
    assert list(tmp_path.glob("home/*")) == []


def test_a_library_of_format_1_opens_with_all_that_it_held(tmp_path):
    """Never make this file again: a new format gets a migration and a file of its own."""
    command(tmp_path, "restore", FORMAT_1)
    with Workbench("format-1", Settings(home=tmp_path)) as library:
        best = library.search("Who discovered radium?").hits[0]
        assert (best.source, best.author) == ("Radium", "Harbour Press")
        assert best.content.startswith("Marie Curie discovered radium")
        assert any("University of Paris" in fact.nodes for fact in library.graph("Where did Marie Curie teach?").facts)
        assert library.judging.grades.case(library.judging.questions.named("Who discovered radium?"), best).grade() == 3
        assert found(library, "lectured") == []
        assert library.search("lectured", options=SearchOptions(strategy="keyword", expand=["synonyms"])).hits
        library.curate.undo()
        assert "Sorbonne" in names(library)
        assert library.old_graphs() == 1
        library.upgrade_graph(no_progress)
        assert (library.old_graphs(), "Sorbonne" in names(library)) == (0, True)
        library.reindex()
        assert_healthy(library)


def test_a_library_of_format_2_opens_whole_and_gains_fields_in_one_step(tmp_path):
    """Like that of format 1, this file was made by the release itself."""

    def assert_whole(library):
        best = library.search("Who discovered radium?").hits[0]
        assert library.judging.grades.case(library.judging.questions.named("Who discovered radium?"), best).grade() == 3
        assert [finding.note for finding in library.judging.findings.all()] == ["Check the year."]
        assert (library.document("Radium").tags, "University of Paris" in names(library)) == (("science",), True)
        assert "trades in" in {
            relation.type for relation in library.browse.relations_of(library.curate.entity_id("Acme"))
        }
        assert_healthy(library)

    command(tmp_path, "restore", FORMAT_2)
    with Workbench("format-2", Settings(home=tmp_path)) as library:
        assert_whole(library)
        assert library.old_graphs() == 3
        library.upgrade_graph(no_progress)
        assert_whole(library)
        assert library.old_graphs() == 0
        for field, title in (("Vessel=Northern Tern", "Harbour Inspection Report"), ("Shelf=Chemistry", "Radium")):
            assert {hit.original_document for hit in library.search("Varela", Filters(fields=[field])).hits} == {title}
        links = library.browse.relations_of(library.curate.entity_id("Ines Varela"))
        assert {link.phrase for link in links} >= {"Inspector", "Keeper"}
        pdf = library.browse.original_pdf(library.document("Harbour Inspection Report").id)
        assert library.upload("inspection.pdf", pdf)[0].status == "unchanged"


def test_a_killed_restores_folder_is_removed_and_one_in_use_is_not(tmp_path):
    (left := tmp_path / ".restore-killed").mkdir()
    (left / "unpacked.sqlite").touch()
    Workbench("default", Settings(home=tmp_path)).close()
    assert not left.exists()
    with scratch_folder(tmp_path, RESTORING) as in_use:
        (in_use / "unpacked.sqlite").touch()
        Workbench("default", Settings(home=tmp_path)).close()
        assert in_use.exists()
