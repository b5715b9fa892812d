"""Indexing documents: chunk, extract, embed, commit, index."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal

from retrieval.ingest.chunking import embedding_text, split_into_chunks
from retrieval.ingest.embedding import embed_missing, embedding_meanwhile
from retrieval.ingest.extractors import IMPORTED, LLM, LOCAL, Extracted, extract_by_llm, extract_by_parser
from retrieval.ingest.inheritance import Inheritance
from retrieval.ingest.language import LANGUAGES, detect_language
from retrieval.ingest.passages import make_passages, stored_chunks, texts_to_embed, without_loose_ends
from retrieval.ingest.sources import Source
from retrieval.providers.embedder import Embedder
from retrieval.providers.local_embedder import DEFAULT_MODEL
from retrieval.providers.name_tagger import load_name_tagger
from retrieval.providers.parser import load_parser
from retrieval.records.base import Progress, no_progress
from retrieval.records.documents import AddOutcome, Chunk, Metadata, ParsedDocument
from retrieval.records.notices import Notice
from retrieval.resources import Resources
from retrieval.stores.change import changing
from retrieval.stores.index_state import TOKENISER
from retrieval.stores.tables.documents import StoredDocument
from retrieval.stores.tables.passages import NewPassage

# Short documents are parsed together, up to about this much text.
_CHARACTERS_A_BATCH = 100_000
_MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

log = logging.getLogger(__name__)


@dataclass
class Draft:
    """A document on its way in. Steps whose result it already has are skipped."""

    document: StoredDocument
    status: Literal["added", "updated"]
    source: Source | None = None
    # A PDF's bytes, where they are new.
    original: bytes | None = None
    chunks: list[Chunk] | None = None
    extracted: Extracted | None = None
    passages: list[NewPassage] = field(default_factory=list)
    failure: str = ""
    # No LLM is asked about it, whatever the settings say.
    locally: bool = False
    # The user has chosen to give up the graph that an LLM made of it.
    replaces_llm: bool = False
    # The id of the document that had this text until now, with its graph and its other copies.
    copy_of: str | None = None


def index_drafts(resources: Resources, drafts: Sequence[Draft], progress: Progress) -> list[AddOutcome]:
    """Store the drafts in one commit. Hold the writer lock."""
    embedder = _recorded_embedder(resources)
    if not resources.indexes.only_lack_a_minor_change():
        resources.indexes.connector.warm_up()
    _chunk(embedder, drafts)
    prose = {
        embedding_text(draft.document.metadata.title, chunk): "" if chunk.table else chunk.content
        for draft in drafts
        for chunk in draft.chunks or ()
    }
    with embedding_meanwhile(resources.catalog, embedder, prose) as vectors:
        prepare_drafts(resources, embedder, drafts, progress)
    ready = [draft for draft in drafts if not draft.failure]
    texts = (text for draft in ready for passage in draft.passages for text in texts_to_embed(passage))
    embedded = embed_missing(resources.catalog, embedder, texts, progress, ready=vectors)
    progress("Saving", 0, 1)
    with changing(resources.catalog) as change:
        for draft in ready:
            change.put_document(draft.document, draft.passages, draft.original)
            if draft.copy_of:
                change.tables.origins.pass_copies(draft.copy_of, draft.document.id)
        change.tables.documents.mark_read({draft.document.id for draft in ready if draft.source})
        if any(draft.status == "updated" for draft in ready):
            change.tables.vectors.drop_unused()
    resources.indexes.catch_up_if_worth_it(progress)
    return [_outcome(draft, embedded) for draft in drafts]


def chunks_of(parsed: ParsedDocument, metadata: Metadata, embedder: Embedder) -> list[Chunk]:
    return split_into_chunks(parsed.model_copy(update={"metadata": metadata}), embedder.count_tokens, embedder.window)


def _recorded_embedder(resources: Resources) -> Embedder:
    with resources.catalog.snapshot() as tables:
        # A first add that failed, as on a wrong key, must not tie the library to that embedder.
        if tables.meta.get("indexed") is not None or tables.documents.count():
            return resources.embedder(tables)
    embedder = resources.configured_embedder()
    with resources.catalog.writing() as tables:
        if tables.meta.get("embedder") != embedder.spec.model_dump():
            tables.vectors.clear()
        tables.meta.set("embedder", embedder.spec.model_dump())
        tables.meta.set("tokeniser", TOKENISER)
    resources.indexes.make_room(embedder.spec.dimension)
    return embedder


def prepare_drafts(resources: Resources, embedder: Embedder, drafts: Sequence[Draft], progress: Progress) -> None:
    """Give each draft its passages, or a failure."""
    _chunk(embedder, drafts)
    for draft in drafts:
        with _failing_alone(draft):
            if draft.source and draft.source.extract and draft.chunks is not None:
                draft.extracted = Extracted(draft.source.extract(draft.chunks), IMPORTED)
    wanting = [draft for draft in drafts if draft.extracted is None and not draft.failure]
    _extract_with_parser(resources, wanting, progress)
    local = [draft.extracted for draft in wanting]
    by_llm = [
        (draft, draft.extracted)
        for draft in wanting
        if draft.extracted and not draft.locally and resources.settings.extractor == "llm"
    ]
    if by_llm:
        chunked = [(draft.document.metadata.title, draft.chunks or []) for draft, _ in by_llm]
        results = extract_by_llm(resources, chunked, [local for _, local in by_llm], progress)
        for (draft, _), extracted in zip(by_llm, results, strict=True):
            draft.extracted = extracted
    for draft, by_parser in zip(wanting, local, strict=True):
        if by_parser and draft.document.extractor.startswith(LLM) and not draft.replaces_llm:
            _inherit(resources, draft, by_parser)
    for draft in drafts:
        with _failing_alone(draft):
            if draft.extracted:
                _complete(draft, draft.extracted, embedder, resources.settings.parser_model)


def _inherit(resources: Resources, draft: Draft, by_parser: Extracted) -> None:
    """The earlier graph takes the place of the parser's, wherever no LLM has made a new one."""
    assert draft.extracted and draft.chunks is not None
    with resources.catalog.snapshot() as tables:
        earlier = Inheritance(*stored_chunks(tables, draft.copy_of or draft.document.id))
    extractions = [
        earlier.for_chunk(chunk, local) if found is local else found
        for chunk, found, local in zip(draft.chunks, draft.extracted.extractions, by_parser.extractions, strict=True)
    ]
    if draft.extracted is not by_parser:
        draft.extracted = draft.extracted._replace(extractions=extractions)
        return
    warning = (
        f"{sum(not earlier.has(chunk) for chunk in draft.chunks):,} of its {len(extractions):,} passages are new, and "
        "were extracted locally. The rest keep the graph that an LLM made. Extract again to ask it about them."
    )
    warnings = () if all(map(earlier.has, draft.chunks)) else (warning,)
    draft.extracted = Extracted(extractions, draft.document.extractor, warnings)


