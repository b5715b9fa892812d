"""Commands that take a question: answering it from documents, or grounding it in a SQL database."""

import json
import os
import re
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from retrieval.errors import InputError
from retrieval.interfaces.cli.common import (
    ProgressLine,
    chosen_settings,
    json_option,
    library_option,
    open_library,
    show,
    show_json,
    tell,
    warn,
)
from retrieval.interfaces.cli.options import RERANKERS, filter_options, given
from retrieval.interfaces.cli.search import QUERY_COMMAND

if TYPE_CHECKING:
    from retrieval.answer.stream import AnswerStream
    from retrieval.records.answer import Answer

# The records' own choices, which are too slow to import for help alone. A test keeps the two alike.
MODES = ("mix", "hybrid", "local", "global", "naive", "bypass")
_VARIABLE = "HOPLIGHT_DATABASES"
_NAMED = re.compile(r"(\w[\w .-]*)=(.+)", re.DOTALL)


@click.command(context_settings=QUERY_COMMAND)
@click.argument("question", required=False)
@click.option("--mode", type=click.Choice(MODES), help="What to answer from. [default: mix]")
@click.option("--chat", is_flag=True, help="Go on to read follow-up questions, one a line.")
@click.option("--earlier", multiple=True, metavar="QUESTION", help="A question that this follows. Can be repeated.")
@click.option("--top-k", type=int, help="How many entities and relations to look for. [default: 40]")
@click.option("--passages", "chunk_top_k", type=int, help="The most passages in the context. [default: 40]")
@click.option("--max-tokens", "max_total_tokens", type=int, help="The context's size. [default: 30000]")
@click.option("--max-entity-tokens", type=int, help="The entities' part of it. [default: 6000]")
@click.option("--max-relation-tokens", type=int, help="The relations' and paths' part of it. [default: 8000]")
@click.option("--rerank", type=click.Choice(RERANKERS), help="A second look at the best passages.")
@click.option("--format", "response_type", metavar="TEXT", help='The form of an LLM\'s answer, such as "a table".')
@click.option("--only", type=click.Choice(["context", "prompt"]), help="Print this, and write no answer.")
@filter_options
@json_option
@library_option
def ask(
    question: str | None, chat: bool, earlier: tuple[str, ...], only: str | None, as_json: bool, **flags: Any
) -> None:
    """Answer a question, with citations. With no LLM, the answer is quoted from the documents."""
    from retrieval.records.answer import AnswerOptions, Turn
    from retrieval.records.filters import Filters

    if question is None and not chat:
        raise InputError("Give a question, or use --chat.")
    filters, options = given(Filters, flags), given(AnswerOptions, flags)
    history = [Turn(role="user", content=text) for text in earlier]
    with open_library() as library:
        for text in _questions(question, chat):
            with library.ask_stream(text, filters, options, history) as stream:
                if only:
                    _show_unanswered(stream, only, as_json)
                    history += stream.draft.turns
                    continue
                answer = stream.answer() if as_json else _streamed(stream)
            history += answer.turns
            warn(answer.notices)
            warn(f"{flag.problem.capitalize()}: {flag.sentence}" for flag in answer.flags)
            if as_json:
                show_json(answer.model_dump(mode="json", exclude={"context"}), indent=None if chat else 2)


def _questions(first: str | None, chat: bool) -> Iterator[str]:
    if first is not None:
        yield first
    while chat:
        if sys.stdin.isatty():
            click.echo("\nAsk (Ctrl-D ends): ", err=True, nl=False)
        if not (line := sys.stdin.readline()):
            return
        if line.strip():
            yield line


def _streamed(stream: "AnswerStream") -> "Answer":
    if stream.draft.rewritten_question != stream.draft.question:
        tell(f"Read as: {stream.draft.rewritten_question}")
    for piece in stream:
        show(piece, end_line=False)
    answer = stream.answer()
    show("\n" if any(reference.cited for reference in answer.references) else "")
    for reference in answer.references:
        if reference.cited:
            show(f"[{reference.number}] {' '.join(reference.citation.text.split())}")
    return answer


def _show_unanswered(stream: "AnswerStream", only: str, as_json: bool) -> None:
    draft = stream.draft
    text = draft.context.text if only == "context" else stream.prompt
    warn(draft.notices)
    if as_json:
        whole = draft.model_copy(update={"response": text, "references": draft.context.passages})
        show_json(whole.model_dump(mode="json"), indent=None)
    else:
        show(text)


def _make_known(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> None:
    """Through the environment, which the app's own process inherits."""
    matches = [_NAMED.fullmatch(text) for text in given]
    if not all(matches):
        raise click.BadParameter("Write it as NAME=PATH or NAME=URL.")
    if given:
        known = {name: address.get_secret_value() for name, address in chosen_settings().databases}
        os.environ[_VARIABLE] = json.dumps(known | {match[1]: match[2] for match in matches if match})


# For the commands that serve others, who can name only a database that is known.
database_option = click.option(
    "--database",
    metavar="NAME=ADDRESS",
    multiple=True,
    expose_value=False,
    callback=_make_known,
    help="Offer a database, by its path or SQLAlchemy URL, under a name. Can be repeated.",
)


@click.command(context_settings=QUERY_COMMAND)
@click.argument("database")
@click.argument("question")
@click.option("--hint", default="", help="What is known about the question's terms.")
@click.option(
    "--turn", "turns", multiple=True, help="An earlier turn of the conversation, oldest first. Can be repeated."
)
@click.option("--refresh", is_flag=True, help="Index the database again, even if it seems unchanged.")
@json_option
@library_option
def ground(database: str, question: str, hint: str, turns: tuple[str, ...], refresh: bool, as_json: bool) -> None:
    """Find the tables, columns, stored values and joins that a question means.

    DATABASE is a SQLite, CSV or XLSX file, a folder of them, a SQLAlchemy URL, or a name in the settings.
    """
    from retrieval.sql.asked import parts_of
    from retrieval.sql.grounding import ground_in
    from retrieval.sql.sources import any_source

    settings = chosen_settings()
    source, parts = any_source(database, settings), parts_of(question, hint, turns)
    with ProgressLine() as progress:
        grounding = ground_in(source, parts, settings, progress, refresh=refresh)
    warn(grounding.notices)
    if as_json:
        click.echo(grounding.model_dump_json())
    else:
        show(grounding.block)


COMMANDS = (ask, ground)
