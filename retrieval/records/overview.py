"""What a library holds: in numbers, by theme, by entity, and document by document."""

from typing import Literal, NamedTuple

from retrieval.records.base import Record
from retrieval.records.documents import Citation, Passage
from retrieval.records.graph import Entity, Relation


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


class CitedSentence(Record):
    text: str
    citation: Citation


class Theme(Record):
    """Passages that speak of one subject, as those that pass the filters describe it. `Filters.themes` takes `id`."""

    id: str
    name: str
    # The most telling first.
    entities: tuple[str, ...] = ()
    entity_ids: tuple[str, ...] = ()
    # Ids, of the one with most of its passages first.
    documents: tuple[str, ...]
    passages: int
    # Markdown, in which [1] cites the first of `sentences`. It quotes them, unless `model` names an LLM that wrote it.
    summary: str = ""
    sentences: tuple[CitedSentence, ...] = ()
    model: str | None = None
    notices: tuple[str, ...] = ()
    themes: tuple["Theme", ...] = ()


class ThemeLink(Record):
    """Two themes, by id, and the names of key entities that both speak of."""

    source: str
    target: str
    entities: tuple[str, ...]


class ThemeMap(Record):
    # The largest first.
    themes: tuple[Theme, ...] = ()
    links: tuple[ThemeLink, ...] = ()
    emptied_by: tuple[str, ...] = ()


class ChangedSentence(CitedSentence):
    # The (start, end) offsets of the words that the other document's sentence does not have.
    marks: tuple[tuple[int, int], ...] = ()


class SentenceChange(Record):
    kind: Literal["added", "removed", "reworded"]
    before: ChangedSentence | None = None
    after: ChangedSentence | None = None
    # Reworded in its numbers and dates alone.
    figures_only: bool = False


class DocumentChanges(Record):
    """In reading order. `before` and `after` are documents' labels."""

    before: str
    after: str
    topic: str = ""
    changes: tuple[SentenceChange, ...] = ()
    unchanged: int = 0


class EntityFact(Record):
    """The entity at the other end, and every sentence that states the link."""

    other_id: str
    other: str
    relations: tuple[Relation, ...]


class FactGroup(Record):
    """Read as "entity wording other", or as "other wording entity" when not `outgoing`."""

    wording: str
    outgoing: bool
    # False for entities that only share a sentence with it.
    worded: bool
    facts: tuple[EntityFact, ...]


class DatedFact(CitedSentence):
    # As the sentence writes it, and in a form that is the same for every spelling, such as 1966-03.
    when: str
    date: str


class Appearance(Record):
    document_id: str
    document: str
    passages: int


class EntityProfile(Record):
    entity: Entity
    groups: tuple[FactGroup, ...] = ()
    documents: tuple[Appearance, ...] = ()
    # Earliest first.
    timeline: tuple[DatedFact, ...] = ()
    # Other entities that may be the same thing, the most mentioned first.
    duplicates: tuple[Entity, ...] = ()


class Cast(Record):
    """The most mentioned entities of some types, the relations among those, and how many there are in all."""

    entities: tuple[Entity, ...] = ()
    relations: tuple[Relation, ...] = ()
    total: int = 0
