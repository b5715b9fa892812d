"""Embedding the texts that a library has no vector for."""

import logging
import math
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import batched

from retrieval.errors import ProviderError
from retrieval.providers.embedder import Embedder
from retrieval.providers.remote import QuotaError
from retrieval.providers.remote_embedders import TEXTS_A_CALL
from retrieval.records.base import Progress, no_progress
from retrieval.stores.catalog import Catalog

log = logging.getLogger(__name__)

_LOCAL_TEXTS_A_COMMIT = 500
_TEXTS_BETWEEN_CHECKS = 32
# Beyond these, the quota is a day's and not a minute's.
_LONGEST_WAIT_SECONDS = 300
_MOST_WAITS_IN_A_ROW = 4


@contextmanager
def embedding_meanwhile(catalog: Catalog, embedder: Embedder, texts: Sequence[str]) -> Iterator[set[str]]:
    """Embed what there is time for while the block runs, as parsing uses one core. The set gathers those texts."""
    embedded, is_over = set[str](), threading.Event()

    def embed() -> None:
        for batch in batched(texts, _TEXTS_BETWEEN_CHECKS):
            if not is_over.is_set():
                embedded.update(embed_missing(catalog, embedder, batch, no_progress))

    with ThreadPoolExecutor(1) as pool:
        # A remote embedder's waits need progress, and a document that then fails would have been paid for.
        work = pool.submit(embed) if embedder.spec.provider == "local" else None
        try:
            yield embedded
        finally:
            is_over.set()
    if work:
        work.result()


def embed_missing(
    catalog: Catalog, embedder: Embedder, texts: Iterable[str], progress: Progress, *, staged: bool = False
) -> set[str]:
    """Store vectors as they come, so that a stopped run resumes. Gives the texts that were embedded."""
    with catalog.reading() as tables:
        missing = (tables.staged_vectors if staged else tables.vectors).missing(texts)
    size = _LOCAL_TEXTS_A_COMMIT if embedder.spec.provider == "local" else TEXTS_A_CALL
    done = waits = 0
    while batch := missing[done : done + size]:
        progress("Embedding", done, len(missing))
        try:
            vectors = embedder.embed_documents(batch)
        except QuotaError as error:
            if not error.wait or error.wait > _LONGEST_WAIT_SECONDS or waits == _MOST_WAITS_IN_A_ROW:
                raise ProviderError(f"{error} The {done:,} texts embedded so far are kept for the next run.") from None
            log.warning("Waiting %.0f s for the embedder's quota, after %d texts.", error.wait, done)
            for left in range(math.ceil(error.wait), 0, -1):
                progress(f"Waiting for the embedder's quota ({10 * math.ceil(left / 10)} s)", done, len(missing))
                time.sleep(1)
            # A call that is refused again after its wait may be more than the quota ever allows.
            size, waits = max(size // 2, 1) if waits else size, waits + 1
            continue
        with catalog.writing() as tables:
            (tables.staged_vectors if staged else tables.vectors).put(batch, vectors)
        done, waits = done + len(batch), 0
    if missing:
        progress("Embedding", done, len(missing))
    return set(missing)
