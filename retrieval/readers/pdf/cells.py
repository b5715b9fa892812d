"""What PDF tables with and without ruling lines share: words gathered into cells, and cells into rows."""

import re
from bisect import bisect, bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from retrieval.readers.decoding import line_joint
from retrieval.readers.grids import SpanningCell
from retrieval.readers.labels import LIST_ITEM, opens_in_lower_case
from retrieval.readers.pdf.lines import Frame, TextLine, joined
from retrieval.records.tables import DataTable
from retrieval.text.numbers import CURRENCIES, read_amount
from retrieval.text.words import has_digit

# One text, or None, for each column.
type Cells = list[TextLine | None]

_NO_VALUE = re.compile(r"\W{0,3}[-–—−]+ ?%?|n/?[am]|n\.[am]\.|nil|\*+", re.IGNORECASE)
_DECORATION = re.compile(r"^[<>≤≥~±]|[*†‡⁰¹²³⁴-⁹⁽⁾ᵃ-ᶻ]+$| ?(?:x|pts?|pp)$| ?± ?[\d.]+$|(?<=[\dkM%]) \([\d.,]+%?\)$")
_YEAR = re.compile(r"(?:19|20)\d\d\W*")
_LEADER = re.compile(r"[.·…_]{3,}$|^[.·…]+$")
_WORD = re.compile(r"[^\W\d_]{3}|[\u3040-\ud7af]")
_FORMULA = re.compile(r"[=⇒∈^\uf8e5-\uf8fe]")
_BULLETS = ("•", "◦", "▪", "●")
_CLOSERS = ("%", ")", ")%", "%)", "pts")
_CONNECTIVE = re.compile(r"(?:[,/&-]|\b(?:and|or|of|to|in|for|from|by|on|the|with))$")
# In font sizes.
_CELL_GAP = 0.9
_FIGURE_GAP = 0.45


class FoundTable(NamedTuple):
    table: DataTable
    words: list[TextLine]


@lru_cache(maxsize=4096)
def is_amount_cell(text: str) -> bool:
    """An amount, or the dash that stands for none."""
    if len(text) > 30:
        return False
    return bool(read_amount(_DECORATION.sub("", text)) if has_digit(text) else _NO_VALUE.fullmatch(text))


def is_year(text: str) -> bool:
    return bool(_YEAR.fullmatch(_DECORATION.sub("", text)))


def level_rows(parts: Iterable[TextLine]) -> list[list[TextLine]]:
    """Parts by baseline from the top down, each row from left to right."""
    rows: list[list[TextLine]] = []
    for part in sorted(parts, key=lambda part: part.middle):
        if rows and part.middle - rows[-1][0].middle < 0.35 * max(part.size, rows[-1][0].size):
            rows[-1].append(part)
        else:
            rows.append([part])
    return [sorted(row, key=lambda part: part.left) for row in rows]


def split_cells(row: Sequence[TextLine]) -> list[TextLine]:
    """The words of a row, cut at wide gaps. A currency sign belongs to the next figure, however far off it stands."""
    words = [word for word in row if not _LEADER.fullmatch(word.text)] or list(row)
    if _is_justified(words):
        return [joined(words)]
    runs = [[words[0]]]
    for (last, word), following in zip(pairwise(words), [*words[2:], None], strict=False):
        gap = (word.left - last.right) / max(last.size, word.size)
        is_sign = last.text in CURRENCIES and not last.text.isalpha() and is_amount_cell(word.text)
        if len(runs[-1]) == 1 and (is_sign or (last.text in _BULLETS and len(runs) == 1 and gap < 3)):
            is_apart = False
        elif gap > _CELL_GAP:
            is_apart = not (word.text in _CLOSERS and gap < 2 and is_amount_cell(last.text))
        elif word.text in CURRENCIES and following and following.left - word.right > _CELL_GAP * word.size:
            is_apart = is_amount_cell(following.text)
        else:
            is_apart = gap > _FIGURE_GAP and _starts_figure(word.text) and _ends_figure(runs, word, gap)
        if is_apart:
            runs.append([])
        runs[-1].append(word)
    return [_cell(run) for run in runs]


def stacked(lines: Sequence[TextLine]) -> TextLine:
    """The lines of one cell as one text."""
    text = lines[0].text
    for line in lines[1:]:
        text += ("" if re.search(r"\w-$", text[-2:]) else line_joint(text, line.text)) + line.text
    top, bottom = min(line.top for line in lines), max(line.bottom for line in lines)
    return replace(joined(lines), text=text, top=top, bottom=bottom)


def with_wrapped_rows_joined(rows: list[Cells], label_limit: float, rules: Sequence[float] = ()) -> list[Cells]:
    """A row takes several lines where a cell wraps. Its figures may stand on the first, the last or between them."""
    steps = [_top(below) - _top(above) for above, below in pairwise(rows)]
    rules, ranked = sorted(rules), sorted(steps)
    ruled = [bisect(rules, _top(above) + 2) < bisect_left(rules, _top(below) + 2) for above, below in pairwise(rows)]
    whole = rows[:1]
    for (above, row), step, is_ruled in zip(pairwise(rows), steps, ruled, strict=True):
        size = next(filter(None, row)).size
        clash = any(
            a and b and is_amount_cell(a.text) and is_amount_cell(b.text) for a, b in zip(whole[-1], row, strict=True)
        )
        wider = len(steps) - bisect(ranked, step + 0.3 * size)
        is_tight = step < 0.8 * size or (step < 1.3 * size and wider > len(steps) / 3)
        is_near = step < 1.5 * size and not (is_ruled or clash)
        if is_near and (step < 0.8 * size or _continues(whole[-1], above, row, label_limit, is_tight)):
            whole[-1] = [stacked([a, b]) if a and b else a or b for a, b in zip(whole[-1], row, strict=True)]
        else:
            whole.append(row)
    return whole


