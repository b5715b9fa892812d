"""FalkorDB and the catalog serve the same graph."""

import random

import pytest

from retrieval.records.graph import GraphOptions
from retrieval.records.search import SearchOptions
from retrieval.settings import Settings
from retrieval.stores import connections
from retrieval.stores.falkor import GraphIndex
from retrieval.stores.graph_store import CatalogGraph
from retrieval.workbench import Workbench
from tests.stores.changes import add_what_is_kept, assert_whole, changes
from tests.stores.processes import store_processes
from tests.support import copy_home

QUESTION = "How does brand loyalty affect price?"


def test_neighbourhoods_are_equal(sample):
    resources, chance = sample.resources, random.Random(0)
    falkordb = resources.indexes.graph_store(tell=pytest.fail)
    with resources.catalog.snapshot() as tables:
        entities, passages = sorted(tables.entities.stats()), sorted(tables.passages.placements())
        everything = tables.relations.count(), tables.mentions.count()
    some = chance.sample(entities, 20), chance.sample(entities, 20), chance.sample(passages, 5)
    for asked in (
        some,
        ((), (), ()),
        (["unknown"], ["unknown"], ["unknown"]),
        (entities, (), passages),
        (None, (), passages),
    ):
        found = falkordb.neighbourhood(*asked)
        assert found == CatalogGraph(resources.catalog).neighbourhood(*asked)
    assert tuple(map(len, found)) == everything


def test_a_graph_that_is_searched_often_is_read_whole_with_the_same_results(sample, own_sample, monkeypatch):
    def result(library, question):
        return library.graph(question, options=GraphOptions(answer=False)).model_dump(exclude={"timings"})

    questions = [QUESTION, "market segments", "wholesalers and discounts"]
    expected, asked, ask = [result(sample, each) for each in questions], [], GraphIndex.neighbourhood_at
    monkeypatch.setattr(GraphIndex, "neighbourhood_at", lambda *given: asked.append(given[2]) or ask(*given))
    monkeypatch.setattr("retrieval.graph.adjacency._FEWEST_QUERIES", 1)
    assert result(own_sample, questions[0]) == expected[0]
    own_sample.resources.stores.reading_graph.close()
    assert None in asked
    asked.clear()
    assert [result(own_sample, each) for each in questions[1:]] == expected[1:]
    assert not asked


def test_searches_are_equal(sample, sample_home, tmp_path):
    def results(library):
        trace = library.graph(QUESTION)
        hits = library.search(QUESTION, options=SearchOptions(strategy="multihop")).hits
        return trace.model_dump(include={"nodes", "edges", "paths", "facts", "notices"}), [hit.id for hit in hits]

    with Workbench("sample", Settings(home=copy_home(sample_home, tmp_path), graph_store="catalog")) as library:
        assert results(library) == results(sample)
        assert set(store_processes(tmp_path)) == {"host"}


def test_a_machine_without_falkordb_does_the_whole_job_and_can_hand_over(tmp_path, monkeypatch):
    settings = Settings(home=tmp_path / "home")
    with monkeypatch.context() as patch:
        patch.setattr(connections, "falkordb_runs_here", lambda: False)
        with Workbench("default", settings) as library:
            add_what_is_kept(library, tmp_path)
            for change in changes(tmp_path):
                change.finish(library)
                assert assert_whole(library, change) == (True, ())
            assert library.graph("anvils").notices == (connections.NO_FALKORDB,)
            assert set(store_processes(tmp_path)) == {"host"}
    with Workbench("default", settings) as library:
        assert library.graph("Acme").edges
        library.doctor()
        assert library.resources.indexes.connector.graph().counts().passages == 1
