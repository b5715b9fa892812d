"""JSONL and JSON: a document for each record with `_id`, `title` and `text`; or other records as a table."""

import json
import re
from collections.abc import Iterator, Mapping

from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line, clean_text, split_lines
from retrieval.readers.file import File
from retrieval.readers.grids import SpanningCell, check_table_size, make_table
from retrieval.readers.metadata import METADATA_KEYS, read_metadata
from retrieval.readers.outline import Outline, stated_fields
from retrieval.readers.text import is_hard_wrapped, text_paragraphs
from retrieval.records.documents import AddOutcome, Block, ParsedDocument

_TEXT_KEYS = ("text", "content", "contents", "body")
# What `record_document` makes use of. A record's other keys are its fields, and follow its text.
_DOCUMENT_KEYS = METADATA_KEYS | {"_id", "id", *_TEXT_KEYS}
NOT_A_RECORD = re.compile(r"\s*(?:$|#|//|```)")
_SHAPE = 'Write each line as {"_id": "...", "title": "...", "text": "..."}.'


def read(file: File) -> Iterator[ParsedDocument | AddOutcome]:
    all_lines = split_lines(file.raw_text())
    lines = [(number, line) for number, line in enumerate(all_lines, 1) if not NOT_A_RECORD.match(line)]
    if not lines:
        raise InputError(f"{file.name} has no text. {_SHAPE}")
    first = lines[0][1].strip()
    is_a_record_a_line = first.startswith("{") and first.endswith(("}", "},")) and len(lines) > 1
    if first in ("[", "{") or first.startswith("[{") or (file.format == "json" and not is_a_record_a_line):
        yield from _read_json(file, "\n".join("" if NOT_A_RECORD.match(line) else line for line in all_lines))
        return
    for number, line in lines:
        place = f"{file.name}, line {number}"
        try:
            yield _json_document(_parsed(line.strip().lstrip("\ufeff").removesuffix(",")), file, f"line {number}")
        except InputError as error:
            yield AddOutcome(name=place, status="failed", reason=f"{place} {error}. {_SHAPE}")


def _read_json(file: File, text: str) -> Iterator[ParsedDocument | AddOutcome]:
    try:
        value = _parsed(text, with_line=True)
    except InputError as error:
        raise InputError(f"{file.name} {error}. Correct it there.") from error
    records, rest = _records(value)
    with_text = sum(
        isinstance(record, dict) and any(key in _fields(record) for key in _TEXT_KEYS) for record in records
    )
    if not with_text or 2 * with_text < len(records):
        yield _table_document(file, records, rest)
        return
    for number, record in enumerate(records, 1):
        place = f"{file.name}, record {number}"
        try:
            yield _json_document(record, file, f"record {number}")
        except InputError as error:
            yield AddOutcome(name=place, status="failed", reason=f"{place} {error}. Correct it or remove it.")


def _json_document(record: object, file: File, place: str) -> ParsedDocument:
    document = record_document(_fields(record), file, place)
    named = ((path[1:] if path[0] == "metadata" else path, value) for path, value in _flat(record))
    return with_other_fields(document, {" ".join(path): v for path, v in named if path and not _is_used(path[0])})


def _is_used(key: str) -> bool:
    return key.strip().lower() in _DOCUMENT_KEYS


def _records(value: object) -> tuple[list[object], dict[str, object]]:
    """An array; or an object's longest one of records, as in {"count": 2, "items": [...]}, and all beside it."""
    if isinstance(value, dict) and not any(key in _fields(value) for key in _TEXT_KEYS):
        arrays = [key for key, each in value.items() if isinstance(each, list) and each and isinstance(each[0], dict)]
        if arrays:
            longest = max(arrays, key=lambda key: len(value[key]))
            return value[longest], {key: each for key, each in value.items() if key != longest}
    return value if isinstance(value, list) else [value], {}


