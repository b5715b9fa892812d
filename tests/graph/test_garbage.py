import gc

import pytest

from retrieval.graph.trace import collection_paused


@pytest.mark.parametrize("collects", [True, False])
def test_a_search_leaves_the_collector_as_the_program_had_it(sample, collects):
    (gc.enable if collects else gc.disable)()
    try:
        sample.graph(f"What is brand loyalty? {collects}")
        assert gc.isenabled() == collects
    finally:
        gc.enable()


def test_overlapping_pauses_end_with_the_first_even_if_it_fails():
    later = collection_paused()
    with pytest.raises(KeyError), collection_paused():
        later.__enter__()
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()
    later.__exit__(None, None, None)
    assert gc.isenabled()
