"""Commands that search, browse, correct and export the knowledge graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retrieval.errors import InputError
from retrieval.interfaces.cli.opening import open_library, start_stores
from retrieval.interfaces.cli.options import (
    QUERY_COMMAND,
    filter_options,
    given,
    graph_options,
    json_option,
    library_option,
)
from retrieval.interfaces.cli.output import ProgressLine, show, show_json, tell, warn
from retrieval.records.notices import emptied_notices

if TYPE_CHECKING:
    from retrieval.records.edits import Edit
    from retrieval.records.graph import GraphTrace

_DEFAULT_LIMIT = 50


@click.command(context_settings=QUERY_COMMAND)
@click.argument("question")
@graph_options
@filter_options
@json_option
@library_option
def graph(question: str, as_json: bool, **flags: Any) -> None:
    """Search the knowledge graph: entities, then paths and relations with their sentences."""
    start_stores()
    from retrieval.records.filters import Filters
    from retrieval.records.graph import GraphOptions

    filters, options = given(Filters, flags), given(GraphOptions, flags)
    with open_library() as library:
        with ProgressLine(logs_steps=False) as progress:
            trace = library.graph(question, filters, options, progress=progress)
        _show_trace(trace, as_json)


@click.command()
@click.argument("start")
@click.argument("end")
@click.option("--paths", type=int, default=3, show_default=True, help="How many paths.")
@filter_options
@json_option
@library_option
def connect(start: str, end: str, paths: int, as_json: bool, **flags: Any) -> None:
    """Show the best paths between two entities."""
    start_stores()
    from retrieval.records.filters import Filters

    with open_library(must_exist=True) as library:
        _show_trace(library.connect(start, end, given(Filters, flags), count=paths), as_json)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@library_option
def export(file: Path) -> None:
    """Write the entity graph as GraphML."""
    if file.suffix.lower() not in (".graphml", ".xml"):
        raise InputError(f"The graph is written as GraphML, so give a name that ends in .graphml, not {file.name}.")
    with open_library() as library:
        library.export_graph(file)
        counts = library.browse.counts()
    tell(f"Wrote {counts.entities:,} entities and {counts.relations:,} relations to {file}.")


def _show_trace(trace: "GraphTrace", as_json: bool) -> None:
    from retrieval.interfaces.markdown import trace_markdown

    warn([*trace.notices, *emptied_notices(trace.emptied_by)])
    if as_json:
        click.echo(trace.model_dump_json())
    else:
        show(trace_markdown(trace.model_copy(update={"notices": ()})))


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
        show_json(found)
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
        show_json(made)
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


COMMANDS = (graph, connect, export, entities, relations, edits, undo)
