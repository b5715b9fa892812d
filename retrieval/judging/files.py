"""The files of an import, whatever their format, as rows with named fields and line numbers."""

import io
import json
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import ValidationError

from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line, clean_text, decode, split_lines
from retrieval.readers.delimited import Row, read_rows
from retrieval.readers.file import File, load_file
from retrieval.readers.jsonl import NOT_A_RECORD
from retrieval.records.base import one_line
from retrieval.records.exchange import KEY_FILE, NEED_MARK, ExportKey
from retrieval.text.spreadsheet import unguarded
from retrieval.text.words import has_digit, letter_runs

# The files of a BEIR folder, and those that Hoplight's other exports put in a ZIP.
_MEMBER = re.compile(
    r"queries\.jsonl|key\.json|(quepid|judgments)\.csv|run\.txt|qrels(/(?!\.|~\$)[^/]+)?\.(tsv|txt|csv)"
)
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
    "sets": "questionsets",
    "id": "id",
}
_TREC_COLUMNS = {
    3: ("question_id", "docid", "grade"),
    4: ("question_id", "iteration", "docid", "grade"),
    6: ("question_id", "iteration", "docid", "rank", "grade", "tag"),
}
_ITERATION = re.compile(r"Q?\d+(\.\d+)?", re.IGNORECASE)
_JSON_START = re.compile(r'\s*(\{|\[\s*[{"])')
_MAX_TITLE_ROWS = 10
_QUESTION_FIELDS = ("question_id", "question", "need")
_NAMES_QUESTIONS = frozenset(("question", "questions", "query", "queries"))
_SPREADSHEETS = (".csv", ".tsv", ".xlsx")
# Breaks inside a cell, such as Word's vertical tab, which `clean_text` would turn into the end of a row.
_SOFT_BREAK = re.compile("([\x0b\x0c\x85\u2028\u2029])")


class ImportRow(NamedTuple):
    """A row that cannot be read has a `problem` and no fields. A run's score is its "grade"."""

    number: int
    fields: dict[str, str]
    problem: str = ""


class ImportFile(NamedTuple):
    name: str
    holds: Literal["questions", "judgments", "run"]
    rows: list[ImportRow]
    notices: tuple[str, ...] = ()


class ImportSource(NamedTuple):
    """`name` is given to its question set, its run, and the judge of grades that name none."""

    name: str
    files: list[ImportFile]
    key: ExportKey | None = None


def source_at(path: Path | None, questions: Path | None = None) -> ImportSource:
    """A BEIR qrels file brings the `queries.jsonl` of its folder, and any export the key that lies beside it."""
    listed = [read_file(questions.name, _bytes(questions), of_questions=True)] if questions else []
    if path is None:
        return ImportSource(Path(listed[0].name).stem, listed)
    path = path.expanduser().absolute()
    if path.is_dir():
        folder, found = path, sorted((*path.glob("*"), *path.glob("*/*")))
        if not (paths := [file for file in found if _MEMBER.fullmatch(file.relative_to(path).as_posix())]):
            raise InputError(f"{path} has no queries.jsonl and no qrels folder. Give a BEIR folder, or a file.")
    elif path.parent.name == "qrels" and (path.parents[1] / "queries.jsonl").is_file() and not listed:
        folder = path.parents[1]
        paths = [folder / "queries.jsonl", path, *folder.glob(KEY_FILE)]
    else:
        folder, paths = None, [path, *filter(Path.is_file, [key_beside(path)])]
    named = {file.relative_to(folder or path.parent).as_posix(): _bytes(file) for file in paths}
    source = source_of(named, folder.resolve().name if folder else "")
    return source._replace(files=[*listed, *source.files])


def key_beside(path: Path) -> Path:
    return path.with_name(f"{path.name}.{KEY_FILE}")


def source_of(files: Mapping[str, bytes], name: str = "") -> ImportSource:
    """From bytes by file name. Unless it has a name, it takes that of its first file of judgments."""
    read, key = list[ImportFile](), None
    for file, data in files.items():
        if file.lower().endswith(".zip"):
            source = source_of(_unpacked(file, data), Path(file).stem)
            read, key, name = read + source.files, source.key or key, name or source.name
        elif file.endswith(KEY_FILE):
            key = _key(file, data)
        elif file == "corpus.jsonl":
            raise InputError(f"{file} holds documents. Add it to the library, and import the questions and qrels here.")
        else:
            read.append(read_file(one_line(file), data))
    if not read:
        raise InputError("A key says only what an export's ids stand for. Import it together with that export.")
    naming = next((file for file in read if file.holds != "questions"), read[0])
    return ImportSource((key and key.name) or one_line(name) or Path(naming.name).stem, read, key)


