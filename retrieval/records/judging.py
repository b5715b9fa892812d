"""Questions, the items that are judged for them, judgments, findings, and the searches that are compared."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from functools import lru_cache
from typing import Literal, NamedTuple

from pydantic import Field

from retrieval.records.base import Record, one_line, stable_id
from retrieval.records.graph import Fact, Hop
from retrieval.records.notices import Notice
from retrieval.records.search import SearchOptions

GRADES = {0: "Irrelevant", 1: "Related", 2: "Partly answers", 3: "Answers"}
DEFAULT_JUDGE = "Analyst"
OMISSION = " … "

# The least grade that helps to answer.
RELEVANT = 2

# A chain is passages joined by bridges. It can be graded and kept, and is in no ranking.
ItemKind = Literal["passage", "document", "fact", "chain"]
# What is ranked. Grades of whole documents count with the passages.
Ranked = Literal["passages", "facts"]
JudgeRole = Literal["person", "model", "settled"]
JudgmentStatus = Literal["graded", "skipped", "cannot judge"]


class JudgedQuestion(NamedTuple):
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

    @property
    def hops(self) -> tuple[Hop, ...]:
        return self.fact.steps if self.fact else ()

    @property
    def quotations(self) -> list[tuple[str, str]]:
        """Each piece of a document that it holds, after that document's id."""
        edges = (edge for hop in self.hops for edge in (hop.edge, *hop.parallel))
        return [(edge.citation.document_id, edge.description) for edge in edges] or [(self.document_id, self.text)]

    def wrong_positions(self, judgment: "Judgment | None") -> list[int]:
        """Of the hops that it marks, counted from 0 in the direction in which this item is walked."""
        marked = judgment.wrong_hops.split() if judgment else ()
        return [position for position, hop in enumerate(self.hops) if hop_key(hop) in marked]

    def wrong_keys(self, positions: Collection[int]) -> str:
        return " ".join(hop_key(hop) for position, hop in enumerate(self.hops) if position in positions)


class Judgment(NamedTuple):
    """One judge's word on one item. A plain tuple, because 100,000 are read at once."""

    question_id: str
    item_id: str
    role: JudgeRole
    judge: str
    status: JudgmentStatus
    grade: int | None
    made: str
    note: str = ""
    # Keys of a fact's hops, with spaces between.
    wrong_hops: str = ""

    @property
    def is_blank(self) -> bool:
        return self.status == "skipped" and not self.note.strip() and not self.wrong_hops

    def is_by(self, judge: str, role: JudgeRole = "person") -> bool:
        return self.role == role and judge_key(self.judge) == judge_key(judge)


class Finding(Record):
    """A kept passage or path, or a view with what it showed. `page` and `parameters` lead back to where it was seen."""

    id: str
    kind: Literal["passage", "fact", "chain", "view"]
    question: str
    note: str = ""
    author: str
    made: str
    items: tuple[Item, ...] = ()
    page: str = ""
    parameters: dict[str, list[str]] = Field(default_factory=dict)


type LinkParameters = Mapping[str, str | Sequence[str]]


class Doubts(NamedTuple):
    """Ids of the findings that the library no longer bears out; and by hop key, the judges who marked it wrong."""

    outdated: set[str]
    wrong_hops: dict[str, list[str]]

    def about(self, hop: Hop) -> str:
        judges = self.wrong_hops.get(hop_key(hop))
        return f"Marked as a wrong hop by {', '.join(judges)}." if judges else ""


class RankedItem(NamedTuple):
    """One place in a ranking. Only a fact carries its item, since a passage can be looked up."""

    item_id: str
    document_id: str
    external_id: str | None
    score: float
    item: Item | None = None


class RankedList(NamedTuple):
    results: tuple[RankedItem, ...]
    notices: tuple[Notice, ...] = ()


class Contender(NamedTuple):
    """A strategy or saved settings, which search now; or, with no `options`, the saved run called `name`."""

    name: str
    options: SearchOptions | None = None


class SavedRun(NamedTuple):
    name: str
    ranked: Ranked
    # JSON, or None for a run that was made elsewhere.
    options: str | None
    made: str


class Quotes(NamedTuple):
    """How many of each quote some documents."""

    judgments: int = 0
    findings: int = 0
    verdicts: int = 0

    def __bool__(self) -> bool:
        return any(self)

    @property
    def words(self) -> str:
        names = ("judgment", "finding", "judged answer")
        parts = [f"{count:,} {name}{'s' * (count > 1)}" for count, name in zip(self, names, strict=True) if count]
        return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))


def digest(text: str) -> str:
    """The same however the text is wrapped."""
    return stable_id(*text.split())


def unspaced(text: str) -> str:
    return "".join(text.split())


def stands_in(quoted: str, unspaced_text: str) -> bool:
    """However it is wrapped. A quotation may leave words out."""
    return all(unspaced(part) in unspaced_text for part in quoted.split(OMISSION))


def hop_key(hop: Hop) -> str:
    """The same from either end, and in whatever passage the sentence stands."""
    edge = hop.edge
    ends = (edge.source, edge.target)
    return stable_id(*(ends if edge.directed else sorted(ends)), edge.type, edge.description)


@lru_cache(maxsize=1024)
def judge_key(name: str) -> str:
    """Names that differ only in case are one judge."""
    return unicodedata.normalize("NFC", one_line(name)).casefold()


def now() -> str:
    """Times are text in one form, so that they sort."""
    return timestamp(datetime.now(UTC))


def timestamp(moment: datetime) -> str:
    return (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)).isoformat("T", "microseconds")
