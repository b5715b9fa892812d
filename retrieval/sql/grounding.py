"""Grounding a question: keywords, then values and context side by side, then the joins between them."""

import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from retrieval.errors import HoplightError
from retrieval.providers.llm import Llm, make_llm
from retrieval.providers.local_embedder import canonical_model
from retrieval.records.base import Progress, no_progress
from retrieval.records.grounding import Grounding, JoinPath, Step, TableMatch
from retrieval.settings import Settings, load_settings
from retrieval.sql import reuse
from retrieval.sql.asked import Sense, parts_of
from retrieval.sql.block import prompt_block
from retrieval.sql.choosing import choose_tables, pointers_of, restart_of, rival_tables, words_for
from retrieval.sql.context import Context, search_schema
from retrieval.sql.database import Database, open_database
from retrieval.sql.joins import join_paths, table_heat
from retrieval.sql.keywords import as_parts, llm_keywords, local_keywords
from retrieval.sql.ranking import ranked_columns, ranked_values
from retrieval.sql.sources import any_source
from retrieval.sql.values import match_values
from retrieval.sql.words import Part, read_words
from retrieval.stores.databases.contract import Source

_WITHOUT: dict[Step, str] = {
    "keywords": "The LLM failed, so keywords were found locally.",
    "meaning": "The embedder failed, so names and values were matched by their spelling alone.",
    "values": "Looking up values failed, so none are given.",
    "context": "Searching the schema failed, so tables and columns come from the values alone.",
    "joins": "Finding join paths failed, so bridge tables may be missing.",
}


def ground(
    database: str | os.PathLike[str],
    question: str,
    hint: str = "",
    conversation: Sequence[str] = (),
    *,
    settings: Settings | None = None,
    progress: Progress = no_progress,
) -> Grounding:
    """Find the tables, columns, stored values and joins that a question means. The database is only ever read.

    `database` is a SQLite, CSV or XLSX file, a folder of them, a SQLAlchemy URL, or a name in the settings.
    `conversation` has the earlier turns, oldest first.
    """
    settings = settings or load_settings()
    return ground_in(any_source(database, settings), parts_of(question, hint, conversation), settings, progress)


def ground_in(
    source: Source,
    parts: Sequence[Part],
    settings: Settings,
    progress: Progress = no_progress,
    *,
    refresh: bool = False,
) -> Grounding:
    started = time.perf_counter()
    database = open_database(source, settings.home, progress, refresh=refresh)
    llm, model = make_llm(settings), canonical_model(settings.embedding_model if settings.embedder == "local" else None)
    file = reuse.result_file(database, parts, [model, llm.name if llm else ""])
    earlier = reuse.recalled(file)
    found = earlier or _ground(database, parts, llm, model, progress)
    if not earlier and not found.failed:
        reuse.remember(file, found)
    hint = "".join(part.text for part in parts if part.origin == "hint")
    found = found.model_copy(update={"database": source.name, "question": parts[0].text, "hint": hint})
    block, seconds = prompt_block(found, database.schema), round(time.perf_counter() - started, 4)
    return found.model_copy(update={"block": block, "reused": earlier is not None, "seconds": seconds})


def _ground(database: Database, parts: Sequence[Part], llm: Llm | None, model: str, progress: Progress) -> Grounding:
    schema, steps = database.schema, _Steps()
    from_llm = steps.run("keywords", lambda: llm_keywords(llm, parts)) if llm else None
    words = read_words([*parts, *(as_parts(from_llm, parts) if from_llm else ())])
    sense = steps.run("meaning", lambda: Sense(parts, words, database.meanings(model, progress)))
    with ThreadPoolExecutor(1) as pool:
        looking = pool.submit(steps.run, "values", lambda: match_values(database, words, sense))
        context = steps.run("context", lambda: search_schema(database.names, words, sense)) or Context()
        matches = looking.result() or []
    pointers = pointers_of(database, words, context, matches)
    restart = restart_of(pointers, context)
    heat = steps.run("joins", lambda: table_heat(schema, restart)) or {}
    named = choose_tables(pointers, heat or restart, rival_tables(database, context, matches))
    joins = steps.run("joins", lambda: join_paths(schema, named, heat, context)) or []
    tables = list(dict.fromkeys([*named, *(table for path in joins for table in path.tables)]))
    values = ranked_values(database, words, matches, context, tables)
    keywords, entities = from_llm or local_keywords(words, values, parts)
    return Grounding(
        database="",
        question="",
        keywords=keywords,
        entities=entities,
        tables=tuple(tables),
        columns=tuple(ranked_columns(database, context, values, tables, joins, heat)),
        values=tuple(values),
        joins=tuple(joins),
        reasons=tuple(
            TableMatch(name=table, matched=words_for(table, tables, pointers, words), is_bridge=table not in named)
            for table in tables
        ),
        heat=heat,
        failed=steps.failed,
        notices=(*steps.notices(), *schema.notices, *([] if "joins" in steps.failed else _apart(tables, joins))),
    )


class _Steps:
    def __init__(self) -> None:
        self.failed: dict[Step, str] = {}

    def run[T](self, step: Step, work: Callable[[], T]) -> T | None:
        try:
            return work()
        except Exception as error:  # noqa: BLE001  Whatever it was, the other steps go on, and the result tells of it.
            self.failed[step] = str(error) if isinstance(error, HoplightError) else f"{type(error).__name__}: {error}"
            return None

    def notices(self) -> list[str]:
        return [f"{_WITHOUT[step]} {cause}" for step, cause in self.failed.items()]


def _apart(tables: Sequence[str], joins: Sequence[JoinPath]) -> list[str]:
    reached = set(tables[:1])
    for path in joins:
        reached.update(path.tables if path.tables[0] in reached else ())
    apart = [table for table in tables if table not in reached]
    return [f"No foreign key leads from {tables[0]} to {', '.join(apart)}."] if apart else []
