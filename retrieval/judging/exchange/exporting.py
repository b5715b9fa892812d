"""Judgments as TREC qrels, CSV, Quepid's CSV or a BEIR folder, and runs as TREC runs."""

import csv
import io
import json
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from retrieval.errors import InputError
from retrieval.judging import trec
from retrieval.judging.evaluation import EvaluationOptions
from retrieval.judging.exchange.importing import MODEL_LABELLED
from retrieval.judging.exchange.matching import anchor_of, public_id
from retrieval.judging.facade import Judging
from retrieval.judging.items import document_text, wrong_positions
from retrieval.judging.ledger import Ledger, read_ledger
from retrieval.judging.places import by_external_id, locate
from retrieval.records.judging import Question
from retrieval.stores.tables import Tables
from retrieval.text.spreadsheet import csv_bytes

Format = Literal["qrels", "csv", "quepid", "beir"]
_CSV_COLUMNS = (
    *("query", "docid", "rating", "judge", "role", "status", "time", "note", "wrong_hops"),
    *("kind", "state", "source", "text", "query_id", "need", "anchor"),
)
# Excel cuts a longer cell and spills the rest into the rows below.
_MAX_CELL = 32_000


class Export(NamedTuple):
    """Bytes by file name: one file, or the several of a BEIR folder."""

    files: dict[str, bytes]
    notices: list[str]

    @property
    def data(self) -> bytes:
        """The one file, or a ZIP of them all."""
        if len(self.files) == 1:
            return next(iter(self.files.values()))
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in self.files.items():
                archive.writestr(name, data)
        return packed.getvalue()


def export(judging: Judging, format_: Format, options: EvaluationOptions, judge: str | None = None) -> Export:
    """CSV has every judgment. The others have one grade an item: the combined one, or that of `judge`."""
    questions = judging.questions.all(options.question_set)
    with judging.resources.catalog.reading() as tables:
        if format_ == "csv":
            return Export({"judgments.csv": csv_bytes(_CSV_COLUMNS, _csv_rows(tables, questions, judge))}, [])
        ledger = _of_judge(read_ledger(tables), judge)
        options = options.model_copy(update={"with_model": options.with_model or judge is not None})
        grades, notices = _grades(tables, ledger, questions, options, keep_stale=format_ != "beir")
        if format_ == "beir":
            return Export(_beir(tables, questions, grades, options), notices)
    if format_ == "qrels":
        return Export({"qrels.txt": _lines(trec.qrels_lines(grades))}, notices)
    rows = ((questions[id_].text, label, grade) for id_, labels in grades.items() for label, grade in labels.items())
    return Export({"quepid.csv": csv_bytes(_CSV_COLUMNS[:3], rows)}, notices)


def export_notices(judging: Judging, format_: Format, options: EvaluationOptions) -> list[str]:
    """What a format with one grade an item would leave out."""
    questions = judging.questions.all(options.question_set)
    with judging.resources.catalog.reading() as tables:
        return _grades(tables, read_ledger(tables), questions, options, keep_stale=format_ != "beir")[1]


def export_run(judging: Judging, name: str) -> bytes:
    saved = judging.runs.saved()
    if name not in saved:
        raise InputError(f"There is no saved run called {name!r} (runs: {', '.join(saved) or 'none'}).")
    with judging.resources.catalog.reading() as tables:
        results = tables.runs.results(name)
        places = locate(tables, (item_id for ranking in results.values() for item_id, _ in ranking))
    labels = {item_id: place.external_id or place.target for item_id, place in places.items()}
    return _lines(
        line
        for question_id, ranking in results.items()
        for line in trec.ranking_lines(question_id, ((labels[item_id], score) for item_id, score in ranking), name)
    )


def _of_judge(ledger: Ledger, judge: str | None) -> Ledger:
    if judge is None:
        return ledger
    own = (case._replace(judgments=[j for j in case.judgments if j.judge == judge]) for case in ledger.cases)
    if not (cases := [case for case in own if case.judgments]):
        names = ", ".join(sorted({j.judge for case in ledger.cases for j in case.judgments})) or "none"
        raise InputError(f"There is no judge called {judge!r} (judges: {names}).")
    return Ledger(cases)


