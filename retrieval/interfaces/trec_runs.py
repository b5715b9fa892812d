"""The queries of a TREC run."""

import json
from pathlib import Path

from retrieval.errors import InputError
from retrieval.index.context import checked_query
from retrieval.readers.decoding import decode_text


def read_queries(path: Path) -> dict[str, str]:
    """Texts by id. The whole file is checked first, so that a run is never cut short by a bad line."""
    try:
        lines = decode_text(path.read_bytes(), path.name).split("\n")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    queries: dict[str, str] = {}
    for number, line in enumerate(lines, 1):
        try:
            if line.strip():
                query_id, text = _query(line)
                if query_id in queries:
                    raise InputError(f"The id {query_id!r} is used twice.")
                queries[query_id] = text
        except InputError as error:
            raise InputError(f"{path.name}, line {number}: {error}") from error
    return queries


def _query(line: str) -> tuple[str, str]:
    try:
        row = json.loads(line)
    except ValueError as error:
        raise InputError(f"This is not JSON ({error}).") from error
    query_id = row.get("_id", row.get("id")) if isinstance(row, dict) else None
    if not isinstance(query_id, str | int) or not str(query_id).strip() or not isinstance(row.get("text"), str):
        raise InputError('Each line needs an "_id" and a "text".')
    return str(query_id), checked_query(row["text"])
