"""Two tools for agents. They search the library that the settings name, and answer in Markdown."""

import asyncio
import re
import threading
from collections.abc import Callable

from pydantic import ValidationError

from retrieval.errors import HoplightError, describe_invalid
from retrieval.interfaces.markdown import passages_markdown, trace_markdown
from retrieval.library import Library
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions
from retrieval.records.search import SearchOptions
from retrieval.settings import Settings, load_settings
from retrieval.text.markdown import inline, unescaped
from retrieval.workbench import Workbench

_PAGE = re.compile(r"(?:^| > )page \d+$")

_open: dict[Settings, Workbench] = {}
_open_lock = threading.Lock()


class FailureText(str):
    """A tool's answer that tells of a failure."""


async def search_document_library(
    query: str,
    filter_by_book: str | None = None,
    filter_by_chapter: str | None = None,
    filter_by_author: str | None = None,
    top_k: int = 10,
) -> str:
    """Find passages in the documents. Returns them numbered, each with its book, section and author.

    Use this when you need the documents' own words: a definition, an example, a figure, the steps of a method, or
    a quotation. Use it after search_knowledge_graph too, with the book and section that a fact cites, to read more.
    To learn how two things are connected, use search_knowledge_graph instead.

    Args:
        query: A question, or words to look for.
        filter_by_book: Search only the book with exactly this title.
        filter_by_chapter: Search only under headings that contain this text, such as "Chapter 9" or "Pricing".
        filter_by_author: Search only the books of exactly this author.
        top_k: How many passages to return.
    """

    def search(library: Workbench) -> str:
        filters = named_filters(library, filter_by_book or "", filter_by_chapter or "", filter_by_author or "")
        return passages_markdown(library.search(query, filters, SearchOptions(top_k=top_k)))

    return await answer_with_library(search)


async def search_knowledge_graph(query: str, max_results: int = 10) -> str:
    """Find how things are connected. Returns entities, then relationships and paths, each hop with its source.

    Use this when a question asks how concepts, people or organisations relate, when its answer is spread over
    several chapters or books, or when you do not yet know where to look. For full passages or exact wording, use
    search_document_library, filtered by the sources that this tool cites.

    Args:
        query: A question, ideally one that names the things to connect.
        max_results: How many relationships and paths to return.
    """

    def search(library: Workbench) -> str:
        options = GraphOptions(max_facts=max_results)
        if not library.overview.is_overview_question(query):
            return trace_markdown(library.graph(query, options=options))
        # No path answers "What is this library about?".
        answer = library.with_settings(llm="none").ask(query)
        sources = (f"[{reference.number}] {inline(reference.citation.text)}" for reference in answer.references)
        return "\n\n".join([answer.response, *sources])

    return await answer_with_library(search)


def named_filters(library: Library, book: str, chapter: str, author: str) -> Filters:
    """Each value counts as it stands, and as a source that a result printed: escaped, and ending in its page."""
    documents = library.documents() if book or author else []
    headings = _PAGE.sub("", unescaped(chapter.strip()))
    return Filters(
        books=(book, *(document.id for document in documents if inline(document.label) == book.strip())),
        authors=(author, *{document.author for document in documents if inline(document.author) == author.strip()}),
        chapters=(chapter, headings) if headings else (),
    )


async def answer_with_library(search: Callable[[Workbench], str]) -> str:
    return await asyncio.to_thread(telling_failure, lambda: search(_library()))


def _library() -> Workbench:
    settings = load_settings()
    with _open_lock:
        if settings not in _open:
            _open[settings] = Workbench(settings=settings)
    return _open[settings]


def telling_failure(answer: Callable[[], str]) -> str:
    """A failure is told in the answer, since an agent can act on words and an exception may end its run."""
    try:
        return answer()
    except ValidationError as error:
        return FailureText(f"Error: {describe_invalid(error)}")
    except HoplightError as error:
        return FailureText(f"Error: {error}")
