"""An add, a replace and a remove to interrupt, and what must hold afterwards."""

from itertools import count
from typing import NamedTuple

from retrieval.records.search import SearchOptions
from tests.support import write_book
from tests.upkeep.checks import assert_healthy, texts

KEPT = ["Acme sells anvils to Harbour Mills."]
_serial = count()


class Change(NamedTuple):
    method: str
    arguments: list
    before: dict
    after: dict

    def finish(self, library):
        if texts(library) == self.before:
            getattr(library, self.method)(*self.arguments)
        assert texts(library) == self.after


def add_what_is_kept(library, folder):
    library.add(write_book(folder / "kept.md", "Kept", KEPT[0]))


def changes(folder):
    """Each starts where the one before ends. Their text is new each time, so it has to be embedded."""

    def version(name, city):
        passages = [f"Acme owns {next(_serial)} shops in {city}.", "Zenith Labs supplies Acme."]
        path = write_book(folder / name, "Changing", "# One\n\n{}\n\n# Two\n\n{}".format(*passages))
        return path, {"Kept": KEPT, "Changing": passages}

    (old_path, old), (new_path, new), absent = version("a.md", "Lisbon"), version("b.md", "Oslo"), {"Kept": KEPT}
    return [
        Change("add", [old_path], absent, old),
        Change("replace", ["Changing", new_path], old, new),
        Change("remove", ["Changing"], new, absent),
    ]


def assert_whole(library, change):
    """Gives whether the change happened, and the notices of the first search after it."""
    held = texts(library)
    assert held in (change.before, change.after)
    sentences = {text for passages in held.values() for text in passages}
    # A query of its own, so that no cached result answers it. An added word or number could make it a weak match.
    result = library.search("Acme" + "?" * next(_serial), options=SearchOptions(strategy="semantic"))
    assert {hit.content for hit in result.hits} == sentences
    assert {edge.description for edge in library.graph("Acme").edges} == sentences
    assert_healthy(library)
    return held == change.after, result.notices
