"""One cell of a grid: read from its document, copied from a field or given by a judge, and then typed."""

from datetime import date

from retrieval.index.context import SearchContext
from retrieval.index.fields import columns, placed_fields
from retrieval.index.scope import Scope
from retrieval.index.verdicts import Judged
from retrieval.question.question import understand
from retrieval.reading.across.matches import empty_cell
from retrieval.reading.answering import find_answer
from retrieval.reading.decision import SURE
from retrieval.records.documents import Document
from retrieval.records.graph import ShortAnswer
from retrieval.records.grid import Closest, ColumnType, GridCell
from retrieval.records.workload import LongJobError
from retrieval.stores.tables import Tables
from retrieval.text.dates import read_date
from retrieval.text.numbers import find_amounts
from retrieval.text.values import label_key, typed
from retrieval.text.words import has_digit

_BYTES_A_CELL = 3_000


def read_cell(search: SearchContext, text: str, document: Document | None) -> GridCell:
    """The search's scope is the document's passages."""

    def read() -> GridCell:
        cell = empty_cell(text, document)
        if search.is_empty:
            return cell
        question = understand(search, text)
        try:
            found = find_answer(search, question, focus=document is None).record
        except LongJobError as error:
            return cell.model_copy(update={"notices": (f"“{text}” was not read. {error.estimate} Ask it by itself.",)})
        if found.short_answer is None and not question.wants_an_answer:
            search.note(f"“{text}” has no short answer. Ask for a name, a date, a figure, or a yes or no.")
        return with_answer(cell, found).model_copy(update={"notices": tuple(search.notices)})

    return search.cached(("cell", document and document.id, text), read, lambda _: _BYTES_A_CELL)[0]


def with_answer(cell: GridCell, found: ShortAnswer) -> GridCell:
    if found.short_answer is None:
        closest = (Closest(sentence=each.sentence, citation=each.citation) for each in found.closest)
        return cell.model_copy(update={"closest": next(closest, None)})
    sureness = min((reading.sureness for reading in found.readings), default=1.0)
    answer = {"short_answer": found.short_answer, "working": found.working}
    cell = cell.model_copy(update=answer | {"sureness": sureness, "is_unsure": sureness < SURE})
    # A count or a list rests on many documents, and on no one sentence.
    if not found.readings or found.matches:
        return cell
    last = found.readings[-1]
    return cell.model_copy(update={"citation": last.citation, "sentence": last.sentence, "cell": last.cell})


def field_label(tables: Tables, text: str) -> str | None:
    """The label under which a field's values are counted and corrected, if the text names a field."""
    column = None if text.endswith("?") else columns(tables).get(label_key(text))
    return column.label if column else None


def field_cell(tables: Tables, scope: Scope, label: str, document: Document) -> GridCell:
    cell, column = empty_cell(label, document), columns(tables).get(label_key(label))
    if column is None or not (entries := column.filled(document.id)):
        return cell
    passages = {field: passage for field, passage in reversed(placed_fields(tables, document)) if passage.id in scope}
    if not (entries := [entry for entry in entries if entry.field in passages]):
        return cell
    (field, value), values = entries[0], dict.fromkeys(entry.field.value for entry in entries)
    found = {"short_answer": "; ".join(values), "citation": passages[field].citation, "sentence": field.text}
    if len(values) > 1:
        return cell.model_copy(update=found)
    amount = {"value": value.number, "unit": value.unit} if value.kind == "amount" else {}
    return cell.model_copy(update=found | amount | {"day": value.day})


def judged_cell(cell: GridCell, judged: Judged) -> GridCell:
    """`cell` is empty."""
    verdict, reading = judged
    said = {"short_answer": verdict.answer, "judge": verdict.judge, "is_corrected": verdict.is_correction}
    evidence = {"sentence": verdict.sentence, "cell": verdict.cell, "citation": reading and reading.citation}
    return cell.model_copy(update=said | (evidence if verdict.sentence else {}))


def as_type(cell: GridCell, type_: ColumnType) -> GridCell:
    """With its number or day. What was read and is not of the column's type is no answer; a judge's word stands."""
    if (answer := cell.short_answer) is None or (type_ == "field" and not cell.judge):
        return cell
    amounts, period = find_amounts(answer), read_date(answer)
    if type_ == "date" or (type_ == "field" and typed(answer).kind == "date"):
        if period and period.first[0] > 0:
            return cell.model_copy(update={"day": date(*period.first)})
    elif type_ == "yes or no":
        if typed(answer.split()[0]).kind in ("yes", "no"):
            return cell
    elif len(amounts) == 1 and (type_ == "number" or 3 * (amounts[0].end - amounts[0].start) >= len(answer)):
        return cell.model_copy(update={"value": float(amounts[0].value), "unit": amounts[0].unit})
    elif type_ != "number" or has_digit(answer):
        return cell
    if cell.judge:
        return cell
    closest = cell.citation and Closest(sentence=cell.sentence, citation=cell.citation)
    kept = cell.model_dump(include={"question", "document_id", "document", "date", "notices"})
    return GridCell(**kept, closest=closest)
