import copy
import json
import pickle

import pytest
from pydantic import TypeAdapter

from retrieval import Filters, GraphOptions, GraphTrace
from retrieval.records.graph import Edge

UNREAD = GraphOptions(answer=False)
LINK = "How do stockouts affect customer churn?"


@pytest.mark.parametrize("question", [LINK, "What is “brand” loyalty, {really} 100%?", "zzzz qqqq"])
def test_the_json_written_from_columns_is_what_pydantic_writes_from_records(sample, question):
    trace = sample.graph(question, options=UNREAD)
    written = trace.model_dump_json()
    assert written == TypeAdapter(GraphTrace).dump_json(trace).decode()
    made = GraphTrace.model_validate_json(written)
    assert isinstance(made.edges, tuple)
    assert made == trace and trace == made
    assert made.model_dump() == trace.model_dump()
    assert made.model_dump_json() == written


def test_fields_can_be_left_out_at_any_depth(sample):
    trace = sample.graph(LINK, options=UNREAD)
    assert json.loads(trace.to_json(without={"edges"})) == trace.model_dump(mode="json", exclude={"edges"})
    assert trace.model_dump(include={"nodes": {0: {"name"}}}) == {"nodes": ({"name": trace.nodes[0].name},)}


def test_the_sub_graph_reads_like_tuples(sample):
    trace = sample.graph(LINK, options=UNREAD)
    nodes = tuple(trace.nodes)
    assert len(nodes) == len(trace.nodes) > 3
    assert trace.nodes == nodes and nodes == trace.nodes and trace.nodes != nodes[1:]
    assert (trace.nodes[-1], trace.nodes[:2], hash(trace.nodes)) == (nodes[-1], nodes[:2], hash(nodes))
    assert trace.nodes + trace.passages == nodes + trace.passages == (*nodes, *trace.passages)
    assert pickle.loads(pickle.dumps(trace)) == copy.deepcopy(trace) == trace


def test_a_search_and_its_json_make_no_record_for_an_edge_that_is_on_no_path(sample, monkeypatch):
    made, make = [], Edge.model_validate
    monkeypatch.setattr(Edge, "model_validate", lambda fields: made.append(fields["id"]) or make(fields))
    trace = sample.graph("Why do customers stay with a brand?", options=UNREAD)
    trace.model_dump_json()
    assert 0 < len(set(made)) < len(trace.edges) / 4
    assert len({edge.id for edge in trace.edges} & set(made)) > len(trace.edges) / 2


def test_a_trace_says_what_its_search_saw_and_a_later_one_what_is_left(own_sample):
    unread = own_sample.graph(LINK, options=UNREAD)
    seen = own_sample.graph(LINK, options=UNREAD.model_copy(update={"max_facts": 9})).model_dump()
    removed = seen["passages"][0]["citation"]["document_id"]
    own_sample.curate.rename(seen["nodes"][0]["id"], "Another name")
    own_sample.remove(removed)
    assert removed not in own_sample.graph(LINK, options=UNREAD).model_dump_json()
    own_sample.close()
    for field in ("nodes", "passages", "edges", "mentions"):
        assert unread.model_dump()[field] == seen[field]


def test_a_filtered_trace_has_nothing_that_a_wider_search_left_behind(sample):
    sample.graph(LINK, options=UNREAD).model_dump_json()
    kept, *others = sample.documents()
    written = sample.graph(LINK, Filters(books=(kept.id,)), UNREAD).model_dump_json()
    assert kept.id in written
    assert not any(other.id in written for other in others)


@pytest.mark.parametrize(
    ("question", "is_wanted"),
    [(LINK, True), ("stockouts and customer churn", True), ("Explain stockouts and customer churn to a child", False)],
)
def test_links_are_looked_for_only_when_wanted(sample, question, is_wanted):
    trace = sample.graph(question, options=UNREAD)
    assert sum(seed.reason == "named" for seed in trace.seeds) > 1
    assert any(path.connects_named for path in trace.paths) == is_wanted
