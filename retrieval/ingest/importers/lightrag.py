"""A LightRAG working folder with the default file stores."""

import json
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from retrieval.errors import InputError
from retrieval.ingest.importers.foreign_index import (
    ForeignDocument,
    ForeignEntity,
    ForeignIndex,
    ForeignRelation,
    distinct,
    listed,
    plain,
)
from retrieval.readers.decoding import clean_text, decode_lines
from retrieval.records.documents import Block, Metadata
from retrieval.records.extraction import CO_OCCURRENCE

GRAPH_FILE = "graph_chunk_entity_relation.graphml"

_Store = dict[str, dict[str, Any]]

_SEPARATOR = "<SEP>"
_NO_FILE = ("", "unknown_source")
_MAX_KEYWORDS = 3
_TITLE_CHARACTERS = 60


def is_index(folder: Path) -> bool:
    return (folder / GRAPH_FILE).is_file() or (folder / "kv_store_text_chunks.json").is_file()


def read(folder: Path) -> ForeignIndex:
    graph = _graph(folder / GRAPH_FILE)
    index = ForeignIndex("LightRAG", _documents(folder))
    # The graph keeps only the first few hundred sources of an entity or relation; newer versions list them all here.
    of_entities, of_relations = _store(folder, "entity_chunks"), _store(folder, "relation_chunks")
    for node, data in graph.nodes(data=True):
        chunk_ids = distinct([*_parts(data, "source_id"), *listed(of_entities.get(node, {}).get("chunk_ids"))])
        kind = plain(data.get("entity_type"))
        kind = "" if kind.upper() == "UNKNOWN" else kind
        index.entities[node] = ForeignEntity(plain(node), kind, _parts(data, "description"), chunk_ids)
    for source, target, data in graph.edges(data=True):
        tracked = of_relations.get(_SEPARATOR.join(sorted((source, target))), {})
        chunk_ids = distinct([*_parts(data, "source_id"), *listed(tracked.get("chunk_ids"))])
        keywords = distinct(word for part in _parts(data, "keywords") for word in part.replace("，", ",").split(","))
        kind = ", ".join(keywords[:_MAX_KEYWORDS]) or CO_OCCURRENCE
        index.relations.append(ForeignRelation(source, target, _parts(data, "description"), chunk_ids, kind))
    return index


def _graph(path: Path) -> Any:
    import networkx

    if not path.is_file():
        raise InputError(f"{path} is missing. Only a folder that uses LightRAG's default graph store can be imported.")
    try:
        return networkx.read_graphml(path)
    except (ParseError, networkx.NetworkXError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not valid GraphML ({error}). Stop LightRAG and copy it again.") from error


def _store(folder: Path, name: str) -> _Store:
    path = folder / f"kv_store_{name}.json"
    if not path.is_file():
        return {}
    try:
        store = json.loads("\n".join(decode_lines(path.read_bytes(), path.name)).strip() or "{}")
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON ({error}). Stop LightRAG and copy it again.") from error
    if not isinstance(store, dict) or not all(isinstance(row, dict) for row in store.values()):
        raise InputError(f"{path} does not map ids to records. Give the folder as LightRAG wrote it.")
    return store


def _parts(data: dict[str, Any], name: str) -> tuple[str, ...]:
    return distinct(str(data.get(name) or "").split(_SEPARATOR))


def _documents(folder: Path) -> list[ForeignDocument]:
    documents, statuses = _store(folder, "full_docs"), _store(folder, "doc_status")
    chunks_of: dict[str, _Store] = {key: {} for key in documents}
    in_order = sorted(_store(folder, "text_chunks").items(), key=lambda item: _position(item[1]))
    for chunk_id, chunk in in_order:
        chunks_of.setdefault(plain(chunk.get("full_doc_id")), {})[chunk_id] = chunk
    return [
        _document(key, chunks or {f"whole {key}": documents[key]}, [documents.get(key, {}), statuses.get(key, {})])
        for key, chunks in chunks_of.items()
    ]


def _position(chunk: dict[str, Any]) -> int:
    position = plain(chunk.get("chunk_order_index"))
    return int(position) if position.isdecimal() else 0


def _document(key: str, chunks: _Store, records: list[dict[str, Any]]) -> ForeignDocument:
    blocks = {
        chunk_id: Block(text=clean_text(str(row.get("content") or "")).strip()) for chunk_id, row in chunks.items()
    }
    paths = (plain(record.get("file_path")) for record in [*records, *chunks.values()])
    file_name = next((path for path in paths if path not in _NO_FILE), "").rstrip("/").replace("\\", "/").split("/")[-1]
    title = file_name or _opening_words(next(iter(blocks.values())).text) or key
    return ForeignDocument(key, Metadata(title=title, type="lightrag"), blocks)


def _opening_words(text: str) -> str:
    """Older versions do not record a document's file."""
    line = plain(text.partition("\n")[0].lstrip("# "))
    return line if len(line) <= _TITLE_CHARACTERS else line[:_TITLE_CHARACTERS].rsplit(" ", 1)[0] + "…"
