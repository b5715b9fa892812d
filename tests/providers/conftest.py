import pytest

from retrieval.providers.llm import make_llm
from tests.llm_server import llm_server


@pytest.fixture
def server():
    with llm_server() as running:
        yield running


@pytest.fixture(params=["gemini", "openai"])
def provider(request):
    return request.param


@pytest.fixture
def llm(server, provider):
    return make_llm(server.settings(provider))
