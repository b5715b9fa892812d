"""Language data, kept in `english/` apart from the code that uses it."""

from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).with_name("english")


@cache
def word_groups(name: str) -> tuple[tuple[str, ...], ...]:
    """The words of each line of `english/<name>.txt`. An underscore stands for a space, and `#` opens a comment."""
    lines = (_FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines()
    groups = (line.partition("#")[0].split() for line in lines)
    return tuple(tuple(word.replace("_", " ") for word in group) for group in groups if group)


@cache
def word_set(name: str) -> frozenset[str]:
    return frozenset(word for group in word_groups(name) for word in group)
