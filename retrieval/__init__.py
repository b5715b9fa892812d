"""Hoplight's public Python surface. Everything that is not exported here is internal, and may change."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from retrieval.answer.stream import AnswerStream
    from retrieval.errors import HoplightError
    from retrieval.interfaces.sql_tool import ground_question
    from retrieval.interfaces.tools import search_document_library, search_knowledge_graph
    from retrieval.library import Library
    from retrieval.records.answer import Answer, AnswerOptions, Turn
    from retrieval.records.documents import AddOutcome, Document
    from retrieval.records.filters import Filters, Section
    from retrieval.records.focus import Focus
    from retrieval.records.graph import Fact, GraphOptions, GraphTrace
    from retrieval.records.grid import GridCell, ReaderScore, ReviewTable, Verdict
    from retrieval.records.grounding import Grounding
    from retrieval.records.overview import Cast, DocumentChanges, EntityProfile, Theme
    from retrieval.records.search import Hit, QueryAnalysis, SearchOptions, SearchResult
    from retrieval.settings import Settings
    from retrieval.sql.grounding import ground

# Loaded on first use, so that the stores' host and `hoplight --help` do not import the whole engine.
_HOMES = {
    "answer.stream": ("AnswerStream",),
    "errors": ("HoplightError",),
    "interfaces.sql_tool": ("ground_question",),
    "interfaces.tools": ("search_document_library", "search_knowledge_graph"),
    "library": ("Library",),
    "records.answer": ("Answer", "AnswerOptions", "Turn"),
    "records.documents": ("AddOutcome", "Document"),
    "records.filters": ("Filters", "Section"),
    "records.focus": ("Focus",),
    "records.graph": ("Fact", "GraphOptions", "GraphTrace"),
    "records.grounding": ("Grounding",),
    "records.overview": ("Cast", "DocumentChanges", "EntityProfile", "Theme"),
    "records.grid": ("GridCell", "ReaderScore", "ReviewTable", "Verdict"),
    "records.search": ("Hit", "QueryAnalysis", "SearchOptions", "SearchResult"),
    "settings": ("Settings",),
    "sql.grounding": ("ground",),
}

__all__ = [
    "AddOutcome",
    "Answer",
    "AnswerOptions",
    "AnswerStream",
    "Cast",
    "Document",
    "DocumentChanges",
    "EntityProfile",
    "Fact",
    "Filters",
    "Focus",
    "GraphOptions",
    "GraphTrace",
    "GridCell",
    "Grounding",
    "Hit",
    "HoplightError",
    "Library",
    "QueryAnalysis",
    "ReaderScore",
    "ReviewTable",
    "SearchOptions",
    "SearchResult",
    "Section",
    "Settings",
    "Theme",
    "Turn",
    "Verdict",
    "ground",
    "ground_question",
    "search_document_library",
    "search_knowledge_graph",
]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return list(__all__)
