"""Embedding the texts that a library has no vector for."""

import logging
import math
import time
from collections.abc import Iterable

from retrieval.errors import ProviderError
from retrieval.providers.embedder import Embedder
from retrieval.providers.remote import QuotaError
from retrieval.providers.remote_embedders import TEXTS_A_CALL
from retrieval.records.base import Progress
from retrieval.stores.catalog import Catalog

log = logging.getLogger(__name__)

_LOCAL_TEXTS_A_COMMIT = 500
# Beyond these, the quota is a day's and not a minute's.
_LONGEST_WAIT_SECONDS = 300
_MOST_WAITS_IN_A_ROW = 4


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
