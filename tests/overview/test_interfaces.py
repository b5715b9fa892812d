import asyncio

from fastapi.testclient import TestClient

from retrieval.interfaces import overview_tools
from retrieval.interfaces.http.api import make_api
from retrieval.interfaces.tools import search_knowledge_graph

PROFIT = "What was the net profit?"


def test_each_route_answers_as_python_does(reports):
    asked = {
        "/themes": ({}, reports.themes()),
        "/grid": ({"questions": [PROFIT]}, reports.grid([PROFIT])),
        "/profile": ({"entity": "Tomas Berg"}, reports.profile("Tomas Berg")),
        "/cast": ({"types": ["place"]}, reports.cast("place")),
        "/changes": (
            {"before": "Winter report", "after": "Spring report"},
            reports.changes("Winter report", "Spring report"),
        ),
    }
    with TestClient(make_api(reports), base_url="http://127.0.0.1") as client:
        for route, (body, found) in asked.items():
            dumped = (
                [r.model_dump(mode="json") for r in found] if isinstance(found, list) else found.model_dump(mode="json")
            )
            assert client.post(route, json=body).json() == dumped
        assert 400 <= client.post("/grid", json={"questions": []}).status_code < 500


def test_each_agent_tool_cites_its_sources(reports, monkeypatch):
    monkeypatch.setenv("HOPLIGHT_HOME", str(reports.settings.home))
    monkeypatch.setenv("HOPLIGHT_LIBRARY", reports.name)
    for call, words in [
        (overview_tools.list_themes(filter_by_book="Winter report"), "- [1] Winter report"),
        (overview_tools.describe_entity("Nora Lindqvist"), "**1998**"),
        (overview_tools.list_entities(), "**Tomas Berg**"),
        (overview_tools.ask_each_document([PROFIT]), "| Spring report | 2031-06-30 | $5.6 million (Results) |"),
        (overview_tools.compare_documents("Winter report", "Spring report", "emission"), "After: “New emission rules"),
        (overview_tools.describe_entity("Nobody Atall"), "Error: There is no entity"),
        (search_knowledge_graph("Who are the main people?"), "**Nora Lindqvist, Tomas Berg**"),
    ]:
        assert words in asyncio.run(call)
