"""What a question narrows itself to."""

from pydantic import Field

from retrieval.records.base import Record
from retrieval.records.filters import Filters


class Focus(Record):
    """The documents that a question means."""

    # The question's words that picked them.
    words: tuple[str, ...] = ()
    # Whom they are about and their periods, for reports; else the label of the one that was picked.
    subjects: tuple[str, ...] = ()
    periods: tuple[str, ...] = ()
    document: str = ""
    # Those picked, then any that speak of the same.
    document_ids: tuple[str, ...]
    # Labels by id, where several fit equally.
    choices: dict[str, str] = Field(default_factory=dict)

    @property
    def label(self) -> str:
        about = ", ".join(self.subjects) or self.document or ", ".join(self.words)
        return " · ".join(filter(None, (about, ", ".join(self.periods))))

    @property
    def filters(self) -> Filters:
        return Filters(books=self.document_ids)
