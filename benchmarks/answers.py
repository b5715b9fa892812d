"""Answers with no LLM: each mode's time on the marketing book, and how often HotpotQA's answer is in a small context.

python -m benchmarks.answers DATA --home HOME [--part NAME] [--mode MODE] [--questions N]
"""

import json
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import get_args

import click

from benchmarks.datasets import BOOK, DataSet, load_data_set
from retrieval import Answer, AnswerOptions
from retrieval.records.answer import Mode
from retrieval.settings import Settings, load_settings
from retrieval.text.words import tokens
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
    asked, options, tally, seconds = book.sample(count), AnswerOptions(mode=mode), Counter[str](), []
    # Opened anew for each mode, or one would find another's graph searches in the cache.
    with Workbench(BOOK, settings) as library:
        library.ask_stream("A first question starts the stores", options=options)
        for question_id in asked:
            started = time.perf_counter()
            draft = library.ask_stream(book.questions[question_id], options=options).draft
            seconds.append(time.perf_counter() - started)
            tally["real"] += is_real(library, draft)
            tally["section"] += any(book.answered_by(question_id, passage) for passage in draft.context.passages[:5])
    return f"| {mode} | {_spread(seconds)} | {tally['real']} of {len(asked)} | {tally['section']} of {len(asked)} |"


def measure_hotpotqa(settings: Settings, hotpotqa: DataSet, modes: Sequence[Mode], count: int) -> list[str]:
    gold, tally = gold_answers(hotpotqa, count), Counter[tuple[Mode, str]]()
    with Workbench(HOTPOTQA, settings) as library:
        for id_, mode in product(gold, modes):
            options = AnswerOptions(mode=mode, max_total_tokens=BUDGET)
            context = library.ask_stream(hotpotqa.questions[id_], options=options).draft.context
            assert context.tokens <= BUDGET
            tally[mode, "answer"] += says(context.text, gold[id_])
            tally[mode, "sources"] += {held.external_id for held in context.passages} >= hotpotqa.relevant[id_].keys()
    return [f"| {m} | {tally[m, 'answer']} of {len(gold)} | {tally[m, 'sources']} of {len(gold)} |" for m in modes]


def measure_quotations(
    library: Workbench, name: str, questions: Mapping[str, str], is_right: Callable[[str, Answer], bool]
) -> str:
    tally, seconds = Counter[str](), []
    library.ask("A first question loads the models")
    for id_, question in questions.items():
        started = time.perf_counter()
        answer = library.ask(question)
        seconds.append(time.perf_counter() - started)
        tally.update(real=is_real(library, answer), right=is_right(id_, answer), declined=not answer.covered)
    counts = (f"{tally[what]} of {len(questions)}" for what in ("real", "right", "declined"))
    return f"| {name} | {_spread(seconds)} | {' | '.join(counts)} |"


def quotation_rows(settings: Settings, book: DataSet, hotpotqa: DataSet, count: int) -> Iterator[str]:
    gold = gold_answers(hotpotqa, count)
    own, foreign = (
        {id_: book.questions[id_] for id_ in book.sample(count)},
        {id_: hotpotqa.questions[id_] for id_ in gold},
    )

    def cites_section(id_: str, answer: Answer) -> bool:
        return any(book.answered_by(id_, reference) for reference in answer.references)

    def quotes_answer(id_: str, answer: Answer) -> bool:
        return any(says(quotation.text, gold[id_]) for quotation in answer.quotations)

    with Workbench(BOOK, settings) as library:
        yield measure_quotations(library, "The book's, of the book", own, cites_section)
        yield measure_quotations(library, "HotpotQA's, of the book", foreign, lambda _, answer: not answer.covered)
    with Workbench(HOTPOTQA, settings) as library:
        yield measure_quotations(library, "HotpotQA's, of its corpus", foreign, quotes_answer)


def gold_answers(hotpotqa: DataSet, count: int) -> dict[str, str]:
    """Without "yes" and "no", which stand in no passage."""
    rows = map(json.loads, hotpotqa.queries.read_text(encoding="utf-8").strip().split("\n"))
    answers = {row["_id"]: row["metadata"]["answer"] for row in rows}
    return {id_: answers[id_] for id_ in hotpotqa.sample(count) if answers[id_] not in ("yes", "no")}


def _spread(seconds: Sequence[float]) -> str:
    return f"{1000 * statistics.median(seconds):.0f} ({1000 * statistics.quantiles(seconds, n=20)[-1]:.0f})"


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), required=True, help="Where the libraries are kept.")
@click.option("--part", "parts", multiple=True, type=click.Choice([BOOK, HOTPOTQA, "quotations"]), help="Default: all.")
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
        click.echo("| Mode | Context, ms | Every passage real | Right section in the first 5 |")
        for mode in modes:
            click.echo(measure_book(settings, book, mode, questions))
    if not parts or HOTPOTQA in parts:
        click.echo("| Mode | Answer in the context | Both sources in the context |")
        click.echo("\n".join(measure_hotpotqa(settings, hotpotqa, modes, questions)))
    if not parts or "quotations" in parts:
        click.echo("| Questions | Answer, ms | Every reference real | Right | Declined |")
        for row in quotation_rows(settings, book, hotpotqa, questions):
            click.echo(row)


if __name__ == "__main__":
    main()
