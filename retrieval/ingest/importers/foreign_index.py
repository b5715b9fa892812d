"""What every importer reads into: documents, entities and relations, still under the other system's ids."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from retrieval.readers.decoding import clean_line
from retrieval.records.documents import Block, Metadata
from retrieval.records.extraction import CO_OCCURRENCE


class ForeignDocument(NamedTuple):
    id: str
    metadata: Metadata
    # By the other system's chunk id, in reading order.
    blocks: dict[str, Block]


class ForeignEntity(NamedTuple):
    name: str
    type: str = ""
    descriptions: tuple[str, ...] = ()
    chunk_ids: tuple[str, ...] = ()


class ForeignRelation(NamedTuple):
    """Its ends are keys of `ForeignIndex.entities`."""

    source: str
    target: str
    descriptions: tuple[str, ...]
    chunk_ids: tuple[str, ...]
    type: str = CO_OCCURRENCE
    directed: bool = False


@dataclass
class ForeignIndex:
    system: str
    documents: list[ForeignDocument] = field(default_factory=list)
    entities: dict[str, ForeignEntity] = field(default_factory=dict)
    relations: list[ForeignRelation] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def plain(value: object) -> str:
    """A field as one clean line. Early GraphRAG and LightRAG left the model's quotation marks around values."""
    text = "" if value is None else clean_line(str(value))
    return text[1:-1].strip() if text.startswith('"') and text.endswith('"') and text.count('"') == 2 else text


def distinct(values: Iterable[object]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(plain, values))))


def listed(value: object) -> tuple[str, ...]:
    """A field that holds a list, one value or none."""
    return distinct(value if isinstance(value, list) else [value])
