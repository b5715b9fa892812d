"""Graph search on the marketing book: whether facts cite the right section, who wins the heat, and how long it takes.

python -m benchmarks.graph DATA --home HOME [--damping D] [--questions N]
"""

import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.datasets import BOOK, load_data_set
from retrieval import Fact, GraphOptions, Library
from retrieval.records.graph import DEFAULT_DAMPING
from retrieval.settings import load_settings


def cites(facts: Sequence[Fact], section: str) -> bool:
    return any(section in source.source for fact in facts for source in fact.sources)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), required=True, help="Where the book's library is kept.")
@click.option("--damping", default=DEFAULT_DAMPING)
@click.option("--questions", default=1_000, help="Use a sample of this many.")
def main(data: Path, home: Path, damping: float, questions: int) -> None:
    book = load_data_set(data, BOOK)
    asked = book.sample(questions)
    right, destinations = Counter[str](), Counter[str]()
    timings, sizes = [], []
    with Library(BOOK, load_settings(home=home, llm="none")) as library:
        library.add(book.corpus)
        library.graph("A first question starts the stores")
        for question_id in asked:
            trace = library.graph(book.questions[question_id], options=GraphOptions(damping=damping))
            (section,) = book.relevant[question_id]
            right["Any fact"] += cites(trace.facts, section)
            right["Paths alone"] += cites([fact for fact in trace.facts if fact.kind == "local"], section)
            destinations.update(node.name for node in trace.nodes if node.id in trace.destinations)
            timings.append(trace.timings)
            sizes.append(len(trace.nodes) + len(trace.passages))
    for name, count in right.items():
        click.echo(f"{name} cites the right section: {count} of {len(asked)} ({count / len(asked):.1%})")
    click.echo("Commonest destinations: " + ", ".join(f"{name} {n}" for name, n in destinations.most_common(8)))
    click.echo(f"Median nodes: {statistics.median(sizes):.0f}")
    for step in timings[0]:
        milliseconds = [1000 * timing[step] for timing in timings]
        worst = statistics.quantiles(milliseconds, n=20)[-1]
        click.echo(f"{step}: median {statistics.median(milliseconds):.0f} ms, 95th percentile {worst:.0f} ms")


if __name__ == "__main__":
    main()
