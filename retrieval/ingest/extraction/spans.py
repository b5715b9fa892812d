"""The working records of the local extractor."""

from dataclasses import dataclass, field

from retrieval.ingest.extraction.lexicon import is_ordinary, listed_tag
from retrieval.ingest.extraction.tagging import Word
from retrieval.text.keys import entity_key

# The confidence of a plain statement, and of one that is hedged or rests on a looser pattern.
SURE = 0.9
LIKELY = 0.8


@dataclass(slots=True)
class Span:
    """Words `start` to `end` (exclusive) of a sentence, which may name an entity."""

    start: int
    end: int
    text: str
    key: str
    is_name: bool
    # Shorter names and terms within it, the most specific first.
    inner: list["Span"] = field(default_factory=list)
    # A pronoun or "the film": it stands for the entity, and is not one of its names.
    refers: bool = False


@dataclass(frozen=True, slots=True)
class Statement:
    """A typed link that a sentence states."""

    source: Span
    type: str
    target: Span
    confidence: float


@dataclass(slots=True)
class Sentence:
    text: str
    words: list[Word]
    is_english: bool = True
    # In order, and not overlapping.
    spans: list[Span] = field(default_factory=list)
    statements: list[Statement] = field(default_factory=list)
    defined: list[Span] = field(default_factory=list)

    def span(self, start: int, end: int, *, is_name: bool) -> Span:
        """A name keeps its capitals; a term keeps only those of the names in it."""
        words = self.words[start:end]
        text = self.text[words[0].start : words[-1].end]
        if not is_name and not text.islower():
            for word in words:
                if word.tag != "NNP" and word.text != word.lower and not _opens_with_name(word):
                    text = text.replace(word.text, word.text.lower(), 1)
        return Span(start, end, " ".join(text.split()), entity_key(text), is_name)

    def all_spans(self) -> list[Span]:
        return [each for span in self.spans for each in (span, *span.inner)]


def _opens_with_name(word: Word) -> bool:
    """Such as "Michigan-based"."""
    head, hyphen, _ = word.text.partition("-")
    return bool(hyphen) and listed_tag(head) == "NNP" and not is_ordinary(head)
