"""From what a user names to a database that can be read."""

import os
import re
from pathlib import Path

from retrieval.errors import InputError
from retrieval.records.base import valid_text
from retrieval.settings import Settings
from retrieval.sql.sample import SAMPLE_DATABASE, sample_path
from retrieval.sql.sheets import SHEET_SUFFIXES, Sheets, sheet_files
from retrieval.stores.databases.contract import Source
from retrieval.stores.databases.folder import databases_folder
from retrieval.stores.databases.sqlite_file import SqliteFile

SQLITE_SUFFIXES = (".sqlite", ".sqlite3", ".db", ".db3")
_URL = re.compile(r"[\w+]+://")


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


def known_source(name: str, settings: Settings) -> Source:
    """For a name that comes from a browser or an agent, and so is never taken as a path or a URL."""
    if address := dict(settings.databases).get(name):
        return source_at(address.get_secret_value(), name)
    if name in uploaded_names(settings):
        return _at_path(uploads_folder(settings) / name, name)
    if name == SAMPLE_DATABASE:
        return SqliteFile(name, sample_path(settings.home))
    # The name is not repeated, since it may be a URL with a password.
    raise InputError(f"There is no database of that name. Choose one of: {', '.join(known_names(settings))}.")


def any_source(database: str | os.PathLike[str], settings: Settings) -> Source:
    """For this machine's own user: a name in the settings, a URL, a path, or else another known name."""
    address = os.fspath(database)
    is_name = address in dict(settings.databases) or (address in known_names(settings) and not os.path.lexists(address))
    return known_source(address, settings) if is_name and isinstance(database, str) else source_at(address)


def source_at(address: str, name: str | None = None) -> Source:
    if not address.strip():
        raise InputError("No database was given. Name a SQLite, CSV or XLSX file, a folder, a URL or a known name.")
    if not _URL.match(address.strip()):
        return _at_path(Path(address), name)
    from retrieval.stores.databases.server import Server, parsed_url, sqlite_path

    url = parsed_url(address.strip())
    return _at_path(path, name) if (path := sqlite_path(url)) else Server(name, url)


def _at_path(given: Path, name: str | None) -> Source:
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


def _in_folder(folder: Path, name: str, shown: str) -> Source:
    if sheet_files(folder):
        return Sheets(name, folder)
    files = [path for path in folder.glob("[!.]*") if path.suffix.lower() in SQLITE_SUFFIXES]
    if len(files) != 1:
        raise InputError(f"{shown} must hold CSV or XLSX files, or one SQLite file. Give the file that you mean.")
    return SqliteFile(name, files[0].resolve())
