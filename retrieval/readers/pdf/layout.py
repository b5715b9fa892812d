"""The words of a PDF page, sorted into ruled tables, forms, unruled tables and lines."""

from collections.abc import Iterator
from dataclasses import replace

from retrieval.readers.grids import make_table
from retrieval.readers.pdf.cells import (
    FoundTable,
)
from retrieval.readers.pdf.forms import forms
from retrieval.readers.pdf.lines import PageText, TextLine, join_words, joined
from retrieval.readers.pdf.margins import without_line_numbers
from retrieval.readers.pdf.order import page_columns
from retrieval.readers.pdf.ruled import ruled_tables
from retrieval.readers.pdf.tables import unruled_tables


def lines_and_tables(page: PageText, number: int) -> list[TextLine]:
    """The page's lines as they were drawn, each table as one of them."""
    page = page._replace(words=without_line_numbers(page.words))
    words = page.words
    upright = [word for word in words if word.turn == page.frame.turn]
    words = _in_place(words, list(_boxed(upright, page, number)))
    filled_in = forms([word for word in words if word.turn == page.frame.turn], page, number)
    words = _in_place(words, [form for form in filled_in if not _is_in_margin(form, page)])
    found: list[FoundTable] = []
    for column in page_columns([line for line in join_words(words) if line.turn == page.frame.turn]):
        found += unruled_tables([word for line in column for word in line.words or (line,)], page, number)
    return [replace(line, words=()) for line in join_words(_in_place(words, found))]


def _boxed(words: list[TextLine], page: PageText, number: int) -> Iterator[FoundTable]:
    """What ruling lines enclose is a table, unless labels account for nearly all of it."""
    for grid, held in ruled_tables(words, page.rules, page.frame):
        found = list(forms(held, page, number))
        is_form = sum(len(form.words) for form in found) > 0.8 * len(held)
        yield from found if is_form else [FoundTable(make_table(grid, page=number), held)]


def _is_in_margin(form: FoundTable, page: PageText) -> bool:
    """One line at the edge of the paper may be a running header, which is looked for among lines."""
    first, (top, bottom) = form.words[0], page.edges
    is_one_line = all(word.is_level_with(first) for word in form.words)
    return is_one_line and min(first.middle - top, bottom - first.middle) < 0.08 * (bottom - top)


def _in_place(words: list[TextLine], found: list[FoundTable]) -> list[TextLine]:
    """The words, with each table where its first word was."""
    owners = {id(word): each for each in found if each.table.rows for word in each.words}
    placed, done = [], set()
    for word in words:
        if (owner := owners.get(id(word))) is None:
            placed.append(word)
        elif id(owner) not in done:
            done.add(id(owner))
            top, bottom = min(word.top for word in owner.words), max(word.bottom for word in owner.words)
            # A table is in bold if its first line is, as a header is.
            bold = all(word.bold for word in owner.words if word.top < top + 2)
            placed.append(replace(joined(owner.words), top=top, bottom=bottom, bold=bold, words=(), table=owner.table))
    return placed
