"""Importing questions, judgments and runs: every row is checked, then all are stored at once or none is."""

import json
import math
import re
from collections.abc import Mapping
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Literal, cast, get_args

from retrieval.errors import InputError
from retrieval.index.context import checked_query
from retrieval.judging.exporting import MODEL_LABELLED, public_id, token
from retrieval.judging.files import ImportFile, ImportRow, ImportSource
from retrieval.judging.grades import checked_name, question_named
from retrieval.judging.items import Locator, by_external_id, document_item, load_items
from retrieval.judging.merging import Incoming, merged
from retrieval.judging.runs import free_name
from retrieval.records.base import one_line, valid_text
from retrieval.records.exchange import LISTED_PROBLEMS, ExportKey, Imported, OnConflict, RowsError
from retrieval.records.grading import ItemLocation
from retrieval.records.judging import (
    Item,
    JudgedQuestion,
    JudgeRole,
    Judgment,
    JudgmentStatus,
    Ranked,
    SavedRun,
    judge_key,
    now,
    timestamp,
)
from retrieval.stores.catalog import Catalog
from retrieval.stores.tables import Tables

# Beside 0 to 3, TREC's tracks use -2 for spam and 4 for the one right page.
_LOWEST_GRADE, _HIGHEST_GRADE = -2, 4
_ROLES: dict[str, JudgeRole] = {"": "person", MODEL_LABELLED: "model", **{role: role for role in get_args(JudgeRole)}}
# What a spreadsheet makes of an id that looks like a number.
_NUMBER = re.compile(r"[\d.,]+(E[+-]?\d+)?", re.IGNORECASE)


class UnknownIdError(InputError):
    """A row names something that the library does not have."""

    def __init__(self, lacking: Literal["questions", "documents"], message: str) -> None:
        super().__init__(message)
        self.lacking = lacking


def import_source(
    catalog: Catalog,
    source: ImportSource,
    name: str | None,
    judge: str | None,
    *,
    skip_unknown: bool,
    on_conflict: OnConflict,
) -> Imported:
    """With `skip_unknown`, rows with an id that the library lacks are left out."""
    with catalog.snapshot() as tables:
        batch = _Batch(tables, source, name, judge)
        if batch.problems or (batch.unknown and not skip_unknown):
            raise RowsError(batch.problems + batch.unknown, _advice(batch))
        if not batch.matcher.questions:
            raise InputError("There are no rows to import. Check that the file was saved completely.")
        locator = Locator(tables)
        batch.places = {id_: locator.place(item) for id_, item in batch.matcher.items.items()}
    with catalog.writing() as tables:
        return _store(tables, batch, on_conflict)


class _Batch:
    """The checked rows of a source. A judgment's key is its first four fields, with the judge's name folded."""

    def __init__(self, tables: Tables, source: ImportSource, name: str | None, judge: str | None) -> None:
        self.key, self.is_named = source.key, bool(name)
        self.name = checked_name(name or source.name, "question set")
        self.given_judge = checked_name(judge, "judge") if judge else None
        self.judge = (source.key and source.key.name) or self.name
        self.matcher, self.made = _Matcher(tables, source.key), now()
        self.judgments: dict[tuple[str, ...], Judgment] = {}
        self.places: dict[str, ItemLocation] = {}
        # The docid of each judgment that names no judge.
        self.anonymous: dict[tuple[str, ...], str] = {}
        # Question ids: by the set that their rows name, and by the file that judges them.
        self.sets: dict[str, dict[str, None]] | None = None
        self.judged: dict[str, dict[str, None]] = {}
        # By file, each question's results as score, docid and item.
        self.runs: dict[str, dict[str, list[tuple[float, str, Item]]]] = {}
        self.problems: list[str] = []
        self.unknown: list[str] = []
        self.lacking: set[str] = set()
        self.notices = [notice for file in source.files for notice in file.notices]
        self.listed = self.unrated = 0
        if self.key:
            fields = ({"question_id": id_, "question": text, "need": need} for id_, text, need in self.key.questions)
            self._read(ImportFile("The key's questions", "questions", [*map(ImportRow, count(1), fields)]))
            self.sets = {name: dict.fromkeys(ids) for name, ids in self.key.sets.items()}
        for file in sorted(source.files, key=lambda file: file.holds != "questions"):
            self._read(file)

    def _read(self, file: ImportFile) -> None:
        for number, fields, problem in file.rows:
            try:
                if problem:
                    raise InputError(problem)
                question = self.matcher.question(fields)
                if file.holds == "judgments":
                    self._judgment(file.name, question, fields)
                elif file.holds == "run":
                    result = (_number(fields.get("grade", ""), "score"), fields["docid"], self.matcher.item(fields))
                    self.runs.setdefault(file.name, {}).setdefault(question.id, []).append(result)
                else:
                    self.listed += 1
            except UnknownIdError as error:
                self.unknown.append(f"{file.name}, line {number}: {error}")
                self.lacking.add(error.lacking)
            except InputError as error:
                self.problems.append(f"{file.name}, line {number}: {error}")

    def _judgment(self, file: str, question: JudgedQuestion, fields: Mapping[str, str]) -> None:
        self.judged.setdefault(file, {})[question.id] = None
        if "sets" in fields:
            self.sets = self.sets or {}
            for name in filter(None, map(one_line, fields["sets"].split("\n"))):
                self.sets.setdefault(name, {})[question.id] = None
        status = _status(fields)
        if status == "graded" and not fields.get("grade") and "question" in fields:
            # Quepid lists queries and documents that nobody has rated yet.
            self.unrated += 1
            return
        grade = _grade(fields.get("grade", "")) if status == "graded" else None
        item, role = self.matcher.item(fields), _role(fields)
        if self.key and fields["docid"] in self.key.model_labelled.get(question.id, ()):
            role = "model"
        judge = one_line(fields["judge"]) if fields.get("judge") else self.judge
        made = _time(fields["time"]) if fields.get("time") else self.made
        note, wrong = fields.get("note", ""), _wrong_hops(item, fields.get("wrong_hops", ""))
        judgment = Judgment(question.id, item.id, role, judge, status, grade, made, note, wrong)
        earlier = self.judgments.setdefault(key := (*judgment[:3], judge_key(judge)), judgment)
        if earlier.made == made and earlier.grade != grade:
            raise InputError(f"An earlier line grades the same item {earlier.grade} for this question. Keep one.")
        if earlier.made < made:
            self.judgments[key] = judgment
        if not fields.get("judge"):
            self.anonymous[key] = fields["docid"]


