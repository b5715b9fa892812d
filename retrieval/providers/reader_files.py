"""The reader's model on this machine: downloaded and converted once, in the background."""

import hashlib
import logging
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from filelock import FileLock

from retrieval.errors import ProviderError
from retrieval.providers.model_files import REVISIONS, built_models, held_model_file, model_file, refuse_if_offline
from retrieval.records.base import Progress, stable_id

log = logging.getLogger(__name__)

_WEIGHTS = "model.safetensors"
_MEGABYTE = 1_000_000
_SHA256_DIGITS = 64
_SECONDS_BETWEEN_REPORTS = 0.5
_fetches: dict[str, "_Fetch"] = {}
_starting = threading.Lock()


def start_fetching(model: str) -> "_Fetch":
    """Returns at once. A fetch that failed is tried again."""
    with _starting:
        if model not in _fetches or _fetches[model].failure:
            _fetches[model] = _Fetch(model)
            _fetches[model].start()
        return _fetches[model]


def reader_folder(model: str, progress: Progress) -> Path:
    """The converted model. The download goes on if `progress` raises, and resumes where an earlier run left it."""
    fetch = start_fetching(model)
    while fetch.is_alive() and not fetch.folder.is_dir():
        progress(*fetch.stage())
        fetch.join(_SECONDS_BETWEEN_REPORTS)
    if fetch.failure:
        raise fetch.failure
    return fetch.folder


class _Fetch(threading.Thread):
    def __init__(self, model: str) -> None:
        super().__init__(name="reader download", daemon=True)
        own = Path(model).expanduser() / _WEIGHTS
        version = f"{own.resolve()} {own.stat().st_mtime_ns}" if own.is_file() else REVISIONS.get(model, "")
        self.folder = built_models() / f"reader-{stable_id(model, version)}"
        self.failure: ProviderError | None = None
        self._model, self._part, self._size = model, self.folder.with_suffix(".part"), 0

    def stage(self) -> tuple[str, int, int]:
        try:
            done = self._part.stat().st_size
        except FileNotFoundError:
            done = self._size
        if done < self._size:
            return "Downloading the reader (MB)", done // _MEGABYTE, self._size // _MEGABYTE
        return "Preparing the reader", 0, 1

    def run(self) -> None:
        if self.folder.is_dir():
            return
        try:
            small = [model_file(self._model, name) for name in ("config.json", "tokenizer.json")]
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            weights = self._held_weights()
            source = None if weights else self._locate()
            with FileLock(self.folder.with_suffix(".lock")):
                if not self.folder.is_dir():
                    if source:
                        self._download(*source)
                    self._convert(*small, weights or self._part)
                    self._part.unlink(missing_ok=True)
        except ProviderError as error:
            self.failure = error
        except Exception as error:  # The hub client lets its HTTP library's own errors through.
            log.debug("Could not fetch %s", self._model, exc_info=True)
            self.failure = ProviderError(
                f"Could not download the reader {self._model} ({type(error).__name__}). Check the connection to "
                f"huggingface.co and the room in {self.folder.parent}. The next question resumes the download."
            )

    def _held_weights(self) -> Path | None:
        is_folder = Path(self._model).expanduser().is_dir()
        return model_file(self._model, _WEIGHTS) if is_folder else held_model_file(self._model, _WEIGHTS)

    def _locate(self) -> tuple[str, str]:
        from huggingface_hub import get_hf_file_metadata, hf_hub_url

        refuse_if_offline(self._model, _WEIGHTS)
        url = hf_hub_url(self._model, _WEIGHTS, revision=REVISIONS.get(self._model))
        metadata = get_hf_file_metadata(url)
        self._size = metadata.size or 0
        return url, metadata.etag or ""

    def _download(self, url: str, etag: str) -> None:
        """`hf_hub_download` drops a partial file when it is stopped, and this one is gigabytes."""
        from huggingface_hub.file_download import http_get
        from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

        log.info("Downloading the reader %s (%d MB).", self._model, self._size // _MEGABYTE)
        with self._part.open("ab") as file:
            http_get(url, file, resume_size=file.tell(), headers=build_hf_headers(), expected_size=self._size or None)
        with self._part.open("rb") as file:
            is_sound = len(etag) != _SHA256_DIGITS or hashlib.file_digest(file, "sha256").hexdigest() == etag
        if not is_sound:
            self._part.unlink()
            raise ProviderError(f"The download of the reader {self._model} was damaged. The next question starts anew.")

    def _convert(self, *files: Path) -> None:
        draft = self.folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        command = [sys.executable, "-m", "retrieval.providers.t5_conversion", *map(str, files), str(draft)]
        if (ended := subprocess.run(command, capture_output=True, text=True)).returncode:
            reason = ended.stderr.strip().rpartition("\n")[2] or "its conversion was killed, perhaps for want of memory"
            raise ProviderError(
                f"The model {self._model} cannot be the reader: {reason}. "
                "Set HOPLIGHT_READER_MODEL to another, such as google/flan-t5-base."
            )
        draft.rename(self.folder)
