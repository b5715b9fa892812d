"""Review tables: what each document says to each question, and what judges say of those answers."""

import datetime
import re
from typing import Literal

from retrieval.records.base import Record, composed_text
from retrieval.records.documents import Citation
from retrieval.records.filters import Filters
from retrieval.records.tables import TableCell

ColumnType = Literal["text", "number", "date", "yes or no"]

_ONLY_ASKS = re.compile(r"^(?:what (?:is|are|was|were) )?(?:the )?|[ ?.:]+$")


class Column(Record):
    """A question to put to each document; or with `is_field`, the label of a field to copy from each."""

    question: str
    type: ColumnType = "text"
    is_field: bool = False


class ReviewTable(Record):
    name: str
    columns: tuple[Column, ...]
    filters: Filters = Filters()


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
    # The fitted chance that the answer is right.
    sureness: float = 1.0
    # Who confirmed or corrected it.
    judge: str = ""
    is_corrected: bool = False


class Verdict(Record):
    """A judge's word on a short answer. `answer` is the right one, and None where the documents do not say."""

    question: str
    # Empty for a question that was put to the whole library.
    document_id: str = ""
    answer: str | None
    # What Hoplight had answered.
    given: str | None
    judge: str
    made: str
    # The evidence, and the document that has it.
    source_id: str = ""
    sentence: str = ""
    cell: TableCell | None = None
    # Where `sentence` does not bear the answer out: a hash of the text of the document, or of the library.
    basis: str = ""

    @property
    def is_correction(self) -> bool:
        return self.answer != self.given


def question_key(question: str) -> str:
    """The same for "What were the net sales?", for the field "Net sales" and for "net sales" in a sum."""
    return _ONLY_ASKS.sub("", " ".join(composed_text(question).casefold().split()))