class _Matcher:
    """Finds a row's question and item in the library, or else in the export's key. A row that fails raises."""

    def __init__(self, tables: Tables, key: ExportKey | None) -> None:
        self._tables = tables
        self._keyed = key.items if key else {}
        self._known = {token(id_): question for id_, question in tables.questions.all().items()}
        self._by_text: dict[str, JudgedQuestion] = {}
        self._outside = {token(id_): documents[0] for id_, documents in by_external_id(tables).items()}
        self._items: dict[tuple[str, str], Item | None] = {}
        # By id, all that the rows have named so far.
        self.questions: dict[str, JudgedQuestion] = {}

    @property
    def items(self) -> dict[str, Item]:
        return {item.id: item for item in self._items.values() if item}

    def question(self, fields: Mapping[str, str]) -> JudgedQuestion:
        id_, text = fields.get("question_id", ""), fields.get("question", "")
        if not text:
            question = self._with_id(id_)
        elif id_:
            question = self._with_id_and_text(one_line(id_), checked_query(text))
        else:
            question = self._with_text(text)
        if need := fields.get("need"):
            question = question._replace(need=valid_text(need))
        elif question.id in self.questions:
            return self.questions[question.id]
        self.questions[question.id] = self._known[token(question.id)] = question
        return question

    def item(self, fields: Mapping[str, str]) -> Item:
        if not (id_ := fields.get("docid", "")):
            raise InputError("The document's id is missing.")
        key = (id_, fields.get("anchor", ""))
        if key not in self._items:
            self._items[key] = (
                _anchored(id_, key[1], fields.get("text", "")) or self._in_library(id_) or self._keyed.get(id_)
            )
        if (item := self._items[key]) is None:
            raise UnknownIdError("documents", f"No document or passage in the library has the id {id_!r}.")
        return item

    def _with_id(self, id_: str) -> JudgedQuestion:
        if not id_:
            raise InputError("The question is missing.")
        if (question := self._known.get(token(id_))) is None:
            raise UnknownIdError("questions", f"No question has the id {id_!r}.")
        return question

    def _with_id_and_text(self, id_: str, text: str) -> JudgedQuestion:
        question = self._known.get(token(id_), JudgedQuestion(id_, text))
        if question.text.casefold() != text.casefold():
            raise InputError(f"The id {id_!r} belongs to another question, “{question.text}”. Give this one a new id.")
        self._by_text.setdefault(text.casefold(), question)
        return question

    def _with_text(self, text: str) -> JudgedQuestion:
        """A column called "query" holds ids in some files."""
        key = checked_query(text).casefold()
        if key not in self._by_text:
            self._by_text[key] = self._known.get(token(text)) or question_named(self._tables, text)
        return self._by_text[key]

    def _in_library(self, id_: str) -> Item | None:
        if document := self._outside.get(token(id_)) or self._tables.documents.all().get(id_):
            return document_item(self._tables, document)
        return load_items(self._tables, [id_]).get(id_)


