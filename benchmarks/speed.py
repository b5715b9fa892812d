"""Speed and memory, beside LightRAG on the same passages, graph and embedder. Run it on an idle machine.

python -m benchmarks.speed DATA --home HOME --lightrag PACKAGES [--size usual|large] [--questions N]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import httpx2

from benchmarks.datasets import BOOK, load_data_set
from benchmarks.large_library import write_directories
from benchmarks.processes import HOPLIGHT, megabytes, running
from retrieval import Filters, Library, SearchOptions
from retrieval.interfaces.process import tune_memory
from retrieval.settings import load_settings
from retrieval.workbench import Workbench

_LIBRARIES = {"usual": BOOK, "large": "large"}
_WARM_UP = 20
_PAGES = 3
_CLIENTS = 16
_SERVED = 64


def seconds_of[*T](work: Callable[[*T], object], *arguments: *T) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def report(name: str, seconds: Sequence[float]) -> float:
    median, worst = statistics.median(seconds), statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    click.echo(f"{name}: median {1000 * median:,.0f} ms, 95th percentile {1000 * worst:,.0f} ms")
    return median


def hoplight(*arguments: str | Path) -> None:
    subprocess.run([HOPLIGHT, *arguments], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def build(data: Path, size: str, scratch: Path) -> None:
    files = [load_data_set(data, BOOK).corpus]
    if size == "large":
        books, terms = sorted((data / "books").glob("*.md")), (data / "book-terms.txt").read_text("utf-8").splitlines()
        files = [*books, *write_directories(books, terms, scratch)]
    with ThreadPoolExecutor(1) as pool:
        adding, most = pool.submit(seconds_of, lambda: hoplight("add", *files)), 0.0
        while not adding.done():
            most = max(most, megabytes([os.getpid()]))
            time.sleep(2)
    click.echo(f"Indexing: {adding.result():,.0f} s, in at most {most:,.0f} MB")


def time_searches(library: Workbench, questions: Sequence[str]) -> tuple[float, list[dict[str, object]]]:
    """The graph search's median, and each question with the keywords that it found."""
    keywords: list[dict[str, object]] = []
    chapter = Filters(chapters=("Chapter 5",))
    searches: dict[str, Callable[[str], object]] = {
        "Document search": library.search,
        "Graph search": lambda text: keywords.append({"text": text, **vars(library.graph(text).sub_queries)}),
        "multihop": lambda text: library.search(text, options=SearchOptions(strategy="multihop")),
        "Document search in one chapter": lambda text: library.search(text, chapter),
        "Graph search in one chapter": lambda text: library.graph(text, chapter),
    }
    # No question comes twice, so the result cache never answers.
    medians = {
        name: report(name, [seconds_of(search, text) for text in questions][_WARM_UP:])
        for name, search in searches.items()
    }
    click.echo(f"Memory, with the stores: {megabytes([os.getpid()]):,.0f} MB")
    return medians["Graph search"], keywords


def time_plain_program(questions: Sequence[str]) -> float:
    """Before the garbage collector is tuned, as the `hoplight` command tunes it."""
    with Library() as library:
        return report("Graph search in a plain program", [seconds_of(library.graph, q) for q in questions][_WARM_UP:])


def time_adding(library: Workbench, pages: Sequence[Path], questions: Sequence[str]) -> None:
    adding, searching = [], []
    for page, question in zip(pages, questions, strict=False):
        adding.append(seconds_of(library.add, page))
        searching.append(seconds_of(library.graph, question))
    report("Adding a page, stores running", adding)
    report("The first graph search after that", searching)


def time_serving(home: Path, questions: Sequence[str]) -> None:
    """Each round asks the same questions for another number of facts, so that the result cache never answers."""
    with running(home, "serve", "--workers", str(os.cpu_count())) as (address, _), httpx2.Client(timeout=600) as client:

        def rate(clients: int, facts: int) -> float:
            def ask(question: str) -> None:
                client.post(f"{address}/graph", json={"query": question, "max_facts": facts}).raise_for_status()

            with ThreadPoolExecutor(clients) as pool:
                return len(questions) / seconds_of(lambda: list(pool.map(ask, questions)))

        for facts in (8, 9):
            rate(_CLIENTS, facts)
        alone, together = rate(1, 10), rate(_CLIENTS, 11)
    click.echo(f"/graph a second: {alone:.1f} alone, {together:.1f} for {_CLIENTS} ({together / alone:.2f} times)")


def time_lightrag(
    packages: Path, home: Path, name: str, keywords: list[dict[str, object]], ours: Mapping[str, float]
) -> None:
    working = home / f".lightrag-{name}"
    command: list[str | Path] = [sys.executable, "-m", "benchmarks.lightrag_side", packages, home, name, working]
    done = subprocess.run(command, input=json.dumps(keywords), text=True, stdout=subprocess.PIPE, check=True)
    medians = {mode: report(f"LightRAG {mode}", held[_WARM_UP:]) for mode, held in json.loads(done.stdout).items()}
    for search, seconds in ours.items():
        click.echo(f"{search} takes {seconds / medians['mix']:.2f} times as long as LightRAG's mix")


def write_pages(scratch: Path, kind: str) -> list[Path]:
    pages = [scratch / f"{kind}-{number}.md" for number in range(_PAGES)]
    for page in pages:
        facts = (f"In week {week}, the {page.stem} team raised prices and lost loyal customers." for week in range(40))
        page.write_text(" ".join(facts), encoding="utf-8")
    return pages


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), required=True, help="Where the libraries are kept.")
@click.option("--lightrag", type=click.Path(exists=True, path_type=Path), help="A folder with lightrag-hku in it.")
@click.option("--size", type=click.Choice(list(_LIBRARIES)), default="usual")
@click.option("--questions", default=150, help=f"After {_WARM_UP} that warm up.")
def main(data: Path, home: Path, lightrag: Path | None, size: str, questions: int) -> None:
    name, book = _LIBRARIES[size], load_data_set(data, BOOK)
    os.environ.update(HOPLIGHT_HOME=str(home), HOPLIGHT_LIBRARY=name, HOPLIGHT_LLM="none")
    asked = list(dict.fromkeys(book.questions[id_] for id_ in book.sample(_WARM_UP + questions)))
    with tempfile.TemporaryDirectory() as folder:
        with Workbench(name, load_settings()) as library:
            if not library.documents():
                build(data, size, Path(folder))
            click.echo(", ".join(f"{count:,} {kind}" for kind, count in library.browse.counts()))
            click.echo(f"First search, which starts the stores: {seconds_of(library.search, 'start'):.1f} s")
            plain = time_plain_program(asked)
            tune_memory()
            ours, keywords = time_searches(library, asked)
            warm = write_pages(Path(folder), "running")
            time_adding(library, warm, asked)
        cold = write_pages(Path(folder), "stopped")
        report("`hoplight add` of a page, from nothing", [seconds_of(hoplight, "add", page) for page in cold])
        hoplight("remove", *(page.stem for page in (*warm, *cold)))
    report("`hoplight --help`", [seconds_of(hoplight, "--help") for _ in range(10)])
    time_serving(home, asked[:_SERVED])
    if lightrag:
        time_lightrag(lightrag, home, name, keywords, {"Graph search": ours, "In a plain program, it": plain})


if __name__ == "__main__":
    main()
