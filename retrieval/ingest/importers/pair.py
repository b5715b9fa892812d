"""A running Milvus and FalkorDB pair. Milvus has the texts; the graph has each relation's passage."""

import re

from retrieval.ingest.importers.assembly import assemble
from retrieval.ingest.importers.foreign_index import (
    ForeignDocument,
    ForeignEntity,
    ForeignIndex,
    ForeignRelation,
    listed,
    plain,
)
from retrieval.readers.decoding import clean_text
from retrieval.readers.metadata import split_authors
from retrieval.records.documents import Block, Metadata
from retrieval.records.extraction import CO_OCCURRENCE
from retrieval.records.imports import ImportedIndex
from retrieval.stores.foreign import Row, read_collections, read_graph

_PAGE = re.compile(r"(?:pages?|pp?\.?) ?(\d{1,6})(?: ?[-–] ?\d+)?", re.IGNORECASE)


def read_running_pair(
    milvus_url: str, milvus_token: str | None, falkordb_url: str, graph_name: str | None = None
) -> ImportedIndex:
    graph = read_graph(falkordb_url, graph_name)
    collections = read_collections(milvus_url, milvus_token)
    index = ForeignIndex("Milvus and FalkorDB", _documents(collections.chunks, graph.name))
    entity_of_node = _add_entities(index, collections.entities, graph.nodes)
    _add_relations(index, collections.relations, graph.edges, entity_of_node)
    return assemble(index)


def _documents(chunks: list[Row], graph_name: str) -> list[ForeignDocument]:
    books: dict[tuple[str, str], dict[str, Block]] = {}
    for row in chunks:
        book = plain(row.get("original_document")) or "Untitled document", plain(row.get("author"))
        books.setdefault(book, {})[plain(row["id"])] = _block(row)
    return [
        ForeignDocument(
            f"{graph_name}\n{author}",
            Metadata(title=title, authors=split_authors(author), type="milvus"),
            dict(sorted(blocks.items(), key=_reading_order)),
        )
        for (title, author), blocks in sorted(books.items())
    ]


def _block(row: Row) -> Block:
    path = [part.strip() for part in plain(row.get("source")).split(" > ") if part.strip()]
    page = _PAGE.fullmatch(path[-1]) if path else None
    return Block(
        text=clean_text(str(row.get("content") or "")).strip(),
        headings=tuple(path[:-1] if page else path),
        page=int(page[1]) if page else None,
    )


def _reading_order(item: tuple[str, Block]) -> tuple[int, str, str]:
    """The collection keeps no order, so go by page, then by heading and id with "2" before "10"."""

    def padded(text: str) -> str:
        return re.sub(r"\d+", lambda number: number[0].zfill(20), text)

    chunk_id, block = item
    return block.page or 0, padded("\n".join(block.headings)), padded(chunk_id)


def _add_entities(index: ForeignIndex, rows: list[Row], nodes: list[Row]) -> dict[int, str]:
    """Add each entity that either store knows, and return the entity of each node."""
    entity_of_graph_id = {plain(row.get("graph_id")): plain(row["id"]) for row in rows if plain(row.get("graph_id"))}
    for row in rows:
        entity = ForeignEntity(plain(row.get("name")), plain(row.get("type")), listed(row.get("description")))
        index.entities[plain(row["id"])] = entity
    entity_of_node = {}
    for node in nodes:
        key = entity_of_node[node["node"]] = entity_of_graph_id.get(plain(node["id"]), f"node {node['node']}")
        known = index.entities.get(key, ForeignEntity(""))
        index.entities[key] = ForeignEntity(
            known.name or plain(node["name"]) or plain(node["id"]),
            known.type or next(iter(node["labels"]), ""),
            known.descriptions or listed(node["description"]),
            listed(node["source_chunks"]),
        )
    return entity_of_node


def _add_relations(index: ForeignIndex, rows: list[Row], edges: list[Row], entity_of_node: dict[int, str]) -> None:
    by_id = {plain(row["id"]): row for row in rows}
    for edge in edges:
        row = by_id.get(plain(edge["vector_db_ref_id"]), {})
        index.relations.append(
            ForeignRelation(
                entity_of_node[edge["source"]],
                entity_of_node[edge["target"]],
                listed(row.get("description")) or listed(edge["description"]),
                listed(edge["source_chunk"]),
                plain(row.get("relation_type")) or plain(edge["type"]),
                directed=True,
            )
        )
    in_graph = {plain(edge["vector_db_ref_id"]) for edge in edges}
    for row in (row for key, row in by_id.items() if key not in in_graph):
        source, target = plain(row.get("source_entity_id")), plain(row.get("target_entity_id"))
        kind = plain(row.get("relation_type"))
        descriptions = listed(row.get("description"))
        index.relations.append(ForeignRelation(source, target, descriptions, (), kind or CO_OCCURRENCE, bool(kind)))
