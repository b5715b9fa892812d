"""A library as one file: a ZIP archive of its catalog, from which all else is rebuilt."""

import json
import os
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, NamedTuple

from retrieval.errors import InputError, StoreError
from retrieval.files import saving_as
from retrieval.resources import Resources, refuse_if_read_only
from retrieval.settings import Settings
from retrieval.stores.catalog import Catalog
from retrieval.stores.folder import PRIVATE_FILE, PRIVATE_FOLDER, LibraryFolder
from retrieval.stores.locks import open_privately
from retrieval.stores.schema import FORMAT
from retrieval.stores.scratch import RESTORING, scratch_folder
from retrieval.upkeep.libraries import clear_servers

_MANIFEST = "hoplight.json"
_CATALOG = "catalog.sqlite"
_LONGEST_MANIFEST = 10_000
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError)


class Restored(NamedTuple):
    name: str
    notices: list[str]


def back_up(resources: Resources, path: Path, *, overwrite: bool = False) -> None:
    """The library as it is at one moment. The file appears only once it is whole."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of the file to write.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists already. Choose another name, or add --force to write over it.")
    manifest = {"format": FORMAT, "library": resources.folder.path.name, "made": datetime.now(UTC).isoformat()}
    with saving_as(path), scratch_folder(path.parent, ".hoplight-backup-") as scratch:
        copy, packed = scratch / _CATALOG, scratch / "backup"
        resources.catalog.copy_to(copy)
        # Most of a catalog is vectors, which no greater effort shrinks.
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_MANIFEST, json.dumps(manifest))
            archive.write(copy, _CATALOG)
        with packed.open("rb") as file:
            os.fsync(file.fileno())
        packed.chmod(PRIVATE_FILE)
        packed.replace(path)


def restore(
    settings: Settings, path: Path, name: str | None = None, *, replace: bool = False, data: IO[bytes] | None = None
) -> Restored:
    """Make a library of a backup, by default under its old name. Its indexes are built on first use.

    With `data`, `path` only names the backup in messages.
    """
    refuse_if_read_only(settings)
    with _opened(path, data) as archive:
        old_name = _checked_name(archive, path)
        folder = LibraryFolder.named(settings.home, old_name if name is None else name)
        _refuse_existing(folder, replace)
        settings.home.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        with scratch_folder(settings.home, RESTORING) as scratch:
            unpacked = _unpack(archive, path, scratch / "unpacked.sqlite")
            _make_its_own(unpacked, path)
            with folder.alone():
                _refuse_existing(folder, replace)
                notices = clear_servers(folder, settings, force=True) if folder.catalog.exists() else []
                folder.remove_journal()
                unpacked.replace(folder.catalog)
                folder.remove_indexes()
    return Restored(folder.path.name, notices)


@contextmanager
def _opened(path: Path, data: IO[bytes] | None) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path if data is None else data) as archive:
            yield archive
    except _UNREADABLE as error:
        raise InputError(_damaged(path, str(error))) from error
    except OSError as error:
        raise InputError(f"Cannot restore {path}: {error.strerror}. Check the path, and the disk's room.") from error


def _checked_name(archive: zipfile.ZipFile, path: Path) -> str:
    with archive.open(_MANIFEST) as file:
        manifest = json.loads(file.read(_LONGEST_MANIFEST))
    if manifest["format"] > FORMAT:
        raise InputError(
            f"{path.name} has format {manifest['format']}, from a newer Hoplight; this one reads up to format "
            f"{FORMAT}. Upgrade Hoplight to restore it. Nothing was changed."
        )
    return str(manifest["library"])


def _refuse_existing(folder: LibraryFolder, replace: bool) -> None:
    if folder.catalog.exists() and not replace:
        raise InputError(
            f"There is a library called {folder.path.name!r} already. Restore under another name with --library, "
            "or add --replace to lose what it holds now."
        )


def _unpack(archive: zipfile.ZipFile, path: Path, target: Path) -> Path:
    size = archive.getinfo(_CATALOG).file_size
    if size > shutil.disk_usage(target.parent).free:
        raise InputError(f"{path.name} unpacks to {size / 1024**2:,.0f} MB, and the disk has less room than that.")
    if size == 0:
        raise InputError(_damaged(path, "its catalog is empty"))
    with archive.open(_CATALOG) as packed, open_privately(target, "wb") as file:
        shutil.copyfileobj(packed, file)
    return target


def _make_its_own(unpacked: Path, path: Path) -> None:
    """A new uid keeps the copy's collections and graph apart from the original's on a server."""
    try:
        with closing(Catalog(unpacked)) as catalog, catalog.writing() as tables:
            if faults := tables.audit.file_faults():
                raise InputError(_damaged(path, faults[0]))
            tables.meta.set("uid", uuid.uuid4().hex)
            tables.meta.set("place", None)
            tables.meta.set("indexed", None)
            tables.meta.touch()
    except StoreError as error:
        raise InputError(_damaged(path, str(error.__cause__ or error))) from error


def _damaged(path: Path, cause: str) -> str:
    return f"{path.name} is damaged, or is not a Hoplight backup ({cause}). Use another copy. Nothing was changed."
