"""Databases that arrive as bytes. Each is a folder, which appears only once its files have been read."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from retrieval.errors import InputError
from retrieval.ingest.readers.decoding import clean_line
from retrieval.records.grounding import Schema
from retrieval.resources import refuse_if_read_only
from retrieval.settings import Settings
from retrieval.sql import descriptions
from retrieval.sql.sheets import SHEET_SUFFIXES, unused_name
from retrieval.sql.sources import (
    SQLITE_SUFFIXES,
    is_upload,
    known_names,
    known_source,
    source_at,
    uploads_folder,
)
from retrieval.stores import locks
from retrieval.stores.databases.folder import IndexFolder, writing_to
from retrieval.stores.scratch import scratch_folder

UPLOAD_SUFFIXES = (*SQLITE_SUFFIXES, *SHEET_SUFFIXES)
_NAME_CHARACTERS = 60


def add_upload(files: Sequence[tuple[str, bytes]], settings: Settings) -> str:
    """Keep one SQLite file with any description CSVs, or CSV and XLSX files as tables. Gives the new name."""
    refuse_if_read_only(settings)
    paths = [_file_name(name) for name, _ in files]
    databases = [path for path in paths if path.suffix in SQLITE_SUFFIXES]
    if len(databases) > 1 or not paths:
        raise InputError("Upload one SQLite file at a time, or CSV and XLSX files that belong together.")
    if len(set(paths)) < len(paths):
        raise InputError("Two of the files have the same name. Rename one of them.")
    parent = uploads_folder(settings)
    with writing_to(parent):
        parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(parent, ".upload-") as scratch:
            folder = scratch / "files"
            for path, (_, data) in zip(paths, files, strict=True):
                place = folder / descriptions.FOLDER if databases and path not in databases else folder
                place.mkdir(parents=True, exist_ok=True)
                (place / path).write_bytes(data)
            wanted = (databases or paths)[0].stem + ("" if databases or len(paths) == 1 else " and others")
            _check(folder, wanted)
            with locks.acquire(parent / ".lock"):
                name = unused_name(wanted, known_names(settings))
                folder.rename(parent / name)
    return name


def delete_upload(name: str, settings: Settings) -> None:
    """With its index and the questions that were asked of it."""
    refuse_if_read_only(settings)
    if not is_upload(name, settings):
        raise InputError("Only an uploaded database can be deleted.")
    parent = uploads_folder(settings)
    with writing_to(parent):
        IndexFolder.of(settings.home, known_source(name, settings).identity).delete()
        shutil.rmtree(parent / name)


def _file_name(given: str) -> Path:
    name = Path(clean_line(given).replace("\\", "/"))
    if name.suffix.lower() not in UPLOAD_SUFFIXES:
        raise InputError(f"{name.name} is of a type that is not read. Use one of {', '.join(UPLOAD_SUFFIXES)}.")
    stem = re.sub(r"^[.~\s]+", "", name.stem)[:_NAME_CHARACTERS].strip()
    return Path((stem or "table") + name.suffix.lower())


def _check(folder: Path, name: str) -> None:
    with source_at(str(folder), name).reading() as reader:
        schema = reader.schema()
    if not schema.tables:
        raise InputError(f"{name} has no tables. Check that it is the file that you meant.")
    beside = sorted((folder / descriptions.FOLDER).glob("*"))
    if unused := [path.name for path in beside if not _describes(path, schema)]:
        raise InputError(
            f"Nothing was added, since {name} has no use for {', '.join(unused)}. Add spreadsheets as a database of "
            "their own. Beside a SQLite file, a CSV file can only describe the columns of the table of its name."
        )


def _describes(path: Path, schema: Schema) -> bool:
    return path.suffix == ".csv" and descriptions.described(schema, [path]).tables != schema.tables
