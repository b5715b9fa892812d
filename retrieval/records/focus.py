"""What a question narrows itself to."""

from retrieval.records.base import Record
from retrieval.records.filters import Filters


class Focus(Record):
    """The documents that a question names by their subject or period."""

    subjects: tuple[str, ...] = ()
    periods: tuple[str, ...] = ()
    document_ids: tuple[str, ...]

    @property
    def label(self) -> str:
        return " · ".join(filter(None, (", ".join(self.subjects), ", ".join(self.periods))))

    @property
    def filters(self) -> Filters:
        return Filters(books=self.document_ids)
