import json

import numpy as np
import onnxruntime
import pytest
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from retrieval.errors import ProviderError
from retrieval.providers.bert_onnx import bert_encoder_file
from retrieval.providers.cross_encoder import load_cross_encoder
from retrieval.providers.model_files import model_file

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
QUERY = "How many people live in Berlin?"
ANSWER = "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers."
PUBLISHED_SCORE = 8.607
OTHERS = ["Berlin is well known for its museums.", "Bread needs flour, water and time. " * 300]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A model folder with the real config and tokeniser, no weights yet, and a cache of its own."""
    for name in ("config.json", "tokenizer.json"):
        (tmp_path / name).write_bytes(model_file(MODEL, name).read_bytes())
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path


def test_scores_match_the_published_model():
    off_topic, answer, on_topic = load_cross_encoder(MODEL).score(QUERY, [OTHERS[1], ANSWER, OTHERS[0]])
    assert answer == pytest.approx(PUBLISHED_SCORE, abs=0.1)
    assert answer > 0 > on_topic > off_topic


def test_a_score_does_not_depend_on_the_other_passages():
    reranker = load_cross_encoder(MODEL)
    together = reranker.score(QUERY, [ANSWER, *OTHERS, ANSWER])
    assert together[0] == together[3] == reranker.score(QUERY, [ANSWER])[0]


def test_any_text_gets_a_score():
    reranker = load_cross_encoder(MODEL)
    assert reranker.score(QUERY, []).shape == (0,)
    scores = reranker.score("why " * 2000, ["", "市场\ud800\0"])
    assert scores.dtype == np.float32 and np.isfinite(scores).all()


def test_the_encoder_gives_the_published_score_whatever_the_padding(folder):
    """The reranker's own head, applied here to the encoder's first token, must give its score."""
    (folder / "model.safetensors").symlink_to(model_file(MODEL, "model.safetensors"))
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.enable_padding()
    batch = tokenizer.encode_batch([(QUERY, ANSWER), (QUERY, ANSWER * 3)])
    fields = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}
    inputs = {name: np.array([getattr(pair, field) for pair in batch]) for name, field in fields.items()}
    path = bert_encoder_file(str(folder))
    [hidden] = onnxruntime.InferenceSession(str(path)).run(["last_hidden_state"], inputs)

    weights = load_file(folder / "model.safetensors")
    pooled = np.tanh(weights["bert.pooler.dense.weight"] @ hidden[0, 0] + weights["bert.pooler.dense.bias"])
    score = weights["classifier.weight"] @ pooled + weights["classifier.bias"]
    assert score.item() == pytest.approx(PUBLISHED_SCORE, abs=0.002)

    built = path.stat().st_mtime_ns
    assert bert_encoder_file(str(folder)).stat().st_mtime_ns == built
    assert list(path.parent.iterdir()) == [path]


def test_an_unfit_model_is_refused_with_the_cause(folder):
    def refused(cause):
        with pytest.raises(ProviderError, match=cause):
            load_cross_encoder(str(folder))

    refused("no file model.safetensors")
    (folder / "model.safetensors").write_bytes(b"half a download")
    refused("cannot be read")
    save_file({"other": np.zeros(1, np.float32)}, folder / "model.safetensors")
    refused("cannot be a reranker")
    (folder / "config.json").write_text(json.dumps({"model_type": "mpnet"}))
    refused("mpnet.*plain BERT")
    (folder / "config.json").write_text("{")
    refused("damaged")
