"""The command-line contract, through the installed command."""

import json

import ir_measures
import networkx as nx
import pytest

from tests.support import hoplight, write_book


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Kept open, so that each command attaches to running stores instead of starting them."""
    from retrieval import Library, Settings

    folder = tmp_path_factory.mktemp("contract")
    body = "# Chapter 1: Tides\nHeavy rainfall increases coastal erosion. Coastal erosion reduces farm land."
    write_book(folder / "files" / "tides.md", "Tides", body)
    long_text = " ".join(f"Lighthouse number {number} guides ships past a reef." for number in range(80))
    rows = [{"_id": "d1", "title": "Lights", "text": long_text}, {"_id": "d2", "title": "Lights", "text": "A lamp."}]
    (folder / "files" / "corpus.jsonl").write_text("\n".join(map(json.dumps, rows)))
    added = hoplight(folder, "add", folder / "files")
    assert (added.returncode, added.stdout.splitlines()[-1]) == (0, "3 added")
    with Library(settings=Settings(home=folder)) as library:
        library.search("tides")
        yield folder


def output(home, *arguments):
    done = hoplight(home, *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_list(home):
    listed = {(row["title"], row["author"], row["passages"] > 1) for row in output(home, "list", "--json")}
    assert listed == {("Tides", "Harbour Press", False), ("Lights", "", True), ("Lights", "", False)}


def test_search(home):
    flags = ["--book", "Tides", "--chapter", "chapter 1", "--author", "Harbour Press", "--top-k", "3", "--json"]
    (hit,) = output(home, "search", "-erosion", "--strategy", "keyword", *flags)
    assert {"id", "document_id", "content", "raw_score"} <= hit.keys()
    assert (hit["source"], hit["original_document"], hit["author"], hit["score"]) == (
        "Chapter 1: Tides",
        "Tides",
        "Harbour Press",
        1,
    )
    assert output(home, "search", "erosion", "--book", "tides", "--json") == []


def test_graph(home):
    trace = output(home, "graph", "How does heavy rainfall relate to farm land?", "--book", "Tides", "--json")
    fact = trace["facts"][0]
    assert (fact["kind"], fact["nodes"], fact["hops"]) == (
        "local",
        ["heavy rainfall", "coastal erosion", "farm land"],
        2,
    )
    assert {"id", "text", "ppr_score", "semantic_score"} <= fact.keys()
    assert {"source", "original_document", "author"} <= fact["sources"][0].keys()
    assert {"source", "target", "type", "description"} <= trace["edges"][0].keys()
    nodes = {node["id"]: node["heat"] for node in trace["nodes"]}
    assert all(nodes[seed["id"]] > 0 for seed in trace["seeds"])
    assert {edge[end] for edge in trace["edges"] for end in ("source", "target")} <= nodes.keys()


def test_export(home, tmp_path):
    assert hoplight(home, "export", tmp_path / "graph.graphml").returncode == 0
    assert "coastal erosion" in dict(nx.read_graphml(tmp_path / "graph.graphml").nodes(data="name")).values()


def test_run_gives_one_row_a_document_that_ir_measures_reads(home, tmp_path):
    queries = tmp_path / "queries.jsonl"
    queries.write_text('{"_id": "q1", "text": "lighthouse reef"}\r\n\r\n{"_id": 2, "text": "lamp"}\r\n', "utf-16")
    rows = list(ir_measures.read_trec_run(hoplight(home, "run", queries, "--top-k", "3").stdout))
    first = [row for row in rows if row.query_id == "q1"]
    assert [row.doc_id for row in first].count("d1") == 1
    assert first[0].doc_id == "d1"
    assert first[0].score > first[1].score > first[2].score
    lines = [json.loads(line) for line in hoplight(home, "run", queries, "--json").stdout.splitlines()]
    assert [(line["query_id"], line["hits"][0]["external_id"]) for line in lines] == [("q1", "d1"), ("2", "d2")]


def test_a_library_that_does_not_exist_is_empty_and_stays_absent(home):
    assert output(home, "--library", "typo", "list", "--json") == []
    assert output(home, "search", "tides", "--library", "typo", "--json") == []
    assert output(home, "graph", "tides", "--library", "typo", "--json")["facts"] == []
    assert not (home / "typo").exists()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "missing.md"], "missing.md"),
        (["remove", "Lights"], "2 documents are called 'Lights'"),
        (["remove", "Nothing"], "No document"),
        (["search", ""], "empty"),
        (["search", "tides", "--top-k", "0"], "top_k"),
        (["search", "tides", "--after", "soon"], "created_after"),
        (["search", "tides", "--strategy", "best"], "--strategy"),
        (["list", "--library", "../elsewhere"], "cannot name a library"),
        (["run", "missing.jsonl"], "missing.jsonl"),
        (["export", "no/such/folder.graphml"], "Cannot write"),
    ],
)
def test_a_failure_names_its_cause_without_a_traceback(home, arguments, cause):
    done = hoplight(home, *arguments)
    assert (done.returncode != 0, done.stdout) == (True, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_a_bad_query_line_is_reported_before_anything_is_ranked(home, tmp_path):
    (tmp_path / "q.jsonl").write_text('{"_id": "1", "text": "tides"}\n{"_id": "2"}\n')
    done = hoplight(home, "run", tmp_path / "q.jsonl")
    assert (done.returncode, done.stdout) == (1, "")
    assert "line 2" in done.stderr
