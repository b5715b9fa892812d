"""Running the extractor that the settings choose."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from retrieval.errors import InputError
from retrieval.records.base import Progress
from retrieval.records.documents import Chunk
from retrieval.records.extraction import Extraction
from retrieval.resources import Resources
from retrieval.stores.catalog import Catalog

if TYPE_CHECKING:
    from retrieval.ingest.extraction.llm import LlmExtractor

IMPORTED = "imported"
LOCAL = "local"
LLM = "llm"

# A document's title and chunks.
Chunked = tuple[str, Sequence[Chunk]]


class Extracted(NamedTuple):
    extractions: list[Extraction]
    extractor: str
    warnings: Sequence[str] = ()


class CatalogReplyCache:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def get(self, key: str) -> str | None:
        with self._catalog.reading() as tables:
            return tables.replies.get(key)

    def put(self, key: str, reply: str) -> None:
        with self._catalog.writing() as tables:
            tables.replies.put(key, reply)


def extract_locally(title: str, chunks: Sequence[Chunk]) -> Extracted:
    from retrieval.ingest.extraction.local import EXTRACTOR_VERSION, extract

    return Extracted(extract(title, chunks), f"{LOCAL} {EXTRACTOR_VERSION}")


def extract_by_llm(resources: Resources, documents: Sequence[Chunked], progress: Progress) -> list[Extracted]:
    extractor, llm = llm_extractor(resources), resources.llm
    assert llm is not None, "there is no extractor without one"
    if calls := extractor.calls_needed(documents):
        progress(f"Sending {calls:,} passages to {llm.name} at {llm.destination}, one call each", 0, 1)
    name = f"{LLM} {llm.name}"
    return [Extracted(found, name, warnings) for found, warnings in extractor.extract(documents, progress)]


def llm_extractor(resources: Resources) -> "LlmExtractor":
    from retrieval.ingest.extraction.llm import LlmExtractor

    if resources.llm is None:
        raise InputError("Extraction by LLM needs one to be chosen. Set HOPLIGHT_LLM to gemini or openai.")
    return LlmExtractor(resources.llm, CatalogReplyCache(resources.catalog), resources.settings.llm_concurrency)
