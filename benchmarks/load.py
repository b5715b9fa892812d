"""API clients and browsers on one library, while part of a book is added and removed again and again.

python -m benchmarks.load DATA --home HOME [--cycles N] [--clients N] [--browsers N]

It fails on an error, a half-added book, one user's filter or chat in another's page, or memory that grows or
is over its limit. With HOPLIGHT_MILVUS_URL or HOPLIGHT_FALKORDB_URL it tries that server, whose memory is not counted.
"""

import asyncio
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import click
from playwright.async_api import async_playwright

from benchmarks.datasets import BOOK, load_data_set
from benchmarks.load_users import (
    ERROR,
    HALF_ADDED,
    MEMORY,
    MIXED_UP,
    Trial,
    browse,
    call_api,
    look_at_the_book,
    watch_the_book,
)
from benchmarks.processes import HOPLIGHT, megabytes, running
from retrieval.providers.reader_files import reader_folder
from retrieval.records.base import no_progress
from retrieval.settings import load_settings
from retrieval.workbench import Workbench

_SECONDS_BETWEEN_SAMPLES = 2
_FEW_USERS = 4
_MOST_MEGABYTES, _MOST_GROWTH = 3_000, 0.1


async def sample_memory(trial: Trial, process_ids: list[int]) -> None:
    while trial.goes_on:
        cycle = trial.cycles
        trial.memory[cycle] = max(trial.memory[cycle], await asyncio.to_thread(megabytes, process_ids))
        await asyncio.sleep(_SECONDS_BETWEEN_SAMPLES)


def hoplight(environment: Mapping[str, str], *arguments: str) -> str:
    done = subprocess.run([HOPLIGHT, *arguments], env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise click.ClickException(f"hoplight {arguments[0]} failed: {done.stderr}")
    return done.stdout


async def change_the_library(trial: Trial, book: Path, environment: Mapping[str, str]) -> None:
    async def command(*arguments: str) -> str:
        with trial.timing(f"hoplight {arguments[0]}"):
            return await asyncio.to_thread(hoplight, environment, *arguments)

    # Loading the models is no growth.
    while trial.cold_users:
        await asyncio.sleep(_SECONDS_BETWEEN_SAMPLES)
    async with trial.client() as client:
        while trial.goes_on:
            added = json.loads(await command("add", str(book), "--json"))
            trial.whole = await look_at_the_book(trial, client)
            trial.expect(bool(trial.whole), ERROR, "the added book is not found")
            await command("remove", *(outcome["document_id"] for outcome in added))
            trial.expect(not await look_at_the_book(trial, client), ERROR, "the removed book is still found")
            trial.cycles += 1


async def use_browsers(trial: Trial, count: int) -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        await asyncio.gather(*(browse(trial, user, browser) for user in range(count)))


def try_library(
    library: Workbench, questions: list[str], changing: Path, *, cycles: int, clients: int, browsers: int
) -> Trial:
    """On a copy of it, in the stores that the environment names."""
    facets = library.browse.facets()
    chapters = [heading for heading in facets.chapters if heading.startswith("Chapter ")]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        scratch = Path(folder)
        shutil.copytree(library.resources.folder.path, scratch / BOOK, ignore=shutil.ignore_patterns("run"))
        own = {"HOME": folder, "LIBRARY": BOOK, "LLM": "none", "READ_ONLY": "false"}
        environment = os.environ | {f"HOPLIGHT_{name}": value for name, value in own.items()}
        servers.callback(hoplight, environment, "libraries", "delete", BOOK, "--yes")
        hoplight(environment, "reindex")
        # Under many users, their threads would leave the writer so little time that a cycle took many minutes.
        start = partial(
            running, scratch, environment=environment, niceness=10 if clients + browsers > _FEW_USERS else 0
        )
        api, api_id = servers.enter_context(start("serve"))
        trial = Trial(api, "", questions, chapters, list(facets.books), cycles, cold_users=set(range(browsers)))
        process_ids = [api_id]
        if browsers:
            trial.app, app_id = servers.enter_context(start("app", "--no-browser"))
            process_ids.append(app_id)

        async def run() -> None:
            await asyncio.gather(
                sample_memory(trial, process_ids),
                change_the_library(trial, changing, environment),
                watch_the_book(trial),
                *([use_browsers(trial, browsers)] if browsers else []),
                *(call_api(trial, user) for user in range(clients)),
            )

        asyncio.run(run())
        for log in scratch.glob("*.log"):
            before, traceback, after = log.read_text().partition("Traceback")
            trial.expect(not traceback, ERROR, f"{log.name}: {before[-200:]}{traceback}{after[:6_000]}")
    for found in trial.looks.elements():
        trial.expect(not found or found == trial.whole, HALF_ADDED, f"{len(found & trial.whole)} of its best passages")
    return trial


def report(trial: Trial, weights: float) -> None:
    for name, seconds in sorted(trial.seconds.items()):
        click.echo(
            f"{name}: {len(seconds):,} times, median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s"
        )
    click.echo(f"The changing book was absent {trial.looks[frozenset()]} times, and whole {trial.looks[trial.whole]}")
    memory = [trial.memory[cycle] - weights for cycle in range(trial.cycles)]
    click.echo(f"Most MB in each cycle, less {weights:.0f} of readers: {', '.join(f'{most:.0f}' for most in memory)}")
    growth = max(memory[len(memory) // 2 :]) / max(memory[: len(memory) // 2]) - 1
    trial.expect(
        growth <= _MOST_GROWTH, MEMORY, f"grew by {growth:.0%} from the first half of the cycles to the second"
    )
    trial.expect(max(memory) <= _MOST_MEGABYTES, MEMORY, f"reached {max(memory):,.0f} MB")
    for kind in (ERROR, HALF_ADDED, MIXED_UP, MEMORY):
        click.echo(f"{kind.capitalize()}: {len(trial.faults[kind])}")
        for fault in list(dict.fromkeys(trial.faults[kind]))[:5]:
            click.echo(f"    {fault}")


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), required=True, help="Where the book's library is kept.")
@click.option("--characters", default=30_000, help="How much of DATA's entrepreneurship.md is added and removed.")
@click.option("--cycles", type=click.IntRange(2), default=4, help="How often. Memory is compared between cycles.")
@click.option("--clients", default=20)
@click.option("--browsers", default=5)
def main(data: Path, home: Path, characters: int, **load: int) -> None:
    book, settings = load_data_set(data, BOOK), load_settings(home=home, llm="none")
    with Workbench(BOOK, settings) as library, tempfile.TemporaryDirectory() as scratch:
        if not library.documents():
            library.add(book.corpus)
        changing = Path(scratch, "entrepreneurship.md")
        changing.write_text((data / "books" / changing.name).read_text("utf-8")[:characters], "utf-8")
        reader = reader_folder(settings.reader_model, no_progress) / "model.bin"
        trial = try_library(library, list(book.questions.values()), changing, **load)
    # The API and the app have a reader each.
    report(trial, (1 + bool(load["browsers"])) * reader.stat().st_size / 1e6)
    sys.exit(any(trial.faults.values()))


if __name__ == "__main__":
    main()
