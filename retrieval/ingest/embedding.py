"""Embedding the texts that a library has no vector for."""

from collections.abc import Iterable
from itertools import batched

from retrieval.providers.embedder import Embedder
from retrieval.records.base import Progress
from retrieval.stores.catalog import Catalog

_TEXTS_A_COMMIT = 500


def embed_missing(
    catalog: Catalog, embedder: Embedder, texts: Iterable[str], progress: Progress, *, staged: bool = False
) -> set[str]:
    """Store vectors as they come, so that a stopped run resumes. Gives the texts that were embedded."""
    with catalog.reading() as tables:
        missing = (tables.staged_vectors if staged else tables.vectors).missing(texts)
    done = 0
    for batch in batched(missing, _TEXTS_A_COMMIT):
        progress("Embedding", done, len(missing))
        vectors = embedder.embed_documents(batch)
        with catalog.writing() as tables:
            (tables.staged_vectors if staged else tables.vectors).put(batch, vectors)
        done += len(batch)
    if missing:
        progress("Embedding", done, len(missing))
    return set(missing)
