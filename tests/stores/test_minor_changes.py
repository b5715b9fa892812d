"""A small change to a large library skips the work that grows with the library, and loses nothing by it."""

import pytest

from retrieval.ingest.pipeline import add_sources
from retrieval.records.search import SearchOptions
from retrieval.settings import Settings
from retrieval.stores import index_state, indexes, locks
from retrieval.workbench import Workbench
from tests.graph.conftest import FARMING, TRADE, book
from tests.upkeep.checks import assert_healthy

PAGE = book("Page", "Port Guild", [("zeppelin", "carries", "tariff", "A zeppelin carries the tariff schedule.")])
KEYWORD = SearchOptions(strategy="keyword")


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.setattr(index_state, "LARGE_LIBRARY", 5)
    monkeypatch.setattr(index_state, "_MINOR_SHARE", 0.2)
    with Workbench("large", Settings(home=tmp_path)) as library:
        add_sources(library.resources, [book("Farming", "Field Guild", FARMING), book("Trade", "Port Guild", TRADE)])
    return Settings(home=tmp_path)


def assert_found_without_a_rebuild(settings):
    with Workbench("large", settings) as library:
        result = library.search("zeppelin", options=KEYWORD)
        assert [hit.original_document for hit in result.hits] == ["Page"]
        assert indexes.REBUILT not in result.notices
        assert library.connect("zeppelin", "import price").paths[0].nodes == ("zeppelin", "tariff", "import price")
        assert_healthy(library)


def test_it_does_not_start_the_stores_and_the_next_search_finds_it(settings):
    with Workbench("large", settings) as library:
        add_sources(library.resources, [PAGE])
        assert not library.resources.indexes.connector.host_runs
    assert_found_without_a_rebuild(settings)


def test_it_can_be_browsed_before_any_search(settings):
    with Workbench("large", settings) as library:
        add_sources(library.resources, [PAGE])
        assert [entity.name for entity in library.browse.entities("zeppelin")] == ["zeppelin"]


def test_the_doctor_sees_no_fault_in_it(settings):
    with Workbench("large", settings) as library:
        add_sources(library.resources, [PAGE])
        assert library.doctor(repair=False).problems == ()


def test_running_stores_take_it_at_once_and_have_saved_it_when_they_stop(settings):
    with Workbench("large", settings) as library:
        library.search("frost")
        for source in (book("Note", "Port Guild", [("kite", "lifts", "flag", "A kite lifts the flag.")]), PAGE):
            add_sources(library.resources, [source])
        with library.resources.catalog.snapshot() as tables:
            assert not tables.pending.any()
    assert_found_without_a_rebuild(settings)


def test_no_search_sees_a_document_while_another_writer_indexes_it(settings):
    with Workbench("large", settings) as library:
        add_sources(library.resources, [PAGE])
        with locks.acquire(library.resources.folder.writer_lock):
            for strategy in ("hybrid", "graph", "multihop"):
                result = library.search("Zeppelin and tariff", options=SearchOptions(strategy=strategy))
                assert {hit.original_document for hit in result.hits} <= {"Farming", "Trade"}
                assert result.hits
                assert indexes.STILL_INDEXING in result.notices
            assert "zeppelin" not in library.graph("Zeppelin and tariff").model_dump_json(
                exclude={"question", "sub_queries"}
            )
