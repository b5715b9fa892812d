"""Commands that search and export the knowledge graph."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retrieval.errors import InputError
from retrieval.interfaces.cli.common import json_option, library_option, open_library, show, tell, warn
from retrieval.interfaces.cli.options import filter_options, given, graph_options
from retrieval.interfaces.cli.search import QUERY_COMMAND
from retrieval.interfaces.notices import emptied_notices

if TYPE_CHECKING:
    from retrieval.records.graph import GraphTrace


@click.command(context_settings=QUERY_COMMAND)
@click.argument("question")
@graph_options
@filter_options
@json_option
@library_option
def graph(question: str, as_json: bool, **flags: Any) -> None:
    """Search the knowledge graph: entities, then paths and relations with their sentences."""
    from retrieval.records.filters import Filters
    from retrieval.records.graph import GraphOptions

    filters, options = given(Filters, flags), given(GraphOptions, flags)
    with open_library() as library:
        _show_trace(library.graph(question, filters, options), as_json)


@click.command()
@click.argument("start")
@click.argument("end")
@click.option("--paths", type=int, default=3, show_default=True, help="How many paths.")
@filter_options
@json_option
@library_option
def connect(start: str, end: str, paths: int, as_json: bool, **flags: Any) -> None:
    """Show the best paths between two entities."""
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


COMMANDS = (graph, connect, export)
