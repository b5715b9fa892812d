"""The forms of a PDF page: labels, and the values beside or beneath them.

A label is told by its colon, or by type that differs from its value's.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

from retrieval.ingest.fields import COLONS, bare_label, field_of_line, form_table, is_entry, is_label
from retrieval.ingest.readers.labels import opens_in_lower_case
from retrieval.ingest.readers.pdf_cells import FoundTable, is_amount_cell, level_rows, split_cells, stacked
from retrieval.ingest.readers.pdf_headings import SERIES
from retrieval.ingest.readers.pdf_lines import Frame, TextLine, joined
from retrieval.ingest.readers.typography import TICKED, UNTICKED

# In font sizes, from one baseline to the next: within a label, within a value, and within a form.
_LABEL_STEP, _VALUE_STEP, _ROW_STEP = 1.35, 1.55, 3.6
_MAX_LINES_UNDER_CAPTION = 3
_BLANK = "_.…"
_TICKS = TICKED + UNTICKED


@dataclass(eq=False)
class _Cell:
    line: TextLine
    row: int
    before: "_Cell | None" = None
    after: "_Cell | None" = None
    above: "_Cell | None" = None
    below: "_Cell | None" = None
    is_label: bool = False
    # It follows its label after a mere space, as in a line of text.
    is_inline: bool = False
    text: "_Text | None" = None

    @property
    def has_colon(self) -> bool:
        return self.line.text.endswith(COLONS)

    @property
    def style(self) -> tuple[bool, bool, int, bool]:
        return self.line.bold, self.line.italic, round(self.line.size), self.line.is_typed

    @property
    def has_value_beside(self) -> bool:
        return self.after is not None and not self.after.is_label

    def is_under(self, other: "_Cell", step: float) -> bool:
        return self.line.bottom - other.line.bottom < step * max(self.line.size, other.line.size)

    def starts_with(self, other: "_Cell", tolerance: float = 0.5) -> bool:
        return abs(self.line.left - other.line.left) < tolerance * self.line.size


@dataclass(eq=False)
class _Text:
    """The lines of one label, or of one value."""

    cells: list[_Cell]
    label: "_Text | None" = None
    values: list["_Text"] = field(default_factory=list)

    @property
    def whole(self) -> TextLine:
        return stacked([cell.line for cell in self.cells])

    @property
    def has_colon(self) -> bool:
        return self.cells[-1].has_colon

    @property
    def is_filled_beneath(self) -> bool:
        return bool(self.values) and self.values[0].cells[0].above is self.cells[-1]

    def add(self, cell: _Cell) -> None:
        self.cells.append(cell)
        cell.text = self


def forms(words: list[TextLine], frame: Frame, page: int) -> Iterator[FoundTable]:
    """Each form as a table with a row for each field, and the words that it takes."""
    rows = _rows(words)
    _mark_labels(rows)
    labels = _labels(rows)
    if not labels:
        return
    _give_values(rows, labels)
    for form in _groups([label for label in labels if _is_field(label, rows)], rows):
        if _is_form(form, rows):
            pairs = [(label.whole, _value(label)) for label in form]
            table = form_table(
                (
                    (name.text.rstrip(" :：") + ":", value.text if value else "", frame.on_page(name), box)
                    for name, value in pairs
                    for box in [frame.on_page(value) if value else None]
                ),
                page,
            )
            held = [word for cell in _cells_of(form) for word in cell.line.words]
            yield FoundTable(table, held + _blanks(words, held))


def _rows(words: list[TextLine]) -> list[list[_Cell]]:
    rows: list[list[_Cell]] = []
    for level in level_rows(word for word in words if word.text.strip(_BLANK) and not word.table):
        row: list[_Cell] = []
        for line in _with_colons_attached(split_cells(level)):
            parts = _split_at_labels(line, len(rows))
            row += [_Cell(line, len(rows))] if parts[1:] and _is_value(line, row, rows[-4:]) else parts
        for before, after in pairwise(row):
            before.after, after.before = after, before
        for cell in row:
            near = (other for upper in rows[:-4:-1] for other in upper)
            left, right = cell.line.left, cell.line.right
            cell.above = next((other for other in near if other.line.left < right and left < other.line.right), None)
            if cell.above and not cell.above.below:
                cell.above.below = cell
        rows.append(row)
    return rows


def _is_value(line: TextLine, row: list[_Cell], upper: list[list[_Cell]]) -> bool:
    """A value may have a colon of its own. It is still set unlike its label, or in line with the values above."""
    if any(word.bold or word.is_typed for word in line.words):
        return False
    aligned = [cell for cells in upper for cell in cells if abs(cell.line.left - line.left) < 1]
    if row and (row[-1].line.bold or (row[-1].has_colon and any(not cell.has_colon for cell in aligned))):
        return True
    above = aligned[-1] if aligned and line.bottom - aligned[-1].line.bottom < 1.6 * line.size else None
    return above is not None and (above.line.bold or above.line.size < 0.9 * line.size)


def _with_colons_attached(lines: list[TextLine]) -> list[TextLine]:
    """Some forms line their colons up in a column of their own."""
    whole: list[TextLine] = []
    for line in lines:
        if whole and line.words[0].text in COLONS:
            whole[-1] = joined([whole[-1], line.words[0]])
            whole += [joined(line.words[1:])] if line.words[1:] else []
        else:
            whole.append(line)
    return whole


def _split_at_labels(line: TextLine, row: int) -> list[_Cell]:
    """A label may be followed by its value after a mere space, and a bold one may follow another's value so."""
    words, cuts = line.words, [0]
    for at, word in enumerate(words):
        if word.text.rstrip(_BLANK).endswith(COLONS):
            start = at
            while start > cuts[-1] and words[start - 1].bold == word.bold:
                start -= 1
            name = " ".join(each.text for each in words[start : at + 1]).rstrip(_BLANK)
            if (not start or (word.bold and start > cuts[-1])) and not word.is_typed and field_of_line(name):
                cuts += [start, at + 1]
        elif at and word.is_typed and not words[at - 1].is_typed:
            cuts.append(at)
    if len(cuts) == 1:
        return [_Cell(line, row)]
    parts = [joined(words[start:end]) for start, end in pairwise([*cuts, len(words)]) if start < end]
    parts = [replace(part, text=part.text.rstrip("_…").replace(":...", ":", 1)) for part in parts]
    return [_Cell(part, row, is_inline=bool(at and not part.is_typed)) for at, part in enumerate(parts)]


