import pytest

from retrieval import Settings, ground
from tests.sql.databases import AWKWARD, CLINIC, create


@pytest.fixture(scope="package")
def settings(tmp_path_factory):
    """One home for all, so that each shared database is indexed once."""
    return Settings(home=tmp_path_factory.mktemp("databases-home"))


@pytest.fixture(scope="package")
def clinic(tmp_path_factory):
    return create(tmp_path_factory.mktemp("clinic") / "clinic.db", CLINIC)


@pytest.fixture(scope="package")
def awkward(tmp_path_factory):
    return create(tmp_path_factory.mktemp("awkward") / "what? #1 100%.sqlite", AWKWARD)


@pytest.fixture
def ask(settings):
    return lambda database, *asked, **more: ground(database, *asked, settings=settings, **more)
