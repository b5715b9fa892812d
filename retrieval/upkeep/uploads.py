"""Files that arrive as bytes, with no path to tell a new version from a new file."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from retrieval.errors import InputError
from retrieval.ingest.estimate import estimate_adding
from retrieval.ingest.failures import note_outcomes
from retrieval.ingest.sources import UPLOADED, Reading, read_sources
from retrieval.records.base import Progress, no_progress, valid_text
from retrieval.records.documents import AddOutcome
from retrieval.records.upkeep import LlmEstimate
from retrieval.resources import Resources
from retrieval.upkeep.documents import as_replacement


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)
    # The id or title of the document that this is a new version of.
    replaces: str | None = None
    password: str | None = field(default=None, repr=False)

    @cached_property
    def file(self) -> str:
        return f"{UPLOADED}{valid_text(self.name)}@{hashlib.sha256(self.data).hexdigest()[:12]}"

    def failed(self, reason: str) -> AddOutcome:
        return AddOutcome(name=valid_text(self.name), status="failed", reason=reason, file=self.file)


def read_uploads(resources: Resources, uploads: Sequence[Upload], progress: Progress) -> Iterator[Reading]:
    for done, upload in enumerate(uploads):
        progress("Reading", done, len(uploads))
        with tempfile.TemporaryDirectory(prefix="hoplight-upload-") as folder:
            path = Path(folder) / "upload"
            path.write_bytes(upload.data)
            read = list(read_sources(path, valid_text(upload.name), upload.file, upload.password))
        try:
            yield from read if upload.replaces is None else as_replacement(resources, upload.replaces, read)
        except InputError as error:
            yield upload.failed(str(error))


def estimate_uploads(resources: Resources, uploads: Sequence[Upload]) -> LlmEstimate:
    return estimate_adding(resources, read_uploads(resources, uploads, no_progress))


def note_unfinished(resources: Resources, uploads: Sequence[Upload], reason: str) -> None:
    """Record the uploads as failed, until adding them says otherwise."""
    note_outcomes(resources.catalog, [upload.failed(reason) for upload in uploads])
