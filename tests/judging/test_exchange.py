import csv
import io
import json
import zipfile

import openpyxl
import pytest

from retrieval.errors import InputError
from retrieval.judging.files import questions_of, source_at, source_of
from retrieval.records.exchange import RowsError
from retrieval.text.spreadsheet import csv_bytes, unguarded
from tests.judging.rivers import (
    RIVERS,
    add_questions,
    exported,
    grades_by_text,
    import_bytes,
    passages_of,
    question_about,
)

CAFE = "Où est le café, près du Pô?"
QUEPID = f'query,docid,rating\n"{CAFE}",d9,3\n"{CAFE}",d1,0\n'


def workbook(rows):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(saved)
    return saved.getvalue()


def csv_rows(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))


@pytest.fixture
def judged(rivers, beir_folder):
    rivers.judging.import_(source_at(beir_folder))
    return rivers


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1 apples", "@SUM(A1)", " =1", "\t1", "'=1", "＝1"])
def test_a_cell_like_a_formula_stays_text_and_comes_back_whole(text):
    data = csv_bytes(["text", "number"], [(text, -1)])
    assert data.startswith(b"\xef\xbb\xbf")
    assert csv_rows(data) == [{"text": f"'{text}", "number": "-1"}]
    assert (unguarded(f"'{text}"), unguarded("'tis")) == (text, "'tis")


@pytest.mark.parametrize(
    ("file", "data"),
    [
        ("a.csv", QUEPID.encode("utf-8-sig")),
        ("a.csv", f"Query;Doc ID;Rating;\r\n{CAFE};d9;3,0;\r\n;;;\r\n{CAFE};d1;0,0;\r\n".encode("cp1252")),
        ("a.txt", f"rating\tquery\tdocid\r\n3\t{CAFE}\td9\r\n0\t{CAFE}\t d1 \r\n".encode("utf-16")),
        ("a.csv", f"Ratings for March\n\n{QUEPID}{QUEPID}".encode()),
        ("a.csv", f"sep=,\n{QUEPID}Unrated question,,\n".encode()),
        ("a.xlsx", workbook([("query", "docid", "rating"), (CAFE, "d9", 3), (CAFE, "d1", 0.0)])),
    ],
)
def test_a_spreadsheet_reads_the_same_however_it_was_saved(rivers, file, data):
    import_bytes(rivers, data, file)
    assert grades_by_text(rivers) == {CAFE: {"d9": 3, "d1": 0}}


@pytest.mark.parametrize(
    "qrels",
    [
        "q0 0 d9 3\nq0 0 d1 -1\n",
        "q0\tQ0\td9\t3\r\n\r\nq0  0\td1 -1",
        "q0,0,d9,3\nq0,0,d1,-1\n",
        "q0\td9\t3\nq0\td1\t-1\n",
        "# Made by hand\nqid iter docno rel\nq0 0 d9 3\nq0 0 d1 -1\n",
    ],
)
def test_qrels_read_with_any_separator(rivers, qrels):
    files = {"topics.tsv": b"id\ttext\nq0\tWhich sea?\n", "qrels.txt": qrels.encode()}
    rivers.judging.import_(source_of(files))
    assert sorted(exported(rivers).decode().splitlines()) == ["q0 0 d1 -1", "q0 0 d9 3"]


@pytest.mark.parametrize(
    "data",
    [
        "Which sea, if any?\nWhy, then?\n",
        "Question\nWhich sea, if any?\nWhy, then?\n",
        '```json\n[\n  {"text": "Which sea, if any?"},\n  "Why,\xa0then?"\n]\n```\n',
        "1\tWhich sea, if any?\n2\tWhy, then?\n",
        '{"text": "Which sea, if any?"}\n{"_id": 2, "text": "Why, then?"}\n',
    ],
)
def test_lists_of_questions_keep_their_commas(rivers, data):
    rivers.judging.add_questions("list", "", {"list.txt": data.encode()})
    assert [q.text for q in rivers.judging.questions.all("list").values()] == ["Which sea, if any?", "Why, then?"]