def _mark_labels(rows: list[list[_Cell]]) -> None:
    cells = [cell for row in rows for cell in row]
    for cell in cells:
        cell.is_label = cell.has_colon and len(cell.line.words) < 12 and not cell.line.is_typed
    for row in rows:
        if any(cell.is_label for cell in row):
            continue
        names, values = row[::2], row[1::2]
        alternates = len(names) == len(values) and {c.style for c in names}.isdisjoint(c.style for c in values)
        # A plain word before a bold one is most often a bullet's, or a table's.
        is_marked = len(names) > 1 or row[0].line.bold or row[-1].line.is_typed
        for cell in names if alternates and is_marked and all(map(_may_be_label, names)) else ():
            cell.is_label = True
        is_heading_row = len(row) > 1 and all(cell.line.bold for cell in row)
        for cell in row:
            cell.is_label |= (is_heading_row or _is_caption(cell)) and _may_be_label(cell)
    places = {
        (cell.style, round(edge) + near)
        for cell in cells
        if cell.is_label and (cell.line.bold or not cell.has_colon)
        for edge in (cell.line.left, -cell.line.right)
        for near in (-1, 0, 1)
    }
    for cell in cells:
        is_alike = not places.isdisjoint((cell.style, round(edge)) for edge in (cell.line.left, -cell.line.right))
        cell.is_label |= is_alike and _may_be_label(cell)


