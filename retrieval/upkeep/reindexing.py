"""Building a library's indexes again: as they were, with another embedder, in other stores, or from a new graph."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import batched

from retrieval.errors import InputError
from retrieval.ingest.chunking import embedding_text, split_into_chunks
from retrieval.ingest.drafts import Draft, chunks_of, index_drafts, prepare_drafts
from retrieval.ingest.embedding import embed_missing
from retrieval.ingest.estimate import estimate_calls
from retrieval.ingest.extractors import IMPORTED, LOCAL, LOCAL_NOW, Extracted, llm_extractor
from retrieval.ingest.importers.distribution import distribute
from retrieval.ingest.passages import stored_chunks, texts_to_embed
from retrieval.providers.embedder import Embedder
from retrieval.records.base import Progress
from retrieval.records.documents import Block, Chunk, ParsedDocument
from retrieval.records.extraction import Extraction
from retrieval.records.imports import ImportedDocument
from retrieval.records.upkeep import LlmEstimate
from retrieval.resources import Resources
from retrieval.stores.change import changing
from retrieval.stores.tables import Tables
from retrieval.stores.tables.documents import StoredDocument
from retrieval.stores.tables.vectors import name_text
from retrieval.upkeep.libraries import left_behind
from retrieval.upkeep.rereading import read_again

_DOCUMENTS_A_COMMIT = 1_000


def reindex(resources: Resources, progress: Progress, *, extract: bool = False, replace_llm: bool = False) -> list[str]:
    """Bring the library in line with the settings, and say what was done. Edits and judgments are untouched."""
    if extract and resources.settings.extractor == "llm":
        llm_extractor(resources)  # Refuses, if none is chosen, before anything has changed.
    with resources.writer(progress):
        with resources.catalog.snapshot() as tables:
            recorded, indexed, uid = (tables.meta.get(name) for name in ("embedder", "indexed", "uid"))
            ids = list(tables.documents.all())
        if recorded is None:
            return ["The library is empty, so there is nothing to index."]
        done, embedder = [], resources.configured_embedder()
        resources.indexes.make_room(embedder.spec.dimension)
        if embedder.spec.model_dump() != recorded:
            done += _move_to(resources, embedder, progress)
        if extract:
            done += _extract_again(resources, ids, progress, replace_llm=replace_llm)
        connector = resources.indexes.connector
        connector.discard_embedded()
        resources.indexes.catch_up(progress, rebuild=True)
    done.append(f"Rebuilt the indexes: {connector.location}.")
    return done + (left_behind(connector, indexed["location"], uid) if indexed else [])


def with_old_graph(tables: Tables) -> list[str]:
    """The ids of the documents that an earlier version read, or whose graph an earlier local extractor made."""

    def load() -> list[str]:
        extractors = tables.relations.extractors()
        old = (id_ for id_, extractor in extractors.items() if extractor.startswith(LOCAL) and extractor != LOCAL_NOW)
        return list(dict.fromkeys([*tables.documents.to_read_again(), *old]))

    return tables.cache.get("old graphs", load)


def upgrade_graph(resources: Resources, progress: Progress) -> list[str]:
    """Read and extract those documents again, locally. Graphs that were imported or paid for are kept."""
    with resources.writer(progress):
        with resources.catalog.snapshot() as tables:
            ids = with_old_graph(tables)
        return _extract_again(resources, ids, progress, locally=True)


def estimate_extracting(resources: Resources) -> LlmEstimate:
    """The LLM calls that `reindex` would make to extract again."""
    embedder = resources.configured_embedder()
    with resources.catalog.snapshot() as tables:
        chunked = [
            (document.metadata.title, chunks_of(document.parsed, document.metadata, embedder))
            for document in stored_documents(tables, tables.documents.all())
            if document.extractor != IMPORTED
        ]
    return estimate_calls(resources, chunked)


def stored_documents(tables: Tables, ids: Iterable[str]) -> Iterator[StoredDocument]:
    return filter(None, map(tables.documents.stored, ids))


def library_texts(tables: Tables) -> Iterator[str]:
    """Every text that needs a vector."""
    for document_id, document in tables.documents.all().items():
        for passage in tables.passages.of_document(document_id):
            chunk = Chunk.model_validate(passage.model_dump(include=set(Chunk.model_fields)))
            yield embedding_text(document.title, chunk)
    yield from map(name_text, [*tables.mentions.names(), *_given_names(tables)])
    yield from tables.relations.sentences()


def _given_names(tables: Tables) -> list[str]:
    """Earlier ones too, which an undo brings back."""
    return [edit.value for edit in tables.edits.all() if edit.kind == "rename"]


def _move_to(resources: Resources, embedder: Embedder, progress: Progress) -> list[str]:
    """New vectors are staged, so the library works as before until one commit swaps them in."""
    spec = embedder.spec.model_dump()
    with resources.catalog.snapshot() as tables:
        fitted = [_fitted(tables, document, embedder) for document in stored_documents(tables, tables.documents.all())]
        names = _given_names(tables)
    drafts = [draft for draft, _ in fitted]
    prepare_drafts(resources, embedder, drafts, lambda _, done, total: progress("Reading", done, total))
    if failed := next((draft for draft in drafts if draft.failure), None):
        raise InputError(f"The library was not changed, because of {failed.document.metadata.title}: {failed.failure}")
    with resources.catalog.writing() as tables:
        if tables.meta.get("staged embedder") != spec:
            tables.staged_vectors.clear()
            tables.meta.set("staged embedder", spec)
    texts = [text for draft in drafts for passage in draft.passages for text in texts_to_embed(passage)]
    embed_missing(resources.catalog, embedder, [*texts, *map(name_text, names)], progress, staged=True)
    progress("Saving", 0, 1)
    with changing(resources.catalog) as change:
        change.tables.staged_vectors.promote()
        for draft in drafts:
            change.put_document(draft.document, draft.passages, None, afresh=True)
        change.tables.vectors.drop_unused()
        for name, value in {"embedder": spec, "staged embedder": None, "indexed": None}.items():
            change.tables.meta.set(name, value)
    done = [f"Moved to the embedder {spec['model']} ({spec['dimension']} dimensions)."]
    if cut := sum(was_cut for _, was_cut in fitted):
        done.append(f"Cut the passages of {cut:,} of {len(drafts):,} documents again, to fit its window.")
    return done


def _fitted(tables: Tables, document: StoredDocument, embedder: Embedder) -> tuple[Draft, bool]:
    """The document with passages that fit the embedder, and whether any had to be cut."""
    chunks, extractions = stored_chunks(tables, document.id)
    title = document.metadata.title
    too_long = [embedder.count_tokens(embedding_text(title, chunk)) > embedder.window for chunk in chunks]
    if any(too_long) and document.extractor.startswith(LOCAL):
        return Draft(document, "updated", locally=True), True
    parts = [
        part
        for chunk, extraction, cut in zip(chunks, extractions, too_long, strict=True)
        for part in (_cut(document, chunk, extraction, embedder) if cut else [(chunk, extraction)])
    ]
    extracted = Extracted([extraction for _, extraction in parts], document.extractor, document.warnings)
    return Draft(document, "updated", chunks=[chunk for chunk, _ in parts], extracted=extracted), any(too_long)


def _cut(
    document: StoredDocument, chunk: Chunk, extraction: Extraction, embedder: Embedder
) -> list[tuple[Chunk, Extraction]]:
    """A graph that was paid for or imported is shared among the pieces, and not made again."""
    block = Block(text=chunk.content, headings=chunk.headings, page=chunk.page)
    alone = ParsedDocument(metadata=document.metadata, blocks=(block,))
    pieces = split_into_chunks(alone, embedder.count_tokens, embedder.window)
    shares = distribute(ImportedDocument(origin=document.origin, document=alone, extractions=(extraction,)), pieces)
    placed = [p.model_copy(update={"start": chunk.start + p.start, "end": chunk.start + p.end}) for p in pieces]
    return list(zip(placed, shares, strict=True))


def _extract_again(
    resources: Resources, ids: list[str], progress: Progress, *, locally: bool = False, replace_llm: bool = False
) -> list[str]:
    outcomes = []
    for batch in batched(ids, _DOCUMENTS_A_COMMIT):
        with resources.catalog.snapshot() as tables:
            unread, drafts = set(tables.documents.to_read_again()), []
            for at, document in enumerate(stored_documents(tables, batch)):
                progress("Reading", at, len(batch))
                if document.id in unread or document.extractor != IMPORTED:
                    draft = read_again(tables, document) if document.id in unread else Draft(document, "updated")
                    drafts.append(replace(draft, locally=locally, replaces_llm=replace_llm))
        outcomes += index_drafts(resources, drafts, progress)
    if failed := [outcome for outcome in outcomes if outcome.status == "failed"]:
        raise InputError(f"{len(failed):,} documents keep their old graph. {failed[0].name}: {failed[0].reason}")
    done = [f"Extracted {len(outcomes):,} of {len(ids):,} documents again."]
    if len(outcomes) < len(ids):
        done.append("Imported documents keep the graph that they came with.")
    warned = {warning: outcome.name for outcome in reversed(outcomes) for warning in outcome.warnings}
    return done + [f"{name}: {warning}" for warning, name in warned.items()]
