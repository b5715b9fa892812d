"""Notices are strings to programs, and keep their kind through records and the catalog."""

import json
import pickle
import sqlite3
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

from retrieval.records.notices import Notice
from retrieval.records.search import SearchResult
from retrieval.stores.catalog import Catalog

WEAK = Notice("Even the best match is weak (similarity 0.12).", "weak match", "Even the best match is weak")


def test_a_record_keeps_the_kind_and_writes_only_the_text():
    result = SearchResult(query="tea", strategy="keyword", notices=(WEAK, "Milvus (embedded) is out of date."))
    for copy in (result, result.model_copy(deep=True), pickle.loads(pickle.dumps(result))):
        assert [(notice.kind, notice.gist) for notice in copy.notices] == [
            ("weak match", "Even the best match is weak"),
            ("remark", "Milvus (embedded) is out of date."),
        ]
    assert json.loads(result.model_dump_json())["notices"] == [WEAK, "Milvus (embedded) is out of date."]
    assert SearchResult.model_json_schema()["properties"]["notices"]["items"] == {"type": "string"}


def test_warnings_that_a_release_stored_gain_their_kind(tmp_path):
    stored = ["Its title was cut.", "This document is in German, and the default embedder is made for English."]
    with ZipFile(Path(__file__).parents[1] / "fixtures" / "format-2.hoplight") as backup:
        path = Path(backup.extract("catalog.sqlite", tmp_path))
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE documents SET warnings = ?", (json.dumps(stored),))
    with closing(Catalog(path)) as catalog, catalog.writing() as tables:
        first = next(iter(tables.documents.all()))
        tables.documents.put(tables.documents.stored(first), (0, 0, 0), None)
        for document_id, document in tables.documents.all().items():
            assert list(document.warnings) == stored
            assert [warning.kind for warning in tables.documents.stored(document_id).warnings] == ["remark", "embedder"]
