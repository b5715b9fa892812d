"""What the Database page shows, as its URL says, and the ways to change that."""

from collections.abc import Mapping

from retrieval.records.base import Record
from ui.state import update

NOTHING_CHOSEN = {"table": None, "path": None}
NOTHING_ASKED = {"q": None, "hint": None, "turns": None, **NOTHING_CHOSEN}
# Table names are users' text, so a dot's id says what it is first.
TABLE = "table:"


class DatabaseView(Record):
    # Only ever looked up among the known names.
    db: str = ""
    q: str = ""
    hint: str = ""
    turns: tuple[str, ...] = ()
    # What is chosen: a table to inspect, and a join path's number.
    table: str = ""
    path: str = ""


def ask(question: str) -> None:
    update(**NOTHING_ASKED | {"q": question})


def choose_database(name: str | None) -> None:
    update(db=name, **NOTHING_ASKED)


def pick(picked: Mapping[str, str]) -> None:
    """A click on the picture. A value's id ends with its table's."""
    if "edge" not in picked:
        update(table=picked.get("node", "").partition(TABLE)[2], path=picked.get("route"))
