"""Whether a source is a new document, a new version of one, or nothing new."""

from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from retrieval.ingest.sources import UPLOADED, Source
from retrieval.records.base import stable_id
from retrieval.stores.tables import Tables


class Identity(NamedTuple):
    document_id: str
    status: Literal["added", "updated", "unchanged"]
    # The same content, now at the source's origin, from where its next version will come.
    moved: bool = False


def identify(tables: Tables, source: Source) -> Identity:
    documents = tables.documents
    same_content = documents.ids_by_fingerprint(source.fingerprint)
    if known := source.replaces or documents.id_by_origin(source.origin):
        return Identity(known, "unchanged" if known in same_content else "updated")
    if same_content:
        old_file = documents.file_of(same_content[0]) or ""
        gone = old_file.startswith(UPLOADED) or (Path(old_file).is_absolute() and not Path(old_file).exists())
        return Identity(same_content[0], "unchanged", moved=gone and Path(source.file).is_absolute())
    # From the origin, so that a document that is removed and added again finds its judgments.
    candidates = (stable_id("document", source.origin, str(attempt)) for attempt in count())
    return Identity(next(id_ for id_ in candidates if not documents.exists(id_)), "added")
