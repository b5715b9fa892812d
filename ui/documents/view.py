"""What the Document Library page shows, as its URL says."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from retrieval.records.base import Record
from retrieval.records.filters import Filters
from retrieval.records.search import SearchOptions, Strategy
from retrieval.workbench import Workbench
from ui.state import read, update

STRATEGIES: dict[Strategy, str] = {
    "hybrid": "Hybrid",
    "semantic": "Semantic",
    "keyword": "Keyword",
    "graph": "Graph",
    "multihop": "Multi-hop",
    "auto": "Auto",
}
CARDS_AT_A_TIME = 20


class DocumentsView(Record):
    view: Literal["search", "changes"] = "search"
    q: str = ""
    # A second strategy, shown beside the first.
    versus: Strategy | None = None
    shown: int = Field(default=CARDS_AT_A_TIME, ge=1)
    # Passages that another page cited, shown in place of a search, and the sentences to mark in any passage.
    ids: tuple[str, ...] = ()
    marks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Searched:
    """All that the page's parts need to know."""

    library: Workbench
    view: DocumentsView
    filters: Filters
    # As the URL gives them, without the library's tuned values.
    given: SearchOptions

    @property
    def options(self) -> SearchOptions:
        return self.library.preferences.with_tuned(self.given)


def read_searched(library: Workbench) -> Searched:
    return Searched(library, read(DocumentsView), read(Filters), read(SearchOptions))


def search_for(question: str) -> None:
    update(q=question, shown=None, ids=None, marks=None)
