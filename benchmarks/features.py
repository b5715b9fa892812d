"""Each feature, as each interface is asked for it. Run as a program, this is a user's: it calls what it is told to.

It uses only documented names, so that it runs on a release's code too.
"""

import asyncio
import json
import sys
from collections.abc import Callable, Coroutine, Mapping
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple

DATABASE = "shop"
EDITIONS = ("first-edition", "second-edition")
_CHAPTER = "Chapter 1:"


class Case(NamedTuple):
    """No two in a run are alike, so that no cache of results answers."""

    question: str
    entity: str
    other_entity: str
    database_question: str
    page: str
    # Whether this checkout can be told not to read for an answer.
    can_skip_reading: bool = False

    @property
    def unread(self) -> dict[str, bool]:
        return {"answer": False} if self.can_skip_reading else {}

    @property
    def counting(self) -> str:
        return f"How many documents mention {self.entity}?"

    @property
    def column(self) -> str:
        return f"Who uses {self.entity}?"


class Visit(NamedTuple):
    """A link to a page of the app, and what is then typed into its chat or given to its file chooser."""

    page: str
    parameters: Mapping[str, object] = {}
    typed: str = ""
    file: str = ""


class Feature(NamedTuple):
    """None where an interface does not offer it."""

    app: Callable[[Case], Visit]
    python: Callable[[Case], object] | None
    command: Callable[[Case], list[str]]
    http: Callable[[Case], tuple[str, dict[str, object]]] | None = None
    tool: Callable[[Case], Coroutine[None, None, str]] | None = None
    # It takes seconds, and so is repeated less often.
    is_slow: bool = False


@cache
def _hoplight(module: str = "") -> Any:
    return import_module(f"retrieval{module}")


@cache
def _library() -> Any:
    return _hoplight().Library()


def _graph(case: Case, *chapters: str) -> object:
    filters, options = _hoplight().Filters(chapters=chapters), _hoplight().GraphOptions(**case.unread)
    return _library().graph(case.question, filters, options)


def _tool(module: str, name: str, *arguments: object) -> Any:
    return getattr(_hoplight(f".interfaces.{module}"), name)(*arguments)


# Those that change the library come last.
FEATURES = {
    "search": Feature(
        lambda c: Visit("document_library", {"q": c.question}),
        lambda c: _library().search(c.question),
        lambda c: ["search", c.question],
        lambda c: ("/search", {"query": c.question}),
        lambda c: _tool("tools", "search_document_library", c.question),
    ),
    "multihop": Feature(
        lambda c: Visit("document_library", {"q": c.question, "strategy": "multihop"}),
        lambda c: _library().search(c.question, None, _hoplight().SearchOptions(strategy="multihop")),
        lambda c: ["search", c.question, "--strategy", "multihop"],
        lambda c: ("/search", {"query": c.question, "strategy": "multihop"}),
    ),
    "graph": Feature(
        lambda c: Visit("knowledge_graph", {"q": c.question, **c.unread}),
        _graph,
        lambda c: ["graph", c.question, *["--no-answer"] * c.can_skip_reading],
        lambda c: ("/graph", {"query": c.question, **c.unread}),
    ),
    "graph-in-chapter": Feature(
        lambda c: Visit("knowledge_graph", {"q": c.question, "chapters": _CHAPTER, **c.unread}),
        lambda c: _graph(c, _CHAPTER),
        lambda c: ["graph", c.question, "--chapter", _CHAPTER, *["--no-answer"] * c.can_skip_reading],
        lambda c: ("/graph", {"query": c.question, "filters": {"chapters": [_CHAPTER]}, **c.unread}),
    ),
    "graph-with-answer": Feature(
        lambda c: Visit("knowledge_graph", {"q": c.question}),
        lambda c: _library().graph(c.question),
        lambda c: ["graph", c.question],
        lambda c: ("/graph", {"query": c.question}),
        lambda c: _tool("tools", "search_knowledge_graph", c.question),
        is_slow=True,
    ),
    "connect": Feature(
        lambda c: Visit("knowledge_graph", {"mode": "connect", "start": c.entity, "end": c.other_entity}),
        lambda c: _library().connect(c.entity, c.other_entity),
        lambda c: ["connect", c.entity, c.other_entity],
    ),
    "ask": Feature(
        lambda c: Visit("ask", typed=c.question),
        lambda c: _library().ask(c.question),
        lambda c: ["ask", c.question],
        lambda c: ("/query", {"query": c.question}),
        is_slow=True,
    ),
    "count": Feature(
        lambda c: Visit("ask", typed=c.counting),
        lambda c: _library().ask(c.counting),
        lambda c: ["ask", c.counting],
        lambda c: ("/query", {"query": c.counting}),
        is_slow=True,
    ),
    "grid": Feature(
        lambda c: Visit("ask", {"view": "grid", "column": c.column}),
        lambda c: _library().grid([c.column]),
        lambda c: ["grid", c.column],
        lambda c: ("/grid", {"questions": [c.column]}),
        lambda c: _tool("overview_tools", "ask_each_document", [c.column]),
        is_slow=True,
    ),
    "themes": Feature(
        lambda _: Visit(""),
        lambda _: _library().themes(),
        lambda _: ["themes"],
        lambda _: ("/themes", {}),
        lambda _: _tool("overview_tools", "list_themes"),
    ),
    "profile": Feature(
        lambda c: Visit("knowledge_graph", {"mode": "entities", "entity": c.entity}),
        lambda c: _library().profile(c.entity),
        lambda c: ["profile", c.entity],
        lambda c: ("/profile", {"entity": c.entity}),
        lambda c: _tool("overview_tools", "describe_entity", c.entity),
    ),
    "ground": Feature(
        lambda c: Visit("database", {"db": DATABASE, "q": c.database_question}),
        lambda c: _hoplight().ground(DATABASE, c.database_question),
        lambda c: ["ground", DATABASE, c.database_question],
        lambda c: ("/ground", {"query": c.database_question}),
        lambda c: _tool("sql_tool", "ground_question", c.database_question),
    ),
    "evaluate": Feature(
        lambda _: Visit("evaluate", {"passages_of": "hybrid"}), None, lambda _: ["eval", "--strategy", "hybrid"]
    ),
    "changes": Feature(
        lambda _: Visit("document_library", {"view": "changes"}),
        lambda _: _library().changes(*EDITIONS),
        lambda _: ["changes", *EDITIONS],
        lambda _: ("/changes", dict(zip(("before", "after"), EDITIONS, strict=True))),
        lambda _: _tool("overview_tools", "compare_documents", *EDITIONS),
    ),
    "add": Feature(
        lambda c: Visit("sources", file=c.page),
        lambda c: _library().add(c.page),
        lambda c: ["add", c.page],
        is_slow=True,
    ),
}


def _call(name: str, interface: str, case: Case) -> dict[str, object]:
    """Gives a graph search's sub-queries, which LightRAG then takes for its keywords."""
    result = getattr(FEATURES[name], interface)(case)
    if interface == "tool" and (said := asyncio.run(result)).startswith("Error: "):
        raise RuntimeError(said)
    return dict(getattr(result, "sub_queries", {}))


if __name__ == "__main__":
    for line in sys.stdin:
        asked = json.loads(line)
        print(json.dumps(_call(asked["feature"], asked["interface"], Case(**asked["case"]))), flush=True)
