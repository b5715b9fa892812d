"""How well a text supports a name or a description."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from retrieval.records.extraction import Mention
from retrieval.text.words import terms


class Support:
    """A text that is asked about many names and descriptions."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def _terms(self) -> list[str]:
        return terms(self._text)

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self._terms)

    @cached_property
    def _phrase(self) -> str:
        return f" {' '.join(self._terms)} "

    def count(self, name: str) -> int:
        wanted = terms(name)
        return self._phrase.count(f" {' '.join(wanted)} ") if wanted else 0

    def share(self, wanted: str) -> float:
        """The part of another text's words that this one has."""
        words = _words(wanted)
        return len(words & self.words) / (len(words) or 1)


def best_support(candidates: Sequence[Support], description: str, names: Sequence[str]) -> int:
    """The index of the text that has most of the names and of the description's words."""
    if len(candidates) == 1:
        return 0
    scores = [sum(map(text.share, (description, *names))) for text in candidates]
    return scores.index(max(scores))


def add_mention(mentions: dict[str, Mention], new: Mention) -> None:
    """A passage mentions an entity once, with every description that it was given."""
    old = mentions.setdefault(new.key, new)
    if new.description not in old.description:
        description = f"{old.description} {new.description}".strip()
        mentions[new.key] = old.model_copy(update={"description": description, "defines": True})


@lru_cache(maxsize=256)
def _words(text: str) -> frozenset[str]:
    return frozenset(terms(text))