def questions_of(typed: str, files: Mapping[str, bytes]) -> ImportSource:
    rows = [
        ImportRow(number, dict(zip(("question", "need"), map(clean_line, line.split(NEED_MARK, 1)), strict=False)))
        for number, line in enumerate(typed.replace("\t", NEED_MARK).split("\n"), 1)
        if clean_line(line.replace(NEED_MARK, " "))
    ]
    if not rows and not files:
        raise InputError("Type a question or choose a file.")
    read = (read_file(one_line(name), data, of_questions=True) for name, data in files.items())
    return ImportSource("", [ImportFile("Typed questions", "questions", rows), *read])


def read_file(name: str, data: bytes, *, of_questions: bool = False) -> ImportFile:
    """Known by what it holds, whatever its suffix. Only `of_questions` can be a bare list, one to a line."""
    if name.lower().endswith(".xlsx"):
        return _of_rows(name, _workbook_rows(name, data), {}, of_questions=of_questions)
    decoded, guesses = decode(data, name)
    raw = split_lines(decoded)
    said = [(number, line) for number, line in enumerate(raw, 1) if not NOT_A_RECORD.match(line)]
    if _JSON_START.match("".join(line for _, line in said[:2])):
        file = ImportFile(name, "questions", list(_json_questions(said)))
    else:
        pieces = _SOFT_BREAK.split("\n".join(raw))
        text = "".join(piece if place % 2 else clean_text(piece) for place, piece in enumerate(pieces))
        file = _of_rows(name, read_rows(text), dict(enumerate(text.split("\n"), 1)), of_questions=of_questions)
    return file._replace(notices=(*file.notices, *(f"{name}: {guess}" for guess in guesses)))


def _of_rows(name: str, rows: list[Row], texts: dict[int, str], *, of_questions: bool) -> ImportFile:
    """`texts` has the lines of a text file, by number."""
    if not rows:
        raise InputError(f"{name} is empty. Check that it was saved completely.")
    for position, (_, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
        if columns := _question_columns(cells) if of_questions else _header_columns(cells):
            return _headed(name, columns, rows[position:], texts)
    if of_questions:
        return _unheaded_questions(name, rows, texts)
    return _trec(name, [(number, cells) for number, cells in rows if not cells[0].startswith("#")] or rows, texts)


def _bytes(path: Path) -> bytes:
    return load_file(path.expanduser(), str(path), path.suffix, None).data


def _unpacked(name: str, data: bytes) -> dict[str, bytes]:
    try:
        archive = File(name, "zip", data).archive()
        members = [m for m in sorted(archive.namelist()) if any(map(_MEMBER.fullmatch, (m, m.partition("/")[2])))]
        files = {member: archive.read(member) for member in members if "__MACOSX" not in member}
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"{name} cannot be unpacked ({error}). Unpack it and import its files.") from error
    if not files:
        raise InputError(
            f"{name} is neither a BEIR folder nor an export of Hoplight's. Unpack it and import its files."
        )
    return files


def _key(name: str, data: bytes) -> ExportKey:
    try:
        return ExportKey.model_validate_json(data)
    except ValidationError as error:
        raise InputError(
            f"{name} is damaged, or is no key that Hoplight made. Export again, or leave it out."
        ) from error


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
    wanted = [field if field in _QUESTION_FIELDS else "" for field in columns]
    return wanted if "question" in wanted else None


def _fields(cells: Sequence[str]) -> list[str]:
    """Each field takes the column with its earliest heading, so a "rating" goes before a "score"."""
    words = ["".join(filter(str.isalnum, cell.lower())) for cell in cells]
    columns = [""] * len(words)
    for field, headings in _HEADINGS.items():
        if found := next((heading for heading in headings.split() if heading in words), None):
            columns[words.index(found)] = field
    return columns


def _headed(name: str, columns: list[str], rows: list[Row], texts: dict[int, str]) -> ImportFile:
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
            lines.append(
                ImportRow(number, {}, "It has more cells than the header. Put quotes around text with commas.")
            )
        else:
            lines.append(ImportRow(number, {f: unguarded(cell) for f, cell in zip(columns, cells, strict=False) if f}))
    if "docid" not in columns:
        return ImportFile(name, "questions", lines)
    is_run = "rank" in columns and "question" not in columns
    return ImportFile(name, "run" if is_run else "judgments", lines)


