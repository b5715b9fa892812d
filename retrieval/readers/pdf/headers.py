"""Which columns the headers of an unruled PDF table stand over."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from retrieval.readers.pdf.cells import is_year, stacked
from retrieval.readers.pdf.drawings import Rule
from retrieval.readers.pdf.lines import TextLine, joined
from retrieval.text.dates import find_dates


class Extent(NamedTuple):
    left: float
    right: float

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def overlap(self, other: "TextLine | Extent") -> float:
        """Negative for a gap."""
        return min(self.right, other.right) - max(self.left, other.left)

    def widened(self, other: "TextLine | Extent") -> "Extent":
        return Extent(min(self.left, other.left), max(self.right, other.right))


class _Placed(NamedTuple):
    span: range
    line: TextLine


def column_headers(rows: list[list[TextLine]], columns: list[Extent], rules: Sequence[Rule]) -> list[list[TextLine]]:
    """Each column's headers from the top down. Lines over the same columns are one header: "July 1," and "2023"."""
    stacks: list[list[_Placed]] = [[] for _ in columns]
    columns = list(columns)
    for row in reversed(rows):
        below = [" ".join(placed.line.text for placed in stack) for stack in stacks]
        row = [part for cell in row for part in _cut_between(cell, columns)]
        spans = _spans(row, columns, [stack[0] for stack in stacks if stack], below, rules)
        for cell, span in reversed(list(zip(row, spans, strict=True))):
            for at in span:
                stacks[at].insert(0, _Placed(span, cell))
            if len(span) == 1 and all(other.overlap(cell) < 0 for at, other in enumerate(columns) if at not in span):
                columns[span[0]] = columns[span[0]].widened(cell)
    return [
        [stacked([placed.line for placed in same]) for _, same in groupby(stack, key=lambda placed: placed.span)]
        for stack in stacks
    ]


def _cut_between(cell: TextLine, columns: list[Extent]) -> list[TextLine]:
    """Headers of neighbouring columns may stand so close that they were taken for one."""
    gaps = [after.left - before.right for before, after in pairwise(cell.words)]
    if not gaps or sum(column.overlap(cell) > 0 for column in columns) < 2:
        return [cell]
    runs = [[cell.words[0]]]
    for (before, word), gap in zip(pairwise(cell.words), gaps, strict=True):
        if gap > 0.42 * cell.size and _nearest(before, columns) != _nearest(word, columns):
            runs.append([])
        runs[-1].append(word)
    return [joined(run) for run in runs]


def _nearest(cell: TextLine, columns: list[Extent]) -> int:
    return max(range(len(columns)), key=lambda at: columns[at].overlap(cell))


def _spans(
    row: list[TextLine], columns: list[Extent], tops: list[_Placed], below: list[str], rules: Sequence[Rule]
) -> list[range]:
    stub = [range(1)] if len(columns) > 1 and _is_stub(row[0], columns) else []
    cells, count = row[len(stub) :], len(columns) - 1
    if len(cells) == count:
        return [*stub, *(range(at, at + 1) for at in range(1, count + 1))]
    # The same word over each group is a line of one of its headers, unless those are years: "June 30," over "2031".
    heads_groups = len({cell.text for cell in cells}) > 1 or any(map(is_year, below))
    repeated = _repeated_spans(len(cells), below) if heads_groups else []
    spans = []
    for number, cell in enumerate(cells):
        span = _underlined(cell, row, columns, rules)
        is_near = repeated and any(columns[at].overlap(cell) > -4 * cell.size for at in repeated[number])
        if is_near and set(span or ()) <= set(repeated[number]):
            span = repeated[number]
        spans.append(span or _continued(cell, tops) or _centred(cell, cells, columns, below))
    return stub + spans


def _continued(cell: TextLine, tops: list[_Placed]) -> range | None:
    """The columns of the header that this is an earlier line of."""
    for span, line in tops:
        offset = min(abs(cell.left - line.left), abs(cell.right - line.right), abs(cell.centre - line.centre))
        is_close = line.middle - cell.middle < (1.6 if cell.text.endswith(",") else 1.25) * cell.size
        if span[0] and offset < 0.3 * cell.size and is_close:
            return span
    return None


def _is_stub(cell: TextLine, columns: list[Extent]) -> bool:
    return cell.left < columns[0].right and _nearest(cell, columns) == 0


def _repeated_spans(count: int, below: list[str]) -> list[range]:
    """Two headers over "Sales, Costs, Sales, Costs" have two columns each, wherever they are set."""
    starts = [at for at, text in enumerate(below) if at and text and below[1:].count(text) == count]
    starts = [at for at in starts if below[at] == below[starts[0]]]
    if count < 2 or not starts or (width := starts[1] - starts[0]) < 2:
        return []
    return [range(start, min(start + width, len(below))) for start in starts]


def _underlined(cell: TextLine, row: list[TextLine], columns: list[Extent], rules: Sequence[Rule]) -> range | None:
    """The columns of the rule beneath a header, if it is that header's alone."""
    for rule in rules:
        if cell.middle < rule.at < cell.bottom + 0.7 * cell.size and rule.start < cell.centre < rule.end:
            if any(rule.start < other.centre < rule.end for other in row if other is not cell):
                return None
            covered = [at for at, column in enumerate(columns) if rule.start < column.centre < rule.end]
            if (
                min(abs(rule.start + rule.end - 2 * cell.centre) / 2, cell.left - rule.start, rule.end - cell.right)
                > 2 * cell.size
            ):
                return None
            return range(covered[0], covered[-1] + 1) if covered and covered[0] else None
    return None


def _centred(cell: TextLine, row: list[TextLine], columns: list[Extent], below: list[str]) -> range:
    """The column that a header is aligned with, or else the most columns that it stands in the middle of."""
    nearest = max(_nearest(cell, columns), 1)
    own = [at for at in range(1, len(columns)) if min(row, key=lambda c: abs(c.centre - columns[at].centre)) is cell]
    column = columns[nearest]
    offset = min(abs(cell.left - column.left), abs(cell.right - column.right), abs(cell.centre - column.centre))
    touched = [at for at in own if columns[at].overlap(cell) > 0]
    dated = [at for at in own if is_year(below[at]) or find_dates(below[at])]
    if len(row) == 1 and not dated and find_dates(cell.text) and below[nearest]:
        touched = []
        offset = cell.size
    if len(touched) < 2 and (offset < 0.6 * cell.size or not below[nearest]):
        return range(nearest, nearest + 1)
    spans = [range(first, last + 1) for first in own for last in own if first <= nearest <= last]
    spans = [span for span in spans if set(touched) <= set(span)]

    def misfit(span: range) -> tuple[float, int]:
        off = abs((columns[span[0]].left + columns[span[-1]].right) / 2 - cell.centre)
        return max(off, 1.5 * cell.size), -len(span)

    return min(spans, key=misfit, default=range(nearest, nearest + 1))
