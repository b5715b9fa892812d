"""Confirming and correcting short answers, and scoring readers on those verdicts."""

import re
from collections.abc import Iterable, Sequence
from functools import partial

from retrieval.errors import InputError
from retrieval.index.context import SearchContext, checked_query, run_search
from retrieval.index.scope import Scope
from retrieval.index.verdicts import Judged, holding, judged_by_document, text_basis
from retrieval.judging.grades import checked_name
from retrieval.overview.cells import as_type, field_label, judged_cell, read_cell, with_answer
from retrieval.overview.grid import Grid
from retrieval.reading.across.matches import empty_cell
from retrieval.records.base import Progress, no_progress
from retrieval.records.documents import Passage
from retrieval.records.filters import Filters
from retrieval.records.graph import ShortAnswer
from retrieval.records.grid import Column, GridCell, ReaderScore, Verdict
from retrieval.records.judging import DEFAULT_JUDGE, judge_key, now, stands_in, unspaced
from retrieval.records.tables import TableCell
from retrieval.records.workload import MOST_CELLS_UNASKED, Workload
from retrieval.resources import Resources
from retrieval.stores.tables import Tables
from retrieval.text.dates import read_date
from retrieval.text.numbers import find_amounts
from retrieval.text.sentences import sentences
from retrieval.text.values import plain_value, typed
from retrieval.text.words import terms

LOCAL_READERS = ("google/flan-t5-large", "google/flan-t5-base", "google/flan-t5-small")


