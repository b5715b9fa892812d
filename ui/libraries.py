"""The libraries that this process has open, and the sample of a first start."""

import threading
from pathlib import Path

from retrieval.errors import StoreError
from retrieval.records.base import Progress
from retrieval.settings import Settings
from retrieval.stores.folder import library_names
from retrieval.upkeep.sample import SAMPLE_LIBRARY, sample_files
from retrieval.workbench import Workbench

_DEFAULT_LIBRARY = "default"
_SAMPLE_STARTED = ".sample-started"
_SAMPLE_DONE = ".sample-done"

# Every browser tab shares these. A library closes itself when the process exits.
_open: dict[str, Workbench] = {}
_lock = threading.Lock()


def open_library(name: str, settings: Settings) -> Workbench:
    with _lock:
        if name not in _open:
            _open[name] = Workbench(name, settings)
        return _open[name]


def close_library(name: str) -> None:
    with _lock:
        if name in _open:
            _open.pop(name).close()


def on_show(settings: Settings) -> list[str]:
    """A read-only app that was started on one library shows no other."""
    if settings.read_only and "library" in settings.model_fields_set:
        return [settings.library]
    return library_names(settings.home)


def first_choice(settings: Settings) -> str:
    """The library to show to someone who has not picked one."""
    if "library" in settings.model_fields_set:
        return settings.library
    names = library_names(settings.home)
    if _DEFAULT_LIBRARY in names and open_library(_DEFAULT_LIBRARY, settings).browse.counts().documents:
        return _DEFAULT_LIBRARY
    if SAMPLE_LIBRARY in names:
        return SAMPLE_LIBRARY
    return next((name for name in names if name != _DEFAULT_LIBRARY), _DEFAULT_LIBRARY)


def sample_is_due(home: Path) -> bool:
    """True until the sample has been built once, so that one that was deleted stays deleted."""
    if (home / _SAMPLE_DONE).exists():
        return False
    if SAMPLE_LIBRARY in library_names(home) and not (home / _SAMPLE_STARTED).exists():
        _mark(home / _SAMPLE_DONE)
        return False
    return True


def build_sample(settings: Settings, progress: Progress) -> None:
    _mark(settings.home / _SAMPLE_STARTED)
    outcomes = open_library(SAMPLE_LIBRARY, settings).add(*sample_files(), progress=progress)
    if failed := [outcome for outcome in outcomes if outcome.status == "failed"]:
        raise StoreError(f"The sample library was not built: {failed[0].reason}")
    _mark(settings.home / _SAMPLE_DONE)
    (settings.home / _SAMPLE_STARTED).unlink(missing_ok=True)


def _mark(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    except OSError as error:
        raise StoreError(f"Cannot write to {path.parent}: {error.strerror}. Check HOPLIGHT_HOME.") from error
