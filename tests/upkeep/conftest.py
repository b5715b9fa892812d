import pytest

from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.llm_server import llm_server
from tests.upkeep.checks import assert_healthy


@pytest.fixture(scope="package")
def _open_shelf(tmp_path_factory):
    with Workbench("default", Settings(home=tmp_path_factory.mktemp("shelf"))) as library:
        yield library


@pytest.fixture
def shelf(_open_shelf):
    """An empty library whose stores are running already. Whatever a test does to it, it must end healthy."""
    library = _open_shelf
    yield library
    try:
        assert_healthy(library)
    finally:
        for _ in library.curate.edits():
            library.curate.undo()
        library.remove(*(document.id for document in library.documents()))
        library.dismiss(*library.failures())


@pytest.fixture
def home(shelf):
    return shelf.resources.settings.home


@pytest.fixture
def server():
    with llm_server() as server:
        yield server
