from retrieval import Filters, Library, SearchOptions
from retrieval.stores.cache import Cache
from tests.support import write_book


def test_what_was_used_longest_ago_makes_room():
    cache = Cache(budget=100)
    for name in "abc":
        cache.put(name, name.upper(), lambda _: 30)
    assert cache.held("a") == "A"
    cache.put("d", "D", lambda _: 30)
    assert [cache.held(name) for name in "abcd"] == ["A", None, "C", "D"]


def test_a_value_that_has_grown_counts_at_its_new_size():
    cache = Cache(budget=100)
    cache.get("rows", list, len).extend(range(90))
    cache.put("result", "R", lambda _: 20)
    assert (cache.held("rows"), cache.held("result")) == (None, "R")


def test_the_key_has_all_that_matters_and_any_change_empties_it(library, tmp_path):
    library.add(write_book(tmp_path / "a.md", "Knots", "The bowline makes a loop."))
    assert [library.search("loop").cached, library.search(" loop ").cached] == [False, True]
    assert not library.search("loop", Filters(books="Roads")).cached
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
