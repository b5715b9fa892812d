"""Turning a file into documents: one module a format, imported when a file of that format is met."""

from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path

from retrieval.errors import HoplightError, InputError
from retrieval.ingest.readers.file import File, load_file
from retrieval.records.documents import AddOutcome, ParsedDocument

_FORMATS = {
    "markdown": (".md", ".markdown"),
    "text": (".txt", ".text"),
    "jsonl": (".jsonl", ".ndjson"),
    "pdf": (".pdf",),
    "docx": (".docx",),
    "epub": (".epub",),
    "html": (".html", ".htm", ".xhtml"),
    "csv": (".csv", ".tsv"),
    "xlsx": (".xlsx", ".xlsm"),
}
_FORMAT_OF_SUFFIX = {suffix: name for name, suffixes in _FORMATS.items() for suffix in suffixes}
_SAVE_AS = {
    **dict.fromkeys((".doc", ".odt", ".rtf", ".pages"), "DOCX"),
    **dict.fromkeys((".xls", ".xlsb", ".ods", ".numbers"), "XLSX"),
    **dict.fromkeys((".ppt", ".pptx", ".odp", ".png", ".jpg", ".jpeg", ".tif", ".tiff"), "PDF"),
    ".json": "JSONL, one object a line,",
}

SUPPORTED_SUFFIXES = frozenset(_FORMAT_OF_SUFFIX)


def read_file(
    path: Path, *, name: str | None = None, password: str | None = None
) -> Iterator[ParsedDocument | AddOutcome]:
    """The documents of a file, and a failed outcome for each bad line of a JSONL file.

    `name` stands in for the path's own name, as for an upload. A file that cannot be read raises `InputError`.
    """
    name = name or path.name
    format_name = _format_of(name)
    file = load_file(path, name, format_name, password)
    read: Callable[[File], Iterator[ParsedDocument | AddOutcome]] = import_module(f"{__name__}.{format_name}").read
    try:
        yield from read(file)
    except HoplightError:
        raise
    # Parsers raise almost anything on a damaged file, and one bad file must not stop the rest.
    except Exception as error:
        raise InputError(
            f"{file.name} is damaged, or is not really {format_name.upper()} ({type(error).__name__}: {error}). "
            "Open it in the program that made it and save it again."
        ) from error


def _format_of(name: str) -> str:
    suffix = Path(name).suffix.lower()
    if suffix in _FORMAT_OF_SUFFIX:
        return _FORMAT_OF_SUFFIX[suffix]
    if suffix in _SAVE_AS:
        raise InputError(f"{name}: {suffix} files are not read. Save it as {_SAVE_AS[suffix]} and add that.")
    raise InputError(f"{name} is of a type that is not read. Use one of {', '.join(sorted(SUPPORTED_SUFFIXES))}.")
