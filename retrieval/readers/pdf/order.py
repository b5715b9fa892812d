"""Reading order on a page. The order of drawing is usually right, so it is changed only on evidence."""

from bisect import bisect
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from statistics import median

from retrieval.readers.decoding import line_joint
from retrieval.readers.labels import opens_in_lower_case
from retrieval.readers.pdf.lines import TextLine, joined

_MIN_COLUMN_LINES = 3
_MIN_PROSE_CHARACTERS = 22
_CELL_GAP = 2.0


def in_reading_order(lines: list[TextLine]) -> list[TextLine]:
    """Columns one after the other, top down, with the pieces of each row joined; then any sideways text."""
    turns = Counter(line.turn for line in lines)
    return [
        line
        for turn, _ in turns.most_common()
        for column in page_columns([line for line in lines if line.turn == turn])
        for line in _rows(_top_down(column))
    ]


def page_columns(lines: list[TextLine]) -> list[list[TextLine]]:
    """Lines that cross the gutter, such as a title or a wide caption, cut the page into bands."""
    gutter = _gutter(lines)
    if gutter is None:
        return [lines]
    crossing = sorted(line.top for line in lines if line.left < gutter < line.right)
    bands: dict[int, tuple[list[TextLine], list[TextLine], list[TextLine]]] = {}
    for line in lines:
        side = 0 if line.left < gutter < line.right else 1 if line.right <= gutter else 2
        bands.setdefault(bisect(crossing, line.top + 1), ([], [], []))[side].append(line)
    if not any(_are_columns(left, right) for _, left, right in bands.values()):
        return [lines]
    drawn = {id(line): index for index, line in enumerate(lines)}
    columns: list[list[TextLine]] = [[]]
    for band, (wide, left, right) in sorted(bands.items()):
        if _are_columns(left, right):
            columns[-1] += wide
            heading = _heading_beneath(left, right) if band < len(crossing) else []
            columns += [*page_columns([line for line in left if line not in heading]), *page_columns(right), heading]
        else:
            columns[-1] += wide + left + right
    return [sorted(column, key=lambda line: drawn[id(line)]) for column in columns if column]


def _heading_beneath(left: list[TextLine], right: list[TextLine]) -> list[TextLine]:
    """A short line set off beneath both columns belongs to the wide text that follows."""
    above, last = sorted(left, key=lambda line: line.top)[-2:]
    is_beneath = last.top > max(line.bottom for line in right) and last.top - above.top > 1.6 * last.size
    return [last] if is_beneath else []


def _gutter(lines: list[TextLine]) -> float | None:
    """The x just before a common left edge that has most prose on either side and least across."""
    prose = [line for line in lines if _is_prose(line)]
    edges = Counter(round(line.left) for line in prose)

    def clearance(x: float) -> float:
        left, right = sum(line.right <= x for line in prose), sum(line.left >= x for line in prose)
        return min(left, right) - (len(prose) - left - right) / 1000

    # The lines of a scan begin a little to either side of their margin.
    best = max((edge - by for edge, _ in edges.most_common(12) for by in (2.0, 5.0)), key=clearance, default=None)
    return best if best is not None and clearance(best) > 1 else None


def _is_prose(line: TextLine) -> bool:
    if line.table:
        return False
    return len(line.text) >= _MIN_PROSE_CHARACTERS or (len(line.text) > 10 and not line_joint(line.text, line.text))


def _are_columns(left: list[TextLine], right: list[TextLine]) -> bool:
    """Both sides are mostly prose of like width, which the columns of a table seldom are."""
    widths = []
    for side in (left, right):
        prose = sorted(filter(_is_prose, side), key=lambda line: line.top)
        running = sum(opens_in_lower_case(below.text) and above.text[-1] != "." for above, below in pairwise(prose))
        rows = len({round(line.top / 3) for line in side})
        # Lines that plainly continue each other are prose, however few, and whatever else stands in the column.
        is_running = running > _MIN_COLUMN_LINES or running == len(side) - 1 > 0
        if not is_running and len(prose) < max(_MIN_COLUMN_LINES, rows / 2):
            return False
        widths.append(median(line.right - line.left for line in prose))
    return max(widths) < 1.5 * min(widths)


def _top_down(lines: list[TextLine]) -> list[TextLine]:
    """Each run of lines goes before the first run that stands wholly beneath it."""
    runs: list[list[TextLine]] = []
    for line in lines:
        last = runs[-1][-1] if runs else None
        if last and -last.size < line.top - last.top < 3 * last.size and not (last.table or line.table):
            runs[-1].append(line)
        else:
            runs.append([line])
    placed: list[tuple[tuple[float, float, float], list[TextLine]]] = []
    for run in runs:
        left, right = min(line.left for line in run), max(line.right for line in run)
        bottom = max(line.bottom for line in run) - run[-1].size / 2
        beneath = (i for i, ((x0, x1, top), _) in enumerate(placed) if top >= bottom and x0 < right and left < x1)
        placed.insert(next(beneath, len(placed)), ((left, right, min(line.top for line in run)), run))
    return [line for _, run in placed for line in run]


def _rows(lines: list[TextLine]) -> list[TextLine]:
    rows: list[TextLine] = []
    for line in lines:
        last = rows[-1] if rows else None
        if last and last.is_level_with(line) and line.left > last.left:
            # A short number or bullet stands apart from its text without making a table.
            apart = line.left - last.right > _CELL_GAP * last.size and len(last.text) > 3
            rows[-1] = replace(joined([last, line]), has_cells=last.has_cells or apart)
        else:
            rows.append(line)
    return rows
