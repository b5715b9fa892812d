"""A ZIP archive: each file in it is read as it would be in a folder."""

import zipfile
from collections.abc import Iterator
from functools import partial

import chardet

from retrieval import limits
from retrieval.errors import InputError, PasswordRequiredError
from retrieval.readers.file import File, Member, check_count, is_hidden

_ENCRYPTED, _UNICODE = 0x1, 0x800
_CODE_PAGES = "utf-8 cp437 cp850 cp852 cp857 cp737 cp862 cp866 cp720 cp874 cp932 gb18030 cp949 big5 cp1252".split()


def read(file: File) -> Iterator[Member]:
    archive = file.archive()
    check_count(file.name, len(archive.infolist()), limits.MAX_ARCHIVE_FILES, "files")
    for name, entry in sorted(_named(archive), key=lambda pair: pair[0]):
        path = name.replace("\\", "/")
        if not path.endswith("/") and not any(map(is_hidden, path.removeprefix("./").split("/"))):
            yield Member(path, entry.file_size, partial(_unpacked, archive, entry, file))


def _named(archive: zipfile.ZipFile) -> Iterator[tuple[str, zipfile.ZipInfo]]:
    """A name that is not marked as Unicode is in the code page of the machine that packed it."""
    entries = archive.infolist()
    unmarked = {
        entry: entry.orig_filename.encode("cp437")
        for entry in entries
        if not entry.flag_bits & _UNICODE and entry.filename == entry.orig_filename
    }
    found = chardet.detect(b"\n".join(unmarked.values()), prefer_superset=True, include_encodings=_CODE_PAGES)
    for entry in entries:
        name = unmarked[entry].decode(found["encoding"] or "cp437", "replace") if entry in unmarked else entry.filename
        yield name, entry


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
