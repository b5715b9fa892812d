from datetime import date

import pytest

from retrieval import Filters, SearchOptions
from retrieval.index.scope import chapter_pattern
from tests.search.conftest import ODD_TITLE

STRATEGIES = ["semantic", "keyword", "hybrid", "graph", "multihop", "auto"]


def hits(shelf, query="rope", strategy="hybrid", **filters):
    return shelf.search(query, Filters(**filters), SearchOptions(strategy=strategy, top_k=50)).hits


@pytest.mark.parametrize(
    ("wanted", "heading", "matches"),
    [
        ("Chapter 1", "chapter 1: knots", True),
        ("Chapter 1", "chapter 10: anchors", False),
        ("1.1", "11.1 storms", False),
        ("1.1", "2.1.1 detail", False),
        ("1.1", "1.10 more", False),
        ("1.1", "knots > 1.1 the bowline", True),
        ("  KNOTS ", "chapter 1: knots", True),
        ("knot", "chapter 1: knots", False),
        ("Räume", "topologische raume", True),
        ("四章", "第四章 恋爱", True),
        ("c++ (a.*)", "learning c++ (a.*) now", True),
        (".*", "anything", False),
    ],
)
def test_chapter_text_matches_on_word_boundaries(wanted, heading, matches):
    assert bool(chapter_pattern(wanted).search(heading)) == matches


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_filters_before_ranking(shelf, strategy):
    found = shelf.search("rope", Filters(chapters="chapter 10"), SearchOptions(strategy=strategy, top_k=1)).hits
    assert [hit.source for hit in found] == ["Chapter 10: Anchors > 10.1 Holding"]
    assert {hit.headings[0] for hit in hits(shelf, strategy=strategy, chapters="Chapter 1")} == {"Chapter 1: Knots"}


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_filter_that_matches_nothing_returns_nothing_and_is_named(shelf, strategy):
    result = shelf.search("rope", Filters(books="Sail", tags="marine"), SearchOptions(strategy=strategy))
    assert (result.hits, result.emptied_by) == ((), ("books",))


@pytest.mark.parametrize(
    ("filters", "titles"),
    [
        ({"books": ODD_TITLE}, {ODD_TITLE}),
        ({"books": [ODD_TITLE, "Sailing"]}, {ODD_TITLE, "Sailing"}),
        ({"books": '5" disk \\ 100%'}, set()),
        ({"books": '" or id != "'}, set()),
        ({"authors": "Tide Office"}, {"Sailing"}),
        ({"authors": "Harbour Press, Tide Office"}, {"Sailing"}),
        ({"authors": "Tide"}, set()),
        ({"authors": "Crag Club", "books": "Sailing"}, set()),
        ({"types": "Manual"}, {"Sailing"}),
        ({"domains": "boats"}, {"Sailing"}),
        ({"tags": ["alpine", "safety"]}, {ODD_TITLE, "Sailing"}),
        ({"created_after": date(2024, 6, 1)}, {ODD_TITLE}),
        ({"created_before": date(2024, 5, 31)}, {"Sailing"}),
        ({"min_confidence": 0.5, "chapters": "Ropes"}, {"Sailing"}),
        ({"entities": "northlight pictures"}, {"The Glass Orchard", "Northlight Pictures"}),
        ({"entities": "Kelmouth", "exclude_ids": "town"}, {"Northlight Pictures"}),
    ],
)
def test_filters(shelf, filters, titles):
    assert {hit.original_document for hit in hits(shelf, **filters)} == titles


def test_a_passage_can_be_excluded(shelf):
    first, second, *_ = hits(shelf, strategy="semantic")
    assert hits(shelf, strategy="semantic", exclude_ids=first.id)[0].id == second.id


def test_two_sources_carry_as_two_sections(shelf):
    by_heading = {hit.headings[-1]: hit for hit in hits(shelf) if hit.headings}
    cited = [by_heading["1.1 The Bowline"], by_heading["第四章 Ropes"]]
    found = shelf.search("rope", Filters.from_citations(hit.citation for hit in cited)).hits
    assert {hit.id for hit in found} == {hit.id for hit in cited}


@pytest.mark.parametrize("text", ['"', "a\\", "%_", "') MATCH (n) DETACH DELETE n //", "\0x", "\udcff", "🙂", "$x {y}"])
def test_any_character_is_just_text(shelf, text):
    for strategy in STRATEGIES:
        assert hits(shelf, f"bowline {text}", strategy)[0].headings[-1] == "1.1 The Bowline"
    assert shelf.graph(text).question
    assert hits(shelf, chapters=text) == hits(shelf, entities=text) == hits(shelf, authors=text) == ()
