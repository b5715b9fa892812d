"""Embedding the texts that a library has no vector for."""

import logging
import math
import os
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import batched

from retrieval.errors import ProviderError
from retrieval.providers.embedder import Embedder, Vectors
from retrieval.providers.remote import QuotaError
from retrieval.providers.remote_embedders import TEXTS_A_CALL
from retrieval.records.base import Progress
from retrieval.stores.catalog import Catalog
from retrieval.text.sentences import sentences

log = logging.getLogger(__name__)

_LOCAL_TEXTS_A_COMMIT = 500
# About a second's work, which is how long stopping takes.
_PASSAGES_A_TASK, _SENTENCES_A_TASK = 48, 400
_NICENESS = 5
# Beyond these, the quota is a day's and not a minute's.
_LONGEST_WAIT_SECONDS = 300
_MOST_WAITS_IN_A_ROW = 4


@contextmanager
def embedding_meanwhile(
    catalog: Catalog, embedder: Embedder, passages: Mapping[str, str]
) -> Iterator[dict[str, Vectors]]:
    """Embed what there is time for while the block runs, as extraction uses one core. The dict gathers the vectors.

    `passages` has the prose of each text to embed. Most of its sentences will turn out to back a relation.
    """
    vectors: dict[str, Vectors] = {}

    def embed(texts: Sequence[str]) -> None:
        vectors.update(zip(texts, embedder.embed_documents(texts), strict=True))

    with catalog.snapshot() as tables:
        # A remote embedder's waits need progress, and what is never used would have been paid for.
        new = tables.vectors.missing(passages) if embedder.spec.provider == "local" else []
    likely = sorted({each for text in new for each in sentences(passages[text]) if each.endswith(".")}, key=len)
    pool = ThreadPoolExecutor(1, initializer=_give_way)
    tasks = [pool.submit(embed, t) for t in (*batched(new, _PASSAGES_A_TASK), *batched(likely, _SENTENCES_A_TASK))]
    try:
        yield vectors
    finally:
        pool.shutdown(cancel_futures=True)
    for task in tasks:
        if not task.cancelled():
            task.result()


def _give_way() -> None:
    """To the extraction, which everything waits for. Only on Linux has a thread a priority of its own."""
    if sys.platform == "linux":
        os.nice(_NICENESS)


def embed_missing(
    catalog: Catalog,
    embedder: Embedder,
    texts: Iterable[str],
    progress: Progress,
    *,
    staged: bool = False,
    ready: Mapping[str, Vectors] = {},
) -> set[str]:
    """Store vectors as they come, so that a stopped run resumes. Gives the texts that were embedded."""
    with catalog.snapshot() as tables:
        missing = (tables.staged_vectors if staged else tables.vectors).missing(texts)
    if early := [text for text in missing if text in ready]:
        with catalog.writing() as tables:
            tables.vectors.put(early, map(ready.__getitem__, early))
    # Texts of one length are embedded together.
    missing = sorted((text for text in missing if text not in ready), key=len)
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
    return {*early, *missing}
