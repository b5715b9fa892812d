"""API clients and browsers on one library, while a book is added and removed again and again.

python -m benchmarks.load DATA --home HOME [--seconds N] [--clients N] [--browsers N]

It fails on an error, a half-added book, one user's filter or chat in another's page, or memory that grows.
"""

import asyncio
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

import click
from playwright.async_api import async_playwright

from benchmarks.datasets import BOOK, load_data_set
from benchmarks.load_users import (
    ERROR,
    GROWTH,
    HALF_ADDED,
    MIXED_UP,
    Trial,
    browse,
    call_api,
    look_at_the_book,
    watch_the_book,
)
from benchmarks.processes import HOPLIGHT, megabytes, running
from retrieval.settings import load_settings
from retrieval.workbench import Workbench

_SECONDS_BETWEEN_SAMPLES = 2


async def sample_memory(trial: Trial, process_ids: list[int]) -> list[float]:
    """The most in each whole cycle of adding and removing."""
    most: defaultdict[int, float] = defaultdict(float)
    while trial.goes_on:
        cycle = trial.cycles
        most[cycle] = max(most[cycle], await asyncio.to_thread(megabytes, process_ids))
        await asyncio.sleep(_SECONDS_BETWEEN_SAMPLES)
    return [most[cycle] for cycle in range(trial.cycles)]


async def change_the_library(trial: Trial, book: Path) -> None:
    """At least twice, however long that takes: the others go on until it is done."""

    async def hoplight(*arguments: str) -> str:
        started = time.monotonic()
        done = await asyncio.to_thread(subprocess.run, [HOPLIGHT, *arguments], capture_output=True, text=True)
        if done.returncode:
            raise click.ClickException(f"hoplight {arguments[0]} failed: {done.stderr}")
        trial.seconds[f"hoplight {arguments[0]}"].append(time.monotonic() - started)
        return done.stdout

    async with trial.client() as client:
        while trial.goes_on:
            added = json.loads(await hoplight("add", str(book), "--json"))
            trial.whole = await look_at_the_book(trial, client)
            trial.expect(bool(trial.whole), ERROR, "the added book is not found")
            await hoplight("remove", *(outcome["document_id"] for outcome in added))
            trial.expect(not await look_at_the_book(trial, client), ERROR, "the removed book is still found")
            trial.cycles += 1


async def run(trial: Trial, book: Path, clients: int, browsers: int, process_ids: list[int]) -> list[float]:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        async with asyncio.TaskGroup() as tasks:
            memory = tasks.create_task(sample_memory(trial, process_ids))
            tasks.create_task(change_the_library(trial, book))
            tasks.create_task(watch_the_book(trial))
            for user in range(clients):
                tasks.create_task(call_api(trial, user))
            for user in range(browsers):
                tasks.create_task(browse(trial, user, browser))
    return memory.result()


def report(trial: Trial, memory: list[float], growth_allowed: float) -> None:
    for name, seconds in sorted(trial.seconds.items()):
        click.echo(
            f"{name}: {len(seconds):,} times, median {statistics.median(seconds):.2f} s, most {max(seconds):.2f} s"
        )
    click.echo(f"The changing book was absent {trial.looks[frozenset()]} times, and whole {trial.looks[trial.whole]}")
    for found in trial.looks.elements():
        trial.expect(not found or found == trial.whole, HALF_ADDED, f"{len(found & trial.whole)} of its best passages")
    click.echo(f"Most memory in each cycle, in MB: {', '.join(f'{most:.0f}' for most in memory)}")
    growth = max(memory[len(memory) // 2 :]) / max(memory[: len(memory) // 2]) - 1
    trial.expect(growth <= growth_allowed, GROWTH, f"by {growth:.0%}, from the first half of the cycles to the second")
    for kind in (ERROR, HALF_ADDED, MIXED_UP, GROWTH):
        click.echo(f"{kind.capitalize()}: {len(trial.faults[kind])}")
        for fault in list(dict.fromkeys(trial.faults[kind]))[:5]:
            click.echo(f"    {fault}")


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), required=True, help="Where the book's library is kept.")
@click.option("--changing", type=click.Path(exists=True, path_type=Path), help="[default: DATA's entrepreneurship.md]")
@click.option("--seconds", default=300, help="It lasts longer if the book has not been added and removed twice.")
@click.option("--clients", default=20)
@click.option("--browsers", default=5)
@click.option("--growth", default=0.1, help="The share by which memory may grow and still count as flat.")
def main(
    data: Path, home: Path, changing: Path | None, seconds: int, clients: int, browsers: int, growth: float
) -> None:
    book, changing = load_data_set(data, BOOK), changing or data / "books" / "entrepreneurship.md"
    with Workbench(BOOK, load_settings(home=home, llm="none")) as library:
        if not library.documents():
            library.add(book.corpus)
        facets, source = library.browse.facets(), library.resources.folder.path
    chapters = [heading for heading in facets.chapters if heading.startswith("Chapter ")]
    with tempfile.TemporaryDirectory() as folder, ExitStack() as servers:
        scratch = Path(folder)
        shutil.copytree(source, scratch / BOOK, ignore=shutil.ignore_patterns("run"))
        (scratch / ".sample-done").touch()
        os.environ.update(HOPLIGHT_HOME=folder, HOPLIGHT_LIBRARY=BOOK, HOPLIGHT_LLM="none", HOPLIGHT_READ_ONLY="false")
        api, api_id = servers.enter_context(running(scratch, "serve"))
        app, app_id = servers.enter_context(running(scratch, "app", "--no-browser"))
        trial = Trial(api, app, list(book.questions.values()), chapters, list(facets.books), time.monotonic() + seconds)
        memory = asyncio.run(run(trial, changing, clients, browsers, [api_id, app_id]))
        for log in scratch.glob("*.log"):
            trial.expect("Traceback" not in (text := log.read_text()), ERROR, f"{log.name}: {text[-600:]}")
    report(trial, memory, growth)
    sys.exit(any(trial.faults.values()))


if __name__ == "__main__":
    main()