def _chunk(embedder: Embedder, drafts: Sequence[Draft]) -> None:
    for draft in drafts:
        with _failing_alone(draft):
            if draft.chunks is None and not draft.failure:
                draft.chunks = chunks_of(draft.document.parsed, draft.document.metadata, embedder)


@contextmanager
def _failing_alone(draft: Draft) -> Iterator[None]:
    """One document that trips a rule must not stop the rest; it is reported as failed."""
    try:
        yield
    except Exception as error:
        log.debug("Could not index %s", draft.document.metadata.title, exc_info=True)
        draft.failure = f"it could not be indexed ({type(error).__name__}: {error})"


def _extract_with_parser(resources: Resources, drafts: Sequence[Draft], progress: Progress) -> None:
    def extract(batch: Sequence[Draft], watch: Progress) -> None:
        documents = [(draft.document.metadata, draft.chunks or []) for draft in batch]
        for draft, extracted in zip(batch, extract_by_parser(resources, documents, watch), strict=True):
            draft.extracted = extracted

    # A model that cannot be had fails the whole change, and no one document.
    if drafts and load_parser(resources.settings.parser_model, progress).language == "en":
        load_name_tagger(resources.settings.name_model)
    done = 0
    for batch in _batches(drafts):
        progress("Finding entities", done, len(drafts))
        try:
            extract(batch, progress if len(batch) == 1 else no_progress)
        except Exception:
            log.debug("Could not extract a batch, so its documents are tried one by one", exc_info=True)
            # If it was `progress` that stopped the work, it does so again.
            progress("Finding entities", done, len(drafts))
            for draft in batch:
                with _failing_alone(draft):
                    extract([draft], no_progress)
        done += len(batch)


