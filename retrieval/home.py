"""The libraries of a home, as a long-running program keeps them open."""

import threading
from pathlib import Path
from typing import IO

from retrieval.errors import StoreError
from retrieval.files import writing_to
from retrieval.records.base import Progress
from retrieval.settings import LlmProvider, Settings
from retrieval.stores.folder import PRIVATE_FOLDER, library_names
from retrieval.upkeep.backups import restore
from retrieval.upkeep.libraries import create_library, delete_library, refuse_existing
from retrieval.upkeep.sample import SAMPLE_LIBRARY, sample_files, sample_forms
from retrieval.workbench import Workbench

_DEFAULT_LIBRARY = "default"
_SAMPLE_STARTED = ".sample-started"
_SAMPLE_DONE = ".sample-done"


class Libraries:
    """Threads share each library that is opened here. It closes when the process exits."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._open: dict[str, dict[LlmProvider, Workbench]] = {}
        self._lock = threading.RLock()

    def names(self) -> list[str]:
        """A read-only program that was started on one library shows no other."""
        if self.settings.read_only and self._is_chosen:
            return [self.settings.library]
        return library_names(self.settings.home)

    def first_choice(self) -> str:
        """The library to show to someone who has not picked one."""
        if self._is_chosen:
            return self.settings.library
        names = self.names()
        if _DEFAULT_LIBRARY in names and self.open(_DEFAULT_LIBRARY).browse.counts().documents:
            return _DEFAULT_LIBRARY
        if SAMPLE_LIBRARY in names:
            return SAMPLE_LIBRARY
        return next((name for name in names if name != _DEFAULT_LIBRARY), _DEFAULT_LIBRARY)

    def open(self, name: str, llm: LlmProvider | None = None) -> Workbench:
        """With the settings' LLM, unless another is named. Each choice works on the same open stores."""
        llm = llm or self.settings.llm
        with self._lock:
            if name not in self._open:
                self._open[name] = {self.settings.llm: Workbench(name, self.settings)}
            by_llm = self._open[name]
            if llm not in by_llm:
                by_llm[llm] = by_llm[self.settings.llm].with_settings(llm=llm)
            return by_llm[llm]

    def close(self, name: str) -> None:
        with self._lock:
            for library in self._open.pop(name, {}).values():
                library.close()

    def create(self, name: str) -> None:
        create_library(self.settings, name)

    def delete(self, name: str) -> list[str]:
        """Gives notices of what was left on servers."""
        with self._lock:
            self.close(name)
            return delete_library(self.settings, name)

    def restore(self, file_name: str, backup: IO[bytes], name: str, *, replace: bool) -> tuple[str, ...]:
        """Make the library `name` of an uploaded backup. Gives notices of what was left on servers."""
        with self._lock:
            if not replace:
                refuse_existing(self.settings, name)
            self.close(name)
            return tuple(restore(self.settings, Path(file_name), name, replace=replace, data=backup).notices)

    def sample_is_due(self) -> bool:
        """True until the sample has been built once, so that one that was deleted stays deleted."""
        home = self.settings.home
        if self.settings.read_only or (home / _SAMPLE_DONE).exists():
            return False
        if SAMPLE_LIBRARY in self.names() and not (home / _SAMPLE_STARTED).exists():
            _mark(home / _SAMPLE_DONE)
            return False
        return True

    def build_sample(self, progress: Progress) -> None:
        home = self.settings.home
        _mark(home / _SAMPLE_STARTED)
        outcomes = self.open(SAMPLE_LIBRARY).add(*sample_files(), *sample_forms(), progress=progress)
        if failed := [outcome for outcome in outcomes if outcome.status == "failed"]:
            raise StoreError(f"The sample library was not built: {failed[0].reason}")
        _mark(home / _SAMPLE_DONE)
        (home / _SAMPLE_STARTED).unlink(missing_ok=True)

    @property
    def _is_chosen(self) -> bool:
        return "library" in self.settings.model_fields_set


def _mark(path: Path) -> None:
    with writing_to(path.parent):
        path.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
        path.touch()
