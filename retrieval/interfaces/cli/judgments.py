"""Commands that bring judgments, questions and runs in and take them out."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retrieval.errors import InputError
from retrieval.interfaces.cli.common import Command, library_option, open_library, show, tell, warn
from retrieval.interfaces.cli.options import given

if TYPE_CHECKING:
    from retrieval.judging.exchange.exporting import Export, Format

_PATH = click.Path(path_type=Path)


def grade_options(command: Command) -> Command:
    """Which judgments count."""
    options: tuple[Callable[[Command], Command], ...] = (
        click.option("--set", "question_set", metavar="NAME", help="Only this question set."),
        click.option("--kind", "ranked", type=click.Choice(["passages", "facts"]), help="[default: passages]"),
        click.option("--with-model", is_flag=True, help="Use model-labelled grades where no person gave one."),
    )
    for option in reversed(options):
        command = option(command)
    return command


@click.group()
@library_option
def judgments() -> None:
    """Import and export judgments, questions and runs."""


@judgments.command("import")
@click.argument("path", type=_PATH, required=False)
@click.option("--questions", type=_PATH, help="The questions, as JSONL, CSV or one to a line.")
@click.option("--name", help="For the question set or the run. [default: that of PATH]")
@click.option("--judge", help="For grades that name no judge. [default: the name]")
@click.option("--skip-unknown", is_flag=True, help="Leave out rows with an id that the library lacks.")
@library_option
def import_(path: Path | None, questions: Path | None, name: str | None, judge: str | None, skip_unknown: bool) -> None:
    """Import a BEIR folder, TREC qrels, a TREC run, or a spreadsheet with query, docid and rating."""
    from retrieval.judging.exchange.importing import import_source
    from retrieval.judging.exchange.sources import questions_at, source_at

    if path is not None:
        source = source_at(path, questions)
    elif questions is not None:
        source = questions_at(questions)
    else:
        raise click.UsageError("Give a PATH, or --questions.")
    only_questions = all(sheet.holds == "questions" for sheet in source.sheets)
    with open_library(create=only_questions, must_exist=True) as library:
        imported = import_source(library.resources.catalog, source, name=name, judge=judge, skip_unknown=skip_unknown)
    warn(imported.notices)
    show(imported.summary)


@judgments.command("export")
@click.argument("output", type=_PATH, required=False)
@click.option(
    "--format",
    "format_",
    type=click.Choice(["qrels", "csv", "quepid", "beir"]),
    help="csv holds every judgment; the others, one grade an item. [default: csv for OUTPUT.csv, else qrels]",
)
@click.option("--judge", help="This judge's grades, and not the combined ones.")
@click.option("--run", metavar="NAME", help="A saved run, as a TREC run, and no judgments.")
@grade_options
@library_option
def export_(output: Path | None, format_: "Format | None", judge: str | None, run: str | None, **flags: Any) -> None:
    """Print the judgments as TREC qrels, or write them to OUTPUT, which for BEIR is a folder or a .zip."""
    from retrieval.judging.evaluation import EvaluationOptions
    from retrieval.judging.exchange.exporting import Export, export, export_run

    format_ = format_ or ("csv" if output and output.suffix.lower() == ".csv" else "qrels")
    if format_ == "beir" and output is None:
        raise click.UsageError("A BEIR export needs an OUTPUT folder.")
    with open_library() as library:
        if run is not None:
            exported = Export({"run.txt": export_run(library.judging, run)}, [])
        else:
            exported = export(library.judging, format_, given(EvaluationOptions, flags), judge)
    warn(exported.notices)
    if output is None:
        click.echo(exported.data, nl=False)
    else:
        _write(exported, output)


def _write(exported: "Export", output: Path) -> None:
    is_folder = len(exported.files) > 1 and output.suffix.lower() != ".zip"
    files = {output / name: data for name, data in exported.files.items()} if is_folder else {output: exported.data}
    if is_folder and (taken := [path for path in files if path.exists()]):
        raise InputError(f"{taken[0]} exists, and would be overwritten. Give a new folder.")
    try:
        for path, data in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    except OSError as error:
        raise InputError(f"Cannot write {output}: {error.strerror}.") from error
    tell(f"Wrote {output}.")


COMMANDS = (judgments,)
