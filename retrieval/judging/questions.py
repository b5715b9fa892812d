"""Questions, and the named sets that they are judged and evaluated in."""

from collections.abc import Iterable

from retrieval.errors import InputError
from retrieval.index.context import checked_query
from retrieval.records.base import stable_id, valid_text
from retrieval.records.judging import Question, one_line
from retrieval.stores.catalog import Catalog
from retrieval.stores.tables import Tables


class Questions:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def sets(self) -> dict[str, int]:
        """How many questions each has, by name."""
        with self._catalog.reading() as tables:
            return tables.questions.set_sizes()

    def all(self, set_name: str | None = None) -> dict[str, Question]:
        """By id: those of one set, or every question that the library knows."""
        with self._catalog.reading() as tables:
            if set_name is None:
                return tables.questions.all()
            if found := tables.questions.in_set(set_name):
                return found
            names = ", ".join(tables.questions.set_sizes()) or "none"
        raise InputError(f"There is no question set called {set_name!r} (sets: {names}).")

    def named(self, text: str) -> Question:
        """The question with this text, which is stored only when something is judged for it."""
        with self._catalog.reading() as tables:
            return question_named(tables, text)

    def add(self, set_name: str, asked: Iterable[tuple[str, str]]) -> list[Question]:
        """Each is a text and a need. A question that is known keeps its judgments, and its need if none is given."""
        set_name = checked_name(set_name, "question set")
        with self._catalog.writing() as tables:
            named = ((question_named(tables, text), valid_text(need).strip()) for text, need in asked)
            questions = [question._replace(need=need or question.need) for question, need in named]
            tables.questions.put(questions)
            tables.questions.join_set(set_name, (question.id for question in questions))
        return questions

    def set_need(self, question: Question, need: str) -> None:
        with self._catalog.writing() as tables:
            tables.questions.put([question._replace(need=valid_text(need).strip())])

    def remove(self, set_name: str, ids: Iterable[str]) -> None:
        """From the set only: their judgments stay."""
        with self._catalog.writing() as tables:
            tables.questions.leave_set(set_name, list(ids))


def question_named(tables: Tables, text: str) -> Question:
    text = checked_query(text)
    return tables.questions.with_text(text) or Question(f"q{stable_id(text.casefold())}", text)


def checked_name(name: str, of_what: str) -> str:
    if not (name := one_line(name)):
        raise InputError(f"Give the {of_what} a name.")
    return name
