"""The databases that are known by name, as the app uses them, with questions to click."""

from collections.abc import Sequence

from retrieval.records.base import Progress
from retrieval.records.grounding import Column, Grounding
from retrieval.settings import Settings
from retrieval.sql import sources
from retrieval.sql.asked import parts_of
from retrieval.sql.database import Database, open_database
from retrieval.sql.grounding import ground_in
from retrieval.sql.words import name_words
from retrieval.text.keys import singular

__all__ = ["Database", "Databases"]
_EXAMPLES = 4
_LONGEST_EXAMPLE = 40


class Databases:
    """A name is only ever looked up among the known ones. It is never taken as a path or a URL."""

    upload_suffixes = sources.UPLOAD_SUFFIXES

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def names(self) -> list[str]:
        return sources.known_names(self.settings)

    def is_sample(self, name: str) -> bool:
        return sources.is_sample(name, self.settings)

    def is_upload(self, name: str) -> bool:
        return sources.is_upload(name, self.settings)

    def add(self, files: Sequence[tuple[str, bytes]]) -> str:
        return sources.add_upload(files, self.settings)

    def delete(self, name: str) -> None:
        sources.delete_upload(name, self.settings)

    def open(self, name: str, progress: Progress) -> Database:
        return open_database(sources.known_source(name, self.settings), self.settings.home, progress)

    def ground(self, name: str, question: str, hint: str, turns: Sequence[str], progress: Progress) -> Grounding:
        source = sources.known_source(name, self.settings)
        return ground_in(source, parts_of(question, hint, turns), self.settings, progress)

    def example_questions(self, name: str, database: Database) -> list[str]:
        return sources.sample_database_questions() if self.is_sample(name) else made_up_questions(database)


def made_up_questions(database: Database) -> list[str]:
    """Across a foreign key where there is one, and otherwise about the largest tables' categories."""
    names, schema = database.names, database.schema
    one = {table: " ".join([*words[:-1], *map(singular, words[-1:])]) or table for table, words in names.tables.items()}
    places = sorted(database.places, key=lambda place: (-place[0].rows, place[1].distinct))
    texts = [(t.name, c, value) for t, c in places if (t.name, c.name) not in names.keys and (value := _example(c))]
    labels = {table: value for table, column, value in texts if (table, column.name) in names.labels}
    across = {
        key.to_table: f"Which {one[key.table]} belongs to the {one[key.to_table]} “{labels[key.to_table]}”?"
        for key in schema.keys
        if key.to_table in labels and key.table != key.to_table and key.table not in names.links
    }
    within = [
        f"Which {one[table]} has the {' '.join(name_words(column.label or column.name))} “{value}”?"
        for table, column, value in texts
    ]
    whole = [f"What is recorded about each {words}?" for words in one.values()]
    return [*list(across.values())[: _EXAMPLES - 1], *within, *whole][:_EXAMPLES]


def _example(column: Column) -> str:
    """A value that reads as words in a sentence, unlike a flag, a date or a paragraph."""
    values = column.examples[:3] if column.texts else ()
    worded = [value for value in values if sum(map(str.isalpha, value)) > 1 and len(value) <= _LONGEST_EXAMPLE]
    return max(worded, key=len, default="")
