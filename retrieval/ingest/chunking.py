"""Cutting a document into chunks that fit the embedder's window.

A long section is first cut at anchors, which are chosen by the text around them and not by their position, so an
edit moves no distant boundary. The stretch between two anchors is then divided as evenly as its sentences allow.
"""

import re
import zlib
from bisect import bisect, insort
from collections.abc import Callable, Iterator
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from retrieval.records.documents import BLOCK_SEPARATOR, Block, Chunk, ParsedDocument
from retrieval.records.tables import DataTable, TableRow, row_text
from retrieval.text.sentences import sentence_spans

# Bytes track tokens across scripts far better than characters do.
_MAX_PREFIX_BYTES = 160
# A tokeniser may count an endless word as one token, and a Milvus server holds 65,535 bytes in a field.
_MAX_CHUNK_CHARACTERS = 12_000
_WINDOWS_BETWEEN_ANCHORS = 2

# What it costs to start a chunk at each kind of boundary, where one more chunk costs 1.
_AT_BLOCK, _AFTER_LEAD_IN, _AT_SENTENCE, _AT_CLAUSE, _AT_WORD, _IN_WORD = 0.0, 0.3, 0.4, 0.8, 1.2, 1.6
_FINER_BOUNDARIES = (
    (re.compile(r"[﹗﹖﹒]|[,;:](?=\s)|[，；：、﹐﹔﹕]"), _AT_CLAUSE),
    (re.compile(r"\s+"), _AT_WORD),
    (re.compile(r".{8}", re.DOTALL), _IN_WORD),
    (re.compile(r".", re.DOTALL), _IN_WORD),
)

_Measure = Callable[[int, int], int]


class _Unit(NamedTuple):
    """A sentence or a row, or part of one that is too long."""

    start: int
    end: int
    size: int
    cut_cost: float


class _PlacedBlock(NamedTuple):
    block: Block
    start: int
    end: int


