"""The grid: the same questions put to each document. Each cell is read once, and a grid can be saved under a name."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from importlib.metadata import version
from time import monotonic

from retrieval.errors import InputError
from retrieval.index.context import SearchContext, checked_query, run_search
from retrieval.index.scope import Scope, documents_in, resolve_scope
from retrieval.index.series import saying
from retrieval.index.verdicts import judged_by_document
from retrieval.overview.cells import as_type, field_cell, field_label, judged_cell, read_cell
from retrieval.reading.across.matches import empty_cell
from retrieval.records.base import Progress, no_progress, one_line, stable_id
from retrieval.records.documents import Document
from retrieval.records.filters import Filters
from retrieval.records.grid import MOST_COLUMNS, Column, GridCell, ReviewTable, question_key
from retrieval.records.workload import MOST_CELLS_UNASKED, SECONDS_A_READ, Workload
from retrieval.resources import Resources
from retrieval.stores.catalog import Catalog
from retrieval.stores.tables import Tables
from retrieval.text.forms import date_of
from retrieval.text.words import terms

# Each read moves the estimate of a read's time this far towards its own.
_LATEST_WEIGHT = 0.1


def in_date_order(tables: Tables, filters: Filters) -> list[Document]:
    """The documents that have a passage that passes the filters. Those with no date come last."""
    passing = documents_in(tables, resolve_scope(tables, filters)).values()
    return sorted(passing, key=lambda document: (date_of(document) or date.max, document.label, document.id))


def checked_columns(texts: str | Iterable[str]) -> list[Column]:
    columns = (Column.of(checked_query(text)) for text in ([texts] if isinstance(texts, str) else texts))
    distinct = list({column.question: column for column in columns}.values())
    if not 1 <= len(distinct) <= MOST_COLUMNS:
        raise InputError(f"A grid takes 1 to {MOST_COLUMNS} questions, not {len(distinct):,}.")
    return distinct


class Grid:
    """`cells` starts with all that needs no reading: fields, judged answers, and what was read before."""

    def __init__(self, resources: Resources, columns: str | Iterable[str], filters: Filters) -> None:
        self._resources, self._filters, self.columns = resources, filters, checked_columns(columns)
        llm = resources.llm
        self._reader = f"{llm.name if llm else resources.settings.reader_model}, {version('hoplight')}"
        # By document id and question.
        self.cells: dict[tuple[str, str], GridCell] = {}
        self._bases: dict[str, dict[str, str]] = {}
        with resources.catalog.snapshot() as tables:
            self.documents, scope = in_date_order(tables, filters), resolve_scope(tables, filters)
            self._seconds_a_read = float(tables.meta.get(f"seconds a read by {self._reader}", SECONDS_A_READ))
            self.columns = list(dict.fromkeys(_as_labelled(tables, column) for column in self.columns))
            for column in self.columns:
                self.cells |= {(c.document_id, column.question): c for c in self._known(tables, scope, column)}

    @property
    def unread(self) -> list[tuple[Document, Column]]:
        return [(d, c) for d in self.documents for c in self.columns if (d.id, c.question) not in self.cells]

    @property
    def workload(self) -> Workload:
        return Workload(len(self.unread), self._seconds_a_read)

    def in_order(self) -> list[GridCell]:
        """Row by row, without those that are unread."""
        places = ((document.id, column.question) for document in self.documents for column in self.columns)
        return [self.cells[place] for place in places if place in self.cells]

    def fill(self, progress: Progress = no_progress, *, go_ahead: bool = False) -> list[GridCell]:
        workload = self.workload
        workload.ask_first(MOST_CELLS_UNASKED, "cells", go_ahead=go_ahead)
        for done, _ in enumerate(self.read(progress), 1):
            progress("Reading", done, workload.reads)
        return self.in_order()

    def read(self, progress: Progress = no_progress) -> Iterator[GridCell]:
        """Each is on disk as soon as it is read, so the reading can be left at any point, and taken up again."""
        for number, (document, column) in enumerate(self.unread):
            # The first may have to wait for the reader's download.
            cell = self._read(document, column.question, no_progress if number else progress)
            self.cells[document.id, column.question] = cell = as_type(cell, column.type)
            yield cell

    def _read(self, document: Document, question: str, progress: Progress) -> GridCell:
        def read(search: SearchContext) -> tuple[GridCell, bool, float]:
            started = monotonic()
            return read_cell(search, question, document), bool(search.fallbacks), monotonic() - started

        within = self._filters.model_copy(update={"books": (document.id,)})
        cell, fell_back, seconds = run_search(self._resources, within, read, progress)
        if not fell_back and not self._resources.settings.read_only:
            # The first read also loads the model.
            self._seconds_a_read += _LATEST_WEIGHT * (min(seconds, 5 * self._seconds_a_read) - self._seconds_a_read)
            with self._resources.catalog.writing() as tables:
                tables.cells.put(self._reader, self._bases[question][document.id], cell)
                tables.meta.set(f"seconds a read by {self._reader}", self._seconds_a_read)
        return cell

    def _known(self, tables: Tables, scope: Scope, column: Column) -> Iterator[GridCell]:
        question, read = column.question, {}
        if column.type != "field":
            self._bases[question] = _bases(tables, scope, question)
            read = tables.cells.read_by(self._reader, question, self._bases[question])
        judged = judged_by_document(tables, scope, question)
        for document in self.documents:
            if document.id in judged:
                yield as_type(judged_cell(empty_cell(question, document), judged[document.id]), column.type)
            elif column.type == "field":
                yield field_cell(tables, scope, question, document)
            elif cell := read.get(document.id):
                # Its title or date may have been edited since.
                cell = cell.model_copy(update={"document": document.label, "date": date_of(document)})
                yield as_type(cell, column.type)


def _as_labelled(tables: Tables, column: Column) -> Column:
    if column.type != "field":
        return column
    if (label := field_label(tables, column.question)) is None:
        raise InputError(f"No document has a field called “{column.question}”. Ask for it as a question instead.")
    return Column(label, "field")


def _bases(tables: Tables, scope: Scope, question: str) -> dict[str, str]:
    """By document id, a hash of what a reading rests on: its passages, and the user's corrections that bear on it."""
    parts, words = defaultdict(list), set(terms(question))
    for id_, place in tables.passages.placements().items():
        if id_ in scope:
            parts[place.document_id].append(id_)
    for verdict in tables.verdicts.all():
        own = set(terms(verdict.question))
        is_part = verdict.key != question_key(question) and (own & words if verdict.misread else own <= words)
        if verdict.is_correction and is_part and verdict.source_id in parts:
            parts[verdict.source_id].append(verdict.made)
    for edit in tables.edits.all():
        # A renamed or hidden name changes what is answered only where it stands.
        for id_ in set(parts).intersection(*(saying(tables, term) for term in terms(edit.subject))):
            parts[id_].append(f"{edit.kind} {edit.subject} {edit.value}")
    return {id_: stable_id(*sorted(each)) for id_, each in parts.items()}


