"""The files of one import: a single file, several, or a BEIR folder or its ZIP."""

import zipfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from retrieval.errors import InputError
from retrieval.ingest.readers.file import File, load_file
from retrieval.judging.exchange.rows import Sheet, read_sheet
from retrieval.records.judging import one_line

_QUERIES, _QRELS, _CORPUS = "queries.jsonl", "qrels", "corpus.jsonl"


class Source(NamedTuple):
    """`name` is given to its question set, its run, and the judge of grades that name none."""

    name: str
    sheets: list[Sheet]


def source_at(path: Path, questions: Path | None = None) -> Source:
    """A BEIR qrels file brings the `queries.jsonl` of its folder."""
    path = path.expanduser()
    folder = path if path.is_dir() else path.absolute().parent.parent
    if path.is_dir():
        files = sorted(
            file for file in (*path.glob("*"), *path.glob("*/*")) if _is_beir(file.relative_to(path).as_posix())
        )
        if not files:
            raise InputError(f"{path} has no {_QUERIES} and no {_QRELS} folder. Give a BEIR folder, or a file.")
    elif path.absolute().parent.name == _QRELS and (folder / _QUERIES).is_file() and questions is None:
        files = [folder / _QUERIES, path.absolute()]
    else:
        source = source_of({path.name: _bytes(path)})
        return (
            source if questions is None else source._replace(sheets=[*questions_at(questions).sheets, *source.sheets])
        )
    sheets = [read_sheet(file.relative_to(folder).as_posix(), _bytes(file)) for file in files]
    return Source(one_line(folder.resolve().name), [*(questions_at(questions).sheets if questions else ()), *sheets])


def questions_at(path: Path) -> Source:
    return source_of({path.name: _bytes(path.expanduser())}, of_questions=True)


def source_of(files: Mapping[str, bytes], *, of_questions: bool = False) -> Source:
    """From bytes by file name. It is named after its first file of judgments."""
    sheets = []
    for name, data in files.items():
        if name.lower().endswith(".zip"):
            return Source(one_line(Path(name).stem), _archived(name, data))
        if name == _CORPUS:
            raise InputError(f"{name} holds documents. Add it to the library, and import the questions and qrels here.")
        sheets.append(read_sheet(one_line(name), data, of_questions=of_questions))
    naming = next((sheet for sheet in sheets if sheet.holds != "questions"), sheets[0])
    return Source(Path(naming.name).stem, sheets)


def _is_beir(member: str) -> bool:
    path = PurePosixPath(member)
    hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)
    is_qrels = (len(path.parts) == 2 and path.parent.name == _QRELS) or (len(path.parts) == 1 and path.stem == _QRELS)
    return not hidden and (member == _QUERIES or (is_qrels and path.suffix in (".tsv", ".txt", ".csv")))


def _archived(name: str, data: bytes) -> list[Sheet]:
    try:
        archive = File(name, "zip", data).archive()
        members = [m for m in sorted(archive.namelist()) if _is_beir(m) or _is_beir(m.partition("/")[2])]
        sheets = [read_sheet(member, archive.read(member)) for member in members if "__MACOSX" not in member]
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise InputError(f"{name} cannot be unpacked ({error}). Unpack it and import its files.") from error
    if not sheets:
        raise InputError(f"{name} holds no BEIR folder: it has no {_QUERIES} and no {_QRELS} folder.")
    return sheets


def _bytes(path: Path) -> bytes:
    return load_file(path, str(path), path.suffix, None).data