def split_into_chunks(document: ParsedDocument, count_tokens: Callable[[str], int], window: int) -> list[Chunk]:
    """Chunks that cover the text once, never cross a heading, a page or a table's edge, and fit when embedded."""
    text = document.text
    chunks = []
    for section in _sections(document.blocks):
        first = section[0].block
        budget = max(window - count_tokens(_prefix(document.metadata.title, first.headings)), window // 4, 1)
        spans = list(_split_section(text, section, count_tokens, budget))
        tables = _excerpts(document.tables[first.row[0]], section, spans) if first.row else [None] * len(spans)
        chunks += [
            Chunk(content=text[start:end], headings=first.headings, page=first.page, start=start, end=end, table=table)
            for (start, end), table in zip(spans, tables, strict=True)
        ]
    return chunks


def embedding_text(title: str, chunk: Chunk) -> str:
    """The chunk after its nearest headings, or after the document's title where it has none."""
    if chunk.table and chunk.table.is_past_limit:
        # Headers on every row, numbers and codes are most of a table's tokens, and say the least to an embedder.
        cells = (cell for row in chunk.table.rows for cell in row.cells if sum(map(str.isalpha, cell)) > len(cell) / 2)
        return _prefix(title, chunk.headings) + ", ".join(dict.fromkeys(cells))
    return chunk.content if chunk.content == title else _prefix(title, chunk.headings) + chunk.content


def _prefix(title: str, headings: tuple[str, ...]) -> str:
    names = headings[-2:] or (title,)
    context = " > ".join(names).encode()
    if len(context) > _MAX_PREFIX_BYTES:
        context = names[-1].encode()[:_MAX_PREFIX_BYTES]
    return context.decode(errors="ignore") + "\n" if context else ""


def _sections(blocks: tuple[Block, ...]) -> Iterator[list[_PlacedBlock]]:
    """Each run of blocks with text that have one heading path and page, and are prose or rows of one table."""
    starts = accumulate((len(block.text) + len(BLOCK_SEPARATOR) for block in blocks), initial=0)
    placed = (_PlacedBlock(block, at, at + len(block.text)) for block, at in zip(blocks, starts, strict=False))
    for _, section in groupby(
        (each for each in placed if each.block.text.strip()),
        key=lambda each: (each.block.headings, each.block.page, each.block.row and each.block.row[0]),
    ):
        yield list(section)


def _excerpts(table: DataTable, section: list[_PlacedBlock], spans: list[tuple[int, int]]) -> list[DataTable | None]:
    """For each span of a table's text, the table with only the rows in that span."""
    names, starts = table.column_names, [start for start, _ in spans]
    rows: list[list[TableRow]] = [[] for _ in spans]
    for row, (_, start, end) in zip(table.rows, section, strict=True):
        first, last = bisect(starts, start) - 1, bisect(starts, end - 1) - 1
        offsets = row_text(names, row)[1] if first < last else []
        for at in range(first, last + 1):
            within = spans[at][0] - start, spans[at][1] - start
            rows[at].append(_part_of_row(row, offsets, within, table.label_columns) if offsets else row)
    return [table.model_copy(update={"rows": tuple(own)}) for own in rows]


def _part_of_row(row: TableRow, offsets: list[int], span: tuple[int, int], label_columns: int) -> TableRow:
    """A row too long for one chunk gives each the values that it holds, and its label."""
    cells = [
        value
        if at < label_columns and len(value) <= _MAX_PREFIX_BYTES
        else value[max(span[0] - offset, 0) : max(span[1] - offset, 0)]
        for at, (value, offset) in enumerate(zip(row.cells, offsets, strict=True))
    ]
    return row.model_copy(update={"cells": tuple(cells)})


def _split_section(
    text: str, section: list[_PlacedBlock], count_tokens: Callable[[str], int], budget: int
) -> Iterator[tuple[int, int]]:
    def measure(start: int, end: int) -> int:
        by_length = (end - start) * budget // _MAX_CHUNK_CHARACTERS
        return by_length if by_length > budget else max(by_length, count_tokens(text[start:end]))

    whole = _trimmed(text, section[0].start, section[-1].end)
    if measure(*whole) <= budget:
        yield whole
        return
    units = list(_units(text, section, measure, budget))
    for first, last in pairwise(_anchors(text, units, budget)):
        for group in _even_groups(_coarser(units[first:last], budget), budget):
            yield from _fitting_spans(group, measure, budget)


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    first = start + len(piece) - len(piece.lstrip())
    return first, first + len(piece.strip())


def _units(text: str, section: list[_PlacedBlock], measure: _Measure, budget: int) -> Iterator[_Unit]:
    cost = _AT_BLOCK
    for block, offset, block_end in section:
        if block.row and (size := measure(offset, block_end)) <= budget:
            yield _Unit(offset, block_end, size, _AT_BLOCK)
            continue
        for start, end in sentence_spans(text[offset:block_end]):
            sentence = _Unit(offset + start, offset + end, measure(offset + start, offset + end), cost)
            yield from _small_enough(text, sentence, measure, budget)
            cost = _AT_SENTENCE
        cost = _AFTER_LEAD_IN if text[block_end - 1] in ":：" else _AT_BLOCK


def _small_enough(text: str, unit: _Unit, measure: _Measure, budget: int, depth: int = 0) -> Iterator[_Unit]:
    if unit.size <= budget or depth == len(_FINER_BOUNDARIES):
        yield unit
        return
    boundary, finer_cost = _FINER_BOUNDARIES[depth]
    cuts = [match.end() for match in boundary.finditer(text, unit.start, unit.end)]
    cost = unit.cut_cost
    for span in pairwise([unit.start, *cuts, unit.end]):
        start, end = _trimmed(text, *span)
        if start < end:
            yield from _small_enough(text, _Unit(start, end, measure(start, end), cost), measure, budget, depth + 1)
            cost = finer_cost


def _anchors(text: str, units: list[_Unit], budget: int) -> list[int]:
    """Indexes of the units that start a stretch, then the end: the best boundaries that keep their distance."""
    positions = list(accumulate((max(unit.size, 1) for unit in units), initial=0))
    distance = _WINDOWS_BETWEEN_ANCHORS * budget

    def rank(index: int) -> tuple[float, int]:
        start = units[index].start
        return units[index].cut_cost, zlib.crc32(text[max(start - 24, 0) : start + 24].encode())

    anchors = [0, len(units)]
    for index in sorted(range(1, len(units)), key=rank):
        place = bisect(anchors, index)
        before, after = positions[anchors[place - 1]], positions[anchors[place]]
        if min(positions[index] - before, after - positions[index]) >= distance:
            insort(anchors, index)
    return anchors


def _coarser(units: list[_Unit], budget: int) -> list[_Unit]:
    """Single words in runs, as dividing takes time with the square of the units in a chunk."""
    runs = units[:1]
    for unit in units[1:]:
        last = runs[-1]
        if unit.cut_cost >= _AT_WORD and last.size + unit.size <= budget // 16:
            runs[-1] = _Unit(last.start, unit.end, last.size + unit.size, last.cut_cost)
        else:
            runs.append(unit)
    return runs


def _even_groups(units: list[_Unit], budget: int) -> list[list[_Unit]]:
    """The cheapest division, as in line breaking: few groups, of like size, cut at strong boundaries."""
    best = [(0.0, 0)]
    for end in range(1, len(units) + 1):
        size = 0
        options: list[tuple[float, int]] = []
        for start in range(end - 1, -1, -1):
            size += units[start].size
            if size > budget and options:
                break
            slack = 1 - size / budget
            options.append((best[start][0] + 1 + units[start].cut_cost + 2 * slack**4 + slack**2, start))
        best.append(min(options))
    groups, end = [], len(units)
    while end:
        start = best[end][1]
        groups.append(units[start:end])
        end = start
    return groups[::-1]


def _fitting_spans(group: list[_Unit], measure: _Measure, budget: int) -> Iterator[tuple[int, int]]:
    """Some tokenisers count a whole as more than its parts, so measure again."""
    if len(group) == 1 or measure(group[0].start, group[-1].end) <= budget:
        yield group[0].start, group[-1].end
    else:
        yield from _fitting_spans(group[: len(group) // 2], measure, budget)
        yield from _fitting_spans(group[len(group) // 2 :], measure, budget)
