"""Commands that check, repair and re-index a library."""

import sys

import click

from retrieval.interfaces.cli.common import ProgressLine, json_option, library_option, open_library, show, show_json
from retrieval.interfaces.cli.llm_extraction import confirm_sending, extractor_options, show_estimate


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

    Edits and judgments are kept. A run that is stopped goes on where it was when you run it again.
    """
    from retrieval.upkeep.reindexing import estimate_extracting

    if (extractor or estimate) and not extract:
        raise click.UsageError("--extractor and --estimate go with --extract.")
    with open_library(must_exist=True, extractor=extractor) as library:
        if estimate:
            show_estimate(estimate_extracting(library.resources), as_json=False)
            return
        if extract and library.resources.settings.extractor == "llm":
            confirm_sending(estimate_extracting(library.resources), yes)
        with ProgressLine() as progress:
            done = library.reindex(extract=extract, progress=progress)
    for line in done:
        show(line)


COMMANDS = (doctor, reindex)
