"""Questions on invented forms: fit the weights of field reading, or score the collections that are held out.

usage: python -m benchmarks.forms fit|score
"""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import logistic
from retrieval import Filters, Library
from retrieval.index.context import SearchContext, open_search
from retrieval.question.wording import asks_yes_or_no
from retrieval.reading import decision, fields
from retrieval.records.documents import Document
from retrieval.text.numbers import find_amounts
from retrieval.text.values import plain_value

FOLDER = Path(__file__).with_name("invented_forms")


class Collection(NamedTuple):
    name: str
    documents: list[str]
    # Put to each document: the label that answers, or "-".
    labels: dict[str, str]
    # Put to the library: the answer, and the numbers of the documents that it rests on.
    answers: dict[str, tuple[str, set[str]]]


def read_collection(path: Path) -> Collection:
    form, questions = (part.strip().split("\n") for part in path.read_text(encoding="utf-8").split("---"))
    documents = [f"# {form[0]}\n" for _ in form[1].split("|")]
    for line in form[1:]:
        label, _, values = line.partition(": ")
        for at, value in enumerate(values.split("|") if values else [""] * len(documents)):
            text = f"\n#{line}\n" if not values else f"- {label}: {value.strip()}" if label else value.strip()
            documents[at] += text.rstrip(" ") + "\n"
    asked = dict(line.split(" => ") for line in questions)
    answers = {text: (a.split("@")[0].strip(), set(a.split("@")[1].split())) for text, a in asked.items() if "@" in a}
    return Collection(path.stem, documents, {text: a for text, a in asked.items() if "@" not in a}, answers)


def opened(collection: Collection) -> Library:
    library = Library(f"forms-{collection.name}")
    if not library.documents():
        with tempfile.TemporaryDirectory() as folder:
            for number, text in enumerate(collection.documents, 1):
                (Path(folder) / f"{number}.md").write_text(text, encoding="utf-8")
            library.add(folder)
    return library


def _asked(collections: list[Collection]) -> Iterator[tuple[int, SearchContext, Document, str, str]]:
    """Each question once, to the documents in turn."""
    for at, collection in enumerate(collections):
        with opened(collection) as library, open_search(library._resources, Filters()) as search:
            documents = library.documents()
            for turn, (text, label) in enumerate(collection.labels.items()):
                if not asks_yes_or_no(text):
                    yield at, search, documents[turn % len(documents)], text, label


def fit() -> None:
    collections = [read_collection(path) for path in sorted(FOLDER.glob("*.txt")) if not path.name.startswith("held")]
    for kind in ("field", "field_read"):
        cases: list[list[logistic.Case]] = [[] for _ in collections]
        for at, search, document, text, label in _asked(collections):
            lines = fields.lines_of(search, document)
            ranked = fields.rank_fields(search, document, text, lines)
            ranked = ranked if kind == "field" else fields.with_reader(search, text, ranked, lines)
            cases[at] += [(choice.signs, choice.line.field.label == label) for choice in ranked[:12]]
        logistic.save(kind, logistic.fit(cases))
        decision.weights_of.cache_clear()


def _is_right(given: str, wanted: str) -> bool:
    numbers = [[abs(float(amount.value)) for amount in find_amounts(text)] for text in (given, wanted)]
    if wanted.replace(",", "").replace(".", "").isdigit():
        return len(numbers[0]) == 1 and abs(numbers[0][0] - numbers[1][0]) < 0.011
    return plain_value(given) == plain_value(wanted)


def score() -> None:
    marks: dict[str, list[bool | None]] = {"one document": [], "library": []}

    def mark(kind: str, text: str, given: str | None, is_right: bool) -> None:
        marks[kind].append(is_right or (False if given else None))
        if not is_right:
            print(f"{text} -> {given}", file=sys.stderr)

    for collection in map(read_collection, sorted(FOLDER.glob("held-*.txt"))):
        with opened(collection) as library:
            documents = library.documents()
            numbers = {document.id: Path(document.file_name).stem for document in documents}
            for turn, (text, label) in enumerate(collection.labels.items()):
                document = documents[turn % len(documents)]
                wanted = next((field.value for field in document.fields if field.label == label), "")
                given = library.ask(text, Filters(books=document.id)).short_answer
                mark("one document", text, given, _is_right(given or "", wanted))
            for text, (wanted, sources) in collection.answers.items():
                answer = library.ask(text)
                cited = [cell.document_id for cell in answer.matches]
                cited = cited or [reading.citation.document_id for reading in answer.readings[-1:]]
                is_right = {numbers[id_] for id_ in cited} == sources and bool(answer.short_answer)
                is_right = is_right and (not wanted or _is_right(answer.short_answer or "", wanted))
                mark("library", text, answer.short_answer, is_right)
    print(
        json.dumps(
            {k: {"questions": len(m), "right": m.count(True), "wrong": m.count(False)} for k, m in marks.items()}
        )
    )


if __name__ == "__main__":
    {"fit": fit, "score": score}[sys.argv[1]]()
