import re
import shutil
import tomllib

import pytest

from retrieval.bundle import BUNDLE
from retrieval.home import Libraries
from retrieval.limits import MAX_FILE_BYTES
from retrieval.settings import Settings
from tests.support import copy_home


@pytest.fixture
def libraries(sample_home, tmp_path):
    libraries = Libraries(Settings(home=copy_home(sample_home, tmp_path)))
    yield libraries
    for name in libraries.names():
        libraries.close(name)


def test_a_deleted_sample_stays_deleted(libraries):
    assert not libraries.sample_is_due()
    libraries.delete("sample")
    assert not libraries.sample_is_due()
    assert libraries.first_choice() == "default"


def test_an_empty_default_gives_way_to_the_sample_unless_it_is_asked_for(libraries):
    libraries.open("default")
    assert libraries.first_choice() == "sample"
    assert Libraries(Settings(home=libraries.settings.home, library="default")).first_choice() == "default"


def test_each_choice_of_llm_works_on_the_same_stores(libraries):
    usual, other = libraries.open("sample"), libraries.open("sample", "openai")
    assert (usual.settings.llm, other.settings.llm) == ("none", "openai")
    assert usual.resources.stores is other.resources.stores


def test_a_default_with_documents_comes_first(libraries):
    home = libraries.settings.home
    shutil.copytree(home / "sample", home / "default")
    assert libraries.first_choice() == "default"


def test_the_upload_limit_is_the_engines():
    config = tomllib.loads((BUNDLE / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    assert config["server"]["maxUploadSize"] * 1024**2 == MAX_FILE_BYTES


def test_no_page_reaches_behind_the_facade():
    """import-linter sees imports, and not attributes."""
    files = [*(BUNDLE / "ui").rglob("*.py"), *(BUNDLE / "pages").glob("*.py")]
    assert len(files) > 9
    assert [file.name for file in files if re.search(r"\._?resources\b", file.read_text(encoding="utf-8"))] == []
