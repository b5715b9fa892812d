"""Removing running headers, footers, page numbers and line numbers. What may be content is kept."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from retrieval.readers.labels import SENTENCE_END, opens_in_lower_case, section_label
from retrieval.readers.pdf.cells import level_rows, split_cells
from retrieval.readers.pdf.lines import TextLine
from retrieval.text.numbers import find_amounts

_NUMBER = re.compile(r"\d{1,5}")
_PAGE_WORD = r"(?:page|seite|página|pagina|trang|pg?\.|s\.)"
_PAGE_NUMBER = re.compile(
    rf"(?:{_PAGE_WORD} ?)?[-–— ]*(?:\d{{1,5}}|(?-i:[ivx]{{1,6}}))[-–— ]*(?:(?:of|/) ?\d+)?", re.IGNORECASE
)
_PAGE_OF_ALL = re.compile(rf"(?:^|\| ){_PAGE_WORD} ?(\d{{1,5}}) ?(?:of|/) ?(\d+)(?:$| \|)", re.IGNORECASE)
# "Invoice 1041" counts along with the pages too, but its number belongs to the word before it.
_NAMES_A_NUMBER = re.compile(rf"(?:\b(?!{_PAGE_WORD} ?$)[^\W\d]+[.:]? ?#? ?|\w[-/]|\d[.,])$", re.IGNORECASE)
_ROWS_AT_AN_EDGE = 4
# Of the page's height.
_MARGIN = 0.15
_SAMPLE_ROWS = 60
_MANY_PAGES = 5


class _MarginRow(NamedTuple):
    page: int
    lines: list[TextLine]
    is_in_margin: bool

    @property
    def text(self) -> str:
        return " | ".join(line.text for line in sorted(self.lines, key=lambda line: line.left))


def without_running_text(
    pages: list[list[TextLine]], edges: list[tuple[float, float]], body_size: float
) -> tuple[list[list[TextLine]], list[str]]:
    """The pages without the rows that recur in a margin or count along with the pages, and one of each such row."""
    alike: dict[tuple[object, ...], list[_MarginRow]] = defaultdict(list)
    for page, lines in enumerate(pages):
        for row in _edge_rows(page, lines, edges[page]):
            for key in _keys(row, body_size, is_alone=len(row.lines) == len(lines)):
                alike[key].append(row)
    count = sum(map(bool, pages))
    enough = 2 if count <= 4 else 3
    running: set[int] = set()
    samples: dict[str, None] = {}
    for key, rows in sorted(alike.items(), key=lambda item: -len(item[1])):
        # "Customer: Alder Farm" on a few pages is an entry of each; on many it is a chapter's title.
        if len(key) == 1 and ": " in rows[0].text and len(rows) < _MANY_PAGES:
            continue
        for row in rows:
            # A page made from a web page ends where its text does, so its number may stand at any height.
            may_move = len(rows) > _SAMPLE_ROWS or (len(key) > 1 and (len(row.lines) == 1 or len(key) == 3))
            peers = (
                other for other in rows[:_SAMPLE_ROWS] if may_move or abs(other.lines[0].top - row.lines[0].top) < 6
            )
            is_title = row is rows[0] and row.lines[0].size > 1.15 * body_size and not _PAGE_OF_ALL.search(row.text)
            if len({other.page for other in peers}) >= enough and not is_title:
                running.update(map(id, row.lines))
                samples.setdefault(rows[0].text)
    kept = [[line for line in lines if id(line) not in running] for lines in pages]
    return (kept, list(samples)) if any(kept) else (pages, [])


def without_line_numbers(words: list[TextLine]) -> list[TextLine]:
    """The words of a page without the numbers that count its lines, in either margin."""
    numbers = [word for word in words if word.text.isdecimal() and len(word.text) < 6]
    others = [word for word in words if not word.text.isdecimal()]
    if len(numbers) < 3 or not others:
        return words
    # A stamp or a page's header may reach into the margin.
    spare = len(others) // 50
    left, right = sorted(word.left for word in others)[spare], sorted(word.right for word in others)[-1 - spare]
    counting: set[int] = set()
    for margin in ([word for word in numbers if word.right < left], [word for word in numbers if word.left > right]):
        for run in _counting_runs(margin):
            if _counts_lines(run, words):
                counting.update(map(id, run))
    return [word for word in words if id(word) not in counting] if counting else words


def _counting_runs(numbers: list[TextLine]) -> Iterator[list[TextLine]]:
    """Numbers beneath each other that go up by one, or by fives or tens."""
    for step in (1, 5, 10):
        runs: dict[int, list[TextLine]] = {}
        for number in sorted(numbers, key=lambda word: word.top):
            if not int(number.text) % step:
                runs[int(number.text)] = run = runs.pop(int(number.text) - step, [])
                run.append(number)
        yield from (run for run in runs.values() if len(run) >= (4 if step == 1 else 3))


def _counts_lines(run: list[TextLine], words: list[TextLine]) -> bool:
    """A list's or a table's numbers each begin something. These stand beside blank lines, or in mid-sentence."""
    own, step = set(map(id, run)), int(run[1].text) - int(run[0].text)
    rows = level_rows(word for word in words if run[0].top - 2 < word.middle < run[-1].bottom + 2)
    texts = [row for row in ([word for word in row if id(word) not in own] for row in rows) if row]
    blank = sum(all(id(word) in own for word in row) for row in rows)
    lines = [split_cells(row) for row in texts]
    if not lines or sum(len(cells) > 2 for cells in lines) > len(lines) / 3:
        return False
    running = sum(
        len(above) > 4 and not above[-1].text.endswith(SENTENCE_END) and opens_in_lower_case(below[0].text)
        for above, below in pairwise(texts)
    )
    steps = [below.top - above.top for above, below in pairwise(run)]
    is_ruler = step == 1 and len(run) > 15 and max(steps) < 1.1 * min(steps) and blank > 0
    numbers_each = abs(len(lines) - 1 - step * (len(run) - 1)) <= len(lines) / 4
    return is_ruler or (numbers_each and (step > 1 or running >= len(lines) / 5))


def _edge_rows(page: int, lines: list[TextLine], edges: tuple[float, float]) -> Iterator[_MarginRow]:
    """The first and last rows, as far as the gap that sets them off from the body."""
    rows: list[list[TextLine]] = []
    for line in sorted(lines, key=lambda line: line.top):
        if rows and rows[-1][0].is_level_with(line):
            rows[-1].append(line)
        else:
            rows.append([line])
    margin = _MARGIN * (edges[1] - edges[0])
    for inwards in (rows, rows[::-1]):
        set_off = 0
        for depth, row in enumerate(inwards[:_ROWS_AT_AN_EDGE]):
            inner = inwards[depth + 1][0] if depth + 1 < len(inwards) else None
            if inner is None or max(inner.top - row[0].bottom, row[0].top - inner.bottom) > 0.8 * row[0].size:
                set_off = depth + 1
                break
        for depth, row in enumerate(inwards[:_ROWS_AT_AN_EDGE]):
            found = _MarginRow(page, row, not edges[0] + margin < row[0].middle < edges[1] - margin)
            if not row[0].table and (depth < set_off or _PAGE_NUMBER.fullmatch(found.text)):
                yield found


def _keys(row: _MarginRow, body_size: float, is_alone: bool) -> Iterator[tuple[object, ...]]:
    text = row.text
    states_value = re.search(r"\w: [| ]*\S*\d", text) or any(amount.unit for amount in find_amounts(text))
    if row.is_in_margin and not states_value:
        yield (text,)
    if _PAGE_NUMBER.fullmatch(text) and not _NUMBER.search(text):
        yield ("roman page number", None)
    if not states_value and (counted := _PAGE_OF_ALL.search(text)):
        yield "page number", int(counted[1]) - row.page, counted[2]
    label = section_label(text)
    if row.lines[0].size > 1.15 * body_size or text.endswith(".") or (label and len(row.lines) == 1):
        return
    for number in () if is_alone else _NUMBER.finditer(text):
        before, after = text[: number.start()], text[number.end() :]
        is_own_number = _NAMES_A_NUMBER.search(before[-30:]) and len(before.split()) < 4
        if not is_own_number and not (states_value and not re.search(_PAGE_WORD, before, re.IGNORECASE)):
            yield before, int(number[0]) - row.page, after
    # The words of a header may change with the section, beside a page number that stands apart.
    for line in row.lines:
        match = _NUMBER.search(line.text)
        is_a_value = len(row.lines) > 1 and (states_value or re.search(r"(?i)(?::|#|\bno\.?|number) \|", text))
        if match and _PAGE_NUMBER.fullmatch(line.text) and len(row.lines) <= 3 and not is_a_value:
            yield "page number", int(match[0]) - row.page
