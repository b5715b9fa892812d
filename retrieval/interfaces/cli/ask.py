"""The command that answers a question."""

import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from retrieval.errors import InputError
from retrieval.interfaces.cli.opening import open_library
from retrieval.interfaces.cli.options import (
    QUERY_COMMAND,
    RERANKERS,
    filter_options,
    given,
    json_option,
    library_option,
)
from retrieval.interfaces.cli.output import ProgressLine, show, show_json, tell, warn

if TYPE_CHECKING:
    from retrieval.answer.stream import AnswerStream
    from retrieval.records.answer import Answer

# The records' own choices, which are too slow to import for help alone. A test keeps the two alike.
MODES = ("mix", "hybrid", "local", "global", "naive", "bypass")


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
@click.option("--focus/--no-focus", default=None, help="Prefer the subject and period that the question names.")
@click.option("--yes", "go_ahead", is_flag=True, default=None, help="Read every document, however long that takes.")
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
            with ProgressLine(logs_steps=False) as progress:
                stream = library.ask_stream(text, filters, options, history, progress=progress)
            with stream:
                if only:
                    _show_unanswered(stream, only, as_json)
                    history += stream.draft.turns
                    continue
                answer = stream.answer() if as_json else _streamed(stream)
            history += answer.turns
            warn([*answer.notices, *([f"Preferred the documents of {answer.focus.label}."] if answer.focus else [])])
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
        show_json(whole, indent=None)
    else:
        show(text)


COMMANDS = (ask,)
