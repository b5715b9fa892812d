"""An imported index as the pipeline's input."""

from functools import partial

from retrieval.ingest.importers.distribution import distribute
from retrieval.ingest.sources import Source
from retrieval.records.base import stable_id
from retrieval.records.imports import ImportedIndex


def import_sources(index: ImportedIndex) -> list[Source]:
    """Each document brings its own graph, and counts as changed when that graph has."""
    return [
        Source(
            imported.origin,
            imported.document.metadata.title,
            imported.document,
            extract=partial(distribute, imported),
            version=stable_id(imported.origin, *(extraction.model_dump_json() for extraction in imported.extractions)),
        )
        for imported in index.documents
    ]
