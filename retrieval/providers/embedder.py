"""The contract of an embedder."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from retrieval.records.base import Record
from retrieval.settings import EmbedderProvider

Vectors = NDArray[np.float32]


class EmbedderSpec(Record):
    """What a library records, so that it is never searched with another embedder."""

    provider: EmbedderProvider
    model: str
    dimension: int


class Embedder(Protocol):
    """Both methods return one row of length 1 for each text, in order."""

    @property
    def spec(self) -> EmbedderSpec: ...

    @property
    def window(self) -> int:
        """How many tokens a passage may have, by `count_tokens`."""

    def count_tokens(self, text: str) -> int: ...

    def embed_documents(self, texts: Sequence[str]) -> Vectors: ...

    def embed_queries(self, texts: Sequence[str]) -> Vectors: ...


def unit_rows(vectors: NDArray[np.floating]) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), dtype=np.float32)