def _batches(drafts: Sequence[Draft]) -> Iterator[list[Draft]]:
    batch: list[Draft] = []
    characters = 0
    for draft in drafts:
        size = sum(len(chunk.content) for chunk in draft.chunks or ())
        if batch and characters + size > _CHARACTERS_A_BATCH:
            yield batch
            batch, characters = [], 0
        batch.append(draft)
        characters += size
    yield from filter(None, [batch])


def _complete(draft: Draft, extracted: Extracted, embedder: Embedder, parser_model: str) -> None:
    document = draft.document
    language = detect_language(document.parsed.text)
    warnings = [
        *document.parsed.warnings,
        *_embedder_warnings(language, embedder),
        *_parser_warnings(language, extracted, parser_model),
        # What an earlier indexing said of its embedder may no longer hold.
        *(warning for warning in extracted.warnings if Notice.of(warning).kind != "embedder"),
    ]
    extractions = [without_loose_ends(extraction) for extraction in extracted.extractions]
    if loose := sum(len(e.relations) for e in extracted.extractions) - sum(len(e.relations) for e in extractions):
        warnings.append(f"{loose:,} relations were left out, because an end is not an entity of their passage.")
    draft.document = replace(document, extractor=extracted.extractor, warnings=tuple(dict.fromkeys(warnings)))
    draft.passages = make_passages(document.id, document.metadata, draft.chunks or [], extractions)


def _embedder_warnings(language: str | None, embedder: Embedder) -> Iterator[Notice]:
    if language and embedder.spec.model == DEFAULT_MODEL:
        yield Notice(
            f"This document is in {language}, and the default embedder is made for English. Keyword search works. "
            f"To do better, set HOPLIGHT_EMBEDDING_MODEL={_MULTILINGUAL_MODEL} and run `hoplight reindex`.",
            "embedder",
        )


def _parser_warnings(language: str | None, extracted: Extracted, parser_model: str) -> Iterator[str]:
    if extracted.extractor.startswith(LOCAL) and language != LANGUAGES.get(load_parser(parser_model).language):
        yield (
            f"This document is in {language or 'English'}, which the parser {parser_model} cannot read, so its graph "
            "has only names and headings. To do better, set HOPLIGHT_PARSER_MODEL to a spaCy pipeline for that "
            "language, or set HOPLIGHT_EXTRACTOR=llm with an LLM chosen."
        )


def _outcome(draft: Draft, embedded: set[str]) -> AddOutcome:
    name, file = draft.document.metadata.title, draft.document.file
    if draft.failure:
        return AddOutcome(name=name, status="failed", reason=draft.failure, file=file)
    return AddOutcome(
        name=name,
        status=draft.status,
        document_id=draft.document.id,
        passages=len(draft.passages),
        embedded_passages=sum(passage.embedded_text in embedded for passage in draft.passages),
        reason="the file that it was a copy of has changed" if draft.copy_of else "",
        warnings=draft.document.warnings,
        file=file,
    )
