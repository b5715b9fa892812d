"""Sentence embeddings on this machine, by ONNX Runtime."""

import json
import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, cached_property
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from retrieval.errors import ProviderError
from retrieval.providers.embedder import EmbedderSpec, Vectors, unit_rows
from retrieval.providers.model_files import held_model_file, model_file, optional_model_file
from retrieval.providers.threads import CORES, threads_for

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
# The length that sentence models are usually trained on, whatever their positions allow.
_MAX_TOKENS = 256
_SPECIAL_TOKENS = 2
# A run costs as much as 25 tokens do, so short texts of one length share it, if there are enough to pay for preparing.
_LONGEST_TO_BATCH, _TOKENS_A_BATCH, _FEWEST_TO_BATCH = 40, 128, 400
_ONNX_FILES = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model.onnx")


class LocalEmbedder:
    """A text's vector is the same whatever is embedded with it, or results would depend on the order of adding."""

    def __init__(self, model: str) -> None:
        from tokenizers import Tokenizer

        # Its own threads would gain little, and warn whoever forks.
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
        tokenizer_file, self._weights = model_file(model, "tokenizer.json"), _weights(model)
        try:
            self._tokenizer = Tokenizer.from_file(str(tokenizer_file))
            self._session = _session(str(self._weights))
        except Exception as error:  # Both libraries raise plain Exception.
            raise ProviderError(f"The files of the model {model} are damaged: {error}. Download it again.") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._inputs = {model_input.name for model_input in self._session.get_inputs()}
        self._pools_first_token = _pools_first_token(model)
        # The E5 family is trained with these prefixes, and says so nowhere in its files.
        is_e5 = "e5" in Path(model).name.lower().split("-")
        self._query_prefix, self._document_prefix = ("query: ", "passage: ") if is_e5 else ("", "")
        # Whether a text has the same vector as a query and as a document.
        self.is_symmetric = not is_e5
        self.window = _MAX_TOKENS - _SPECIAL_TOKENS - self.count_tokens(self._document_prefix)
        dimension = self._run(self._session, self._ids(["dimension"])).shape[1]
        self.spec = EmbedderSpec(provider="local", model=model, dimension=dimension)

    def count_tokens(self, text: str) -> int:
        return len(self._tokenizer.encode_batch_fast([text], add_special_tokens=False)[0])

    def embed_documents(self, texts: Sequence[str]) -> Vectors:
        with ThreadPoolExecutor(CORES) as threads:
            return self._embed_all([self._document_prefix + text for text in texts], threads)

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self._embed_all([self._query_prefix + text for text in texts], threads_for("queries"))

    def _embed_all(self, texts: list[str], threads: ThreadPoolExecutor) -> Vectors:
        ids, vectors = self._ids(texts), np.empty((len(texts), self.spec.dimension), np.float32)
        alike: defaultdict[int, list[int]] = defaultdict(list)
        for at, own in enumerate(ids):
            alike[len(own)].append(at)
        many = self._batch_session if len(texts) >= _FEWEST_TO_BATCH else None
        batches = [
            list(batch)
            for length, places in alike.items()
            for batch in batched(places, _TOKENS_A_BATCH // length if many and length <= _LONGEST_TO_BATCH else 1)
        ]

        def embed(batch: list[int]) -> None:
            vectors[batch] = self._run(many if len(batch) > 1 else self._session, [ids[at] for at in batch])

        if len(batches) == 1:
            embed(batches[0])
        else:
            list(threads.map(embed, batches))
        return unit_rows(vectors)

    @cached_property
    def _batch_session(self) -> Any:
        from retrieval.providers.batching import batchable_model

        model = batchable_model(self._weights)
        return model and _session(model)

    def _ids(self, texts: list[str]) -> list[list[int]]:
        whole = (each.ids for each in self._tokenizer.encode_batch_fast(texts))
        return [ids if len(ids) <= _MAX_TOKENS else [*ids[: _MAX_TOKENS - 1], ids[-1]] for ids in whole]

    def _run(self, session: Any, ids: list[list[int]]) -> Vectors:
        rows = np.array(ids, dtype=np.int64)
        feed = {"input_ids": rows, "attention_mask": np.ones_like(rows), "token_type_ids": np.zeros_like(rows)}
        states = session.run(None, {name: feed[name] for name in self._inputs})[0]
        return np.asarray(states[:, 0] if self._pools_first_token else states.mean(axis=1), dtype=np.float32)


def _session(model: str | bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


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
