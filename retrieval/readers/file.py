"""A file as every reader receives it, within the limits."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from retrieval import limits
from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line, clean_text, decode

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
# Notion puts an id after the name of every page.
_EXPORT_ID = re.compile(r" [0-9a-f]{32}(?:_all)?$")
# Of Windows, and of the makers of network drives: deleted files, earlier versions and thumbnails.
_SYSTEM_FOLDERS = frozenset(
    ("$recycle.bin", "recycler", "#recycle", "@recycle", "network trash folder", "system volume information")
) | {"#snapshot", "~snapshot", "@recently-snapshot", "@eadir", "__macosx"}
_MOST_NAMED = 20
_STRUCK = "Text that is struck out was left out."


@dataclass(frozen=True)
class File:
    name: str
    format: str
    data: bytes
    password: str | None = None
    # What its reader could not read as it stands. Each of its documents gets them.
    warnings: list[str] = field(default_factory=list)

    @property
    def stem(self) -> str:
        return _EXPORT_ID.sub("", Path(self.name).stem)

    def text(self) -> str:
        return clean_text(self.raw_text())

    def raw_text(self) -> str:
        return self.decoded(self.data)

    def decoded(self, data: bytes, charset: str = "") -> str:
        text, warnings = decode(data, self.name, charset)
        self.warnings.extend(warnings)
        return text

    def note_struck_text(self) -> None:
        if _STRUCK not in self.warnings:
            self.warnings.append(_STRUCK)

    def note_comments(self) -> None:
        self.warnings.append("The comments in its margin were left out.")

    def note_hidden(self, things: str, names: list[str]) -> None:
        listed = ", ".join(names[:_MOST_NAMED]) + f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
        self.warnings.append(f"Hidden {things} were left out: {listed}. Unhide them to have them read.")

    def archive(self) -> zipfile.ZipFile:
        """The file as a ZIP archive. zipfile never unpacks more than a member's declared size."""
        if self.data.startswith(OLE_SIGNATURE):
            raise InputError(
                f"{self.name} is encrypted with a password, or in an old Office format. "
                f"Save a copy as {self.format.upper()} without a password and add that."
            )
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        check_unpacked_size(self.name, sum(member.file_size for member in archive.infolist()))
        return archive


class Member(NamedTuple):
    """A file inside another, such as an attachment. Its reader yields it, to be read in its turn."""

    path: str
    size: int
    load: Callable[[], bytes]


def load_file(path: Path, name: str, format_name: str, password: str | None) -> File:
    name = clean_line(name)
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise InputError(f"{name} is not an ordinary file. Give the path of a file.")
        check_file_size(name, size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}. Check its path and permissions.") from error
    return File(name, format_name, data, password)


def check_file_size(name: str, size: int) -> None:
    if not size:
        raise InputError(f"{name} is empty. Check that it was saved or downloaded completely.")
    if size > limits.MAX_FILE_BYTES:
        raise InputError(
            f"{name} is {_megabytes(size)}, over the limit of {_megabytes(limits.MAX_FILE_BYTES)}. "
            "Split it into smaller files."
        )


def check_unpacked_size(name: str, size: int) -> None:
    if size > limits.MAX_UNPACKED_BYTES:
        raise InputError(
            f"{name} unpacks to {_megabytes(size)}, over the limit of "
            f"{_megabytes(limits.MAX_UNPACKED_BYTES)}. Split it into smaller files."
        )


def check_count(name: str, count: int, limit: int, things: str) -> None:
    if count > limit:
        raise InputError(f"{name} has {count:,} {things}, over the limit of {limit:,}. Split it into smaller files.")


def _megabytes(size: int) -> str:
    return f"{size / 1024**2:,.0f} MB"


def is_hidden(name: str) -> bool:
    """Hidden files and folders, recycle bins, and the lock files that Office leaves beside an open document."""
    return (name.startswith((".", "~$")) and name != "..") or name.lower() in _SYSTEM_FOLDERS
