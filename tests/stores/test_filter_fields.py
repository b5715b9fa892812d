"""Filters reach Milvus as documents and sections, in collections of today and of the first release."""

import random

import pytest

from retrieval.errors import InputError
from retrieval.index.scope import MAX_FILTER_VALUES, Scope, among_passages, resolve_scope
from retrieval.records.filters import Filters, Section
from retrieval.settings import Settings
from retrieval.stores import milvus
from retrieval.stores.falkor import GraphIndex
from retrieval.stores.milvus import PASSAGES, RELATIONS, VectorIndex
from retrieval.workbench import Workbench
from tests.support import copy_home, write_book
from tests.upkeep.checks import assert_healthy, found


def assert_filters_exactly(library):
    vectors = library.resources.indexes.for_search()[0].vectors
    query = library.resources.configured_embedder().embed_queries(["price"])
    with library.resources.catalog.reading() as tables:
        placements, chance = tables.passages.placements(), random.Random(0)
        first = next(iter(placements.values())).document_id
        book = {id_ for id_, place in placements.items() if place.document_id == first}
        some = set(chance.sample(sorted(placements), 9))
        for allowed in (book, book | some, placements.keys() - book, placements.keys() - book - some, some, set()):
            among = among_passages(tables, Scope(frozenset(allowed)))
            assert set(vectors.nearest(PASSAGES, query, 5_000, among)[0]) == allowed
            sentences = {relation.evidence_id for relation in tables.relations.in_passages(allowed)}
            assert set(vectors.nearest(RELATIONS, query, 5_000, among)[0]) == sentences


def test_any_scope_selects_exactly_its_rows(sample):
    assert_filters_exactly(sample)


def test_a_book_or_a_section_is_one_value(sample):
    book = sample.documents()[0].id
    section = Section(document_id=book, headings=sample.browse.document_passages(book)[3].headings)
    with sample.resources.catalog.reading() as tables:
        for filters in (Filters(books=book), Filters(exclude_ids=book), Filters(sections=[section])):
            among = among_passages(tables, resolve_scope(tables, filters))
            assert (among.length, among.ids) == (1, [])


def test_collections_without_the_fields_are_searched_and_written_as_they_are(sample_home, tmp_path, monkeypatch):
    settings = Settings(home=copy_home(sample_home, tmp_path))
    with monkeypatch.context() as patch, Workbench("sample", settings) as library:
        vectors = library.resources.indexes.connector.vectors()
        vectors.drop()
        older = [
            layout._replace(texts=tuple(field for field in layout.texts if field not in added))
            for layout, added in milvus._ADDED_FIELDS.items()
        ]
        patch.setattr(milvus, "LAYOUTS", older)
        create = VectorIndex.create
        patch.setattr(VectorIndex, "create", lambda self, *size, **kind: (create(self, *size, **kind), self.load()))
        library.search("price")
    monkeypatch.setattr(VectorIndex, "drop", lambda _: pytest.fail("dropped"))
    with Workbench("sample", settings) as library:
        library.add(write_book(tmp_path / "a.md", "Tea", "Acme ships tea to Lisbon."))
        assert not library.resources.indexes.connector.vectors()._has_filter_fields
        assert_filters_exactly(library)
        assert found(library, "Acme", Filters(books="Tea")) == ["Acme ships tea to Lisbon."]
        assert_healthy(library)


def test_a_search_asks_the_stores_for_nothing_but_its_results(sample, monkeypatch):
    sample.graph("What is a stockout?")
    asked, call = [], VectorIndex._call
    monkeypatch.setattr(
        VectorIndex, "_call", lambda self, *how, **more: asked.append(how[0]) or call(self, *how, **more)
    )
    for name in ("ping", "exists", "stamp", "counts"):
        monkeypatch.setattr(GraphIndex, name, lambda _, name=name: asked.append(name))
    assert sample.graph("How do distribution channels bear on margins, if at all?").edges
    assert set(asked) == {"search"}


def test_many_chapters_are_matched_together_up_to_a_limit(sample):
    chapters = [f"Chapter {number}" for number in range(3, MAX_FILTER_VALUES + 3)]
    with sample.resources.catalog.reading() as tables:
        expected = resolve_scope(tables, Filters(chapters=chapters[:20]))
        assert expected.passages and resolve_scope(tables, Filters(chapters=chapters)) == expected
        with pytest.raises(InputError, match="the limit is 10,000"):
            resolve_scope(tables, Filters(chapters=[*chapters, "one more"]))
