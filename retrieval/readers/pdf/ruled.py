"""PDF tables whose cells are boxed in by ruling lines."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
from networkx.utils import UnionFind

from retrieval.readers.grids import SpanningCell
from retrieval.readers.pdf.cells import (
    Cells,
    grid_cell,
    indents,
    is_amount_cell,
    level_rows,
    reads_as_table,
    split_cells,
    stacked,
    with_wrapped_rows_joined,
)
from retrieval.readers.pdf.drawings import THIN, Rule, Rules
from retrieval.readers.pdf.lines import Frame, TextLine, join_words, joined

# More than this is a map or a chart.
_MAX_RULES = 1500
_MAX_CELLS = 10_000
# A box with more text frames a part of the page.
_MAX_CELL_CHARACTERS = 1500


class RuledTable(NamedTuple):
    grid: list[list[SpanningCell]]
    words: list[TextLine]


class _Box(NamedTuple):
    row: int
    column: int
    rows: int
    columns: int
    lines: list[TextLine]


def ruled_tables(words: list[TextLine], rules: Rules, frame: Frame) -> Iterator[RuledTable]:
    for net in _nets(rules):
        ends = min(rule.start for rule in net.across), max(rule.end for rule in net.across)
        xs = _distinct([*(rule.at for rule in net.down), *ends])
        ends = min(rule.start for rule in net.down), max(rule.end for rule in net.down)
        wide = (edge for edge in rules.shades if abs(edge.start - xs[0]) + abs(edge.end - xs[-1]) < 2 * THIN)
        net.across.extend(edge for edge in wide if ends[0] - THIN < edge.at < ends[1] + THIN)
        ys = _distinct([*(rule.at for rule in net.across), *ends])
        inside = [word for word in words if xs[0] < word.centre < xs[-1] and ys[0] < word.middle < ys[-1]]
        if inside and min(len(xs), len(ys)) > 2 and len(xs) * len(ys) < _MAX_CELLS:
            boxes = _boxes(inside, net, xs, ys)
            if _is_table(boxes) and reads_as_table(grid := _grid(boxes, xs, frame)):
                words = [word for word in words if not (xs[0] < word.centre < xs[-1] and ys[0] < word.middle < ys[-1])]
                yield RuledTable(grid, inside)


def _nets(rules: Rules) -> Iterator[Rules]:
    """The sets of rules that touch each other."""
    if not (rules.across and rules.down) or max(len(rules.across), len(rules.down)) > _MAX_RULES:
        return
    (y, left, right), (x, top, bottom) = np.array(rules.across).T[:, :, None], np.array(rules.down).T[:, None, :]
    touch = (left - THIN < x) & (x < right + THIN) & (top - THIN < y) & (y < bottom + THIN)
    count = len(rules.across)
    nets: UnionFind[int] = UnionFind()
    for across, down in np.argwhere(touch).tolist():
        nets.union(across, count + down)
    for net in sorted(nets.to_sets(), key=len, reverse=True):
        if len(net) > 3:
            yield Rules(
                [rules.across[at] for at in net if at < count], [rules.down[at - count] for at in net if at >= count]
            )


def _distinct(places: Iterable[float]) -> list[float]:
    distinct: list[float] = []
    for place in sorted(places):
        if not distinct or place - distinct[-1] > 2 * THIN:
            distinct.append(place)
    return distinct


def _boxes(words: list[TextLine], net: Rules, xs: list[float], ys: list[float]) -> list[_Box]:
    """Places of the lattice with no rule between them are one cell."""
    down, across = _by_place(net.down, xs), _by_place(net.across, ys)
    places = list(product(range(len(ys) - 1), range(len(xs) - 1)))
    cells = UnionFind(places)
    for row, column in places:
        x, y = (xs[column] + xs[column + 1]) / 2, (ys[row] + ys[row + 1]) / 2
        if column and not any(rule.start < y < rule.end for rule in down[column]):
            cells.union((row, column), (row, column - 1))
        if row and not any(rule.start < x < rule.end for rule in across[row]):
            cells.union((row, column), (row - 1, column))
    held: dict[tuple[int, int], list[TextLine]] = defaultdict(list)
    for word in words:
        held[cells[bisect(ys, word.middle) - 1, bisect(xs, word.centre) - 1]].append(word)
    boxes = []
    for cell in cells.to_sets():
        (top, left), (bottom, right) = min(cell), max(cell)
        lines = [joined(split_cells(row)) for row in level_rows(held[cells[top, left]])]
        boxes.append(_Box(top, left, bottom - top + 1, max(right - left + 1, 1), lines))
    return sorted(boxes, key=lambda box: box[:2])


def _by_place(rules: list[Rule], places: list[float]) -> dict[int, list[Rule]]:
    by_place = defaultdict(list)
    for rule in rules:
        by_place[bisect(places, rule.at) - 1].append(rule)
    return by_place


def _is_table(boxes: list[_Box]) -> bool:
    """Not a chart's grid, which is mostly empty, nor a frame round prose or round several columns of figures."""
    filled = [box for box in boxes if box.lines]
    beside = {box.row for box, following in pairwise(filled) if box.row == following.row}
    if len(beside) < 2 or len(filled) < len(boxes) / 4:
        return False
    lines = [line for box in filled for line in box.lines]
    crowded = sum(sum(is_amount_cell(part.text) for part in join_words(line.words)) > 1 for line in lines)
    prose = (
        sum(len(line.text) for line in box.lines)
        for box in filled
        if box.column or len(box.lines) < 3 or box.columns > 1
    )
    return crowded < max(2, len(lines) / 10) and max(prose, default=0) < _MAX_CELL_CHARACTERS


