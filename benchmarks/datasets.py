"""The benchmark's data sets: BEIR folders, and a book with questions filed by section."""

import json
import random
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from retrieval.records.documents import Passage

BOOK = "book"


@dataclass(frozen=True)
class DataSet:
    name: str
    corpus: Path
    queries: Path
    questions: dict[str, str]
    # By question: relevant documents' outside ids, or for the book the one section where the authors filed it.
    relevant: dict[str, dict[str, int]]

    def answered_by(self, question_id: str, passage: Passage) -> str | None:
        """The relevant document or section that the passage belongs to, if any."""
        if self.name == BOOK:
            return next((section for section in self.relevant[question_id] if section in passage.source), None)
        return passage.external_id if passage.external_id in self.relevant[question_id] else None

    def sample(self, count: int) -> list[str]:
        """Question ids, the same on every run."""
        ids = sorted(self.questions)
        return ids if count >= len(ids) else random.Random(0).sample(ids, count)


def data_set_names(data: Path) -> list[str]:
    return [*sorted(folder.name for folder in (data / "beir").iterdir() if folder.is_dir()), BOOK]


def load_data_set(data: Path, name: str) -> DataSet:
    if name == BOOK:
        queries = data / "book-questions.jsonl"
        rows = {str(number): row for number, row in enumerate(read_jsonl(queries))}
        sections = {id_: {row["section"]: 1} for id_, row in rows.items()}
        texts = {id_: row["text"] for id_, row in rows.items()}
        return DataSet(name, data / "books" / "principles-marketing.md", queries, texts, sections)
    folder = data / "beir" / name
    relevant: dict[str, dict[str, int]] = defaultdict(dict)
    for line in (folder / "qrels" / "test.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        question_id, document_id, grade = line.split("\t")
        relevant[question_id][document_id] = int(grade)
    texts = {row["_id"]: row["text"] for row in read_jsonl(folder / "queries.jsonl") if row["_id"] in relevant}
    return DataSet(name, folder / "corpus.jsonl", folder / "queries.jsonl", texts, dict(relevant))


def read_jsonl(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
