"""Chunks and their extractions, as the catalog stores them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from retrieval.ingest.chunking import embedding_text
from retrieval.ingest.document_graph import with_document_node
from retrieval.records.base import stable_id
from retrieval.records.documents import Chunk, Metadata
from retrieval.records.extraction import Extraction
from retrieval.stores.tables import Tables
from retrieval.stores.tables.passages import NewPassage, PassageTerms
from retrieval.stores.tables.vectors import name_text
from retrieval.text.words import terms


def make_passages(
    document_id: str, metadata: Metadata, chunks: Sequence[Chunk], extractions: Sequence[Extraction]
) -> list[NewPassage]:
    repeats: Counter[str] = Counter()
    tags = terms(" ".join(metadata.tags))
    passages = []
    for chunk, extraction in zip(chunks, with_document_node(document_id, metadata, chunks, extractions), strict=True):
        repeats[chunk.content] += 1
        embedded = embedding_text(metadata.title, chunk)
        indexed = (embedded, metadata.title, metadata.author, *chunk.headings, str(chunk.page), *tags)
        passages.append(
            NewPassage(
                id=stable_id(document_id, chunk.content, str(repeats[chunk.content])),
                chunk=chunk,
                embedded_text=embedded,
                terms=PassageTerms.of(chunk, metadata),
                extraction=extraction,
                digest=stable_id(*indexed, extraction.model_dump_json()),
            )
        )
    return passages


def texts_to_embed(passage: NewPassage) -> Iterator[str]:
    yield passage.embedded_text
    yield from (name_text(mention.name) for mention in passage.extraction.mentions)
    yield from (relation.evidence for relation in passage.extraction.relations)


def stored_chunks(tables: Tables, document_id: str) -> tuple[list[Chunk], list[Extraction]]:
    """What `make_passages` was given for a document in the library."""
    passages = tables.passages.of_document(document_id)
    chunks = [Chunk.model_validate(passage.model_dump(include=set(Chunk.model_fields))) for passage in passages]
    extractions = [
        Extraction(mentions=tuple(tables.mentions.extracted(p.id)), relations=tuple(tables.relations.extracted(p.id)))
        for p in passages
    ]
    return chunks, extractions


def without_loose_ends(extraction: Extraction) -> Extraction:
    """A relation needs an entity of its own passage at each end, or the graph could not hold it."""
    keys = {mention.key for mention in extraction.mentions}
    whole = tuple(relation for relation in extraction.relations if {relation.source, relation.target} <= keys)
    return extraction.model_copy(update={"relations": whole})