@pytest.mark.parametrize(
    "data",
    [
        "No.,Question asked\n1,Which sea is it?\n2,Why so?\n",
        "Question type;Question put\nfact;Which sea is it?\nreason;Why so?\n",
        "Our questions\nWhich sea is it?\nWhy so?\n",
        "q1,Which sea is it?\nq2,Why so?\n",
    ],
)
def test_the_questions_are_found_under_another_heading(rivers, data):
    rivers.judging.add_questions("mine", "", {"list.csv": data.encode()})
    assert [q.text for q in rivers.judging.questions.all("mine").values()] == ["Which sea is it?", "Why so?"]


@pytest.mark.parametrize("data", ["query_id\nq1\nq2\n", "Nr,Frage\n1,Wo denn?\n2,Wann?\n", "a,b\nc d,e f\n"])
def test_a_table_with_no_question_column_is_refused(data):
    with pytest.raises(InputError, match="no column called question"):
        questions_of("", {"list.csv": data.encode()})


def test_added_questions_are_counted_once_and_a_bad_line_is_named(rivers):
    added = rivers.judging.add_questions("mine", "Why?\n\nwhy?\nHow? | A way", {"more.txt": b"How?\nWhen?\n"})
    assert (added.joined, added.notices) == (3, ["Questions that were repeats, or already in the set: 2."])
    assert rivers.judging.add_questions("mine", "When?\nWhere?").joined == 1
    with pytest.raises(RowsError, match="Typed questions, line 3: The question is missing"):
        rivers.judging.add_questions("mine", "Who?\n\n | Only a need")
    assert [q[1:] for q in rivers.judging.questions.all().values()][1:] == [
        ("How?", "A way"),
        ("When?", ""),
        ("Where?", ""),
    ]


def test_a_break_inside_a_cell_does_not_split_its_row(rivers):
    import_bytes(rivers, "query,note,docid,rating\nWhich\x0bsea?,one\x0btwo\u2028three\x0cfour,d9,3\n")
    (row,) = csv_rows(exported(rivers, "csv"))
    assert (row["query"], row["note"], row["rating"]) == ("Which sea?", "one\x0btwo\u2028three\x0cfour", "3")


def test_a_question_is_never_taken_for_a_comment_or_a_header(rivers):
    import_bytes(rivers, "query,docid,rating\n# of locks,d1,2\n")
    rivers.judging.add_questions("list", "", {"list.txt": b"Why?\nquery document rating\n"})
    assert [q.text for q in rivers.judging.questions.all().values()] == ["# of locks", "Why?", "query document rating"]


def test_every_bad_line_is_reported_and_nothing_is_imported(judged):
    before = exported(judged, "csv")
    lines = ["q0 0 d3 3", "q0 0 d4 high", "", "q0 0 nowhere 1", "q99 0 d1 1", "q0 0 d4", "q0 0 d3 1", "q1 0 d3 7"]
    with pytest.raises(RowsError) as refused:
        import_bytes(judged, "\n".join(lines), "bad.txt")
    found = dict(problem.split(": ", 1) for problem in refused.value.problems)
    expected = {2: "'high'", 4: "'nowhere'", 5: "'q99'", 6: "3 columns", 7: "earlier line", 8: "'7'"}
    assert found.keys() == {f"bad.txt, line {number}" for number in expected}
    assert all(words in found[f"bad.txt, line {number}"] for number, words in expected.items())
    assert exported(judged, "csv") == before
    assert list(judged.judging.questions.sets()) == ["rivers"]


@pytest.mark.parametrize(
    ("file", "data", "words"),
    [
        ("a.txt", b"\n", "empty"),
        ("a.txt", b"Dear reader,\nthis is a letter about nothing at all.\n", "line 1"),
        ("a.csv", b"query,docid\nWhy?,d1\n", "rating"),
        ("a.xlsx", b"query,docid", "workbook"),
        ("a.zip", b"query,docid", "unpacked"),
        ("a.jsonl", b'{"_id": "q0", "text": "Another question"}\n', "belongs to another question"),
        ("a.jsonl", b'{"_id": "new", "text": "Fine"}\n{"_id"\n', "line 2"),
    ],
)
def test_a_file_of_the_wrong_shape_is_refused_with_its_cause(judged, file, data, words):
    with pytest.raises(InputError, match=words):
        import_bytes(judged, data, file)


