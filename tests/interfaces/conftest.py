import pytest

from tests.support import serving_api


@pytest.fixture(scope="package")
def api(sample):
    """`hoplight serve` on the shared sample, with no key and no LLM."""
    with serving_api(sample.resources.settings.home, "--library", sample.name) as client:
        yield client
