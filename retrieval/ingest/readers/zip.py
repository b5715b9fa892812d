"""A ZIP archive: each file in it is read as it would be in a folder."""

import zipfile
from collections.abc import Iterator
from functools import partial

from retrieval import limits
from retrieval.errors import InputError, PasswordRequiredError
from retrieval.ingest.readers.file import File, Member, check_count, is_hidden

_ENCRYPTED = 0x1


def read(file: File) -> Iterator[Member]:
    archive = file.archive()
    check_count(file.name, len(archive.infolist()), limits.MAX_ARCHIVE_FILES, "files")
    for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
        path = entry.filename.replace("\\", "/")
        if not path.endswith("/") and not any(map(is_hidden, path.removeprefix("./").split("/"))):
            yield Member(path, entry.file_size, partial(_unpacked, archive, entry, file))


def _unpacked(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, file: File) -> bytes:
    try:
        return archive.read(entry, file.password.encode() if file.password else None)
    except NotImplementedError as error:
        raise InputError(
            f"{entry.filename} is packed or encrypted in a way that is not read. Unpack it first."
        ) from error
    except RuntimeError as error:
        if entry.flag_bits & _ENCRYPTED:
            raise PasswordRequiredError(f"{entry.filename} needs the password of {file.name}.") from error
        raise
