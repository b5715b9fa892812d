"""Any file of questions, judgments or a run, as rows with named fields and their line numbers."""

import io
import json
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from retrieval.errors import InputError
from retrieval.ingest.readers.decoding import clean_text, decode_lines
from retrieval.ingest.readers.file import File
from retrieval.ingest.readers.tables import Row, read_rows
from retrieval.text.spreadsheet import unguarded

_HEADINGS = {
    "question_id": "questionid queryid qid topicid topic",
    "question": "question query querytext questiontext queries questions",
    "need": "need informationneed narrative description",
    "docid": "docid corpusid documentid docno passageid itemid doc document",
    "grade": "rating grade relevance rel label judgment judgement score",
    "rank": "rank",
    "judge": "judge rater assessor",
    "note": "note notes explanation comment",
    "role": "role",
    "status": "status",
    "time": "time",
    "wrong_hops": "wronghops",
    "text": "text",
    "anchor": "anchor",
    "id": "id",
}
_TREC_COLUMNS = {
    3: ("question_id", "docid", "grade"),
    4: ("question_id", "iteration", "docid", "grade"),
    6: ("question_id", "iteration", "docid", "rank", "grade", "tag"),
}
_ITERATION = re.compile(r"Q?\d+(\.\d+)?", re.IGNORECASE)
_NO_RECORD = re.compile(r"\s*(```|#|//|$)")
_JSON_START = re.compile(r'\s*(\{|\[\s*[{"])')
_MAX_TITLE_ROWS = 10


class Line(NamedTuple):
    """A row that cannot be read has a `problem` and no fields. A run's score is its "grade"."""

    number: int
    fields: dict[str, str]
    problem: str = ""


class Sheet(NamedTuple):
    name: str
    holds: Literal["questions", "judgments", "run"]
    lines: list[Line]


