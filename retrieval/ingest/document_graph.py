"""A document as a node of the graph, with a worded relation to each field's value and to its subject."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from retrieval.records.documents import Chunk, DocumentField, Metadata
from retrieval.records.extraction import AMOUNT, CONCEPT, DATE, UNTYPED_NAME, ExtractedRelation, Extraction, Mention
from retrieval.text.forms import DOCUMENT, FIELD, document_key, field_places, is_form, naming_fields
from retrieval.text.keys import entity_key, is_filler
from retrieval.text.sentences import sentences
from retrieval.text.subjects import short_name
from retrieval.text.values import comes_day_first, parts_of, typed
from retrieval.text.words import fold

ABOUT = "is about"
# Further into prose, a field speaks of its own section and not of the document.
_OPENING_CHUNKS = 3
# A name inside a longer value is less surely what the label means.
_WHOLE, _PART = 1.0, 0.8
_LONGEST_ENTITY = 100


def with_document_node(
    document_id: str, metadata: Metadata, chunks: Sequence[Chunk], extractions: Sequence[Extraction]
) -> list[Extraction]:
    """Whatever the extractor was. Doing it again changes nothing, so stored extractions can come this way too."""
    names = " · ".join(field.value for field in naming_fields(metadata.fields))
    is_a_form = is_form(metadata, len(chunks))
    name = f"{names} ({metadata.title})" if names and is_a_form else metadata.title
    node = Mention(key=document_key(document_id), name=name, type=DOCUMENT, description=metadata.title)
    fields: dict[int, list[DocumentField]] = defaultdict(list)
    for field, at in field_places(metadata.fields, [chunk.content for chunk in chunks]):
        fields[at] += [field] if is_a_form or at < _OPENING_CHUNKS else []
    day_first = comes_day_first(field.value for field in metadata.fields)
    result, has_subject = [], False
    for at, (chunk, extraction) in enumerate(zip(chunks, extractions, strict=True)):
        mentions = {m.key: m for m in extraction.mentions if m.key != node.key}
        relations = [each for each in extraction.relations if each.source != node.key]
        if fields[at]:
            mentions, relations = _without_labels(chunk, fields[at], mentions, relations)
        links = [link for field in fields[at] for link in _field_links(chunk, field, mentions, day_first)]
        if metadata.subject and not has_subject and (about := _subject_link(chunk, metadata.subject, mentions)):
            links, has_subject = [*links, about], True
        for mention, relation in links:
            mentions |= {node.key: node, mention.key: mention}
            relations.append(relation.model_copy(update={"source": node.key}))
        whole = (each for each in dict.fromkeys(relations) if each.source in mentions and each.target in mentions)
        is_changed = links or fields[at] or len(mentions) != len(extraction.mentions)
        result.append(
            Extraction(mentions=tuple(mentions.values()), relations=tuple(whole)) if is_changed else extraction
        )
    return result


def _without_labels(
    chunk: Chunk, fields: Sequence[DocumentField], mentions: dict[str, Mention], relations: list[ExtractedRelation]
) -> tuple[dict[str, Mention], list[ExtractedRelation]]:
    """An extractor reads a field's line as a sentence, and takes its label for a thing."""
    rest = chunk.content
    for field in sorted(fields, key=lambda field: -len(field.label)):
        rest = rest.replace(f"{field.label}:", "\n")
    rest, labels = fold(rest), fold("\n".join((*(field.label for field in fields), *chunk.headings[-1:])))
    entries = [field.text for field in fields if typed(field.value).kind != "text"]

    def is_label(mention: Mention) -> bool:
        spellings = [fold(each) for each in (mention.name, *mention.aliases)]
        return not any(each in rest for each in spellings) and any(e in labels or ":" in e for e in spellings)

    kept = {key: mention for key, mention in mentions.items() if not is_label(mention)}
    return kept, [each for each in relations if not any(e in each.evidence or each.evidence in e for e in entries)]


def _field_links(
    chunk: Chunk, field: DocumentField, mentions: dict[str, Mention], day_first: bool | None
) -> Iterator[tuple[Mention, ExtractedRelation]]:
    value = typed(field.value, day_first)
    line = next((line for line in chunk.content.split("\n") if line.endswith(field.text)), None)
    if line is None or value.kind in ("empty", "yes", "no"):
        return
    items = [field.value] if value.kind in ("date", "amount") else field.value.split("; ")
    own = [] if value.kind == "text" else list(filter(None, (_entity(i, field, mentions, day_first) for i in items)))
    inside = [
        mention
        for mention in mentions.values()
        if mention.type not in (CONCEPT, DATE, AMOUNT) and mention.name in field.value
        if value.kind in ("name", "text") and all(mention.key != each.key for each in own)
        if not any(mention.type == each.type == "person" for each in own)
    ]
    # People say "Eskdale" for "Eskdale, Cumbria".
    parts = parts_of(field.value) if len(own) == 1 and value.kind == "name" else []
    if (
        len(parts) == 2
        and parts[1][0].isupper()
        and (key := entity_key(parts[0])) not in mentions
        and not is_filler(key)
    ):
        inside.append(own[0].model_copy(update={"key": key, "name": parts[0], "aliases": (), "short_keys": ()}))
    for mention in (*own, *inside):
        confidence = _WHOLE if mention in own else _PART
        yield mention, _relation(mention, FIELD, field.label, line, confidence)


def _entity(item: str, field: DocumentField, mentions: dict[str, Mention], day_first: bool | None) -> Mention | None:
    value, key = typed(item, day_first), entity_key(item)
    if value.kind in ("date", "amount"):
        key = str(value.day or f"{value.kind} {key}")
        name = item if len(item) <= _LONGEST_ENTITY else parts_of(item)[0]
        return Mention(key=key, name=name, type=value.kind, description=field.text)
    if len(item) > _LONGEST_ENTITY or is_filler(key) or value.kind not in ("name", "code"):
        return None
    # A value in small letters, as "Lap belt" is, names a kind of thing. Two forms that share it are hardly linked.
    is_a_kind = item.islower() or any(word.isalpha() and word.islower() for word in re.findall(r"\w{4,}", item))
    if known := mentions.get(key):
        return known.model_copy(update={"type": CONCEPT}) if is_a_kind and known.type == UNTYPED_NAME else known
    # "Eskdale, Cumbria" is whatever "Eskdale" is, and "Ann Okoro" whatever "Okoro" is.
    surnames = (each for each in mentions.values() if each.type == "person" and item.endswith(f" {each.name}"))
    head = mentions.get(entity_key(parts_of(item)[0])) or next(surnames, None)
    plain = CONCEPT if is_a_kind or (item.isalpha() and not item.isupper()) else UNTYPED_NAME
    type_ = head.type if head and head.type not in (DATE, AMOUNT) and not is_a_kind else plain
    return Mention(key=key, name=item, type=type_, description=field.text)


def _subject_link(chunk: Chunk, subject: str, mentions: dict[str, Mention]) -> tuple[Mention, ExtractedRelation] | None:
    name = short_name(subject)
    mention = mentions.get(entity_key(name)) or mentions.get(entity_key(subject))
    sentence = next((each for each in sentences(chunk.content) if name in each), None) if mention else None
    return (mention, _relation(mention, ABOUT, ABOUT, sentence, _WHOLE)) if mention and sentence else None


def _relation(to: Mention, type_: str, phrase: str, evidence: str, confidence: float) -> ExtractedRelation:
    return ExtractedRelation(
        source="", target=to.key, type=type_, directed=True, evidence=evidence, confidence=confidence, phrase=phrase
    )
