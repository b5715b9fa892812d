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
from benchmarks.sides import Opened, Side

_CHECKOUT = Path(__file__).parents[1]
_SIZES = ("tenth", BOOK, "large")
_INTERFACES = ("python", "command", "http", "tool")
_NOW = "now"
_WARM_UP = 20
_JUDGED = 20
# The system counts CPU time in these steps.
_TICK = 0.01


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


def cases_for(sides: Sequence[Side], data: Path, scratch: Path) -> Callable[[], Iterator[Case]]:
    """Each call goes through the same questions again, but with other entities and pages."""
    book = load_data_set(data, BOOK)
    questions = list(dict.fromkeys(book.questions[id_] for id_ in book.sample(len(book.questions) - 1)))
    listed = [json.loads(side.run("entities", "list", "--json", "--limit", "1000")) for side in sides]
    shared = set.intersection(*({entity["name"] for entity in held} for held in listed))
    names = [entity["name"] for entity in listed[0] if entity["name"] in shared and " " in entity["name"]]
    of_database, numbers = json.loads((_CHECKOUT / "samples" / "database-questions.json").read_bytes()), count()

    def cases() -> Iterator[Case]:
        for question, number in zip(questions, numbers, strict=False):
            one, other = (names[(number + step) % len(names)] for step in (0, len(names) // 2))
            page = write_page(scratch / f"page-{number}.md")
            yield Case(question, one, other, f"{of_database[number % len(of_database)]} In week {number}.", str(page))

    return cases


def write_page(page: Path, change: str = "raised") -> Path:
    facts = (f"In week {week}, the {page.stem} team {change} prices and lost loyal customers." for week in range(40))
    page.write_text(" ".join(facts), encoding="utf-8")
    return page


@contextmanager
def prepared(side: Side, feature: str, cases: Iterator[Case], scratch: Path) -> Iterator[None]:
    """With what the feature needs. Documents that it added are removed again."""
    held = (
        {document["id"] for document in json.loads(side.run("list", "--json"))}
        if feature in ("changes", "add")
        else None
    )
    if feature == "changes":
        side.run("add", *map(write_page, (scratch / f"{name}.md" for name in EDITIONS), ("raised", "cut")))
    if feature == "evaluate":
        asked = (json.dumps({"_id": str(n), "text": case.question}) for n, case in enumerate(islice(cases, _JUDGED)))
        (questions := scratch / "questions.jsonl").write_text("\n".join(asked))
        hits = map(str.split, side.run("run", questions, "--top-k", "3").splitlines())
        (qrels := scratch / "qrels.txt").write_text("\n".join(f"{hit[0]} 0 {hit[2]} 1" for hit in hits))
        side.run("judgments", "import", qrels, "--questions", questions, "--replace")
    try:
        yield
    finally:
        if held and (added := {document["id"] for document in json.loads(side.run("list", "--json"))} - held):
            side.run("remove", *added)


def time_warm(
    sides: Sequence[Side], feature: str, interface: str, cases: Sequence[Case], lightrag: Path | None
) -> dict[str, list[Time]]:
    with ExitStack() as stack:
        opened = {side.name: stack.enter_context(side.open(feature, interface, warm=True)) for side in sides}
        if lightrag and (feature, interface) == ("graph", "python"):
            ours, keywords = opened[_NOW], list[object]()
            opened[_NOW] = Opened(lambda case: keywords.append(ours.call(case)), ours.process_id)
            opened["LightRAG mix"] = stack.enter_context(sides[0].lightrag(lightrag, keywords.pop))
        turns = [[timed(process_id, call, case) for call, process_id in opened.values()] for case in cases]
    return {name: [turn[at] for turn in turns] for at, name in enumerate(opened)}


def time_cold(sides: Sequence[Side], feature: str, interface: str, cases: Sequence[Case]) -> dict[str, list[Time]]:
    """From nothing running, to one result, to nothing running."""

    def once(side: Side, case: Case) -> None:
        with side.open(feature, interface, warm=False) as opened:
            opened.call(case)

    turns = [[timed(None, once, side, case) for side in sides] for case in cases]
    return {side.name: [turn[at] for turn in turns] for at, side in enumerate(sides)}


def time_feature(
    sides: Sequence[Side], feature: str, cases: Callable[[], Iterator[Case]], flags: Mapping[str, Any]
) -> None:
    for interface in (each for each in flags["interfaces"] if getattr(FEATURES[feature], each)):
        is_slow = FEATURES[feature].is_slow or interface == "command"
        warm_up, repeats = (1, min(flags["few"], flags["warm"])) if is_slow else (_WARM_UP, flags["warm"])
        if repeats:
            times = time_warm(sides, feature, interface, list(islice(cases(), warm_up + repeats)), flags["lightrag"])
            compare(f"{feature}, {interface}, warm", {side: held[warm_up:] for side, held in times.items()})
        if flags["cold"]:
            compare(
                f"{feature}, {interface}, cold",
                time_cold(sides, feature, interface, list(islice(cases(), flags["cold"]))),
            )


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
    "--few", type=click.IntRange(1), default=5, help="Warm cases of a command, or of a feature that reads or adds."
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
                if not json.loads(side.run("list", "--json")):
                    index(side, files_of(size, data, scratch))
                # An index that is out of step is rebuilt now, and not in a case.
                side.run("search", "start")
            cases = cases_for(sides, data, scratch)
            for feature in flags["features"]:
                with ExitStack() as stack:
                    for side in sides:
                        stack.enter_context(prepared(side, feature, cases(), scratch))
                    time_feature(sides, feature, cases, flags)


if __name__ == "__main__":
    main()
