"""What was removed or filtered out cannot be found, and a library is its owner's alone."""

import os
import stat
import subprocess
from contextlib import suppress
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from retrieval.errors import InputError
from retrieval.index.context import open_search
from retrieval.index.entities import match_entities
from retrieval.index.names import find_entities, name_spans
from retrieval.records.filters import Filters
from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.browser.running import wait_until
from tests.support import write_book
from tests.upkeep.checks import assert_healthy, command, found

MAKER = "Acme is a maker of anvils. Acme sells anvils to Harbour Mills."
SECRET = "Acme acquired Quillon Works in Lisbon."


def files_with(word, folder):
    def content(path):
        if path.suffix == ".parquet":
            return str(pq.read_table(path).to_pylist()).encode()
        # Closing the catalog's file in this process would drop SQLite's locks on it.
        return subprocess.check_output(["cat", path]) if path.name.startswith("catalog") else path.read_bytes()

    return [path.name for path in folder.rglob("*") if path.is_file() and word.encode() in content(path).lower()]


def quoting_reply(request):
    claim = {"source": "Acme", "type": "owns", "target": "Quillon Works", "evidence": SECRET, "confidence": 1}
    return {"entities": [], "relations": [claim] if "Quillon" in request.data["passage"] else []}


@pytest.mark.parametrize("how", ["remove", "replace"])
def test_removed_text_is_in_no_file_while_the_library_is_open(shelf, home, server, tmp_path, how):
    server.respond = quoting_reply
    paths = write_book(tmp_path / "a.md", "Public", MAKER), write_book(tmp_path / "b.md", "Private", SECRET)
    command(home, "add", *paths, "--extractor", "llm", env=server.environment())
    (hidden,) = shelf.browse.relations_of(shelf.curate.entity_id("Quillon Works"))
    shelf.curate.hide_relation(hidden.id)
    assert {name.rpartition(".")[2] for name in files_with("quillon", home)} >= {"parquet", "rdb"}
    if how == "remove":
        shelf.remove("Private")
    else:
        shelf.add(write_book(paths[1], "Private", "Nothing happened."))
    assert (files_with("quillon", home), found(shelf, "anvils")) == ([], [MAKER])
    assert command(home, "reindex", "--extract", "--estimate", env=server.environment()).count("1 call") == (
        how == "replace"
    )


def test_removals_during_a_long_read_add_no_copies_to_the_journal_and_are_erased_after_it(
    shelf, home, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr("retrieval.stores.catalog._SECONDS_FOR_READERS", 0)
    titles, catalog = [f"Private {number}" for number in range(6)], shelf.resources.catalog
    shelf.add(*(write_book(tmp_path / f"{title}.md", title, f"{SECRET} {title} says so.") for title in titles))
    with catalog.writing() as tables:
        tables.meta.set("bulk", "anvil " * 1_000_000)
    shelf.remove(titles.pop())
    with catalog.snapshot():
        for title in titles[1:]:
            shelf.remove(title)
        assert Path(f"{catalog.path}-wal").stat().st_size < 2 * catalog.path.stat().st_size
    assert "keeps removed text" in caplog.text
    shelf.remove(titles[0])
    assert files_with("quillon", home) == []


@pytest.mark.parametrize("ending", [None, KeyboardInterrupt])
def test_the_search_that_held_up_erasing_finishes_it(shelf, home, tmp_path, monkeypatch, ending):
    monkeypatch.setattr("retrieval.stores.catalog._SECONDS_FOR_READERS", 0)
    shelf.add(write_book(tmp_path / "a.md", "Public", "Zenith sells lenses."))
    shelf.add(write_book(tmp_path / "b.md", "Private", SECRET))
    with suppress(KeyboardInterrupt), open_search(shelf.resources, Filters()):
        shelf.remove("Private")
        assert files_with("quillon", home) != []
        if ending:
            raise ending
    wait_until(lambda: not shelf.resources.catalog.owed_scrub())
    assert files_with("quillon", home) == []


def test_a_removal_names_what_quotes_the_text_and_takes_it_when_asked(shelf, home, tmp_path):
    shelf.add(write_book(tmp_path / "b.md", "Private", SECRET))
    shelf.judging.grades.give(shelf.judging.questions.named("Who?"), shelf.search("Acme").hits[0], "Analyst", 3)
    said = command(home, "remove", "Private")
    assert ("1 judgment" in said, "--with-quotes" in said, bool(files_with("quillon", home))) == (True, True, True)
    assert "1 judgment" in command(home, "remove", "--with-quotes")
    assert (files_with("quillon", home), bool(shelf.quotes())) == ([], False)


def test_a_name_that_only_a_filtered_out_document_gives_finds_nothing(shelf, tmp_path):
    shelf.add(
        write_book(tmp_path / "a.md", "Public", "Zenith Quartz Laboratories sells lenses. Sales teams rely on CRM."),
        write_book(
            tmp_path / "b.md",
            "Private",
            "Zenith Quartz Laboratories (ZQL) uses customer relationship management (CRM).",
        ),
    )
    for filters, is_found in ((Filters(), True), (Filters(books="Public"), False)):
        with open_search(shelf.resources, filters) as search:
            tables, within = search.tables, search.scope.passages
            for known, secret in (("Zenith Quartz Laboratories", "ZQL"), ("CRM", "customer relationship management")):
                (id_,) = find_entities(tables, known, within)
                (matches,) = match_entities(search, [secret], 10)
                assert (id_ in find_entities(tables, secret, within)) == is_found
                assert (id_ in {span.entity_id for span in name_spans(tables, f"Is {secret}?", within)}) == is_found
                assert any(match.id == id_ and "name" in match.parts for match in matches) == is_found


def open_to_others(*paths):
    everything = [found for path in paths for found in (path, *path.rglob("*"))]
    return [path.name for path in everything if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)]


def test_libraries_and_backups_are_for_their_owner_alone(tmp_path):
    home, mask = tmp_path / "home", os.umask(0)
    try:
        with Workbench("default", Settings(home=home)) as library:
            library.add(write_book(tmp_path / "a.md", "Public", MAKER))
            library.back_up(tmp_path / "backup")
            command(home, "restore", tmp_path / "backup", "--library", "restored")
            assert open_to_others(home, tmp_path / "backup") == []
    finally:
        os.umask(mask)
    for path in (home / "default", *(home / "default").rglob("*")):
        path.chmod(0o755)
    with Workbench("default", Settings(home=home)) as library:
        assert open_to_others(home) == []
        assert_healthy(library)


def test_no_library_is_made_beside_one_whose_name_differs_only_in_case(tmp_path):
    command(tmp_path, "libraries", "create", "sample")
    assert "'sample' already" in command(tmp_path, "libraries", "create", "Sample", status=1)
    with pytest.raises(InputError, match="'sample' already"):
        Workbench("SAMPLE", Settings(home=tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["sample"]
