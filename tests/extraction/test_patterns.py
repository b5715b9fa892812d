import pytest

from retrieval.ingest.extraction.patterns import PATTERNS
from tests.extraction.helpers import extracted


@pytest.mark.parametrize("pattern", PATTERNS, ids=lambda pattern: pattern.example)
def test_each_pattern_finds_its_own_example(pattern):
    assert pattern.type in {relation.type for relation in extracted(pattern.example).relations}
