"""Grounding a question step by step, reusing an earlier result, and writing the result as a block for a prompt."""

import os
import re
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from retrieval.errors import HoplightError
from retrieval.files import write_whole, writing_to
from retrieval.providers.llm import Llm, make_llm
from retrieval.providers.local_embedder import canonical_model
from retrieval.records.base import Progress, no_progress, stable_id
from retrieval.records.grounding import Column, Grounding, GroundingStep, JoinPath, Schema, TableMatch, ValueMatch
from retrieval.settings import Settings, load_settings
from retrieval.sql.asked import Sense, as_parts, llm_keywords, local_keywords, parts_of
from retrieval.sql.context import Context, search_schema
from retrieval.sql.database import Database, open_database
from retrieval.sql.follow_up import made_whole
from retrieval.sql.joins import join_paths, table_heat
from retrieval.sql.ranking import (
    choose_tables,
    pointers_of,
    ranked_columns,
    ranked_values,
    restart_of,
    rival_tables,
    words_for,
)
from retrieval.sql.sources import any_source
from retrieval.sql.values import exact_matches, match_values
from retrieval.sql.words import Part, quoted_texts, read_words
from retrieval.stores.databases.contract import DatabaseSource

_WITHOUT: dict[GroundingStep, str] = {
    "keywords": "The LLM failed, so keywords were found locally.",
    "meaning": "The embedder failed, so names and values were matched by their spelling alone.",
    "values": "Looking up values failed, so none are given.",
    "context": "Searching the schema failed, so tables and columns come from the values alone.",
    "joins": "Finding join paths failed, so bridge tables may be missing.",
}
_KEPT = 500
_COURTESY = re.compile(r"^(?i:please,? |(?:can|could|would) you (?:please )?)|,? please(?=\W*$)|(?<= )the ")
_MOST_VALUES = 10
_LEAST_SHARE_OF_BEST = 0.4
_DESCRIPTION_CHARACTERS = 160
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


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
    source: DatabaseSource,
    parts: Sequence[Part],
    settings: Settings,
    progress: Progress = no_progress,
    *,
    refresh: bool = False,
) -> Grounding:
    started = time.perf_counter()
    database = open_database(source, settings.home, progress, refresh=refresh)
    llm, model = make_llm(settings), canonical_model(settings.embedding_model if settings.embedder == "local" else None)
    file = result_file(database, parts, [model, llm.name if llm else ""])
    earlier = recalled(file)
    found = earlier or _ground(database, parts, llm, model, progress)
    if not earlier and not found.failed:
        remember(file, found)
    hint = "".join(part.text for part in parts if part.origin == "hint")
    found = found.model_copy(update={"database": source.name, "question": parts[0].text, "hint": hint})
    block, seconds = prompt_block(found, database.schema), round(time.perf_counter() - started, 4)
    return found.model_copy(update={"block": block, "reused": earlier is not None, "seconds": seconds})


def _ground(database: Database, parts: Sequence[Part], llm: Llm | None, model: str, progress: Progress) -> Grounding:
    schema, steps, typed = database.schema, _Steps(), parts
    parts = steps.run("values", lambda: made_whole(database, typed)) or typed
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
        rewritten_question=parts[0].text if parts[0] != typed[0] else "",
        conversation=tuple(part.text for part in reversed(parts) if part.origin == "conversation"),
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
        self.failed: dict[GroundingStep, str] = {}

    def run[T](self, step: GroundingStep, work: Callable[[], T]) -> T | None:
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
    with writing_to(file.parent):
        write_whole(file, grounding.model_dump_json().encode())
    files = list(file.parent.iterdir())
    # Another process may be clearing them too.
    with suppress(FileNotFoundError):
        for old in sorted(files, key=lambda path: path.stat().st_mtime)[: _KEPT // 2] if len(files) > _KEPT else ():
            old.unlink()


def _wording(text: str) -> str:
    words = _COURTESY.sub("", text).rstrip(" ?.!").split()
    return " ".join(word if word.isupper() else word.casefold() for word in words)


def prompt_block(grounding: Grounding, schema: Schema) -> str:
    """Names are quoted as the dialect needs. Nothing from the database can start a line of its own."""
    best = max((value.score for value in grounding.values), default=0.0)
    values = [value for value in grounding.values[:_MOST_VALUES] if value.score >= _LEAST_SHARE_OF_BEST * best]
    keys = dict.fromkeys(key for path in grounding.joins for key in path.keys)
    sections = {
        "Tables": [line for name in grounding.tables for line in _table_lines(name, grounding, schema)],
        "Joins": [schema.join_condition(key) for key in keys],
        "Stored values": [_value_line(value, schema) for value in values],
    }
    lines = [f"Database: {grounding.database} ({schema.dialect})"]
    lines += [f"Earlier turn: {turn}" for turn in grounding.conversation]
    lines.append(f"Question: {grounding.rewritten_question or grounding.question}")
    lines += [f"Hint: {grounding.hint}"] if grounding.hint else []
    for title, section in sections.items():
        lines += [f"{title}:", *(f"  {line}" for line in section)] if section else []
    lines += [] if any(sections.values()) else ["Nothing in this database matches the question."]
    return "\n".join(_CONTROL.sub(lambda match: ascii(match[0])[1:-1], line) for line in lines)


def _table_lines(name: str, grounding: Grounding, schema: Schema) -> list[str]:
    table = schema.table(name)
    wanted = {column.column for column in grounding.columns if column.table == name}
    wanted |= {column for path in grounding.joins for key in path.keys for owner, column in key.ends if owner == name}
    columns = [column for column in table.columns if column.name in wanted or column.is_primary]
    listed = [" ".join(filter(None, (c.sql, c.type, "PK" * c.is_primary))) for c in columns]
    listed += [f"... {more} more"] if (more := len(table.columns) - len(columns)) else []
    about = "; ".join(filter(None, ("view" * table.is_view, _brief(table.description))))
    described = [
        f"  {column.sql}: {_brief(column.description)}" for column in columns if _says_more(column, schema, name)
    ]
    return [f"{table.sql}({', '.join(listed)})" + (f"  -- {about}" if about else ""), *described]


def _says_more(column: Column, schema: Schema, table: str) -> bool:
    """A key's description only repeats the join."""
    is_key = column.is_primary or any((table, column.name) in key.ends for key in schema.keys)
    return bool(column.description) and not is_key


def _brief(description: str) -> str:
    text = " ".join(description.split())
    return text if len(text) <= _DESCRIPTION_CHARACTERS else f"{text[: _DESCRIPTION_CHARACTERS - 1]}…"


def _value_line(value: ValueMatch, schema: Schema) -> str:
    is_number = not schema.table(value.table).column(value.column).texts
    literal = value.value if is_number else "'" + value.value.replace("'", "''") + "'"
    return f'{schema.sql_name(value.table, value.column)} = {literal}  -- for "{value.matched}", {value.score:.2f}'