def test_unknown_ids_are_skipped_only_when_asked(judged):
    imported = import_bytes(judged, "q0 0 d3 3\nq0 0 nowhere 1\n", "more.txt", skip_unknown=True)
    assert imported.judgments == 1
    assert "line 2" in imported.notices[0]


def test_imported_labels_keep_their_credit_and_import_once(judged, beir_folder):
    judged.judging.import_(source_at(beir_folder / "qrels" / "test.tsv"))
    rows = csv_rows(exported(judged, "csv"))
    assert (len(rows), {row["judge"] for row in rows}) == (3 * len(RIVERS), {"rivers"})


def test_a_grade_of_a_document_goes_stale_when_its_id_gets_other_text(judged, beir_folder, tmp_path):
    judged.remove("d0")
    assert "q0 0 d0 2" in exported(judged).decode()
    (tmp_path / "new.jsonl").write_text(json.dumps({"_id": "d0", "title": "Danube", "text": "A waltz by Strauss."}))
    judged.add(tmp_path / "new.jsonl")
    assert " d0 " not in exported(judged).decode()
    assert {row["state"] for row in csv_rows(exported(judged, "csv")) if row["docid"] == "d0"} == {"stale: changed"}


def test_the_csv_carries_every_judgment_to_another_library(own_sample, library):
    judging = own_sample.judging
    (question,) = add_questions(own_sample, "=How does market segmentation relate to brand loyalty? | +Both")
    passage = own_sample.search(question.text).hits[0]
    path = max(own_sample.graph(question.text).paths, key=lambda fact: fact.hops)
    judging.grades.give(question, passage, "Judge A", 3, note='-first line\n"second", line')
    judging.grades.give(question, passage, "@Judge B", "skipped")
    judging.grades.give(question, passage, "a model", 1, role="model")
    judging.grades.give(question, path, "Judge A", "cannot judge", wrong_hops=[1])
    judging.grades.give(question, path, "Judge A", 2, role="settled")
    data = exported(own_sample, "csv")
    assert not any(cell.startswith(("=", "+", "-", "@")) for row in csv_rows(data) for cell in row.values())

    import_bytes(library, data)
    assert [row | {"state": "current"} for row in csv_rows(exported(library, "csv"))] == csv_rows(data)

    judging.grades.give(question, passage, "Judge A", 0)
    assert "is later" in import_bytes(own_sample, data, on_conflict="replace").notices[0]
    assert grades_by_text(own_sample) == {question.text: {passage.id: 0}}


def test_a_beir_export_is_a_whole_collection(judged, library, tmp_path):
    data = exported(judged, "beir")
    library.add(zipfile.ZipFile(io.BytesIO(data)).extract("corpus.jsonl", tmp_path))
    import_bytes(library, data, "rivers.zip")
    assert grades_by_text(library) == grades_by_text(judged)


def test_quepids_columns_come_back_out(rivers):
    import_bytes(rivers, QUEPID)
    rivers.judging.grades.give(rivers.judging.questions.named(CAFE), passages_of(rivers, "Rhine")[0], "Judge A", 0)
    by_id = sorted(csv_rows(exported(rivers, "quepid")), key=lambda row: row["docid"])
    assert by_id == [{"query": CAFE, "docid": "d1", "rating": "0"}, {"query": CAFE, "docid": "d9", "rating": "3"}]


def test_a_run_is_ordered_by_score_and_exported_again(judged):
    imported = import_bytes(judged, "q0 Q0 d3 1 0.2 other\nq0 Q0 d11 2 7.5 other\n", "bm25.txt")
    assert (imported.runs, imported.judgments) == (["bm25"], 0)
    assert judged.judging.export_run("bm25").data == b"q0 Q0 d11 1 7.500000 bm25\nq0 Q0 d3 2 0.200000 bm25\n"
    assert judged.judging.questions.all()["q0"].text == question_about("Danube")
