"""Questions, the items that are judged for them, judgments and findings."""

from datetime import UTC, datetime
from typing import Literal, NamedTuple

from pydantic import Field

from retrieval.records.base import Record, valid_text
from retrieval.records.graph import Fact

GRADES = {0: "Irrelevant", 1: "Related", 2: "Partly answers", 3: "Answers"}

ItemKind = Literal["passage", "document", "fact"]
# What is ranked. Grades of whole documents count with the passages.
Ranked = Literal["passages", "facts"]
Role = Literal["person", "model", "settled"]
Status = Literal["graded", "skipped", "cannot judge"]


class Question(NamedTuple):
    """`need` says what a good result must supply."""

    id: str
    text: str
    need: str = ""


class Item(Record):
    """A passage, document or fact as it was when someone saw it. `start` and `end` are offsets in its document."""

    id: str
    kind: ItemKind
    document_id: str = ""
    external_id: str | None = None
    digest: str
    start: int = 0
    end: int = 0
    citation: str = ""
    fact: Fact | None = None
    text: str


class Judgment(NamedTuple):
    """One judge's word on one item. A plain tuple, because 100,000 are read at once."""

    question_id: str
    item_id: str
    role: Role
    judge: str
    status: Status
    grade: int | None
    made: str
    note: str = ""
    # Keys of a fact's hops, with spaces between.
    wrong_hops: str = ""


class Finding(Record):
    """A kept passage or path, or a view with what it showed. `page` and `parameters` lead back to a view."""

    id: str
    kind: Literal["passage", "fact", "view"]
    question: str
    note: str = ""
    author: str
    made: str
    items: tuple[Item, ...] = ()
    page: str = ""
    parameters: dict[str, list[str]] = Field(default_factory=dict)


def now() -> str:
    """Times are text in one form, so that they sort."""
    return timestamp(datetime.now(UTC))


def timestamp(moment: datetime) -> str:
    return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat("T", "microseconds")


def one_line(text: str) -> str:
    return " ".join(valid_text(text).split())
