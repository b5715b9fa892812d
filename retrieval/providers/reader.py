"""The extractive reader: a local model that points at the words of a text that answer a question."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from retrieval.arrays import top
from retrieval.errors import ProviderError
from retrieval.providers.bert_onnx import bert_config, quantised_session
from retrieval.providers.model_files import model_file
from retrieval.providers.remote import sendable

if TYPE_CHECKING:
    from tokenizers import Encoding, Tokenizer

_MAX_TOKENS = 512
_LONGEST_ANSWER = 30
_SPANS_A_TEXT = 12
_MAX_THREADS = 8


class AnswerSpan(NamedTuple):
    start: int
    end: int
    # In logits, by how much the model prefers these words to "no answer".
    margin: float


class Reader:
    """Reads one text at a time on each core, so that nothing is padded and no result depends on another."""

    def __init__(self, model: str) -> None:
        self._session = quantised_session(model, "reader")
        self._tokenizer = _tokenizer(model)
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)

    def read(self, asked: Sequence[tuple[str, str]]) -> list[list[AnswerSpan]]:
        """For each question and its text, the likeliest answers, best first. They may overlap."""
        pairs = [self._tokenizer.encode(sendable(question), sendable(text)) for question, text in asked]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MAX_THREADS)) as pool:
            return list(pool.map(self._spans, pairs))

    def _spans(self, pair: "Encoding") -> list[AnswerSpan]:
        inputs = {"input_ids": np.array([pair.ids], np.int64), "token_type_ids": np.array([pair.type_ids], np.int64)}
        starts, ends = self._session.run(None, inputs)[0][0].T
        places = np.array([place for place, side in enumerate(pair.sequence_ids) if side == 1], np.int64)
        lengths = places[None, :] - places[:, None]
        margins = starts[places, None] + ends[None, places] - starts[0] - ends[0]
        margins[(lengths < 0) | (lengths >= _LONGEST_ANSWER)] = -np.inf
        best, offsets = (divmod(index, len(places)) for index in top(margins.ravel(), _SPANS_A_TEXT)), pair.offsets
        return [
            AnswerSpan(offsets[places[first]][0], offsets[places[last]][1], float(margins[first, last]))
            for first, last in best
            if first <= last
        ]


@cache
def load_reader(model: str) -> Reader:
    """The reader of a hub name or a folder, loaded once for the process."""
    return Reader(model)


def _tokenizer(model: str) -> "Tokenizer":
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    is_roberta = bert_config(model).get("model_type") == "roberta"
    files = [str(model_file(model, n)) for n in (("vocab.json", "merges.txt") if is_roberta else ("tokenizer.json",))]
    try:
        if not is_roberta:
            return Tokenizer.from_file(*files)
        tokenizer = Tokenizer(models.BPE.from_file(*files))
    except Exception as error:  # The library raises plain Exception.
        raise ProviderError(f"The vocabulary of the model {model} is damaged: {error}. Download it again.") from error
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    closing, opening = ((token, tokenizer.get_vocab()[token]) for token in ("</s>", "<s>"))
    tokenizer.post_processor = processors.RobertaProcessing(closing, opening, add_prefix_space=False)
    return tokenizer