def _may_be_label(cell: _Cell) -> bool:
    text = cell.line.text
    is_wordy = sum(map(str.isalpha, text)) > max(1, len(text) / 3)
    is_heading = SERIES.match(text + " ") or text.endswith(",")
    return is_wordy and not (cell.line.is_typed or text[0] in _TICKS or is_heading) and is_label(bare_label(text))


def _is_caption(cell: _Cell) -> bool:
    """Small print at the top of a box, with what was entered beneath it."""
    below = cell.below
    if below is None or not below.is_under(cell, 2.4) or not below.starts_with(cell, 1.2):
        return False
    is_entry = below.line.is_typed and not below.before
    return is_entry or (below.line.size > 1.12 * cell.line.size and not below.has_colon)


def _labels(rows: list[list[_Cell]]) -> list[_Text]:
    labels: list[_Text] = []
    for cell in (cell for row in rows for cell in row):
        if (above := cell.above) and _continues_label(cell, above):
            if above.text is None:
                labels.append(_Text([]))
                labels[-1].add(above)
            assert above.text is not None
            above.text.add(cell)
            above.is_label = cell.is_label = True
        elif cell.is_label:
            labels.append(_Text([]))
            labels[-1].add(cell)
    for label in labels:
        text = label.whole.text
        if not is_label(bare_label(text)) or opens_in_lower_case(text):
            for cell in label.cells:
                cell.is_label, cell.text = False, None
    labels = [label for label in labels if label.cells[0].is_label]
    return sorted(labels, key=lambda label: (label.cells[0].row, label.cells[0].line.left))


def _continues_label(cell: _Cell, above: _Cell) -> bool:
    is_aligned = cell.starts_with(above) or abs(cell.line.right - above.line.right) < 1
    if above.has_colon or above.style != cell.style or not (is_aligned and cell.is_under(above, _LABEL_STEP)):
        return False
    if not (cell.is_label or above.is_label):
        return False
    owner = above.before or above.above
    if not above.is_label and owner and owner.is_label and (above.before or not owner.has_value_beside):
        return False
    if cell.line.text[0].islower() or cell.line.text[0] == "(":
        return True
    if not cell.has_value_beside:
        return cell.is_label and (above.is_label or above.has_value_beside)
    return cell.has_colon and cell.line.bold and above.is_label and above.after is not None


def _give_values(rows: list[list[_Cell]], labels: list[_Text]) -> None:
    """A value is the text level with its label, up to the next label; or else the text right beneath it."""
    texts: list[_Text] = []
    for cell in (cell for row in rows for cell in row if not cell.is_label):
        label = _label_beside(cell, rows)
        text = _continued_text(cell, label)
        if text is None:
            texts.append(text := _Text([]))
        text.add(cell)
        if label and not text.label:
            text.label = label
            label.values.append(text)
    for text in texts:
        first = text.cells[0]
        above = first.above
        is_beneath = above and above.is_label and first.is_under(above, 2.4) and first.starts_with(above, 3)
        if is_beneath and above and (label := above.text) and not (text.label or label.values):
            text.label = label
            label.values.append(text)


def _label_beside(cell: _Cell, rows: list[list[_Cell]]) -> _Text | None:
    line = cell.line
    near = [
        c for row in rows[max(cell.row - 4, 0) : cell.row + 5] for c in row if c.is_label and c.line.left < line.left
    ]
    level = (other for other in near if abs(other.line.middle - line.middle) < 0.8 * line.size)
    nearest = max(level, key=lambda other: (round(other.line.left), other.row == cell.row), default=None)
    if nearest is None:
        return None
    # A line of a tall value is level with other labels than its own, further to the left.
    between = (other for other in near if nearest.line.right < other.line.left and other.line.right < line.left)
    is_anothers = any(other.after is None or other.after.starts_with(cell) for other in between)
    return None if is_anothers else nearest.text


