"""Reading what a library holds, with no search and no index."""

import heapq
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby, islice

from retrieval.index.descriptions import describe_entities, describe_relations
from retrieval.index.fields import field_facets
from retrieval.index.names import find_entities
from retrieval.index.scope import documents_in, resolve_scope, undated_notices
from retrieval.records.documents import Passage
from retrieval.records.filters import FieldFacet, Filters
from retrieval.records.graph import Entity, Relation
from retrieval.records.overview import Counts, Facets, OutlineSection
from retrieval.stores.catalog import Catalog
from retrieval.stores.tables import Tables
from retrieval.stores.tables.entities import EntityRow
from retrieval.text.forms import FIELD, document_of_key
from retrieval.text.keys import entity_key
from retrieval.text.words import fold

_NO_FILTERS = Filters()
_CHAPTER_LEVELS = 2


class Contents:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def revision(self) -> int:
        """Changes whenever the library does, so it can key a cache."""
        with self._catalog.snapshot() as tables:
            return tables.meta.revision

    def counts(self) -> Counts:
        with self._catalog.snapshot() as tables:
            return Counts(
                documents=tables.documents.count(),
                passages=tables.passages.count(),
                entities=tables.entities.count(),
                relations=tables.relations.count(),
            )

    def facets(self, filters: Filters = _NO_FILTERS) -> Facets:
        """Counted among the passages that pass `filters`; entity and relation types, over the whole library."""
        with self._catalog.snapshot() as tables:
            scope, documents = resolve_scope(tables, filters), tables.documents.all()
            places = [place for id_, place in tables.passages.placements().items() if id_ in scope]
            entity_types, relation_types = tables.entities.type_counts(), tables.relations.type_counts()
        books = Counter(place.document_id for place in places)

        def tally(field: str) -> dict[str, int]:
            counts: Counter[str] = Counter()
            for id_, passages in books.items():
                values = getattr(documents[id_], field)
                counts.update(dict.fromkeys(filter(None, [values] if isinstance(values, str) else values), passages))
            return dict(counts.most_common())

        return Facets(
            books={id_: books[id_] for id_ in documents if id_ in books},
            authors=tally("authors"),
            chapters=Counter(heading for place in places for heading in place.headings[:_CHAPTER_LEVELS]),
            types=tally("type"),
            domains=tally("domain"),
            tags=tally("tags"),
            entity_types=entity_types,
            relation_types=relation_types,
        )

    def field_facets(self, filters: Filters = _NO_FILTERS) -> list[FieldFacet]:
        """The fields that the documents which pass `filters` share, the commonest first."""
        with self._catalog.snapshot() as tables:
            return field_facets(tables, documents_in(tables, resolve_scope(tables, filters)))

    def carried(self, entity_ids: Sequence[str], filters: Filters = _NO_FILTERS) -> Filters:
        """`filters` with these nodes: a document as itself, a field's value as that field, and others as entities."""
        with self._catalog.snapshot() as tables:
            scope, books, fields, entities = resolve_scope(tables, filters), [], [], []
            for row in tables.entities.get(entity_ids).values():
                stating = (r for r in tables.relations.of_entity(row.id) if r.type == FIELD and r.passage_id in scope)
                values = Counter(f"{r.phrase}={r.sentence.partition(f'{r.phrase}: ')[2]}" for r in stating)
                whole = [text for text, _ in values.most_common() if entity_key(text.partition("=")[2]) == row.key]
                if document_id := document_of_key(row.key):
                    books.append(document_id)
                elif whole and 2 * values.total() >= row.passages:
                    fields.append(whole[0])
                else:
                    entities.append(row.id)
        added = {"books": books, "fields": fields, "entities": entities}
        return filters.model_copy(
            update={name: tuple(dict.fromkeys((*getattr(filters, name), *new))) for name, new in added.items()}
        )

    def undated_notices(self, filters: Filters) -> list[str]:
        with self._catalog.snapshot() as tables:
            return undated_notices(tables, filters)

    def passages(self, ids: Iterable[str]) -> dict[str, Passage]:
        with self._catalog.snapshot() as tables:
            return tables.passages.get(ids)

    def filtered_passages(self, filters: Filters, limit: int) -> tuple[list[Passage], int]:
        """The first that pass the filters, in reading order, and how many do."""
        with self._catalog.snapshot() as tables:
            scope = resolve_scope(tables, filters)
            ids = [id_ for id_ in tables.passages.placements() if id_ in scope]
            found = tables.passages.get(ids[:limit])
        return [found[id_] for id_ in ids[:limit]], len(ids)

    def passing(self, filters: Filters, passage_ids: Iterable[str]) -> set[str]:
        with self._catalog.snapshot() as tables:
            scope = resolve_scope(tables, filters)
        return {id_ for id_ in passage_ids if id_ in scope}

    def document_passages(self, document_id: str) -> list[Passage]:
        with self._catalog.snapshot() as tables:
            return tables.passages.of_document(document_id)

    def outline(self, document_id: str) -> list[OutlineSection]:
        passages = self.document_passages(document_id)
        runs = groupby(passages, key=lambda passage: (passage.headings, None if passage.headings else passage.page))
        return [OutlineSection(headings, list(run)) for (headings, _), run in runs]

    def around(self, passage: Passage, distance: int = 1) -> list[Passage]:
        with self._catalog.snapshot() as tables:
            return tables.passages.around(passage, distance)

    def original_pdf(self, document_id: str) -> bytes | None:
        with self._catalog.snapshot() as tables:
            return tables.documents.original(document_id)

    def entities(self, text: str = "", filters: Filters = _NO_FILTERS, limit: int = 50) -> list[Entity]:
        """Those with `text` in a name or alias: an exact match, then the most mentioned."""
        with self._catalog.snapshot() as tables:
            scope, wanted = resolve_scope(tables, filters), fold(text.strip())
            if scope.passages is None:
                spellings = tables.entities.spellings()
            else:
                rows = sorted(_entities_in(tables, scope.passages), key=lambda row: (-row.passages, row.name))
                spellings = {row.id: fold("\n".join((row.name, *row.aliases))) for row in rows}
            exact = find_entities(tables, text, scope.passages) if wanted else []
            holding = islice((id_ for id_, spelled in spellings.items() if wanted in spelled), limit)
            return list(describe_entities(tables, list(dict.fromkeys([*exact, *holding]))[:limit], scope).values())

    def entity_names(self, limit: int) -> dict[str, tuple[str, int]]:
        """Name and number of passages, by id, of the most mentioned."""
        with self._catalog.snapshot() as tables:
            return {row.id: (row.name, row.passages) for row in tables.entities.most_mentioned(limit)}

    def key_entities(self, limit: int, filters: Filters = _NO_FILTERS) -> tuple[list[Entity], list[Relation]]:
        """What the library is about, and the relations among those, typed ones first."""
        with self._catalog.snapshot() as tables:
            scope = resolve_scope(tables, filters)
            if scope.passages is None:
                rows = tables.entities.most_mentioned(limit, terms_first=True)
            else:
                rows = _entities_in(tables, scope.passages)
            chosen = {row.id: row for row in heapq.nsmallest(limit, rows, key=_least_telling_last)}
            among = [row for row in tables.relations.among(chosen) if row.passage_id in scope]
            surest = sorted(among, key=lambda row: (not row.directed, -row.confidence, row.id))
            return list(describe_entities(tables, list(chosen), scope).values()), describe_relations(tables, surest)

    def relation(self, relation_id: str) -> Relation | None:
        with self._catalog.snapshot() as tables:
            return next(iter(describe_relations(tables, tables.relations.get([relation_id]))), None)

    def entities_by_id(self, ids: Sequence[str], filters: Filters = _NO_FILTERS) -> dict[str, Entity]:
        with self._catalog.snapshot() as tables:
            return describe_entities(tables, ids, resolve_scope(tables, filters))

    def passage_entities(
        self, passage_ids: Sequence[str], filters: Filters = _NO_FILTERS
    ) -> Mapping[str, list[Entity]]:
        """For each passage: what it is about, then terms and names, the defined ones first, then single words."""
        with self._catalog.snapshot() as tables:
            links, stats = tables.mentions.in_passages(passage_ids), tables.entities.stats()
            entities = describe_entities(tables, [link.entity_id for link in links], resolve_scope(tables, filters))
        links = [link for link in links if link.entity_id in entities]
        links.sort(
            key=lambda link: (
                not link.about,
                _is_common_word(entities[link.entity_id].name),
                not stats[link.entity_id].defined,
                stats[link.entity_id].passages < 2,
            )
        )
        return {id_: [entities[link.entity_id] for link in links if link.passage_id == id_] for id_ in passage_ids}

    def relations_of(self, entity_id: str, filters: Filters = _NO_FILTERS) -> list[Relation]:
        """The surest first."""
        with self._catalog.snapshot() as tables:
            scope = resolve_scope(tables, filters)
            rows = [row for row in tables.relations.of_entity(entity_id) if row.passage_id in scope]
            return describe_relations(tables, sorted(rows, key=lambda row: -row.confidence))


def _entities_in(tables: Tables, passages: frozenset[str]) -> list[EntityRow]:
    return list(tables.entities.get(tables.mentions.entities_in(passages), passages).values())


def _least_telling_last(row: EntityRow) -> tuple[bool, bool, int, str]:
    return not row.defined, _is_common_word(row.name), -row.passages, row.name


def _is_common_word(name: str) -> bool:
    """Such a word is frequent in any book, where a longer term or a name says what this one is about."""
    return name.islower() and " " not in name
