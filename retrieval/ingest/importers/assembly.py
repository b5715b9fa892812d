"""Placing a foreign index's entities and relations in the chunks that they came from."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from retrieval.errors import InputError
from retrieval.ingest.importers.foreign_index import ForeignDocument, ForeignEntity, ForeignIndex, ForeignRelation
from retrieval.ingest.importers.support import Support, add_mention, best_support
from retrieval.records.base import stable_id
from retrieval.records.documents import Block, Metadata, ParsedDocument
from retrieval.records.extraction import ExtractedRelation, Extraction, Mention
from retrieval.records.imports import ImportedDocument, ImportedIndex
from retrieval.text.keys import entity_key
from retrieval.text.sentences import sentences
from retrieval.text.words import terms

# Another system's model stated the relation, and nothing here has checked it against the passage.
_CONFIDENCE = 0.8
_DEFAULT_TYPE = "concept"
_UNKNOWN = ForeignEntity("")


def assemble(index: ForeignIndex) -> ImportedIndex:
    placement = _Placement(index)
    # Relations first, as an entity with no source of its own takes those of its relations.
    for relation in index.relations:
        placement.add_relation(relation)
    for key, entity in index.entities.items():
        placement.add_entity(key, entity)
    documents = [document for document in index.documents if any(block.text for block in document.blocks.values())]
    warnings = [*index.warnings, *_merge_warning(index)]
    if empty := len(index.documents) - len(documents):
        warnings.append(f"Documents with no text were left out: {empty}.")
    if placement.mixed:
        warnings.append(
            f"Sentences of descriptions that mix several documents were left out: {placement.mixed:,}. "
            "Neither a filter nor a removal could have taken them apart."
        )
    if placement.unsourced:
        extra = _unsourced_document(index, placement.unsourced)
        documents.append(extra)
        warnings.append(
            f"Entities and relations that could not be tied to a passage: {len(extra.blocks):,}. "
            f'They are kept in the document "{extra.metadata.title}".'
        )
    if not documents:
        raise InputError(f"The {index.system} index is empty. Check that its indexing finished.")
    return ImportedIndex(documents=tuple(map(placement.imported, documents)), warnings=tuple(warnings))


class _Placement:
    def __init__(self, index: ForeignIndex) -> None:
        self._index = index
        self._texts = {
            chunk_id: Support(block.text)
            for document in index.documents
            for chunk_id, block in document.blocks.items()
            if block.text
        }
        # By chunk, the whole text of its document.
        self._documents: dict[str, Support] = {}
        for document in index.documents:
            whole = Support("\n".join(block.text for block in document.blocks.values()))
            self._documents |= dict.fromkeys(document.blocks, whole)
        # How many sentences of descriptions could not be tied to one document.
        self.mixed = 0
        self._mentions: dict[str, dict[str, Mention]] = defaultdict(dict)
        self._relations: dict[str, list[ExtractedRelation]] = defaultdict(list)
        self._related_in: dict[str, list[str]] = defaultdict(list)
        self.unsourced: dict[str, Block] = {}

    def add_relation(self, relation: ForeignRelation) -> None:
        ends = {key: self._index.entities.get(key, _UNKNOWN) for key in (relation.source, relation.target)}
        source, target = ends[relation.source], ends[relation.target]
        statement = f"{source.name or relation.source} — {relation.type} — {target.name or relation.target}"
        text = " ".join([f"{statement}.", *relation.descriptions])
        keys = entity_key(source.name), entity_key(target.name)
        if not all(keys) or keys[0] == keys[1]:
            # The graph has no place for a loop or a nameless end, but the words can still be found.
            self._keep_unsourced("Relations", text)
            return
        chunk_ids = self._usable(relation.chunk_ids) or [self._keep_unsourced("Relations", text)]
        descriptions = relation.descriptions or (statement,)
        names = (source.name, target.name)
        shares = self._share_out(descriptions, chunk_ids, names)
        for chunk_id in chunk_ids:
            evidence = shares[chunk_id] or self._closest(descriptions, chunk_id, chunk_ids, names) or statement
            self._relations[chunk_id].append(
                ExtractedRelation(
                    source=keys[0],
                    target=keys[1],
                    type=relation.type,
                    directed=relation.directed,
                    evidence=evidence,
                    confidence=_CONFIDENCE,
                    phrase=" ".join(relation.type.replace("_", " ").lower().split()) if relation.directed else "",
                )
            )
            for key, entity in ends.items():
                add_mention(self._mentions[chunk_id], _mention(entity, ""))
                self._related_in[key].append(chunk_id)

    def add_entity(self, key: str, entity: ForeignEntity) -> None:
        text = " ".join([f"{entity.name}.", *entity.descriptions])
        if not entity_key(entity.name):
            if entity.name or entity.descriptions:
                self._keep_unsourced("Entities", text)
            return
        chunk_ids = self._usable(entity.chunk_ids) or self._usable(self._related_in[key])
        chunk_ids = chunk_ids or self._related_in[key][:1] or [self._keep_unsourced("Entities", text)]
        for chunk_id, description in self._share_out(entity.descriptions, chunk_ids, (entity.name,)).items():
            add_mention(self._mentions[chunk_id], _mention(entity, description))

    def imported(self, document: ForeignDocument) -> ImportedDocument:
        blocks = {chunk_id: block for chunk_id, block in document.blocks.items() if block.text}
        return ImportedDocument(
            origin=f"{self._index.system}: {document.metadata.title} ({stable_id(document.id)})",
            document=ParsedDocument(metadata=document.metadata, blocks=tuple(blocks.values())),
            extractions=tuple(
                Extraction(mentions=tuple(self._mentions[key].values()), relations=tuple(self._relations[key]))
                for key in blocks
            ),
        )

    def _usable(self, chunk_ids: Sequence[str]) -> list[str]:
        return [chunk_id for chunk_id in dict.fromkeys(chunk_ids) if chunk_id in self._texts]

    def _keep_unsourced(self, heading: str, text: str) -> str:
        chunk_id = stable_id("unsourced", text)
        self.unsourced[chunk_id] = Block(text=text, headings=(heading,))
        return chunk_id

    def _share_out(self, descriptions: Sequence[str], chunk_ids: list[str], names: Sequence[str]) -> dict[str, str]:
        """Each description goes to the one chunk that supports it best, and leaves the library with that chunk.

        One that several documents may have gone into is shared out by the sentence.
        """
        shares: dict[str, list[str]] = {chunk_id: [] for chunk_id in chunk_ids}
        candidates = [self._texts.get(chunk_id) or Support("") for chunk_id in chunk_ids]
        if len({self._documents.get(chunk_id) for chunk_id in chunk_ids}) > 1:
            descriptions = [sentence for description in descriptions for sentence in sentences(description)]
        for description in descriptions:
            best = chunk_ids[best_support(candidates, description, names)]
            if self._tells_of_another(description, best, chunk_ids, names):
                self.mixed += 1
            else:
                shares[best].append(description)
        return {chunk_id: " ".join(share) for chunk_id, share in shares.items()}

    def _closest(self, descriptions: Sequence[str], chunk_id: str, chunk_ids: list[str], names: Sequence[str]) -> str:
        own = (text for text in descriptions if not self._tells_of_another(text, chunk_id, chunk_ids, names))
        return max(own, key=self._texts[chunk_id].share, default="")

    def _tells_of_another(self, text: str, chunk_id: str, chunk_ids: list[str], names: Sequence[str]) -> bool:
        """Whether it has a word from another of its sources, which this chunk's document never uses."""
        document = self._documents.get(chunk_id)
        others = [self._texts[other] for other in chunk_ids if self._documents.get(other) is not document]
        if document is None or not others:
            return False
        foreign = set(terms(text)) - document.words - set(terms(" ".join(names)))
        return any(not foreign.isdisjoint(other.words) for other in others)


def _mention(entity: ForeignEntity, description: str) -> Mention:
    return Mention(
        key=entity_key(entity.name),
        name=entity.name,
        type=entity.type or _DEFAULT_TYPE,
        description=description,
        defines=bool(description),
    )


def _unsourced_document(index: ForeignIndex, blocks: dict[str, Block]) -> ForeignDocument:
    # Named after the index's documents, so that two imports into one library keep theirs apart.
    identity = stable_id(*sorted(document.id + document.metadata.title for document in index.documents) or blocks)
    metadata = Metadata(title=f"{index.system} import: entities and relations with no source", type="import")
    return ForeignDocument(identity, metadata, dict(sorted(blocks.items(), key=lambda item: item[1].headings)))


def _merge_warning(index: ForeignIndex) -> Iterator[str]:
    names: dict[str, list[str]] = defaultdict(list)
    for entity in index.entities.values():
        names[entity_key(entity.name)].append(entity.name)
    if merged := [same for key, same in names.items() if key and len(same) > 1]:
        example = " and ".join(f'"{name}"' for name in merged[0][:2])
        yield f"Entities whose names differ only in form, such as {example}, became one. Such groups: {len(merged):,}."
