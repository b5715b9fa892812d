"""Ranking 10,000 cited passages inside the real Milvus."""

import json
from types import SimpleNamespace

import numpy as np

from retrieval.answer.gathering import rank_cited
from retrieval.index.context import SearchContext
from retrieval.index.scope import Scope
from retrieval.providers.embedder import unit_rows
from retrieval.records.base import stable_id
from retrieval.stores.cache import Cache
from retrieval.stores.milvus import PASSAGES
from retrieval.stores.tables.passages import Placement
from tests.support import write_book

CITED = 10_000
GRPC_MESSAGE_BYTES = 4 * 1024**2


def test_the_best_of_ten_thousand_are_found_exactly(library, tmp_path):
    library.add(write_book(tmp_path / "a.md", "A", "One passage makes the collections."))
    connection, _ = library.resources.indexes.for_search()
    question = library.resources.configured_embedder().embed_queries(["tides"])[0]
    # Twice as many, so that the filter has to list the ids, and not the few others.
    ids, random = [stable_id(str(n)) for n in range(2 * CITED)], np.random.default_rng(0)
    noise = unit_rows(random.standard_normal((len(ids), len(question))))
    vectors = unit_rows(noise + random.uniform(0, 0.3, (len(ids), 1)) * question)
    blank = dict.fromkeys(PASSAGES.texts, "") | {field: {"word": 1.0} for field in PASSAGES.sparse}
    for start in range(0, len(ids), 2_000):
        rows = zip(ids[start : start + 2_000], vectors[start : start + 2_000].tolist(), strict=True)
        connection.vectors.insert(PASSAGES, [blank | {"id": id_, PASSAGES.dense: vector} for id_, vector in rows])
    connection.vectors.flush(PASSAGES)
    assert vectors[:CITED].nbytes > GRPC_MESSAGE_BYTES > len(json.dumps(ids[:CITED]))

    # This catalog has no vectors, so only Milvus can have ranked them.
    places = dict.fromkeys(ids, Placement("one document", ()))
    tables = SimpleNamespace(passages=SimpleNamespace(placements=lambda: places), cache=Cache())
    search = SearchContext(library.resources, tables, Scope(), connection, _vectors={"tides": question})
    similarity = dict(zip(ids, (vectors @ question).tolist(), strict=True))
    best_first = sorted(ids[:CITED], key=similarity.get, reverse=True)
    assert set(rank_cited(search, "tides", ids[:CITED])) == set(best_first[:120])
    far = [id_ for id_ in best_first if similarity[id_] < 0.19]
    assert set(rank_cited(search, "tides", [*best_first[:3], *far])) == set(best_first[:3])
