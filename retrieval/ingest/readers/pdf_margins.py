"""Removing running headers, footers and page numbers."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from retrieval.ingest.readers.labels import section_label
from retrieval.ingest.readers.pdf_lines import Line

_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(r"(?:page |p\. ?)?[-–— ]*(?:\d{1,5}|(?-i:[ivx]{1,6}))[-–— ]*(?:(?:of|/) ?\d+)?", re.I)
_ROWS_AT_AN_EDGE = 3


class _Row(NamedTuple):
    page: int
    lines: list[Line]

    @property
    def text(self) -> str:
        return " ".join(line.text for line in sorted(self.lines, key=lambda line: line.left))


def without_running_text(pages: list[list[Line]], body_size: float) -> list[list[Line]]:
    """A row at a page's edge is running text if it recurs there, or counts along with the pages."""
    alike: dict[tuple[object, ...], list[_Row]] = defaultdict(list)
    for page, lines in enumerate(pages):
        for row in _edge_rows(page, lines):
            for key in _keys(row, body_size, is_alone=len(row.lines) == len(lines)):
                alike[key].append(row)
    enough = 2 if sum(map(bool, pages)) <= 4 else 3
    running: set[int] = set()
    for key, rows in alike.items():
        for row in rows:
            at_same_height = {other.page for other in rows[:60] if abs(other.lines[0].top - row.lines[0].top) < 6}
            is_title = row is rows[0] and row.lines[0].size > 1.15 * body_size
            may_move = len(rows) > 60 or (key[0] == "page number" and len(row.lines) == 1)
            if len({other.page for other in rows[:60]} if may_move else at_same_height) >= enough and not is_title:
                running.update(map(id, row.lines))
    kept = [[line for line in lines if id(line) not in running] for lines in pages]
    return kept if any(kept) else pages


def _edge_rows(page: int, lines: list[Line]) -> Iterator[_Row]:
    """The first and last rows, as far as the gap that sets them off from the body."""
    rows: list[list[Line]] = []
    for line in sorted(lines, key=lambda line: line.top):
        if rows and rows[-1][0].is_level_with(line):
            rows[-1].append(line)
        else:
            rows.append([line])
    for inwards in (rows, rows[::-1]):
        set_off = 0
        for depth, row in enumerate(inwards[:_ROWS_AT_AN_EDGE]):
            inner = inwards[depth + 1][0] if depth + 1 < len(inwards) else None
            if inner is None or abs(inner.top - row[0].top) > 1.8 * row[0].size:
                set_off = depth + 1
                break
        for depth, row in enumerate(inwards[:_ROWS_AT_AN_EDGE]):
            if depth < set_off or _PAGE_NUMBER.fullmatch(_Row(page, row).text):
                yield _Row(page, row)


def _keys(row: _Row, body_size: float, is_alone: bool) -> Iterator[tuple[object, ...]]:
    text = row.text
    yield (text,)
    if _PAGE_NUMBER.fullmatch(text) and not _NUMBER.search(text):
        yield ("roman page number", None)
    label = section_label(text)
    if row.lines[0].size > 1.15 * body_size or text.endswith(".") or (label and len(row.lines) == 1):
        return
    for number in () if is_alone else _NUMBER.finditer(text):
        offset = int(number[0]) - row.page
        yield text[: number.start()], offset, text[number.end() :]
    # The words of a header may change with the section, beside a page number that stands apart.
    for line in row.lines:
        if _PAGE_NUMBER.fullmatch(line.text) and (match := _NUMBER.search(line.text)) and len(row.lines) <= 3:
            yield "page number", int(match[0]) - row.page
