"""Review tables: what each document says to each question, and what judges say of those answers."""

import datetime
import re
from typing import Literal, NamedTuple, get_args

from retrieval.records.base import Record, one_line
from retrieval.records.documents import Citation
from retrieval.records.filters import Filters
from retrieval.records.tables import TableCell

# A field is copied from each document, with the type that its values have. The others are read.
ColumnType = Literal["text", "number", "date", "yes or no", "field"]
MOST_COLUMNS = 20

_ONLY_ASKS = re.compile(r"^(?:what (?:is|are|was|were) )?(?:the )?|[ ?.:]+$")


class Column(NamedTuple):
    """A question to put to each document, or the label of a field."""

    question: str
    type: ColumnType = "text"

    @classmethod
    def of(cls, text: str) -> "Column":
        """A type may come first: "number: What is the rent?", "field: Supplier"."""
        head, _, rest = text.partition(":")
        type_ = next((one for one in get_args(ColumnType) if one == head.strip().lower() and rest.strip()), None)
        return cls(rest.strip(), type_) if type_ else cls(text.strip())

    @property
    def text(self) -> str:
        return self.question if Column.of(self.question) == self else f"{self.type}: {self.question}"


class ReviewTable(Record):
    """A grid that was saved. Each column is as `Column.of` reads it."""

    name: str
    columns: tuple[str, ...]
    filters: Filters = Filters()


class Closest(Record):
    sentence: str
    citation: Citation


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
    # In a column of dates, the first day that the answer names.
    day: datetime.date | None = None
    working: str = ""
    notices: tuple[str, ...] = ()
    # The fitted chance that the answer is right, and whether that is too low to rely on.
    sureness: float = 1.0
    is_unsure: bool = False
    # With no answer: the sentence that came closest.
    closest: Closest | None = None
    # Who confirmed or corrected it.
    judge: str = ""
    is_corrected: bool = False

    @property
    def status(self) -> str:
        if self.judge:
            return f"{'corrected' if self.is_corrected else 'confirmed'} by {self.judge}"
        return "unsure" if self.is_unsure else ""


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
    # Where `sentence` does not bear the answer out: a hash of the text of that document, or with none of the library.
    basis: str = ""
    # The figure of a table that it replaces, also where a sum takes that figure.
    misread: TableCell | None = None

    @property
    def key(self) -> str:
        return question_key(self.question)

    @property
    def is_correction(self) -> bool:
        return self.answer != self.given


class ReaderScore(Record):
    """How a reader did on the judged answers. It is right to give none where the documents do not say."""

    reader: str
    right: int = 0
    wrong: int = 0
    silent: int = 0
    # What it answered where it was not right, with the verdict.
    misses: tuple[tuple[Verdict, str | None], ...] = ()
    notices: tuple[str, ...] = ()


def question_key(question: str) -> str:
    """The same for "What were the net sales?", for the field "Net sales" and for "net sales" in a sum."""
    return _ONLY_ASKS.sub("", one_line(question).casefold())
