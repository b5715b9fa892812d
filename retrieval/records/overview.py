"""What a library holds, in numbers."""

from typing import NamedTuple

from retrieval.records.base import Record
from retrieval.records.documents import Passage


class Counts(Record):
    documents: int
    passages: int
    entities: int
    relations: int


class Facets(Record):
    """The values that filters can take, each with its number of passages (of entities or relations, for types)."""

    # By document id.
    books: dict[str, int]
    authors: dict[str, int]
    # Headings of the first two levels, in reading order.
    chapters: dict[str, int]
    types: dict[str, int]
    domains: dict[str, int]
    tags: dict[str, int]
    entity_types: dict[str, int]
    relation_types: dict[str, int]


class OutlineSection(NamedTuple):
    """Passages in a row with one heading path. Where there are no headings, a page stands in for one."""

    headings: tuple[str, ...]
    passages: list[Passage]

    @property
    def title(self) -> str:
        if self.headings:
            return " › ".join(self.headings)
        return "Opening text" if self.passages[0].page is None else f"Page {self.passages[0].page}"
