import shutil
import sqlite3
from contextlib import closing

import pytest

from retrieval.settings import Settings
from retrieval.stores.indexes import REBUILT
from retrieval.stores.milvus import PASSAGES
from retrieval.workbench import Workbench
from tests.support import copy_home, write_book
from tests.upkeep.checks import assert_healthy, command, exported, found

BODY = "# Owners\n\nAcme owns Harbour Mills.\n\n# Places\n\nQuillon Works is based in Lisbon."


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("DELETE FROM vectors WHERE key IN (SELECT vector_key FROM passages)", "2 vectors are missing"),
        ("UPDATE vectors SET vector = x'00' WHERE key IN (SELECT vector_key FROM evidence)", "2 vectors are missing"),
        ("UPDATE terms SET passages = 7", "counts of keywords"),
        ("DELETE FROM entities WHERE name = 'Acme'; UPDATE relations SET hidden = 1", "Entities and relations"),
        ("DELETE FROM passages WHERE position = 0", "lacks some of its passages"),
        ("DELETE FROM evidence", "lacks some of its passages"),
    ],
)
def test_a_damaged_catalog_is_reported_and_repaired(shelf, home, tmp_path, damage, problem):
    shelf.add(write_book(tmp_path / "a.md", "Firms", BODY))
    before = sorted(exported(shelf, tmp_path).splitlines())
    with closing(sqlite3.connect(shelf.resources.folder.catalog)) as catalog:
        catalog.executescript(damage)
    assert problem in command(home, "doctor", "--check", status=1)
    said = command(home, "doctor")
    assert (problem in said, "Repaired" in said) == (True, True)
    assert sorted(exported(shelf, tmp_path).splitlines()) == before
    assert found(shelf, "Acme") == ["Acme owns Harbour Mills."]


def test_indexes_that_disagree_are_reported_and_rebuilt(shelf, home, tmp_path):
    shelf.add(write_book(tmp_path / "a.md", "Firms", BODY))
    connector = shelf.resources.indexes.connector
    vectors, graph = connector.vectors(), connector.graph()
    vectors.delete(PASSAGES, [shelf.search("Acme").hits[0].id])
    graph.delete_entities([shelf.curate.entity_id("Lisbon")])
    problems = " ".join(command(home, "doctor", "--check", "--json", status=1)["problems"])
    assert "Milvus lacks 1 passages" in problems and "FalkorDB lacks 1 entities" in problems
    assert command(home, "doctor", "--json")["repairs"] == ["Rebuilt Milvus and FalkorDB from the catalog."]


@pytest.mark.parametrize("pattern", ["dump.rdb", "*.parquet", "schema.json"])
def test_index_files_that_will_not_open_heal_with_a_notice(sample_home, tmp_path, pattern):
    home = copy_home(sample_home, tmp_path)
    for path in (home / "sample" / "indexes").rglob(pattern):
        path.write_bytes(b"damaged")
    with Workbench("sample", Settings(home=home)) as library:
        result = library.search("brand loyalty")
        assert (REBUILT in result.notices, len(result.hits)) == (True, 10)
        assert_healthy(library)


def test_indexes_deleted_while_in_use_heal_with_a_notice(shelf, tmp_path):
    shelf.add(write_book(tmp_path / "a.md", "Firms", BODY))
    shutil.rmtree(shelf.resources.folder.indexes)
    result = shelf.search("Acme")
    assert (REBUILT in result.notices, result.hits[0].content) == (True, "Acme owns Harbour Mills.")


def test_a_catalog_that_is_beyond_repair_says_to_restore(sample_home, tmp_path):
    home = copy_home(sample_home, tmp_path)
    catalog = home / "sample" / "catalog.sqlite"
    catalog.write_bytes(catalog.read_bytes()[:200_000] + b"\xff" * (catalog.stat().st_size - 200_000))
    assert "restore a backup" in command(home, "doctor", "--library", "sample", status=1)
