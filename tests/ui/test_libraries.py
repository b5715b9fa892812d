import shutil
import tomllib

import pytest

from retrieval.bundle import BUNDLE
from retrieval.limits import MAX_FILE_BYTES
from retrieval.settings import Settings
from tests.support import copy_home
from ui import libraries
from ui.holdings import example_questions


@pytest.fixture
def home(sample_home, tmp_path):
    yield copy_home(sample_home, tmp_path)
    libraries.close_library("default")


def test_a_deleted_sample_stays_deleted(home):
    assert not libraries.sample_is_due(home)
    shutil.rmtree(home / "sample")
    assert not libraries.sample_is_due(home)
    assert libraries.first_choice(Settings(home=home)) == "default"


def test_an_empty_default_gives_way_to_the_sample_unless_it_is_asked_for(home):
    libraries.open_library("default", Settings(home=home))
    assert libraries.first_choice(Settings(home=home)) == "sample"
    assert libraries.first_choice(Settings(home=home, library="default")) == "default"


def test_a_default_with_documents_comes_first_and_has_questions_of_its_own(home):
    shutil.copytree(home / "sample", home / "default")
    assert libraries.first_choice(Settings(home=home)) == "default"
    library = libraries.open_library("default", Settings(home=home))
    questions = example_questions(library)
    assert len(set(questions)) == 6
    assert all(library.analyse(question).entities for question in questions)


def test_the_upload_limit_is_the_engines():
    config = tomllib.loads((BUNDLE / ".streamlit" / "config.toml").read_text(encoding="utf-8"))
    assert config["server"]["maxUploadSize"] * 1024**2 == MAX_FILE_BYTES
