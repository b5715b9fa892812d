"""What one document says to one question."""

import datetime

from retrieval.records.base import Record
from retrieval.records.documents import Citation
from retrieval.records.tables import TableCell


class GridCell(Record):
    """One question, put to one document. `short_answer` and `citation` are None where the document does not say."""

    question: str
    document_id: str
    short_answer: str | None = None
    citation: Citation | None = None
    # The document's label, and the end of the period that it covers, or else the day it was created.
    document: str
    date: datetime.date | None = None
    sentence: str = ""
    # For a figure from a table, whose row is then `sentence`.
    cell: TableCell | None = None
    # The answer as a number, where it is one amount.
    value: float | None = None
    unit: str = ""
    notices: tuple[str, ...] = ()
