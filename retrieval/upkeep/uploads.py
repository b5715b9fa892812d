"""Files that arrive as bytes, with no path to tell a new version from a new file."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from retrieval.errors import InputError
from retrieval.ingest.sources import Incoming, read_sources
from retrieval.records.base import Progress, valid_text
from retrieval.records.upkeep import Upload
from retrieval.resources import Resources
from retrieval.upkeep.documents import as_replacement


def read_uploads(resources: Resources, uploads: Sequence[Upload], progress: Progress) -> Iterator[Incoming]:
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
