"""Turning a file into documents. A format's module is imported when a file of that format is met."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from retrieval import limits
from retrieval.errors import HoplightError, InputError, PasswordRequiredError
from retrieval.readers.decoding import clean_line
from retrieval.readers.fields import with_fields
from retrieval.readers.file import File, Member, check_count, check_file_size, check_unpacked_size, load_file
from retrieval.readers.signatures import format_of_content
from retrieval.records.documents import AddOutcome, ParsedDocument

# Each format's module and suffixes.
_FORMATS = {
    "markdown": ("markdown", ".md .markdown"),
    "text": ("text", ".txt .text"),
    "jsonl": ("jsonl", ".jsonl .ndjson"),
    "json": ("jsonl", ".json"),
    "pdf": ("pdf", ".pdf"),
    "docx": ("docx", ".docx .docm"),
    "doc": ("doc", ".doc"),
    "odt": ("opendocument", ".odt"),
    "rtf": ("rtf", ".rtf"),
    "pptx": ("pptx", ".pptx .pptm .ppsx"),
    "ppt": ("ppt", ".ppt .pps"),
    "odp": ("odp", ".odp"),
    "epub": ("epub", ".epub"),
    "html": ("html", ".html .htm .xhtml"),
    "csv": ("spreadsheets", ".csv .tsv"),
    "xlsx": ("spreadsheets", ".xlsx .xlsm"),
    "xlsb": ("spreadsheets", ".xlsb"),
    "xls": ("spreadsheets", ".xls"),
    "ods": ("spreadsheets", ".ods"),
    "eml": ("mail", ".eml .mht .mhtml"),
    "mbox": ("mail", ".mbox"),
    "msg": ("mail", ".msg"),
    "vtt": ("subtitles", ".vtt"),
    "srt": ("subtitles", ".srt"),
    "picture": ("picture", ".png .jpg .jpeg .tif .tiff .bmp .webp"),
    "zip": ("zip", ".zip"),
}
_FORMAT_OF_SUFFIX = {suffix: name for name, (_, suffixes) in _FORMATS.items() for suffix in suffixes.split()}
_SAVE_AS = {
    ".pages": "DOCX",
    ".numbers": "XLSX",
    ".key": "PPTX",
    **dict.fromkeys((".7z", ".rar", ".tar", ".gz"), "ZIP"),
}

SUPPORTED_SUFFIXES = frozenset(_FORMAT_OF_SUFFIX)
NOT_READ = "files of this type are not read"


class FilePart(NamedTuple):
    """What was read from a file, or from one inside it, whose `path` there is then not empty."""

    path: str
    file: File
    items: list[ParsedDocument | AddOutcome]


def read_file(
    path: Path, *, name: str | None = None, password: str | None = None
) -> Iterator[ParsedDocument | AddOutcome]:
    """The documents of a file, and an outcome for each line, attachment or packed file of it that gives none.

    `name` stands in for the path's own name, as for an upload. A file that cannot be read raises `InputError`.
    """
    for part in read_parts(path, name or path.name, password):
        yield from part.items


def read_parts(path: Path, name: str, password: str | None) -> Iterator[FilePart]:
    """As `read_file`, one inner file at a time."""
    file = _as_it_is(load_file(path, name, "", password))
    is_empty = file.format == "zip"
    for part in _Unpacking(file.name).parts(file, "", 0):
        is_empty = is_empty and all(isinstance(item, AddOutcome) and item.status == "skipped" for item in part.items)
        yield part
    if is_empty:
        raise InputError(f"{file.name} has no file of a type that is read ({', '.join(sorted(SUPPORTED_SUFFIXES))}).")


def format_of(name: str) -> str:
    suffix = Path(name).suffix.lower()
    if suffix in _FORMAT_OF_SUFFIX:
        return _FORMAT_OF_SUFFIX[suffix]
    if suffix in _SAVE_AS:
        raise InputError(f"{name}: {suffix} files are not read. Save it as {_SAVE_AS[suffix]} and add that.")
    raise InputError(f"{name} is of a type that is not read. Use one of {', '.join(sorted(SUPPORTED_SUFFIXES))}.")


def _as_it_is(file: File) -> File:
    """With the format of its content, or else of its name."""
    named = _FORMAT_OF_SUFFIX.get(Path(file.name).suffix.lower())
    return replace(file, format=format_of_content(file.data, named) or format_of(file.name))


@contextmanager
def naming_faults(file: File) -> Iterator[None]:
    """Whatever goes wrong inside is an error that names the file."""
    try:
        yield
    except HoplightError as error:
        if file.name in str(error) or type(error) is not InputError:
            raise
        raise InputError(f"{file.name}: {error}") from error
    # Parsers raise almost anything on a damaged file, and one bad file must not stop the rest.
    except Exception as error:
        raise InputError(
            f"{file.name} is damaged, or is not really {file.format.upper()} ({type(error).__name__}: {error}). "
            "Open it in the program that made it and save it again."
        ) from error


class _Unpacking:
    """Reads a file and those inside it, which share one allowance however they are nested."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._bytes = self._files = 0
        self._paths: Counter[str] = Counter()

    def parts(self, file: File, path: str, depth: int) -> Iterator[FilePart]:
        module = import_module(f"{__name__}.{_FORMATS[file.format][0]}")
        read: Callable[[File], Iterator[ParsedDocument | AddOutcome | Member]] = module.read
        with naming_faults(file):
            found = list(read(file))
        members = [item for item in found if isinstance(item, Member)]
        if members and depth == limits.MAX_ARCHIVE_DEPTH:
            raise InputError(f"{file.name} is packed more than {depth} deep. Unpack it first.")
        self._files += len(members)
        self._bytes += sum(member.size for member in members)
        check_count(self._name, self._files, limits.MAX_ARCHIVE_FILES, "files")
        check_unpacked_size(self._name, self._bytes)
        yield FilePart(path, file, [_finished(item, file) for item in found if not isinstance(item, Member)])
        for member in members:
            yield from self._member_parts(member, file, clean_line(f"{path}/{member.path}".lstrip("/")), depth + 1)

    def _member_parts(self, member: Member, outer: File, path: str, depth: int) -> Iterator[FilePart]:
        name, place = PurePosixPath(path).name, f"{self._name}/{path}"
        self._paths[path] += 1
        path += f" ({self._paths[path]})" if self._paths[path] > 1 else ""
        if Path(name).suffix.lower() not in SUPPORTED_SUFFIXES:
            yield FilePart(path, outer, [AddOutcome(name=place, status="skipped", reason=NOT_READ)])
            return
        try:
            check_file_size(name, member.size)
            with naming_faults(outer):
                data = member.load()
            yield from self.parts(_as_it_is(File(name, "", data, outer.password)), path, depth)
        except InputError as error:
            locked = isinstance(error, PasswordRequiredError)
            yield FilePart(
                path, outer, [AddOutcome(name=place, status="failed", reason=str(error), needs_password=locked)]
            )


def _finished(item: ParsedDocument | AddOutcome, file: File) -> ParsedDocument | AddOutcome:
    """With its fields and its file's warnings, and no name so long that storing it with every passage would matter."""
    if isinstance(item, AddOutcome):
        return item
    most, cut = limits.MAX_NAME_CHARACTERS, dict[str, str | tuple[str, ...]]()
    for field, value in item.metadata:
        if isinstance(value, str) and len(value) > most:
            cut[field] = value[: most - 1] + "…"
        elif (
            field != "fields"
            and isinstance(value, tuple)
            and (len(value) > most or any(len(name) > most for name in value))
        ):
            cut[field] = tuple(name[:most] for name in value[:most])
    warnings = (*file.warnings, *item.warnings, *(f"Its {field} was cut at {most} characters." for field in cut))
    metadata = item.metadata.model_copy(update=cut)
    return with_fields(item.model_copy(update={"metadata": metadata, "warnings": tuple(dict.fromkeys(warnings))}))