class ReviewTables:
    """Grids that are saved under a name, with their columns and filters."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def all(self) -> list[ReviewTable]:
        with self._catalog.snapshot() as tables:
            return list(tables.review_tables.all().values())

    def get(self, name: str) -> ReviewTable:
        saved = {table.name: table for table in self.all()}
        if one_line(name) not in saved:
            raise InputError(f"There is no review table called {name!r} (tables: {', '.join(saved) or 'none'}).")
        return saved[one_line(name)]

    def extended(self, name: str | None, columns: Iterable[str], filters: Filters) -> tuple[list[str], Filters]:
        """The columns of the table of that name, if any, and then these; and its filters, unless some are given."""
        if name is None:
            return list(columns), filters
        table = self.get(name)
        return [*table.columns, *columns], filters if filters.active else table.filters

    def save(
        self, name: str, columns: Iterable[str], filters: Filters | None = None, *, replace: bool = False
    ) -> ReviewTable:
        texts = tuple(column.text for column in checked_columns(columns))
        table = ReviewTable(name=one_line(name), columns=texts, filters=filters or Filters())
        if not table.name:
            raise InputError("Give the table a name.")
        with self._catalog.writing() as tables:
            if not replace and tables.review_tables.all().get(table.name, table) != table:
                raise InputError(
                    f"Another table is called “{table.name}”. Choose a new name, or delete that one first."
                )
            tables.review_tables.put(table)
        return table

    def delete(self, name: str) -> None:
        """Its judged answers stay."""
        name = self.get(name).name
        with self._catalog.writing() as tables:
            tables.review_tables.delete(name)


def grid_table(cells: Sequence[GridCell]) -> tuple[list[str], list[list[object]]]:
    """A header and a row for each document. Each question has its answer, what that is as a type, and its source."""
    by_question: dict[str, dict[str, dict[str, object]]] = defaultdict(dict)
    for cell in cells:
        by_question[cell.question][cell.document_id] = {
            "": cell.short_answer,
            "Figure": cell.value,
            "Unit": cell.unit or None,
            "Day": cell.day,
            "Sentence": cell.sentence or None,
            "Source": cell.citation and cell.citation.source,
            "Status": cell.status or None,
        }
    header, rows = ["Document", "Date"], {c.document_id: list[object]((c.document, c.date)) for c in cells}
    for question, own in by_question.items():
        used = {name for parts in own.values() for name, value in parts.items() if value is not None}
        used |= {"", "Sentence", "Source", *(["Unit"] if "Figure" in used else [])}
        names = [name for name in next(iter(own.values())) if name in used]
        header += [name or question for name in names]
        for id_, row in rows.items():
            row += [own[id_][name] if id_ in own else None if name else "(not read yet)" for name in names]
    return header, list(rows.values())
