"""The API, through `hoplight serve`."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import copy_home, free_port, hoplight, serving_api, write_book

QUESTION = "How do stockouts affect customer lifetime value?"
ROUTES = ("/search", "/graph", "/query", "/query/data", "/query/stream")


def printed(sample, *arguments):
    done = hoplight(sample.resources.settings.home, *arguments, "--json", "--library", sample.name)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_search_answers_as_the_command_does(api, sample):
    asked = {"query": QUESTION, "strategy": "keyword", "top_k": 3, "filters": {"books": "Pricing and Channels"}}
    hits = api.post("/search", json=asked).json()
    flags = ["--strategy", "keyword", "--top-k", "3", "--book", "Pricing and Channels"]
    assert hits == printed(sample, "search", QUESTION, *flags)
    assert len(hits) == 3


def test_graph_answers_as_the_command_does(api, sample):
    trace = api.post("/graph", json={"query": QUESTION, "max_facts": 2}).json()
    assert trace | {"timings": {}} == printed(sample, "graph", QUESTION, "--max-facts", "2") | {"timings": {}}
    assert len(trace["facts"]) == 2


def test_a_trace_comes_compressed_to_another_machine_and_can_leave_out_its_subgraph(api):
    assert "Content-Encoding" not in api.post("/graph", json={"query": QUESTION}).headers
    whole = api.post("/graph", json={"query": QUESTION}, headers={"X-Forwarded-For": "192.0.2.1"})
    assert (whole.headers["Content-Encoding"], whole.num_bytes_downloaded < len(whole.content) / 3) == ("gzip", True)
    trace, brief = whole.json(), api.post("/graph", json={"query": QUESTION, "include_subgraph": False}).json()
    assert trace.keys() - brief.keys() == {"nodes", "passages", "edges", "mentions"}
    assert (brief["paths"], brief["facts"]) == (trace["paths"], trace["facts"])
    assert brief["facts"]


def test_no_match_is_an_empty_result_with_its_reason(api):
    response = api.post("/search", json={"query": "price", "filters": {"authors": ["Nobody"]}})
    assert (response.status_code, response.json()) == (200, [])
    assert json.loads(response.headers["X-Hoplight-Notices"]) == ["No passage passes the filter on authors."]


def test_clients_at_once_each_get_their_own_filter(api, sample):
    def books_found(title):
        hits = api.post("/search", json={"query": "customers", "filters": {"books": [title]}}).json()
        return {hit["original_document"] for hit in hits}

    titles = [document.title for document in sample.documents()] * 6
    with ThreadPoolExecutor(len(titles)) as threads:
        assert list(threads.map(books_found, titles)) == [{title} for title in titles]


@pytest.mark.parametrize(
    ("route", "body", "field"),
    [
        *((route, "{}", "query") for route in ROUTES),
        *((route, '{"query": " \\n"}', "query") for route in ROUTES),
        pytest.param("/search", json.dumps({"query": "a" * 10_001}), "query", id="long"),
        ("/search", '{"query": "a", "top_k": 0}', "top_k"),
        ("/search", '{"query": "a", "damping": NaN}', "damping"),
        ("/search", '{"query": "a", "topk": 3}', "topk"),
        ("/search", '{"query": "\\ud800"}', "query"),
        ("/graph", '{"query": "a", "filters": {"created_after": "soon"}}', "created_after"),
        ("/query", '{"query": "a", "mode": "deep"}', "mode"),
        ("/query", '{"query": "a", "conversation_history": [{"role": "user"}]}', "content"),
        ("/query/data", '{"query": "a", "filters": {"book": "b"}}', "book"),
    ],
)
def test_bad_input_names_its_field(api, route, body, field):
    response = api.post(route, content=body, headers={"Content-Type": "application/json"})
    assert response.status_code == 422
    assert [problem["loc"][-1] for problem in response.json()["detail"]] == [field]


@pytest.mark.parametrize(
    ("body", "status"), [(b"{", 422), (b"\xff\xfe\xfd", 400), (b" " * 3_000_000, 413)], ids=range(3)
)
def test_a_body_that_cannot_be_read_is_refused(api, body, status):
    # With its length given, and in chunks.
    for content in (body, iter([body])):
        response = api.post("/search", content=content, headers={"Content-Type": "application/json"})
        assert (response.status_code, bool(response.json()["detail"])) == (status, True)
        assert ("limit of 2 MB" in response.text) == (status == 413)


def test_a_store_that_is_down_gives_503_without_its_password(sample_home, tmp_path):
    home = copy_home(sample_home, tmp_path)
    env = {"HOPLIGHT_FALKORDB_URL": f"redis://:open-sesame@127.0.0.1:{free_port()}"}
    with serving_api(home, "--library", "sample", env=env) as api:
        assert api.post("/search", json={"query": QUESTION}).json()
        responses = [api.post(route, json={"query": QUESTION}) for route in ROUTES[1:]]
        health = api.get("/health")
    assert {response.status_code for response in (*responses, health)} == {503}
    assert all("FalkorDB" in response.json()["detail"] for response in responses)
    assert "127.0.0.1" not in health.text
    assert "open-sesame" not in "".join(r.text for r in responses) + (tmp_path / "api.log").read_text()


def test_an_empty_library_answers_and_later_shows_what_is_added(tmp_path):
    with serving_api(tmp_path / "home") as api:
        assert api.get("/health").json() == {"status": "healthy"}
        assert [api.post(route, json={"query": "tides"}).status_code for route in ROUTES] == [200] * len(ROUTES)
        assert api.post("/search", json={"query": "tides"}).json() == []
        hoplight(tmp_path / "home", "add", write_book(tmp_path / "tides.md", "Tides", "The moon causes the tides."))
        assert [hit["original_document"] for hit in api.post("/search", json={"query": "tides"}).json()] == ["Tides"]


def test_a_port_in_use_is_named(api, tmp_path):
    done = hoplight(tmp_path, "serve", "--port", api.base_url.port)
    assert (done.returncode, f"port {api.base_url.port}" in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_ground_answers_as_the_command_does_and_only_for_a_known_name(tmp_path):
    sheet, home = tmp_path / "ships.csv", tmp_path / "home"
    sheet.write_text("name,port\nAurora,Lisbon\nBorealis,Oslo\n")
    question = "Which ships sail from lisbon?"
    with serving_api(home, "--database", f"ships={sheet}") as api:
        grounded = api.post("/ground", json={"query": question}).json()
        for address in (str(sheet), f"sqlite:///{sheet}", "../ships.csv"):
            refused = api.post("/ground", json={"question": question, "database": address})
            assert (refused.status_code, "no database of that name" in refused.text) == (400, True)
    assert grounded["values"][0]["value"] == "Lisbon"
    command = json.loads(hoplight(home, "ground", sheet, question, "--json").stdout)
    varying = {"seconds": 0, "reused": False}
    assert grounded | varying == command | varying
