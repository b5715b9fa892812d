"""Filters, resolved to the passages that pass them."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass

from retrieval.errors import InputError
from retrieval.index.fields import with_fields
from retrieval.index.names import find_entities
from retrieval.records.documents import Document, display_source
from retrieval.records.filters import Filters
from retrieval.stores.milvus import Among, section_id
from retrieval.stores.tables import Tables
from retrieval.stores.tables.passages import Placement
from retrieval.text.words import fold

MAX_FILTER_VALUES = 10_000
_BYTES_A_VALUE = 100
# Chinese and Japanese words have no spaces between them, so their characters never join one.
_LETTER = r"[^\W\u2e80-\uffff]"
_STARTS_WORD = rf"(?!(?:(?<={_LETTER})|(?<=\d\.)){_LETTER})"
_ENDS_WORD = rf"(?!(?<={_LETTER}){_LETTER})"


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
    if not filters.active:
        return Scope()
    for field in ("chapters", "entities", "themes", "fields"):
        if (count := len(getattr(filters, field))) > MAX_FILTER_VALUES:
            raise InputError(f"The filter on {field} has {count:,} values, and the limit is {MAX_FILTER_VALUES:,}.")
    values = sum(len(value) for _, value in filters if isinstance(value, tuple))
    return tables.cache.get(
        ("scope", filters),
        lambda: _resolve(tables, filters),
        lambda scope: _BYTES_A_VALUE * (1 + values + len(scope.passages or ())),
    )


def _resolve(tables: Tables, filters: Filters) -> Scope:
    passing = {field: _passing(tables, filters, field) for field in filters.active}
    passages = frozenset.intersection(*passing.values())
    if passages:
        return Scope(None if len(passages) == tables.passages.count() else passages)
    return Scope(passages, tuple(field for field, alone in passing.items() if not alone) or tuple(passing))


def documents_in(tables: Tables, scope: Scope) -> dict[str, Document]:
    """Those with a passage in scope, by id, oldest first."""
    documents, places = tables.documents.all(), tables.passages.placements()
    if scope.passages is None:
        return documents
    ids = {places[id_].document_id for id_ in scope.passages if id_ in places}
    return {id_: document for id_, document in documents.items() if id_ in ids}


def within_documents(tables: Tables, scope: Scope, document_ids: Iterable[str]) -> Scope:
    return scope.narrowed(id_ for document_id in document_ids for id_ in passages_of(tables, document_id))


def passages_of(tables: Tables, document_id: str) -> list[str]:
    return tables.cache.get("outline", lambda: _outline(tables)).get(document_id, ([], {}))[0]


def undated_notices(tables: Tables, filters: Filters) -> list[str]:
    """A filter on dates cannot judge a document that has none, and must say how many it left out for that."""
    if not (filters.created_after or filters.created_before):
        return []
    otherwise = resolve_scope(tables, filters.without("created_after").without("created_before"))
    if not (count := sum(document.created is None for document in documents_in(tables, otherwise).values())):
        return []
    return [f"The filter on dates left out {count:,} document{' that has' if count == 1 else 's that have'} no date."]


def among_passages(tables: Tables, scope: Scope, *, sides: Sequence[bool] = (True, False)) -> Among | None:
    """The scope as Milvus filters by it: whole documents, whole sections, and ids only for what is left."""
    if (allowed := scope.passages) is None:
        return None
    placements, outline = tables.passages.placements(), tables.cache.get("outline", lambda: _outline(tables))
    touched = {placements[id_].document_id for id_ in allowed if id_ in placements}
    share = len(allowed) / max(len(placements), 1)
    # Each by whether it is inside the scope.
    documents: dict[bool, dict[str, list[str]]] = {True: {}, False: {}}
    sections: dict[bool, dict[str, list[str]]] = {True: {}, False: {}}
    passages: dict[bool, list[str]] = {True: [], False: []}
    for document_id, (whole, parts) in outline.items():
        if document_id not in touched or allowed.issuperset(whole):
            documents[document_id in touched][document_id] = whole
            continue
        for id_, part in parts.items():
            if (is_inside := allowed.issuperset(part)) or allowed.isdisjoint(part):
                sections[is_inside][id_] = part
            else:
                for passage_id in part:
                    passages[passage_id in allowed].append(passage_id)
    both = (Among(passages[side], not side, documents[side], sections[side], share) for side in sides)
    return min(both, key=lambda among: among.length)


def _outline(tables: Tables) -> dict[str, tuple[list[str], dict[str, list[str]]]]:
    """Each document's passages, and those of each of its sections."""
    placed: dict[Placement, list[str]] = defaultdict(list)
    for id_, place in tables.passages.placements().items():
        placed[place].append(id_)
    outline: dict[str, tuple[list[str], dict[str, list[str]]]] = {}
    for place, ids in placed.items():
        whole, parts = outline.setdefault(place.document_id, ([], {}))
        whole += ids
        parts[section_id(place.document_id, place.headings)] = ids
    return outline


