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
from retrieval.text.sentences import sentence_spans

CHUNKER_VERSION = "1"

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
    """A sentence, or part of one that is too long."""

    start: int
    end: int
    size: int
    cut_cost: float


def split_into_chunks(document: ParsedDocument, count_tokens: Callable[[str], int], window: int) -> list[Chunk]:
    """Chunks that cover the text once, never cross a heading or a page, and whose `embedding_text` fits."""
    text = document.text
    chunks = []
    for first, block_spans in _sections(document.blocks):
        prefix = _prefix(document.metadata.title, first.headings)
        budget = max(window - count_tokens(prefix), window // 4, 1)
        for start, end in _split_section(text, block_spans, count_tokens, budget):
            chunks.append(
                Chunk(content=text[start:end], headings=first.headings, page=first.page, start=start, end=end)
            )
    return chunks


def embedding_text(title: str, chunk: Chunk) -> str:
    """The chunk after its nearest headings, or after the document's title where it has none."""
    return chunk.content if chunk.content == title else _prefix(title, chunk.headings) + chunk.content


def _prefix(title: str, headings: tuple[str, ...]) -> str:
    names = headings[-2:] or (title,)
    context = " > ".join(names).encode()
    if len(context) > _MAX_PREFIX_BYTES:
        context = names[-1].encode()[:_MAX_PREFIX_BYTES]
    return context.decode(errors="ignore") + "\n" if context else ""


def _sections(blocks: tuple[Block, ...]) -> Iterator[tuple[Block, list[tuple[int, int]]]]:
    """Each run of blocks with one heading path and page: its first block, and the spans of those with text."""
    starts = accumulate((len(block.text) + len(BLOCK_SEPARATOR) for block in blocks), initial=0)
    placed = [(block, start) for block, start in zip(blocks, starts, strict=False) if block.text.strip()]
    for _, group in groupby(placed, key=lambda pair: (pair[0].headings, pair[0].page)):
        run = list(group)
        yield run[0][0], [(start, start + len(block.text)) for block, start in run]


def _split_section(
    text: str, block_spans: list[tuple[int, int]], count_tokens: Callable[[str], int], budget: int
) -> Iterator[tuple[int, int]]:
    def measure(start: int, end: int) -> int:
        by_length = (end - start) * budget // _MAX_CHUNK_CHARACTERS
        return by_length if by_length > budget else max(by_length, count_tokens(text[start:end]))

    whole = _trimmed(text, block_spans[0][0], block_spans[-1][1])
    if measure(*whole) <= budget:
        yield whole
        return
    units = list(_units(text, block_spans, measure, budget))
    for first, last in pairwise(_anchors(text, units, budget)):
        for group in _even_groups(_coarser(units[first:last], budget), budget):
            yield from _fitting_spans(group, measure, budget)


def _trimmed(text: str, start: int, end: int) -> tuple[int, int]:
    piece = text[start:end]
    first = start + len(piece) - len(piece.lstrip())
    return first, first + len(piece.strip())


def _units(text: str, block_spans: list[tuple[int, int]], measure: _Measure, budget: int) -> Iterator[_Unit]:
    cost = _AT_BLOCK
    for offset, block_end in block_spans:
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
