"""With the setting on, the engine refuses every change, whoever asks."""

import pytest

from retrieval.errors import InputError, ReadOnlyError
from retrieval.judging.findings import item_finding
from retrieval.judging.items import as_item
from retrieval.records.search import SearchOptions
from retrieval.settings import Settings
from retrieval.stores.folder import LibraryFolder, library_names
from retrieval.stores.indexes import REBUILT
from retrieval.upkeep.backups import back_up, restore
from retrieval.upkeep.libraries import create_library, delete_library
from retrieval.workbench import Workbench
from tests.support import copy_home, hoplight, write_book


def test_searches_work_even_without_indexes_and_nothing_changes(sample_home, tmp_path):
    settings = Settings(home=copy_home(sample_home, tmp_path), read_only=True)
    LibraryFolder.named(settings.home, "sample").remove_indexes()
    book = write_book(tmp_path / "tides.md", "Tides", "The moon causes the tides.")
    with Workbench("sample", settings) as library:
        result = library.search("stockouts")
        assert REBUILT in result.notices
        assert library.graph("stockouts").facts
        assert library.doctor(repair=False).healthy
        back_up(library.resources, tmp_path / "backup")
        hit, judging, revision = result.hits[0], library.judging, library.browse.revision()
        for change in (
            lambda: library.add(book),
            lambda: library.upload("tides.md", book.read_bytes()),
            lambda: library.replace(hit.document_id, book),
            lambda: library.remove(hit.document_id),
            lambda: library.edit(hit.document_id, {"title": "Other"}),
            lambda: library.curate.hide_entity("stockout"),
            lambda: library.preferences.set_synonyms([["a", "b"]]),
            lambda: library.preferences.set_tuned(SearchOptions(fusion="rrf")),
            lambda: judging.add_questions("Mine", "Why?"),
            lambda: judging.grades.give(judging.questions.named("Why?"), as_item(hit), "Analyst", 3),
            lambda: judging.findings.keep(item_finding("Why?", hit, "Analyst")),
            library.reindex,
            library.doctor,
            lambda: create_library(settings, "new"),
            lambda: delete_library(settings, "sample"),
            lambda: restore(settings, tmp_path / "backup", "copy"),
        ):
            with pytest.raises(ReadOnlyError):
                change()
        assert (library.browse.revision(), len(library.documents())) == (revision, 3)
    with pytest.raises(InputError, match="no library called 'new'"):
        Workbench("new", settings)
    assert library_names(settings.home) == ["sample"]


def test_the_command_line_names_the_setting(sample_home, tmp_path):
    home, env = copy_home(sample_home, tmp_path), {"HOPLIGHT_READ_ONLY": "true"}
    done = hoplight(home, "remove", "Pricing and Channels", "--library", "sample", env=env)
    assert (done.returncode, "HOPLIGHT_READ_ONLY" in done.stderr) == (1, True)
    assert hoplight(home, "list", "--json", "--library", "missing", env=env).stdout == "[]\n"
