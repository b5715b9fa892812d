import socket

import pytest
import redis

from retrieval.errors import InputError, StoreError
from retrieval.ingest.importers import read_running_pair
from tests.importers.conftest import SAMPLES
from tests.importers.indexes import GLOW, RADIUM, mentions, relations


def test_a_running_pair_is_read_whole_and_left_unchanged(pair):
    with redis.Redis.from_url(pair.falkordb_url) as server:
        changes = server.info()["rdb_changes_since_last_save"]
        book, unsourced = read_running_pair(pair.milvus_url, None, pair.falkordb_url).documents
        assert server.info()["rdb_changes_since_last_save"] == changes
    assert (book.document.metadata.title, book.document.metadata.authors) == ("Radium's story", ("Acme, Inc.",))
    assert [(block.headings, block.page, block.text) for block in book.document.blocks] == [
        (("Chapter 2", "Paris"), 3, RADIUM),
        (("Chapter 10",), 12, GLOW),
    ]
    assert relations(book)[0] == [("marie curie", "DISCOVERED", "radium", "Curie discovered it.")]
    assert (book.extractions[0].relations[0].directed, book.extractions[0].relations[0].phrase) == (True, "discovered")
    assert [mention.type for mention in book.extractions[0].mentions] == ["Person", "Element"]
    assert mentions(book)[0]["Marie Curie"] == "A physicist."
    assert len(relations(book)[1]) == SAMPLES
    assert relations(unsourced) == [[("marie curie", "NAMED", "radium", "She named it.")]]


def test_an_unknown_graph_lists_those_that_exist(pair):
    with pytest.raises(InputError, match=r'no graph "other".*knowledge'):
        read_running_pair(pair.milvus_url, None, pair.falkordb_url, "other")


def test_a_wrong_password_is_not_repeated(pair):
    with pytest.raises(StoreError, match="password") as raised:
        read_running_pair(pair.milvus_url, None, pair.falkordb_url.replace("sesame", "guess"))
    assert "guess" not in str(raised.value)


def test_milvus_is_down(pair):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        with pytest.raises(StoreError, match=r"Milvus at 127\.0\.0\.1"):
            read_running_pair(f"http://127.0.0.1:{unserved.getsockname()[1]}", None, pair.falkordb_url)


def test_a_path_is_not_a_milvus_url(pair, tmp_path):
    with pytest.raises(InputError, match="must start with http"):
        read_running_pair(str(tmp_path / "new.db"), None, pair.falkordb_url)
