"""Commands that add, list and remove documents."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from retrieval.interfaces.cli.common import (
    ProgressLine,
    json_option,
    library_option,
    open_library,
    show,
    show_json,
    tell,
)
from retrieval.records.documents import AddOutcome

# Past this, as for a JSONL corpus, only the failures and the totals are printed.
_MOST_OUTCOMES_LISTED = 50

password_option = click.option("--password", envvar="HOPLIGHT_PDF_PASSWORD", help="The password of a protected PDF.")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@password_option
@click.option("--extractor", type=click.Choice(["local", "llm"]), help="What finds entities and relations.")
@json_option
@library_option
def add(paths: tuple[Path, ...], password: str | None, extractor: str | None, as_json: bool) -> None:
    """Add files or folders. A file that was added before is updated if it has changed."""
    with open_library(create=True, extractor=extractor) as library:
        with ProgressLine() as progress:
            outcomes = library.add(*paths, password=password, progress=progress)
        locked = [outcome for outcome in outcomes if outcome.needs_password]
        if locked and sys.stdin.isatty():
            typed = click.prompt(f"Password for {locked[0].name}", hide_input=True, err=True)
            with ProgressLine() as progress:
                again = library.add(*paths, password=typed, progress=progress)
            done = [outcome for outcome in outcomes if outcome.status in ("added", "updated", "removed")]
            known = {outcome.document_id for outcome in done}
            outcomes = done + [outcome for outcome in again if outcome.document_id not in known]
    report_outcomes(outcomes, as_json)


def report_outcomes(outcomes: Sequence[AddOutcome], as_json: bool) -> None:
    """Print what became of each document, and exit with 1 if any failed."""
    if as_json:
        show_json([outcome.model_dump(mode="json") for outcome in outcomes])
    warned: dict[str, list[str]] = {}
    for outcome in outcomes:
        for warning in outcome.warnings:
            warned.setdefault(warning, []).append(outcome.name)
        if outcome.status in ("failed", "skipped"):
            named = outcome.reason if outcome.name in outcome.reason else f"{outcome.name}: {outcome.reason}"
            tell(f"{outcome.status.capitalize()}: {named}")
        elif not as_json and len(outcomes) <= _MOST_OUTCOMES_LISTED:
            counts = f" ({outcome.passages:,} passages, {outcome.embedded_passages:,} embedded)"
            show(f"{outcome.status.capitalize()}: {outcome.name}{counts if outcome.passages else ''}")
    for warning, names in warned.items():
        tell(f"Warning: {names[0]}{f' and {len(names) - 1:,} more' if len(names) > 1 else ''}: {warning}")
    totals = Counter(outcome.status for outcome in outcomes)
    if not as_json and len(outcomes) > 1:
        show(", ".join(f"{count:,} {status}" for status, count in totals.items()))
    if totals["failed"]:
        sys.exit(1)


@click.command("list")
@json_option
@library_option
def list_documents(as_json: bool) -> None:
    """List the library's documents."""
    with open_library() as library:
        documents = library.documents()
    if as_json:
        show_json([document.model_dump(mode="json") | {"author": document.author} for document in documents])
        return
    for document in documents:
        by = f", by {document.author}" if document.author else ""
        show(f"{document.id}  {document.passages:>6,} passages  {document.label}{by}")


@click.command()
@click.argument("documents", nargs=-1, required=True, metavar="DOCUMENT...")
@library_option
def remove(documents: tuple[str, ...]) -> None:
    """Remove documents, by id or title, with all that is known only from them."""
    with open_library(must_exist=True) as library, ProgressLine() as progress:
        removed = library.remove(*documents, progress=progress)
    for document in removed:
        show(f"Removed: {document.label}")


COMMANDS = (add, list_documents, remove)
