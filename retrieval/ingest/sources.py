"""From paths to documents that are ready to index, each with the origin that tells a new version from a new file."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from retrieval.errors import InputError, PasswordRequiredError
from retrieval.readers import NOT_READ, SUPPORTED_SUFFIXES, FilePart, read_parts
from retrieval.readers.file import is_hidden
from retrieval.records.base import Progress, stable_id
from retrieval.records.documents import AddOutcome, Chunk, ParsedDocument
from retrieval.records.extraction import Extraction
from retrieval.stores.tables.origins import Place
from retrieval.text.dates import find_dates


@dataclass(frozen=True)
class Source:
    """A document to add. One that has the `origin` of a document in the library is its new version."""

    origin: str
    file_name: str
    document: ParsedDocument
    # For a graph made elsewhere: gives it in place of the extractor. `version` changes when that graph does.
    extract: Callable[[list[Chunk]], list[Extraction]] | None = None
    version: str = ""
    # The origin of the file, where that holds several documents.
    file: str = ""
    original: bytes | None = None
    # The id of the document that this takes the place of, whatever its origin.
    replaces: str | None = None
    # Its own file's name, where that is an attachment or is packed in `file_name`.
    inner_name: str = ""
    # The origin of the file that `file` is a new version of, if that is another.
    earlier_file: str = ""

    @property
    def place(self) -> Place:
        return Place(self.origin, self.file or self.origin, self.file_name)

    @cached_property
    def fingerprint(self) -> str:
        """The same for a copy under another name, even where the name stands in for a title."""
        metadata = self.document.metadata
        # Catalog format 1 had no such fields, and a document that reads as it did then must still be recognised.
        unstated = {field for field in ("subject", "period", "period_end") if not getattr(metadata, field)}
        name = self.inner_name or self.file_name
        if metadata.title in (name, Path(name).stem):
            unstated.add("title")
        if find_dates(name.replace("_", " ")):
            unstated |= {"period", "period_end"}
        ignored: dict[str, bool | set[str]] = {"warnings": True, "metadata": unstated}
        return stable_id(self.document.model_dump_json(exclude=ignored), self.version)


@dataclass(frozen=True)
class WholeFile:
    """Follows a file's sources when all of it was read: its other documents are no longer in it."""

    file: str


@dataclass(frozen=True)
class WholeFolder:
    """Follows a folder's files when all of it could be listed."""

    path: str


Incoming = Source | WholeFile | WholeFolder | AddOutcome


def read_paths(paths: Iterable[Path], password: str | None, progress: Progress) -> Iterator[Incoming]:
    found = [entry for path in paths for entry in _files(path.expanduser())]
    for done, entry in enumerate(found):
        progress("Reading", done, len(found))
        yield from read_path(entry, password) if isinstance(entry, Path) else [entry]


def read_path(path: Path, password: str | None) -> Iterator[Incoming]:
    # Unlike Path.resolve, realpath does not raise on a loop of links.
    return read_sources(path, _printable(path.name), _printable(os.path.realpath(path)), password)


def read_sources(path: Path, name: str, file: str, password: str | None) -> Iterator[Incoming]:
    """A file's documents. What cannot be read gives a failed outcome, and no exception."""
    is_whole = True
    try:
        for part in read_parts(path, name, password):
            outcomes = [item.model_copy(update={"file": file}) for item in part.items if isinstance(item, AddOutcome)]
            is_whole = is_whole and all(outcome.status != "failed" for outcome in outcomes)
            yield from outcomes
            yield from _sources(part, name, file)
    except InputError as error:
        locked = isinstance(error, PasswordRequiredError)
        yield AddOutcome(name=name, status="failed", reason=str(error), needs_password=locked, file=file)
        return
    # A line that has become unreadable must not cost the library its earlier version.
    if is_whole:
        yield WholeFile(file)


def _sources(part: FilePart, name: str, file: str) -> Iterator[Source]:
    documents = [item for item in part.items if isinstance(item, ParsedDocument)]
    place = f"{file}#/{_escaped(part.path)}" if part.path else file
    # A table with one row keeps that row's origin when it gains a second.
    several = len(documents) > 1 or part.file.format == "jsonl" or any(d.external_id for d in documents)
    origins = _origins_within(place, documents) if several else [place] * len(documents)
    original = part.file.data if part.file.format == "pdf" else None
    for origin, document in zip(origins, documents, strict=True):
        yield Source(
            origin, name, document, file=file, original=original, inner_name=part.file.name if part.path else ""
        )


def _escaped(key: str) -> str:
    """Or the id "a#2" would pass for the second "a"."""
    return key.replace("%", "%25").replace("#", "%23")


def _origins_within(file: str, documents: Sequence[ParsedDocument]) -> list[str]:
    seen: Counter[str] = Counter()
    origins = []
    for document in documents:
        key = _escaped(document.external_id or document.metadata.title)
        seen[key] += 1
        origins.append(f"{file}#{key}" + (f"#{seen[key]}" if seen[key] > 1 else ""))
    return origins


def _files(path: Path) -> Iterator[Path | WholeFolder | AddOutcome]:
    if not os.path.isdir(path):  # noqa: PTH112 - unlike Path.is_dir, it never raises
        yield path
        return
    unreadable: list[OSError] = []
    readable = 0
    for folder, folders, names in path.walk(on_error=unreadable.append):
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        for name in sorted(name for name in names if not is_hidden(name)):
            if Path(name).suffix.lower() in SUPPORTED_SUFFIXES:
                readable += 1
                yield folder / name
            else:
                yield AddOutcome(name=_printable(name), status="skipped", reason=NOT_READ)
    for error in unreadable:
        yield AddOutcome(name=_printable(str(error.filename)), status="failed", reason=str(error.strerror))
    if not readable:
        reason = f"the folder has no file of a type that is read ({', '.join(sorted(SUPPORTED_SUFFIXES))})"
        yield AddOutcome(name=_printable(str(path)), status="failed", reason=reason)
    elif not unreadable:
        yield WholeFolder(_printable(os.path.realpath(path)))


def _printable(path: str) -> str:
    """File names are bytes, and need not be text in the current locale."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")
