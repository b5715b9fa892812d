"""What answering a question came to."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from retrieval.index.context import SearchContext
from retrieval.question.question import Question
from retrieval.records.focus import Focus
from retrieval.records.graph import Reading, ShortAnswer, Tally
from retrieval.records.grid import GridCell


class Outcome(NamedTuple):
    short_answer: str | None = None
    # The readings that lead to it, step by step: one way, or one for each operand or side of a comparison.
    # With no answer, as far as they go.
    ways: Sequence[Sequence[Reading]] = ()
    working: str = ""
    matches: Sequence[GridCell] = ()
    tally: Tally | None = None
    superseded: GridCell | None = None
    closest: Sequence[Reading] = ()

    @property
    def readings(self) -> tuple[Reading, ...]:
        return tuple(reading for way in self.ways for reading in way)

    @property
    def sureness(self) -> float:
        """That of its least sure reading."""
        return min((reading.sureness for reading in self.readings), default=float(self.short_answer is not None))

    def lies_within(self, focus: Focus) -> bool:
        """A count, or a step after a bridge, may reach beyond the documents that the question names."""
        return self.tally is None and {r.citation.document_id for r in self.readings} <= set(focus.document_ids)

    @property
    def record(self) -> ShortAnswer:
        return ShortAnswer(**{name: getattr(self, name) for name in ShortAnswer.model_fields if hasattr(self, name)})


# Answers one question within a search's scope.
type Read = Callable[[SearchContext, Question], Outcome]
