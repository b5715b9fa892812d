"""Writing files: whole or not at all, and with a failure that names the place."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from retrieval.errors import InputError, StoreError


def write_whole(path: Path, data: bytes) -> None:
    """Another process sees the old file or the new one, also after a crash."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{secrets.token_hex(8)}.unfinished")
    try:
        with draft.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def writing_to(folder: Path) -> Iterator[None]:
    """For a folder of Hoplight's own."""
    try:
        yield
    except OSError as error:
        remedy = "Check HOPLIGHT_HOME, and that the disk has room."
        raise StoreError(f"Cannot write to {folder}: {error.strerror}. {remedy}") from error


@contextmanager
def saving_as(path: Path) -> Iterator[None]:
    """For a file that the user named."""
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Check the folder, and the room in it.") from error
