"""Graph search through the real Gemini SDK, against a loopback server."""

import pytest

from retrieval import GraphOptions, Library, Settings
from tests.llm_server import BLOCKED, KEY, MALFORMED, RATE_LIMITED, Reply, llm_server

QUESTION = "What ruins crops?"
SPLIT = {"entities": ["drought"], "topics": ["taxes on imported goods"]}


@pytest.fixture
def server():
    with llm_server() as running:
        yield running


@pytest.fixture
def with_gemini(farm, farm_home, server):
    with Library("farm", server.settings(home=farm_home, llm_timeout=1, llm_retries=1)) as library:
        yield library


def test_gemini_splits_the_question(with_gemini, server):
    server.queue(SPLIT)
    trace = with_gemini.graph(QUESTION, options=GraphOptions(answer=False))
    assert server.requests[0].data["question"] == QUESTION
    assert trace.seeds[0].name == "drought"
    assert "tariff" in next(fact for fact in trace.facts if fact.kind == "global").nodes
    assert not [notice for notice in trace.notices if "LLM" in notice]


def test_gemini_chooses_facts_and_its_bad_picks_are_ignored(with_gemini, server):
    server.queue(SPLIT)
    every = with_gemini.graph(QUESTION, options=GraphOptions(answer=False, max_facts=100)).facts
    server.queue(SPLIT, {"picks": [4, 4, 99, -1, 2]})
    assert with_gemini.graph(QUESTION, options=GraphOptions(answer=False, max_facts=2)).facts == (every[2], every[4])
    server.queue(SPLIT, {"picks": [4]})
    filled = with_gemini.graph(QUESTION, options=GraphOptions(answer=False, max_facts=3)).facts
    assert every[4] in filled
    assert len(set(filled)) == 3


@pytest.mark.parametrize("failure", [BLOCKED, MALFORMED, RATE_LIMITED, Reply(SPLIT, delay=30)])
def test_a_failure_falls_back_visibly_and_is_not_cached(farm, with_gemini, server, failure):
    server.respond = lambda request: failure
    options = GraphOptions(answer=False, max_facts=2)
    trace = with_gemini.graph(QUESTION, options=options)
    assert trace.facts == farm.graph(QUESTION, options=options).facts
    assert sum("done locally" in notice for notice in trace.notices) == 2
    server.queue(SPLIT, {"picks": [0, 1]})
    assert with_gemini.graph(QUESTION, options=options).sub_queries.entities == ("drought",)


def test_a_key_alone_sends_nothing(farm, farm_home, server, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    with Library("farm", Settings(home=farm_home, gemini_base_url=server.url)) as library:
        assert library.graph(QUESTION).facts
    assert server.requests == []
