"""The /query routes, read as a client written for LightRAG reads them."""

import json

import pytest

from tests.llm_server import KEY, Reply, llm_server
from tests.support import serving_api

QUESTION = "How do stockouts affect customer lifetime value?"
WRITTEN = "Stockouts increase churn [1]. Churn lowers lifetime value [2]."


def lines(api, **fields):
    response = api.post("/query/stream", json={"query": QUESTION, **fields})
    assert (response.status_code, response.headers["Content-Type"]) == (200, "application/x-ndjson")
    return [json.loads(line) for line in response.text.splitlines()]


def test_with_no_llm_the_answer_is_quoted_from_its_references(api, sample):
    body = api.post("/query", json={"query": QUESTION, "include_chunk_content": True}).json()
    answer = sample.ask(QUESTION)
    assert (body["response"], body["llm_generated"]) == (answer.response, False)
    assert [(cited["reference_id"], cited["id"], cited["content"]) for cited in body["references"]] == [
        (str(passage.number), passage.id, [passage.content]) for passage in answer.references
    ]
    assert "pricing-and-channels.md" in {cited["file_path"] for cited in body["references"]}
    assert api.post("/query", json={"query": QUESTION, "include_references": False}).json()["references"] is None
    (line,) = lines(api, include_chunk_content=True)
    assert line | {"response_time": body["response_time"]} == {name: v for name, v in body.items() if v is not None}


def test_nulls_and_fields_of_other_versions_are_taken(api):
    nulls = dict.fromkeys(["top_k", "max_total_tokens", "conversation_history", "user_prompt", "only_need_context"])
    body = api.post("/query", json={"query": QUESTION, "history_turns": 3, "hl_keywords": [], **nulls}).json()
    assert body["references"]
    assert body["notices"] == ["Ignored, as unknown: 'history_turns'."]


@pytest.mark.parametrize("wish", ["only_need_context", "only_need_prompt"])
def test_the_context_or_prompt_alone_comes_with_its_passages(api, wish):
    body = api.post("/query", json={"query": QUESTION, "chunk_top_k": 7, wish: True}).json()
    assert [cited["reference_id"] for cited in body["references"]] == list("1234567")
    assert "Stockouts increase customer churn" in body["response"]
    assert (QUESTION in body["response"]) == (wish == "only_need_prompt")


def test_data_has_rows_that_point_at_real_passages_within_the_filters(api, sample):
    asked = {
        "hl_keywords": ["customer loss"],
        "ll_keywords": ["stockout"],
        "filters": {"books": "Pricing and Channels"},
    }
    body = api.post("/query/data", json={"query": QUESTION, **asked}).json()
    data, metadata = body["data"], body["metadata"]
    assert (body["status"], metadata["query_mode"]) == ("success", "mix")
    assert metadata["keywords"] == {"high_level": ["customer loss"], "low_level": ["stockout"]}
    assert metadata["processing_info"]["final_chunks_count"] == len(data["chunks"]) > 0
    assert "stockout" in {entity["entity_name"] for entity in data["entities"]}
    assert ("stockout", "increases", "customer churn") in {
        (row["src_id"], row["keywords"], row["tgt_id"]) for row in data["relationships"]
    }
    assert {row["file_path"] for kind in ("relationships", "chunks") for row in data[kind]} == {
        "pricing-and-channels.md"
    }
    passages = sample.browse.passages([chunk["chunk_id"] for chunk in data["chunks"]])
    assert all(chunk["content"] == passages[chunk["chunk_id"]].content for chunk in data["chunks"])
    numbered = {chunk["reference_id"]: chunk["chunk_id"] for chunk in data["chunks"]}
    assert all(
        numbered[row["reference_id"]] == row["source_id"] for row in data["relationships"] if row["reference_id"]
    )


def test_the_mode_and_the_budgets_are_obeyed(api):
    def data(**fields):
        return api.post("/query/data", json={"query": QUESTION, **fields}).json()["data"]

    assert data(mode="naive")["entities"] == []
    assert 0 < len(data(max_entity_tokens=100)["entities"]) < len(data()["entities"])
    assert 0 < len(data(max_total_tokens=1_000)["chunks"]) < len(data()["chunks"])
    assert api.post("/query", json={"query": QUESTION, "mode": "bypass"}).status_code == 400


@pytest.fixture(scope="module")
def llm():
    with llm_server() as server:
        yield server


@pytest.fixture(scope="module")
def writing(llm, sample):
    """The API with an LLM, which writes whatever `writing.reply` holds and fails its other steps."""
    with serving_api(sample.resources.settings.home, "--library", sample.name, env=llm.environment("openai")) as api:
        llm.respond = lambda request: api.reply if request.is_stream else Reply("No such step", status=400)
        yield api


def test_an_llm_s_answer_streams_after_its_references(writing, llm):
    writing.reply = Reply(WRITTEN)
    history = [{"role": "user", "content": "What is a stockout?"}, {"role": "assistant", "content": "An empty shelf."}]
    first, *rest = lines(writing, conversation_history=history, response_type="Bullet Points")
    assert list(first) == ["references"]
    assert {type(value) for cited in first["references"] for value in cited.values()} == {str}
    pieces = [line["response"] for line in rest if "response" in line]
    assert ("".join(pieces), len(pieces) > 1) == (WRITTEN, True)
    assert llm.requests[-1].data["format"] == "Bullet Points"
    assert "An empty shelf." in json.dumps(llm.requests[-1].data["conversation"])

    (whole,) = lines(writing, stream=False)
    assert (whole["response"], whole["llm_generated"]) == (WRITTEN, True)
    first, *_, last = lines(writing, include_progress=True)
    assert (list(first), list(last)) == (["progress"], ["response_time"])


def test_a_stream_that_is_cut_still_brings_the_evidence_and_says_so(writing):
    writing.reply = Reply(WRITTEN, finish="cut")
    received = lines(writing)
    assert "Stockouts increase customer churn" in "".join(line.get("response", "") for line in received)
    assert any("did not finish" in notice for notice in received[-1]["notices"])


def test_an_llm_that_alone_could_answer_fails_as_a_gateway_without_its_key(writing, sample):
    writing.reply = Reply(f"API key not valid: {KEY}", status=401)
    response = writing.post("/query", json={"query": QUESTION, "mode": "bypass"})
    error = lines(writing, mode="bypass")[-1]["error"]
    assert (response.status_code, response.json()["detail"]) == (502, error)
    assert KEY not in error + sample.resources.settings.home.with_name("api.log").read_text()
