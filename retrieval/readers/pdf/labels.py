"""The labels on a PDF page. A label is told by its colon, or by type that differs from its value's."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

from retrieval.readers.fields import COLONS, bare_label, field_of_line, is_label
from retrieval.readers.labels import opens_in_lower_case
from retrieval.readers.pdf.cells import level_rows, split_cells, stacked
from retrieval.readers.pdf.headings import SERIES
from retrieval.readers.pdf.lines import TextLine, joined
from retrieval.readers.typography import TICKED, UNTICKED
from retrieval.records.tables import Box

# In font sizes, from one baseline of a label to the next.
LABEL_STEP = 1.35
BLANK = "_.…"
TICKS = TICKED + UNTICKED


@dataclass(eq=False)
class FormCell:
    line: TextLine
    row: int
    before: "FormCell | None" = None
    after: "FormCell | None" = None
    above: "FormCell | None" = None
    below: "FormCell | None" = None
    is_label: bool = False
    # It follows its label after a mere space, as in a line of text.
    is_inline: bool = False
    is_shaded: bool = False
    text: "FormText | None" = None

    @property
    def has_colon(self) -> bool:
        return self.line.text.endswith(COLONS)

    @property
    def style(self) -> tuple[object, ...]:
        line = self.line
        # Bold is mark enough, and its rows may be shaded by turns.
        return line.bold or (self.is_shaded, line.lightness // 40), line.italic, round(line.size), line.is_typed

    def is_marked_off_from(self, value: "FormCell") -> bool:
        """Set in bold, paler or on a shade, as a label is."""
        is_paler = self.line.lightness > value.line.lightness + 40 and self.line.size <= value.line.size
        return self.line.bold or is_paler or self.is_shaded > value.is_shaded or value.line.is_typed

    @property
    def has_value_beside(self) -> bool:
        return self.after is not None and not self.after.is_label

    def is_under(self, other: "FormCell", step: float) -> bool:
        return self.line.bottom - other.line.bottom < step * max(self.line.size, other.line.size)

    def starts_with(self, other: "FormCell", tolerance: float = 0.5) -> bool:
        return abs(self.line.left - other.line.left) < tolerance * self.line.size


@dataclass(eq=False)
class FormText:
    """The lines of one label, or of one value."""

    cells: list[FormCell]
    label: "FormText | None" = None
    values: list["FormText"] = field(default_factory=list)

    @property
    def whole(self) -> TextLine:
        return stacked([cell.line for cell in self.cells])

    @property
    def has_colon(self) -> bool:
        return self.cells[-1].has_colon

    @property
    def is_filled_beneath(self) -> bool:
        return bool(self.values) and self.values[0].cells[0].above is self.cells[-1]

    def add(self, cell: FormCell) -> None:
        self.cells.append(cell)
        cell.text = self


def form_rows(words: list[TextLine], shades: list[Box]) -> list[list[FormCell]]:
    rows: list[list[FormCell]] = []
    for level in level_rows(word for word in words if word.text.strip(BLANK) and not word.table):
        row: list[FormCell] = []
        behind = [box for box in shades if box[1] < level[0].middle < box[3]]
        for line in _with_colons_attached(split_cells(level)):
            whole = FormCell(line, len(rows), is_shaded=any(left < line.centre < right for left, _, right, _ in behind))
            parts = _split_at_labels(whole)
            row += [whole] if parts[1:] and _is_value(whole, row, rows[-4:]) else parts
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


def _is_value(whole: FormCell, row: list[FormCell], upper: list[list[FormCell]]) -> bool:
    """A value may have a colon of its own. It is still set unlike its label, or in line with the values above."""
    if any(word.bold or word.is_typed for word in whole.line.words):
        return False
    aligned = [cell for cells in upper for cell in cells if abs(cell.line.left - whole.line.left) < 1]
    are_values = [not cell.has_colon for cell in aligned]
    if row and (row[-1].is_marked_off_from(whole) or (row[-1].has_colon and any(are_values))):
        return True
    if not row and all(are_values) and any(cell.before for cell in aligned):
        return True
    above = aligned[-1] if aligned and whole.is_under(aligned[-1], 1.6) else None
    return above is not None and (above.is_marked_off_from(whole) or above.line.size < 0.9 * whole.line.size)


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


def _split_at_labels(cell: FormCell) -> list[FormCell]:
    """A label may be followed by its value after a mere space, and a bold one may follow another's value so."""
    words, cuts = cell.line.words, [0]
    for at, word in enumerate(words):
        if word.text.rstrip(BLANK).endswith(COLONS):
            start = at
            while start > cuts[-1] and words[start - 1].bold == word.bold:
                start -= 1
            name = " ".join(each.text for each in words[start : at + 1]).rstrip(BLANK)
            if (not start or (word.bold and start > cuts[-1])) and not word.is_typed and field_of_line(name):
                cuts += [start, at + 1]
        elif at and word.is_typed and not words[at - 1].is_typed:
            cuts.append(at)
    if len(cuts) == 1:
        return [cell]
    parts = [joined(words[start:end]) for start, end in pairwise([*cuts, len(words)]) if start < end]
    parts = [replace(part, text=part.text.rstrip("_…").replace(":...", ":", 1)) for part in parts]
    return [replace(cell, line=part, is_inline=bool(at and not part.is_typed)) for at, part in enumerate(parts)]


