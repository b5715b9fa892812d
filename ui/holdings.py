"""What a library holds, ready for widgets, and worked out once for each of its revisions."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from retrieval.records.documents import Document
from retrieval.records.filters import Filters
from retrieval.records.overview import Counts, Facets
from retrieval.workbench import Workbench

# A widget lists this many of the most mentioned entities. Any other can be typed.
_LISTED_ENTITIES = 2_000


@dataclass(frozen=True)
class Holdings:
    library: Workbench
    version: tuple[str, int]

    @cached_property
    def counts(self) -> Counts:
        return self.library.browse.counts()

    @cached_property
    def facets(self) -> Facets:
        return self.library.browse.facets()

    @cached_property
    def documents(self) -> dict[str, Document]:
        return {document.id: document for document in self.library.documents()}

    @cached_property
    def entities(self) -> dict[str, tuple[str, int]]:
        return self.library.browse.entity_names(_LISTED_ENTITIES)

    def entity(self, id_or_name: str) -> tuple[str, int]:
        """Its name and number of passages. What is not an id stands for itself."""
        if id_or_name in self.entities:
            return self.entities[id_or_name]
        found = self.library.browse.entities_by_id([id_or_name]).get(id_or_name)
        return (found.name, found.passages) if found else (id_or_name, 0)

    def book(self, id_or_title: str) -> str:
        return self.documents[id_or_title].label if id_or_title in self.documents else id_or_title

    def left_out(self, id_: str) -> str:
        """A document's or a passage's id, in words."""
        if passage := self.library.browse.passages([id_]).get(id_):
            return f"passage {passage.position + 1} of {self.book(passage.document_id)}"
        return self.book(id_)

    def chapters_of(self, books: tuple[str, ...]) -> list[str]:
        return _chapters(self, books) if books else list(self.facets.chapters)


def holdings(library: Workbench) -> Holdings:
    return _holdings(library, library.version)


_holdings = lru_cache(maxsize=4)(Holdings)


@lru_cache(maxsize=8)
def _chapters(held: Holdings, books: tuple[str, ...]) -> list[str]:
    return list(held.library.browse.facets(Filters(books=books)).chapters)
