"""Running the extractor that the settings choose."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from retrieval.errors import InputError
from retrieval.providers.parser import load_parser
from retrieval.records.base import Progress
from retrieval.records.documents import Chunk, Metadata
from retrieval.records.extraction import Extraction
from retrieval.resources import Resources
from retrieval.stores.catalog import Catalog

if TYPE_CHECKING:
    from retrieval.ingest.extraction.llm import LlmExtractor

IMPORTED = "imported"
LOCAL = "local"
LLM = "llm"
# A graph from an earlier local extractor is worth making again.
LOCAL_NOW = f"{LOCAL} 3"

# A document's title and chunks.
Chunked = tuple[str, Sequence[Chunk]]
Described = tuple[Metadata, Sequence[Chunk]]


class Extracted(NamedTuple):
    extractions: list[Extraction]
    extractor: str
    warnings: Sequence[str] = ()


class CatalogReplyCache:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def get(self, key: str) -> str | None:
        with self._catalog.snapshot() as tables:
            return tables.replies.get(key)

    def put(self, key: str, reply: str) -> None:
        with self._catalog.writing() as tables:
            tables.replies.put(key, reply)


def extract_by_parser(resources: Resources, documents: Sequence[Described], progress: Progress) -> list[Extracted]:
    # First, since it imports spaCy under a lock: two threads that import it at once both fail.
    parser, names = load_parser(resources.settings.parser_model, progress), resources.settings.name_model
    from retrieval.ingest.extraction.local import extract

    return [Extracted(found, LOCAL_NOW) for found in extract(parser, documents, progress, names)]


def extract_by_llm(
    resources: Resources, documents: Sequence[Chunked], local: Sequence[Extracted], progress: Progress
) -> list[Extracted]:
    """`local` is what the parser found in each document, which backs the LLM up."""
    extractor, llm = llm_extractor(resources), resources.llm
    assert llm is not None, "there is no extractor without one"
    if calls := extractor.calls_needed(documents):
        progress(f"Sending {calls:,} passages to {llm.name} at {llm.destination}, one call each", 0, 1)
    results = extractor.extract(documents, [each.extractions for each in local], progress)
    return [Extracted(found, f"{LLM} {llm.name}", warnings) for found, warnings in results]


def llm_extractor(resources: Resources) -> "LlmExtractor":
    from retrieval.ingest.extraction.llm import LlmExtractor

    if resources.llm is None:
        raise InputError("Extraction by LLM needs one to be chosen. Set HOPLIGHT_LLM to gemini or openai.")
    return LlmExtractor(resources.llm, CatalogReplyCache(resources.catalog), resources.settings.llm_concurrency)
