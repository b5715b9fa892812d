"""What the catalog records about its indexes, and how far Milvus and FalkorDB are from it."""

from typing import NamedTuple

from retrieval.providers import bm25
from retrieval.stores.connections import Location
from retrieval.stores.falkor import GraphCounts, GraphIndex
from retrieval.stores.milvus import ENTITIES, LAYOUTS, PASSAGES, RELATIONS, VectorIndex
from retrieval.stores.tables import Tables
from retrieval.text.words import TOKENISER_VERSION

# How keywords and rows are made. An index that was made otherwise is made again before it is searched.
TOKENISER = {"version": TOKENISER_VERSION, "average_lengths": bm25.AVERAGE_LENGTHS, "rows": 3}
# A change is minor if it touches less than this share of a library that has more than this many passages.
_MINOR_SHARE = 0.01
LARGE_LIBRARY = 2_000


class Indexed(NamedTuple):
    location: Location
    revision: int
    # Milvus was emptied for a rebuild that has not finished.
    emptied: bool = False

    @classmethod
    def read(cls, tables: Tables) -> "Indexed | None":
        held = tables.meta.get("indexed")
        return held and cls(Location.parse(held["location"]), held["revision"], held.get("emptied", False))

    def write(self, tables: Tables) -> None:
        tables.meta.set("indexed", self._asdict() | {"location": str(self.location)})


def is_minor(tables: Tables) -> bool:
    has_lost_a_document = (tables.meta.get("erased") or {}).get("documents")
    return not has_lost_a_document and is_few(tables, len(tables.pending.ids("passage")))


def is_few(tables: Tables, passages: int) -> bool:
    return tables.passages.count() > LARGE_LIBRARY and passages < _MINOR_SHARE * tables.passages.count()


def is_outdated(tables: Tables) -> bool:
    return tables.meta.get("embedder") is not None and tables.meta.get("tokeniser") != TOKENISER


def tokenise_again(tables: Tables) -> None:
    for document_id, document in tables.documents.all().items():
        tables.passages.tokenise_again(document_id, document)
    tables.audit.recount_terms()
    tables.meta.set("tokeniser", TOKENISER)
    tables.meta.touch()


def vectors_agree(tables: Tables, vectors: VectorIndex) -> bool:
    wanted = [tables.passages.count(), tables.entities.count(), tables.relations.evidence_count()]
    return [vectors.count(layout) for layout in LAYOUTS] == wanted


def graph_agrees(tables: Tables, graph: GraphIndex) -> bool:
    counted = (tables.passages, tables.entities, tables.relations, tables.mentions)
    return graph.counts() == GraphCounts(*(table.count() for table in counted))


def differences(tables: Tables, vectors: VectorIndex, graph: GraphIndex | None) -> list[str]:
    """Every way in which a store's ids differ from the catalog's."""
    passages, entities = set(tables.passages.placements()), set(tables.entities.stats())
    evidence = set(tables.relations.evidence_ids())
    compared = [
        ("Milvus", "passages", passages, vectors.ids(PASSAGES), vectors.count(PASSAGES)),
        ("Milvus", "entities", entities, vectors.ids(ENTITIES), vectors.count(ENTITIES)),
        ("Milvus", "sentences", evidence, vectors.ids(RELATIONS), vectors.count(RELATIONS)),
    ]
    problems = []
    if graph:
        relations, mentions = {relation.id for relation in tables.relations.all()}, tables.mentions.count()
        (graph_passages, graph_entities, graph_relations), counts = graph.ids(), graph.counts()
        compared += [
            ("FalkorDB", "passages", passages, graph_passages, counts.passages),
            ("FalkorDB", "entities", entities, graph_entities, counts.entities),
            ("FalkorDB", "relations", relations, graph_relations, counts.relations),
        ]
        if counts.mentions != mentions:
            problems.append(f"FalkorDB has {counts.mentions} mentions, and the catalog {mentions}.")
    return problems + [
        f"{store} lacks {len(wanted - held)} {kind}, and has {rows - len(wanted & held)} too many."
        for store, kind, wanted, held, rows in compared
        if wanted != held or rows != len(wanted)
    ]
