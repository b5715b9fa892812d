"""What looking after a library takes and reports."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from retrieval.records.base import Record, valid_text
from retrieval.records.documents import AddOutcome

# How the origin of an uploaded file starts.
UPLOADED = "upload:"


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


class LlmEstimate(Record):
    """`calls` leaves out the passages whose replies the library has already."""

    llm: str
    destination: str
    documents: int
    passages: int
    calls: int
    unread: tuple[AddOutcome, ...] = ()

    @property
    def text(self) -> str:
        if not self.calls:
            return "No LLM call is needed, so nothing is sent."
        known = f" Replies for {self.passages - self.calls:,} more are known." if self.passages > self.calls else ""
        return (
            f"Extraction takes about {self.calls:,} {'call' if self.calls == 1 else 'calls'} to {self.llm}."
            f"{known} Each sends one passage, its headings and its document's title to {self.destination}."
        )


class Checkup(Record):
    """What was wrong with a library, what was done about it, and what is still wrong."""

    problems: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()
    remaining: tuple[str, ...] = ()

    @property
    def healthy(self) -> bool:
        return not self.remaining


class Storage(Record):
    """Where a library is kept, and what embedded it. The embedder is empty until the first document is added."""

    folder: str
    indexes: str
    embedder: str
    notices: tuple[str, ...] = ()
