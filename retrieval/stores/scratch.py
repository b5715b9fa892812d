"""Folders for work in progress, which even a kill does not leave for good."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

RESTORING = ".restore-"
SOCKETS = "hoplight-sockets-"


@contextmanager
def scratch_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """Locked while in use, which tells it from one whose process died."""
    remove_abandoned(parent, prefix)
    with tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as name, _locked(Path(name), fcntl.LOCK_SH):
        yield Path(name)


def remove_abandoned(parent: Path, prefix: str) -> None:
    for folder in parent.glob(f"{prefix}*/"):
        # It is in use, has just gone, or is another user's.
        with suppress(OSError):
            # An empty one may be too new to be locked.
            if any(folder.iterdir()):
                with _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    shutil.rmtree(folder)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
