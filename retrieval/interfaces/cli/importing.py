"""The command that imports another system's index."""

from pathlib import Path

import click

from retrieval.interfaces.cli.common import ProgressLine, json_option, library_option, open_library, warn
from retrieval.interfaces.cli.documents import report_outcomes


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


COMMANDS = (import_index,)
