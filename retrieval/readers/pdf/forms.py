"""The forms of a PDF page: labels, and the values beside or beneath them."""

from collections.abc import Iterator
from itertools import pairwise

from retrieval.readers.fields import bare_label, field_of_line, form_table, is_entry
from retrieval.readers.pdf.cells import FoundTable, is_amount_cell, stacked
from retrieval.readers.pdf.labels import (
    BLANK,
    LABEL_STEP,
    TICKS,
    FormCell,
    FormText,
    find_labels,
    form_rows,
    is_caption,
)
from retrieval.readers.pdf.lines import PageText, TextLine

# In font sizes, from one baseline to the next: within a value, and within a form.
_VALUE_STEP, _ROW_STEP = 1.55, 3.6
_MAX_LINES_UNDER_CAPTION = 3


def forms(words: list[TextLine], page: PageText, number: int) -> Iterator[FoundTable]:
    """Each form as a table with a row for each field, and the words that it takes."""
    frame = page.frame
    rows = form_rows(words, [frame.upright(box) for box in page.drawings.shades])
    labels = find_labels(rows)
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
                number,
            )
            held = [word for cell in _cells_of(form) for word in cell.line.words]
            yield FoundTable(table, held + _blanks(words, held))


def _give_values(rows: list[list[FormCell]], labels: list[FormText]) -> None:
    """A value is the text level with its label, up to the next label; or else the text right beneath it."""
    texts: list[FormText] = []
    for cell in (cell for row in rows for cell in row if not cell.is_label):
        label = _label_beside(cell, rows)
        text = _continued_text(cell, label)
        if text is None:
            texts.append(text := FormText([]))
        text.add(cell)
        if label and not text.label:
            text.label = label
            label.values.append(text)
    for text in texts:
        first = text.cells[0]
        above = first.above
        is_beneath = above and above.is_label and first.is_under(above, 2.4) and first.starts_with(above, 3)
        is_beneath = is_beneath and above and not _is_heading(first, above)
        if is_beneath and above and (label := above.text) and not (text.label or label.values):
            text.label = label
            label.values.append(text)
        elif above and above.text and not text.label and _is_next_paragraph(first, above):
            for cell in text.cells:
                above.text.add(cell)


def _is_heading(cell: FormCell, label: FormCell) -> bool:
    """Bold or large type beneath an empty label, where the form's values stand beside theirs in other type."""
    upper = label.text.cells[0].above if label.text else None
    if not (upper and upper.is_label and label.has_colon) or (
        upper.after and upper.after.style == cell.style and upper.has_value_beside
    ):
        return False
    return cell.line.bold or (label.line.bold and cell.line.size > 1.15 * label.line.size)


def _is_next_paragraph(cell: FormCell, above: FormCell) -> bool:
    """Of a value that stands in a column of its own, beside its label."""
    label = _label_of(above)
    is_in_column = label is not None and label.whole.right < cell.line.left and cell.starts_with(above, 2)
    return is_in_column and cell.style == above.style and cell.is_under(above, 2.6) and not (cell.before or cell.after)


def _label_beside(cell: FormCell, rows: list[list[FormCell]]) -> FormText | None:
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
    is_anothers = any(
        other.after.starts_with(cell) if other.after else abs(other.line.middle - line.middle) < 4 * line.size
        for other in between
    )
    return None if is_anothers else nearest.text


def _continued_text(cell: FormCell, label: FormText | None) -> FormText | None:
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


def _left(label: FormText | None) -> float:
    return label.cells[0].line.left if label else 0


