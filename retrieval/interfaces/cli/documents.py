"""Commands that add, import, list, read, edit, replace and remove documents."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click

from retrieval.errors import InputError
from retrieval.interfaces.cli.opening import open_library
from retrieval.interfaces.cli.options import extractor_options, json_option, library_option
from retrieval.interfaces.cli.output import ProgressLine, confirm_sending, show, show_estimate, show_json, tell, warn

if TYPE_CHECKING:
    from retrieval.records.documents import AddOutcome
    from retrieval.records.upkeep import LlmEstimate
    from retrieval.workbench import Workbench

# Past this, as for a JSONL corpus, only the failures and the totals are printed.
_MOST_OUTCOMES_LISTED = 50
password_option = click.option("--password", envvar="HOPLIGHT_PDF_PASSWORD", help="The password of a protected PDF.")
sync_option = click.option("--sync", is_flag=True, help="Remove the documents that a file or folder no longer holds.")


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False))
@password_option
@sync_option
@extractor_options
@json_option
@library_option
def add(
    paths: tuple[Path, ...],
    password: str | None,
    sync: bool,
    extractor: str | None,
    estimate: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Add files or folders. A file that was added before is updated if it has changed. Only --sync removes."""
    with open_library(create=not estimate, extractor=extractor) as library:
        if estimate:
            show_estimate(_estimate(library, paths, password), as_json)
            return

        def add_paths(paths: Sequence[Path], password: str | None) -> list["AddOutcome"]:
            if library.settings.extractor == "llm":
                confirm_sending(_estimate(library, paths, password), yes)
            with ProgressLine() as progress:
                return library.add(*paths, password=password, sync=sync, progress=progress)

        outcomes = _unlocking(add_paths(paths, password), lambda path, typed: add_paths([path], typed))
    if extractor and any(outcome.status == "unchanged" for outcome in outcomes):
        warn([f"Unchanged documents keep their graph. `hoplight reindex --extract --extractor {extractor}` redoes it."])
    report_outcomes(outcomes, as_json)


def _estimate(library: "Workbench", paths: Sequence[Path], password: str | None) -> "LlmEstimate":
    from retrieval.ingest.estimate import estimate_adding
    from retrieval.ingest.sources import read_paths

    with ProgressLine() as progress:
        return estimate_adding(library.resources, read_paths(paths, password, progress))


def _unlocking(outcomes: list["AddOutcome"], again: Callable[[Path, str], list["AddOutcome"]]) -> list["AddOutcome"]:
    """At a terminal, ask for each locked file's password until it is right or left empty."""
    settled = []
    for outcome in outcomes:
        latest = [outcome]
        while latest[0].needs_password and sys.stdin.isatty():
            tell(latest[0].reason)
            typed = click.prompt("Password (or Enter to skip)", "", hide_input=True, show_default=False, err=True)
            if not typed:
                break
            latest = again(Path(outcome.file), typed)
        settled += latest
    return settled


def report_outcomes(outcomes: Sequence["AddOutcome"], as_json: bool) -> None:
    """Print what became of each document, and exit with 1 if any failed."""
    from retrieval.records.documents import named_reason

    if as_json:
        show_json(outcomes)
    warned: dict[str, list[str]] = {}
    for outcome in outcomes:
        for warning in outcome.warnings:
            warned.setdefault(warning, []).append(outcome.name)
        if outcome.status in ("failed", "skipped"):
            tell(f"{outcome.status.capitalize()}: {named_reason(outcome)}")
        elif outcome.status == "gone":
            tell(f"Gone from its source, and kept: {outcome.name}")
        elif not as_json and len(outcomes) <= _MOST_OUTCOMES_LISTED:
            counts = f" ({outcome.passages:,} passages, {outcome.embedded_passages:,} embedded)"
            show(f"{outcome.status.capitalize()}: {outcome.name}{counts if outcome.passages else ''}")
    for warning, names in warned.items():
        tell(f"Warning: {names[0]}{f' and {len(names) - 1:,} more' if len(names) > 1 else ''}: {warning}")
    totals = Counter(outcome.status for outcome in outcomes)
    if not as_json and len(outcomes) > 1:
        show(", ".join(f"{count:,} {status}" for status, count in totals.items()))
    if totals["gone"]:
        tell("Nothing was removed. Run the command again with --sync to remove what has gone.")
    if totals["failed"]:
        sys.exit(1)