class Answers:
    """`document` is an id or a title. Without one, the question is put to the whole library."""

    def __init__(self, resources: Resources) -> None:
        self._resources, self._catalog = resources, resources.catalog

    def confirm(self, question: str, document: str | None = None, *, judge: str = DEFAULT_JUDGE) -> Verdict:
        """Say that the answer which Hoplight gives now is right."""
        shown = self.answer(question, document)
        return self.judge(shown, shown.short_answer, judge)

    def correct(
        self, question: str, answer: str | None, document: str | None = None, *, judge: str = DEFAULT_JUDGE
    ) -> Verdict:
        """Give the right answer, or None where the documents do not say. It is then used in place of reading."""
        return self.judge(self.answer(question, document), answer, judge)

    def withdraw(self, question: str, document: str | None = None, *, judge: str = DEFAULT_JUDGE) -> None:
        question = Column.of(checked_query(question)).question
        with self._catalog.writing() as tables:
            id_ = tables.documents.find(document).id if document else ""
            verdicts = tables.verdicts.on((id_ and field_label(tables, question)) or question)
            on_it = [v for v in verdicts if id_ in (v.document_id, v.source_id or v.document_id)]
            if not (own := [verdict for verdict in on_it if judge_key(verdict.judge) == judge_key(judge)]):
                raise InputError(f"{judge} has not confirmed or corrected this answer.")
            tables.verdicts.delete(own)
            tables.meta.touch()

    def verdicts(self) -> list[Verdict]:
        """Every judge's, the latest first, also those that have lapsed because their text has changed."""
        with self._catalog.snapshot() as tables:
            return tables.verdicts.all()

    def in_force(self) -> list[Verdict]:
        """For each question and document, the latest verdict that the text still bears out."""
        with self._catalog.snapshot() as tables:
            held = (verdict for verdict in tables.verdicts.all() if holding(tables, Scope(), verdict))
            return list({(v.key, v.document_id): v for v in reversed(list(held))}.values())

    def answer(self, question: str, document: str | None = None, progress: Progress = no_progress) -> GridCell:
        """As it is shown now, with any verdict."""
        question = Column.of(checked_query(question)).question
        with self._catalog.snapshot() as tables:
            found = tables.documents.find(document) if document else None
            column = Column(question, "field" if field_label(tables, question) else "text")
        if found is None:
            read = partial(read_cell, text=question, document=None)
            return self.judged(question) or as_type(run_search(self._resources, Filters(), read, progress), "text")
        cells = Grid(self._resources, [column.text], Filters(books=(found.id,))).fill(progress)
        return cells[0] if cells else empty_cell(question, found)

    def judged(self, question: str, document_id: str = "") -> GridCell | None:
        """The answer that a verdict gives, if one is in force."""
        with self._catalog.snapshot() as tables:
            judged = _in_force(tables, question, document_id)
            cell = empty_cell(question, tables.documents.all().get(document_id))
        return judged and as_type(judged_cell(cell, judged), "text")

    def as_cell(self, question: str, found: ShortAnswer, *, is_filtered: bool) -> GridCell | None:
        """A search's answer, to be judged. Under a filter it is that of its document, and None if it has no one."""
        cell = with_answer(empty_cell(question, None), found)
        sources = {reading.citation.document_id for reading in found.readings}
        if is_filtered and (cell.citation is None or len(sources) > 1):
            return None
        cell = cell.model_copy(update={"document_id": sources.pop()}) if is_filtered else cell
        return self.judged(question, cell.document_id) or cell

    def judge(self, shown: GridCell, answer: str | None, judge: str) -> Verdict:
        """`answer` is the right one, in place of that `shown` or the same."""
        answer, judge = answer and checked_query(answer), checked_name(judge, "judge")
        if answer == "":
            raise InputError("Type the right answer, or say that the documents do not give one.")
        with self._catalog.snapshot() as tables:
            earlier = _in_force(tables, shown.question, shown.document_id)
            verdict = Verdict(
                question=shown.question,
                document_id=shown.document_id,
                answer=answer,
                # To confirm a correction is still to correct what was read.
                given=earlier.verdict.given if earlier else shown.short_answer,
                judge=judge,
                made=now(),
                misread=earlier.verdict.misread if earlier else _misread(shown, answer),
            )
            verdict = verdict.model_copy(update=_evidence(tables, shown, answer))
        with self._catalog.writing() as tables:
            tables.verdicts.put(verdict)
            if verdict.is_correction or (earlier and earlier.verdict.is_correction):
                tables.meta.touch()
        return verdict

    def readers(self) -> list[str]:
        """The one in use first. An LLM goes by its provider's name, and is listed if it is set up."""
        settings = self._resources.settings
        llms = {"gemini": settings.gemini_api_key, "openai": settings.openai_model}
        offered = [name for name, is_set_up in llms.items() if is_set_up and not settings.read_only]
        in_use = settings.reader_model if settings.llm == "none" else settings.llm
        return list(dict.fromkeys([in_use, settings.reader_model, *LOCAL_READERS, *offered]))

    def to_score(self) -> list[Verdict]:
        """A field is copied, and so tells nothing of a reader."""
        verdicts = self.in_force()
        with self._catalog.snapshot() as tables:
            return [v for v in verdicts if not (v.document_id and field_label(tables, v.question))]

    def evaluate(
        self, readers: Iterable[str] = (), *, go_ahead: bool = False, progress: Progress = no_progress
    ) -> list[ReaderScore]:
        """Each reader, or else the one in use, answers every judged question again, with no help from corrections."""
        known, verdicts = self.readers(), self.to_score()
        names = list(dict.fromkeys([readers] if isinstance(readers, str) else readers)) or known[:1]
        if unknown := [name for name in names if name not in known]:
            raise InputError(f"There is no reader called {unknown[0]!r}. Choose from: {', '.join(known)}.")
        Workload(len(names) * len(verdicts)).ask_first(MOST_CELLS_UNASKED, "answers", go_ahead=go_ahead)
        return [self._score(name, verdicts, progress) for name in names]

    def _score(self, reader: str, verdicts: Sequence[Verdict], progress: Progress) -> ReaderScore:
        choice = {"llm": reader} if reader in ("gemini", "openai") else {"llm": "none", "reader_model": reader}
        resources = Resources(self._resources.stores, self._resources.settings.model_copy(update=choice))
        misses, fallbacks = [], dict[str, None]()

        def read(search: SearchContext, verdict: Verdict) -> str | None:
            search.with_corrections = False
            cell = read_cell(search, verdict.question, search.tables.documents.all().get(verdict.document_id))
            fallbacks.update(dict.fromkeys(search.fallbacks))
            return cell.short_answer

        for done, verdict in enumerate(verdicts):
            progress(f"Reading with {reader}", done, len(verdicts))
            within = Filters(books=(verdict.document_id,) if verdict.document_id else ())
            if not is_right(answer := run_search(resources, within, partial(read, verdict=verdict)), verdict):
                misses.append((verdict, answer))
        silent = sum(answer is None for _, answer in misses)
        counts = {"right": len(verdicts) - len(misses), "wrong": len(misses) - silent, "silent": silent}
        return ReaderScore(reader=reader, **counts, misses=tuple(misses), notices=tuple(fallbacks))


