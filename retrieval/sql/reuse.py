"""Earlier results, kept beside the index so that every process can reuse them."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from retrieval.records.base import stable_id
from retrieval.records.grounding import Grounding
from retrieval.sql.database import Database
from retrieval.sql.values import exact_matches
from retrieval.sql.words import Part, quoted_texts, read_words
from retrieval.stores.databases.folder import write_whole

_KEPT = 500
_COURTESY = re.compile(r"^(?i:please,? |(?:can|could|would) you (?:please )?)|,? please(?=\W*$)|(?<= )the ")
_END = re.compile(r"[\s?.!]+$")


def result_file(database: Database, parts: Sequence[Part], models: Sequence[str]) -> Path:
    """Two questions share a file only if they differ in nothing but case, courtesy, "the" and closing punctuation.

    No measure of similarity is used: by any of them, "over 200" is nearly "over 300", and "has" nearly "has no".
    Even those differences count where they change a code ("IT"), a quotation or the values that are named.
    """
    wordings = [repr((part.origin, _wording(part.text), quoted_texts(part.text))) for part in parts]
    named = sorted(exact_matches(database, read_words(parts)))
    return database.folder.results / f"{stable_id(database.build, *models, *wordings, repr(named))}.json"


def recalled(file: Path) -> Grounding | None:
    try:
        return Grounding.model_validate_json(file.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def remember(file: Path, grounding: Grounding) -> None:
    write_whole(file, grounding.model_dump_json().encode())
    files = list(file.parent.iterdir())
    # Another process may be clearing them too.
    with suppress(FileNotFoundError):
        for old in sorted(files, key=lambda path: path.stat().st_mtime)[: _KEPT // 2] if len(files) > _KEPT else ():
            old.unlink()


def _wording(text: str) -> str:
    words = _END.sub("", _COURTESY.sub("", text)).split()
    return " ".join(word if word.isupper() else word.casefold() for word in words)
