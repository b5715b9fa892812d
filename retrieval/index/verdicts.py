"""What judges have said is the right answer to a question, for as long as the documents bear it out."""

from typing import NamedTuple

from retrieval.index.context import SearchContext
from retrieval.index.scope import Scope
from retrieval.records.base import stable_id
from retrieval.records.documents import Passage
from retrieval.records.graph import Reading
from retrieval.records.grid import Verdict
from retrieval.records.judging import digest, stands_in, unspaced
from retrieval.records.tables import TableCell
from retrieval.stores.tables import Tables
from retrieval.text.words import terms


class Judged(NamedTuple):
    """A verdict that holds. There is no `reading` where it says that there is no answer, or names no document."""

    verdict: Verdict
    reading: Reading | None

    @property
    def answer(self) -> str | None:
        return self.verdict.answer


def correction(search: SearchContext, question: str, document_id: str | None = None) -> Judged | None:
    """For that document; or with none given, for all that is in view. The search's notices say who corrected it."""
    if not search.with_corrections or not (verdicts := search.tables.verdicts.on(question)):
        return None
    source = document_id or _only_document(search.tables, search.scope)
    for verdict in verdicts:
        # A verdict on the library's answer is also one on the document that gives it.
        is_for_library = not verdict.document_id and document_id is None
        if (is_for_library or verdict.source_id == source) and (
            judged := holding(search.tables, search.scope, verdict)
        ):
            return _announced(search, judged) if verdict.is_correction else None
    return None


def figure_correction(search: SearchContext, question: str, document_id: str, cell: TableCell) -> Judged | None:
    """For a figure of a table that a judge replaced under other words, as "net sales" is in "How did sales grow?".

    Not if this question names more of its row than theirs did: a segment's figure can be the wrong answer for the
    whole, and yet the right one for that segment.
    """
    named = set(terms(question)) & set(terms(" ".join((cell.label, *cell.group)))) - {"total"}
    for verdict in search.tables.verdicts.replacing_figures(document_id) if search.with_corrections else ():
        is_same = verdict.misread and _place(verdict.misread) == _place(cell) and named <= set(terms(verdict.question))
        if is_same and (judged := holding(search.tables, search.scope, verdict)):
            return _announced(search, judged) if verdict.is_correction else None
    return None


def corrections(search: SearchContext, question: str) -> dict[str, Judged]:
    """By document id, for a count or a sum over many. `question` may be the label of a field."""
    judged = judged_by_document(search.tables, search.scope, question) if search.with_corrections else {}
    return {id_: _announced(search, one) for id_, one in judged.items() if one.verdict.is_correction}


def judged_by_document(tables: Tables, scope: Scope, question: str) -> dict[str, Judged]:
    """For each document, the latest confirmation or correction that holds."""
    found: dict[str, Judged] = {}
    for verdict in tables.verdicts.on(question):
        if (id_ := verdict.source_id) and id_ not in found and (judged := holding(tables, scope, verdict)):
            found[id_] = judged
    return found


def holding(tables: Tables, scope: Scope, verdict: Verdict) -> Judged | None:
    """None when the text that it rests on has changed, or is filtered out."""
    if verdict.basis and verdict.basis != text_basis(tables, verdict.source_id):
        return None
    passages = tables.passages.of_document(verdict.source_id)
    if not verdict.source_id and scope.passages is not None:
        return None
    if verdict.sentence:
        passages = [p for p in passages if p.id in scope and stands_in(verdict.sentence, unspaced(p.content))]
        if not passages:
            return None
    elif not all(passage.id in scope for passage in passages):
        return None
    return Judged(verdict, _reading(verdict, passages[0]) if passages and verdict.answer else None)


def text_basis(tables: Tables, document_id: str) -> str:
    """A hash of the document's text, or with no id of the whole library's. Indexing again leaves it as it is."""

    def of_document(id_: str) -> str:
        return digest(stored.parsed.text if (stored := tables.documents.stored(id_)) else "")

    ids = [document_id] if document_id else tables.documents.all()
    return tables.cache.get(("text basis", document_id), lambda: stable_id(*sorted(map(of_document, ids))))


def _place(cell: TableCell) -> tuple[object, ...]:
    """The same however the table is cut into passages."""
    return cell.label, cell.group, cell.headers, cell.value


def _only_document(tables: Tables, scope: Scope) -> str | None:
    placements = tables.passages.placements()
    ids = {placements[id_].document_id for id_ in scope.passages} if scope.passages else tables.documents.all().keys()
    return next(iter(ids)) if len(ids) == 1 else None


def _reading(verdict: Verdict, passage: Passage) -> Reading:
    answer = verdict.answer or ""
    start = verdict.sentence.lower().find(answer.lower())
    return Reading(
        question=verdict.question,
        answer=answer,
        sentence=verdict.sentence,
        start=max(start, 0),
        end=len(verdict.sentence) if start < 0 else start + len(answer),
        citation=passage.citation,
        cell=verdict.cell,
    )


def _announced(search: SearchContext, judged: Judged) -> Judged:
    search.note(f"This uses a correction by {judged.verdict.judge} of the answer to “{judged.verdict.question}”.")
    return judged
