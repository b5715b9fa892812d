"""Carrying what was known of another system's chunks over to this library's, which are cut differently."""

from bisect import bisect_left, bisect_right

from retrieval.ingest.importers.support import Support, add_mention, best_support
from retrieval.records.documents import BLOCK_SEPARATOR, Chunk
from retrieval.records.extraction import ExtractedRelation, Extraction, Mention
from retrieval.records.imports import ImportedDocument


class _Share:
    """What one chunk has been given so far."""

    def __init__(self, chunk: Chunk) -> None:
        self.text = Support(chunk.content)
        self.mentions: dict[str, Mention] = {}
        self.relations: dict[ExtractedRelation, None] = {}

    def mention(self, mention: Mention, *, described: bool) -> None:
        update: dict[str, object] = {"count": max(self.text.count(mention.name), 1)}
        if not described:
            update |= {"description": "", "defines": False}
        add_mention(self.mentions, mention.model_copy(update=update))


def distribute(imported: ImportedDocument, chunks: list[Chunk]) -> list[Extraction]:
    """An extraction for each chunk of the document, which together hold every mention and relation of its blocks."""
    shares = [_Share(chunk) for chunk in chunks]
    starts, ends = [chunk.start for chunk in chunks], [chunk.end for chunk in chunks]
    start = 0
    for block, extraction in zip(imported.document.blocks, imported.extractions, strict=True):
        end = start + len(block.text)
        _give(extraction, shares[bisect_right(ends, start) : bisect_left(starts, end)])
        start = end + len(BLOCK_SEPARATOR)
    return [Extraction(mentions=tuple(share.mentions.values()), relations=tuple(share.relations)) for share in shares]


def _give(extraction: Extraction, shares: list[_Share]) -> None:
    """An entity goes to every chunk that names it; its description, and each relation, to the best one."""
    texts = [share.text for share in shares]
    for mention in extraction.mentions:
        naming = [share for share in shares if share.text.count(mention.name)]
        candidates = naming or shares
        best = candidates[best_support([share.text for share in candidates], mention.description, [mention.name])]
        for share in naming or [best]:
            share.mention(mention, described=share is best)
    by_key = {mention.key: mention for mention in extraction.mentions}
    for relation in extraction.relations:
        ends = by_key[relation.source], by_key[relation.target]
        best = shares[best_support(texts, relation.evidence, [end.name for end in ends])]
        best.relations[relation] = None
        for end in ends:
            best.mention(end, described=False)
