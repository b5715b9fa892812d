"""Fixtures on the real stores and the real local models."""

import os
import signal

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest

from retrieval.settings import Settings
from retrieval.upkeep.sample import SAMPLE_LIBRARY, sample_files
from retrieval.workbench import Workbench
from tests.support import copy_home


def pytest_configure():
    """A shell's background job ignores Ctrl+C, and so would every command that a test interrupts."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def away_from_the_users_own_settings(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cwd")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("HOPLIGHT_", "GEMINI_", "OPENAI_")):
                patch.delenv(name)
        patch.setenv("HOPLIGHT_HOME", str(folder / "home"))
        patch.chdir(folder)
        yield


@pytest.fixture(scope="session")
def sample_home(tmp_path_factory):
    """A home that holds the sample library, closed. Copy it before changing it."""
    home = tmp_path_factory.mktemp("sample-home")
    with Workbench(SAMPLE_LIBRARY, Settings(home=home)) as library:
        assert {outcome.status for outcome in library.add(*sample_files())} == {"added"}
    return home


@pytest.fixture(scope="session")
def sample(sample_home, tmp_path_factory):
    """The sample library, open and shared by all tests, which must not change it."""
    home = copy_home(sample_home, tmp_path_factory.mktemp("shared-sample"))
    with Workbench(SAMPLE_LIBRARY, Settings(home=home)) as library:
        yield library


@pytest.fixture
def own_sample(sample_home, tmp_path):
    """A copy of the sample library for one test to change."""
    with Workbench(SAMPLE_LIBRARY, Settings(home=copy_home(sample_home, tmp_path))) as library:
        yield library


@pytest.fixture
def library(tmp_path):
    """An empty library."""
    with Workbench("default", Settings(home=tmp_path / "home")) as library:
        yield library
