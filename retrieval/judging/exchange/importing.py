"""Importing questions, judgments and runs: every row is checked, then all are stored at once or none is."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, cast, get_args

from retrieval.errors import InputError
from retrieval.judging.exchange.matching import Matcher, UnknownIdError
from retrieval.judging.exchange.rows import Sheet
from retrieval.judging.exchange.sources import Source
from retrieval.judging.items import hop_keys
from retrieval.judging.questions import checked_name
from retrieval.judging.runs import free_name
from retrieval.records.judging import Item, Judgment, Ranked, Role, Status, now, one_line, timestamp
from retrieval.records.judging_runs import SavedRun
from retrieval.stores.catalog import Catalog
from retrieval.stores.tables import Tables

MODEL_LABELLED = "model-labelled"
# Beside 0 to 3, TREC's tracks use -2 for spam and 4 for the one right page.
_LOWEST_GRADE, _HIGHEST_GRADE = -2, 4
_LISTED_PROBLEMS = 20
_ROLES: dict[str, Role] = {"": "person", MODEL_LABELLED: "model", **{role: role for role in get_args(Role)}}


class Imported(NamedTuple):
    questions: int
    judgments: int
    sets: list[str]
    runs: list[str]
    notices: list[str]

    @property
    def summary(self) -> str:
        sets = f" in the set {', '.join(map(repr, self.sets))}" if self.sets else ""
        runs = "".join(f", and the run {name!r}" for name in self.runs)
        return f"Imported {self.judgments:,} judgments and {self.questions:,} questions{sets}{runs}."


class RowsError(InputError):
    """`problems` has every one, each with its file and line; the message has the first few."""

    def __init__(self, problems: list[str], advice: str) -> None:
        more = len(problems) - _LISTED_PROBLEMS
        listed = [*problems[:_LISTED_PROBLEMS], *([f"… and {more:,} more."] if more > 0 else [])]
        self.headline, self.problems = f"Nothing was imported. {advice}", problems
        super().__init__("\n".join([self.headline, *listed]))


def import_source(
    catalog: Catalog, source: Source, *, name: str | None = None, judge: str | None = None, skip_unknown: bool = False
) -> Imported:
    """`name` replaces the source's own. With `skip_unknown`, rows with an id that the library lacks are left out."""
    name = checked_name(name or source.name, "import")
    with catalog.reading() as tables:
        batch = _Batch(Matcher(tables), name, checked_name(judge or name, "judge"))
        for sheet in sorted(source.sheets, key=lambda sheet: sheet.holds != "questions"):
            batch.read(sheet)
    if batch.problems or (batch.unknown and not skip_unknown):
        raise RowsError(batch.problems + batch.unknown, _advice(batch))
    if not batch.matcher.questions:
        raise InputError(f"{name} has no rows to import. Check that it was saved completely.")
    with catalog.writing() as tables:
        return _store(tables, batch)


@dataclass
class _Batch:
    matcher: Matcher
    name: str
    judge: str
    made: str = field(default_factory=now)
    judgments: dict[tuple[str, ...], Judgment] = field(default_factory=dict)
    # By file: the ids of the questions that it judges; and for a run, each question's items with their scores.
    judged: dict[str, dict[str, None]] = field(default_factory=dict)
    runs: dict[str, dict[str, list[tuple[float, str, Item]]]] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    unrated: int = 0

    def read(self, sheet: Sheet) -> None:
        take = {"questions": self._question, "judgments": self._judgment, "run": self._result}[sheet.holds]
        for line in sheet.lines:
            try:
                if line.problem:
                    raise InputError(line.problem)
                take(sheet.name, line.fields)
            except InputError as error:
                found = self.unknown if isinstance(error, UnknownIdError) else self.problems
                found.append(f"{sheet.name}, line {line.number}: {error}")

    def _question(self, _: str, fields: Mapping[str, str]) -> None:
        self.matcher.question(fields)

    def _judgment(self, file: str, fields: Mapping[str, str]) -> None:
        question = self.matcher.question(fields)
        self.judged.setdefault(file, {})[question.id] = None
        status = _status(fields)
        if status == "graded" and not fields.get("grade") and "question" in fields:
            # Quepid lists queries and documents that nobody has rated yet.
            self.unrated += 1
            return
        grade = _grade(fields.get("grade", "")) if status == "graded" else None
        item = self.matcher.item(fields)
        judge = one_line(fields["judge"]) if fields.get("judge") else self.judge
        made = _time(fields["time"]) if fields.get("time") else self.made
        note, wrong = fields.get("note", ""), _wrong_hops(item, fields.get("wrong_hops", ""))
        judgment = Judgment(question.id, item.id, _role(fields), judge, status, grade, made, note, wrong)
        if (earlier := self.judgments.setdefault(judgment[:4], judgment)).grade != grade:
            raise InputError(f"An earlier line grades the same item {earlier.grade} for this question. Keep one.")

    def _result(self, file: str, fields: Mapping[str, str]) -> None:
        score = _number(fields.get("grade", ""), "score")
        question, item = self.matcher.question(fields), self.matcher.item(fields)
        self.runs.setdefault(file, {}).setdefault(question.id, []).append((score, fields["docid"], item))


