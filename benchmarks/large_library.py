"""Made-up directories that bring a few real books up to ten times the usual size."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from retrieval.text.keys import is_filler
from retrieval.text.words import STOP_WORDS

_DIRECTORIES = 10
_ENTRIES_A_DIRECTORY = 860
_SENTENCES_AN_ENTRY = 8
_NAME_WORDS = 3_000
_ENDINGS = ("Group", "Labs", "Works", "Partners", "Foods", "Motors", "Bank", "Studio")
# Each names three new organisations. A subject from the books ties the made-up graph to the real one.
_SENTENCES = (
    "{} supplies {} and {}.",
    "{} acquired {} from {}.",
    "{} competes with {} and {}.",
    "{} hired {} and {} for {subject}.",
    "{} taught {subject} to {} and {}.",
)


def write_directories(books: Sequence[Path], subjects: Sequence[str], folder: Path) -> list[Path]:
    """The same files on every run."""
    chance, files = random.Random(0), []
    names = _names(books, chance)
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(1, _DIRECTORIES + 1):
        lines = [f"# Made-up directory {number}"]
        for entry in range(1, _ENTRIES_A_DIRECTORY + 1):
            sentences = (
                chance.choice(_SENTENCES).format(next(names), next(names), next(names), subject=chance.choice(subjects))
                for _ in range(_SENTENCES_AN_ENTRY)
            )
            lines += [f"## {number}.{entry}", " ".join(sentences)]
        files.append(folder / f"directory-{number}.md")
        files[-1].write_text("\n\n".join(lines), encoding="utf-8")
    return files


def _names(books: Sequence[Path], chance: random.Random) -> Iterator[str]:
    counts = Counter(word for book in books for word in re.findall(r"\b[a-z]{4,9}\b", book.read_text("utf-8")))
    # From below the commonest, which questions are made of.
    common = [word for word, _ in counts.most_common(2 * _NAME_WORDS)[_NAME_WORDS:]]
    words = [word.title() for word in common if word not in STOP_WORDS and not is_filler(word)]
    while True:
        yield f"{chance.choice(words)} {chance.choice(words)} {chance.choice(_ENDINGS)}"
