"""Judgments as TREC qrels, CSV, Quepid's CSV or a BEIR folder, and runs as TREC runs."""

import csv
import io
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from retrieval.errors import InputError
from retrieval.judging.grades import questions_in
from retrieval.judging.items import by_external_id, document_item, document_text, load_items, locate
from retrieval.judging.ledger import Ledger, read_ledger
from retrieval.records.evaluation import EvaluationOptions
from retrieval.records.exchange import Export, ExportFormat, ExportKey
from retrieval.records.judging import Item, JudgedQuestion, judge_key
from retrieval.records.search import SearchResult
from retrieval.stores.tables import Tables
from retrieval.text.spreadsheet import csv_bytes

MODEL_LABELLED = "model-labelled"
_CSV_COLUMNS = (
    *("query", "docid", "rating", "judge", "role", "status", "time", "note", "wrong_hops"),
    *("kind", "state", "source", "text", "query_id", "need", "anchor", "question_sets"),
)
# Excel cuts a longer cell and spills the rest into the rows below.
_MAX_CELL = 32_000
_SCORE_STEP = 1e-6


class CombinedGrades(NamedTuple):
    """One grade an item, by question id and then by the item's id in qrels."""

    grades: dict[str, dict[str, int]]
    model_labelled: dict[str, list[str]]
    notices: list[str]


def export(tables: Tables, format_: ExportFormat, options: EvaluationOptions, judge: str | None) -> Export:
    questions = questions_in(tables, options.question_set)
    sets = {name: ids for name, ids in tables.questions.sets().items() if options.question_set in (None, name)}
    if format_ == "csv":
        return Export({"judgments.csv": csv_bytes(_CSV_COLUMNS, _csv_rows(tables, questions, sets, judge))}, None, [])
    grades, model_labelled, notices = combined_grades(tables, format_, options, judge)
    rows = [(id_, label, grade) for id_, labels in grades.items() for label, grade in labels.items()]
    if format_ == "beir":
        files = _beir(tables, questions, rows, options)
    elif format_ == "qrels":
        files = {"qrels.txt": _lines(f"{token(id_)} 0 {token(label)} {grade}" for id_, label, grade in rows)}
    else:
        files = {"quepid.csv": csv_bytes(_CSV_COLUMNS[:3], ((questions[id_].text, *rest) for id_, *rest in rows))}
    key = _key(tables, judge, questions.values(), sets, {label for _, label, _ in rows})
    return Export(files, _json(key, grades=grades, model_labelled=model_labelled), notices)


def export_run(tables: Tables, name: str) -> Export:
    if name not in (saved := tables.runs.all()):
        raise InputError(f"There is no saved run called {name!r} (runs: {', '.join(saved) or 'none'}).")
    results, questions = tables.runs.results(name), tables.questions.all()
    places = locate(tables, (item_id for ranking in results.values() for item_id, _ in ranking))
    labels = {item_id: place.external_id or place.target for item_id, place in places.items()}
    lines = (
        line
        for question_id, ranking in results.items()
        for line in _ranking_lines(question_id, ((labels[item_id], score) for item_id, score in ranking), name)
    )
    key = _key(tables, name, (questions[id_] for id_ in results), {}, set(labels.values()))
    return Export({"run.txt": _lines(lines)}, _json(key), [])


def combined_grades(
    tables: Tables, format_: ExportFormat, options: EvaluationOptions, judge: str | None
) -> CombinedGrades:
    """A stale grade keeps its old id, unless that id now stands for other text or must be in a BEIR corpus."""
    questions, ledger = questions_in(tables, options.question_set), _of_judge(read_ledger(tables), judge)
    with_model = options.with_model or judge is not None
    cases = [case for case in ledger.cases if case.question_id in questions]
    graded = [case for case in cases if case.grade(with_model) is not None]
    of_kind = [case for case in graded if case.place.ranked == options.ranked]
    stale, outside = [case.place for case in of_kind if case.place.is_stale], by_external_id(tables)
    kept = [
        place.target
        for place in (() if format_ == "beir" else stale)
        if (place.state == "removed" if place.kind == "document" else place.external_id not in outside)
    ]
    counted = sum(place.state == "split differently" and place.external_id is not None for place in stale)
    other = "facts or chains" if options.ranked == "passages" else "passages or chains"
    counts = (
        (len(kept), "Stale grades, listed under ids that the library no longer has"),
        (len(stale) - len(kept) - counted, "Stale grades left out"),
        (len(graded) - len(of_kind), f"Grades of {other} left out"),
        (len(cases) - len(graded), "Items left out that have only skips or a model's grade"),
    )
    notices = [f"{what}: {count:,}. The CSV export holds every judgment." for count, what in counts if count > 0]
    every, people = (ledger.qrels(options.ranked, model, kept).grades for model in (with_model, False))
    grades = {id_: every[id_] for id_ in questions if id_ in every}
    by_model = {id_: sorted(labels.keys() - people.get(id_, {}).keys()) for id_, labels in grades.items()}
    return CombinedGrades(grades, {id_: labels for id_, labels in by_model.items() if labels}, notices)