def _trec(name: str, rows: list[Row], texts: dict[int, str]) -> ImportFile:
    split = [(number, _trec_cells(cells, texts.get(number, ""))) for number, cells in rows]
    widths = Counter(len(cells) for _, cells in split if len(cells) in _TREC_COLUMNS)
    if widths.total() < len(split) / 2:
        raise InputError(
            f"{name}, line {next(number for number, cells in split if len(cells) not in _TREC_COLUMNS)}: this is "
            "not a line of TREC qrels or of a run, and no header names the columns query, docid and rating."
        )
    columns = _TREC_COLUMNS[widths.most_common(1)[0][0]]
    lines = [
        ImportRow(number, dict(zip(columns, cells, strict=True)))
        if len(cells) == len(columns)
        else ImportRow(number, {}, f"It has {len(cells)} columns, where the others have {len(columns)}.")
        for number, cells in split
    ]
    return ImportFile(name, "run" if "rank" in columns else "judgments", lines)


def _trec_cells(cells: list[str], text: str) -> list[str]:
    """TREC separates by any white space; a spreadsheet, by its own delimiter."""
    words, filled = text.split(), [cell for cell in cells if cell]
    if len(words) in (4, 6) and _ITERATION.fullmatch(words[1]):
        return words
    return filled if len(filled) > 1 else " ".join(filled).split()


def _unheaded_questions(name: str, rows: list[Row], texts: dict[int, str]) -> ImportFile:
    """A list, whose commas belong to its questions; or a table that has no column called question."""
    (number, first), widths = rows[0], {len(cells) for _, cells in rows}
    line = texts.get(number, "\t")
    is_table = len(first) > 1 and len(rows) > 1 and len(widths) == 1 and ("\t" in line or ", " not in line)
    if is_table or name.lower().endswith(_SPREADSHEETS):
        if (column := _likely_question_column(rows)) is not None:
            columns = [
                "question" if n == column else field * (field == "need") for n, field in enumerate(_fields(first))
            ]
            notice = f"{name} has no column called question, so “{first[column]}” was taken for it."
            return _headed(name, columns, rows, texts)._replace(notices=(notice,))
        numbered = [_is_id(cells[0]) and has_digit(cells[0]) for _, cells in rows]
        is_header = any(_fields(first)) or (len(rows) > 1 and not numbered[0] and all(numbered[1:]))
        if is_header or (is_table and "\t" not in line and not all(numbered)):
            raise InputError(
                f"{name} has no column called question: its first row is “{', '.join(first)}”. "
                "Put the heading question above the questions."
            )
    listed = []
    for number, cells in rows:
        if texts and len(cells) > 1 and not is_table:
            cells = texts[number].split("\t")
        cells = [cell.strip() for cell in cells if cell.strip()]
        # An id may come first, as in TREC's and MS MARCO's topic files.
        fields = _QUESTION_FIELDS if len(cells) > 1 and _is_id(cells[0]) else _QUESTION_FIELDS[1:]
        listed.append(ImportRow(number, dict(zip(fields, cells, strict=False))))
    return ImportFile(name, "questions", listed)


def _likely_question_column(rows: list[Row]) -> int | None:
    """Of those with a heading such as "Question asked", the one with the most words below it."""
    words = {
        column: sum(cells[column].count(" ") for _, cells in rows[1:] if column < len(cells))
        for column, heading in enumerate(rows[0][1])
        if not _NAMES_QUESTIONS.isdisjoint(letter_runs(heading.lower()))
        and heading.count(" ") < 3
        and not heading.endswith("?")
    }
    return max(words, key=words.__getitem__) if any(words.values()) else None


def _is_id(cell: str) -> bool:
    return " " not in cell and not cell.endswith("?")


def _json_questions(lines: Sequence[tuple[int, str]]) -> Iterator[ImportRow]:
    """One to a line; or one array, whose questions are then numbered by their place in it."""
    if lines[0][1].lstrip().startswith("["):
        lines = [(lines[0][0], "\n".join(line for _, line in lines))]
    for number, line in lines:
        try:
            parsed = json.loads(line.rstrip(", "))
        except ValueError as error:
            yield ImportRow(number, {}, f"This is not JSON ({error}).")
        else:
            records = enumerate(parsed, 1) if isinstance(parsed, list) else [(number, parsed)]
            yield from (_json_question(place, record) for place, record in records)


def _json_question(number: int, record: object) -> ImportRow:
    named = record if isinstance(record, dict) else {"text": record}
    if {"docid", "grade"} <= set(_fields(list(named))):
        return ImportRow(number, {}, "This is a judgment, and JSON is read as questions. Use qrels or CSV.")
    values = zip(_question_columns(list(named)) or (), named.values(), strict=False)
    fields = {f: clean_text(str(value)).strip() for f, value in values if f and isinstance(value, str | int)}
    if not fields.get("question"):
        return ImportRow(number, {}, 'A question needs a "text", and may have an "_id" and a "need".')
    return ImportRow(number, fields)


def _workbook_rows(name: str, data: bytes) -> list[Row]:
    """With values as stored. The reader of documents gives them as shown, which rounds grades and ids."""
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
