"""Each feature's time through each interface, warm and cold, beside a release and LightRAG in the same run.

python -m benchmarks.speed DATA --home HOME [--release CHECKOUT] [--lightrag PACKAGES] [--size book --size large]

The sides take turns at each case. CPU time, which has the stores' processes in it, stays fair on a busy machine.
"""

import json
import os
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager
from itertools import count, islice
from pathlib import Path
from typing import Any, NamedTuple

import click

from benchmarks.datasets import BOOK, load_data_set
from benchmarks.features import DATABASE, EDITIONS, FEATURES, Case
from benchmarks.large_library import write_directories
from benchmarks.processes import cpu_seconds, megabytes
from benchmarks.sides import Side

_CHECKOUT = Path(__file__).parents[1]
_SIZES = ("tenth", BOOK, "large")
_INTERFACES = ("python", "command", "http", "tool", "app")
_NOW = "now"
_WARM_UP = 20
_JUDGED = 20
# The system counts CPU time in these steps.
_TICK = 0.01
# BLAS's threads spin for a while after one side's turn, and would take a core from the next.
_SETTLING_SECONDS = 0.15

type Cases = Callable[[], Iterator[Case]]


class Time(NamedTuple):
    wall: float
    cpu: float


def seconds_of[*T](work: Callable[[*T], object], *arguments: *T) -> float:
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def report(name: str, seconds: Sequence[float]) -> float:
    median, worst = statistics.median(seconds), statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    click.echo(f"{name}: median {1000 * median:,.0f} ms, 95th percentile {1000 * worst:,.0f} ms")
    return median


def timed[*T](process_id: int | None, work: Callable[[*T], object], *arguments: *T) -> Time:
    time.sleep(_SETTLING_SECONDS)
    before = cpu_seconds(process_id)
    return Time(seconds_of(work, *arguments), cpu_seconds(process_id) - before)


def compare(row: str, times: Mapping[str, Sequence[Time]]) -> None:
    """Medians, and this checkout's as a multiple of each other side's."""
    medians = {
        side: Time(
            statistics.median(t.wall for t in held), statistics.median_grouped([round(t.cpu, 2) for t in held], _TICK)
        )
        for side, held in times.items()
    }
    ours, cells = medians[_NOW], []
    for side, (wall, cpu) in medians.items():
        ratios = (
            "" if side == _NOW else f" (now is {ours.wall / wall:.2f} times, CPU {ours.cpu / max(cpu, _TICK / 10):.2f})"
        )
        cells.append(f"{side} {1000 * wall:,.0f} ms, CPU {1000 * cpu:,.0f}{ratios}")
    click.echo(f"{row:<40}{' | '.join(cells)}")


