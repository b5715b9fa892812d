"""Fit the two choices of an answer from tables: which lines are meant, and whether to give what they come to.

    python -m benchmarks.figure_weights DATA --home HOME [--save]

It fits on two thirds of the pages of `asked/tables`, on the model-labelled questions of `figure_fitting.jsonl`, and on
the tuning part of `figure_questions.jsonl`. It reports on those, and on the rest of both.
"""

import argparse
import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import fit_multihop, logistic
from retrieval import Filters, Library
from retrieval.index.context import open_search
from retrieval.question.focus import focused
from retrieval.question.question import understand
from retrieval.reading.decision import LIKELY, chance
from retrieval.reading.figures.answer import options_of, plans_of
from retrieval.reading.figures.choice import choose
from retrieval.reading.figures.meaning import Lines
from retrieval.reading.figures.options import Option
from retrieval.resources import Resources, Stores
from retrieval.settings import load_settings
from retrieval.text.words import terms

CORPORA = {"tables": "asked/tables/documents", "earnings": "asked/earnings/documents", "filings": "filings"}
# Most of the wrong cases are made ones, and far commoner than among real questions.
_WRONG_WEIGHT = 0.6
_ROUNDING = 0.005


class Case(NamedTuple):
    corpus: str
    kind: str
    is_left_out: bool
    text: str
    # None where the tables do not have it.
    answers: Sequence[str]
    book: str = ""


type Asked = tuple[Case, Sequence[Option]]


def cases(data: Path) -> Iterator[Case]:
    for row in _rows(data / "asked/tables/questions.jsonl"):
        yield Case(
            "tables", row["kind"], int(row["book"].split()[-1]) % 3 == 0, row["text"], row["answers"], row["book"]
        )
    for row in _rows(Path(__file__).with_name("figure_fitting.jsonl")):
        yield Case(row["corpus"], "figure" if row["answers"] else "unsaid", False, row["text"], row["answers"])
    for row in _rows(Path(__file__).with_name("figure_questions.jsonl")):
        answers = [row["figure"]] if row["figure"] else []
        yield Case("filings", "figure" if answers else "unsaid", row["part"] != "tuning", row["text"], answers)


def gather(corpus: str, asked: Sequence[Case], data: Path, home: Path) -> Iterator[Asked]:
    settings = load_settings(home=home)
    with Library(corpus, settings) as library:
        if not library.documents():
            library.add(data / CORPORA[corpus])
    resources = Resources(Stores(corpus, settings), settings)
    try:
        for case in asked:
            with open_search(resources, Filters(books=case.book or ())) as search:
                lines = Lines(*focused(search, understand(search, case.text))[:2])
                yield case, options_of(lines, plans_of(lines))
    finally:
        resources.stores.close()


def is_right(option: Option, case: Case) -> bool:
    """Signs are not compared, as the labels have no one convention for a difference."""
    given = option.result.text if option.result else ""
    for answer in case.answers if given else ():
        if re.search(r"[a-zA-Z]{3}", re.sub("thousand|[mb]illion", "", answer)):
            ours, theirs = set(terms(given)), set(terms(answer))
            if 4 * len(ours & theirs) >= len(ours) + len(theirs):
                return True
        elif len(found := _numbers(given)) == len(wanted := _numbers(answer)):
            slack = 0 if re.match(r"(19|20)\d\d\b", answer) else _ROUNDING
            if all(abs(a - b) <= max(slack * b, 0.006) for a, b in zip(found, wanted, strict=True)):
                return True
    return False


def fit(asked: Sequence[Asked]) -> tuple[dict[str, float], dict[str, float]]:
    """The labels name no cell, so every option that comes to the labelled answer counts as right."""
    choices: dict[bool, list[fit_multihop.Choice]] = defaultdict(list)
    for case, options in asked:
        complete = [option for option in options if option.result]
        if any(right := [is_right(option, case) for option in complete]):
            choices[case.corpus == "tables"].append(fit_multihop.Choice("line", [o.signs for o in complete], right))
    lines = fit_multihop.fit(list(choices.values()), "line")
    decisions: dict[bool, list[logistic.Case]] = defaultdict(list)
    for case, options in asked:
        if choice := choose(options, lines):
            decisions[case.corpus == "tables"].append((choice.signs, is_right(choice.option, case)))
        # Few questions ask for a line that a table lacks. Taking the right lines away makes more.
        meant = {line.key[0] for option in options if is_right(option, case) for line in option.lines}
        others = [option for option in options if meant.isdisjoint(line.key[0] for line in option.lines)]
        if meant and (choice := choose(others, lines)):
            decisions[case.corpus == "tables"].append((choice.signs, False))
    return lines, logistic.fit(list(decisions.values()), _WRONG_WEIGHT)


def report(asked: Sequence[Asked], lines: Mapping[str, float], decision: Mapping[str, float]) -> dict[str, Any]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for case, options in asked:
        choice, count = choose(options, lines), counts[f"{case.corpus}, {case.kind}"]
        count["questions"] += 1
        if choice and chance(decision, choice.signs) >= LIKELY:
            count["right" if is_right(choice.option, case) else "wrong"] += 1
    return dict(sorted(counts.items()))


def _rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def _numbers(text: str) -> list[float]:
    return sorted(float(number.replace(",", "")) for number in re.findall(r"\d[\d,]*(?:\.\d+)?", text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path, required=True, help="where its libraries are kept")
    parser.add_argument("--save", action="store_true", help="make these the weights that Hoplight uses")
    arguments = parser.parse_args()
    every = list(cases(arguments.data))
    asked = [
        each
        for corpus in CORPORA
        for each in gather(corpus, [case for case in every if case.corpus == corpus], arguments.data, arguments.home)
    ]
    fitted, left_out = ([each for each in asked if each[0].is_left_out is side] for side in (False, True))
    lines, decision = fit(fitted)
    if arguments.save:
        logistic.save("cell_lines", lines)
        logistic.save("cells", decision)
    print(
        json.dumps({"fitted": report(fitted, lines, decision), "left out": report(left_out, lines, decision)}, indent=2)
    )


if __name__ == "__main__":
    main()
