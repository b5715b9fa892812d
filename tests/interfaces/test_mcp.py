"""`hoplight mcp`, through the official SDK's client."""

import asyncio
import os

from mcp import Client, StdioServerParameters

from tests.support import HOPLIGHT


def talk(home, conversation, *arguments):
    async def connected():
        env = os.environ | {"HOPLIGHT_HOME": str(home)}
        async with Client(StdioServerParameters(command=HOPLIGHT, args=["mcp", *arguments], env=env)) as client:
            return await conversation(client)

    return asyncio.run(connected())


def test_an_agent_goes_from_the_graph_to_the_passages(sample):
    async def conversation(client):
        return (
            (await client.list_tools()).tools,
            await client.call_tool("search_knowledge_graph", {"query": "How do stockouts affect customer churn?"}),
            await client.call_tool("search_document_library", {"query": "stockouts", "filter_by_chapter": "3.3"}),
            await client.call_tool("search_document_library", {"query": "stockouts", "top_k": 0}),
        )

    tools, graph, passages, refused = talk(sample.resources.settings.home, conversation, "--library", sample.name)
    assert {tool.name: list(tool.input_schema["properties"]) for tool in tools} == {
        "search_document_library": ["query", "filter_by_book", "filter_by_chapter", "filter_by_author", "top_k"],
        "search_knowledge_graph": ["query", "max_results"],
        "list_themes": ["filter_by_book", "filter_by_chapter", "theme"],
        "describe_entity": ["name", "max_results"],
        "list_entities": ["entity_type", "filter_by_book", "max_results"],
        "ask_each_document": ["questions", "filter_by_author", "theme", "table", "go_ahead"],
        "list_review_tables": [],
        "evaluate_answers": ["go_ahead"],
        "compare_documents": ["before", "after", "topic", "max_results"],
    }
    assert all("Use this when" in tool.description and tool.annotations.read_only_hint for tool in tools)
    assert "stockout —[increase]→ customer churn" in graph.content[0].text
    assert passages.content[0].text.startswith("[1] Book: Pricing and Channels")
    assert [result.is_error for result in (graph, passages, refused)] == [False, False, True]
    assert "top_k" in refused.content[0].text


def test_a_known_database_adds_the_grounding_tool(tmp_path):
    (tmp_path / "ships.csv").write_text("name,port\nAurora,Lisbon\nBorealis,Oslo\n")

    async def conversation(client):
        asked = {"question": "Which ships sail from lisbon?"}
        return (
            await client.call_tool("ground_question", asked),
            await client.call_tool("ground_question", asked | {"database": str(tmp_path / "ships.csv")}),
        )

    grounded, by_path = talk(tmp_path / "home", conversation, "--database", f"ships={tmp_path / 'ships.csv'}")
    assert ("Lisbon" in grounded.content[0].text, grounded.is_error, by_path.is_error) == (True, False, True)
