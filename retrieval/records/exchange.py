"""What an import or an export of judgments gives."""

import io
import zipfile
from typing import Literal, NamedTuple

from pydantic import Field

from retrieval.errors import InputError
from retrieval.records.base import Record
from retrieval.records.judging import Item, JudgedQuestion

KEY_FILE = "key.json"
NEED_MARK = " | "
LISTED_PROBLEMS = 20
ExportFormat = Literal["qrels", "csv", "quepid", "beir"]
# What an import does where it differs from a judgment that the library has.
OnConflict = Literal["ask", "keep", "replace"]


class ExportKey(Record):
    """What the ids of an export stand for, since qrels, runs and Quepid's CSV have no column to say so."""

    # The uid of the library that it came from, and the name of the run or of the one judge whose grades these are.
    library: str
    name: str | None = None
    questions: list[JudgedQuestion]
    sets: dict[str, list[str]]
    # By the id that the export gives them.
    items: dict[str, Item]
    # By question id and then item id: the grades as exported, and those among them that only a model gave.
    grades: dict[str, dict[str, int]] = Field(default_factory=dict)
    model_labelled: dict[str, list[str]] = Field(default_factory=dict)


class Export(NamedTuple):
    """Bytes by file name: one file, or the several of a BEIR folder. The CSV needs no `key`."""

    files: dict[str, bytes]
    key: bytes | None
    notices: list[str]

    @property
    def data(self) -> bytes:
        """The one file, or else the archive."""
        return next(iter(self.files.values())) if len(self.files) == 1 else self.archive

    @property
    def files_and_key(self) -> dict[str, bytes]:
        return self.files | ({KEY_FILE: self.key} if self.key else {})

    @property
    def archive(self) -> bytes:
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in self.files_and_key.items():
                archive.writestr(name, data)
        return packed.getvalue()


class Imported(NamedTuple):
    """`joined` questions were new to their set. Some `judgments` are `grades`, and some of those are `counting`."""

    questions: int
    joined: int
    judgments: int
    grades: int
    counting: int
    sets: list[str]
    runs: list[str]
    notices: list[str]

    @property
    def summary(self) -> str:
        sets = f" in the set {', '.join(map(repr, self.sets))}" if self.sets else ""
        runs = "".join(f", and the run {name!r}" for name in self.runs)
        counting = f" Grades that count: {self.counting:,} of {self.grades:,}." if self.grades else ""
        return f"Imported {self.judgments:,} judgments and {self.questions:,} questions{sets}{runs}.{counting}"


class RowsError(InputError):
    """`problems` has every one, each with its file and line; the message has the first few."""

    def __init__(self, problems: list[str], advice: str) -> None:
        more = len(problems) - LISTED_PROBLEMS
        listed = [*problems[:LISTED_PROBLEMS], *([f"… and {more:,} more."] if more > 0 else [])]
        self.headline, self.problems = f"Nothing was imported. {advice}", problems
        super().__init__("\n".join([self.headline, *listed]))
