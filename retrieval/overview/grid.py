"""The grid: the same questions put to each document, for a cited short answer from each."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import partial

from retrieval.errors import InputError
from retrieval.graph.short_answer import find_answer
from retrieval.graph.weighted import WeightedGraph
from retrieval.index.context import SearchContext, checked_query, run_search
from retrieval.index.scope import resolve_scope
from retrieval.question.question import Question
from retrieval.records.documents import Document
from retrieval.records.filters import Filters
from retrieval.records.graph import GraphOptions
from retrieval.records.grid import GridCell
from retrieval.resources import Resources
from retrieval.stores.tables import Tables
from retrieval.text.numbers import find_amounts

MOST_QUESTIONS, MOST_CELLS = 20, 1_000
_BYTES_A_CELL = 3_000


def dated(document: Document) -> date | None:
    return document.period_end or document.created


def in_date_order(tables: Tables, filters: Filters) -> list[Document]:
    """The documents that have a passage that passes the filters. Those with no date come last."""
    scope, documents = resolve_scope(tables, filters), tables.documents.all()
    passing = {place.document_id for id_, place in tables.passages.placements().items() if id_ in scope}
    return sorted(map(documents.__getitem__, passing), key=lambda d: (dated(d) or date.max, d.label, d.id))


def fill_grid(resources: Resources, questions: str | Iterable[str], filters: Filters) -> Iterator[GridCell]:
    """Row by row. Bad input is refused at once, and each cell is worked out only when it is read."""
    asked = list(dict.fromkeys(map(checked_query, [questions] if isinstance(questions, str) else questions)))
    if not 1 <= len(asked) <= MOST_QUESTIONS:
        raise InputError(f"A grid takes 1 to {MOST_QUESTIONS} questions, not {len(asked):,}.")
    with resources.catalog.reading() as tables:
        documents = in_date_order(tables, filters)
    if (cells := len(asked) * len(documents)) > MOST_CELLS:
        raise InputError(
            f"This grid would have {cells:,} cells, and the limit is {MOST_CELLS:,}. "
            f"Ask fewer questions, or narrow the {len(documents):,} documents with a filter."
        )
    return _cells(resources, asked, documents, filters)


def _cells(
    resources: Resources, questions: Sequence[str], documents: Sequence[Document], filters: Filters
) -> Iterator[GridCell]:
    for document in documents:
        within = filters.model_copy(update={"books": (document.id,)})
        for question in questions:
            yield run_search(resources, within, partial(_cell, document=document, text=question))


def _cell(search: SearchContext, document: Document, text: str) -> GridCell:
    return search.cached(("cell", document.id, text), lambda: _read(search, document, text), lambda _: _BYTES_A_CELL)[0]


def _read(search: SearchContext, document: Document, text: str) -> GridCell:
    cell = GridCell(question=text, document_id=document.id, document=document.label, date=dated(document))
    if search.is_empty:
        return cell
    question = Question(search, text)
    outcome = find_answer(WeightedGraph(question, GraphOptions()))
    if outcome.short_answer is None:
        if question.answer_kind is None:
            search.notices.append(f"“{text}” has no short answer. Ask for a name, a date, a place or a figure.")
        return cell.model_copy(update={"notices": tuple(search.notices)})
    reading, amounts = outcome.readings[-1], find_amounts(outcome.short_answer)
    found = {
        "short_answer": outcome.short_answer,
        "citation": reading.citation,
        "sentence": reading.sentence,
        "cell": reading.cell,
        "notices": tuple(search.notices),
    }
    if len(amounts) == 1 and 3 * (amounts[0].end - amounts[0].start) >= len(outcome.short_answer):
        return cell.model_copy(update=found | {"value": float(amounts[0].value), "unit": amounts[0].unit})
    return cell.model_copy(update=found)


def grid_table(cells: Sequence[GridCell]) -> tuple[list[str], list[list[object]]]:
    """A header and a row for each document. Each question has its answer, its figure if it has any, and its source."""
    questions = list(dict.fromkeys(cell.question for cell in cells))
    with_figures = {cell.question for cell in cells if cell.value is not None}
    header = ["Document", "Date"]
    for question in questions:
        header += [question, *(["Figure", "Unit"] if question in with_figures else []), "Sentence", "Source"]
    rows: dict[str, list[object]] = {}
    for cell in cells:
        row = rows.setdefault(cell.document_id, [cell.document, cell.date])
        figure = [cell.value, cell.unit or None] if cell.question in with_figures else []
        row += [cell.short_answer, *figure, cell.sentence or None, cell.citation.source if cell.citation else None]
    return header, list(rows.values())
