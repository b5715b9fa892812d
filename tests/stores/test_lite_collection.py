"""The quick search over Milvus Lite's segments gives what Milvus Lite's own search gives."""

import json
import random

import pytest

from retrieval.stores.milvus_client import import_pymilvus

IDS = [f"{number:04x}" for number in range(120)]


@pytest.fixture
def collection(tmp_path):
    import_pymilvus()
    from milvus_lite.schema.types import CollectionSchema, DataType, FieldSchema

    from retrieval.stores.lite_collection import QuickCollection

    fields = [
        FieldSchema("id", DataType.VARCHAR, is_primary=True, max_length=8),
        FieldSchema("dense", DataType.FLOAT_VECTOR, dim=6),
        FieldSchema("sparse", DataType.SPARSE_FLOAT_VECTOR),
    ]
    opened = QuickCollection("rows", str(tmp_path), CollectionSchema(fields))
    opened.create_index("dense", {"index_type": "FLAT", "metric_type": "IP"})
    opened.create_index("sparse", {"index_type": "SPARSE_INVERTED_INDEX", "metric_type": "IP"})
    opened.load()
    yield opened
    opened.close()


def vectors(chance):
    sparse = {dimension: chance.random() + 0.01 for dimension in chance.sample(range(1, 12), 3)}
    return {"dense": [chance.uniform(-1, 1) for _ in range(6)], "sparse": sparse}


def search(engine, collection, field, queries, expression=None):
    options = {"metric_type": "IP", "anns_field": field, "expr": expression, "output_fields": ["id"]}
    found = engine.search(collection, [query[field] for query in queries], top_k=15, **options)
    return [[(hit["id"], pytest.approx(hit["distance"], abs=1e-5)) for hit in hits] for hits in found]


def test_they_agree_through_rewrites_deletions_and_compactions(collection, monkeypatch):
    monkeypatch.setattr("retrieval.stores.lite_segments._ROWS_A_THREAD", 25)
    chance, (quick, own, _) = random.Random(0), type(collection).__mro__
    held = set()
    for round_ in range(10):
        deleted, written = chance.sample(IDS, 25), chance.sample(IDS, 0 if round_ == 5 else 40)
        collection.delete(deleted)
        if written:
            collection.insert([{"id": id_, **vectors(chance)} for id_ in written])
        held, asked = held.difference(deleted).union(written), chance.sample(IDS, 60)
        for _ in ("unflushed", "flushed"):
            rows = collection.query(f"id in {json.dumps(asked)}", output_fields=["id"])
            assert sorted(row["id"] for row in rows) == sorted(held.intersection(asked))
            collection.flush()
        assert collection.num_entities == len(held)
        queries, some = [vectors(chance) for _ in range(3)], json.dumps(chance.sample(IDS, 20))
        either = f"(id in {some} or id in {json.dumps(asked)})"
        for expression in (None, f"id in {some}", f"id not in {some}", either, f"{either} and id not in {some}"):
            for field in ("dense", "sparse"):
                found = search(quick, collection, field, queries, expression)
                expected = search(own, collection, field, queries, expression)
                assert [[(id_, score.expected) for id_, score in hits] for hits in found] == expected
                assert any(found)


def test_a_change_is_seen_only_once_it_is_flushed(collection):
    chance = random.Random(0)
    collection.insert([{"id": "old", **vectors(chance)}])
    collection.flush()
    collection.delete(["old"])
    collection.insert([{"id": "new", **vectors(chance)}])

    def found():
        return [id_ for id_, _ in search(type(collection), collection, "dense", [vectors(chance)])[0]]

    assert found() == ["old"]
    collection.flush()
    assert found() == ["new"]