def _continued_text(cell: _Cell, label: _Text | None) -> _Text | None:
    above = cell.above
    if above is None or cell.is_inline or not cell.is_under(above, _VALUE_STEP):
        return None
    if above.is_label:
        # A value that follows its label in the line wraps to the margin.
        value = above.after
        wraps = value and value.is_inline and len(value.line.text) > 30 and cell.starts_with(above) and not cell.after
        return value.text if value and wraps and not label and value.style == cell.style else None
    text = above.text
    if text is None or text.cells[-1] is not above or abs(above.line.size - cell.line.size) > 0.5:
        return None
    is_aligned = cell.starts_with(above, 1) or abs(cell.line.right - above.line.right) < 1
    is_same_field = label is None or text.label in (None, label) or label.cells[0].line.left < _left(text.label) - 20
    return text if is_aligned and is_same_field else None


def _left(label: _Text | None) -> float:
    return label.cells[0].line.left if label else 0


def _is_field(label: _Text, rows: list[list[_Cell]]) -> bool:
    """Not the label of a table's row or of its group of rows, nor a heading, nor the end of a sentence."""
    if not (label.values and label.cells[-1].after) and not field_of_line(bare_label(label.whole.text) + ":"):
        return False
    if not label.values:
        below = label.cells[-1].below
        leads_in = below and not below.is_label and below.is_under(label.cells[-1], 2.4)
        return not (leads_in and below and below.style[2] <= label.cells[0].style[2] and not _label_of(below))
    first = label.values[0]
    if not label.has_colon and first.cells[0].style == label.cells[0].style:
        return False
    above = label.cells[0].above
    if first.cells[0].is_inline and above and label.cells[0].is_under(above, _LABEL_STEP):
        # A colon in the middle of a paragraph.
        return above.is_label or bool(_label_of(above)) or above.style != first.cells[0].style
    if label.is_filled_beneath:
        is_short = label.has_colon or len(first.cells) <= _MAX_LINES_UNDER_CAPTION
        return is_short and all(cell.is_label or _label_of(cell) for cell in rows[first.cells[0].row])
    others = [text for text in label.values[1:] if text.cells[0].row == first.cells[0].row]
    if any(is_amount_cell(text.cells[0].line.text) for text in others) and not _has_ticks(label):
        return False
    name, value = label.whole, first.whole
    offset = min(abs(name.top - value.top), abs(name.middle - value.middle), abs(name.bottom - value.bottom))
    before = label.cells[0].before
    return offset < 0.8 * name.size and (label.has_colon or not before or before.is_label or bool(_label_of(before)))


def _label_of(cell: _Cell) -> _Text | None:
    return cell.text.label if cell.text else None


def _has_ticks(label: _Text) -> bool:
    return any(tick in cell.line.text for text in label.values for cell in text.cells for tick in _TICKS)


def _own_values(label: _Text) -> list[_Text]:
    """Text further along the row is another matter, unless it is a further choice or a unit."""
    own = label.values[:1]
    for text in label.values[1:]:
        line, last = text.cells[0].line, own[-1].cells[0].line
        if _has_ticks(label) or line.left - last.right < 2 * line.size:
            own.append(text)
    return own


def _value(label: _Text) -> TextLine | None:
    return stacked([text.whole for text in _own_values(label)]) if label.values else None


def _cells_of(form: list[_Text]) -> list[_Cell]:
    return [cell for label in form for text in (label, *_own_values(label)) for cell in text.cells]


def _groups(labels: list[_Text], rows: list[list[_Cell]]) -> Iterator[list[_Text]]:
    """Fields with no heading or wide space between them. A label with neither colon nor value must stand among them."""
    groups: list[list[_Text]] = []
    end = -2
    for label in labels:
        first = label.cells[0]
        start = min(cell.row for cell in _cells_of([label]))
        is_near = start <= end + 1 and rows[start][0].is_under(rows[end][0], _ROW_STEP)
        is_bare = not (label.has_colon or label.values)
        is_heading = (
            is_bare and len(rows[first.row]) == 1 and not (is_near and _is_like(first, groups[-1][-1], rows[end]))
        )
        if is_heading:
            end = -2
            continue
        if not is_near:
            groups.append([])
        groups[-1].append(label)
        end = max(end, *(cell.row for cell in _cells_of([label])))
    for group in groups:
        while group and not (group[-1].has_colon or group[-1].values or group[-1].cells[0].before):
            group.pop()
        if group:
            yield group


