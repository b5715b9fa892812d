"""Whether a source is a new document, a new version of one, or nothing new."""

import os
from itertools import count
from typing import Literal, NamedTuple

from retrieval.ingest.sources import Source
from retrieval.records.base import stable_id
from retrieval.records.upkeep import UPLOADED
from retrieval.stores.tables import Tables


class Identity(NamedTuple):
    document_id: str
    status: Literal["added", "updated", "unchanged"]
    # The same content, now at the source's origin, from where its next version will come.
    moved: bool = False
    # The same content as a document that still has its own file.
    copy: bool = False


def identify(tables: Tables, source: Source) -> Identity:
    documents = tables.documents
    same_content = documents.ids_by_fingerprint(source.fingerprint)
    at_origin = documents.id_by_origin(source.origin)
    if known := source.replaces or at_origin:
        if known in same_content:
            # An upload of the same content must not cut a document off from its file.
            lone_upload = source.origin == source.file and source.file.startswith(UPLOADED)
            return Identity(known, "unchanged", moved=at_origin is None and not lone_upload)
        return Identity(known, "updated")
    if same_content:
        moved = _has_moved(documents.file_of(same_content[0]) or "", source.file)
        return Identity(same_content[0], "unchanged", moved=moved, copy=not moved)
    # The very same PDF under another name, which an earlier release read less well.
    if source.original and (known := documents.id_by_original(source.original)):
        return Identity(known, "updated")
    # From the origin, so that a document that is removed and added again finds its judgments.
    candidates = (stable_id("document", source.origin, str(attempt)) for attempt in count())
    return Identity(next(id_ for id_ in candidates if not documents.exists(id_)), "added")


def _has_moved(old_file: str, new_file: str) -> bool:
    # Unlike Path.exists, os.path.exists never raises.
    gone = old_file.startswith(UPLOADED) or (old_file.startswith("/") and not os.path.exists(old_file))  # noqa: PTH110
    return gone and new_file.startswith("/")
