"""What looking after a library reports."""

from retrieval.records.base import Record
from retrieval.records.documents import AddOutcome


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