@click.command("list")
@json_option
@library_option
def list_documents(as_json: bool) -> None:
    """List the library's documents."""
    from retrieval.records.documents import named_reason

    with open_library() as library:
        documents, failures, gone = library.documents(), library.failures(), library.gone()
    warn(f"Gone from its source, and kept: {document.label}" for document in gone)
    warn(f"Not added: {named_reason(failure)}" for failure in failures)
    if as_json:
        show_json([document.model_dump(mode="json") | {"author": document.author} for document in documents])
        return
    for document in documents:
        by = f", by {document.author}" if document.author else ""
        show(f"{document.id}  {document.passages:>6,} passages  {document.label}{by}")


@click.command()
@click.argument("documents", nargs=-1, metavar="DOCUMENT...")
@click.option(
    "--with-quotes",
    is_flag=True,
    help="Also delete the judgments and findings that quote them. With no DOCUMENT, those of earlier removals.",
)
@library_option
def remove(documents: tuple[str, ...], with_quotes: bool) -> None:
    """Remove documents, by id or title, with all that is known only from them."""
    if not documents and not with_quotes:
        raise click.UsageError("Give the id or title of a document. `hoplight list` shows them.")
    with open_library(must_exist=True) as library, ProgressLine() as progress:
        ids = [library.document(wanted).id for wanted in documents]
        quotes = library.quotes(*ids)
        removed = library.remove(*ids, with_quotes=with_quotes, progress=progress)
    for document in removed:
        show(f"Removed: {document.label}")
    if with_quotes:
        show(f"Deleted the quotations in {quotes.words}." if quotes else "Nothing quotes a removed document.")
    warn(dict.fromkeys(warning for document in removed for warning in document.warnings))


@click.command()
@click.argument("names", nargs=-1, metavar="[FILE_NAME]...")
@library_option
def dismiss(names: tuple[str, ...]) -> None:
    """Stop listing files that could not be added: these, or all."""
    with open_library(must_exist=True) as library:
        failures = [failure for failure in library.failures() if not names or failure.name in names]
        if unknown := set(names) - {failure.name for failure in failures}:
            raise InputError(f"No failure is listed for {', '.join(sorted(unknown))}. `hoplight list` shows them.")
        library.dismiss(*failures)
    for failure in failures:
        show(f"Dismissed: {failure.name}")


@click.command()
@click.argument("document")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@password_option
@sync_option
@json_option
@library_option
def replace(document: str, file: Path, password: str | None, sync: bool, as_json: bool) -> None:
    """Make FILE the new version of a document, which keeps its id and your edits."""
    with open_library(must_exist=True) as library:
        document_id = library.document(document).id

        def replace_by(path: Path, password: str | None) -> list["AddOutcome"]:
            with ProgressLine() as progress:
                return library.replace(document_id, path, password=password, sync=sync, progress=progress)

        outcomes = _unlocking(replace_by(file, password), replace_by)
    report_outcomes(outcomes, as_json)


@click.command()
@click.argument("document")
@click.option("--title")
@click.option("--author", "authors", multiple=True, help="Once for each author.")
@click.option("--date", "created", metavar="YYYY-MM-DD")
@click.option("--subject", help="Whom or what it is about, such as a company.")
@click.option("--period", help="The time that it covers, such as 'Q2 2023'.")
@click.option("--period-end", metavar="YYYY-MM-DD", help="That time's last day, where the period's words do not say.")
@click.option("--domain")
@click.option("--tag", "tags", multiple=True, help="Once for each tag.")
@json_option
@library_option
def edit(document: str, as_json: bool, **fields: str | tuple[str, ...] | None) -> None:
    """Change what is recorded about a document. An empty value ("") clears a field."""
    changes: dict[str, object] = {name: value for name, value in fields.items() if value not in (None, ())}
    if not changes:
        raise click.UsageError("Give something to change, such as --title, --author, --date, --domain or --tag.")
    for name in changes.keys() & {"created", "period_end"}:
        changes[name] = _day(str(changes[name]))
    with open_library(must_exist=True) as library, ProgressLine() as progress:
        edited = library.edit(document, changes, progress)
    if as_json:
        show_json(edited.model_dump(mode="json") | {"author": edited.author})
    else:
        show(f"Edited: {edited.label}")


