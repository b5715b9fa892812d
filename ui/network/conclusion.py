"""What a search came to, whether it was made as a trace or as an answer, and what that rests on."""

from typing import NamedTuple, Self

from retrieval.records.answer import Answer
from retrieval.records.base import stable_id
from retrieval.records.documents import Citation
from retrieval.records.graph import Fact, GraphTrace, Reading, ShortAnswer
from retrieval.records.grid import GridCell
from retrieval.records.tables import TableCell
from ui.text import spans_of

type Span = tuple[int, int]


class Evidence(NamedTuple):
    """A place in a document that a result rests on: a matching document's field or sentence, or a figure of a sum."""

    name: str
    value: str
    sentence: str
    citation: Citation | None
    cell: TableCell | None

    @classmethod
    def of(cls, found: Reading | GridCell) -> Self:
        if isinstance(found, GridCell):
            return cls(found.document, found.short_answer or "", found.sentence, found.citation, found.cell)
        place = (found.cell.label, *found.cell.headers[-1:]) if found.cell else (found.field,)
        name = " · ".join(filter(None, place)) or found.citation.original_document
        return cls(name, found.answer, found.sentence, found.citation, found.cell)

    @property
    def id(self) -> str:
        return stable_id("evidence", self.name, self.value, self.citation.passage_id if self.citation else "")


class Conclusion(ShortAnswer):
    paths: tuple[Fact, ...] = ()

    @classmethod
    def of(cls, result: GraphTrace | Answer) -> "Conclusion":
        read = {name: getattr(result, name) for name in ShortAnswer.model_fields}
        paths = result.paths if isinstance(result, GraphTrace) else result.context.paths
        return cls.model_construct(**read, paths=paths)

    @property
    def fan(self) -> list[Evidence]:
        """What was counted, listed or worked with. Such a result has no one path: all of these lead to it."""
        parts = self.matches or (self.readings if self.working else ())
        return list({part.id: part for part in map(Evidence.of, parts)}.values()) if self.short_answer else []

    @property
    def leading(self) -> list[Fact]:
        """The first path, or one for each side of a comparison."""
        sides: dict[str, Fact] = {}
        for path in self.paths:
            if path.answers:
                sides.setdefault(path.steps[0].from_id, path)
        return [] if self.fan else list(sides.values() or self.paths[:1])

    @property
    def last_reading(self) -> Reading | None:
        """The one that gave the short answer. No one sentence gives a comparison's, or a result that was worked out."""
        is_given = self.readings and self.readings[-1].answer == self.short_answer
        return self.readings[-1] if is_given and not self.fan else None

    @property
    def answer_ids(self) -> set[str]:
        """Where the answering paths end, or the side that wins a comparison."""
        answering = [] if self.fan else [path for path in self.paths if path.answers]
        if self.last_reading:
            return {path.steps[-1].to_id for path in answering}
        won = self.short_answer or ""
        starts = {path.steps[0].from_id: path.nodes[0] for path in answering}
        named = {id_ for id_, name in starts.items() if spans_of([name], won) or spans_of([won], name)}
        return named if len(named) == 1 else set()

    def answer_in(self, sentence: str) -> Span | None:
        """Where the sentence has the answer, or a value that was compared."""
        if self.last_reading:
            readings = [self.last_reading]
        else:
            ends = [path.nodes[-1] for path in self.paths if path.answers]
            readings = [r for r in self.readings if any(r.answer in end or end in r.answer for end in ends)]
        for reading in readings:
            if reading.sentence in sentence:
                shift = sentence.find(reading.sentence)
            elif sentence in reading.sentence:
                shift = -reading.sentence.find(sentence)
            else:
                continue
            if reading.start + shift >= 0 and reading.end + shift <= len(sentence):
                return reading.start + shift, reading.end + shift
        return None