def _is_field(label: FormText, rows: list[list[FormCell]]) -> bool:
    """Not the label of a table's row or of its group of rows, nor a heading, nor the end of a sentence."""
    if not (label.values and label.cells[-1].after) and not field_of_line(bare_label(label.whole.text) + ":"):
        return False
    if not label.values:
        below = label.cells[-1].below
        leads_in = below and not below.is_label and below.is_under(label.cells[-1], 2.4)
        return not (leads_in and below and below.line.size < 1.1 * label.whole.size and not _label_of(below))
    first = label.values[0]
    if not label.has_colon and first.cells[0].style == label.cells[0].style:
        return False
    above = label.cells[0].above
    if first.cells[0].is_inline and above and label.cells[0].is_under(above, LABEL_STEP):
        # A colon in the middle of a paragraph.
        return above.is_label or bool(_label_of(above)) or above.style != first.cells[0].style
    if label.is_filled_beneath:
        is_short = label.has_colon or len(first.cells) <= _MAX_LINES_UNDER_CAPTION
        row = rows[first.cells[0].row]
        is_header = not label.has_colon and _opens_table(row)
        return is_short and not is_header and all(cell.is_label or _label_of(cell) for cell in row)
    others = [text for text in label.values[1:] if text.cells[0].row == first.cells[0].row]
    if any(is_amount_cell(text.cells[0].line.text) for text in others) and not _has_ticks(label):
        return False
    name, value = label.whole, first.whole
    offset = min(abs(name.top - value.top), abs(name.middle - value.middle), abs(name.bottom - value.bottom))
    before = label.cells[0].before
    return offset < 0.8 * name.size and (label.has_colon or not before or before.is_label or bool(_label_of(before)))


def _opens_table(row: list[FormCell]) -> bool:
    """Another row of values follows, with no labels between."""
    return len(row) > 1 and all(
        cell.below and not cell.below.is_label and cell.below.is_under(cell, 2.6) for cell in row
    )


def _label_of(cell: FormCell) -> FormText | None:
    return cell.text.label if cell.text else None


def _has_ticks(label: FormText) -> bool:
    return any(tick in cell.line.text for text in label.values for cell in text.cells for tick in TICKS)


def _own_values(label: FormText) -> list[FormText]:
    """Text further along the row is another matter, unless it is a further choice or a unit."""
    own = label.values[:1]
    for text in label.values[1:]:
        line, last = text.cells[0].line, own[-1].cells[0].line
        if _has_ticks(label) or line.left - last.right < 2 * line.size:
            own.append(text)
    return own


def _value(label: FormText) -> TextLine | None:
    return stacked([text.whole for text in _own_values(label)]) if label.values else None


def _cells_of(form: list[FormText]) -> list[FormCell]:
    return [cell for label in form for text in (label, *_own_values(label)) for cell in text.cells]


def _groups(labels: list[FormText], rows: list[list[FormCell]]) -> Iterator[list[FormText]]:
    """Fields with no heading or wide space between them. A label with neither colon nor value must stand among them."""
    groups: list[list[FormText]] = []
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


def _is_like(cell: FormCell, other: FormText, upper: list[FormCell]) -> bool:
    return not other.has_colon and other.cells[0].style == cell.style and cell.is_under(upper[0], 2.4)


def _is_form(form: list[FormText], rows: list[list[FormCell]]) -> bool:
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


def _opens_paragraph(label: FormText) -> bool:
    last = label.cells[-1]
    return last.below is not None and not last.below.is_label and last.below.is_under(last, LABEL_STEP)


def _is_brief(label: FormText) -> bool:
    return is_entry(label.values[0].whole.text) and len(label.values[0].cells) < 3


def _are_captions(labels: list[FormText]) -> bool:
    return all(is_caption(label.cells[-1]) for label in labels)


def _are_entries(filled: list[FormText], beside: list[FormText]) -> bool:
    """Several short answers, each beneath its label, as against paragraphs under headings."""
    return len(filled) > 1 and not beside and 2 * sum(map(_is_brief, filled)) > len(filled)


def _is_headed(first: FormText, cells: set[FormCell]) -> bool:
    name = first.cells[0]
    tops = [cell.above for cell in (name, name.after) if cell and cell.above and cell.is_under(cell.above, 2.4)]
    return len(set(tops) - cells) > 1


def _blanks(words: list[TextLine], held: list[TextLine]) -> list[TextLine]:
    """The dots and lines on which a form is filled in."""
    top, bottom = min(word.top for word in held), max(word.bottom for word in held)
    return [word for word in words if not word.text.strip(BLANK) and not word.table and top < word.middle < bottom]
