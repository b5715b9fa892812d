"""Whether a source is a new document, a new version of one, or nothing new."""

import os
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from typing import Literal, NamedTuple

from retrieval.ingest.sources import Source
from retrieval.records.base import stable_id
from retrieval.records.upkeep import UPLOADED
from retrieval.stores.tables import Tables
from retrieval.stores.tables.origins import Place
from retrieval.text.words import terms

# Two texts that have this share of their words in common are taken for versions of one.
_ALIKE = 0.6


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
        moved = tables.origins.is_gone(same_content[0]) or _has_moved(tables.origins.of(same_content[0]), source.place)
        return Identity(same_content[0], "unchanged", moved=moved, copy=not moved)
    # The very same PDF under another name, which an earlier release read less well.
    if source.original and (known := documents.id_by_original(source.original)):
        return Identity(known, "updated")
    return Identity(new_id(tables, source.origin), "added")


def new_id(tables: Tables, origin: str) -> str:
    """From the origin, so that a document that is removed and added again finds its judgments."""
    candidates = (stable_id("document", origin, str(attempt)) for attempt in count())
    return next(id_ for id_ in candidates if not tables.documents.exists(id_))


def earlier_versions(
    tables: Tables, changed: Sequence[Source], held: Mapping[str, str], met: Collection[str], same: Collection[str]
) -> list[str | None]:
    """For each new or changed part of a file, the id of the document that it is a new version of, if any.

    `held` are the ids of the file's documents by their keys, `met` are the keys that it has now, and `same` are the
    ids of the documents whose content was met again. A name alone proves nothing, since an unrelated archive can be
    saved over another: the file must have kept some content or all its names, or else the two texts be alike.
    """
    current = {key: id_ for key, id_ in held.items() if not tables.origins.is_gone(id_)}
    is_related = any(id_ in same for id_ in current.values()) or all(key in met for key in current)
    tops = {_top_and_rest(key)[0] for key in met}
    # By their paths below a top folder that the archive no longer has.
    parts = ((*_top_and_rest(key), id_) for key, id_ in current.items() if id_ not in same)
    renamed = {rest: id_ for top, rest, id_ in parts if top not in tops}
    found = []
    for source in changed:
        key = source.origin.removeprefix(source.file)
        old = source.replaces or held.get(key) or renamed.pop(_top_and_rest(key)[1], None)
        is_version = old and (source.replaces or is_related or _is_alike(tables, old, source))
        found.append(old if is_version else None)
    return found


def _top_and_rest(key: str) -> tuple[str, str]:
    top, _, rest = key.removeprefix("#/").partition("/")
    return (top, rest) if rest and key.startswith("#/") else ("", top if key.startswith("#/") else key)


def _is_alike(tables: Tables, document_id: str, source: Source) -> bool:
    stored = tables.documents.stored(document_id)
    old, new = set(terms(stored.parsed.text if stored else "")), set(terms(source.document.text))
    return 2 * len(old & new) >= _ALIKE * (len(old) + len(new))


def _has_moved(old: Place, new: Place) -> bool:
    """A document that was added on its own never becomes a mere part of a file, which could then drop it."""
    if not new.file.startswith("/") or (new.is_part and not old.is_part):
        return False
    if old.file.startswith(UPLOADED):
        return not new.is_part or old.file_name == new.file_name
    return has_vanished(old.file)


def has_vanished(file: str) -> bool:
    # Unlike Path.exists, os.path.exists never raises. A name with a backslash may stand for bytes that are not text.
    return file.startswith("/") and "\\" not in file and not os.path.exists(file)  # noqa: PTH110
