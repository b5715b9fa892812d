"""The reader's download, from a loopback server that stands where the hub would."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from retrieval.errors import ProviderError
from retrieval.providers import reader_files
from retrieval.providers.model_files import model_file
from retrieval.providers.reader import load_reader

MODEL = "google/flan-t5-small"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """Serves the real weights. `ranges` records where each request began."""
    weights = model_file(MODEL, "model.safetensors").read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
            server.ranges.append(start)
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(weights) - start))
            self.end_headers()
            self.wfile.write(weights[start:])

    def locate(fetch):
        fetch._size = len(weights)
        return f"http://127.0.0.1:{server.server_port}/weights", hashlib.sha256(weights).hexdigest()

    monkeypatch.setattr(reader_files, "built_models", lambda: tmp_path)
    monkeypatch.setattr(reader_files, "held_model_file", lambda *_: None)
    monkeypatch.setattr(reader_files, "_fetches", {})
    monkeypatch.setattr(reader_files._Fetch, "_locate", locate)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.ranges, server.weights = [], weights
        server.part = reader_files._Fetch(MODEL).folder.with_suffix(".part")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_resumes_shows_progress_and_leaves_only_the_converted_model(hub):
    hub.part.write_bytes(hub.weights[:50_000_000])
    stages = []
    reader = load_reader(MODEL, lambda *stage: stages.append(stage))
    assert (hub.ranges, hub.part.exists()) == ([50_000_000], False)
    assert ("Preparing the reader", 0, 1) in stages
    assert reader.read("Where was Ann born?", ["Ann was born in Trieste."], False).given[0].words == "Trieste"


def test_a_damaged_download_is_dropped(hub):
    hub.part.write_bytes(bytes(1_000))
    with pytest.raises(ProviderError, match="was damaged"):
        load_reader(MODEL)
    assert not hub.part.exists()


def test_a_model_of_another_family_is_refused_by_name(tmp_path, monkeypatch):
    monkeypatch.setattr(reader_files, "built_models", lambda: tmp_path / "built")
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        shutil.copy(model_file("cross-encoder/ms-marco-MiniLM-L6-v2", name), tmp_path / name)
    with pytest.raises(ProviderError, match=r"cannot be the reader.*not of the Flan-T5 family"):
        load_reader(str(tmp_path))