def _store(tables: Tables, batch: _Batch, on_conflict: OnConflict) -> Imported:
    rows = [Incoming(j, batch.places[j.item_id], batch.anonymous.get(key)) for key, j in batch.judgments.items()]
    new, same, kept, is_echo = merged(tables, rows, batch.key, batch.given_judge, on_conflict)
    questions, sets = batch.matcher.questions, _sets(batch, is_echo=is_echo and not new)
    needs = {id_: question.need for id_, question in tables.questions.all().items() if on_conflict != "replace"}
    tables.questions.put(question._replace(need=needs.get(id_) or question.need) for id_, question in questions.items())
    joined = sum(tables.questions.join_set(name, ids) for name, ids in sets.items())
    tables.items.put(batch.matcher.items.values())
    tables.judgments.put(new)
    runs = [_store_run(tables, batch, file) for file in batch.runs]
    if same or kept:
        tables.items.drop_unused()
    grades = [judgment for judgment in new if judgment.grade is not None]
    people = [judgment for judgment in grades if judgment.role != "model"]
    stale = sum(batch.places[judgment.item_id].is_stale for judgment in people)
    counts = (
        (stale, "Grades that are stale, because this library lacks their text"),
        (len(grades) - len(people), "Model-labelled grades, which count only if you ask for them"),
        (
            sum(needs.get(id_, "") not in ("", question.need) for id_, question in questions.items()),
            "Questions that keep what this library says they need",
        ),
        (len(batch.unknown), "Rows left out for an unknown id"),
        (batch.unrated, "Rows with no rating, which added only their question"),
        (kept, "Rows left out because the library's own grade is kept, or is later"),
        (same, "Rows left out because the library already has them"),
        (
            0 if batch.judged or batch.runs else batch.listed - joined,
            "Questions that were repeats, or already in the set",
        ),
    )
    notices = [*batch.notices, *(f"Left out {problem}" for problem in batch.unknown[:LISTED_PROBLEMS])]
    notices += [f"{what}: {number:,}." for number, what in counts if number]
    notices += ["If they are someone's own grades, name that judge and import again."] if is_echo else []
    return Imported(len(questions), joined, len(new), len(grades), len(people) - stale, list(sets), runs, notices)


def _sets(batch: _Batch, *, is_echo: bool) -> dict[str, list[str]]:
    """Those that the export names; or one for each split of a BEIR folder; or else one for the import."""
    questions = batch.matcher.questions
    if batch.sets is not None and not (batch.is_named and batch.judged):
        return {name: [id_ for id_ in ids if id_ in questions] for name, ids in batch.sets.items()}
    if (batch.runs and not batch.judged) or (is_echo and not batch.is_named):
        return {}
    if len(batch.judged) > 1:
        return {f"{batch.name}/{Path(file).stem}": list(ids) for file, ids in batch.judged.items()}
    return {batch.name: list(questions)}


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
    return (
        f"Add the {' and '.join(sorted(batch.lacking))} to the library first, or choose to skip unknown ids. "
        "An export from another Hoplight library needs its key: import the whole ZIP, or the file with its key."
    )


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


def _status(fields: Mapping[str, str]) -> JudgmentStatus:
    """A rating that was typed into the row of a skip makes it a grade."""
    status = fields.get("status", "").lower()
    return cast(JudgmentStatus, status) if status in get_args(JudgmentStatus) and not fields.get("grade") else "graded"


def _role(fields: Mapping[str, str]) -> JudgeRole:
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
    positions = {str(position + 1): position for position in range(len(item.hops))}
    if not (numbers := set(cell.replace(",", " ").split())) <= positions.keys():
        raise InputError(f"The wrong hops {cell!r} are not among this item's {len(positions)}.")
    return item.wrong_keys([positions[number] for number in numbers])


def _anchored(id_: str, anchor: str, text: str) -> Item | None:
    """The item of an exported row, unless its id has since been changed to another."""
    if not anchor:
        return None
    try:
        item = Item.model_validate({**json.loads(anchor), "text": text})
    except (ValueError, TypeError) as error:
        raise InputError("The anchor cell is damaged. Empty it, and the docid is used.") from error
    mangled = _NUMBER.fullmatch(id_) and _NUMBER.fullmatch(public_id(item)) and _is_near(id_, public_id(item))
    return item if id_ == public_id(item) or mangled else None


def _is_near(shown: str, original: str) -> bool:
    """Whether a spreadsheet could show `original` so: without its leading zeros, or in scientific notation."""
    return "e" in shown.lower() or shown == original.lstrip("0")
