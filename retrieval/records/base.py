"""What every record shares."""

import hashlib
import unicodedata
from collections.abc import Callable

from pydantic import BaseModel, ConfigDict

# Called with the name of a stage, the steps done and the steps in all.
Progress = Callable[[str, int, int], None]


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def stable_id(*parts: str) -> str:
    """An id that depends on its parts alone, and is safe in any query language."""
    joined = "\x1f".join(parts).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(joined, digest_size=8).hexdigest()


def valid_text(text: str) -> str:
    """Text that every store and model accepts. Lone surrogates are bytes that the locale could not decode."""
    try:
        encoded = text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        encoded = text.encode("utf-8", "replace")
    return encoded.decode("utf-8", "replace").replace("\0", " ")


def composed_text(text: str) -> str:
    """What a user typed, with accents composed as they are in documents."""
    return unicodedata.normalize("NFC", valid_text(text))


def one_line(text: str) -> str:
    """A typed name or question, with single spaces."""
    return " ".join(composed_text(text).split())


def no_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` of a caller that does not watch."""
