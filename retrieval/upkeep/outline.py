"""A document in sections, for reading it."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from retrieval.records.documents import Passage


class OutlineSection(NamedTuple):
    """Passages in a row with one heading path. Where there are no headings, a page stands in for one."""

    headings: tuple[str, ...]
    passages: list[Passage]

    @property
    def title(self) -> str:
        if self.headings:
            return " › ".join(self.headings)
        return "Opening text" if self.passages[0].page is None else f"Page {self.passages[0].page}"


def sections_of(passages: Sequence[Passage]) -> list[OutlineSection]:
    runs = groupby(passages, key=lambda passage: (passage.headings, None if passage.headings else passage.page))
    return [OutlineSection(headings, list(run)) for (headings, _), run in runs]
