"""The databases that are known by name, as the app uses them."""

from collections.abc import Sequence

from retrieval.records.base import Progress
from retrieval.records.grounding import Grounding
from retrieval.settings import Settings
from retrieval.sql import sources
from retrieval.sql.asked import parts_of
from retrieval.sql.database import Database, open_database
from retrieval.sql.examples import made_up_questions
from retrieval.sql.grounding import ground_in
from retrieval.sql.sample import sample_database_questions

__all__ = ["Database", "Databases"]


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
        return sample_database_questions() if self.is_sample(name) else made_up_questions(database)
