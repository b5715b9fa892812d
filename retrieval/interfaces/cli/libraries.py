"""Commands for a library as a whole: creating, deleting, backing up, restoring, checking and re-indexing."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from retrieval.errors import HoplightError, InputError
from retrieval.interfaces.cli.opening import chosen_settings, open_library
from retrieval.interfaces.cli.options import extractor_options, json_option, library_option
from retrieval.interfaces.cli.output import ProgressLine, confirm_sending, show, show_estimate, show_json, warn
from retrieval.stores.folder import library_names

if TYPE_CHECKING:
    from retrieval.settings import Settings


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def libraries(context: click.Context, as_json: bool) -> None:
    """List, create or delete libraries."""
    if context.invoked_subcommand is None:
        context.invoke(list_libraries, as_json=as_json)


@libraries.command("list")
@json_option
def list_libraries(as_json: bool) -> None:
    """List the libraries, with their sizes."""
    settings = chosen_settings()
    rows = [_described(settings, name) for name in library_names(settings.home)]
    if as_json:
        show_json(rows)
        return
    for row in rows:
        counts = ", ".join(f"{value:,} {kind}" for kind, value in row.items() if isinstance(value, int))
        show(f"{row['name']}: {row.get('error', counts)}")


def _described(settings: "Settings", name: str) -> dict[str, object]:
    from retrieval.workbench import Workbench

    try:
        with Workbench(name, settings) as library:
            return {"name": name, **library.browse.counts().model_dump()}
    except HoplightError as error:
        return {"name": name, "error": str(error)}


@libraries.command()
@click.argument("name")
def create(name: str) -> None:
    """Create an empty library."""
    from retrieval.upkeep.libraries import create_library

    create_library(chosen_settings(), name)
    show(f"Created the library {name}.")


@libraries.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@click.option("--force", is_flag=True, help="Delete it even if its catalog or its servers cannot be reached.")
def delete(name: str, yes: bool, force: bool) -> None:
    """Delete a library for good: its documents, edits and judgments, and its indexes on any server."""
    from retrieval.upkeep.libraries import delete_library, existing_folder

    settings = chosen_settings()
    existing_folder(settings, name)
    if not yes:
        if not sys.stdin.isatty():
            raise InputError(f"Deleting {name!r} cannot be undone. Add --yes to go ahead.")
        click.confirm(f"Delete {name!r}, with its documents, edits and judgments?", abort=True, err=True)
    warn(delete_library(settings, name, force=force))
    show(f"Deleted the library {name}.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--force", is_flag=True, help="Write over FILE if it exists.")
@library_option
def backup(file: Path, force: bool) -> None:
    """Save the library as one file. It can be in use meanwhile."""
    file = file.expanduser()
    with open_library(must_exist=True) as library:
        library.back_up(file, overwrite=force)
    show(f"Saved the library {library.name} as {file} ({file.stat().st_size / 1024**2:,.1f} MB).")


@click.command()
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option("--replace", is_flag=True, help="Take the place of a library of the same name, whose content is lost.")
@library_option
def restore(file: Path, replace: bool) -> None:
    """Make a library from a backup. It has its old name, unless --library or HOPLIGHT_LIBRARY gives another."""
    from retrieval.upkeep import backups
    from retrieval.workbench import Workbench

    settings = chosen_settings()
    name = settings.library if "library" in settings.model_fields_set else None
    restored = backups.restore(settings, file.expanduser(), name, replace=replace)
    warn(restored.notices)
    with Workbench(restored.name, settings) as library:
        show(f"Restored the library {restored.name}, with {library.browse.counts().documents:,} documents.")
        with ProgressLine() as progress:
            library.catch_up(progress)


@click.command()
@click.option("--check", is_flag=True, help="Only report; repair nothing.")
@json_option
@library_option
def doctor(check: bool, as_json: bool) -> None:
    """Check the library and repair it. Exits with 0 if it ends healthy."""
    with open_library() as library, ProgressLine() as progress:
        checkup = library.doctor(repair=not check, progress=progress)
    if as_json:
        show_json(checkup.model_dump(mode="json") | {"healthy": checkup.healthy})
    else:
        for problem in checkup.problems:
            show(f"Found: {problem}")
        for repair in checkup.repairs:
            show(f"Repaired: {repair}")
        if checkup.healthy:
            show("The library is healthy: the catalog, Milvus and FalkorDB agree.")
        else:
            show("`hoplight doctor` repairs what it can." if check else f"Not repaired: {' '.join(checkup.remaining)}")
    sys.exit(0 if checkup.healthy else 1)


@click.command()
@click.option("--extract", is_flag=True, help="Also cut passages and find entities and relations again.")
@extractor_options
@library_option
def reindex(extract: bool, extractor: str | None, estimate: bool, yes: bool) -> None:
    """Rebuild the indexes, with the embedder and in the stores that the settings name.

    Edits and judgments are kept, and so is a graph that an LLM made, unless you give --extractor local. A run
    that is stopped goes on where it was when you run it again.
    """

    if (extractor or estimate) and not extract:
        raise click.UsageError("--extractor and --estimate go with --extract.")
    with open_library(must_exist=True, extractor=extractor) as library:
        if estimate:
            show_estimate(library.estimate_extracting(), as_json=False)
            return
        if extract and library.settings.extractor == "llm":
            confirm_sending(library.estimate_extracting(), yes)
        with ProgressLine() as progress:
            done = library.reindex(extract=extract, replace_llm=extractor == "local", progress=progress)
    for line in done:
        show(line)


COMMANDS = (libraries, backup, restore, doctor, reindex)
