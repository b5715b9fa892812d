"""Commands that show a library with no search: themes, profiles, and what changed."""

from typing import Any

import click

from retrieval.interfaces.cli.opening import open_library
from retrieval.interfaces.cli.options import filter_options, given, json_option, library_option
from retrieval.interfaces.cli.output import show, show_result

_limit_option = click.option(
    "--limit", type=click.IntRange(min=1), default=50, show_default=True, help="The most that a list shows."
)


@click.command()
@filter_options
@json_option
@library_option
def themes(as_json: bool, **flags: Any) -> None:
    """Show what the documents are about: their themes, each with a cited summary."""
    from retrieval.interfaces.overview_markdown import themes_markdown
    from retrieval.records.filters import Filters

    with open_library() as library:
        found = library.themes(given(Filters, flags))
    show_result(found, as_json, themes_markdown)


@click.command()
@click.argument("entity")
@_limit_option
@filter_options
@json_option
@library_option
def profile(entity: str, limit: int, as_json: bool, **flags: Any) -> None:
    """Show an entity's facts, timeline and documents."""
    from retrieval.interfaces.overview_markdown import profile_markdown
    from retrieval.records.filters import Filters

    with open_library(must_exist=True) as library:
        found = library.profile(entity, given(Filters, flags))
    show_result(found, as_json, lambda _: profile_markdown(found, limit))


@click.command()
@click.argument("entity_types", metavar="[TYPE]...", nargs=-1)
@_limit_option
@filter_options
@json_option
@library_option
def cast(entity_types: tuple[str, ...], limit: int, as_json: bool, **flags: Any) -> None:
    """List the most mentioned entities of a type: person (the default), organisation, place or any other."""
    from retrieval.interfaces.overview_markdown import cast_markdown
    from retrieval.records.filters import Filters

    with open_library() as library:
        found = library.cast(*entity_types, filters=given(Filters, flags), limit=limit)
    show_result(found, as_json, cast_markdown)


@click.command()
@click.argument("before")
@click.argument("after")
@click.option("--topic", default="", help="Only the paragraphs and sections that have these words.")
@_limit_option
@json_option
@library_option
def changes(before: str, after: str, topic: str, limit: int, as_json: bool) -> None:
    """Show the sentences added, removed and reworded between two documents, given by id or title."""
    from retrieval.interfaces.overview_markdown import changes_markdown

    with open_library(must_exist=True) as library:
        found = library.changes(before, after, topic)
    show_result(found, as_json, lambda _: changes_markdown(found, limit))


@click.command()
@click.argument("entity")
@click.argument("documents", metavar="DOCUMENT...", nargs=-1, required=True)
@library_option
def split(entity: str, documents: tuple[str, ...]) -> None:
    """Make what these documents call ENTITY an entity of its own, as for a namesake. `hoplight undo` takes it back."""
    with open_library(must_exist=True) as library:
        show(library.curate.split(entity, [library.document(name).id for name in documents]).summary)


COMMANDS = (themes, profile, cast, changes, split)
