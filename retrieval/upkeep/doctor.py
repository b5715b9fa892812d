"""Checking a library, from its file up to its indexes, and repairing what can be."""

import logging
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from retrieval.errors import IndexFailedError
from retrieval.ingest.drafts import Draft, prepare_drafts
from retrieval.ingest.embedding import embed_missing
from retrieval.ingest.extractors import LOCAL
from retrieval.records.base import Progress
from retrieval.records.upkeep import Checkup
from retrieval.resources import Resources
from retrieval.stores.change import changing
from retrieval.stores.tables import Tables
from retrieval.upkeep.reindexing import library_texts, stored_documents

log = logging.getLogger(__name__)


class _Check(NamedTuple):
    stage: str
    find: Callable[[Resources], list[str]]
    # Says what it did.
    repair: Callable[[Resources, Progress], str] | None


def examine(resources: Resources, progress: Progress, *, repair: bool) -> Checkup:
    """Each check rests on those before it, so repairing stops at the first that stays wrong."""
    problems: list[str] = []
    repairs: list[str] = []
    with resources.turn(progress, to_look=not repair):
        for check in _CHECKS:
            progress(check.stage, 0, 1)
            found = check.find(resources)
            problems += found
            if found and repair:
                if check.repair:
                    repairs.append(check.repair(resources, progress))
                    log.warning("%s %s", " ".join(found), repairs[-1])
                if remaining := check.find(resources):
                    return Checkup(problems=tuple(problems), repairs=tuple(repairs), remaining=tuple(remaining))
            elif found and check is _CHECKS[0]:
                break
        if repair:
            resources.indexes.scrub(progress)
    return Checkup(problems=tuple(problems), repairs=tuple(repairs), remaining=() if repair else tuple(problems))


def _in_catalog(find: Callable[[Tables], list[str]]) -> Callable[[Resources], list[str]]:
    def find_in(resources: Resources) -> list[str]:
        with resources.catalog.snapshot() as tables:
            return find(tables)

    return find_in


@_in_catalog
def _damaged_file(tables: Tables) -> list[str]:
    faults = "; ".join(tables.audit.file_faults())
    return [f"The catalog's file is damaged ({faults}). If this stays, restore a backup."] if faults else []


def _rebuild_lookups(resources: Resources, _: Progress) -> str:
    with resources.catalog.writing() as tables:
        tables.audit.rebuild_lookups()
    return "Rebuilt SQLite's own indexes."


@_in_catalog
def _orphans(tables: Tables) -> list[str]:
    count = tables.audit.orphans()
    return [f"{count:,} rows belong to no document."] if count else []


def _delete_orphans(resources: Resources, _: Progress) -> str:
    with resources.catalog.writing() as tables:
        tables.audit.delete_orphans()
        _outdate_indexes(tables)
    return "Deleted the rows that belong to no document."


@_in_catalog
def _lost_text(tables: Tables) -> list[str]:
    return [
        f"The text of {name} is gone. Remove it and add it again."
        for name in _names(tables, tables.audit.without_text())
    ]


@_in_catalog
def _incomplete(tables: Tables) -> list[str]:
    return [f"{name} lacks some of its passages or graph." for name in _names(tables, tables.audit.incomplete())]


def _complete(resources: Resources, progress: Progress) -> str:
    with resources.catalog.snapshot() as tables:
        embedder, documents = resources.embedder(tables), list(stored_documents(tables, tables.audit.incomplete()))
    drafts = [Draft(document, "updated", locally=True) for document in documents]
    prepare_drafts(resources, embedder, drafts, progress)
    with changing(resources.catalog) as change:
        for draft in drafts:
            if not draft.failure:
                change.put_document(draft.document, draft.passages, None, afresh=True)
        _outdate_indexes(change.tables)
    others = [document.metadata.title for document in documents if not document.extractor.startswith(LOCAL)]
    lost = f" Import or extract by LLM again to get back the whole graph of: {', '.join(others)}." if others else ""
    return f"Made passages and a local graph again from the stored text.{lost}"


@_in_catalog
def _wrong_derived(tables: Tables) -> list[str]:
    checks = {
        "The counts of keywords do not match the passages.": tables.audit.terms_are_right(),
        "Entities and relations do not match the mentions and edits.": tables.audit.graph_is_right(),
    }
    return [problem for problem, right in checks.items() if not right]


def _derive(resources: Resources, _: Progress) -> str:
    with resources.catalog.writing() as tables:
        tables.audit.recount_terms()
        tables.audit.derive_graph()
        _outdate_indexes(tables)
    return "Worked out keywords, entities and relations again."


@_in_catalog
def _missing_vectors(tables: Tables) -> list[str]:
    embedder = tables.meta.get("embedder")
    count = tables.audit.missing_vectors(embedder["dimension"]) if embedder else 0
    return [f"{count:,} vectors are missing or malformed."] if count else []


def _embed(resources: Resources, progress: Progress) -> str:
    with resources.catalog.writing() as tables:
        tables.vectors.drop_malformed(tables.meta.get("embedder")["dimension"])
    with resources.catalog.snapshot() as tables:
        embedder, texts = resources.embedder(tables), list(library_texts(tables))
    return f"Embedded {len(embed_missing(resources.catalog, embedder, texts, progress)):,} texts again."


def _unfinished(resources: Resources) -> list[str]:
    # Such work is left to whoever next starts the stores, and is no fault.
    if resources.indexes.only_lack_a_minor_change() or resources.indexes.are_of_another_version():
        with suppress(IndexFailedError):  # It is then reported as unfinished.
            resources.indexes.catch_up()
    with resources.catalog.snapshot() as tables:
        return ["A change was saved, and stopped before it was indexed."] if tables.pending.any() else []


def _finish(resources: Resources, progress: Progress) -> str:
    try:
        resources.indexes.catch_up(progress)
    except IndexFailedError:
        return _rebuild(resources, progress)
    return "Finished indexing."


def _disagreements(resources: Resources) -> list[str]:
    with resources.catalog.snapshot() as tables:
        if tables.meta.get("embedder") is None or (tables.meta.get("indexed") is None and not tables.passages.count()):
            return []
    try:
        return resources.indexes.disagreements()
    except IndexFailedError as error:
        return [str(error)]


def _rebuild(resources: Resources, progress: Progress) -> str:
    if resources.indexes.connector.is_embedded:
        resources.indexes.connector.discard_embedded()
    resources.indexes.catch_up(progress, rebuild=True)
    return "Rebuilt Milvus and FalkorDB from the catalog."


def _outdate_indexes(tables: Tables) -> None:
    tables.meta.set("indexed", None)
    tables.meta.touch()


def _names(tables: Tables, ids: list[str]) -> list[str]:
    return [f"“{metadata.title}” ({id_})" for id_, metadata in tables.documents.metadata(ids).items()]


_CHECKS = (
    _Check("Checking the catalog's file", _damaged_file, _rebuild_lookups),
    _Check("Checking documents", _orphans, _delete_orphans),
    _Check("Checking documents", _lost_text, None),
    _Check("Checking documents", _incomplete, _complete),
    _Check("Checking keywords and the graph", _wrong_derived, _derive),
    _Check("Checking vectors", _missing_vectors, _embed),
    _Check("Checking the indexes", _unfinished, _finish),
    _Check("Checking the indexes", _disagreements, _rebuild),
)
