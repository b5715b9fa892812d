"""What a library holds, in numbers."""

from retrieval.records.base import Record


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
