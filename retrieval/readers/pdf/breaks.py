"""What runs over the end of a PDF's page: a sentence, past the footnotes, or a table."""

from itertools import groupby, pairwise

from retrieval.readers.fields import field_of_line, is_form
from retrieval.readers.grids import SpanningCell, make_table
from retrieval.readers.header_rows import SAMPLE_ROWS, heads_new_table
from retrieval.readers.labels import LIST_ITEM, SENTENCE_END, opens_in_lower_case, section_label
from retrieval.readers.pdf.headings import Piece
from retrieval.readers.pdf.paragraphs import Vocabulary
from retrieval.records.tables import DataTable, TableRow
from retrieval.text.sentences import sentence_spans

_NOTE_MARKS = tuple("⁰¹²³⁴⁵⁶⁷⁸⁹⁽*†‡")


def across_pages(pieces: list[Piece], vocabulary: Vocabulary, body_size: float) -> list[Piece]:
    """A sentence stands whole on the page where it begins. Each part of a table has the table's headers."""
    pages = [list(page) for _, page in groupby(pieces, key=lambda piece: piece.page)]
    for before, page in pairwise(pages):
        if before and page[0].page == before[0].page + 1:
            end = _end_of_body(before, body_size)
            if not _continue_table(before, end, page):
                _finish_sentence(before, end, page, vocabulary)
    return [piece for page in pages for piece in page]


def _end_of_body(page: list[Piece], body_size: float) -> int:
    """The place of the last piece above the footnotes."""
    for at in reversed(range(len(page))):
        piece = page[at]
        is_note = piece.size < 0.93 * body_size or piece.text.startswith(_NOTE_MARKS)
        if piece.table or piece.level or not is_note:
            return at
    return len(page) - 1


def _finish_sentence(before: list[Piece], end: int, page: list[Piece], vocabulary: Vocabulary) -> None:
    last = before[end]
    if last.table or last.level or last.cells or last.text.endswith(SENTENCE_END):
        return
    # A figure or a table may float to the top of the page.
    at = next((at for at, piece in enumerate(page) if not piece.table and not 0 < piece.size < 0.93 * last.size), 0)
    rest = page[at]
    if rest.table or rest.level or rest.cells or abs(rest.size - last.size) > 0.05 * last.size:
        return
    is_new = LIST_ITEM.match(rest.text) or section_label(rest.text) or field_of_line(rest.text)
    is_like = not at and (rest.bold, rest.italic) == (last.bold, last.italic) and rest.text[-1] in SENTENCE_END
    runs_on = opens_in_lower_case(rest.text) and not LIST_ITEM.match(rest.text)
    if runs_on or (last.fills_line and is_like and not is_new):
        cut = sentence_spans(rest.text)[0][1]
        before[end] = last._replace(text=vocabulary.join([last.text, rest.text[:cut]]))
        page[at : at + 1] = [rest._replace(text=text) for text in [rest.text[cut:].strip()] if text]


def _continue_table(before: list[Piece], end: int, page: list[Piece]) -> bool:
    """A single row, or the header alone, on one side of the break was too little to be known as a table."""
    last, first = before[end], page[0]
    upper, lower = last.table or _as_table(last, 1), first.table or _as_table(first, 0)
    if not (upper and lower and (last.table or first.table)) or len(upper.columns) != len(lower.columns):
        return False
    if is_form(upper) or is_form(lower):
        return False
    if any(lower.columns) and lower.columns != upper.columns:
        head = tuple(lower.column_names)
        above, below = ([row.cells for row in table.rows[:SAMPLE_ROWS]] for table in (upper, lower))
        if first.bold or max(map(len, lower.columns)) > 1 or (above and heads_new_table(head, above, below)):
            return False
        lower = lower.model_copy(update={"rows": (TableRow(cells=head, boxes=lower.header_boxes), *lower.rows)})
    shared = {"columns": upper.columns, "header_boxes": lower.header_boxes if lower.columns == upper.columns else ()}
    labels = {"label_columns": upper.label_columns} if upper.rows else {}
    names = {"caption": lower.caption or upper.caption}
    page[0] = first._replace(text="", table=lower.model_copy(update={**shared, **labels, **names}))
    if not last.table:
        del before[end]
    return True


def _as_table(piece: Piece, header_rows: int) -> DataTable | None:
    if not piece.cells or all(cell.bold for cell in piece.cells) != bool(header_rows):
        return None
    return make_table([[SpanningCell(cell.text) for cell in piece.cells]], page=piece.page, header_rows=header_rows)
