"""Filters reach Milvus as documents and sections, and never as lists of entities."""

import random

import pytest

from retrieval.errors import InputError
from retrieval.index.context import open_search
from retrieval.index.entities import _among
from retrieval.index.scope import MAX_FILTER_VALUES, Scope, among_passages, resolve_scope
from retrieval.records.filters import Filters, Section
from retrieval.stores.falkor import GraphIndex
from retrieval.stores.milvus import ENTITIES, PASSAGES, RELATIONS
from retrieval.stores.milvus_client import MilvusLink
from tests.support import write_book


def assert_filters_exactly(library):
    vectors = library.resources.indexes.for_search()[0].vectors
    query = library.resources.configured_embedder().embed_queries(["price"])
    with library.resources.catalog.snapshot() as tables:
        placements, chance = tables.passages.placements(), random.Random(0)
        first = next(iter(placements.values())).document_id
        book = {id_ for id_, place in placements.items() if place.document_id == first}
        some = set(chance.sample(sorted(placements), 9))
        for allowed in (book, book | some, placements.keys() - book, placements.keys() - book - some, some, set()):
            among = among_passages(tables, Scope(frozenset(allowed)))
            assert set(next(vectors.nearest(PASSAGES, query, 5_000, among))) == allowed
            sentences = {relation.evidence_id for relation in tables.relations.in_passages(allowed)}
            assert set(next(vectors.nearest(RELATIONS, query, 5_000, among))) == sentences


def test_any_scope_selects_exactly_its_rows(sample):
    assert_filters_exactly(sample)


def test_a_book_or_a_section_is_one_value(sample):
    book = sample.documents()[0].id
    section = Section(document_id=book, headings=sample.browse.document_passages(book)[3].headings)
    with sample.resources.catalog.snapshot() as tables:
        for filters in (Filters(books=book), Filters(exclude_ids=book), Filters(sections=[section])):
            among = among_passages(tables, resolve_scope(tables, filters))
            assert (among.length, among.ids) == (1, [])


def assert_filters_entities_exactly(library, book):
    for filters in (Filters(books=book), Filters(exclude_ids=book), Filters(entities="price")):
        with open_search(library.resources, filters) as search:
            stats, vectors = search.tables.entities.stats(), search.stores.vectors
            for types in ((), ("concept",)):
                (hits,) = vectors.nearest(ENTITIES, search.embed(["tea"]), 1_024, among := _among(search, types, ()))
                assert set(hits) == {id_ for id_ in search.entities_in_scope if not types or stats[id_].type in types}
                assert hits and not any(id_ in vectors._expression(ENTITIES, among) for id_ in stats)


def test_entities_are_filtered_exactly_by_their_places_and_types(own_sample, tmp_path):
    (added,) = own_sample.add(write_book(tmp_path / "a.md", "Tea", "Acme ships tea. Brand loyalty lifts its price."))
    assert_filters_entities_exactly(own_sample, added.document_id)


def test_a_search_asks_the_stores_for_nothing_but_its_results(sample, monkeypatch):
    sample.graph("What is a stockout?")
    asked, send = [], MilvusLink.send
    monkeypatch.setattr(MilvusLink, "send", lambda self, how, **more: asked.append(how) or send(self, how, **more))
    monkeypatch.setattr(MilvusLink, "client", lambda _: asked.append("pymilvus"))
    for name in ("ping", "exists", "stamp", "counts"):
        monkeypatch.setattr(GraphIndex, name, lambda _, name=name: asked.append(name))
    assert sample.graph("How do distribution channels bear on margins, if at all?").edges
    assert set(asked) == {"Search"}


def test_many_chapters_are_matched_together_up_to_a_limit(sample):
    chapters = [f"Chapter {number}" for number in range(3, MAX_FILTER_VALUES + 3)]
    with sample.resources.catalog.snapshot() as tables:
        expected = resolve_scope(tables, Filters(chapters=chapters[:20]))
        assert expected.passages and resolve_scope(tables, Filters(chapters=chapters)) == expected
        with pytest.raises(InputError, match="the limit is 10,000"):
            resolve_scope(tables, Filters(chapters=[*chapters, "one more"]))
