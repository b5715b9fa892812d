"""Services' limits: the size of a context, quotas, and a hub that cannot be reached."""

import socket
from contextlib import closing
from types import SimpleNamespace

import huggingface_hub
import pytest
from huggingface_hub import constants

from retrieval.errors import ProviderError
from retrieval.ingest import embedding
from retrieval.providers import llm_tasks, model_files
from retrieval.providers.llm import make_llm
from retrieval.providers.remote import PromptTooLongError, prompt_tokens
from retrieval.providers.remote_embedders import make_remote_embedder
from retrieval.settings import Settings
from retrieval.stores.catalog import Catalog
from tests.llm_server import Reply, default_reply

LONG = "The harbour ships tea to Lisbon in 1,200 crates a week. " * 18
QUOTA = Reply(status=429, body='{"error": {"details": [{"retryDelay": "59s"}]}}')


@pytest.fixture
def small(server):
    return make_llm(server.settings("openai", llm_context=None))


def sent_tokens(request):
    return sum(prompt_tokens(message["content"]) for message in request.body["messages"])


@pytest.mark.parametrize(
    ("fields", "is_small"),
    [
        ({"openai_base_url": "http://localhost:11434/v1"}, True),
        ({"openai_base_url": "http://ollama:11434/v1"}, True),
        ({"openai_base_url": "http://localhost:11434/v1", "llm_context": 32_768}, False),
        ({}, False),
        ({"llm": "gemini"}, False),
    ],
)
def test_a_server_of_ones_own_is_taken_to_have_a_small_context(fields, is_small):
    assert (make_llm(Settings(**{"llm": "openai"} | fields)).room("", {}) < 4_096) == is_small


def test_a_prompt_that_cannot_fit_is_never_sent(server, small):
    with pytest.raises(PromptTooLongError, match=r"4,096.*HOPLIGHT_LLM_CONTEXT"):
        llm_tasks.suggest_grade(small, "Tea?", "", LONG * 20)
    with pytest.raises(PromptTooLongError):
        next(small.write("Answer.", {"text": LONG * 20}))
    assert server.requests == []


def test_lists_are_fitted_to_the_context(server, small):
    def respond(request):
        if "ratings" in request.fields:
            return {"ratings": [{"id": p["id"], "relevance": int(p["text"][0])} for p in request.data["passages"]]}
        return {"picks": [29, 1], "question": "Where does tea go?"}

    server.respond, texts = respond, [f"{number % 10} {LONG}" for number in range(30)]
    assert llm_tasks.rank_passages(small, "tea", texts) == [number % 10 / 10 for number in range(30)]
    assert llm_tasks.pick_facts(small, "tea", texts, 2) == [1]
    conversation = [{"role": "user", "content": text} for text in texts]
    llm_tasks.rewrite_question(small, "And tea?", conversation)
    kept = server.requests[-1].data["conversation"]
    assert 3 < len(kept) < 30 and kept == conversation[-len(kept) :]
    assert all(sent_tokens(request) + request.body["max_tokens"] <= 4_096 for request in server.requests)
    assert min(request.body["max_tokens"] for request in server.requests) > 900


@pytest.mark.parametrize(
    "words",
    [
        "request (9053 tokens) exceeds the available context size (4096 tokens), try increasing it",
        "This model's maximum context length is 8192 tokens.",
        "The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).",
    ],
)
def test_a_refusal_of_a_long_prompt_names_the_setting(server, llm, words):
    server.queue(Reply(words, status=400))
    with pytest.raises(PromptTooLongError, match=r"too long for its model.*HOPLIGHT_LLM_CONTEXT"):
        llm_tasks.decompose(llm, "Why?")


def test_gemini_gets_its_version_and_shortest_timeout_and_may_stop_short(server):
    server.queue(Reply("{", finish="continuation"))
    with pytest.raises(ProviderError, match="truncated"):
        llm_tasks.decompose(make_llm(server.settings("gemini", llm_timeout=8)), "Why?")
    [request] = server.requests
    assert (request.path.split("/")[1], request.headers["x-server-timeout"]) == ("v1beta", "10")


@pytest.mark.parametrize("a_minute", [100, 30])
def test_embedding_waits_out_a_quota_with_progress_and_keeps_each_reply(server, tmp_path, monkeypatch, a_minute):
    quota, stages, texts = SimpleNamespace(minute=a_minute, day=200), set(), [f"text {n}" for n in range(250)]

    def respond(request):
        if len(request.texts) > min(quota.minute, quota.day):
            return QUOTA
        quota.minute, quota.day = quota.minute - len(request.texts), quota.day - len(request.texts)
        return default_reply(request)

    server.respond = respond
    monkeypatch.setattr(embedding, "time", SimpleNamespace(sleep=lambda _: setattr(quota, "minute", a_minute)))
    embedder = make_remote_embedder(server.settings(embedder="gemini", embedding_dimension=8), None)
    with closing(Catalog(tmp_path / "catalog.sqlite")) as catalog:
        with pytest.raises(ProviderError, match=r"quota.*The 200 texts embedded so far are kept"):
            embedding.embed_missing(catalog, embedder, texts, lambda stage, *_: stages.add(stage))
        assert "Waiting for the embedder's quota (60 s)" in stages
        quota.day = 200
        assert embedding.embed_missing(catalog, embedder, texts, lambda *_: None) == set(texts[200:])


def test_offline_a_known_absence_needs_no_request_and_the_hub_is_tried_once(tmp_path, monkeypatch):
    model = tmp_path / "models--acme--embedder"
    for name, text in (("refs/main", "abc"), ("snapshots/abc/tokenizer.json", "{}"), (".no_exist/abc/model.onnx", "")):
        (model / name).parent.mkdir(parents=True)
        (model / name).write_text(text)
    asked = []
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(model_files, "_unreachable_since", None)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", pytest.fail)
    # Bound and not listening, so it refuses connections.
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{closed.getsockname()[1]}/file"
        monkeypatch.setattr(huggingface_hub, "hf_hub_url", lambda *file: asked.append(file) or address)
        assert model_files.optional_model_file("acme/embedder", "model.onnx") is None
        assert model_files.model_file("acme/embedder", "tokenizer.json").read_text() == "{}"
        assert asked == []
        for name in ("config.json", "vocab.json"):
            with pytest.raises(ProviderError, match=f"Could not download {name}"):
                model_files.model_file("acme/embedder", name)
    assert len(asked) == 1
