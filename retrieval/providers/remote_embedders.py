"""Embeddings from Gemini or an OpenAI-compatible service."""

import re
from collections.abc import Sequence
from itertools import batched

import numpy as np

from retrieval.errors import ProviderError
from retrieval.providers.embedder import Embedder, EmbedderSpec, Vectors, unit_rows
from retrieval.providers.gemini import GeminiService
from retrieval.providers.openai_compatible import OpenAiService
from retrieval.providers.remote import sendable
from retrieval.settings import EmbedderProvider, Settings

_GEMINI_MODEL = "gemini-embedding-001"
_GEMINI_DIMENSION = 768
# Gemini's limit.
TEXTS_A_CALL = 100
# The models take more, but passages of this size rank and read best.
_WINDOW = 256
# A token is at most six Latin letters, three digits, two letters of another alphabet, or any one other character.
_TOKEN = re.compile(r"[A-Za-z]{1,6}|[0-9]{1,3}|[\u0370-\u06ff]{1,2}|\S")


class RemoteEmbedder:
    window = _WINDOW

    def __init__(self, service: GeminiService | OpenAiService, spec: EmbedderSpec) -> None:
        self._service = service
        self.spec = spec

    def count_tokens(self, text: str) -> int:
        """An estimate, since the service's tokeniser is not at hand."""
        return len(_TOKEN.findall(text))

    def embed_documents(self, texts: Sequence[str]) -> Vectors:
        return self._embed(texts, queries=False)

    def embed_queries(self, texts: Sequence[str]) -> Vectors:
        return self._embed(texts, queries=True)

    def _embed(self, texts: Sequence[str], *, queries: bool) -> Vectors:
        # Services refuse a whole batch for one empty text.
        sendables = [sendable(text) if text.strip() else "." for text in texts]
        batches = [
            _vectors(self._service, self.spec.model, batch, self.spec.dimension, queries=queries)
            for batch in batched(sendables, TEXTS_A_CALL)
        ]
        return np.concatenate(batches) if batches else np.empty((0, self.spec.dimension), dtype=np.float32)


def make_remote_embedder(settings: Settings, spec: EmbedderSpec | None) -> Embedder:
    """The embedder that a library recorded, or else the one in the settings."""
    provider = spec.provider if spec else settings.embedder
    service = _service(settings, provider)
    if spec:
        return RemoteEmbedder(service, spec)
    model, dimension = settings.embedding_model, settings.embedding_dimension
    if provider == "gemini" and not model:
        model, dimension = _GEMINI_MODEL, dimension or _GEMINI_DIMENSION
    if not model:
        raise ProviderError("A remote embedder is chosen but no model is named. Set HOPLIGHT_EMBEDDING_MODEL.")
    dimension = dimension or _vectors(service, model, ["dimension"], None, queries=False).shape[1]
    return RemoteEmbedder(service, EmbedderSpec(provider=provider, model=model, dimension=dimension))


def _service(settings: Settings, provider: EmbedderProvider) -> GeminiService | OpenAiService:
    if provider == "local":
        raise ValueError("The local embedder is not remote.")
    return GeminiService(settings) if provider == "gemini" else OpenAiService(settings)


def _vectors(
    service: GeminiService | OpenAiService, model: str, texts: Sequence[str], dimension: int | None, *, queries: bool
) -> Vectors:
    """One request's vectors, checked, since a wrong one would spoil an index silently."""
    rows = service.embed(model, texts, dimension, queries=queries)
    if len(rows) != len(texts):
        raise service.unusable(f"gave {len(rows)} embeddings for {len(texts)} texts. Check that {model} is an embedder")
    try:
        vectors = np.array(rows, dtype=np.float64)
    except (TypeError, ValueError):
        raise service.unusable("gave malformed embeddings: they are not equal rows of numbers") from None
    if vectors.ndim != 2 or not np.isfinite(vectors).all() or not vectors.any(axis=1).all():
        raise service.unusable("gave malformed embeddings: some are empty, all zeros or not numbers")
    if dimension and vectors.shape[1] != dimension:
        raise service.unusable(
            f"gave embeddings of {vectors.shape[1]} dimensions from {model}, and {dimension} are needed. "
            "Check the model and HOPLIGHT_EMBEDDING_DIMENSION"
        )
    return unit_rows(vectors)
