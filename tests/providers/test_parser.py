"""Where the parser comes from, and what happens without one."""

import pytest

from retrieval.errors import ProviderError
from retrieval.providers.parser import fetch
from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.support import write_book
from tests.upkeep.checks import command


def test_a_folder_is_used_as_it_is(tmp_path):
    settings = Settings(home=tmp_path / "home", parser_model=str(fetch(Settings().parser_model)))
    with Workbench("default", settings) as library:
        library.add(write_book(tmp_path / "a.md", "Tea", "Harbour Mills owns Aspen Pier."))
        assert library.connect("Harbour Mills", "Aspen Pier").paths[0].steps[0].edge.phrase == "owns"


def test_a_name_that_is_no_pipeline_changes_nothing(tmp_path):
    with Workbench("default", Settings(home=tmp_path / "home", parser_model="no such parser")) as library:
        with pytest.raises(ProviderError, match="HOPLIGHT_PARSER_MODEL"):
            library.add(write_book(tmp_path / "a.md", "Tea", "Tea came by sea."))
        assert library.documents() == []


def test_a_parser_that_cannot_be_downloaded_gives_a_remedy(tmp_path):
    env = {"HF_HUB_OFFLINE": "1", "HOPLIGHT_PARSER_MODEL": "xx_core_none_sm"}
    said = command(tmp_path, "add", write_book(tmp_path / "a.md", "Tea", "Tea came by sea."), env=env, status=1)
    assert "Could not download the parser xx_core_none_sm" in said and "nothing was changed" in said
