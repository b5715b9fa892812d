"""From what a user names to a database that can be read: a path, a URL, an upload or the sample."""

import json
import os
import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from retrieval.bundle import BUNDLE
from retrieval.errors import InputError
from retrieval.files import writing_to
from retrieval.readers.decoding import clean_line
from retrieval.records.base import stable_id, valid_text
from retrieval.records.grounding import Schema
from retrieval.resources import refuse_if_read_only
from retrieval.settings import Settings
from retrieval.sql import descriptions
from retrieval.sql.sheets import SHEET_SUFFIXES, Sheets, sheet_files, unused_name
from retrieval.stores import locks
from retrieval.stores.databases.contract import DatabaseSource
from retrieval.stores.databases.folder import IndexFolder, databases_folder
from retrieval.stores.databases.sqlite_file import SqliteFile, create_from_script
from retrieval.stores.scratch import scratch_folder

SQLITE_SUFFIXES = (".sqlite", ".sqlite3", ".db", ".db3")
_URL = re.compile(r"[\w+]+://")
UPLOAD_SUFFIXES = (*SQLITE_SUFFIXES, *SHEET_SUFFIXES)
_NAME_CHARACTERS = 60
SAMPLE_DATABASE = "sample"


def uploads_folder(settings: Settings) -> Path:
    return databases_folder(settings.home) / "uploads"


def uploaded_names(settings: Settings) -> list[str]:
    return sorted(path.name for path in uploads_folder(settings).glob("[!.]*"))


def known_names(settings: Settings) -> list[str]:
    """Those of the settings, then the uploads, then the sample."""
    return list(dict.fromkeys([*dict(settings.databases), *uploaded_names(settings), SAMPLE_DATABASE]))


def is_sample(name: str, settings: Settings) -> bool:
    return name == SAMPLE_DATABASE and name not in dict(settings.databases)


def is_upload(name: str, settings: Settings) -> bool:
    return name in uploaded_names(settings) and name not in dict(settings.databases)


def known_source(name: str, settings: Settings) -> DatabaseSource:
    """For a name that comes from a browser or an agent, and so is never taken as a path or a URL."""
    if address := dict(settings.databases).get(name):
        return source_at(address.get_secret_value(), name)
    if name in uploaded_names(settings):
        return _at_path(uploads_folder(settings) / name, name)
    if name == SAMPLE_DATABASE:
        return SqliteFile(name, sample_path(settings.home))
    # The name is not repeated, since it may be a URL with a password.
    raise InputError(f"There is no database of that name. Choose one of: {', '.join(known_names(settings))}.")


def any_source(database: str | os.PathLike[str], settings: Settings) -> DatabaseSource:
    """For this machine's own user: a name in the settings, a URL, a path, or else another known name."""
    address = os.fspath(database)
    is_name = address in dict(settings.databases) or (address in known_names(settings) and not os.path.lexists(address))
    return known_source(address, settings) if is_name and isinstance(database, str) else source_at(address)


def source_at(address: str, name: str | None = None) -> DatabaseSource:
    if not address.strip():
        raise InputError("No database was given. Name a SQLite, CSV or XLSX file, a folder, a URL or a known name.")
    if not _URL.match(address.strip()):
        return _at_path(Path(address), name)
    from retrieval.stores.databases.server import Server, parsed_url, sqlite_path

    url = parsed_url(address.strip())
    return _at_path(path, name) if (path := sqlite_path(url)) else Server(name, url)


def _at_path(given: Path, name: str | None) -> DatabaseSource:
    # A mistyped URL ends up here, with its password.
    shown = name or ("The database" if re.search(r":.*@|=", str(given)) else valid_text(str(given)))
    try:
        path = given.expanduser().resolve(strict=True)
        if path.is_dir():
            return _in_folder(path, name or valid_text(path.name), shown)
    except OSError as error:
        raise InputError(
            f"{shown} cannot be opened: {error.strerror}. Give a SQLite, CSV or XLSX file, a folder of them, "
            "a SQLAlchemy URL, or a name from the `databases` setting."
        ) from None
    if not path.is_file():
        raise InputError(f"{shown} is not an ordinary file. Give the path of a file.")
    kind = Sheets if path.suffix.lower() in SHEET_SUFFIXES else SqliteFile
    return kind(name or valid_text(path.stem), path)


def _in_folder(folder: Path, name: str, shown: str) -> DatabaseSource:
    if sheet_files(folder):
        return Sheets(name, folder)
    files = [path for path in folder.glob("[!.]*") if path.suffix.lower() in SQLITE_SUFFIXES]
    if len(files) != 1:
        raise InputError(f"{shown} must hold CSV or XLSX files, or one SQLite file. Give the file that you mean.")
    return SqliteFile(name, files[0].resolve())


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
        parent.chmod(0o700)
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
    stem = name.stem.lstrip(".~ ")[:_NAME_CHARACTERS].strip()
    return Path((stem or "table") + name.suffix.lower())


def _check(folder: Path, name: str) -> None:
    with source_at(str(folder), name).opened() as reader:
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


def sample_path(home: Path) -> Path:
    """Built on first use, and again when its script has changed."""
    script = (BUNDLE / "samples" / "database.sql").read_text(encoding="utf-8")
    path = databases_folder(home) / f"sample-{stable_id(script)}.sqlite"
    if not path.exists():
        with writing_to(path.parent):
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                create_from_script(Path(folder) / path.name, script)
                (Path(folder) / path.name).replace(path)
    return path


def sample_database_questions() -> list[str]:
    return list(json.loads((BUNDLE / "samples" / "database-questions.json").read_bytes()))