def _grid(boxes: list[_Box], xs: list[float], frame: Frame) -> list[list[SpanningCell]]:
    bands: list[list[_Box]] = [[] for _ in range(max(box.row + box.rows for box in boxes))]
    for box in boxes:
        bands[box.row].append(box)
    inner = [_inner_rows(band, xs) for band in bands]
    grid: list[list[SpanningCell]] = []
    for band, rows in zip(bands, inner, strict=True):
        depths = indents([row[0] for row in rows]) if len(rows) > 1 else [0]
        for number, (row, depth) in enumerate(zip(rows, depths, strict=True)):
            grid.append([])
            for box, line in zip(band, row, strict=True):
                if box.rows == 1:
                    grid[-1].append(grid_cell(line, frame, depth, box.columns))
                elif not number:
                    height = sum(map(len, inner[box.row : box.row + box.rows]))
                    grid[-1].append(grid_cell(line, frame, depth, box.columns, height))
    return grid


def _inner_rows(band: list[_Box], xs: list[float]) -> list[Cells]:
    """Several figures beneath each other in one box are several rows. A lone text between them holds for all."""
    whole: Cells = [stacked(box.lines) if box.lines else None for box in band]
    columns = [box.lines for box in band if box.rows == 1 and len(box.lines) > 1]
    figures = [lines for lines in columns if sum(is_amount_cell(line.text) for line in lines) > max(1, len(lines) / 2)]
    # A figure with another in brackets beneath it, such as its error, is one value.
    figures = [lines for lines in figures if len(lines) > 2 or not lines[1].text.startswith("(")]
    if not figures or len(columns) < 2:
        return [whole]
    shared = [
        box.rows > 1 or (len(box.lines) == 1 and all(abs(box.lines[0].middle - line.middle) > 2 for line in figures[0]))
        for box in band
    ]
    owners = {line: at for at, box in enumerate(band) if not shared[at] for line in box.lines}
    rows: list[Cells] = []
    for level in level_rows(owners):
        placed = {owners[line]: line for line in level}
        rows.append([placed.get(at) for at in range(len(band))])
    if not shared[0]:
        rows = with_wrapped_rows_joined(rows, xs[band[0].column + band[0].columns])
    return [[whole[at] if shared[at] else cell for at, cell in enumerate(row)] for row in rows]
