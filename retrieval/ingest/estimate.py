"""What extraction by LLM would send, worked out without sending anything."""

from collections.abc import Iterable, Sequence

from retrieval.ingest.drafts import chunks_of
from retrieval.ingest.extractors import Chunked, llm_extractor
from retrieval.ingest.identity import identify
from retrieval.ingest.sources import Incoming, Source
from retrieval.records.documents import AddOutcome, Metadata
from retrieval.records.upkeep import LlmEstimate
from retrieval.resources import Resources


def estimate_adding(resources: Resources, incoming: Iterable[Incoming]) -> LlmEstimate:
    """Documents that the library has already are not extracted again, so they cost nothing."""
    chunked: dict[str, Chunked] = {}
    unread = []
    for item in incoming:
        if isinstance(item, AddOutcome) and item.status == "failed":
            unread.append(item)
        if not isinstance(item, Source):
            continue
        with resources.catalog.snapshot() as tables:
            identity, embedder = identify(tables, item), resources.embedder(tables)
            old = tables.documents.stored(identity.document_id)
        if identity.status != "unchanged":
            metadata = Metadata.model_validate(item.document.metadata.model_dump() | (old.overrides if old else {}))
            chunked.setdefault(item.fingerprint, (metadata.title, chunks_of(item.document, metadata, embedder)))
    return estimate_calls(resources, list(chunked.values())).model_copy(update={"unread": tuple(unread)})


def estimate_calls(resources: Resources, documents: Sequence[Chunked]) -> LlmEstimate:
    calls, llm = llm_extractor(resources).calls_needed(documents), resources.llm
    assert llm is not None, "there is no extractor without one"
    return LlmEstimate(
        llm=llm.name,
        destination=llm.destination,
        documents=len(documents),
        passages=sum(len(chunks) for _, chunks in documents),
        calls=calls,
    )