def _day(text: str) -> date | None:
    try:
        return date.fromisoformat(text.strip()) if text.strip() else None
    except ValueError as error:
        raise InputError(f"{text!r} is not a date. Write it as YYYY-MM-DD, such as 2024-03-31.") from error


@click.command()
@click.argument("document")
@click.argument("section", required=False, type=click.IntRange(min=1))
@click.option("--all", "whole", is_flag=True, help="Print the whole text.")
@json_option
@library_option
def read(document: str, section: int | None, whole: bool, as_json: bool) -> None:
    """Print a document's numbered outline, or the text of one SECTION of it."""
    with open_library(must_exist=True) as library:
        sections = list(enumerate(library.browse.outline(library.document(document).id), 1))
    if section is not None and section > len(sections):
        raise InputError(f"The document has {len(sections):,} sections. Leave out the number to list them.")
    with_text = whole or section is not None
    rows = [
        {"section": number, "title": part.title, "headings": part.headings, "page": part.passages[0].page}
        | ({"text": "\n\n".join(passage.content for passage in part.passages)} if with_text else {})
        for number, part in sections
        if section in (None, number)
    ]
    if as_json:
        show_json(rows)
        return
    for row in rows:
        page = f" (page {row['page']})" if row["page"] and row["headings"] else ""
        show(
            f"# {row['title']}{page}\n\n{row['text']}\n" if with_text else f"{row['section']:>4}  {row['title']}{page}"
        )


@click.command("import")
@click.argument("path", required=False, type=click.Path(path_type=Path, readable=False))
@click.option("--milvus-url", envvar="HOPLIGHT_IMPORT_MILVUS_URL", show_envvar=True, help="Such as http://HOST:19530.")
@click.option("--milvus-token", envvar="HOPLIGHT_IMPORT_MILVUS_TOKEN", show_envvar=True, help="A key or USER:PASSWORD.")
@click.option(
    "--falkordb-url", envvar="HOPLIGHT_IMPORT_FALKORDB_URL", show_envvar=True, help="Such as redis://HOST:6379."
)
@click.option("--graph", envvar="HOPLIGHT_IMPORT_GRAPH", show_envvar=True, help="The graph, if FalkorDB holds several.")
@json_option
@library_option
def import_index(
    path: Path | None,
    milvus_url: str | None,
    milvus_token: str | None,
    falkordb_url: str | None,
    graph: str | None,
    as_json: bool,
) -> None:
    """Import another system's documents and graph.

    PATH is a Microsoft GraphRAG output folder or a LightRAG working folder. Without it, a running Milvus and FalkorDB
    pair is read, and left unchanged.
    """
    from retrieval.ingest.importers import read_index, read_running_pair
    from retrieval.ingest.importers.sources import import_sources
    from retrieval.ingest.pipeline import add_sources

    source_of = click.get_current_context().get_parameter_source
    typed_url = click.core.ParameterSource.COMMANDLINE in (source_of("milvus_url"), source_of("falkordb_url"))
    with ProgressLine() as progress:
        if path is not None and not typed_url:
            index = read_index(path.expanduser())
        elif path is None and milvus_url and falkordb_url:
            progress("Reading", 0, 1)
            index = read_running_pair(milvus_url, milvus_token, falkordb_url, graph)
        else:
            raise click.UsageError("Give either a PATH, or both --milvus-url and --falkordb-url.")
        with open_library(create=True) as library:
            outcomes = add_sources(library.resources, import_sources(index), progress)
    warn(index.warnings)
    report_outcomes(outcomes, as_json)


COMMANDS = (add, list_documents, read, edit, replace, remove, dismiss, import_index)