def run_lines(query_id: str, result: SearchResult) -> list[str]:
    """A search's result as lines of a TREC run."""
    scored = ((hit.external_id or hit.id, hit.score) for hit in result.hits)
    return _ranking_lines(query_id, scored, f"hoplight-{result.strategy}")


def token(id_: str) -> str:
    """An id for TREC's formats, where white space separates the columns."""
    return "%20".join(id_.split())


def public_id(item: Item) -> str:
    return (item.external_id or item.document_id) if item.kind == "document" else item.id


def _ranking_lines(query_id: str, scored: Iterable[tuple[str, float]], tag: str) -> list[str]:
    """Each id once. Scores fall strictly, because evaluation tools ignore the rank and break ties by id."""
    scores, ceiling = dict[str, float](), float("inf")
    for id_, score in scored:
        if token(id_) not in scores:
            scores[token(id_)] = ceiling = min(round(score, 6), ceiling - _SCORE_STEP)
    ranked = enumerate(scores.items(), 1)
    return [f"{token(query_id)} Q0 {id_} {rank} {score:.6f} {token(tag)}" for rank, (id_, score) in ranked]


def _of_judge(ledger: Ledger, judge: str | None) -> Ledger:
    if judge is None:
        return ledger
    if not (own := ledger.of_judge(judge)).cases:
        names = ", ".join(ledger.judges) or "none"
        raise InputError(f"There is no judge called {judge!r} (judges: {names}).")
    return own


def _key(
    tables: Tables, name: str | None, questions: Iterable[JudgedQuestion], sets: dict[str, list[str]], labels: set[str]
) -> ExportKey:
    """An outside id is the same in every library, and so needs no entry."""
    documents = tables.documents.all()
    items = load_items(tables, sorted(labels))
    items |= {id_: document_item(tables, documents[id_]) for id_ in sorted(labels) if id_ in documents}
    return ExportKey(library=tables.meta.get("uid"), name=name, questions=list(questions), sets=sets, items=items)


def _json(key: ExportKey, **more: object) -> bytes:
    return key.model_copy(update=more).model_dump_json(exclude_defaults=True).encode()


def _csv_rows(
    tables: Tables, questions: Mapping[str, JudgedQuestion], sets: Mapping[str, list[str]], judge: str | None
) -> Iterator[tuple[object, ...]]:
    """The anchor is what another library needs, beside the text, to know the item again."""
    judgments = [j for j in tables.judgments.all() if j.question_id in questions]
    judgments = [j for j in judgments if judge is None or judge_key(j.judge) == judge_key(judge)]
    items = tables.items.get({judgment.item_id for judgment in judgments})
    anchors = {id_: item.model_dump_json(exclude={"text"}, exclude_defaults=True) for id_, item in items.items()}
    places, sets_of = locate(tables, items), dict[str, list[str]]()
    for name, ids in sets.items():
        for id_ in ids:
            sets_of.setdefault(id_, []).append(name)
    for j in sorted(judgments, key=lambda judgment: judgment.made):
        question, item, place = questions[j.question_id], items[j.item_id], places[j.item_id]
        wrong = " ".join(str(position + 1) for position in item.wrong_positions(j))
        yield (
            *(question.text, public_id(item), j.grade, j.judge, MODEL_LABELLED if j.role == "model" else j.role),
            *(j.status, j.made, j.note, wrong, item.kind, f"stale: {place.state}" if place.is_stale else place.state),
            *(item.citation, item.text[:_MAX_CELL], question.id, question.need, anchors[item.id]),
            "\n".join(sets_of.get(question.id, ())),
        )


def _beir(
    tables: Tables,
    questions: Mapping[str, JudgedQuestion],
    rows: list[tuple[str, str, int]],
    options: EvaluationOptions,
) -> dict[str, bytes]:
    labels = {label for _, label, _ in rows}
    if options.ranked == "facts":
        corpus: Iterable[tuple[str, str, str]] = ((i.id, "", i.text) for i in tables.items.get(labels).values())
    else:
        corpus = _corpus(tables, labels)
    qrels = io.StringIO()
    writer = csv.writer(qrels, delimiter="\t", lineterminator="\n")
    writer.writerow(("query-id", "corpus-id", "score"))
    writer.writerows(rows)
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
