"""What the Knowledge Graph page shows, as its URL says, and the ways to change that."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from retrieval.records.base import Record
from retrieval.records.documents import Citation
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions
from retrieval.workbench import Workbench
from ui.links import Link, to_documents
from ui.network.scene import DEFAULT_SIZE
from ui.state import read, update

NOTHING_CHOSEN = {"node": None, "edge": None, "path": None}
NOT_STEERED = {"pinned": None, "expanded": None, "excluded": None}


class GraphView(Record):
    mode: Literal["ask", "connect", "chain"] = "ask"
    q: str = ""
    # The entities to connect, and by how many paths.
    start: str = ""
    end: str = ""
    count: int = Field(default=3, ge=1, le=10)
    step: Literal["seeds", "subgraph", "heat", "paths"] = "paths"
    size: int = Field(default=DEFAULT_SIZE, ge=1)
    passages: bool = False
    # What is chosen: a fact's id or a chain's number, and a node or an edge to inspect.
    path: str = ""
    node: str = ""
    edge: str = ""

    @property
    def is_asked(self) -> bool:
        return bool(self.start and self.end if self.mode == "connect" else self.q.strip())


@dataclass(frozen=True)
class Asked:
    """All that the page's parts need to know."""

    library: Workbench
    view: GraphView
    filters: Filters
    options: GraphOptions

    def passages_of(self, question: str, citations: Iterable[Citation]) -> Link:
        """The Document Library on exactly the sections cited."""
        sections = Filters.from_citations(citations).sections
        return to_documents(question, self.filters.model_copy(update={"sections": sections}))

    def passages_naming(self, question: str, entity_id: str) -> Link:
        return to_documents(question, self.filters.model_copy(update={"entities": (entity_id,)}))


def read_asked(library: Workbench) -> Asked:
    return Asked(library, read(GraphView), read(Filters), library.preferences.with_tuned(read(GraphOptions)))


def ask(question: str) -> None:
    update(q=question, **NOTHING_CHOSEN, **NOT_STEERED)


def pick(picked: Mapping[str, str]) -> None:
    """A click on the picture."""
    if "node" in picked or "edge" in picked:
        update(node=picked.get("node"), edge=picked.get("edge"))
    else:
        update(node=None, edge=None, path=picked.get("route"))
