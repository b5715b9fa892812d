"""The sample library: three made-up handbooks, a few made-up forms, and questions to ask of them."""

import json
from pathlib import Path
from typing import NamedTuple

from retrieval.bundle import BUNDLE

SAMPLE_LIBRARY = "sample"


class ExampleQuestion(NamedTuple):
    text: str
    hops: int


def sample_files() -> list[Path]:
    return sorted((BUNDLE / "samples").glob("*.md"))


def sample_forms() -> list[Path]:
    return sorted((BUNDLE / "samples" / "forms").glob("*.md"))


def form_questions() -> list[str]:
    return list(json.loads((BUNDLE / "samples" / "forms" / "questions.json").read_bytes()))


def sample_questions() -> list[ExampleQuestion]:
    questions = json.loads((BUNDLE / "samples" / "questions.json").read_bytes())
    return [ExampleQuestion(question["text"], question["hops"]) for question in questions]