def read_sheet(name: str, data: bytes, *, of_questions: bool = False) -> Sheet:
    """Known by what it holds, whatever its suffix. Only `of_questions` can be a bare list, one to a line."""
    if name.lower().endswith(".xlsx"):
        rows = _workbook_rows(name, data)
        texts = dict[int, str]()
    else:
        raw = decode_lines(data, name)
        said = [(number, line) for number, line in enumerate(raw, 1) if not _NO_RECORD.match(line)]
        if _JSON_START.match("".join(line for _, line in said[:2])):
            return Sheet(name, "questions", list(_json_questions(said)))
        text = clean_text("\n".join(raw))
        rows, texts = read_rows(text), dict(enumerate(text.split("\n"), 1))
    if not rows:
        raise InputError(f"{name} is empty. Check that it was saved completely.")
    for position, (_, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
        if columns := _question_columns(cells) if of_questions else _header_columns(cells):
            return _headed(name, columns, rows[position:], texts)
    if of_questions:
        return Sheet(name, "questions", [_bare_question(number, cells, texts) for number, cells in rows])
    return _trec(name, [(number, cells) for number, cells in rows if not cells[0].startswith("#")] or rows, texts)


def _header_columns(cells: Sequence[str]) -> list[str] | None:
    """The field of each cell, if this is a header. One of TREC's may be spaced as its lines are."""
    columns = _fields(cells)
    if not {"docid", "grade"} & set(columns):
        words = " ".join(cells).split()
        spaced = _fields(words) if len(words) in _TREC_COLUMNS and words[0] != "#" else []
        return spaced if {"docid", "grade"} <= set(spaced) else _question_columns(cells)
    return columns if {"question", "question_id"} & set(columns) else None


def _question_columns(cells: Sequence[str]) -> list[str] | None:
    columns, spare = _fields(cells), {"id": "question_id", "text": "question"}
    columns = [spare[field] if field in spare and spare[field] not in columns else field for field in columns]
    wanted = [field if field in ("question_id", "question", "need") else "" for field in columns]
    return wanted if "question" in wanted else None


def _fields(cells: Sequence[str]) -> list[str]:
    """Each field takes the column with its earliest heading, so a "rating" goes before a "score"."""
    words = [re.sub(r"[\W_]", "", cell.lower()) for cell in cells]
    columns = [""] * len(words)
    for field, headings in _HEADINGS.items():
        if found := next((heading for heading in headings.split() if heading in words), None):
            columns[words.index(found)] = field
    return columns


def _headed(name: str, columns: list[str], rows: list[Row], texts: dict[int, str]) -> Sheet:
    """The header is the first row. It comes again where two files were joined."""
    header = rows[0][1]
    if ("docid" in columns) != ("grade" in columns):
        lacking = "rating" if "docid" in columns else "docid"
        raise InputError(f"{name} has no column called {lacking}. Judgments need the columns query, docid and rating.")
    lines = []
    for number, cells in (row for row in rows if row[1] != header):
        if len(columns) > len(header):
            cells = " ".join(cells).split()
        elif len(columns) == 1 and len(cells) > 1 and texts:
            # The commas of a single column belong to its questions.
            cells = [texts[number].strip()]
        if any(cells[len(columns) :]):
            lines.append(Line(number, {}, "It has more cells than the header. Put quotes around text with commas."))
        else:
            lines.append(Line(number, {f: unguarded(cell) for f, cell in zip(columns, cells, strict=False) if f}))
    if "docid" not in columns:
        return Sheet(name, "questions", lines)
    is_run = "rank" in columns and "question" not in columns
    return Sheet(name, "run" if is_run else "judgments", lines)


def _trec(name: str, rows: list[Row], texts: dict[int, str]) -> Sheet:
    split = [(number, _trec_cells(cells, texts.get(number, ""))) for number, cells in rows]
    widths = Counter(len(cells) for _, cells in split if len(cells) in _TREC_COLUMNS)
    if widths.total() < len(split) / 2:
        raise InputError(
            f"{name}, line {next(number for number, cells in split if len(cells) not in _TREC_COLUMNS)}: this is "
            "not a line of TREC qrels or of a run, and no header names the columns query, docid and rating."
        )
    columns = _TREC_COLUMNS[widths.most_common(1)[0][0]]
    lines = [
        Line(number, dict(zip(columns, cells, strict=True)))
        if len(cells) == len(columns)
        else Line(number, {}, f"It has {len(cells)} columns, where the others have {len(columns)}.")
        for number, cells in split
    ]
    return Sheet(name, "run" if "rank" in columns else "judgments", lines)


def _trec_cells(cells: list[str], text: str) -> list[str]:
    """TREC separates by any white space; a spreadsheet, by its own delimiter."""
    words, filled = text.split(), [cell for cell in cells if cell]
    if len(words) in (4, 6) and _ITERATION.fullmatch(words[1]):
        return words
    return filled if len(filled) > 1 else " ".join(filled).split()


def _bare_question(number: int, cells: list[str], texts: dict[int, str]) -> Line:
    """An id and a tab may come first, as in TREC's and MS MARCO's topic files."""
    if texts and len(cells) > 1:
        cells = [cell.strip() for cell in texts[number].split("\t")]
    cells = [cell for cell in cells if cell]
    has_id = len(cells) > 1 and " " not in cells[0]
    return Line(number, dict(zip(("question_id", "question", "need")[not has_id :], cells, strict=False)))


def _json_questions(lines: Sequence[tuple[int, str]]) -> Iterator[Line]:
    """One to a line; or one array, whose questions are then numbered by their place in it."""
    if lines[0][1].lstrip().startswith("["):
        lines = [(lines[0][0], "\n".join(line for _, line in lines))]
    for number, line in lines:
        try:
            parsed = json.loads(line.rstrip(", "))
        except ValueError as error:
            yield Line(number, {}, f"This is not JSON ({error}).")
        else:
            records = enumerate(parsed, 1) if isinstance(parsed, list) else [(number, parsed)]
            yield from (_json_question(place, record) for place, record in records)


def _json_question(number: int, record: object) -> Line:
    named = record if isinstance(record, dict) else {"text": record}
    if {"docid", "grade"} <= set(_fields(list(named))):
        return Line(number, {}, "This is a judgment, and JSON is read as questions. Use qrels or CSV.")
    values = zip(_question_columns(list(named)) or (), named.values(), strict=False)
    fields = {f: clean_text(str(value)).strip() for f, value in values if f and isinstance(value, str | int)}
    if not fields.get("question"):
        return Line(number, {}, 'A question needs a "text", and may have an "_id" and a "need".')
    return Line(number, fields)


def _workbook_rows(name: str, data: bytes) -> list[Row]:
    import openpyxl

    try:
        File(name, "xlsx", data).archive()
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True).active
            sheet.reset_dimensions()
            rows = [["" if cell is None else str(cell).strip() for cell in row] for row in sheet.values]
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError, OSError) as error:
        raise InputError(f"{name} cannot be read as a workbook ({error}). Save it again, or as CSV.") from error
    return [(number, cells) for number, cells in enumerate(rows, 1) if any(cells)]
