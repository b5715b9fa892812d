"""The one record that restricts both document search and graph search."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from typing import NamedTuple, Self

from pydantic import Field, field_validator

from retrieval.records.base import Record, composed_text
from retrieval.records.documents import Citation

_FIELD_TEST = re.compile(r"([^=]*?[^=<>\s])\s*(>=|<=|=)(.*)|([^=]*[^=<>\s])\s*([<>])([^=]*)", re.DOTALL)


class FieldTest(NamedTuple):
    """One of `Filters.fields`, taken apart."""

    label: str
    sign: str
    value: str

    @classmethod
    def read(cls, text: str) -> Self:
        if not (match := _FIELD_TEST.fullmatch(text.strip())):
            raise ValueError(f"“{text}” is no filter on a field. Write Label=Value, Label>=10 or Label<=2030-12-31")
        return cls(*(part.strip() for part in match.groups() if part is not None))

    @property
    def text(self) -> str:
        return "".join(self)


class FieldFacet(Record):
    """A field that several documents have, and how many of them have each value."""

    label: str
    documents: int
    values: dict[str, int]
    # For amounts and dates.
    low: date | float | None = None
    high: date | float | None = None
    unit: str = ""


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
    # "Label=Value", or a bound such as "Age>=60". Any of one label's values, and every label. A mapping is taken too.
    fields: tuple[str, ...] = ()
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

    @field_validator("fields", mode="before")
    @classmethod
    def _as_tests(cls, given: object) -> object:
        given = list(given.items()) if isinstance(given, Mapping) else [given] if isinstance(given, str) else given
        if not isinstance(given, list | tuple):
            return given
        texts = []
        for each in given:
            if isinstance(each, list | tuple) and len(each) == 2:
                label, values = each
                texts += [f"{label}={value}" for value in (values if isinstance(values, list | tuple) else [values])]
            else:
                texts.append(str(each))
        return [FieldTest.read(composed_text(text)).text for text in texts if text.strip()]

    @property
    def field_tests(self) -> list[FieldTest]:
        return list(map(FieldTest.read, self.fields))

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