def files_of(size: str, data: Path, scratch: Path) -> list[Path]:
    book = load_data_set(data, BOOK).corpus
    if size == "tenth":
        text = book.read_text("utf-8")
        (book := scratch / book.name).write_text(text[: text.index("\n#", len(text) // 10)], "utf-8")
    if size != "large":
        return [book]
    books, terms = sorted((data / "books").glob("*.md")), (data / "book-terms.txt").read_text("utf-8").splitlines()
    return [*books, *write_directories(books, terms, scratch)]


def index(side: Side, files: Sequence[Path]) -> None:
    with ThreadPoolExecutor(1) as pool:
        adding, most = pool.submit(lambda: timed(None, lambda: side.run("add", *files))), 0.0
        while wait([adding], 2).not_done:
            most = max(most, megabytes([os.getpid()]))
    wall, cpu = adding.result()
    click.echo(f"Indexing, {side.name}: {wall:,.0f} s, CPU {cpu:,.0f} s, in at most {most:,.0f} MB")


def cases_for(sides: Sequence[Side], data: Path, scratch: Path) -> Cases:
    """Each call goes on to other questions, entities and pages, so that no cache of results answers."""
    book = load_data_set(data, BOOK)
    questions = list(dict.fromkeys(book.questions[id_] for id_ in book.sample(len(book.questions) - 1)))
    listed = [json.loads(side.run("entities", "list", "--json", "--limit", "1000")) for side in sides]
    shared = set.intersection(*({entity["name"] for entity in held} for held in listed))
    names = [name for entity in listed[0] if (name := entity["name"]) in shared and " " in name and name[0].isalpha()]
    of_database, numbers = json.loads((_CHECKOUT / "samples" / "database-questions.json").read_bytes()), count()

    def cases() -> Iterator[Case]:
        for number in numbers:
            question = questions[number % len(questions)]
            one, other = (names[(number + step) % len(names)] for step in (0, len(names) // 2))
            page = write_page(scratch / f"page-{number}.md")
            yield Case(question, one, other, f"{of_database[number % len(of_database)]} In week {number}.", str(page))

    return cases


def write_page(page: Path, change: str = "raised") -> Path:
    facts = (f"In week {week}, the {page.stem} team {change} prices and lost loyal customers." for week in range(40))
    page.write_text(" ".join(facts), encoding="utf-8")
    return page


def documents_in(side: Side) -> set[str]:
    return {document["id"] for document in json.loads(side.run("list", "--json"))}


@contextmanager
def prepared(side: Side, features: Sequence[str], cases: Iterator[Case], scratch: Path) -> Iterator[None]:
    """With what the features need. Documents that were added meanwhile are removed again."""
    held = documents_in(side)
    if "grid" in features and side.name == _NOW:
        # A cell is kept once it is read, so an earlier run's would answer.
        with closing(sqlite3.connect(side.home / side.library / "catalog.sqlite", autocommit=True)) as catalog:
            catalog.execute("DELETE FROM cells")
    if "changes" in features or "grid" in features:
        side.run("add", *map(write_page, (scratch / f"{name}.md" for name in EDITIONS), ("raised", "cut")))
    if "evaluate" in features:
        asked = (json.dumps({"_id": str(n), "text": case.question}) for n, case in enumerate(islice(cases, _JUDGED)))
        (questions := scratch / "questions.jsonl").write_text("\n".join(asked))
        hits = map(str.split, side.run("run", questions, "--top-k", "3").splitlines())
        (qrels := scratch / "qrels.txt").write_text("\n".join(f"{hit[0]} 0 {hit[2]} 1" for hit in hits))
        replacing = ["--replace"] * ("--replace" in side.run("judgments", "import", "--help"))
        side.run("judgments", "import", qrels, "--questions", questions, *replacing)
    try:
        yield
    finally:
        if added := documents_in(side) - held:
            side.run("remove", *added)


def time_warm(sides: Sequence[Side], interface: str, cases: Cases, flags: Mapping[str, Any]) -> None:
    """One process of each side serves every feature, as it does for a user."""
    with ExitStack() as stack:
        opened = {side.name: stack.enter_context(side.open(interface, warm=True)) for side in sides}
        for feature in (each for each in flags["features"] if getattr(FEATURES[each], interface)):
            is_slow = FEATURES[feature].is_slow or interface in ("command", "app")
            warm_up, repeats = (int(interface != "command"), flags["few"]) if is_slow else (_WARM_UP, flags["warm"])
            compared = opened
            if flags["lightrag"] and (feature, interface) == ("graph", "python"):
                ours, theirs = stack.enter_context(sides[0].beside_lightrag(opened[_NOW], flags["lightrag"]))
                compared = opened | {_NOW: ours, "LightRAG mix": theirs}
            times: dict[str, list[Time]] = {name: [] for name in compared}
            for case in islice(cases(), warm_up + repeats):
                for name, (call, process_id) in compared.items():
                    times[name].append(timed(process_id, call, feature, case))
            compare(f"{feature}, {interface}, warm", {name: held[warm_up:] for name, held in times.items()})


def time_cold(sides: Sequence[Side], interface: str, cases: Cases, flags: Mapping[str, Any]) -> None:
    """From nothing running, to one result, to nothing running."""

    def once(side: Side, feature: str, case: Case) -> None:
        with side.open(interface, warm=False) as opened:
            opened.call(feature, case)

    for feature in (each for each in flags["features"] if getattr(FEATURES[each], interface)):
        turns = [[timed(None, once, side, feature, case) for side in sides] for case in islice(cases(), flags["cold"])]
        compare(f"{feature}, {interface}, cold", {s.name: [turn[at] for turn in turns] for at, s in enumerate(sides)})


_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("data", type=_FOLDER)
@click.option("--home", type=click.Path(resolve_path=True, path_type=Path), required=True, help="Keeps the libraries.")
@click.option("--release", type=_FOLDER, help="A checkout to compare with. It gets libraries of its own.")
@click.option("--lightrag", type=_FOLDER, help="A folder with lightrag-hku in it.")
@click.option("--size", "sizes", type=click.Choice(_SIZES), multiple=True, default=_SIZES[:2], help="Ten times apart.")
@click.option("--feature", "features", type=click.Choice(list(FEATURES)), multiple=True, default=list(FEATURES))
@click.option("--interface", "interfaces", type=click.Choice(_INTERFACES), multiple=True, default=_INTERFACES)
@click.option("--warm", type=click.IntRange(0), default=150, help=f"Warm cases, after {_WARM_UP} that warm up.")
@click.option(
    "--few",
    type=click.IntRange(1),
    default=5,
    help="Warm cases of a command, a page, or what reads or adds.",
)
@click.option("--cold", type=click.IntRange(0), default=3, help="Cold cases.")
def main(data: Path, home: Path, release: Path | None, sizes: Sequence[str], **flags: Any) -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        with closing(sqlite3.connect(database := scratch / "shop.sqlite")) as connection:
            connection.executescript((_CHECKOUT / "samples" / "database.sql").read_text("utf-8"))
        settings = os.environ | {"HOPLIGHT_LLM": "none", "HOPLIGHT_DATABASES": json.dumps({DATABASE: str(database)})}
        # A release may have another kind of reader.
        as_released = {name: value for name, value in settings.items() if name != "HOPLIGHT_READER_MODEL"}
        for size in sizes:
            click.echo(f"\nThe library {size!r}")
            sides = [Side(_NOW, _CHECKOUT, home, size, settings)]
            sides += [Side("release", release, home / ".release", size, as_released)] if release else []
            for side in sides:
                if not documents_in(side):
                    index(side, files_of(size, data, scratch))
                # An index that is out of step is rebuilt now, and not in a case.
                side.run("search", "start")
            cases = cases_for(sides, data, scratch)
            with ExitStack() as stack:
                for side in sides:
                    stack.enter_context(prepared(side, flags["features"], cases(), scratch))
                for time_all, repeats in ((time_warm, flags["warm"]), (time_cold, flags["cold"])):
                    for interface in flags["interfaces"] if repeats else ():
                        time_all(sides, interface, cases, flags)


if __name__ == "__main__":
    main()