def _mark_labels(rows: list[list[FormCell]]) -> None:
    cells = [cell for row in rows for cell in row]
    for cell in cells:
        cell.is_label = cell.has_colon and len(cell.line.words) < 12 and not cell.line.is_typed
    for row in rows:
        if any(cell.is_label for cell in row):
            continue
        names, values = row[::2], row[1::2]
        alternates = len(names) == len(values) and {c.style for c in names}.isdisjoint(c.style for c in values)
        # A plain word before a bold one is most often a bullet's, or a table's.
        is_marked = len(names) > 1 or row[0].is_marked_off_from(row[-1])
        for cell in names if alternates and is_marked and all(map(_may_be_label, names)) else ():
            cell.is_label = True
        is_heading_row = len(row) > 1 and all(cell.line.bold for cell in row)
        for cell in row:
            cell.is_label |= (is_heading_row or is_caption(cell)) and _may_be_label(cell)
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


def _may_be_label(cell: FormCell) -> bool:
    text = cell.line.text
    is_wordy = sum(map(str.isalpha, text)) > max(1, len(text) / 3)
    is_heading = SERIES.match(text + " ") or text.endswith(",") or (text[-1] == "." and text.count(" ") > 3)
    return is_wordy and not (cell.line.is_typed or text[0] in TICKS or is_heading) and is_label(bare_label(text))


def is_caption(cell: FormCell) -> bool:
    """Small print at the top of a box, with what was entered beneath it."""
    below = cell.below
    if below is None or not below.is_under(cell, 2.4) or not below.starts_with(cell, 1.2):
        return False
    is_entry = below.line.is_typed and not below.before
    is_paler = (
        cell.line.lightness > below.line.lightness + 40 and cell.line.size <= below.line.size and not cell.line.bold
    )
    return is_entry or ((is_paler or below.line.size > 1.12 * cell.line.size) and not below.has_colon)


def find_labels(rows: list[list[FormCell]]) -> list[FormText]:
    """In reading order, each with all its lines."""
    _mark_labels(rows)
    labels: list[FormText] = []
    for cell in (cell for row in rows for cell in row):
        if (above := cell.above) and _continues_label(cell, above):
            if above.text is None:
                labels.append(FormText([]))
                labels[-1].add(above)
            assert above.text is not None
            above.text.add(cell)
            above.is_label = cell.is_label = True
        elif cell.is_label:
            labels.append(FormText([]))
            labels[-1].add(cell)
    for label in labels:
        text = label.whole.text
        if not is_label(bare_label(text)) or opens_in_lower_case(text):
            for cell in label.cells:
                cell.is_label, cell.text = False, None
    labels = [label for label in labels if label.cells[0].is_label]
    return sorted(labels, key=lambda label: (label.cells[0].row, label.cells[0].line.left))


def _continues_label(cell: FormCell, above: FormCell) -> bool:
    is_aligned = cell.starts_with(above) or abs(cell.line.right - above.line.right) < 1
    if above.has_colon or above.style != cell.style or not (is_aligned and cell.is_under(above, LABEL_STEP)):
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
