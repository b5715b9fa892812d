"""The local reranker, which reads a query and a passage together."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from retrieval.errors import ProviderError
from retrieval.providers.bert_onnx import bert_config, quantised_session
from retrieval.providers.model_files import model_file
from retrieval.providers.remote import sendable
from retrieval.providers.threads import threads_for

if TYPE_CHECKING:
    from tokenizers import Encoding


class CrossEncoder:
    """Scores one passage at a time on each core, so that nothing is padded and no score depends on another."""

    def __init__(self, model: str) -> None:
        from tokenizers import Tokenizer

        self._session, vocabulary = quantised_session(model, "classifier"), model_file(model, "tokenizer.json")
        try:
            self._tokenizer = Tokenizer.from_file(str(vocabulary))
        except Exception as error:  # The library raises plain Exception.
            raise ProviderError(f"The reranker {model} cannot be loaded ({error}). Check {vocabulary}.") from error
        if self._session.get_outputs()[0].shape[-1] != 1:
            raise ProviderError(f"The model {model} cannot be a reranker: it gives several scores. Choose another.")
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(bert_config(model).get("max_position_embeddings", 512))

    def score(self, query: str, passages: Sequence[str]) -> NDArray[np.float32]:
        """A logit for each passage: higher is more relevant. A long pair is cut to the model's window."""
        pairs = {text: self._tokenizer.encode(sendable(query), sendable(text)) for text in dict.fromkeys(passages)}
        longest_first = sorted(pairs, key=lambda text: -len(pairs[text]))
        scored = threads_for("reranking").map(self._logit, map(pairs.get, longest_first))
        logits = dict(zip(longest_first, scored, strict=True))
        return np.array([logits[text] for text in passages], dtype=np.float32)

    def _logit(self, pair: "Encoding") -> float:
        inputs = {"input_ids": np.array([pair.ids], np.int64), "token_type_ids": np.array([pair.type_ids], np.int64)}
        return float(self._session.run(None, inputs)[0].item())


@cache
def load_cross_encoder(model: str) -> CrossEncoder:
    """The reranker of a hub name or a folder, loaded once for the process."""
    return CrossEncoder(model)
