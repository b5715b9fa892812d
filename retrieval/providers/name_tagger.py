"""A BERT token classifier that says of each word whether it is part of a name, and of what kind."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retrieval.errors import ProviderError
from retrieval.providers.bert_onnx import bert_config, quantised_session
from retrieval.providers.model_files import model_file
from retrieval.providers.threads import CORES
from retrieval.records.base import Progress, no_progress

DEFAULT_MODEL = "dslim/bert-base-NER"
# The columns of a result: no name, a person, an organisation, a place, any other name; and going on with a name.
NONE, PER, ORG, LOC, MISC, INSIDE = range(6)

_COLUMNS = {"O": NONE, "PER": PER, "ORG": ORG, "LOC": LOC}
# Each run reads all the weights, so short texts share one.
_TOKENS_A_RUN, _MAX_TOKENS = 128, 510


class _Run(NamedTuple):
    ids: list[int]
    # For each text, where each of its words begins in `ids`.
    firsts: list[NDArray[np.intp]]


class NameTagger:
    def __init__(self, model: str) -> None:
        from tokenizers import BertWordPieceTokenizer

        labels = [
            label
            for _, label in sorted((int(at), label) for at, label in bert_config(model).get("id2label", {}).items())
        ]
        if "B-PER" not in labels:
            raise ProviderError(f"The model {model} does not tag names as CoNLL does. Check HOPLIGHT_NAME_MODEL.")
        self._session = quantised_session(model, "tagger")
        self._tokenizer = BertWordPieceTokenizer(str(model_file(model, "vocab.txt")), lowercase=False)
        self._ends = [self._tokenizer.token_to_id(token) for token in ("[CLS]", "[SEP]")]
        self._columns = np.zeros((len(labels), INSIDE + 1), np.float32)
        for row, label in zip(self._columns, labels, strict=True):
            row[_COLUMNS.get(label.rpartition("-")[2], MISC)], row[INSIDE] = 1, label.startswith("I-")

    def tag(self, texts: Sequence[Sequence[str]], progress: Progress = no_progress) -> Iterator[NDArray[np.float32]]:
        """For each text, given as its words, a row of probabilities for each word."""
        threads, done = ThreadPoolExecutor(CORES), 0
        try:
            for tagged in threads.map(self._run, self._runs(texts)):
                progress("Finding names", done := done + len(tagged), len(texts))
                yield from tagged
        finally:
            threads.shutdown(cancel_futures=True)

    def _runs(self, texts: Sequence[Sequence[str]]) -> Iterator[_Run]:
        run = _Run([], [])
        for done, words in enumerate(texts, 1):
            found = self._tokenizer.encode(list(words), is_pretokenized=True, add_special_tokens=False)
            run.firsts.append(len(run.ids) + np.searchsorted(found.word_ids, range(len(words))))
            run.ids.extend(found.ids[: _MAX_TOKENS - len(run.ids)])
            if len(run.ids) >= _TOKENS_A_RUN or done == len(texts):
                yield run
                run = _Run([], [])

    def _run(self, run: _Run) -> list[NDArray[np.float32]]:
        row = np.array([[self._ends[0], *run.ids, self._ends[1]]], np.int64)
        logits = self._session.run(None, {"input_ids": row, "token_type_ids": np.zeros_like(row)})[0][0, 1:]
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        rows = np.asarray(odds / odds.sum(axis=1, keepdims=True) @ self._columns, np.float32)
        return [rows[np.minimum(places, len(run.ids))] for places in run.firsts]


@cache
def load_name_tagger(model: str) -> NameTagger:
    return NameTagger(model)
