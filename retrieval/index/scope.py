"""Filters, resolved to the passages that pass them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from retrieval.index.names import find_entities
from retrieval.records.documents import Document, display_source
from retrieval.records.filters import Filters
from retrieval.stores.tables import Tables
from retrieval.text.words import fold


@dataclass(frozen=True)
class Scope:
    # None when nothing is filtered out.
    passages: frozenset[str] | None = None
    # The filters to blame when no passage is left.
    emptied_by: tuple[str, ...] = ()

    def __contains__(self, passage_id: str) -> bool:
        return self.passages is None or passage_id in self.passages

    def narrowed(self, passage_ids: Iterable[str]) -> "Scope":
        return Scope(frozenset(id_ for id_ in passage_ids if id_ in self))


def resolve_scope(tables: Tables, filters: Filters) -> Scope:
    passing = {field: _passing(tables, filters, field) for field in filters.active}
    if not passing:
        return Scope()
    passages = frozenset.intersection(*passing.values())
    if passages:
        return Scope(None if len(passages) == tables.passages.count() else passages)
    return Scope(passages, tuple(field for field, alone in passing.items() if not alone) or tuple(passing))


def chapter_pattern(text: str) -> re.Pattern[str]:
    """Matches folded text on word boundaries: "chapter 1" is not in "chapter 10", nor "1.1" in "11.1" or "2.1.1"."""
    wanted = " ".join(fold(text).split())
    before = r"(?<![^\W\u2e80-\uffff])(?<!\d\.)" if re.match(r"[^\W\u2e80-\uffff]", wanted) else ""
    after = r"(?![^\W\u2e80-\uffff])" if re.search(r"[^\W\u2e80-\uffff]$", wanted) else ""
    return re.compile(before + re.escape(wanted) + after)


def _passing(tables: Tables, filters: Filters, field: str) -> frozenset[str]:
    placements = tables.passages.placements()
    if field == "entities":
        entity_ids = [id_ for name in filters.entities for id_ in find_entities(tables, name)]
        return frozenset(link.passage_id for link in tables.mentions.of_entities(entity_ids))
    if field == "chapters":
        patterns = [chapter_pattern(text) for text in filters.chapters]
        paths = {place.headings for place in placements.values()}
        folded = {path: " ".join(fold(display_source(path, None)).split()) for path in paths}
        matching = {path for path, text in folded.items() if any(pattern.search(text) for pattern in patterns)}
        return frozenset(id_ for id_, place in placements.items() if place.headings in matching)
    if field == "sections":
        sections = {(section.document_id, section.headings) for section in filters.sections}
        return frozenset(id_ for id_, place in placements.items() if place in sections)
    test = _document_test(filters, field)
    documents = {id_ for id_, document in tables.documents.all().items() if test(document)}
    excluded = set(filters.exclude_ids)
    return frozenset(id_ for id_, place in placements.items() if place.document_id in documents and id_ not in excluded)


def _document_test(filters: Filters, field: str) -> Callable[[Document], bool]:
    tests: dict[str, Callable[[Document], bool]] = {
        "books": lambda d: _any_exactly(filters.books, (d.title, d.label, d.id)),
        "authors": lambda d: _any_exactly(filters.authors, (*d.authors, d.author)),
        "types": lambda d: _any_folded(filters.types, (d.type,)),
        "domains": lambda d: _any_folded(filters.domains, (d.domain,)),
        "tags": lambda d: _any_folded(filters.tags, d.tags),
        "created_after": lambda d: bool(d.created and filters.created_after and d.created >= filters.created_after),
        "created_before": lambda d: bool(d.created and filters.created_before and d.created <= filters.created_before),
        "min_confidence": lambda d: d.confidence >= (filters.min_confidence or 0),
        "exclude_ids": lambda d: not _any_exactly(filters.exclude_ids, (d.id, d.external_id or d.id)),
    }
    return tests[field]


def _any_exactly(wanted: Iterable[str], held: tuple[str, ...]) -> bool:
    return any(value in held for value in wanted)


def _any_folded(wanted: Iterable[str], held: tuple[str, ...]) -> bool:
    return _any_exactly(map(fold, wanted), tuple(map(fold, held)))