def is_right(answer: str | None, verdict: Verdict) -> bool:
    """The same amounts, date, or yes or no; or else the words of one are all in the other."""
    right = verdict.answer
    if answer is None or right is None or answer in (right, verdict.given):
        return answer == right
    kinds = [typed(text.split()[0]).kind for text in (answer, right)]
    if kinds[1] in ("yes", "no"):
        return kinds[0] == kinds[1]
    found, wanted = map(find_amounts, (answer, right))
    if wanted:
        pairs = zip(found, wanted, strict=False)
        is_same = all(a.value == b.value and (a.unit == b.unit or not (a.unit and b.unit)) for a, b in pairs)
        return is_same and len(found) == len(wanted)
    if period := read_date(right):
        return bool((other := read_date(answer)) and period.holds(other))
    one, other_words = set(terms(answer)), set(terms(right))
    return bool(one and other_words) and (one <= other_words or other_words <= one)


def _in_force(tables: Tables, question: str, document_id: str) -> Judged | None:
    if document_id:
        return judged_by_document(tables, Scope(), question).get(document_id)
    held = (holding(tables, Scope(), verdict) for verdict in tables.verdicts.on(question) if not verdict.document_id)
    return next(filter(None, held), None)


def _misread(shown: GridCell, answer: str | None) -> TableCell | None:
    """None if the right figure is in the same row: the one that was read is then right for its own column."""
    if shown.cell is None or shown.working or not (amounts := find_amounts(answer or "")):
        return None
    digits = len(amounts[0].value.normalize().as_tuple().digits)
    # By their first digits, since a row leaves out the scale and a judge may round.
    right, *others = (
        f"{abs(amount.value):.{digits - 1}e}".partition("e")[0]
        for amount in (amounts[0], *find_amounts(shown.sentence.replace(shown.cell.value, "", 1)))
    )
    return None if right in others else shown.cell


def _evidence(tables: Tables, shown: GridCell, answer: str | None) -> dict[str, object]:
    """The sentence that bears the answer out, with which the verdict lasts. Without one, any change ends it."""
    source_id = shown.citation.document_id if shown.citation else shown.document_id
    passages = tables.passages.of_document(source_id) if shown.sentence else []
    was_read = any(stands_in(shown.sentence, unspaced(passage.content)) for passage in passages)
    read: dict[str, object] = {"source_id": source_id, "sentence": shown.sentence, "cell": shown.cell}
    unsupported: dict[str, object] = {"source_id": shown.document_id, "basis": text_basis(tables, shown.document_id)}
    if answer is None:
        return unsupported
    if was_read and not shown.working and answer == shown.short_answer:
        return read
    is_yes_or_no = typed(answer).kind in ("yes", "no")
    # A count that happens to stand in some sentence is not stated by it.
    is_stated = not is_yes_or_no and not shown.working and (shown.citation or not shown.short_answer or shown.judge)
    if is_stated and (found := _stating(tables, shown, answer)):
        return {"source_id": found[0].document_id, "sentence": found[1]}
    # A misread figure or field, or a clause taken the wrong way, is still where the answer stands.
    if was_read and not shown.working and (shown.cell or is_yes_or_no or field_label(tables, shown.question)):
        return read | {"basis": text_basis(tables, source_id)}
    return unsupported


def _stating(tables: Tables, shown: GridCell, answer: str) -> tuple[Passage, str] | None:
    """Of the sentences that have the answer's words, that which was read, or else has most of the question's."""
    if shown.document_id:
        passages: Iterable[Passage] = tables.passages.of_document(shown.document_id)
    else:
        passages = tables.passages.get(tables.passages.with_terms(terms(answer)) if terms(answer) else ()).values()
    words = re.compile(rf"(?<!\w)(?<!\d[.,]){re.escape(plain_value(answer))}(?!\w|[.,]\d)")
    asked = set(terms(shown.question))
    found = [
        ((sentence == shown.sentence, len(asked & {*terms(sentence), *terms(passage.source)})), passage, sentence)
        for passage in passages
        for line in passage.content.split("\n")
        for sentence in sentences(line)
        if words.search(plain_value(sentence))
    ]
    best = max(found, key=lambda each: each[0], default=None)
    is_only_one = len({sentence for *_, sentence in found}) == 1 and not find_amounts(answer)
    return best[1:] if best and (any(best[0]) or is_only_one) else None