def reads_as_table(grid: Sequence[Sequence[SpanningCell]]) -> bool:
    """Not the labels of a chart, which are few and far between, nor the pieces of a formula."""
    rows = [row for row in grid if any(cell.text for cell in row[1:])]
    texts = [cell.text for row in rows for cell in row if cell.text]
    words = [text for text in texts if not is_amount_cell(text)]
    worded = sum(bool(_WORD.search(text)) for text in words)
    is_filled = len(texts) > 0.35 * sum(map(len, rows))
    return (
        is_filled and worded > len(words) / 4 and sum(bool(_FORMULA.search(text)) for text in words) <= len(words) / 4
    )


def grid_cell(line: TextLine | None, frame: Frame, indent: float = 0, columns: int = 1, rows: int = 1) -> SpanningCell:
    if line is None:
        return SpanningCell("", columns=columns, rows=rows)
    return SpanningCell(line.text, line.bold, columns, rows, indent, frame.on_page(line))


def indents(labels: Sequence[TextLine | None]) -> list[float]:
    """The depth of each row's label. A label far from the margin is centred, and stands above all the others."""
    edges: list[float] = []
    for left in sorted(_first_left(label) for label in labels if label):
        if not edges or left - edges[-1] > 2:
            edges.append(left)
    depths: list[float] = []
    for label in labels:
        is_centred = label and _first_left(label) - edges[0] > 9 * label.size
        depths.append(-1 if is_centred else sum(edge <= _first_left(label) for edge in edges) if label else 0)
    ragged = len(edges) > 6 and len(edges) > len(labels) / 2
    return [0] * len(labels) if ragged else depths


def _is_justified(words: list[TextLine]) -> bool:
    """Prose that was stretched to fill its line has wide spaces, but all of one width."""
    gaps = [after.left - before.right for before, after in pairwise(words)]
    is_even = len(gaps) > 2 and max(gaps) - min(gaps) < 0.2 * words[0].size and max(gaps) < 3 * words[0].size
    return is_even and sum(word.text.islower() for word in words) > len(words) / 2


def _first_left(label: TextLine) -> float:
    return (label.words or (label,))[0].left


def _top(row: Cells) -> float:
    return min(cell.top for cell in row if cell)


def _continues(so_far: Cells, above: Cells, row: Cells, label_limit: float, is_tight: bool) -> bool:
    label, before = row[0], above[0]
    has_figures = any(cell and is_amount_cell(cell.text) for cell in row[1:])
    if label is None:
        had_figures = any(cell and is_amount_cell(cell.text) for cell in so_far[1:])
        starts_item = LIST_ITEM.match(next(filter(None, row)).text) and had_figures
        return not (has_figures and had_figures) and not starts_item
    if so_far[0] is None or so_far[0].text.endswith(":") or label.bold != so_far[0].bold:
        return False
    runs_on = label.text.split()[0].strip("(").islower() or bool(_CONNECTIVE.search(so_far[0].text))
    if any(so_far[1:]):
        is_wrapped = runs_on and (not any(row[1:]) or is_tight or not opens_in_lower_case(so_far[0].text))
        return not has_figures and not label.text.endswith(":") and (is_wrapped or (is_tight and not all(row)))
    first_word = (label.words or (label,))[0]
    is_full = before and before.right + first_word.right - first_word.left + 2 * label.size > label_limit
    return runs_on or bool(is_full and before and len(before.text) > 15 and len(before.words) > 1)


def _ends_figure(runs: list[list[TextLine]], following: TextLine, gap: float) -> bool:
    """In a typewriter's font the space between thousands is as wide as the gap between the figures of a tight table."""
    text = joined(runs[-1]).text
    is_loose = len(runs) > 1 and runs[-1][0].left - runs[-2][-1].right > 2 * gap * following.size
    is_one = gap < 0.65 and is_loose and re.fullmatch(r"\W?\d{1,3}(?: \d{3})+(?:,\d+)?\W?", f"{text} {following.text}")
    return is_amount_cell(text) and not is_one


def _starts_figure(text: str) -> bool:
    return (text in CURRENCIES and not text.isalpha()) or (is_amount_cell(text) and has_digit(text))


def _cell(words: list[TextLine]) -> TextLine:
    cell = joined(words)
    if cell.text[-1].isalpha() and words[0].text not in CURRENCIES:
        return cell
    text = _LEADER.sub("", cell.text).strip() or cell.text
    if len(words) > 1 and words[0].text in CURRENCIES and not words[0].text.isalpha() and is_amount_cell(words[1].text):
        # Columns are told by their digits: the sign may stand under a long label, or beside the column before.
        cell, text = replace(cell, left=words[1].left), text.replace(" ", "", 1)
    return replace(cell, text=re.sub(r"(?<=[\d)]) (?=[%)]+$)", "", text))
