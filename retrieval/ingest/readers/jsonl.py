"""JSONL: a document a line, with `_id`, `title` and `text`."""

import json
import re
from collections.abc import Iterator, Mapping

from retrieval.errors import InputError
from retrieval.ingest.readers.decoding import clean_line, clean_text, decode_lines
from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.metadata import read_metadata
from retrieval.records.documents import AddOutcome, Block, ParsedDocument

_TEXT_KEYS = ("text", "content", "contents", "body")
_NOT_A_RECORD = re.compile(r"\s*(?:$|#|//|```)")
_SHAPE = 'Write each line as {"_id": "...", "title": "...", "text": "..."}.'


def read(file: File) -> Iterator[ParsedDocument | AddOutcome]:
    lines = [
        (number, line)
        for number, line in enumerate(decode_lines(file.data, file.name), 1)
        if not _NOT_A_RECORD.match(line)
    ]
    if not lines:
        raise InputError(f"{file.name} has no text. {_SHAPE}")
    if lines[0][1].strip() in ("[", "{", "[{"):
        raise InputError(f"{file.name} is JSON spread over several lines, not JSONL. {_SHAPE}")
    for number, line in lines:
        place = f"{file.name}, line {number}"
        try:
            yield record_document(_fields(line), file, number)
        except InputError as error:
            yield AddOutcome(name=place, status="failed", reason=f"{place} {error}. {_SHAPE}")


def _fields(line: str) -> dict[str, object]:
    try:
        record = json.loads(line.strip().lstrip("\ufeff").removesuffix(","), strict=False)
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not valid JSON ({getattr(error, 'msg', error)})") from error
    if not isinstance(record, dict):
        raise InputError("is not a JSON object")
    fields = {key.strip().lower(): value for key, value in record.items() if value is not None}
    if record.get("text", "") is None:
        fields["text"] = ""
    nested = fields.get("metadata")
    return {**nested, **fields} if isinstance(nested, dict) else fields


def record_document(fields: Mapping[str, object], file: File, line: int) -> ParsedDocument:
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
        metadata = metadata.model_copy(update={"title": external_id or f"{file.stem}, line {line}"})
    blocks = tuple(Block(text=text) for text in texts)
    return ParsedDocument(metadata=metadata, blocks=blocks, external_id=external_id, warnings=tuple(warnings))


def _paragraphs(fields: Mapping[str, object]) -> list[str]:
    key = next((key for key in _TEXT_KEYS if key in fields), None)
    if key is None:
        raise InputError(f'has no "text" (its fields: {clean_line(", ".join(fields)) or "none"})')
    value = fields[key]
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str | int | float) for part in parts):
        raise InputError(f'has a "{key}" that is not a string')
    text = clean_text("\n\n".join(map(str, parts)))
    return [paragraph.strip() for paragraph in re.split(r"\n\s*\n", text) if paragraph.strip()]
