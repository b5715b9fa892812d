"""Answers with no LLM: each mode's time on the marketing book, and how often HotpotQA's answer is in a small context.

python -m benchmarks.answers DATA --home HOME [--part NAME] [--mode MODE] [--questions N]
"""

import json
import statistics
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import get_args

import click

from benchmarks.datasets import BOOK, DataSet, load_data_set
from retrieval import Answer, AnswerOptions
from retrieval.providers.tokeniser import tokens
from retrieval.records.answer import Mode
from retrieval.settings import Settings, load_settings
from retrieval.workbench import Workbench

HOTPOTQA = "hotpotqa"
MODES = tuple(mode for mode in get_args(Mode) if mode != "bypass")
BUDGET = 2_000


def says(text: str, answer: str) -> bool:
    """The answer's words in a row, whatever their case, endings and punctuation."""
    wanted, held = (f" {' '.join(token.term for token in tokens(words))} " for words in (answer, text))
    return wanted in held


def is_real(library: Workbench, answer: Answer) -> bool:
    """Every passage is the library's own, word for word, and every quotation stands in the one that it cites."""
    given = (*answer.context.passages, *answer.references)
    held = library.browse.passages([passage.id for passage in given])
    return all(passage.id in held and held[passage.id].content == passage.content for passage in given) and all(
        quotation.text in answer.references[quotation.number - 1].content for quotation in answer.quotations
    )


def measure_book(settings: Settings, book: DataSet, mode: Mode, count: int) -> str:
    asked, options, tally = book.sample(count), AnswerOptions(mode=mode), Counter[str]()
    gathering, answering = [], []
    # A library of its own for each mode, or one would find another's graph searches in the cache.
    with Workbench(BOOK, settings) as library:
        library.ask("A first question starts the stores and loads the models", options=options)
        for question_id in asked:
            started = time.perf_counter()
            stream = library.ask_stream(book.questions[question_id], options=options)
            gathering.append(time.perf_counter() - started)
            answer = stream.answer()
            answering.append(time.perf_counter() - started)
            tally["real"] += is_real(library, answer)
            tally["context"] += any(book.answered_by(question_id, passage) for passage in answer.context.passages[:5])
            tally["quoted"] += any(book.answered_by(question_id, passage) for passage in answer.references)
            tally["declined"] += not answer.covered
    shares = (f"{tally[name] / len(asked):.0%}" for name in ("real", "context", "quoted", "declined"))
    return f"| {mode} | {_spread(gathering)} | {_spread(answering)} | {' | '.join(shares)} |"


def measure_hotpotqa(settings: Settings, hotpotqa: DataSet, mode: Mode, count: int) -> str:
    rows = map(json.loads, hotpotqa.queries.read_text(encoding="utf-8").strip().split("\n"))
    # "yes" and "no" stand in no passage.
    gold = {row["_id"]: row["metadata"]["answer"] for row in rows if row["metadata"]["answer"] not in ("yes", "no")}
    asked, tally = [id_ for id_ in hotpotqa.sample(count) if id_ in gold], Counter[str]()
    with Workbench(HOTPOTQA, settings) as library:
        for id_ in asked:
            answer = library.ask(hotpotqa.questions[id_], options=AnswerOptions(mode=mode, max_total_tokens=BUDGET))
            assert answer.context.tokens <= BUDGET
            sources = {passage.external_id for passage in answer.context.passages}
            tally["context"] += says(answer.context.text, gold[id_])
            tally["sources"] += sources >= hotpotqa.relevant[id_].keys()
            tally["quoted"] += any(says(quotation.text, gold[id_]) for quotation in answer.quotations)
            tally["declined"] += not answer.covered
    counts = (f"{tally[name]} of {len(asked)}" for name in ("context", "sources", "quoted", "declined"))
    return f"| {mode} | {' | '.join(counts)} |"


def measure_declining(settings: Settings, foreign: DataSet, count: int) -> str:
    asked = [foreign.questions[id_] for id_ in foreign.sample(count)]
    with Workbench(BOOK, settings) as library:
        declined = sum(not library.ask(question).covered for question in asked)
    return f"HotpotQA's questions, asked of the book: {declined} of {len(asked)} declined"


def _spread(seconds: Sequence[float]) -> str:
    return f"{1000 * statistics.median(seconds):.0f} ({1000 * statistics.quantiles(seconds, n=20)[-1]:.0f})"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), required=True, help="Where the libraries are kept.")
@click.option("--part", "parts", multiple=True, type=click.Choice([BOOK, HOTPOTQA, "declining"]), help="Default: all.")
@click.option("--mode", "modes", multiple=True, type=click.Choice(MODES), default=MODES)
@click.option("--questions", default=100, help="Use a sample of this many from each set.")
def main(data: Path, home: Path, parts: tuple[str, ...], modes: tuple[Mode, ...], questions: int) -> None:
    settings = load_settings(home=home, llm="none")
    book, hotpotqa = load_data_set(data, BOOK), load_data_set(data, HOTPOTQA)
    for data_set in (book, hotpotqa):
        with Workbench(data_set.name, settings) as library:
            if not library.documents():
                library.add(data_set.corpus)
    if not parts or BOOK in parts:
        click.echo("| Mode | Context, ms | Answer, ms | All real | Section in first 5 | Section quoted | Declined |")
        for mode in modes:
            click.echo(measure_book(settings, book, mode, questions))
    if not parts or HOTPOTQA in parts:
        click.echo("| Mode | Answer in context | Both sources in context | Answer quoted | Declined |")
        for mode in modes:
            click.echo(measure_hotpotqa(settings, hotpotqa, mode, questions))
    if not parts or "declining" in parts:
        click.echo(measure_declining(settings, hotpotqa, questions))


if __name__ == "__main__":
    main()
