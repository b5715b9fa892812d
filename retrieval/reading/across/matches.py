"""What each of many documents has for one field, or says to one question, and the cell that shows it."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from retrieval.index.context import SearchContext
from retrieval.index.fields import Column, placed_fields
from retrieval.index.scope import passages_of
from retrieval.index.verdicts import corrections
from retrieval.reading.fields import field_reading
from retrieval.records.documents import Document, DocumentField
from retrieval.records.graph import Reading
from retrieval.records.grid import GridCell
from retrieval.text.forms import date_of
from retrieval.text.values import Value, typed


class Said(NamedTuple):
    text: str
    value: Value
    # Where it stands. That is looked up only for the documents that a result rests on.
    reading: Callable[[], Reading | None]
    judge: str = ""


def said_in(search: SearchContext, held: Sequence[Column], documents: Iterable[Document]) -> dict[str, list[Said]]:
    """By id, for the documents that fill one of these columns. A judge's correction stands in for the value."""
    judged = {id_: each for column in held for id_, each in corrections(search, column.label).items()}
    whole, found = search.scope.passages is None, dict[str, list[Said]]()
    for document in documents:
        if (verdict := judged.get(document.id)) is not None:
            answer, reading = verdict.answer or "", verdict.reading
            said = [Said(answer, typed(answer), _known(reading), verdict.verdict.judge)] if answer else []
        else:
            entries = (entry for column in held for entry in column.filled(document.id))
            said = [Said(each.field.value, each.value, _placed(search, document, each.field)) for each in entries]
            said = said if whole or _is_in_view(search, document) else [each for each in said if each.reading()]
        found |= {document.id: said} if said else {}
    return found


def said_by(reading: Reading, answer: str) -> Said:
    return Said(answer, typed(answer), _known(reading))


def empty_cell(question: str, document: Document | None) -> GridCell:
    """With no document, it is the whole library's answer."""
    if document is None:
        return GridCell(question=question, document_id="", document="")
    return GridCell(question=question, document_id=document.id, document=document.label, date=date_of(document))


def cell_of(question: str, document: Document, said: Said | None) -> GridCell:
    cell = empty_cell(question, document)
    if said is None:
        return cell
    found: dict[str, object] = {"short_answer": said.text, "judge": said.judge, "is_corrected": bool(said.judge)}
    if said.value.kind == "amount":
        found |= {"value": said.value.number, "unit": said.value.unit}
    if reading := said.reading():
        found |= {name: getattr(reading, name) for name in ("citation", "sentence", "cell", "sureness")}
    return cell.model_copy(update=found)


def _known(reading: Reading | None) -> Callable[[], Reading | None]:
    return lambda: reading


def _placed(search: SearchContext, document: Document, field: DocumentField) -> Callable[[], Reading | None]:
    def reading() -> Reading | None:
        placed = (p for each, p in placed_fields(search.tables, document) if each == field and p.id in search.scope)
        return next((field_reading(field.label, field, passage, field.value, 1.0) for passage in placed), None)

    return reading


def _is_in_view(search: SearchContext, document: Document) -> bool:
    return all(id_ in search.scope for id_ in passages_of(search.tables, document.id))
