"""A file as every reader receives it, within the limits."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from retrieval import limits
from retrieval.errors import InputError
from retrieval.ingest.readers.decoding import clean_line, decode_text

_OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class File:
    name: str
    format: str
    data: bytes
    password: str | None = None

    @property
    def stem(self) -> str:
        return Path(self.name).stem

    def text(self) -> str:
        return decode_text(self.data, self.name)

    def archive(self) -> zipfile.ZipFile:
        """The file as a ZIP archive. zipfile never unpacks more than a member's declared size."""
        if self.data.startswith(_OLE_SIGNATURE):
            raise InputError(
                f"{self.name} is encrypted with a password, or in an old Office format. "
                f"Save a copy as {self.format.upper()} without a password and add that."
            )
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > limits.MAX_UNPACKED_BYTES:
            raise InputError(
                f"{self.name} unpacks to {_megabytes(unpacked)}, over the limit of "
                f"{_megabytes(limits.MAX_UNPACKED_BYTES)}. Split it into smaller files."
            )
        return archive


def load_file(path: Path, name: str, format_name: str, password: str | None) -> File:
    name = clean_line(name)
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise InputError(f"{name} is not an ordinary file. Give the path of a file.")
        if size > limits.MAX_FILE_BYTES:
            raise InputError(
                f"{name} is {_megabytes(size)}, over the limit of {_megabytes(limits.MAX_FILE_BYTES)}. "
                "Split it into smaller files."
            )
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}. Check its path and permissions.") from error
    if not data:
        raise InputError(f"{name} is empty. Check that it was saved or downloaded completely.")
    return File(name, format_name, data, password)


def _megabytes(size: int) -> str:
    return f"{size / 1024**2:,.0f} MB"
