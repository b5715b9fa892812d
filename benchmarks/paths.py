"""Paths and short answers with no LLM: whether the first path ends at the answer, and whether the answer is right.

python -m benchmarks.paths DATA --home HOME [--part NAME]... [--half odd|even]

The constants were chosen on the even-numbered cases, so `--half odd` gives figures that nothing was tuned on.
"""

import json
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from benchmarks.datasets import BOOK, load_data_set
from retrieval import Answer, Fact, Filters, Library
from retrieval.settings import load_settings
from retrieval.text.words import terms

Case = dict[str, Any]
# By measure, a value for each case that it applies to.
Scores = dict[str, list[float]]

# The cases, the library's name, and its corpus.
PARTS = {
    "2wiki": ("graph/2wiki-chains.jsonl", "2wiki", "beir/2wiki/corpus.jsonl"),
    "musique": ("graph/musique-chains.jsonl", "musique", "beir/musique/corpus.jsonl"),
    "stories": ("stories/questions.jsonl", "stories", "stories/corpus.jsonl"),
    "links": ("graph/links.jsonl", BOOK, "books/principles-marketing.md"),
    "unanswerable": ("beir/hotpotqa/queries.jsonl", BOOK, "books/principles-marketing.md"),
}
_SAME_NAME = 0.6
_RIGHT_ANSWER = 0.5
_SPARE_HOPS = 2
_COMMON_WORD_SHARE = 0.02


def word_f1(given: str, labels: Sequence[str]) -> float:
    """Against the label that it fits best, in stems and without stop words."""
    ours = set(terms(given))
    return max(2 * len(ours & theirs) / (len(ours) + len(theirs) or 1) for theirs in map(set, map(terms, labels)))


def score_answer(case: Case, answer: Answer) -> Iterator[tuple[str, float]]:
    f1, path = word_f1(answer.short_answer or "", case["answers"]), _first_path(answer)
    yield "answer F1", f1
    yield "answered", answer.short_answer is not None
    if answer.short_answer is not None:
        yield "right when answered", f1 >= _RIGHT_ANSWER
    if bridges := case.get("bridges"):
        nodes = path.nodes if path and path.hops <= len(bridges) + 1 + _SPARE_HOPS else ()
        has_bridges = all(any(word_f1(node, [bridge]) > _SAME_NAME for node in nodes) for bridge in bridges)
        yield "first path has the bridges", has_bridges
        yield "and ends at the answer", has_bridges and word_f1(nodes[-1], case["answers"]) > _SAME_NAME


def score_link(case: Case, answer: Answer, common: set[str]) -> Iterator[tuple[str, float]]:
    path = _first_path(answer)
    if path and sorted(terms(path.nodes[end]) for end in (0, -1)) != sorted(map(terms, case["ends"])):
        path = None
    if case["share_a_sentence"]:
        yield "one hop, where the two share a sentence", path is not None and path.hops == 1
    else:
        bridges = [terms(node) for node in path.nodes[1:-1]] if path else []
        yield "no common word as a bridge", bool(path) and not any(len(b) == 1 and b[0] in common for b in bridges)
    for step in path.steps if path else ():
        yield "hops that are worded", step.basis == "wording"


def score_refusal(answer: Answer) -> Iterator[tuple[str, float]]:
    is_stated = any(path.strength == "stated" for path in answer.context.paths)
    yield "given a short answer or a stated path", answer.short_answer is not None or is_stated
    yield "given quotations", bool(answer.quotations)


def common_words(data: Path) -> set[str]:
    paragraphs = list(filter(str.strip, load_data_set(data, BOOK).corpus.read_text(encoding="utf-8").split("\n")))
    counts = Counter(term for paragraph in paragraphs for term in set(terms(paragraph)))
    return {term for term, count in counts.items() if count > _COMMON_WORD_SHARE * len(paragraphs)}


def measure(library: Library, part: str, cases: Sequence[Case], data: Path) -> tuple[Scores, list[float]]:
    scores: Scores = defaultdict(list)
    common, seconds = common_words(data) if part == "links" else set(), []
    library.ask("Who is the first to load the models?")
    for case in cases:
        started = time.perf_counter()
        answer = library.ask(case["text"], Filters(books=(case["book"],)) if "book" in case else None)
        seconds.append(time.perf_counter() - started)
        if part == "unanswerable":
            measured = score_refusal(answer)
        else:
            measured = score_link(case, answer, common) if part == "links" else score_answer(case, answer)
        for name, value in measured:
            scores[name].append(value)
    return scores, seconds


def _first_path(answer: Answer) -> Fact | None:
    return next(iter(answer.context.paths), None)


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--home", type=click.Path(path_type=Path), required=True, help="Where the libraries are kept.")
@click.option("--part", "parts", multiple=True, type=click.Choice(list(PARTS)), default=list(PARTS))
@click.option("--half", type=click.Choice(["even", "odd"]), help="Counted from 0. Default: every case.")
def main(data: Path, home: Path, parts: tuple[str, ...], half: str | None) -> None:
    for part in parts:
        cases_file, name, corpus = PARTS[part]
        cases = [json.loads(line) for line in (data / cases_file).read_text(encoding="utf-8").split("\n") if line]
        cases = cases[half == "odd" :: 2] if half else cases
        with Library(name, load_settings(home=home, llm="none")) as library:
            if not library.documents():
                library.add(data / corpus)
            scores, seconds = measure(library, part, cases, data)
        click.echo(f"{part}: {len(cases)} cases, median {statistics.median(seconds):.2f} s an answer")
        for measure_name, values in scores.items():
            click.echo(f"  {measure_name}: {statistics.fmean(values):.3f} of {len(values)}")


if __name__ == "__main__":
    main()