def _store(tables: Tables, batch: _Batch) -> Imported:
    questions, sets = batch.matcher.questions, _sets(batch)
    tables.questions.put(questions.values())
    for name, ids in sets.items():
        tables.questions.join_set(name, ids)
    tables.items.put(batch.matcher.items)
    held: dict[tuple[str, ...], str] = {judgment[:4]: judgment.made for judgment in tables.judgments.all()}
    newer = [judgment for key, judgment in batch.judgments.items() if judgment.made >= held.get(key, "")]
    tables.judgments.put(newer)
    runs = [_store_run(tables, batch, file) for file in batch.runs]
    notices = [f"Left out {problem}" for problem in batch.unknown[:_LISTED_PROBLEMS]]
    for count, what in (
        (len(batch.unknown), "Rows left out for an unknown id"),
        (batch.unrated, "Rows with no rating, which added only their question"),
        (len(batch.judgments) - len(newer), "Rows left out because the same judge has a later grade here"),
    ):
        notices += [f"{what}: {count:,}."] if count else []
    return Imported(len(questions), len(newer), list(sets), runs, notices)


def _sets(batch: _Batch) -> dict[str, list[str]]:
    """One for the import; or one for each split of a BEIR folder, so that they can be evaluated apart."""
    if len(batch.judged) > 1:
        return {f"{batch.name}/{Path(file).stem}": list(ids) for file, ids in batch.judged.items()}
    return {} if batch.runs and not batch.judged else {batch.name: list(batch.matcher.questions)}


def _store_run(tables: Tables, batch: _Batch, file: str) -> str:
    name = free_name(tables, batch.name if len(batch.runs) == 1 else Path(file).stem)
    results, kinds = {}, set()
    for question_id, rows in batch.runs[file].items():
        # As trec_eval orders them: by score, then by id, with no regard to the rank.
        ordered = sorted(rows, key=lambda row: row[:2], reverse=True)
        results[question_id] = [(item.id, score) for score, _, item in ordered]
        kinds |= {item.kind for *_, item in rows}
    ranked: Ranked = "facts" if kinds == {"fact"} else "passages"
    tables.runs.put(SavedRun(name, ranked, None, batch.made), results)
    return name


def _advice(batch: _Batch) -> str:
    if batch.problems:
        return "Correct these lines and import again."
    if all("No question" in problem for problem in batch.unknown):
        return "Import the questions first or with it (--questions), or skip unknown ids (--skip-unknown)."
    return "Add the documents to the library first, correct these lines, or skip unknown ids (--skip-unknown)."


def _number(text: str, what: str) -> float:
    try:
        number = float(text.replace(",", ".").replace("−", "-").replace("_", " "))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise InputError(f"The {what} {text!r} is not a number." if text else f"The {what} is missing.")
    return number


def _grade(text: str) -> int:
    grade = _number(text, "grade")
    if not grade.is_integer() or not _LOWEST_GRADE <= grade <= _HIGHEST_GRADE:
        raise InputError(f"The grade {text!r} is not a whole number from 0 to 3 (or TREC's -2 to 4). Rescale it.")
    return int(grade)


def _status(fields: Mapping[str, str]) -> Status:
    """A rating that was typed into the row of a skip makes it a grade."""
    status = fields.get("status", "").lower()
    return cast(Status, status) if status in get_args(Status) and not fields.get("grade") else "graded"


def _role(fields: Mapping[str, str]) -> Role:
    if (role := _ROLES.get(fields.get("role", "").lower())) is None:
        raise InputError(f"The role {fields['role']!r} is not person, {MODEL_LABELLED} or settled.")
    return role


def _time(text: str) -> str:
    try:
        return timestamp(datetime.fromisoformat(text))
    except (ValueError, OverflowError) as error:
        raise InputError(f"The time {text!r} is not like 2026-03-31T14:05:00Z. Write it so, or empty it.") from error


def _wrong_hops(item: Item, cell: str) -> str:
    if not cell:
        return ""
    keys = {str(number): key for number, key in enumerate(hop_keys(item), 1)}
    if not (numbers := set(cell.replace(",", " ").split())) <= keys.keys():
        raise InputError(f"The wrong hops {cell!r} are not among this item's {len(keys)}.")
    return " ".join(key for number, key in keys.items() if number in numbers)
