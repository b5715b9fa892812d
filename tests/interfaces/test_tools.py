import asyncio
import inspect
import re

import pytest

import retrieval
from retrieval import search_document_library, search_knowledge_graph
from retrieval.ingest.pipeline import add_sources
from retrieval.ingest.sources import Source
from retrieval.interfaces import tools
from retrieval.records.documents import Block, Metadata, ParsedDocument
from retrieval.text.markdown import inline


@pytest.fixture(autouse=True)
def on_the_sample(sample, monkeypatch):
    monkeypatch.setenv("HOPLIGHT_HOME", str(sample.resources.settings.home))
    monkeypatch.setenv("HOPLIGHT_LIBRARY", sample.name)
    yield
    while tools._open:
        tools._open.popitem()[1].close()


def test_documents_come_numbered_with_sources():
    answer = asyncio.run(search_document_library("stockouts", "Pricing and Channels", "Chapter 3", top_k=2))
    assert answer.startswith(
        "[1] Book: Pricing and Channels | Section: Chapter 3: Reaching the Buyer > 3.3 Logistics | Author: Brindlewick"
    )
    assert "\n[2] " in answer
    assert "[3]" not in answer


def test_the_graph_gives_entities_then_paths_with_sources():
    answer = asyncio.run(search_knowledge_graph("How do stockouts affect customer lifetime value?", max_results=3))
    entities, facts = answer.split("## Relationships and paths")
    assert "**customer churn**" in entities
    assert "1. stockout —[increase]→ customer churn —[reduces]→ customer lifetime value" in facts
    assert "“Stockouts increase customer churn" in facts
    assert "Book: Pricing and Channels" in facts
    assert ("\n3. " in facts, "\n4. " in facts) == (True, False)


def test_failures_are_told_in_words():
    assert "filter on authors" in asyncio.run(search_document_library("price", filter_by_author="Nobody"))
    assert asyncio.run(search_document_library("price", top_k=0)).startswith("Error: top_k")
    assert asyncio.run(search_knowledge_graph(" ")).startswith("Error: The query is empty")


def test_every_public_name_loads_and_the_tools_keep_their_parameters():
    assert [getattr(retrieval, name).__name__ for name in retrieval.__all__] == retrieval.__all__
    parameters = ["query", "filter_by_book", "filter_by_chapter", "filter_by_author", "top_k"]
    assert list(inspect.signature(search_document_library).parameters) == parameters


@pytest.mark.parametrize(
    ("title", "author", "headings", "page"),
    [
        ("Tides", "Harbour Press", ("Chapter 1", "1.1 Rain"), 12),
        ("# The *Tide*  <Tables>", "_anon_ `B`", ("1. Rain [a](b)", r"C:\*.txt"), None),
        ("1. Tides\u00a0[x](y)", "- Press", (), 3),
    ],
)
def test_a_graph_result_s_sources_are_filters_exactly_as_printed(library, monkeypatch, title, author, headings, page):
    def source(title, author, headings, page):
        block = Block(text="Heavy rainfall increases coastal erosion.", headings=headings, page=page)
        return Source(title, "x.pdf", ParsedDocument(metadata=Metadata(title=title, authors=(author,)), blocks=[block]))

    add_sources(library.resources, [source(title, author, headings, page), source("Other", "Else", ("Sea",), 1)])
    monkeypatch.setenv("HOPLIGHT_HOME", str(library.resources.settings.home))
    monkeypatch.setenv("HOPLIGHT_LIBRARY", library.name)
    graph = asyncio.run(search_knowledge_graph("How does heavy rainfall relate to coastal erosion?"))
    sources = set(re.findall(r"\((Book: (.*) \| Section: (.*) \| Author: (.*))\)$", graph, re.MULTILINE))
    assert inline(title) in {book for _, book, _, _ in sources}
    for printed, *filters in sources:
        passages = asyncio.run(search_document_library("erosion", *filters))
        assert (passages.startswith(f"[1] {printed} "), "[2]" in passages) == (True, False)