def _grades(
    tables: Tables, ledger: Ledger, questions: Mapping[str, Question], options: EvaluationOptions, *, keep_stale: bool
) -> tuple[dict[str, dict[str, int]], list[str]]:
    """A stale grade keeps its old id, unless that id now stands for other text."""
    cases = [case for case in ledger.cases if case.question_id in questions]
    graded = [case for case in cases if case.grade(options.with_model) is not None]
    of_kind = [case for case in graded if (case.place.kind == "fact") == (options.ranked == "facts")]
    stale = [case.place for case in of_kind if case.place.is_stale]
    outside = by_external_id(tables)
    kept = [p.target for p in stale if keep_stale and p.external_id not in outside and p.kind != "document"]
    kept += [p.target for p in stale if keep_stale and p.kind == "document" and p.state == "removed"]
    counted = sum(place.state == "split differently" and place.external_id is not None for place in stale)
    other = "facts" if options.ranked == "passages" else "passages"
    counts = (
        (len(kept), "Stale grades, listed under ids that the library no longer has"),
        (len(stale) - len(kept) - counted, "Stale grades left out"),
        (len(graded) - len(of_kind), f"Grades of {other} left out"),
        (len(cases) - len(graded), "Items left out that have only skips or a model's grade"),
    )
    notices = [f"{what}: {count:,}. The CSV export holds every judgment." for count, what in counts if count > 0]
    grades = ledger.qrels(options.ranked, options.with_model, kept).grades
    return {id_: grades[id_] for id_ in questions if id_ in grades}, notices


def _csv_rows(tables: Tables, questions: Mapping[str, Question], judge: str | None) -> Iterator[tuple[object, ...]]:
    judgments = [j for j in tables.judgments.all() if j.question_id in questions and judge in (None, j.judge)]
    items = tables.items.get({judgment.item_id for judgment in judgments})
    places, anchors = locate(tables, items), {id_: anchor_of(item) for id_, item in items.items()}
    for j in sorted(judgments, key=lambda judgment: judgment.made):
        question, item, place = questions[j.question_id], items[j.item_id], places[j.item_id]
        wrong = " ".join(str(position + 1) for position in wrong_positions(item, j))
        yield (
            *(question.text, public_id(item), j.grade, j.judge, MODEL_LABELLED if j.role == "model" else j.role),
            *(j.status, j.made, j.note, wrong, item.kind, f"stale: {place.state}" if place.is_stale else place.state),
            *(item.citation, item.text[:_MAX_CELL], question.id, question.need, anchors[item.id]),
        )


def _beir(
    tables: Tables, questions: Mapping[str, Question], grades: dict[str, dict[str, int]], options: EvaluationOptions
) -> dict[str, bytes]:
    labels = {label for graded in grades.values() for label in graded}
    if options.ranked == "facts":
        corpus: Iterable[tuple[str, str, str]] = ((i.id, "", i.text) for i in tables.items.get(labels).values())
    else:
        corpus = _corpus(tables, labels)
    qrels = io.StringIO()
    writer = csv.writer(qrels, delimiter="\t", lineterminator="\n")
    writer.writerow(("query-id", "corpus-id", "score"))
    writer.writerows((id_, label, grade) for id_, graded in grades.items() for label, grade in graded.items())
    return {
        "corpus.jsonl": _json_lines({"_id": id_, "title": title, "text": text} for id_, title, text in corpus),
        "queries.jsonl": _json_lines(
            {"_id": id_, "text": text} | ({"need": need} if need else {}) for id_, text, need in questions.values()
        ),
        "qrels/test.tsv": qrels.getvalue().encode(),
    }


def _corpus(tables: Tables, labels: set[str]) -> Iterator[tuple[str, str, str]]:
    """Under the ids of `hoplight run`: a document that has an outside id whole, and any other by its passages."""
    for document in tables.documents.all().values():
        if document.external_id is not None or document.id in labels:
            yield document.external_id or document.id, document.title, document_text(tables, document.id)
        if document.external_id is None:
            for passage in tables.passages.of_document(document.id):
                yield passage.id, " > ".join(filter(None, (document.title, passage.source))), passage.content


def _json_lines(rows: Iterable[Mapping[str, str]]) -> bytes:
    return _lines(json.dumps(row, ensure_ascii=False) for row in rows)


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
