"""A table's rows past the stated limit are searched, at a fraction of the cost, and are not in the graph."""

import pytest

from retrieval import limits
from retrieval.errors import InputError
from retrieval.ingest.chunking import embedding_text, split_into_chunks
from tests.extraction.helpers import extract

ORDERS = "Order,Buyer,Sum\nA-1,Norvale Freight,40\nA-2,Eskdale Glass,75\nA-3,Tessaly Marine,12"


def test_rows_past_the_limit_keep_their_text_and_leave_the_graph(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_GRAPH_ROWS", 2)
    document = read("orders.csv", ORDERS)
    chunks = split_into_chunks(document, lambda text: len(text.split()), 9)
    assert chunks[2].content == "order: A-3; buyer: Tessaly Marine; sum: 12"
    assert embedding_text("orders", chunks[2]) == "orders\nTessaly Marine"
    names = [[mention.name for mention in each.mentions] for each in extract("orders", chunks)]
    assert ("Eskdale Glass" in names[1], names[2]) == (True, [])
    assert "first 2 rows" in document.warnings[0]


def test_a_table_of_too_many_rows_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TABLE_ROWS", 2)
    with pytest.raises(InputError, match="3 rows, over the limit of 2"):
        read("orders.csv", ORDERS)
