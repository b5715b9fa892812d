"""Commands that rank passages."""

import textwrap
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from retrieval.interfaces.cli.opening import open_library, start_stores
from retrieval.interfaces.cli.options import (
    QUERY_COMMAND,
    filter_options,
    given,
    json_option,
    library_option,
    search_options,
)
from retrieval.interfaces.cli.output import ProgressLine, show, show_json, tell, warn
from retrieval.records.notices import emptied_notices

if TYPE_CHECKING:
    from retrieval.records.search import SearchResult

_WIDTH = 110


@click.command(context_settings=QUERY_COMMAND)
@click.argument("query")
@search_options
@filter_options
@json_option
@library_option
def search(query: str, as_json: bool, **flags: Any) -> None:
    """Find passages."""
    start_stores()
    from retrieval.records.filters import Filters
    from retrieval.records.search import SearchOptions

    filters, options = given(Filters, flags), given(SearchOptions, flags)
    with open_library() as library:
        result = library.search(query, filters, options)
    warn([*result.notices, *emptied_notices(result.emptied_by)])
    if result.expansions:
        warn([f"Also searched for: {', '.join(result.expansions)}."])
    if result.focus:
        warn([f"Preferred the documents of {result.focus.label}."])
    if as_json:
        show_json(result.hits)
    else:
        _show_hits(result)


@click.command()
@click.argument("queries", type=click.Path(path_type=Path))
@search_options
@filter_options
@json_option
@library_option
def run(queries: Path, as_json: bool, **flags: Any) -> None:
    """Rank for each line of a JSONL file (`_id`, `text`), and print a TREC run."""
    from retrieval.interfaces.trec_runs import read_queries
    from retrieval.judging.exporting import run_lines
    from retrieval.records.filters import Filters
    from retrieval.records.search import SearchOptions

    filters, options = given(Filters, flags), given(SearchOptions, flags | {"one_per_document": True})
    asked, notices = read_queries(queries), Counter[str]()
    with open_library() as library, ProgressLine() as progress:
        for done, (query_id, text) in enumerate(asked.items()):
            progress("Searching", done, len(asked))
            result = library.search(text, filters, options)
            notices.update([*(notice.gist for notice in result.notices), *emptied_notices(result.emptied_by)])
            if as_json:
                show_json({"query_id": query_id, "hits": result.hits, "seconds": result.seconds}, indent=None)
            elif lines := run_lines(query_id, result):
                click.echo("\n".join(lines))
    warn(f"{notice} [{count:,} of {len(asked):,} queries]" for notice, count in notices.items())


@click.command(context_settings=QUERY_COMMAND)
@click.argument("query")
@json_option
@library_option
def analyse(query: str, as_json: bool) -> None:
    """Show what a question asks for and names, and the strategy that suits it."""
    with open_library() as library:
        analysis = library.analyse(query)
    warn(analysis.notices)
    if as_json:
        show_json(analysis)
        return
    filters = analysis.suggested_filters.model_dump(mode="json", exclude_defaults=True)
    show(f"Intent: {analysis.intent}\nStrategy: {analysis.strategy}, because {analysis.reason}")
    show(f"Entities: {', '.join(analysis.entities)}\nKeywords: {', '.join(analysis.keywords)}")
    show(f"Sub-questions: {' | '.join(analysis.sub_questions)}\nFilters named, not applied: {filters or 'none'}")


@click.command()
@click.option("--add", "added", multiple=True, metavar="A,B", help="Add a group of words that mean the same.")
@click.option("--remove", "removed", multiple=True, metavar="WORD", help="Remove the groups that have this word.")
@library_option
def synonyms(added: tuple[str, ...], removed: tuple[str, ...]) -> None:
    """Show or change the synonyms that `--expand synonyms` uses."""
    with open_library(create=bool(added)) as library:
        preferences = library.preferences
        if added or removed:
            kept = [group for group in preferences.synonyms() if set(removed).isdisjoint(group)]
            preferences.set_synonyms([*kept, *(group.split(",") for group in added)])
        for group in preferences.synonyms():
            show(", ".join(group))


def _show_hits(result: "SearchResult") -> None:
    if not result.hits:
        tell("No passages were found.")
    for chain in result.chains[:1]:
        steps = (f"{f' —[{link.bridge}]→ ' if link.bridge else ''}{link.citation.text}" for link in chain.links)
        show(f"Chain: {''.join(steps)}\n")
    for rank, hit in enumerate(result.hits, 1):
        text = " … ".join(snippet.text for snippet in hit.snippets)
        lines = [textwrap.fill(text, _WIDTH), *(f"Also in {cited.text}" for cited in hit.also_in)]
        show(f"{rank}. [{hit.score:.2f}] {hit.citation.text}\n{textwrap.indent('\n'.join(lines), '   ')}\n")


COMMANDS = (search, run, analyse, synonyms)
