"""Keeping a graph that was paid for, where its text has not changed."""

from collections import defaultdict
from collections.abc import Sequence

from retrieval.records.documents import Chunk
from retrieval.records.extraction import ExtractedRelation, Extraction, Mention
from retrieval.text.forms import document_of_key
from retrieval.text.sentences import sentences


class Inheritance:
    """What an LLM found in a document's earlier passages."""

    def __init__(self, chunks: Sequence[Chunk], extractions: Sequence[Extraction]) -> None:
        extractions = list(map(_without_its_document, extractions))
        self._by_passage = {c.content: found for c, found in zip(chunks, extractions, strict=True) if found.mentions}
        self._by_sentence: defaultdict[str, list[tuple[ExtractedRelation, list[Mention]]]] = defaultdict(list)
        for found in extractions:
            for relation in found.relations:
                ends = [mention for mention in found.mentions if mention.key in (relation.source, relation.target)]
                self._by_sentence["".join(sentences(relation.evidence)[:1])].append((relation, ends))

    def has(self, chunk: Chunk) -> bool:
        return chunk.content in self._by_passage

    def for_chunk(self, chunk: Chunk, local: Extraction) -> Extraction:
        """The same passage keeps it all. One that is changed or cut anew keeps the relations of its old sentences."""
        if self.has(chunk):
            return self._by_passage[chunk.content]
        mentions, relations = {mention.key: mention for mention in local.mentions}, dict.fromkeys(local.relations)
        for sentence in sentences(chunk.content):
            for relation, ends in self._by_sentence.get(sentence, ()):
                if relation.evidence in chunk.content:
                    relations[relation] = None
                    # An end's description and aliases may come from a sentence that has gone.
                    for end in ends:
                        mentions.setdefault(end.key, Mention(key=end.key, name=end.name, type=end.type))
        return Extraction(mentions=tuple(mentions.values()), relations=tuple(relations))


def _without_its_document(found: Extraction) -> Extraction:
    """The document's own entity is made afresh, from today's fields."""
    return Extraction(
        mentions=tuple(mention for mention in found.mentions if not document_of_key(mention.key)),
        relations=tuple(relation for relation in found.relations if not document_of_key(relation.source)),
    )
