"""What a search asks of a graph store, and the catalog's way of answering it. FalkorDB's way is in falkor.py."""

from collections.abc import Collection
from typing import NamedTuple, Protocol

from retrieval.stores.catalog import Catalog
from retrieval.stores.tables.mentions import MentionLink

# FalkorDB writes a number with this many, and both stores must give the same.
_DECIMALS = 6


class Arc(NamedTuple):
    """A relation, with as much as it takes to weigh it."""

    id: str
    source: str
    target: str
    passage_id: str
    vector_key: int
    confidence: float
    type: str


Neighbourhood = tuple[list[Arc], list[MentionLink]]


class GraphStore(Protocol):
    def neighbourhood(
        self, entities: Collection[str] | None, mentioned: Collection[str], passages: Collection[str]
    ) -> Neighbourhood:
        """The relations of `entities` in both directions, and the mentions of `mentioned` or in `passages`.

        None for `entities` asks for every relation. Each list is sorted, and has no repeats.
        """


class CatalogGraph:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def neighbourhood(
        self, entities: Collection[str] | None, mentioned: Collection[str], passages: Collection[str]
    ) -> Neighbourhood:
        with self._catalog.snapshot() as tables:
            related = [tables.relations.all()] if entities is None else map(tables.relations.of_entity, entities)
            arcs = {
                Arc(r.id, r.source, r.target, r.passage_id, r.vector_key, round(r.confidence, _DECIMALS), r.type)
                for rows in related
                for r in rows
            }
            links = {*tables.mentions.of_entities(mentioned), *tables.mentions.in_passages(passages)}
        return sorted(arcs), sorted(links)
