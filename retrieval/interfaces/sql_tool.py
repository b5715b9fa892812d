"""Grounding for agents and for HTTP. Callers name a database that is already known, never a path or a URL."""

import asyncio
from collections.abc import Sequence

from retrieval.errors import InputError
from retrieval.interfaces.tools import telling_failure
from retrieval.records.grounding import Grounding
from retrieval.settings import Settings, load_settings
from retrieval.sql.asked import parts_of
from retrieval.sql.grounding import ground_in
from retrieval.sql.sources import is_sample, known_names, known_source


async def ground_question(
    question: str, database: str | None = None, hint: str | None = None, conversation: list[str] | None = None
) -> str:
    """Find what a question means in a SQL database: its tables, columns, joins and exact stored values.

    Use this before you write SQL, so that the query has the right names and spells each value as it is stored. It
    writes and runs no SQL. For documents, use search_document_library or search_knowledge_graph instead.

    Args:
        question: The question, in plain words.
        database: The name of a database. Leave it out if there is only one; an error lists the names.
        hint: Anything known about the question's terms, such as "active means status is 'A'".
        conversation: Earlier turns that the question depends on, oldest first.
    """

    def answer() -> str:
        return grounding_text(ground_known(question, database, hint or "", conversation or ()))

    return await asyncio.to_thread(telling_failure, answer)


def ground_known(
    question: str,
    database: str | None = None,
    hint: str = "",
    conversation: Sequence[str] = (),
    settings: Settings | None = None,
) -> Grounding:
    """Raises `InputError` for a name that is not known, and `StoreError` for a server that cannot be read."""
    settings = settings or load_settings()
    source = known_source(database or _only_database(settings), settings)
    return ground_in(source, parts_of(question, hint, conversation), settings)


def grounding_text(grounding: Grounding) -> str:
    return "\n".join([grounding.block, *(f"Note: {' '.join(notice.split())}" for notice in grounding.notices)])


def _only_database(settings: Settings) -> str:
    """Never the sample, whose made-up tables could pass for the user's."""
    names = known_names(settings)
    own = [name for name in names if not is_sample(name, settings)]
    if len(own) != 1:
        raise InputError(f"Name the database. Choose one of: {', '.join(names)}.")
    return own[0]
