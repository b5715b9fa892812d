from retrieval import Filters, Library, SearchOptions
from retrieval.index.cache import ResultCache
from tests.support import write_book


def test_entries_expire_after_an_hour_and_the_oldest_make_room():
    now = [0.0]
    cache = ResultCache(clock=lambda: now[0])
    for number in range(1_001):
        cache.put(1, number, f"result {number}")
    now[0] = 3_599
    assert (cache.get(1, 0), cache.get(1, 1)) == (None, "result 1")
    now[0] = 3_601
    assert cache.get(1, 1) is None


def test_a_result_from_before_a_change_is_not_stored_after_it():
    cache = ResultCache()
    assert cache.get(2, "query") is None
    cache.put(1, "query", "stale")
    assert cache.get(2, "query") is None


def test_the_key_has_all_that_matters_and_any_change_empties_it(library, tmp_path):
    library.add(write_book(tmp_path / "a.md", "Knots", "The bowline makes a loop."))
    assert [library.search("loop").cached, library.search(" loop ").cached] == [False, True]
    assert not library.search("loop", Filters(books="Knots")).cached
    assert not library.search("loop", options=SearchOptions(fusion="rrf")).cached

    with Library(library.name, library.resources.settings) as other_user:
        other_user.add(write_book(tmp_path / "b.md", "Roads", "The ring road makes a loop."))
    assert {hit.original_document for hit in library.search("loop").hits} == {"Knots", "Roads"}


def test_tuned_options_apply_unless_others_are_given(library):
    library.preferences.set_tuned(SearchOptions(semantic_weight=0.9, damping=0.4))
    tuned = library.preferences.with_tuned
    assert (tuned(SearchOptions()).semantic_weight, tuned(SearchOptions(damping=0.8)).damping) == (0.9, 0.8)
    assert tuned(SearchOptions(fusion="rrf")).semantic_weight is None
    assert tuned(SearchOptions(keyword_weight=1)).semantic_weight is None
    assert library.graph("anything").options.damping == 0.4
