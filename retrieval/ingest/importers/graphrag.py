"""Microsoft GraphRAG's Parquet output. Before version 2 the files were named `create_final_*`."""

from pathlib import Path
from typing import Any

from retrieval.errors import InputError
from retrieval.ingest.importers.foreign_index import (
    ForeignDocument,
    ForeignEntity,
    ForeignIndex,
    ForeignRelation,
    listed,
    plain,
)
from retrieval.readers.decoding import clean_text
from retrieval.readers.metadata import read_metadata
from retrieval.records.documents import Block

_Row = dict[str, Any]

_RENAMED_COLUMNS = {"name": "title", "raw_content": "text", "chunk": "text", "document_ids": "document_id"}
_RENAMED_COLUMNS |= {"raw_data": "metadata"}
_COLUMNS = frozenset(
    {"id", "title", "type", "description", "text", "source", "target", "document_id", "text_unit_ids"}
    | {"entity_ids", "relationship_ids", "metadata", "creation_date", *_RENAMED_COLUMNS}
)
_NOT_IMPORTED = {"community_reports": "community reports", "covariates": "claims"}


def is_index(folder: Path) -> bool:
    return any(_table_path(folder, table) for table in ("entities", "relationships", "text_units"))


def read(folder: Path) -> ForeignIndex:
    index = ForeignIndex("GraphRAG")
    entities = _table(folder, "entities", ("title",))
    relations = _table(folder, "relationships", ("source", "target"))
    units = _table(folder, "text_units", ("id", "text")) if _table_path(folder, "text_units") else []
    documents = _table(folder, "documents", ("id",)) if _table_path(folder, "documents") else []
    if not documents:
        index.warnings.append("documents.parquet is missing or empty, so documents are titled by their ids.")
    index.documents = _documents(documents, units)
    units_of = _units_of_rows(units)
    for number, row in enumerate(entities):
        name = plain(row["title"])
        chunk_ids = listed(row.get("text_unit_ids")) or tuple(units_of.get(plain(row.get("id")), ()))
        # One name may have a row for each type, and relationships know it by name alone.
        key = name if name not in index.entities else f"{name}\n{number}"
        index.entities[key] = ForeignEntity(name, plain(row.get("type")), listed(row.get("description")), chunk_ids)
    for row in relations:
        source, target = plain(row["source"]), plain(row["target"])
        chunk_ids = listed(row.get("text_unit_ids")) or tuple(units_of.get(plain(row.get("id")), ()))
        index.entities.setdefault(source, ForeignEntity(source))
        index.entities.setdefault(target, ForeignEntity(target))
        index.relations.append(ForeignRelation(source, target, listed(row.get("description")), chunk_ids))
    if skipped := [words for table, words in _NOT_IMPORTED.items() if _table_path(folder, table)]:
        index.warnings.append(f"GraphRAG's {' and '.join(skipped)} are not imported: a library has no place for them.")
    return index


def _table_path(folder: Path, table: str) -> Path | None:
    paths = (folder / f"{prefix}{table}.parquet" for prefix in ("", "create_final_"))
    return next((path for path in paths if path.is_file()), None)


def _table(folder: Path, table: str, required: tuple[str, ...]) -> list[_Row]:
    """The rows under today's column names, without their embeddings."""
    import pyarrow
    from pyarrow import parquet

    path = _table_path(folder, table)
    if path is None:
        raise InputError(f"{folder} has no {table}.parquet. Copy the whole output folder, or let GraphRAG finish.")
    try:
        with path.open("rb") as stream:
            file = parquet.ParquetFile(stream)
            stored = [name for name in file.schema_arrow.names if name in _COLUMNS]
            rows = file.read(columns=stored).to_pylist()
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as Parquet ({error}). Copy it again.") from error
    names = {name: new if (new := _RENAMED_COLUMNS.get(name, name)) not in stored else name for name in stored}
    if rows and (missing := [name for name in required if name not in names.values()]):
        raise InputError(f"{path} has no column {', '.join(missing)}. Give the folder as GraphRAG wrote it.")
    return [{names[name]: value for name, value in row.items()} for row in rows]


def _units_of_rows(units: list[_Row]) -> dict[str, list[str]]:
    units_of: dict[str, list[str]] = {}
    for unit in units:
        for row_id in (*listed(unit.get("entity_ids")), *listed(unit.get("relationship_ids"))):
            units_of.setdefault(row_id, []).append(plain(unit["id"]))
    return units_of


def _documents(documents: list[_Row], units: list[_Row]) -> list[ForeignDocument]:
    rows = {plain(row["id"]): row for row in documents}
    listed_in = {unit_id: key for key, row in rows.items() for unit_id in listed(row.get("text_unit_ids"))}
    texts: dict[str, dict[str, str]] = {key: {} for key in rows}
    for unit in units:
        unit_id = plain(unit["id"])
        owner = next(iter(listed(unit.get("document_id"))), listed_in.get(unit_id, "unknown"))
        texts.setdefault(owner, {})[unit_id] = clean_text(str(unit["text"] or "")).strip()
    return [_document(key, rows.get(key, {}), unit_texts) for key, unit_texts in texts.items()]


def _document(key: str, row: _Row, texts: dict[str, str]) -> ForeignDocument:
    whole = clean_text(str(row.get("text") or "")).strip()
    # Text units are stored in no fixed order. Their first characters may be a cut token or prepended metadata.
    order = sorted(texts, key=lambda unit_id: whole.find(texts[unit_id][-200:-4]))
    blocks = {unit_id: Block(text=texts[unit_id]) for unit_id in order} or {f"whole {key}": Block(text=whole)}
    stated = row["metadata"] if isinstance(row.get("metadata"), dict) else {}
    title = plain(row.get("title")) or f"GraphRAG document {key[:12]}"
    metadata, _ = read_metadata({"created": row.get("creation_date"), **stated}, title=title, type="graphrag")
    return ForeignDocument(key, metadata, blocks)
