"""Sentence embeddings on this machine, by ONNX Runtime."""

import json
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np

from retrieval.errors import ProviderError
from retrieval.providers.embedder import EmbedderSpec, Vectors, unit_rows
from retrieval.providers.model_files import held_model_file, model_file, optional_model_file

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# The length that sentence models are usually trained on, whatever their positions allow.
_MAX_TOKENS = 256
_SPECIAL_TOKENS = 2
_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class LocalEmbedder:
    """Texts run one at a time, on several threads.

    A quantised model scales its activations over the whole batch, so in a batch a text's vector would
    depend on its neighbours (cosines to its own vector fell to 0.95), and results on the order of adding.
    """

    def __init__(self, model: str) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        tokenizer_file, weights = model_file(model, "tokenizer.json"), _weights(model)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
            self._session = onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
        except Exception as error:  # Both libraries raise plain Exception.
            raise ProviderError(f"The files of the model {model} are damaged: {error}. Download it again.") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._inputs = {model_input.name for model_input in self._session.get_inputs()}
        self._pools_first_token = _pools_first_token(model)
        # The E5 family is trained with these prefixes, and says so nowhere in its files.
        is_e5 = "e5" in Path(model).name.lower().split("-")
        self._query_prefix, self._document_prefix = ("query: ", "passage: ") if is_e5 else ("", "")
        self.window = _MAX_TOKENS - _SPECIAL_TOKENS - self.count_tokens(self._document_prefix)
        self.spec = EmbedderSpec(provider="local", model=model, dimension=len(self._embed("dimension")))

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode(text, add_special_tokens=False))

    def embed_documents(self, texts: Sequence[str]) -> Vectors:
        return self._embed_all([self._document_prefix + text for text in texts])

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self._embed_all([self._query_prefix + text for text in texts])

    def _embed_all(self, texts: list[str]) -> Vectors:
        if len(texts) < 2:
            vectors = [self._embed(text) for text in texts]
        else:
            with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
                vectors = list(pool.map(self._embed, texts))
        return unit_rows(np.array(vectors, dtype=np.float32).reshape(len(texts), self.spec.dimension))

    def _embed(self, text: str) -> Vectors:
        ids = self._tokenizer.encode(text).ids
        if len(ids) > _MAX_TOKENS:
            ids = [*ids[: _MAX_TOKENS - 1], ids[-1]]
        row = np.array([ids], dtype=np.int64)
        feed = {"input_ids": row, "attention_mask": np.ones_like(row), "token_type_ids": np.zeros_like(row)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]
        return np.asarray(states[0] if self._pools_first_token else states.mean(axis=0), dtype=np.float32)


def canonical_model(model: str | None) -> str:
    """The name that a library records: a folder by its full path, so that it opens from anywhere."""
    if model is None:
        return DEFAULT_MODEL
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else model


@cache
def load_local_embedder(model: str) -> LocalEmbedder:
    return LocalEmbedder(model)


def _weights(model: str) -> Path:
    for name in _ONNX_FILES:
        if held := held_model_file(model, name):
            return held
    if not held_model_file(model, "model.safetensors"):
        for name in _ONNX_FILES:
            if fetched := optional_model_file(model, name):
                return fetched
    from retrieval.providers.bert_onnx import bert_encoder_file

    return bert_encoder_file(model)


def _pools_first_token(model: str) -> bool:
    config = None if model == DEFAULT_MODEL else optional_model_file(model, "1_Pooling/config.json")
    return config is not None and bool(json.loads(config.read_bytes()).get("pooling_mode_cls_token"))