def _is_like(cell: _Cell, other: _Text, upper: list[_Cell]) -> bool:
    return not other.has_colon and other.cells[0].style == cell.style and cell.is_under(upper[0], 2.4)


def _is_form(form: list[_Text], rows: list[list[_Cell]]) -> bool:
    """Not lines of text, nor a table: that has a header, figures, or cells that no label accounts for."""
    cells = set(_cells_of(form))
    first, last = min(cell.row for cell in cells), max(cell.row for cell in cells)
    left, right = min(cell.line.left for cell in cells), max(cell.line.right for cell in cells)
    stray = sum(c not in cells and left < c.line.centre < right for row in rows[first : last + 1] for c in row)
    crowded = sum(len(_own_values(label)) < len(label.values) for label in form)
    if stray > len(cells) / 4 or crowded > len(form) / 2:
        return False
    filled = [label for label in form if label.values]
    beside = [label for label in filled if not label.is_filled_beneath]
    set_apart = [label for label in beside if not (label.values[0].cells[0].is_inline or _opens_paragraph(label))]
    shared_rows = {a.cells[0].row for a, b in pairwise(form) if a.cells[0].row == b.cells[0].row}
    are_figures = all(is_amount_cell(label.values[0].cells[0].line.text) for label in filled)
    if any(label.values[0].cells[0].line.is_typed for label in filled):
        return True
    if 2 * sum(label.has_colon for label in form) >= len(form):
        if len(form) == 1:
            return bool(set_apart) and not (are_figures or crowded or form[0].cells[0].before)
        in_pairs = [label for label in beside if label.cells[0].row in shared_rows and _is_brief(label)]
        in_pairs = [label for label in in_pairs if not _opens_paragraph(label)]
        is_laid_out = len({*set_apart, *in_pairs}) >= max(1, min(3, len(beside) / 2))
        return is_laid_out or (not filled and len(form) > 3) or _are_entries(filled, beside)
    if are_figures or 2 * len(filled) < len(form):
        return False
    if 2 * len(beside) < len(filled):
        if sum(label.cells[0].above in cells for label in form) > 1:
            return len(filled) > len(form) / 2 and bool(shared_rows or _are_captions(filled))
        ends = [label.values[0].cells[-1] for label in filled]
        goes_on = any(end.below and end.below not in cells and end.below.is_under(end, 2.4) for end in ends)
        return len(filled) > 1 and _are_captions(filled) and not (stray or goes_on)
    has_header = any(not label.values for label in form[:2]) and form[0].cells[0].row in shared_rows
    return len(beside) > 1 and not has_header and not _is_headed(form[0], cells)


def _opens_paragraph(label: _Text) -> bool:
    last = label.cells[-1]
    return last.below is not None and not last.below.is_label and last.below.is_under(last, _LABEL_STEP)


def _is_brief(label: _Text) -> bool:
    return is_entry(label.values[0].whole.text) and len(label.values[0].cells) < 3


def _are_captions(labels: list[_Text]) -> bool:
    return all(_is_caption(label.cells[-1]) for label in labels)


def _are_entries(filled: list[_Text], beside: list[_Text]) -> bool:
    """Several short answers, each beneath its label, as against paragraphs under headings."""
    return len(filled) > 1 and not beside and 2 * sum(map(_is_brief, filled)) > len(filled)


def _is_headed(first: _Text, cells: set[_Cell]) -> bool:
    name = first.cells[0]
    tops = [cell.above for cell in (name, name.after) if cell and cell.above and cell.is_under(cell.above, 2.4)]
    return len(set(tops) - cells) > 1


def _blanks(words: list[TextLine], held: list[TextLine]) -> list[TextLine]:
    """The dots and lines on which a form is filled in."""
    top, bottom = min(word.top for word in held), max(word.bottom for word in held)
    return [word for word in words if not word.text.strip(_BLANK) and not word.table and top < word.middle < bottom]
