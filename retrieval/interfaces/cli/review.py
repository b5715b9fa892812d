"""Commands that review many documents: the grid, saved review tables, and judging their answers."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from retrieval.errors import InputError
from retrieval.files import saving_as
from retrieval.interfaces.cli.opening import open_library
from retrieval.interfaces.cli.options import filter_options, given, json_option, library_option
from retrieval.interfaces.cli.output import ProgressLine, show, show_json, show_result

_yes_option = click.option("--yes", is_flag=True, help="Go ahead without asking, however long the reading takes.")
_document_option = click.option("--document", help="Its id or title, for a cell. [default: the whole library's answer]")
_judge_option = click.option("--judge", default="Analyst", show_default=True, help="Who says so.")


@click.command()
@click.argument("questions", metavar="[QUESTION]...", nargs=-1)
@click.option(
    "--table", metavar="NAME", help="Start from a saved table's columns, and its filters unless you give any."
)
@click.option("--save", metavar="NAME", help="Save the columns and filters as a review table.")
@click.option("--output", type=click.Path(path_type=Path), help="Also write the grid to this .xlsx or .csv file.")
@_yes_option
@filter_options
@json_option
@library_option
def grid(
    questions: tuple[str, ...], table: str | None, save: str | None, output: Path | None, as_json: bool, **flags: Any
) -> None:
    """Put the same questions to each document, for a cited short answer from each.

    A question can begin with its type: "number:", "date:" or "yes or no:". "field: LABEL" copies a field. Cells are
    kept as they are read, so Ctrl+C loses nothing, and the next run reads only what is new.
    """
    from retrieval.interfaces.overview_markdown import grid_markdown
    from retrieval.overview.grid import grid_table
    from retrieval.records.filters import Filters
    from retrieval.text.spreadsheet import csv_bytes, xlsx_bytes

    writers = {".csv": csv_bytes, ".xlsx": xlsx_bytes}
    if output and output.suffix.lower() not in writers:
        raise InputError(f"Give a name that ends in .xlsx or .csv, not {output.name}.")
    if not questions and table is None:
        raise click.UsageError("Give a QUESTION, or --table.")
    with open_library(must_exist=save is not None) as library, ProgressLine() as progress:
        columns, filters = library.tables.extended(table, questions, given(Filters, flags))
        found = library.overview.grid(columns, filters)
        if save is not None:
            library.tables.save(save, columns, filters, replace=save == table)
        cells = _asking_first(lambda go_ahead: found.fill(progress, go_ahead=go_ahead), yes=flags["yes"])
    show_result(cells, as_json, grid_markdown)
    if output:
        with saving_as(output):
            output.write_bytes(writers[output.suffix.lower()](*grid_table(cells)))


@click.command()
@click.option("--delete", metavar="NAME", help="Delete this table. Its judged answers stay.")
@json_option
@library_option
def tables(delete: str | None, as_json: bool) -> None:
    """List the saved review tables, or delete one. `hoplight grid --save` makes one."""
    from retrieval.interfaces.overview_markdown import tables_markdown

    with open_library(must_exist=delete is not None) as library:
        if delete is not None:
            library.tables.delete(delete)
        saved = library.tables.all()
    show_result(saved, as_json, tables_markdown)


@click.group()
@library_option
def answers() -> None:
    """Confirm or correct short answers, and score readers on them."""


@answers.command()
@click.argument("question")
@_document_option
@_judge_option
@library_option
def confirm(question: str, document: str | None, judge: str) -> None:
    """Say that the answer which Hoplight gives now is right."""
    from retrieval.interfaces.overview_markdown import verdict_words

    with open_library(must_exist=True) as library:
        show(verdict_words(library.answers.confirm(question, document, judge=judge)))


@answers.command()
@click.argument("question")
@click.argument("answer", required=False)
@click.option("--not-said", is_flag=True, help="The documents do not say.")
@_document_option
@_judge_option
@library_option
def correct(question: str, answer: str | None, not_said: bool, document: str | None, judge: str) -> None:
    """Give the right answer. It then shows wherever that answer does, and counts in sums."""
    from retrieval.interfaces.overview_markdown import verdict_words

    if (answer is None) != not_said:
        raise click.UsageError("Give either an ANSWER or --not-said.")
    with open_library(must_exist=True) as library:
        show(verdict_words(library.answers.correct(question, answer, document, judge=judge)))


@answers.command()
@click.argument("question")
@_document_option
@_judge_option
@library_option
def withdraw(question: str, document: str | None, judge: str) -> None:
    """Take back a confirmation or a correction."""
    with open_library(must_exist=True) as library:
        library.answers.withdraw(question, document, judge=judge)
    show("Withdrawn.")


@answers.command("list")
@json_option
@library_option
def list_(as_json: bool) -> None:
    """List every confirmation and correction, the latest first."""
    from retrieval.interfaces.overview_markdown import verdict_words

    with open_library() as library:
        verdicts, in_force = library.answers.verdicts(), set(library.answers.in_force())
        labels = {document.id: f"{document.label}: " for document in library.documents()}
    if as_json:
        show_json([verdict.model_dump(mode="json") | {"in_force": verdict in in_force} for verdict in verdicts])
        return
    for verdict in verdicts:
        show(
            labels.get(verdict.document_id, "")
            + verdict_words(verdict)
            + " (Not in force.)" * (verdict not in in_force)
        )


@answers.command("eval")
@click.option(
    "--reader",
    "readers",
    multiple=True,
    metavar="NAME",
    help="A local model, gemini or openai. Can be repeated. [default: the one in use]",
)
@_yes_option
@json_option
@library_option
def eval_(readers: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Count how often each reader is right, wrong and silent on the judged answers."""
    from retrieval.interfaces.overview_markdown import scores_markdown

    with open_library() as library, ProgressLine() as progress:
        scores = _asking_first(lambda go: library.answers.evaluate(readers, go_ahead=go, progress=progress), yes=yes)
    show_result(scores, as_json, scores_markdown)


def _asking_first[T](job: Callable[[bool], T], *, yes: bool) -> T:
    """A script cannot be asked, and gets the estimate as an error."""
    from retrieval.records.workload import LongJobError

    try:
        return job(yes)
    except LongJobError as error:
        if not sys.stdin.isatty():
            raise
        click.confirm(f"{error.estimate} Go ahead?", abort=True, err=True)
    return job(True)


COMMANDS = (grid, tables, answers)
