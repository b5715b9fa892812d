"""The one record that restricts both document search and graph search."""

from collections.abc import Iterable
from datetime import date
from typing import Self

from pydantic import Field, field_validator

from retrieval.records.base import Record, composed_text
from retrieval.records.documents import Citation


class Section(Record):
    """The passages of one document that have exactly this heading path."""

    document_id: str
    headings: tuple[str, ...] = ()


class Filters(Record):
    """Any of the values within a field, and all of the fields together."""

    # Exact titles, or document ids.
    books: tuple[str, ...] = ()
    authors: tuple[str, ...] = ()
    # Text found anywhere in the heading path, in any case, on word boundaries.
    chapters: tuple[str, ...] = ()
    sections: tuple[Section, ...] = ()
    # Names or ids of entities that a passage mentions.
    entities: tuple[str, ...] = ()
    # Ids of themes, as `Library.themes` gives them.
    themes: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    # Both bounds include their day; a document with no date passes neither.
    created_after: date | None = None
    created_before: date | None = None
    min_confidence: float | None = Field(default=None, ge=0, le=1)
    # Ids of passages or documents, or documents' outside ids.
    exclude_ids: tuple[str, ...] = ()

    @field_validator(
        "books", "authors", "chapters", "entities", "themes", "types", "domains", "tags", "exclude_ids", mode="before"
    )
    @classmethod
    def _as_stored(cls, values: object) -> object:
        """One value is a list of one, a blank is no value, and accents are composed as they are in documents."""
        values = [values] if isinstance(values, str) else values
        if not isinstance(values, list | tuple) or not all(isinstance(value, str) for value in values):
            return values
        return [composed_text(value) for value in values if value.strip()]

    @classmethod
    def from_citations(cls, citations: Iterable[Citation]) -> Self:
        """Exactly the sections cited, and not every pairing of their books and chapters."""
        sections = (Section(document_id=cited.document_id, headings=cited.headings) for cited in citations)
        return cls(sections=tuple(dict.fromkeys(sections)))

    @property
    def active(self) -> list[str]:
        """Names of the fields that restrict anything."""
        return [name for name, value in self if value not in ((), None)]

    def without(self, field: str) -> Self:
        return self.model_copy(update={field: type(self).model_fields[field].default})