def chapter_pattern(*texts: str) -> re.Pattern[str]:
    """Matches any, in folded text, as whole words: "chapter 1" is not in "chapter 10", nor "1.1" in "2.1.1"."""
    return re.compile(f"{_STARTS_WORD}(?:{'|'.join(re.escape(_plain(text)) for text in texts)}){_ENDS_WORD}")


def _plain(text: str) -> str:
    return " ".join(fold(text).split())


def _in_chapters(tables: Tables, chapters: Iterable[str]) -> frozenset[str]:
    placements = tables.passages.placements()
    paths = {place.headings for place in placements.values()}
    texts = tables.cache.get("heading paths", lambda: {path: _plain(display_source(path, None)) for path in paths})
    # One quick look through all the headings rules out most of a long list.
    everything = "\n".join(texts.values())
    if not (wanted := [text for text in set(map(_plain, chapters)) if text in everything]):
        return frozenset()
    pattern = chapter_pattern(*wanted)
    matching = {path for path, text in texts.items() if pattern.search(text)}
    return frozenset(id_ for id_, place in placements.items() if place.headings in matching)


def _passing(tables: Tables, filters: Filters, field: str) -> frozenset[str]:
    placements = tables.passages.placements()
    if field == "entities":
        within = resolve_scope(tables, filters.without("entities")).passages or None
        entity_ids = [id_ for name in filters.entities for id_ in find_entities(tables, name, within)]
        return frozenset(link.passage_id for link in tables.mentions.of_entities(entity_ids))
    if field == "themes":
        from retrieval.index.communities import find_community

        found = (find_community(tables, id_) for id_ in set(filters.themes))
        return frozenset(id_ for community in filter(None, found) for id_ in community.passages)
    if field == "chapters":
        return _in_chapters(tables, filters.chapters)
    if field == "sections":
        sections = {(section.document_id, section.headings) for section in filters.sections}
        return frozenset(id_ for id_, place in placements.items() if place in sections)
    if field == "fields":
        documents = with_fields(tables, filters.field_tests)
    else:
        test = _document_test(filters, field)
        documents = {id_ for id_, document in tables.documents.all().items() if test(document)}
    excluded = set(filters.exclude_ids)
    return frozenset(id_ for id_, place in placements.items() if place.document_id in documents and id_ not in excluded)


def _document_test(filters: Filters, field: str) -> Callable[[Document], bool]:
    tests: dict[str, Callable[[Document], bool]] = {
        "created_after": lambda d: bool(d.created and filters.created_after and d.created >= filters.created_after),
        "created_before": lambda d: bool(d.created and filters.created_before and d.created <= filters.created_before),
        "min_confidence": lambda d: d.confidence >= (filters.min_confidence or 0),
    }
    if field in tests:
        return tests[field]
    names: dict[str, Callable[[Document], Collection[str]]] = {
        "books": lambda d: (d.title, d.label, d.id),
        "authors": lambda d: (*d.authors, d.author),
        "types": lambda d: (d.type,),
        "domains": lambda d: (d.domain,),
        "tags": lambda d: d.tags,
        "exclude_ids": lambda d: (d.id, d.external_id or d.id),
    }
    spelled = fold if field in ("types", "domains", "tags") else str
    wanted = set(map(spelled, getattr(filters, field)))
    return lambda d: wanted.isdisjoint(map(spelled, names[field](d))) == (field == "exclude_ids")
