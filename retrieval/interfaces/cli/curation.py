"""Commands that browse entities and correct the graph."""

from typing import TYPE_CHECKING

import click

from retrieval.interfaces.cli.common import json_option, library_option, open_library, show, show_json

if TYPE_CHECKING:
    from retrieval.records.edits import Edit

_DEFAULT_LIMIT = 50


@click.group(invoke_without_command=True)
@json_option
@library_option
@click.pass_context
def entities(context: click.Context, as_json: bool) -> None:
    """List, merge, rename or hide entities. An ENTITY is a name or an id."""
    if context.invoked_subcommand is None:
        context.invoke(list_entities, as_json=as_json)


@entities.command("list")
@click.argument("text", default="")
@click.option("--limit", type=click.IntRange(min=1), default=_DEFAULT_LIMIT, show_default=True)
@json_option
@library_option
def list_entities(text: str, limit: int, as_json: bool) -> None:
    """List entities, the most mentioned first; with TEXT, those that have it in a name."""
    with open_library() as library:
        found = library.browse.entities(text, limit=limit)
    if as_json:
        show_json([entity.model_dump(mode="json") for entity in found])
        return
    for entity in found:
        show(f"{entity.id}  {entity.passages:>6,} passages  {entity.name} ({entity.type})")


@entities.command()
@click.argument("entity")
@click.argument("into")
@library_option
def merge(entity: str, into: str) -> None:
    """Make ENTITY another name for INTO."""
    with open_library(must_exist=True) as library:
        _report(library.curate.merge(entity, into))


@entities.command()
@click.argument("entity")
@click.argument("name")
@library_option
def rename(entity: str, name: str) -> None:
    """Give ENTITY another NAME."""
    with open_library(must_exist=True) as library:
        _report(library.curate.rename(entity, name))


@entities.command("hide")
@click.argument("entity")
@library_option
def hide_entity(entity: str) -> None:
    """Leave ENTITY and its relations out of the graph."""
    with open_library(must_exist=True) as library:
        _report(library.curate.hide_entity(entity))


@click.group()
@library_option
def relations() -> None:
    """List an entity's relations, or hide a wrong one."""


@relations.command("list")
@click.argument("entity")
@json_option
@library_option
def list_relations(entity: str, as_json: bool) -> None:
    """List ENTITY's relations, the surest first, each with its id and its sentence."""
    with open_library(must_exist=True) as library:
        found = library.browse.relations_of(library.curate.entity_id(entity))
        ends = library.browse.entities_by_id([end for relation in found for end in (relation.source, relation.target)])
    for_json = []
    for relation in found:
        source, target = ends[relation.source].name, ends[relation.target].name
        for_json.append(relation.model_dump(mode="json") | {"source_name": source, "target_name": target})
        if not as_json:
            show(f"{relation.id}  {source} — {relation.type} {'→' if relation.directed else '—'} {target}")
            show(f"    {relation.description} ({relation.citation.text})")
    if as_json:
        show_json(for_json)


@relations.command("hide")
@click.argument("relation_id", metavar="ID")
@library_option
def hide_relation(relation_id: str) -> None:
    """Leave a relation out of the graph. `relations list` and `graph --json` give ids."""
    with open_library(must_exist=True) as library:
        _report(library.curate.hide_relation(relation_id))


@click.command()
@json_option
@library_option
def edits(as_json: bool) -> None:
    """List the corrections made to the graph, oldest first."""
    with open_library() as library:
        made = library.curate.edits()
    if as_json:
        show_json([edit.model_dump(mode="json") for edit in made])
        return
    for edit in made:
        show(f"{edit.id:>4}  {edit.made.astimezone():%Y-%m-%d %H:%M}  {edit.summary}")


@click.command()
@click.argument("number", type=int, required=False)
@library_option
def undo(number: int | None) -> None:
    """Take back a correction to the graph, by its NUMBER in `hoplight edits`. By default, the last."""
    with open_library(must_exist=True) as library:
        show(f"Undone: {library.curate.undo(number).summary}")


def _report(edit: "Edit") -> None:
    show(f"{edit.summary}. `hoplight undo {edit.id}` takes it back.")


COMMANDS = (entities, relations, edits, undo)
