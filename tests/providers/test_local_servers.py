"""Extraction, answers and grading against a real Ollama and llama.cpp.

The model is far too small to be right. These check what a stand-in cannot: that a real server takes the requests, reads
each prompt whole, and that whatever comes back is used or refused in words.
"""

import os
import shutil
import subprocess

import httpx2
import pytest

from retrieval.providers import llm_tasks
from retrieval.providers.llm import make_llm
from retrieval.providers.openai_compatible import OpenAiService
from retrieval.providers.remote import PromptTooLongError, UnusableReplyError, prompt_tokens
from retrieval.settings import Settings
from retrieval.workbench import Workbench
from tests.stores.processes import wait_until
from tests.support import free_port, serving, write_book

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SENTENCE = "Acme buys tea from Harbour Mills."

pytestmark = pytest.mark.skipif(
    not shutil.which("ollama"), reason="Ollama is not installed; it also converts the model"
)


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """Its port, and the model's file."""
    from huggingface_hub import hf_hub_download

    folder, port = tmp_path_factory.mktemp("ollama"), free_port()
    for name in ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"):
        shutil.copy(hf_hub_download(MODEL, name), folder / name)
    (folder / "Modelfile").write_text("FROM .\nPARAMETER temperature 0\nPARAMETER num_thread 1\n")
    env = {"HOME": str(folder), "OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_MODELS": str(folder / "models")}
    with serving(["ollama", "serve"], port, folder, env | {"OLLAMA_NO_CLOUD": "1"}) as server:
        subprocess.run(["ollama", "create", "tiny"], cwd=folder, env=os.environ | env, check=True, capture_output=True)
        greeting = {"model": "tiny", "prompt": "Hello", "stream": False, "options": {"num_predict": 1}}
        tried = httpx2.post(f"http://127.0.0.1:{port}/api/generate", json=greeting, trust_env=False, timeout=300)
        if tried.is_error:
            pytest.skip(f"This Ollama cannot run a model at all: {tried.text}")
        shown = httpx2.post(f"http://127.0.0.1:{port}/api/show", json={"model": "tiny"}, trust_env=False).json()
        yield port, next(line[5:] for line in shown["modelfile"].splitlines() if line.startswith("FROM "))
        # Killed, it would leave the process that runs the model.
        server.terminate()
        server.wait(60)


def settings_for(port, **more):
    address = f"http://127.0.0.1:{port}/v1"
    return Settings(llm="openai", openai_base_url=address, openai_model="tiny", llm_timeout=600, **more)


def test_ollama_extracts_answers_and_grades(ollama, tmp_path, monkeypatch):
    estimated, asked_for, complete = [], set(), OpenAiService._complete

    def compared(self, client, model, instructions, message, schema):
        asked_for.add(schema.__name__)
        reply = complete(self, client, model, instructions, message, schema)
        estimated.append((prompt_tokens(instructions + message), reply.usage.prompt_tokens))
        return reply

    monkeypatch.setattr(OpenAiService, "_complete", compared)
    # It seldom stops by itself.
    monkeypatch.setattr(OpenAiService, "_reply_limit", lambda *_: 60)
    settings = settings_for(ollama[0], home=tmp_path, extractor="llm")
    with Workbench("default", settings) as library:
        (outcome,) = library.add(write_book(tmp_path / "a.md", "Tea", SENTENCE))
        answer = library.ask("What does Acme buy?")
    assert (outcome.status, answer.references[0].content) == ("added", SENTENCE)
    assert answer.written
    # Whether the LLM read the step or the local reader took over, only the passage's own words get through.
    assert answer.short_answer is None or answer.short_answer in SENTENCE
    assert {"Queries", "Extract"} <= asked_for
    remarks = " ".join([*outcome.warnings, *answer.notices])
    assert not any(fault in remarks for fault in ("answered with error", "too long", "timed out", "its SDK"))
    try:
        assert llm_tasks.suggest_grade(make_llm(settings), "What does Acme buy?", "", SENTENCE)[0] in range(4)
    except UnusableReplyError as error:
        assert "truncated" in str(error) or "gave the grade" in str(error)
    assert len(estimated) >= 2
    assert all(read > 0.7 * sent for sent, read in estimated)


@pytest.mark.skipif(not shutil.which("llama-server"), reason="llama.cpp is not installed")
def test_llama_cpp_counts_no_more_than_estimated_and_its_refusal_is_explained(ollama):
    port = free_port()
    command = ["llama-server", "--model", ollama[1], "--port", str(port), "--ctx-size", "1024", "--threads", "1"]
    with serving(command, port, None), httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False) as server:
        wait_until(lambda: server.get("/health").status_code == 200)
        for text in (
            SENTENCE * 20,
            "Revenue rose 12.5% to $1,204,331 in 2023.",
            "市场细分决定价格。",
            "Größere Märkte",
        ):
            assert len(server.post("/tokenize", json={"content": text}).json()["tokens"]) <= 1.25 * prompt_tokens(text)
        with pytest.raises(PromptTooLongError, match="refused a prompt as too long"):
            llm_tasks.suggest_grade(make_llm(settings_for(port)), "Tea?", "", SENTENCE * 200)