def _table_document(file: File, records: list[object], rest: dict[str, object]) -> ParsedDocument:
    outline = Outline()
    outline.fields((" ".join(path), value) for path, value in _flat(rest))
    if len(records) == 1 and isinstance(records[0], dict):
        outline.fields((" ".join(path), value) for path, value in _flat(records[0]))
    elif all(isinstance(record, list) for record in records):
        grid = [[SpanningCell(_line(value)) for value in record] for record in records if isinstance(record, list)]
        outline.table(make_table(grid, is_sheet=True))
    else:
        rows = [{" ".join(path): value for path, value in _flat(record)} for record in records]
        names = list(dict.fromkeys(name for row in rows for name in row))
        check_table_size(len(rows), len(names))
        grid = [
            [SpanningCell(row.get(name, "")) for name in names] for row in (dict(zip(names, names, strict=True)), *rows)
        ]
        outline.table(make_table(grid, header_rows=int(any(names))))
    return outline.document(file, {})


def _flat(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each value with the keys that lead to it. A list is one value."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flat(inner, (*path, key))
    elif isinstance(value, list):
        yield path, ", ".join(f"({_line(each)})" if isinstance(each, dict | list) else _line(each) for each in value)
    else:
        yield path, "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _line(value: object) -> str:
    return "; ".join(f"{' '.join(path)}: {text}" if path else text for path, text in _flat(value) if text)


def _parsed(text: str, *, with_line: bool = False) -> object:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        where = f", at line {error.lineno}" if with_line and isinstance(error, json.JSONDecodeError) else ""
        raise InputError(f"is not valid JSON ({getattr(error, 'msg', error)}{where})") from error


def _fields(record: object) -> dict[str, object]:
    if not isinstance(record, dict):
        raise InputError("is not a JSON object")
    fields = {key.strip().lower(): value for key, value in record.items() if value is not None}
    if record.get("text", "") is None:
        fields["text"] = ""
    nested = fields.get("metadata")
    return {**nested, **fields} if isinstance(nested, dict) else fields


def record_document(fields: Mapping[str, object], file: File, place: str) -> ParsedDocument:
    """The document of one record, whose keys are in lower case. An error's message continues "Line 3 ..."."""
    identifier = fields.get("_id", fields.get("id"))
    if isinstance(identifier, dict | list):
        raise InputError('has an "_id" that is neither a string nor a number')
    external_id = None if identifier is None else clean_line(str(identifier)) or None
    metadata, warnings = read_metadata(fields, title="", type=file.format)
    texts = _paragraphs(fields) or [metadata.title]
    if not texts[0]:
        raise InputError('has no "text" and no "title"')
    if not metadata.title:
        metadata = metadata.model_copy(update={"title": external_id or f"{file.stem}, {place}"})
    blocks = tuple(Block(text=text) for text in texts)
    return ParsedDocument(metadata=metadata, blocks=blocks, external_id=external_id, warnings=tuple(warnings))


def with_other_fields(document: ParsedDocument, fields: Mapping[str, str]) -> ParsedDocument:
    others = stated_fields((name, value) for name, value in fields.items() if not _is_used(name))
    if not others:
        return document
    blocks = (*document.blocks, Block(text="\n".join(field.text for field in others)))
    metadata = document.metadata.model_copy(update={"fields": tuple(others)})
    return document.model_copy(update={"blocks": blocks, "metadata": metadata})


def _paragraphs(fields: Mapping[str, object]) -> list[str]:
    key = next((key for key in _TEXT_KEYS if key in fields), None)
    if key is None:
        raise InputError(f'has no "text" (its fields: {clean_line(", ".join(fields)) or "none"})')
    value = fields[key]
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str | int | float) for part in parts):
        raise InputError(f'has a "{key}" that is not a string')
    text = clean_text("\n\n".join(map(str, parts)))
    if is_hard_wrapped(text):
        return [paragraph.text for paragraph in text_paragraphs(text)]
    return [paragraph.strip() for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]
